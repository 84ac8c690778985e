/* Triangles as a glTF mesh: a primitive for each material and lightmap page.
 *
 * The lightmap's coordinates follow the artist's UV sets, and a primitive's extras say which set
 * that is and which page it addresses. A triangle that is lit by vertex has its corners' texels
 * far apart, which one UV set cannot express, so it takes its first corner's throughout. */
#include "tools/scenedump/gltf.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/dedupe.h"

enum { FLOAT = 5126, UNSIGNED_INT = 5125, VERTEX_BUFFER = 34962, INDEX_BUFFER = 34963 };

enum { POSITION, NORMAL, TANGENT, COLOR, UV0, UV1, LIGHT_UV, ATTRIBUTE_COUNT };
static const uint32_t widths[ATTRIBUTE_COUNT] = {3, 3, 4, 4, 2, 2, 2};

/* Which attributes a primitive has, and where each stands among a vertex's floats. */
typedef struct layout {
    bool has[ATTRIBUTE_COUNT];
    uint32_t at[ATTRIBUTE_COUNT];
    uint32_t width;
} layout;

static uint32_t page_of(const sp_gltf_out *gltf, const sp_export_triangle *triangle)
{
    const sp_light_vertex *light = gltf->export->sets[triangle->set].light;
    if (!light || gltf->lightmap.page_count == 0 ||
        light[triangle->vertex[0]].mode == SP_LIT_BY_PROBES)
        return SP_NONE;
    return light[triangle->vertex[0]].page;
}

static layout choose_layout(const sp_gltf_out *gltf, const sp_export_triangle *triangle)
{
    const sp_geometry *base = &gltf->export->sets[SP_GEOMETRY_BASE];
    const sp_disk_material *material =
        &SP_ARRAY(gltf->export->dump->pack, MATERIALS)[triangle->material];
    bool lit = page_of(gltf, triangle) != SP_NONE;
    layout chosen = {
        .has = {
            [POSITION] = true,
            [NORMAL] = true,
            [TANGENT] = base->tangents && material->maps[SP_DISK_MAP_NORMAL].texture != SP_NONE,
            [COLOR] = base->colors != NULL,
            [UV0] =
                base->uvs[0] || base->uvs[1] || lit || gltf->export->dump->info.texture_count > 0,
            [UV1] = base->uvs[1] != NULL,
            [LIGHT_UV] = lit,
        }};
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        chosen.at[i] = chosen.width;
        chosen.width += chosen.has[i] ? widths[i] : 0;
    }
    return chosen;
}

static sp_vec3 unpack(const int16_t *packed)
{
    return sp_v3(packed[0], packed[1], packed[2]);
}

static void read_corner(const sp_gltf_out *gltf, const sp_export_triangle *triangle, int corner,
                        const sp_transform *world, const sp_transform *inverse,
                        float values[ATTRIBUTE_COUNT][4])
{
    const sp_geometry *set = &gltf->export->sets[triangle->set];
    size_t index = triangle->vertex[corner];
    sp_v3_store(values[POSITION],
                sp_transform_point(inverse, sp_v3_load(set->positions + 3 * index)));
    sp_v3_store(values[NORMAL],
                sp_v3_normalize(sp_transform_normal(world, unpack(set->normals + 4 * index))));
    if (set->tangents) {
        sp_v3_store(values[TANGENT], sp_v3_normalize(sp_transform_vector(
                                         inverse, unpack(set->tangents + 4 * index))));
        values[TANGENT][3] =
            (set->tangents[4 * index + 3] < 0) != (sp_transform_determinant(world) < 0) ? -1 : 1;
    }
    for (size_t i = 0; i < 4; i++)
        values[COLOR][i] = set->colors ? (float)set->colors[4 * index + i] / UINT16_MAX : 1;
    for (int uv_set = 0; uv_set < 2; uv_set++)
        if (set->uvs[uv_set])
            memcpy(values[UV0 + uv_set], set->uvs[uv_set] + 2 * index, 2 * sizeof(float));
    if (page_of(gltf, triangle) != SP_NONE) {
        const sp_light_vertex *light =
            &set->light[set->light[index].mode == SP_LIT_BY_TEXEL ? index : triangle->vertex[0]];
        values[LIGHT_UV][0] = light->texel[0] / (float)gltf->lightmap.width;
        values[LIGHT_UV][1] = light->texel[1] / (float)gltf->lightmap.height;
    }
}

static cJSON *add_accessor(sp_gltf_out *gltf, cJSON *user, const char *key, uint32_t view,
                           uint32_t width, size_t count)
{
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4"};
    uint32_t index = 0;
    cJSON *accessor = sp_gltf_out_add(gltf, "accessors", &index);
    cJSON_AddNumberToObject(accessor, "bufferView", view);
    cJSON_AddNumberToObject(accessor, "componentType", width == 1 ? UNSIGNED_INT : FLOAT);
    cJSON_AddNumberToObject(accessor, "count", (double)count);
    cJSON_AddStringToObject(accessor, "type", types[width]);
    cJSON_AddNumberToObject(user, key, index);
    return accessor;
}

