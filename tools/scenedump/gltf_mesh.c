/* Triangles as a glTF mesh: a primitive for each material, lightmap page and way of being lit.
 *
 * The lightmap's coordinates follow the artist's UV sets, and a primitive's extras say which sets
 * those are and which pages they address. A triangle that is lit by vertex has its corners' texels
 * far apart, so they cannot be interpolated: its first set holds the first corner's throughout, for
 * shaders that know no better, and another holds each corner's own. */
#include "tools/scenedump/gltf.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/dedupe.h"

enum { FLOAT = 5126, UNSIGNED_INT = 5125, VERTEX_BUFFER = 34962, INDEX_BUFFER = 34963 };

enum {
    POSITION,
    NORMAL,
    TANGENT,
    COLOR,
    UV0,
    UV1,
    LIGHT_UV,
    BACK_UV,
    VERTEX_UV,
    BACK_VERTEX_UV,
    ATTRIBUTE_COUNT
};
static const uint32_t widths[ATTRIBUTE_COUNT] = {3, 3, 4, 4, 2, 2, 2, 2, 2, 2};

/* Which attributes a primitive has, and where each stands among a vertex's floats. */
typedef struct layout {
    bool has[ATTRIBUTE_COUNT];
    uint32_t at[ATTRIBUTE_COUNT];
    uint32_t width;
} layout;

/* What the triangles of a primitive share besides their material. */
typedef struct lighting {
    uint32_t mode;            /* SP_LIT_BY_* */
    uint32_t page, back_page; /* SP_NONE where there is no such light */
} lighting;

static lighting lighting_of(const sp_gltf_out *gltf, const sp_export_triangle *triangle)
{
    const sp_light_vertex *all = gltf->export->sets[triangle->set].light;
    if (!all || gltf->lightmap.page_count == 0 || all[triangle->vertex[0]].mode == SP_LIT_BY_PROBES)
        return (lighting){SP_LIT_BY_PROBES, SP_NONE, SP_NONE};
    const sp_light_vertex *light = &all[triangle->vertex[0]];
    return (lighting){light->mode, light->page,
                      triangle->flags & SP_TRAIT_TWO_SIDED ? light->back_page : SP_NONE};
}

