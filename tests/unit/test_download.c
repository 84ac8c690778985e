/* The download's library and its writer: exactness on any records, pieces of any size, and damage.
 */
#include "runtime/download/mips.h"
#include "runtime/download/predict.h"
#include "runtime/download/records.h"
#include "scenepack_download.h"
#include "tests/support/scene.h"
#include "tools/common/model/unpack.h"
#include "tools/scenedump/download/encode.h"
#include "tools/scenedump/download/filter.h"

#define USER_KIND 0x80000000u

static void add_ball(test_scene *scene, uint32_t cells)
{
    test_add_node(scene, "Ball", SP_NONE, test_add_ball(scene, sp_v3(5, 0, 0), 1, cells, 0), NULL);
    test_add_block(scene, "Floor", (sp_box){{-9, -2, -9}, {9, -1, 9}});
    test_scene_compile(scene);
}

static void put_own(test_scene *scene, sp_disk_section entry, const void *records)
{
    sp_model_put_section(&scene->build, &scene->model, &(sp_model_section){entry, records});
}

/* The writer has unpacked it and compared. */
static sp_bytes send(test_scene *scene)
{
    sp_bytes file;
    assert_int_equal(sp_encode_download(&scene->build, test_scene_pack(scene), &file), SP_DONE);
    return file;
}

/* Feeds the header, in memory that is not zero. */
static sp_download *begin(test_scene *scene, sp_bytes file)
{
    size_t size;
    sp_download *download;
    assert_int_equal(sp_download_size(file.data, SP_DOWNLOAD_HEADER_SIZE, &size), SP_OK);
    void *memory = memset(sp_arena_alloc(&scene->build.arena, size, 1), 0xAB, size);
    assert_int_equal(sp_download_init(file.data, file.size, memory, size - 1, &download),
                     SP_ERR_ARGUMENT);
    assert_int_equal(sp_download_init(file.data, SP_DOWNLOAD_HEADER_SIZE, memory, size, &download),
                     SP_OK);
    return download;
}

static void every_filter_gives_back_any_records(void **state)
{
    sp_arena *arena = &((test_scene *)*state)->build.arena;
    static const uint16_t strides[] = {1, 2, 3, 4, 4, 4, 10, 12, 12, 36, 256, 260};
    uint64_t random = 1;
    sp_pin_codec_versions();
    for (int round = 0; round < 1500; round++) {
        sp_spkz_block block = {.stride = strides[test_random(&random) % SP_LENGTH(strides)],
                               .filter = (uint8_t)(test_random(&random) % SP_SPKZ_FILTER_COUNT),
                               .row = test_random(&random) % 40};
        if (!sp_filter_fits(block.filter, block.stride))
            continue;
        size_t count = 1 + test_random(&random) % 300;
        block.size = (uint32_t)count * block.stride;
        uint8_t *records = sp_arena_alloc(arena, block.size, 1);
        uint32_t mask = 0xFFu >> round % 8; /* from noise to nearly flat */
        for (size_t i = 0; i < block.size; i++)
            records[i] = (uint8_t)((test_random(&random) & mask) - (uint32_t)round % 2);
        sp_bytes content = sp_filter_records(arena, &block, records, count, 0);
        if (!content.data && block.filter == SP_SPKZ_FILTER_TRIANGLES)
            continue;
        uint8_t *back = sp_arena_alloc(arena, block.size, 1);
        assert_true(sp_restore_records(&block, content.data, content.size, back, block.size, NULL));
        assert_memory_equal(back, records, block.size);
        assert_false(
            sp_restore_records(&block, content.data, content.size - 1, back, block.size, NULL));
    }
}

