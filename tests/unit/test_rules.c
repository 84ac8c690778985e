/* Name tags, custom properties and rules, and which of them wins. */
#include "tests/support/scene.h"
#include "tools/common/settings/scene_file.h"
#include "tools/scenec/rules/glob.h"
#include "tools/scenec/rules/rules.h"

#include <fnmatch.h>
#include <string.h>

static uint32_t add(test_scene *scene, const char *name, uint32_t parent, const char *material)
{
    uint32_t mesh = material ? test_add_box(scene, (sp_box){{0, 0, 0}, {1, 1, 1}},
                                            test_add_material(scene, material))
                             : SP_NONE;
    return test_add_node(scene, name, parent, mesh, NULL);
}

static void mark(test_scene *scene, uint32_t node, sp_source_property property)
{
    scene->source.nodes.items[node].properties =
        sp_arena_copy(&scene->build.arena, &property, 1, sizeof property);
    scene->source.nodes.items[node].property_count = 1;
}

/* `rules` is JSON with single quotes. */
static const sp_source_node *apply(test_scene *scene, const char *rules)
{
    char *text = sp_arena_format(&scene->build.arena, "{'rules': [%s]}", rules);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    assert_int_equal(sp_settings_read_text(&scene->build, "a.json",
                                           (sp_bytes){(uint8_t *)text, strlen(text)}, false,
                                           &scene->settings),
                     SP_DONE);
    sp_rules_apply(&scene->build, scene->settings.rules.items, scene->settings.rules.count,
                   &scene->source);
    return scene->source.nodes.items;
}

static bool collides(const sp_source_node *node)
{
    return node->parts[0].flags & SP_DISK_TRAIT_COLLIDE;
}

static void tags_are_whole_words_at_the_end(void **state)
{
    (void)state;
    sp_tags tags = sp_name_tags("Tree_lod12-NoCol-dyn.001");
    assert_true(tags.has[SP_TAG_LOD] && tags.has[SP_TAG_NOCOL] && tags.has[SP_TAG_DYN]);
    assert_int_equal(tags.lod_level, 12);
    assert_true(sp_name_tags("ucx_Table_01").has[SP_TAG_UCX]);
    const char *plain[] = {"",         "nocol",     "Hall-nocolumns", "a-door b",
                           "Rock_LOD", "a_LOD2024", "MyUCX_a"};
    for (size_t i = 0; i < SP_LENGTH(plain); i++)
        for (int tag = 0; tag < SP_TAG_COUNT; tag++)
            assert_false(sp_name_tags(plain[i]).has[tag]);
}

static void globs_agree_with_the_c_library(void **state)
{
    static const char *const pieces[] = {"a", "b", "c", "*", "?", "[ab]", "[!a]", "[b-c]"};
    (void)state;
    uint64_t seed = 1;
    sp_arena arena = {0};
    for (int round = 0; round < 20000; round++) {
        const char *glob = "", *name = "";
        for (uint32_t left = test_random(&seed) % 6; left > 0; left--)
            glob = sp_arena_format(&arena, "%s%s", glob,
                                   pieces[test_random(&seed) % SP_LENGTH(pieces)]);
        for (uint32_t left = test_random(&seed) % 6; left > 0; left--)
            name = sp_arena_format(&arena, "%s%s", name, pieces[test_random(&seed) % 3]);
        assert_int_equal(sp_glob_matches(glob, name), fnmatch(glob, name, 0) == 0);
    }
    sp_arena_free(&arena);
    assert_true(sp_glob_matches("T?r", "Tür"));
    assert_true(sp_glob_matches("Cube[1]", "Cube[1]"));
    assert_true(sp_glob_matches("[*", "[x"));
}

static void an_unmarked_part_keeps_the_default_traits(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    add(scene, "Wall", SP_NONE, "Stone");
    add(scene, "Leaf", SP_NONE, "Green");
    add(scene, "Ramp-colonly", SP_NONE, "Stone");
    scene->source.materials.items[2].record.flags = SP_DISK_MATERIAL_TWO_SIDED;
    const sp_source_node *nodes = apply(scene, "");
    assert_int_equal(nodes[0].parts[0].flags, SP_DEFAULT_TRAITS);
    assert_int_equal(nodes[0].parts[0].layers, 1);
    assert_int_equal(nodes[1].parts[0].flags, SP_DEFAULT_TRAITS | SP_DISK_TRAIT_TWO_SIDED);
    assert_int_equal(nodes[2].parts[0].flags, SP_DISK_TRAIT_COLLIDE);
    test_scene_free(scene);
}

