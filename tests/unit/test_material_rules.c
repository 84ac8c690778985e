/* Rules that override materials, and blended materials that become cut-outs by themselves. */
#include "tests/support/scene.h"
#include "tools/common/model/image.h"
#include "tools/common/settings/scene_file.h"
#include "tools/scenec/rules/rules.h"

#define SIDE 128u

typedef float alpha_map(float u, float v);

static float leaf(float u, float v)
{
    return sp_clamp((0.4f - hypotf(u - 0.5f, v - 0.5f)) * SIDE / 2, 0, 1);
}

static float soft_shadow(float u, float v)
{
    return sp_clamp((0.2f - hypotf(u - 0.5f, v - 0.5f)) * 6, 0, 1);
}

static float framed_glass(float u, float v)
{
    return fabsf(u - 0.5f) < 0.2f && fabsf(v - 0.5f) < 0.2f ? 0.15f : 1;
}

static float leaf_beside_glass(float u, float v)
{
    return u < 0.5f ? leaf(2 * u, v) : 0.4f;
}

static uint32_t add_texture(test_scene *scene, alpha_map *alpha)
{
    sp_arena *arena = &scene->build.arena;
    sp_image image = {SIDE, SIDE, SP_NEW(arena, uint8_t, 4 * SIDE * SIDE)};
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++)
            image.pixels[4 * (y * SIDE + x) + 3] =
                (uint8_t)(255 * alpha((float)x / SIDE, (float)y / SIDE));
    *SP_PUSH(arena, scene->source.textures) =
        (sp_source_texture){.name = "map.png", .file = sp_image_encode_png(arena, &image)};
    return (uint32_t)scene->source.textures.count - 1;
}

/* A square that shows the texture from u = `left` to `right`. Returns its material. */
static uint32_t add_card(test_scene *scene, const char *name, uint32_t texture, float left,
                         float right)
{
    uint32_t material = test_add_material(scene, name);
    scene->source.materials.items[material].record.alpha = SP_DISK_ALPHA_BLEND;
    scene->source.materials.items[material].record.maps[SP_DISK_MAP_COLOR].texture = texture;
    uint32_t index = test_add_ground(scene, 1, 1, NULL, material);
    sp_source_mesh *mesh = &scene->source.meshes.items[index];
    mesh->uvs[0] = SP_NEW(&scene->build.arena, float, 2 * mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        mesh->uvs[0][2 * i] = left + (right - left) * mesh->positions[3 * i];
        mesh->uvs[0][2 * i + 1] = mesh->positions[3 * i + 2];
    }
    test_add_node(scene, name, SP_NONE, index, NULL);
    return material;
}

/* `rules` is JSON with single quotes. */
static void apply(test_scene *scene, const char *rules)
{
    char *text = sp_arena_format(&scene->build.arena, "{'rules': [%s]}", rules);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    sp_bytes bytes = {(uint8_t *)text, strlen(text)};
    assert_int_equal(sp_settings_read_text(&scene->build, "a.json", bytes, false, &scene->settings),
                     SP_DONE);
    sp_rules_apply(&scene->build, scene->settings.rules.items, scene->settings.rules.count,
                   &scene->source);
}

static const sp_disk_material *material_of(const test_scene *scene, uint32_t node)
{
    const sp_source *source = &scene->source;
    uint32_t mesh = source->nodes.items[node].parts[0].mesh;
    return &source->materials.items[source->meshes.items[mesh].material].record;
}

static void leaves_become_cut_outs_but_glass_and_soft_shadows_do_not(void **state)
{
    test_scene *scene = *state;
    uint32_t atlas = add_texture(scene, leaf_beside_glass);
    add_card(scene, "Leaf", add_texture(scene, leaf), 0, 1);
    add_card(scene, "Tiled leaf of an atlas", atlas, -3, -2.5f);
    add_card(scene, "Glass of an atlas", atlas, 0.5f, 1);
    add_card(scene, "Shadow", add_texture(scene, soft_shadow), 0, 1);
    add_card(scene, "Window", add_texture(scene, framed_glass), 0, 1);
    apply(scene, "");
    for (uint32_t node = 0; node < 5; node++)
        assert_int_equal(material_of(scene, node)->alpha,
                         node < 2 ? SP_DISK_ALPHA_MASK : SP_DISK_ALPHA_BLEND);
    assert_true(test_scene_said(scene, "cut-out"));
}