static void any_blocks_of_any_mips_come_back(void **state)
{
    sp_arena *arena = &((test_scene *)*state)->build.arena;
    uint64_t random = 3;
    for (uint32_t round = 0; round < 90; round++) {
        sp_spkz_mip_chain chain = {0, (uint16_t)(1 + test_random(&random) % 70),
                                   (uint16_t)(1 + test_random(&random) % 70),
                                   (uint16_t)(SP_DISK_TEXTURE_BC1 + round % 3), 7};
        size_t size = (size_t)sp_mip_chain_size(&chain);
        uint8_t *whole = sp_arena_alloc(arena, size, 1);
        for (size_t i = 0; i < size; i++)
            whole[i] = (uint8_t)((test_random(&random) & 0xFFu >> round % 8) - round % 5 / 3);
        uint8_t *stored = sp_arena_copy(arena, whole, size, 1);
        sp_convert_mips(&chain, whole, false, stored);
        assert_memory_not_equal(stored, whole, size);
        sp_convert_mips(&chain, stored, true, stored);
        assert_memory_equal(stored, whole, size);
    }
}

static void pieces_of_any_size_give_the_pack(void **state)
{
    test_scene *scene = *state;
    add_ball(scene, 8);
    sp_bytes file = send(scene);
    uint64_t random = 2;
    for (uint32_t most = 1; most < 100000; most *= 7) {
        sp_download *download = begin(scene, file);
        const void *bytes;
        size_t size;
        for (size_t at = SP_DOWNLOAD_HEADER_SIZE; at < file.size; at += size) {
            assert_int_equal(sp_download_finish(download, &bytes, &size), SP_ERR_TRUNCATED);
            size = sp_min_u32(test_random(&random) % (most + 1), (uint32_t)(file.size - at));
            assert_int_equal(sp_download_feed(download, file.data + at, size), SP_OK);
        }
        assert_int_equal(sp_download_feed(download, "beyond", 6), SP_OK);
        assert_int_equal(sp_download_finish(download, &bytes, &size), SP_OK);
        assert_int_equal(size, scene->bytes.size);
        assert_memory_equal(bytes, scene->bytes.data, size);
    }
}

static void every_cut_and_every_changed_byte_is_noticed(void **state)
{
    test_scene *scene = *state;
    add_ball(scene, 2);
    sp_bytes file = send(scene);
    sp_arena *scratch = &scene->build.scratch;
    for (size_t at = 0; at < file.size; at++) {
        sp_arena_mark mark = sp_arena_save(scratch);
        sp_pack pack;
        sp_status cut = sp_open_pack_or_download(scratch, (sp_bytes){file.data, at}, true, &pack);
        assert_int_equal(cut, at < 4 ? SP_ERR_NOT_A_PACK : SP_ERR_TRUNCATED);
        file.data[at] ^= 0x10;
        assert_int_not_equal(sp_open_pack_or_download(scratch, file, false, &pack), SP_OK);
        file.data[at] ^= 0x10;
        sp_arena_rewind(scratch, mark);
    }
}

static void an_unknown_kind_is_compressed_by_its_stride(void **state)
{
    enum { COUNT = 20000, LANES = 7 };
    test_scene *scene = *state;
    add_ball(scene, 2);
    size_t before = send(scene).size;
    /* Slow random walks, in which no run of bytes repeats: about two bits of news a lane. */
    uint16_t *walks = SP_NEW(&scene->build.arena, uint16_t, COUNT * LANES);
    uint64_t random = 3;
    for (size_t i = LANES; i < (size_t)COUNT * LANES; i++)
        walks[i] = (uint16_t)(walks[i - LANES] + 500 * (i % LANES) + test_random(&random) % 4);
    put_own(scene, (sp_disk_section){.kind = USER_KIND, .count = COUNT, .stride = 2 * LANES},
            walks);
    assert_in_range(send(scene).size - before, 1, COUNT * LANES * 3 / 8);

    put_own(scene, (sp_disk_section){.kind = USER_KIND, .count = 3, .stride = 70001}, walks);
    send(scene);
}

static bool has_kind(const sp_pack *pack, uint32_t kind)
{
    sp_section section;
    for (uint32_t i = 0; sp_section_get(pack, i, &section) == SP_OK; i++)
        if (section.kind == kind)
            return true;
    return false;
}