static void rules_beat_properties_which_beat_tags(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    sp_source_property solid = {"Collide", SP_DISK_PROPERTY_NUMBER, 1, ""};
    add(scene, "A-nocol", SP_NONE, "Stone");
    mark(scene, add(scene, "B-nocol", SP_NONE, "Stone"), solid);
    mark(scene, add(scene, "C-nocol", SP_NONE, "Stone"), solid);
    const sp_source_node *nodes = apply(scene, "{'node': 'C*', 'collide': false}");
    assert_true(!collides(&nodes[0]) && collides(&nodes[1]) && !collides(&nodes[2]));
    test_scene_free(scene);
}

static void later_rules_win_through_ancestors_and_materials(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    uint32_t house = add(scene, "House", SP_NONE, NULL);
    add(scene, "Roof", house, "Slate");
    add(scene, "Pane", house, "Glass");
    add(scene, "Bottle", SP_NONE, "Glass");
    const sp_source_node *nodes =
        apply(scene, "{'node': 'Roof', 'surface': 'a'}, {'material': 'Glass', 'surface': 'b'},"
                     "{'node': 'House', 'surface': 'c'}, {'node': 'House', 'material': 'G*', "
                     "'layers': [1, 31]}");
    assert_string_equal(nodes[1].parts[0].surface, "c");
    assert_string_equal(nodes[2].parts[0].surface, "c");
    assert_string_equal(nodes[3].parts[0].surface, "b");
    assert_int_equal(nodes[2].parts[0].layers, 0x80000002);
    assert_int_equal(nodes[1].parts[0].layers | nodes[3].parts[0].layers, 1);
    assert_int_equal(scene->build.messages.count, 0);
    test_scene_free(scene);
}

static void a_handle_is_part_of_its_door_but_a_group_holds_several(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    uint32_t group = add(scene, "Doors", SP_NONE, NULL);
    uint32_t first = add(scene, "Door1", group, "Oak");
    uint32_t handle = add(scene, "DoorHandle", first, "Brass");
    uint32_t second = add(scene, "Door2", group, "Oak");
    uint32_t frame = add(scene, "Frame", group, "Oak");
    const sp_source_node *nodes = apply(scene, "{'node': 'Door*', 'door': true}");
    assert_true(nodes[first].rules.door && nodes[second].rules.door);
    assert_false(nodes[handle].rules.door || nodes[frame].rules.door);
    test_scene_free(scene);
}

static void movement_reaches_whole_nodes_and_their_children(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    add(scene, "Wheel", add(scene, "Cart-dyn", SP_NONE, NULL), "Oak");
    add(scene, "Tree", SP_NONE, "Sprite");
    const sp_source_node *nodes = apply(
        scene, "{'node': 'Wheel', 'dynamic': false}, {'material': 'Sprite', 'billboard': 'axis'}");
    assert_true(nodes[1].rules.dynamic);
    assert_int_equal(nodes[2].rules.billboard, SP_BILLBOARD_AXIS);
    test_scene_free(scene);
}

static void bad_properties_and_idle_rules_are_warned_of(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    mark(scene, add(scene, "Wall", SP_NONE, "Stone"),
         (sp_source_property){"collide", SP_DISK_PROPERTY_STRING, 0, "never"});
    mark(scene, add(scene, "Mist", SP_NONE, "Stone"),
         (sp_source_property){"collide", SP_DISK_PROPERTY_STRING, 0, "False"});
    const sp_source_node *nodes = apply(scene, "{'node': 'wall', 'skip': true}");
    assert_true(collides(&nodes[0]) && !collides(&nodes[1]));
    assert_int_equal(scene->build.messages.count, 2);
    assert_true(test_scene_said(scene, "bad-property") && test_scene_said(scene, "unused-rule"));
    assert_non_null(strstr(scene->build.messages.items[1].text, "did you mean 'Wall'"));
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tags_are_whole_words_at_the_end),
        cmocka_unit_test(globs_agree_with_the_c_library),
        cmocka_unit_test(an_unmarked_part_keeps_the_default_traits),
        cmocka_unit_test(rules_beat_properties_which_beat_tags),
        cmocka_unit_test(later_rules_win_through_ancestors_and_materials),
        cmocka_unit_test(a_handle_is_part_of_its_door_but_a_group_holds_several),
        cmocka_unit_test(movement_reaches_whole_nodes_and_their_children),
        cmocka_unit_test(bad_properties_and_idle_rules_are_warned_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
