/* A world whose tiles borrow a mesh from its library, loaded as a game would. */
#include "scenepack/tiles.h"
#include "tests/support/scene.h"

#include <stdio.h>
#include <stdlib.h>

#define WORLD "tests/golden/boulders.spk"

enum { LIBRARY = 0, FIRST_TILE = 2, ENTRY_COUNT = 4 };

static sp_tile map_entry(const sp_pack *index, uint32_t number, sp_pack *pack)
{
    sp_tile tile;
    char path[99];
    assert_int_equal(sp_tile_get(index, number, &tile), SP_OK);
    snprintf(path, sizeof path, WORLD ".tiles/%s", tile.name);
    assert_int_equal(sp_pack_map(pack, path), SP_OK);
    return tile;
}

static void a_thin_tile_is_empty_until_it_is_assembled(void **state)
{
    (void)state;
    sp_pack index;
    sp_pack library;
    sp_pack pack;
    assert_int_equal(sp_pack_map(&index, WORLD), SP_OK);
    map_entry(&index, LIBRARY, &library);
    sp_tile tile = map_entry(&index, FIRST_TILE, &pack);
    assert_true(tile.file_size < tile.size);
    sp_pack_info info;
    assert_int_equal(sp_pack_get_info(&pack, &info), SP_OK);
    assert_int_equal(info.node_count, 0);
    assert_int_equal(sp_tile_link(&index, FIRST_TILE, &pack, &library), SP_ERR_ARGUMENT);

    size_t size = (size_t)tile.size;
    void *memory = malloc(size);
    assert_int_equal(sp_tile_assemble(&pack, NULL, memory, size), SP_ERR_MISSING);
    assert_int_equal(sp_tile_assemble(&pack, &index, memory, size), SP_ERR_MISSING);
    assert_int_equal(sp_tile_assemble(&pack, &library, NULL, size), SP_ERR_MEMORY);
    assert_int_equal(sp_tile_assemble(&pack, &library, memory, size - 1), SP_ERR_MEMORY);
    assert_int_equal(sp_tile_assemble(&pack, &library, memory, size), SP_OK);
    assert_int_equal(sp_pack_verify(&pack, NULL), SP_OK);
    assert_int_equal(sp_tile_link(&index, FIRST_TILE, &pack, &library), SP_OK);
    assert_int_equal(sp_tile_assemble(&pack, NULL, NULL, 0), SP_OK);
    free(memory);
    sp_pack_unmap(&library);
    sp_pack_unmap(&index);
}

static void a_server_gets_the_library_first_and_keeps_it(void **state)
{
    (void)state;
    sp_pack index;
    sp_pack library;
    assert_int_equal(sp_pack_map(&index, WORLD), SP_OK);
    sp_world *world;
    sp_stream *stream;
    size_t sizes[] = {sp_world_size(ENTRY_COUNT), sp_stream_size(&index)};
    void *memory[] = {malloc(sizes[0]), malloc(sizes[1])};
    assert_int_equal(sp_world_init(ENTRY_COUNT, memory[0], sizes[0], &world), SP_OK);
    assert_int_equal(sp_stream_init(&index, world, memory[1], sizes[1], &stream), SP_OK);
    sp_stream_options options = sp_stream_defaults();
    options.bodies = &(sp_box){{2, 1, 2}, {2, 1, 2}};
    options.body_count = 1;

    uint32_t number;
    assert_int_equal(sp_stream_update(stream, &options), SP_OK);
    assert_true(sp_stream_next_load(stream, &number) && number == LIBRARY);
    assert_false(sp_stream_next_load(stream, &number));
    map_entry(&index, LIBRARY, &library);
    assert_int_equal(sp_stream_attach(stream, LIBRARY, &library), SP_OK);
    assert_true(sp_stream_next_load(stream, &number) && number == FIRST_TILE);
    assert_false(sp_stream_next_load(stream, &number));

    options.body_count = 0;
    assert_int_equal(sp_stream_update(stream, &options), SP_OK);
    assert_false(sp_stream_next_unload(stream, &number));
    free(memory[0]);
    free(memory[1]);
    sp_pack_unmap(&library);
    sp_pack_unmap(&index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thin_tile_is_empty_until_it_is_assembled),
        cmocka_unit_test(a_server_gets_the_library_first_and_keeps_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