static void any_other_transparency_or_a_rule_keeps_a_leaf_blended(void **state)
{
    test_scene *scene = *state;
    uint32_t texture = add_texture(scene, leaf);
    uint32_t glass = add_card(scene, "Glass", texture, 0, 1);
    scene->source.materials.items[glass].transmissive = true;
    uint32_t faint = add_card(scene, "Faint", texture, 0, 1);
    scene->source.materials.items[faint].record.color[3] = 0.7f;
    add_card(scene, "Fading", texture, 0, 1);
    sp_source_mesh *mesh = &scene->source.meshes.items[2];
    mesh->colors = SP_NEW(&scene->build.arena, float, 4 * mesh->vertex_count);
    add_card(scene, "Kept", texture, 0, 1);
    apply(scene, "{'material': 'Kept', 'alpha_mode': 'blend'}");
    for (uint32_t node = 0; node < 4; node++)
        assert_int_equal(material_of(scene, node)->alpha, SP_DISK_ALPHA_BLEND);
    assert_false(test_scene_said(scene, "cut-out"));
}

static void an_override_reaches_only_its_nodes_which_stay_instances(void **state)
{
    test_scene *scene = *state;
    uint32_t neon = test_add_material(scene, "Neon");
    scene->source.materials.items[neon].record.emission[1] = 10;
    uint32_t mesh = test_add_box(scene, (sp_box){{0, 0, 0}, {1, 1, 1}}, neon);
    const char *names[] = {"Bright", "Plain", "Bright", "Plain", "Ghost"};
    for (size_t i = 0; i < SP_LENGTH(names); i++)
        test_add_node(scene, names[i], SP_NONE, mesh, NULL);
    apply(scene, "{'node': 'Bright', 'emission_scale': 3}, "
                 "{'node': 'Ghost', 'emission_scale': 0, 'alpha_mode': 'blend'}");
    const float emissions[] = {30, 10, 30, 10, 0};
    for (uint32_t node = 0; node < SP_LENGTH(names); node++) {
        assert_float_equal(material_of(scene, node)->emission[1], emissions[node], 0);
        assert_int_equal(material_of(scene, node)->alpha,
                         node == 4 ? SP_DISK_ALPHA_BLEND : SP_DISK_ALPHA_OPAQUE);
    }
    const sp_pack *pack = test_scene_compile(scene);
    assert_int_equal(SP_COUNT(pack, MESHES), 3);
    assert_int_equal(SP_COUNT(pack, INSTANCES), 5);
}

static void a_materials_custom_properties_override_it_in_place(void **state)
{
    test_scene *scene = *state;
    uint32_t index = add_card(scene, "Leaf", add_texture(scene, leaf), 0, 1);
    sp_source_property properties[] = {{"Alpha_Mode", SP_DISK_PROPERTY_STRING, 0, "opaque"},
                                       {"emission_scale", SP_DISK_PROPERTY_NUMBER, 0.5, ""}};
    sp_source_material *material = &scene->source.materials.items[index];
    material->record.emission[0] = 8;
    material->properties = properties;
    material->property_count = SP_LENGTH(properties);
    apply(scene, "");
    assert_int_equal(scene->source.materials.count, 2);
    assert_int_equal(material_of(scene, 0)->alpha, SP_DISK_ALPHA_OPAQUE);
    assert_float_equal(material_of(scene, 0)->emission[0], 4, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(leaves_become_cut_outs_but_glass_and_soft_shadows_do_not),
        TEST_WITH_SCENE(any_other_transparency_or_a_rule_keeps_a_leaf_blended),
        TEST_WITH_SCENE(an_override_reaches_only_its_nodes_which_stay_instances),
        TEST_WITH_SCENE(a_materials_custom_properties_override_it_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
