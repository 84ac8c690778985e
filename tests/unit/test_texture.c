/* The texture stage: formats, mips in linear light, and the coverage of cut-outs. */
#include "tests/support/scene.h"

#include "tools/scenec/texture/mips.h"
#include "tools/scenedump/export.h"

static sp_image blank(test_scene *scene, uint32_t width, uint32_t height)
{
    size_t size = 4 * (size_t)width * height;
    return (sp_image){width, height,
                      memset(sp_arena_alloc(&scene->build.arena, size, 1), 255, size)};
}

static sp_texture compile_texture(test_scene *scene, const sp_image *image, sp_texture_use use)
{
    sp_bytes file = sp_image_encode_png(&scene->build.arena, image);
    scene->source.textures.count = 0;
    *SP_PUSH(&scene->build.arena, scene->source.textures) =
        (sp_source_texture){.name = "maps/a.png", .use = use, .file = file};
    scene->source.materials.items[0]
        .record.maps[use == SP_USE_NORMAL ? SP_DISK_MAP_NORMAL : SP_DISK_MAP_COLOR]
        .texture = 0;
    sp_texture texture;
    assert_int_equal(sp_texture_get(test_scene_compile(scene), 0, &texture), SP_OK);
    return texture;
}

static sp_image decode(test_scene *scene, const sp_texture *texture, uint32_t mip)
{
    return sp_export_pixels(&scene->build.arena, texture->format, &texture->mips[mip]);
}

static void mips_average_light_and_not_its_encoding(void **state)
{
    test_scene *scene = *state;
    sp_image stripes = blank(scene, 64, 64);
    for (size_t i = 0; i < (size_t)64 * 64; i += 2)
        memset(stripes.pixels + 4 * i, 0, 4);
    sp_texture texture = compile_texture(scene, &stripes, SP_USE_COLOR);
    assert_int_equal(texture.format, SP_TEXTURE_BC1); /* an opaque material ignores alpha */
    assert_int_equal(texture.flags, SP_TEXTURE_SRGB);
    assert_int_equal(texture.mip_count, 7);
    assert_in_range(decode(scene, &texture, 6).pixels[1], 186, 190);
}

static void a_sparse_cut_out_keeps_its_coverage(void **state)
{
    test_scene *scene = *state;
    uint64_t random = 1;
    sp_image leaves = blank(scene, 256, 256);
    for (size_t i = 0; i < (size_t)256 * 256; i++)
        if (test_random(&random) % 5 != 0)
            memset(leaves.pixels + 4 * i, 0, 4);
    scene->source.materials.items[0].record.alpha = SP_DISK_ALPHA_MASK;
    sp_texture texture = compile_texture(scene, &leaves, SP_USE_COLOR);
    assert_int_equal(texture.format, SP_TEXTURE_BC3);
    for (uint32_t i = 0; i < 5; i++) {
        sp_image mip = decode(scene, &texture, i);
        assert_true(fabsf(sp_image_coverage(&mip, 0.5f) - 0.2f) < 0.04f);
    }
    assert_in_range(decode(scene, &texture, 4).pixels[0], 250, 255); /* no black from the holes */
}

static void a_normal_map_keeps_its_direction_in_bc5(void **state)
{
    test_scene *scene = *state;
    static const uint8_t tilted[3] = {204, 128, 230}; /* (0.6, 0, 0.8) */
    sp_image map = blank(scene, 50, 41);
    for (size_t i = 0; i < (size_t)50 * 41; i++)
        memcpy(map.pixels + 4 * i, tilted, 3);
    sp_texture texture = compile_texture(scene, &map, SP_USE_NORMAL);
    assert_int_equal(texture.format, SP_TEXTURE_BC5);
    assert_true(texture.width == 52 && texture.height == 44 && texture.flags == 0);
    for (int i = 0; i < 3; i++)
        assert_in_range(decode(scene, &texture, 3).pixels[i], tilted[i] - 2, tilted[i] + 2);
}

static void settings_choose_the_storage_and_the_size(void **state)
{
    test_scene *scene = *state;
    sp_image palette = blank(scene, 8, 8);
    sp_image image = blank(scene, 256, 128);
    assert_int_equal(compile_texture(scene, &palette, SP_USE_COLOR).format, SP_TEXTURE_RGBA8);

    scene->settings.textures = (sp_texture_settings){SP_STORE_UNCOMPRESSED, 100};
    sp_texture texture = compile_texture(scene, &image, SP_USE_COLOR);
    assert_true(texture.format == SP_TEXTURE_RGBA8 && texture.width == 64 && texture.height == 32);

    scene->settings.textures.storage = SP_STORE_REFERENCE;
    texture = compile_texture(scene, &image, SP_USE_COLOR);
    assert_true(texture.format == SP_TEXTURE_REFERENCE && texture.width == 256 &&
                texture.mip_count == 0);
    assert_string_equal(texture.name, "maps/a.png");
}

static void a_cut_image_is_a_warning_and_a_plain_texture(void **state)
{
    test_scene *scene = *state;
    sp_image image = blank(scene, 64, 64);
    compile_texture(scene, &image, SP_USE_COLOR);
    scene->source.textures.items[0].file.size = 50;
    assert_int_equal(SP_ARRAY(test_scene_compile(scene), TEXTURES)[0].width, 1);
    assert_true(test_scene_said(scene, "unreadable-texture"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(mips_average_light_and_not_its_encoding),
        TEST_WITH_SCENE(a_sparse_cut_out_keeps_its_coverage),
        TEST_WITH_SCENE(a_normal_map_keeps_its_direction_in_bc5),
        TEST_WITH_SCENE(settings_choose_the_storage_and_the_size),
        TEST_WITH_SCENE(a_cut_image_is_a_warning_and_a_plain_texture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
