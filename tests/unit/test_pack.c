/* The container: opening, damage, growth of the format, and access by name. */
#define _DEFAULT_SOURCE
#include "scenepack/nodes.h"
#include "tests/support/scene.h"

#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

static int make_scene(void **state)
{
    test_scene *scene = test_scene_new();
    uint32_t box = test_add_box(scene, (sp_box){{0, 0, 0}, {1, 2, 3}}, 0);
    uint32_t room = test_add_node(scene, "Room", SP_NONE, SP_NONE, NULL);
    test_add_node(scene, "Crate", room, box, NULL);
    test_add_node(scene, "Ball", SP_NONE, test_add_ball(scene, sp_v3(5, 0, 0), 1, 4, 0), NULL);
    uint32_t last = test_add_node(scene, "Crate", room, box, NULL);
    sp_source_property *mass = SP_NEW(&scene->build.arena, sp_source_property, 1);
    *mass = (sp_source_property){"mass", SP_DISK_PROPERTY_NUMBER, 12.5, ""};
    scene->source.nodes.items[last].properties = mass;
    scene->source.nodes.items[last].property_count = 1;
    test_scene_compile(scene);
    *state = scene;
    return 0;
}

static void checksums_are_xxh32(void **state)
{
    const test_scene *scene = *state;
    for (size_t size = 0; size < 100; size++)
        assert_int_equal(sp_checksum(scene->bytes.data + 3, size),
                         XXH32(scene->bytes.data + 3, size, 0));
}

static void opening_reads_no_payload(void **state)
{
    const test_scene *scene = *state;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t head = sizeof(sp_disk_header) + scene->model.sections.count * sizeof(sp_disk_section);
    assert_true(head <= page);
    uint8_t *memory =
        mmap(NULL, page + scene->bytes.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(memory, page, PROT_READ | PROT_WRITE), 0);
    uint8_t *start = memcpy(memory + page - head, scene->bytes.data, head);

    sp_pack pack;
    assert_int_equal(sp_pack_open(&pack, start, scene->bytes.size), SP_OK);
    assert_int_equal(SP_COUNT(&pack, NODES), 4);
    munmap(memory, page + scene->bytes.size);
}

static void every_truncation_is_refused(void **state)
{
    test_scene *scene = *state;
    for (size_t size = 0; size < scene->bytes.size; size++) {
        sp_pack pack;
        void *cut = sp_arena_copy(&scene->build.scratch, scene->bytes.data, size, 1);
        assert_int_equal(sp_pack_open(&pack, cut, size),
                         size < 4 ? SP_ERR_NOT_A_PACK : SP_ERR_TRUNCATED);
        assert_int_equal(SP_COUNT(&pack, NODES), 0);
        sp_arena_free(&scene->build.scratch);
    }
}

static void every_changed_byte_is_noticed(void **state)
{
    const test_scene *scene = *state;
    for (size_t i = 0; i < scene->bytes.size; i++) {
        sp_pack pack;
        scene->bytes.data[i] ^= (uint8_t)(1 << i % 8);
        assert_false(sp_pack_open(&pack, scene->bytes.data, scene->bytes.size) == SP_OK &&
                     sp_pack_verify(&pack, NULL) == SP_OK);
        scene->bytes.data[i] ^= (uint8_t)(1 << i % 8);
    }
}

static void each_refusal_has_its_own_status(void **state)
{
    const test_scene *scene = *state;
    uint8_t *bytes = scene->bytes.data;
    sp_pack pack;
    assert_int_equal(sp_pack_open(&pack, bytes + 4, 64), SP_ERR_ARGUMENT);
    assert_int_equal(sp_pack_open(&pack, bytes + 64, 64), SP_ERR_NOT_A_PACK);
    assert_int_equal(sp_pack_map(&pack, "no such file.spk"), SP_ERR_IO);
    bytes[8] = SP_DISK_VERSION + 1;
    assert_int_equal(sp_pack_open(&pack, bytes, scene->bytes.size), SP_ERR_UNSUPPORTED);
    bytes[4] = '\n';
    assert_int_equal(sp_pack_open(&pack, bytes, scene->bytes.size), SP_ERR_TEXT_MODE);
}