static layout choose_layout(const sp_gltf_out *gltf, const sp_export_triangle *triangle)
{
    const sp_geometry *base = &gltf->export->sets[SP_GEOMETRY_BASE];
    const sp_disk_material *material =
        &SP_ARRAY(gltf->export->dump->pack, MATERIALS)[triangle->material];
    lighting light = lighting_of(gltf, triangle);
    bool lit = light.page != SP_NONE;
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
            [BACK_UV] = light.back_page != SP_NONE,
            [VERTEX_UV] = light.mode == SP_LIT_BY_VERTEX,
            [BACK_VERTEX_UV] = light.mode == SP_LIT_BY_VERTEX && light.back_page != SP_NONE,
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

static void read_light(const sp_gltf_out *gltf, const sp_light_vertex *light, float front[2],
                       float back[2])
{
    const float size[2] = {(float)gltf->lightmap.width, (float)gltf->lightmap.height};
    for (int i = 0; i < 2; i++) {
        front[i] = light->texel[i] / size[i];
        back[i] = (light->texel[i] + (float)light->back_shift[i]) / size[i];
    }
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
    lighting light = lighting_of(gltf, triangle);
    if (light.page != SP_NONE) {
        read_light(gltf, &set->light[light.mode == SP_LIT_BY_TEXEL ? index : triangle->vertex[0]],
                   values[LIGHT_UV], values[BACK_UV]);
        read_light(gltf, &set->light[index], values[VERTEX_UV], values[BACK_VERTEX_UV]);
    }
}

cJSON *sp_gltf_out_accessor(sp_gltf_out *gltf, cJSON *user, const char *key, uint32_t view,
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

static void add_attributes(sp_gltf_out *gltf, cJSON *primitive, const sp_gltf_attribute *attributes,
                           float *vertices, size_t count, uint32_t width)
{
    uint32_t stride = width * (uint32_t)sizeof(float);
    uint32_t view = sp_gltf_out_view(gltf, (sp_bytes){(uint8_t *)vertices, count * stride}, stride,
                                     VERTEX_BUFFER);
    cJSON *object = cJSON_AddObjectToObject(primitive, "attributes");
    sp_box box = sp_box_empty();
    for (size_t i = 0; i < count; i++)
        box = sp_box_add_point(box, sp_v3_load(vertices + i * width));
    for (uint32_t at = 0; attributes->name; at += attributes->width, attributes++) {
        cJSON *accessor =
            sp_gltf_out_accessor(gltf, object, attributes->name, view, attributes->width, count);
        cJSON_AddNumberToObject(accessor, "byteOffset", at * (double)sizeof(float));
        if (at == 0) {
            sp_json_add_vector(accessor, "min", box.low);
            sp_json_add_vector(accessor, "max", box.high);
        }
    }
}

cJSON *sp_gltf_out_primitive(sp_gltf_out *gltf, cJSON *primitives, const float *corners,
                             size_t count, const sp_gltf_attribute *attributes, uint32_t material)
{
    uint32_t width = 0;
    for (const sp_gltf_attribute *attribute = attributes; attribute->name; attribute++)
        width += attribute->width;
    size_t size = width * sizeof(float);
    sp_arena *scratch = &gltf->export->dump->build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_deduped welded = sp_dedupe(scratch, corners, count, size, size);
    uint32_t *indices = sp_arena_copy(gltf->arena, welded.numbers, count, sizeof *indices);
    float *vertices = sp_arena_alloc(gltf->arena, welded.count, size);
    for (size_t i = 0; i < welded.count; i++)
        memcpy(vertices + i * width, corners + (size_t)welded.firsts[i] * width, size);
    sp_arena_rewind(scratch, mark);

    cJSON *primitive = sp_json_add(primitives, NULL, cJSON_CreateObject());
    add_attributes(gltf, primitive, attributes, vertices, welded.count, width);
    uint32_t view = sp_gltf_out_view(gltf, (sp_bytes){(uint8_t *)indices, count * sizeof *indices},
                                     0, INDEX_BUFFER);
    sp_gltf_out_accessor(gltf, primitive, "indices", view, 1, count);
    cJSON_AddNumberToObject(primitive, "material", material);
    return primitive;
}

/* UV sets are numbered without gaps. */
static uint32_t uv_set_of(const layout *form, int attribute)
{
    return (form->at[attribute] - form->at[UV0]) / 2;
}

static void describe_light(cJSON *primitive, const layout *form, lighting light)
{
    static const char *const keys[] = {"texCoord", "backTexCoord", "vertexTexCoord",
                                       "backVertexTexCoord"};
    cJSON *lightmap =
        cJSON_AddObjectToObject(cJSON_AddObjectToObject(primitive, "extras"), "lightmap");
    cJSON_AddNumberToObject(lightmap, "page", light.page);
    if (light.back_page != SP_NONE)
        cJSON_AddNumberToObject(lightmap, "backPage", light.back_page);
    for (int i = LIGHT_UV; i < ATTRIBUTE_COUNT; i++)
        if (form->has[i])
            cJSON_AddNumberToObject(lightmap, keys[i - LIGHT_UV], uv_set_of(form, i));
}

static void add_primitive(sp_gltf_out *gltf, cJSON *primitives, const sp_export_triangle *triangles,
                          size_t count, const sp_gltf_holder *holder)
{
    static const char *const names[UV0] = {"POSITION", "NORMAL", "TANGENT", "COLOR_0"};
    sp_arena *scratch = &gltf->export->dump->build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    layout form = choose_layout(gltf, triangles);
    sp_gltf_attribute attributes[ATTRIBUTE_COUNT + 1] = {{0}};
    for (int k = 0, used = 0; k < ATTRIBUTE_COUNT; k++)
        if (form.has[k])
            attributes[used++] = (sp_gltf_attribute){
                k < UV0 ? names[k] : sp_arena_format(scratch, "TEXCOORD_%u", uv_set_of(&form, k)),
                widths[k]};
    float *corners = SP_NEW(scratch, float, 3 * count * form.width);
    for (size_t i = 0; i < 3 * count; i++) {
        float values[ATTRIBUTE_COUNT][4] = {{0}};
        read_corner(gltf, &triangles[i / 3], sp_gltf_corner(i, holder->mirrored), &holder->merged,
                    &holder->inverse, values);
        for (int k = 0; k < ATTRIBUTE_COUNT; k++)
            if (form.has[k])
                memcpy(corners + i * form.width + form.at[k], values[k], widths[k] * sizeof(float));
    }
    cJSON *primitive = sp_gltf_out_primitive(gltf, primitives, corners, 3 * count, attributes,
                                             triangles->material);
    if (form.has[LIGHT_UV])
        describe_light(primitive, &form, lighting_of(gltf, triangles));
    sp_arena_rewind(scratch, mark);
}

/* Brings to the front the triangles that can share a primitive with the first, and counts them. */
static size_t gather_alike(const sp_gltf_out *gltf, sp_export_triangle *triangles, size_t count)
{
    lighting first = lighting_of(gltf, triangles);
    size_t alike_count = 0;
    for (size_t i = 0; i < count && triangles[i].material == triangles[0].material; i++) {
        sp_export_triangle triangle = triangles[i];
        lighting light = lighting_of(gltf, &triangle);
        if (light.mode == first.mode && light.page == first.page &&
            light.back_page == first.back_page) {
            triangles[i] = triangles[alike_count];
            triangles[alike_count++] = triangle;
        }
    }
    return alike_count;
}

cJSON *sp_gltf_out_begin_mesh(sp_gltf_out *gltf, const char *name, uint32_t *index)
{
    cJSON *mesh = sp_gltf_out_add(gltf, "meshes", index);
    sp_json_add_name(mesh, "name", name);
    return cJSON_AddArrayToObject(mesh, "primitives");
}

uint32_t sp_gltf_out_mesh(sp_gltf_out *gltf, const char *name, sp_export_triangles triangles,
                          const sp_gltf_holder *holder)
{
    uint32_t index = 0;
    cJSON *primitives = sp_gltf_out_begin_mesh(gltf, name, &index);
    for (size_t first = 0; first < triangles.count;) {
        size_t alike_count = gather_alike(gltf, triangles.items + first, triangles.count - first);
        add_primitive(gltf, primitives, triangles.items + first, alike_count, holder);
        first += alike_count;
    }
    return index;
}
