/* The readers on bytes in memory, the triangulator, and what a pack does not show of a scene. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tools/common/model/image.h"
#include "tools/scenec/import/import.h"
#include "tools/scenec/import/metallic_roughness.h"
#include "tools/scenec/import/obj.h"
#include "tools/scenec/import/triangulate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

/* Two slopes of 45 degrees. The second corner of the first is on the ridge between them. */
#define OBJ_ROOF "v -1 0 0\nv 0 1 1\nv 0 1 0\nv 1 0 0\n"
#define FBX_ROOF(smoothing)                                                                        \
    "Objects: { Model: \"Model::Roof\", \"Mesh\" { Vertices: -1,0,0, 0,1,1, 0,1,0, 1,0,0 "         \
    "PolygonVertexIndex: 0,1,-3, 2,1,-4 Edges: 0,1 LayerElementSmoothing: 0 {" smoothing "} } } "  \
    "Connections: { }"

static const char obj_sample[] = "o A\n" TRIANGLE "v 1 1 0 1 .5 0\nvt 0 .25\nvn 0 0 1\ng B\n"
                                 "usemtl M\nf 1/1/1 2//1 \\\n -1 3/1 # quad\n";
static const char ply_sample[] =
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\n"
    "property uchar red\nproperty list uchar float texcoord\nend_header\n"
    "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 0 6 0 0 1 0 0 1";
static const char gltf_sample[] =
    "{\"nodes\":[{\"mesh\":0,\"children\":[1]},{\"mesh\":0,\"scale\":[1,2,3]}],"
    "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"material\":0}]}],"
    "\"materials\":[{\"normalTexture\":{\"scale\":2}}],"
    "\"accessors\":[{\"bufferView\":0,\"componentType\":5121,\"count\":3,\"type\":\"VEC3\"}],"
    "\"bufferViews\":[{\"buffer\":0,\"byteLength\":9}],"
    "\"buffers\":[{\"uri\":\"data:;base64,AAAAAQAAAAEA\"}]}";

typedef struct fixture {
    sp_build build;
    sp_importer importer;
} fixture;

static sp_result run_reader(fixture *test, sp_model_reader *read, const char *text, size_t size)
{
    *test = (fixture){.build.file = "test", .importer.build = &test->build};
    sp_bytes file = {(uint8_t *)sp_arena_string(&test->build.arena, text, size), size};
    SP_TRY(read(&test->importer, file));
    return sp_check_scene(&test->importer);
}

static const sp_source *read_text(fixture *test, sp_model_reader *read, const char *text)
{
    assert_int_equal(run_reader(test, read, text, strlen(text)), SP_DONE);
    return &test->importer.scene;
}

static void assert_floats(const float *got, const float *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_float_equal(got[i], wanted[i], 1e-3);
}

static void numbers_are_read_in_every_spelling(void **state)
{
    (void)state;
    static const char *const halves[] = {".5",   "0,5",   "+0.50",
                                         "5e-1", "5E-01", "0.50000000000000000"};
    static const char *const others[] = {"", "-", ".", "1.2.3", "1,000.5", "1m", "1/2"};
    double number;
    for (size_t i = 0; i < SP_LENGTH(halves); i++)
        assert_true(sp_scan_number(sp_scan_of(halves[i]), &number) && number == 0.5);
    for (size_t i = 0; i < SP_LENGTH(others); i++)
        assert_false(sp_scan_number(sp_scan_of(others[i]), &number));
    assert_true(sp_scan_number(sp_scan_of("-1.#IND"), &number) && isnan(number));
    assert_true(sp_scan_number(sp_scan_of("-4512345.678"), &number) && number == -4512345.678);
}

