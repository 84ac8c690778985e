/* The small tools that the stages share. */
#include "tests/support/scene.h"

#include "tools/common/base/dedupe.h"
#include "tools/common/base/intern.h"
#include "tools/common/base/name_index.h"
#include "tools/common/base/union_find.h"

static void equal_values_are_numbered_in_order_of_first_appearance(void **state)
{
    test_scene *scene = *state;
    /* Only the first of each pair is compared. */
    const uint32_t pairs[][2] = {{7, 0}, {3, 1}, {7, 2}, {9, 3}, {3, 4}};
    const uint32_t numbers[] = {0, 1, 0, 2, 1};
    const uint32_t firsts[] = {0, 1, 3};
    const uint32_t counts[] = {0, 1, 2, 2, 3, 3};
    for (size_t count = 0; count <= SP_LENGTH(pairs); count++) {
        sp_deduped found =
            sp_dedupe(&scene->build.arena, pairs, count, sizeof **pairs, sizeof *pairs);
        assert_int_equal(found.count, counts[count]);
        assert_memory_equal(found.numbers, numbers, count * sizeof *numbers);
        assert_memory_equal(found.firsts, firsts, found.count * sizeof *firsts);
    }
}

static void a_string_keeps_its_offset_and_is_stored_once(void **state)
{
    sp_arena *arena = &((test_scene *)*state)->build.arena;
    sp_interned table = {.arena = arena};
    assert_int_equal(sp_intern_text(&table, NULL), 0);
    assert_int_equal(sp_intern_text(&table, ""), 0);
    uint32_t offsets[500];
    for (size_t i = 0; i < SP_LENGTH(offsets); i++)
        offsets[i] = sp_intern_text(&table, sp_arena_format(arena, "%zu", i));
    size_t size = table.bytes.count;
    for (size_t i = 0; i < SP_LENGTH(offsets); i++) {
        const char *text = sp_arena_format(arena, "%zu", i);
        assert_int_equal(sp_intern_text(&table, text), offsets[i]);
        assert_string_equal((const char *)table.bytes.items + offsets[i], text);
    }
    assert_int_equal(table.bytes.count, size);
}

static void things_with_one_name_are_in_order_of_index(void **unused)
{
    (void)unused;
    sp_name_entry items[] = {{"b", 2}, {"a", 3}, {"b", 0}, {"B", 1}};
    sp_name_index_sort(items, SP_LENGTH(items));
    const uint32_t order[] = {1, 3, 0, 2};
    for (size_t i = 0; i < SP_LENGTH(items); i++)
        assert_int_equal(items[i].index, order[i]);
    assert_int_equal(sp_name_index_rank(items, SP_LENGTH(items), (sp_name_entry){"b", 1}), 3);
    assert_int_equal(sp_name_index_rank(items, SP_LENGTH(items), (sp_name_entry){"c", 0}), 4);
}

static void a_set_is_known_by_its_lowest_member(void **unused)
{
    (void)unused;
    uint32_t sets[6];
    sp_union_find_init(sets, 6);
    sp_union_find_join(sets, 5, 4);
    sp_union_find_join(sets, 1, 3);
    sp_union_find_join(sets, 3, 5);
    const uint32_t lowest[] = {0, 1, 2, 1, 1, 1};
    for (uint32_t i = 0; i < 6; i++)
        assert_int_equal(sp_union_find_root(sets, i), lowest[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(equal_values_are_numbered_in_order_of_first_appearance),
        TEST_WITH_SCENE(a_string_keeps_its_offset_and_is_stored_once),
        cmocka_unit_test(things_with_one_name_are_in_order_of_index),
        cmocka_unit_test(a_set_is_known_by_its_lowest_member),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