static void add_unknown(test_scene *scene, uint32_t kind, uint32_t flags, uint32_t depends)
{
    sp_disk_section entry = {.kind = kind,
                             .flags = flags,
                             .count = 2,
                             .stride = 3,
                             .stage = 1u << 20,
                             .depends = depends};
    sp_model_put_section(&scene->build, &scene->model, &(sp_model_section){entry, "future"});
}

static void unknown_sections_are_skipped_unless_required(void **state)
{
    test_scene *scene = *state;
    add_unknown(scene, 190, 0, 0);
    add_unknown(scene, 0x80000001u, 0, 0);
    const sp_pack *pack = test_scene_pack(scene);
    sp_section section;
    assert_int_equal(sp_section_get(pack, (uint32_t)scene->model.sections.count - 1, &section),
                     SP_OK);
    assert_null(section.name);
    assert_memory_equal(section.data, "future", 6);

    add_unknown(scene, 191, SP_DISK_SECTION_REQUIRED, 0);
    sp_bytes bytes = sp_model_encode(&scene->model, &scene->build.arena);
    assert_int_equal(sp_pack_open(&scene->pack, bytes.data, bytes.size), SP_ERR_UNSUPPORTED);
}

static void redoing_a_stage_drops_only_what_depends_on_it(void **state)
{
    test_scene *scene = *state;
    add_unknown(scene, 500, 0, SP_DISK_STAGE_LOD);
    add_unknown(scene, 501, 0, SP_DISK_STAGE_LIGHT);
    sp_model_drop_stage(&scene->build, &scene->model, SP_DISK_STAGE_LOD);
    assert_null(sp_model_find(&scene->model, 500));
    assert_non_null(sp_model_find(&scene->model, 501));
    assert_true(test_scene_said(scene, "stale-section"));
}

static void verify_names_a_bad_index_under_a_good_checksum(void **state)
{
    test_scene *scene = *state;
    sp_disk_corners *corners =
        (sp_disk_corners *)sp_model_find(&scene->model, SP_SECTION_CORNERS)->data;
    corners[7].vertex[1] = 1u << 30;
    sp_bytes bytes = sp_model_encode(&scene->model, &scene->build.arena);
    sp_fault fault;
    assert_int_equal(sp_pack_open(&scene->pack, bytes.data, bytes.size), SP_OK);
    assert_int_equal(sp_pack_verify(&scene->pack, &fault), SP_ERR_CORRUPT);
    assert_int_equal(fault.section, SP_SECTION_CORNERS);
    assert_int_equal(fault.record, 7);
}

static void nodes_are_found_by_name_in_depth_first_order(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    assert_int_equal(sp_node_find(pack, "Crate", 0), 1);
    assert_int_equal(sp_node_find(pack, "Crate", 2), 2);
    assert_int_equal(sp_node_find(pack, "Crate", 3), SP_NONE);
    assert_int_equal(sp_node_find(pack, "Cra", 0), SP_NONE);
    sp_node node;
    assert_int_equal(sp_node_get(pack, 0, &node), SP_OK);
    assert_int_equal(node.first_child, 1);
    assert_int_equal(node.next_sibling, sp_node_find(pack, "Ball", 0));
    assert_int_equal(sp_node_get(pack, 4, &node), SP_ERR_ARGUMENT);

    sp_property property;
    assert_int_equal(sp_property_find(pack, 1, "mass", &property), SP_ERR_MISSING);
    assert_int_equal(sp_property_find(pack, 2, "mass", &property), SP_OK);
    assert_true(property.number == 12.5);
}

int main(void)
{
#define WITH_SCENE(test) cmocka_unit_test_setup_teardown(test, make_scene, test_scene_tear_down)
    const struct CMUnitTest tests[] = {
        WITH_SCENE(checksums_are_xxh32),
        WITH_SCENE(opening_reads_no_payload),
        WITH_SCENE(every_truncation_is_refused),
        WITH_SCENE(every_changed_byte_is_noticed),
        WITH_SCENE(each_refusal_has_its_own_status),
        WITH_SCENE(unknown_sections_are_skipped_unless_required),
        WITH_SCENE(redoing_a_stage_drops_only_what_depends_on_it),
        WITH_SCENE(verify_names_a_bad_index_under_a_good_checksum),
        WITH_SCENE(nodes_are_found_by_name_in_depth_first_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