static double twice_the_area(const double *a, const double *b, const double *c, int u, int v)
{
    return (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
}

/* No triangle is turned over, and together they have the polygon's area. */
static void assert_covered(const double *points, uint32_t count, int u, int v)
{
    sp_arena arena = {0};
    const uint32_t *indices = sp_triangulate(&arena, points, count);
    double missing = 0;
    for (size_t i = 0; i + 2 < count; i++) {
        const uint32_t *corners = indices + 3 * i;
        double area = twice_the_area(points + 3 * corners[0], points + 3 * corners[1],
                                     points + 3 * corners[2], u, v);
        assert_true(area >= 0);
        missing += twice_the_area(points, points + 3 * (i + 1), points + 3 * (i + 2), u, v) - area;
    }
    assert_float_equal(missing, 0, 1e-9);
    sp_arena_free(&arena);
}

static void concave_polygons_are_covered_exactly(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (uint32_t trial = 0; trial < 300; trial++) {
        double points[3 * 44] = {0};
        uint32_t count = 4 + trial % 40;
        int u = (int)(trial % 3);
        int v = (u + 1 + (int)(trial % 2)) % 3;
        for (uint32_t i = 0; i < count; i++) {
            seed = seed * 1664525 + 1013904223;
            double radius = 1 + (seed >> 28);
            points[3 * (int)i + u] = radius * cos(6.283 * i / count);
            points[3 * (int)i + v] = radius * sin(6.283 * i / count);
        }
        assert_covered(points, count, u, v);
    }
}

static void a_hole_on_a_slit_stays_open_from_any_first_corner(void **state)
{
    (void)state;
    static const double outline[][2] = {{0, 0}, {2, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0},
                                        {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}};
    enum { COUNT = SP_LENGTH(outline) };
    for (size_t first = 0; first < COUNT; first++) {
        double points[3 * COUNT] = {0};
        for (size_t i = 0; i < COUNT; i++)
            memcpy(points + 3 * i, outline[(first + i) % COUNT], sizeof outline[0]);
        assert_covered(points, COUNT, 0, 1);
    }
}

static void obj_corners_keep_their_own_attributes(void **state)
{
    (void)state;
    fixture test;
    const sp_source *scene = read_text(&test, sp_read_obj, obj_sample);
    assert_string_equal(scene->nodes.items[1].name, "B");
    assert_int_equal(scene->nodes.items[1].parent, 0);
    const sp_source_mesh *mesh = scene->meshes.items;
    assert_int_equal(mesh->triangle_count, 2);
    assert_int_equal(mesh->vertex_count, 4);
    assert_floats(mesh->uvs[0], (const float[]){0, 0.75f, 0, 0, 0, 0, 0, 0.75f}, 8);
    assert_floats(mesh->normals + 3, (const float[]){0, 0, 1, 0, 0, 0}, 6);
    assert_floats(mesh->colors + 4, (const float[]){1, 1, 1, 1, 1, 0.214f, 0, 1}, 8);
    sp_build_free(&test.build);
}

static void assert_ridge(sp_model_reader *read, const char *text, bool is_smooth)
{
    fixture test;
    const sp_source_mesh *mesh = read_text(&test, read, text)->meshes.items;
    const float *normal = mesh->normals + 3 * mesh->indices[1];
    assert_float_equal(normal[0] / normal[1], is_smooth ? 0 : -1, 1e-6);
    assert_true(normal[1] > 0 && normal[2] == 0);
    sp_build_free(&test.build);
}

static void obj_smoothing_groups_make_the_normals(void **state)
{
    (void)state;
    assert_ridge(sp_read_obj, OBJ_ROOF "s 7\nf 1 2 3\ns 1\nusemtl B\ns 7\nf 3 2 4", true);
    assert_ridge(sp_read_obj, OBJ_ROOF "s 1\nf 1 2 3\ns 2\nf 3 2 4", false);
    assert_ridge(sp_read_obj, OBJ_ROOF "s off\nf 1 2 3\nf 3 2 4", false);
    assert_ridge(sp_read_obj, OBJ_ROOF "vn 0 1 0\ns 0\nf 1//1 2//1 3//1", true);
    fixture test;
    assert_null(read_text(&test, sp_read_obj, OBJ_ROOF "f 1 2 3")->meshes.items->normals);
    sp_build_free(&test.build);
}

static void fbx_smoothing_by_face_or_by_edge_makes_the_normals(void **state)
{
    (void)state;
    assert_ridge(sp_read_fbx, FBX_ROOF("MappingInformationType: ByPolygon Smoothing: 3,6"), true);
    assert_ridge(sp_read_fbx, FBX_ROOF("MappingInformationType: ByPolygon Smoothing: 1,6"), false);
    assert_ridge(sp_read_fbx, FBX_ROOF("MappingInformationType: ByEdge Smoothing: 0,1"), true);
    assert_ridge(sp_read_fbx, FBX_ROOF("MappingInformationType: ByEdge Smoothing: 1,0"), false);
}

static void a_hash_is_part_of_a_name_unless_it_stands_alone(void **state)
{
    (void)state;
    fixture test;
    const sp_source *scene =
        read_text(&test, sp_read_obj, TRIANGLE "o Room #A\nf 1 2 3\no Room #B # east\nf 1 2 3");
    assert_string_equal(scene->nodes.items[0].name, "Room #A");
    assert_string_equal(scene->nodes.items[1].name, "Room #B");

    char text[] = "newmtl Wall #A\nKd .25\nnewmtl Wall #B\nKd .5\nnewmtl Red\nKd .75";
    sp_mtl mtl = {0};
    sp_mtl_add(&test.importer, &mtl,
               &(sp_found){.name = "a", .path = "a", .file = {(uint8_t *)text, strlen(text)}});
    static const char *const uses[] = {"Wall #A # east", "Wall #B", "Red #note"};
    for (size_t i = 0; i < SP_LENGTH(uses); i++) {
        uint32_t index;
        assert_int_equal(sp_mtl_use(&test.importer, &mtl, uses[i], &index), SP_DONE);
        assert_true(scene->materials.items[index].record.color[0] == 0.25f * (float)(i + 1));
    }
    sp_build_free(&test.build);
}

static void metallic_and_glossiness_images_are_packed_into_one(void **state)
{
    (void)state;
    fixture test = {.build.file = "test", .importer.build = &test.build};
    uint8_t metallic[] = "P5 1 1 255\n\x40";
    uint8_t glossiness[] = "P5 2 1 255\n\x10\xF0";
    sp_surface_images images = {{.name = "m", .file = {metallic, sizeof metallic - 1}},
                                {.name = "g", .file = {glossiness, sizeof glossiness - 1}},
                                true};
    sp_disk_material material = sp_source_default_material("a").record;
    for (int use = 0; use < 2; use++)
        sp_set_metallic_roughness_map(&test.importer, &material, &images);
    assert_int_equal(test.importer.scene.textures.count, 1);
    sp_image packed;
    assert_null(
        sp_image_decode(&test.build.arena, test.importer.scene.textures.items->file, &packed));
    assert_memory_equal(packed.pixels, "\xFF\xEF\x40\xFF\xFF\x0F\x40\xFF", 8);
    sp_build_free(&test.build);
}

static void ply_faces_may_have_their_own_colour_and_uvs(void **state)
{
    (void)state;
    fixture test;
    const sp_source *scene = read_text(&test, sp_read_ply, ply_sample);
    assert_floats(scene->meshes.items->uvs[0], (const float[]){0, 1, 1, 1, 0, 0}, 6);
    assert_floats(scene->meshes.items->colors + 8, (const float[]){0, 1, 1, 1}, 4);
    assert_floats(scene->materials.items->record.color, (const float[]){1, 1, 1, 1}, 4);
    sp_build_free(&test.build);
}

static void mtl_options_place_the_map(void **state)
{
    (void)state;
    fixture test;
    read_text(&test, sp_read_obj, TRIANGLE "f 1 2 3");
    char text[] =
        "newmtl Material #3 # grey\nKd .5\nTr .25\nmap_Ke -o .1 .2 -clamp on -s 2 3 1 a\\ b.png #c";
    sp_mtl mtl = {0};
    sp_mtl_add(&test.importer, &mtl,
               &(sp_found){"a", "a", .file = {(uint8_t *)text, strlen(text)}});
    uint32_t index;
    assert_int_equal(sp_mtl_use(&test.importer, &mtl, "material #3", &index), SP_DONE);
    const sp_disk_material *material = &test.importer.scene.materials.items[index].record;
    assert_floats(material->color, (const float[]){0.5f, 0.5f, 0.5f, 0.75f}, 4);
    assert_int_equal(material->alpha, SP_DISK_ALPHA_BLEND);
    const sp_disk_map *map = &material->maps[SP_DISK_MAP_EMISSION];
    assert_floats(map->transform, (const float[]){2, 0, 0.1f, 0, 3, -2.2f}, 6);
    assert_int_equal(map->wrap[1], SP_DISK_WRAP_CLAMP);
    assert_non_null(strstr(test.build.messages.items[0].text, "'a b.png'"));
    sp_build_free(&test.build);
}

/* Cuts the text at every length, and replaces each byte in turn with a few telling ones. */
static void assert_survives_damage(sp_model_reader *read, const char *sample)
{
    static const char patches[] = "9-\n\xFF"; /* and its NUL, which stands for the cut */
    size_t size = strlen(sample);
    char text[1024];
    for (size_t i = 0; i < size * sizeof patches; i++) {
        size_t at = i / sizeof patches;
        memcpy(text, sample, size + 1);
        text[at] = patches[i % sizeof patches];
        fixture test;
        sp_result result = run_reader(&test, read, text, strlen(text));
        if (result != SP_DONE) {
            assert_int_equal(result, SP_BAD_INPUT);
            assert_int_equal(test.build.messages.items[test.build.messages.count - 1].severity,
                             SP_ERROR);
        }
        for (size_t index = 0; result == SP_DONE && index < test.importer.scene.meshes.count;
             index++) {
            const sp_source_mesh *mesh = &test.importer.scene.meshes.items[index];
            for (size_t corner = 0; corner < (size_t)3 * mesh->triangle_count; corner++)
                assert_true(mesh->indices[corner] < mesh->vertex_count);
        }
        sp_build_free(&test.build);
    }
}

static void damaged_files_are_read_or_refused_with_an_error(void **state)
{
    (void)state;
    assert_survives_damage(sp_read_obj, obj_sample);
    assert_survives_damage(sp_read_ply, ply_sample);
    assert_survives_damage(sp_read_fbx,
                           FBX_ROOF("MappingInformationType: \"ByEdge\" Smoothing: *2 {a: 0,1}"));
    assert_survives_damage(sp_read_gltf, gltf_sample);
}

static void a_folder_offers_only_its_models(void **state)
{
    (void)state;
    static const char *const models[] = {"a.glb", "art/A.FBX", "a.b.obj", "a.x"};
    static const char *const others[] = {"a.mtl",   "a.bin", "a.xml",
                                         "a.obj/b", "obj",   "art/._a.obj"};
    for (size_t i = 0; i < SP_LENGTH(models); i++)
        assert_true(sp_import_is_model(models[i]));
    for (size_t i = 0; i < SP_LENGTH(others); i++)
        assert_false(sp_import_is_model(others[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_in_every_spelling),
        cmocka_unit_test(concave_polygons_are_covered_exactly),
        cmocka_unit_test(a_hole_on_a_slit_stays_open_from_any_first_corner),
        cmocka_unit_test(obj_corners_keep_their_own_attributes),
        cmocka_unit_test(ply_faces_may_have_their_own_colour_and_uvs),
        cmocka_unit_test(mtl_options_place_the_map),
        cmocka_unit_test(damaged_files_are_read_or_refused_with_an_error),
        cmocka_unit_test(obj_smoothing_groups_make_the_normals),
        cmocka_unit_test(fbx_smoothing_by_face_or_by_edge_makes_the_normals),
        cmocka_unit_test(a_hash_is_part_of_a_name_unless_it_stands_alone),
        cmocka_unit_test(metallic_and_glossiness_images_are_packed_into_one),
        cmocka_unit_test(a_folder_offers_only_its_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