static void add_attributes(sp_gltf_out *gltf, cJSON *primitive, const layout *form, float *vertices,
                           size_t count)
{
    const char *const names[ATTRIBUTE_COUNT] = {"POSITION",
                                                "NORMAL",
                                                "TANGENT",
                                                "COLOR_0",
                                                "TEXCOORD_0",
                                                "TEXCOORD_1",
                                                form->has[UV1] ? "TEXCOORD_2" : "TEXCOORD_1"};
    uint32_t stride = form->width * (uint32_t)sizeof(float);
    uint32_t view = sp_gltf_out_view(gltf, (sp_bytes){(uint8_t *)vertices, count * stride}, stride,
                                     VERTEX_BUFFER);
    cJSON *attributes = cJSON_AddObjectToObject(primitive, "attributes");
    sp_box box = sp_box_empty();
    for (size_t i = 0; i < count; i++)
        box = sp_box_add_point(box, sp_v3_load(vertices + i * form->width));
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        if (!form->has[i])
            continue;
        cJSON *accessor = add_accessor(gltf, attributes, names[i], view, widths[i], count);
        cJSON_AddNumberToObject(accessor, "byteOffset", form->at[i] * (double)sizeof(float));
        if (i == POSITION) {
            sp_json_add_vector(accessor, "min", box.low);
            sp_json_add_vector(accessor, "max", box.high);
        }
    }
}

static void add_primitive(sp_gltf_out *gltf, cJSON *primitives, const sp_export_triangle *triangles,
                          size_t count, const sp_transform *world)
{
    sp_arena *scratch = &gltf->export->dump->build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_transform inverse;
    sp_transform_invert(world, &inverse);
    bool mirrored = sp_transform_determinant(world) < 0;
    layout form = choose_layout(gltf, triangles);
    size_t size = form.width * sizeof(float);
    float *corners = sp_arena_alloc(scratch, 3 * count, size);
    for (size_t i = 0; i < 3 * count; i++) {
        float values[ATTRIBUTE_COUNT][4] = {{0}};
        read_corner(gltf, &triangles[i / 3], (int)(mirrored ? (3 - i % 3) % 3 : i % 3), world,
                    &inverse, values);
        for (int k = 0; k < ATTRIBUTE_COUNT; k++)
            if (form.has[k])
                memcpy(corners + i * form.width + form.at[k], values[k], widths[k] * sizeof(float));
    }
    sp_deduped welded = sp_dedupe(scratch, corners, 3 * count, size, size);
    uint32_t *indices = sp_arena_copy(gltf->arena, welded.numbers, 3 * count, sizeof *indices);
    float *vertices = sp_arena_alloc(gltf->arena, welded.count, size);
    for (size_t i = 0; i < welded.count; i++)
        memcpy(vertices + i * form.width, corners + (size_t)welded.firsts[i] * form.width, size);
    sp_arena_rewind(scratch, mark);

    cJSON *primitive = sp_json_add(primitives, NULL, cJSON_CreateObject());
    add_attributes(gltf, primitive, &form, vertices, welded.count);
    uint32_t view = sp_gltf_out_view(
        gltf, (sp_bytes){(uint8_t *)indices, 3 * count * sizeof *indices}, 0, INDEX_BUFFER);
    add_accessor(gltf, primitive, "indices", view, 1, 3 * count);
    cJSON_AddNumberToObject(primitive, "material", triangles->material);
    if (form.has[LIGHT_UV]) {
        cJSON *lightmap =
            cJSON_AddObjectToObject(cJSON_AddObjectToObject(primitive, "extras"), "lightmap");
        cJSON_AddNumberToObject(lightmap, "page", page_of(gltf, triangles));
        cJSON_AddNumberToObject(lightmap, "texCoord", form.has[UV1] ? 2 : 1);
    }
}

/* Brings to the front the triangles that can share a primitive with the first, and counts them. */
static size_t gather_alike(const sp_gltf_out *gltf, sp_export_triangle *triangles, size_t count)
{
    uint32_t page = page_of(gltf, triangles);
    size_t alike_count = 0;
    for (size_t i = 0; i < count && triangles[i].material == triangles[0].material; i++) {
        sp_export_triangle triangle = triangles[i];
        if (page_of(gltf, &triangle) == page) {
            triangles[i] = triangles[alike_count];
            triangles[alike_count++] = triangle;
        }
    }
    return alike_count;
}

uint32_t sp_gltf_out_mesh(sp_gltf_out *gltf, sp_export_triangle *triangles, size_t count,
                          const sp_transform *undo)
{
    const sp_transform identity = sp_transform_identity();
    uint32_t index = 0;
    cJSON *primitives =
        cJSON_AddArrayToObject(sp_gltf_out_add(gltf, "meshes", &index), "primitives");
    for (size_t first = 0; first < count;) {
        size_t alike_count = gather_alike(gltf, triangles + first, count - first);
        add_primitive(gltf, primitives, triangles + first, alike_count, undo ? undo : &identity);
        first += alike_count;
    }
    return index;
}