static void a_preview_has_no_section_without_what_it_depends_on(void **state)
{
    enum { SIZE = 50000 };
    test_scene *scene = *state;
    add_ball(scene, 4);
    const uint32_t depends[] = {SP_DISK_STAGE_TREES, SP_DISK_STAGE_LIGHT, SP_DISK_STAGE_LOD};
    for (uint32_t i = 0; i < SP_LENGTH(depends); i++)
        put_own(scene,
                (sp_disk_section){
                    .kind = USER_KIND + i, .count = SIZE, .stride = 1, .depends = depends[i]},
                sp_arena_alloc(&scene->build.arena, SIZE, 1));
    sp_bytes file = send(scene);
    sp_download *download = begin(scene, file);
    assert_int_equal(sp_download_preview(download, file.data, file.size), SP_ERR_MISSING);
    uint32_t seen = 0;
    for (size_t at = SP_DOWNLOAD_HEADER_SIZE; at < file.size; at++) {
        assert_int_equal(sp_download_feed(download, file.data + at, 1), SP_OK);
        sp_download_info info = sp_download_get_info(download);
        if (info.preview_count == seen)
            continue;
        seen++;
        void *bytes = sp_arena_alloc(&scene->build.arena, info.preview_size, 1);
        sp_pack pack;
        assert_int_equal(sp_download_preview(download, bytes, info.preview_size - 1),
                         SP_ERR_ARGUMENT);
        assert_int_equal(sp_download_preview(download, bytes, info.preview_size), SP_OK);
        assert_int_equal(sp_pack_open(&pack, bytes, info.preview_size), SP_OK);
        assert_int_equal(sp_pack_verify(&pack, NULL), SP_OK);
        for (uint32_t i = 0; i < SP_LENGTH(depends); i++)
            assert_int_equal(has_kind(&pack, USER_KIND + i), i < seen);
    }
    assert_int_equal(seen, 2);
}

static void a_tree_that_is_laid_out_otherwise_still_comes_back(void **state)
{
    test_scene *scene = *state;
    add_ball(scene, 8);
    size_t before = send(scene).size;
    /* With two of its vertices exchanged, the first leaf is not what its keys would make. */
    uint32_t *leaf = (uint32_t *)sp_model_find(&scene->model, SP_SECTION_SBVH_LEAVES)->data;
    size_t count = leaf[0] % SP_DISK_BVH_WIDTH + 1;
    size_t vertex_count = (leaf[0] >> SP_DISK_SBVH_VERTICES_SHIFT) % SP_DISK_SBVH_MAX_VERTICES + 1;
    for (size_t i = 0; i < 3; i++) {
        uint32_t *row = leaf + 1 + count + i * vertex_count;
        memcpy(row, (const uint32_t[]){row[1], row[0]}, 2 * sizeof *row);
        for (size_t k = 1; k <= count; k++)
            leaf[k] ^= (leaf[k] >> 4 * i & 15) < 2 ? 1u << 4 * i : 0;
    }
    assert_true(send(scene).size > before);
}

static void a_pack_of_zeros_is_not_taken_for_a_lie(void **state)
{
    enum { SIZE = 2 * SP_SPKZ_ALLOWANCE, STRIDE = 8191 };
    test_scene *scene = *state;
    add_ball(scene, 2);
    put_own(scene, (sp_disk_section){.kind = USER_KIND, .count = SIZE / STRIDE, .stride = STRIDE},
            sp_arena_alloc(&scene->build.arena, SIZE, 1));
    assert_in_range(send(scene).size, SP_SPKZ_ALLOWANCE / SP_SPKZ_MAX_RATIO, 32768);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(every_filter_gives_back_any_records),
        TEST_WITH_SCENE(any_blocks_of_any_mips_come_back),
        TEST_WITH_SCENE(pieces_of_any_size_give_the_pack),
        TEST_WITH_SCENE(every_cut_and_every_changed_byte_is_noticed),
        TEST_WITH_SCENE(an_unknown_kind_is_compressed_by_its_stride),
        TEST_WITH_SCENE(a_preview_has_no_section_without_what_it_depends_on),
        TEST_WITH_SCENE(a_tree_that_is_laid_out_otherwise_still_comes_back),
        TEST_WITH_SCENE(a_pack_of_zeros_is_not_taken_for_a_lie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
