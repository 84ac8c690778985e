/* Colours for the tracer. Bounced light is too soft to show a texture's detail, so maps are shrunk
 * until they stay in the processor's cache; those that shape a shadow keep more. */
#include "tools/common/geometry/surfaces.h"

#include "tools/common/base/jobs.h"
#include "tools/common/geometry/footprint.h"

#define BOUNCE_MAP_SIDE 64u
#define EMISSION_MAP_SIDE 256u
#define SHADOW_MAP_SIDE 1024u

typedef struct loader {
    sp_surfaces *surfaces;
    const sp_source_texture *textures;
    uint32_t *sides; /* for each texture, the most that is wanted of it */
} loader;

/* The mean, in linear light, of the pixels in those columns and rows. */
static void average_block(const sp_surfaces *surfaces, const sp_image *image, sp_interval columns,
                          sp_interval rows, uint8_t mean[4])
{
    float sums[4] = {0};
    for (uint32_t y = rows.first; y < rows.end; y++) {
        for (uint32_t x = columns.first; x < columns.end; x++) {
            const uint8_t *pixel = image->pixels + 4 * ((size_t)y * image->width + x);
            for (int k = 0; k < 3; k++)
                sums[k] += surfaces->linear[pixel[k]];
            sums[3] += (float)pixel[3] / 255;
        }
    }
    float count = (float)((rows.end - rows.first) * (columns.end - columns.first));
    for (int k = 0; k < 4; k++) {
        float value = sums[k] / count;
        mean[k] = (uint8_t)((k < 3 ? sp_linear_to_srgb(value) : value) * 255 + 0.5f);
    }
}

/* An image that cannot be decoded stays white; the texture stage has warned of it. */
static void load_texture(void *context, size_t index, sp_worker *worker)
{
    const loader *l = context;
    sp_image full = {0};
    if (l->sides[index] == 0 ||
        sp_image_decode_texture(&worker->scratch, &l->textures[index], &full))
        return;
    sp_image small = {.width = sp_min_u32(full.width, l->sides[index]),
                      .height = sp_min_u32(full.height, l->sides[index])};
    small.pixels = SP_NEW(&worker->results, uint8_t, 4 * (size_t)small.width * small.height);
    for (uint32_t y = 0; y < small.height; y++) {
        sp_interval rows = {y * full.height / small.height, (y + 1) * full.height / small.height};
        for (uint32_t x = 0; x < small.width; x++) {
            sp_interval columns = {x * full.width / small.width,
                                   (x + 1) * full.width / small.width};
            average_block(l->surfaces, &full, columns, rows,
                          small.pixels + 4 * ((size_t)y * small.width + x));
        }
    }
    l->surfaces->images[index] = small;
}

static void load_textures(sp_build *build, sp_arena *arena, sp_surfaces *surfaces,
                          const sp_source_texture *textures)
{
    const sp_pack *pack = surfaces->pack;
    uint32_t count = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, MATERIALS) * SP_DISK_MAP_COUNT; i++) {
        const sp_disk_material *material = &SP_ARRAY(pack, MATERIALS)[i / SP_DISK_MAP_COUNT];
        count = sp_max_u32(count, material->maps[i % SP_DISK_MAP_COUNT].texture + 1);
    }
    surfaces->images = SP_NEW(arena, sp_image, count);
    loader l = {surfaces, textures, SP_NEW(arena, uint32_t, count)};
    for (uint32_t i = 0; i < SP_COUNT(pack, MATERIALS); i++) {
        const sp_disk_material *material = &SP_ARRAY(pack, MATERIALS)[i];
        uint32_t color = material->maps[SP_DISK_MAP_COLOR].texture;
        uint32_t emission = material->maps[SP_DISK_MAP_EMISSION].texture;
        bool opaque = material->alpha == SP_DISK_ALPHA_OPAQUE;
        if (color != SP_DISK_NONE)
            l.sides[color] = sp_max_u32(l.sides[color], opaque ? BOUNCE_MAP_SIDE : SHADOW_MAP_SIDE);
        if (emission != SP_DISK_NONE)
            l.sides[emission] = sp_max_u32(l.sides[emission], EMISSION_MAP_SIDE);
    }
    if (textures)
        sp_jobs_run(build, NULL, count, load_texture, &l, arena);
}

sp_surfaces sp_surfaces_make(sp_build *build, sp_arena *arena, const sp_pack *pack,
                             const sp_source_texture *textures)
{
    sp_surfaces surfaces = {.pack = pack,
                            .bounds = sp_box_empty(),
                            .materials = SP_NEW(arena, uint32_t, SP_COUNT(pack, TRIANGLES))};
    for (int i = 0; i < 256; i++)
        surfaces.linear[i] = sp_srgb_to_linear((float)i / 255);
    for (uint32_t i = 0; i < SP_COUNT(pack, TRIANGLES); i++) {
        const sp_disk_traits *traits = sp_pack_triangle_traits(pack, i);
        surfaces.materials[i] = traits->material;
        surfaces.flags |= traits->flags;
    }
    /* A point near the origin of a large triangle is only as exact as its distant corners. */
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        uint32_t flags = SP_ARRAY(pack, MESHES)[instance->mesh].flags;
        if ((flags & SP_DISK_TRAIT_TRIGGER) &&
            !(flags & (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_COLLIDE | SP_DISK_TRAIT_SHADOW)))
            continue;
        sp_box bounds = sp_box_load(&instance->bounds);
        surfaces.bounds = sp_box_union(surfaces.bounds, bounds);
        if (!sp_box_is_empty(bounds))
            surfaces.min_ray_offset =
                sp_max(surfaces.min_ray_offset, 0x1p-20f * sp_v3_largest(sp_box_extent(bounds)));
    }
    if (sp_heightfield_open(pack, &surfaces.field) == SP_OK &&
        sp_terrain_get(pack, &surfaces.terrain) == SP_OK) {
        surfaces.flags |= surfaces.terrain.traits.flags;
        surfaces.bounds = sp_box_union(surfaces.bounds, surfaces.terrain.bounds);
        surfaces.min_ray_offset =
            sp_max(surfaces.min_ray_offset, 0x1p-20f * sp_v3_largest(surfaces.terrain.scale));
    }
    load_textures(build, arena, &surfaces, textures);
    return surfaces;
}

/* ---- Lookups ---- */

static uint32_t wrapped(float coordinate, uint8_t wrap, uint32_t size)
{
    if (wrap == SP_DISK_WRAP_MIRROR)
        coordinate = 1 - fabsf(coordinate - 2 * floorf(coordinate / 2) - 1);
    else if (wrap == SP_DISK_WRAP_REPEAT)
        coordinate -= floorf(coordinate);
    return (uint32_t)sp_clamp(coordinate * (float)size, 0, (float)(size - 1));
}

const uint8_t *sp_map_pixel(const sp_image *image, const sp_disk_map *map, sp_vec3 uv)
{
    uint32_t x = wrapped(sp_v3_dot(sp_v3_load(map->transform), uv), map->wrap[0], image->width);
    uint32_t y =
        wrapped(sp_v3_dot(sp_v3_load(map->transform + 3), uv), map->wrap[1], image->height);
    return image->pixels + 4 * ((size_t)y * image->width + x);
}

static const sp_disk_material *material_at(const sp_surfaces *surfaces, sp_surface_point point)
{
    uint32_t material = point.instance == SP_TERRAIN ? surfaces->terrain.traits.material
                                                     : surfaces->materials[point.triangle];
    return &SP_ARRAY(surfaces->pack, MATERIALS)[material];
}

/* As (u, v, 1). The terrain's are right to within a cell, which will do for a bounce. */
static sp_vec3 uv_at(const sp_surfaces *surfaces, sp_surface_point point, uint8_t uv_set)
{
    if (point.instance == SP_TERRAIN) {
        const sp_heightfield *field = &surfaces->field;
        uint32_t column = point.triangle / 2 % field->last_column;
        uint32_t row = point.triangle / 2 / field->last_column;
        return sp_v3(((float)column + point.u) / (float)field->last_column,
                     ((float)row + point.v) / (float)field->last_row, 1);
    }
    const sp_pack *pack = surfaces->pack;
    const uint32_t *vertices = SP_ARRAY(pack, CORNERS)[point.triangle].vertex;
    const float weights[3] = {1 - point.u - point.v, point.u, point.v};
    sp_vec3 uv = {0, 0, 1};
    for (int i = 0; i < 3; i++) {
        const sp_disk_uv *corner =
            uv_set == 0 ? SP_AT(pack, UVS0, vertices[i]) : SP_AT(pack, UVS1, vertices[i]);
        if (corner)
            uv = sp_v3_add_scaled(uv, sp_v3(corner->uv[0], corner->uv[1], 0), weights[i]);
    }
    return uv;
}

static inline sp_surface_color look_up(const sp_surfaces *surfaces, const sp_disk_map *map,
                                       sp_surface_point point)
{
    if (map->texture == SP_DISK_NONE || !surfaces->images[map->texture].pixels)
        return (sp_surface_color){{1, 1, 1}, 1};
    const uint8_t *pixel =
        sp_map_pixel(&surfaces->images[map->texture], map, uv_at(surfaces, point, map->uv_set));
    const float *linear = surfaces->linear;
    return (sp_surface_color){{linear[pixel[0]], linear[pixel[1]], linear[pixel[2]]},
                              (float)pixel[3] / 255};
}

static sp_surface_color vertex_color(const sp_pack *pack, sp_surface_point point)
{
    const uint32_t *vertices = SP_ARRAY(pack, CORNERS)[point.triangle].vertex;
    const float weights[3] = {1 - point.u - point.v, point.u, point.v};
    sp_surface_color color = {0};
    for (int i = 0; i < 3; i++) {
        const uint16_t *rgba = SP_ARRAY(pack, COLORS)[vertices[i]].rgba;
        float weight = weights[i] / UINT16_MAX;
        color.albedo = sp_v3_add_scaled(color.albedo, sp_v3(rgba[0], rgba[1], rgba[2]), weight);
        color.alpha += (float)rgba[3] * weight;
    }
    return color;
}

sp_surface_color sp_surface_color_at(const sp_surfaces *surfaces, sp_surface_point point)
{
    const sp_disk_material *material = material_at(surfaces, point);
    sp_surface_color color = look_up(surfaces, &material->maps[SP_DISK_MAP_COLOR], point);
    if (point.instance != SP_TERRAIN && SP_COUNT(surfaces->pack, COLORS) > 0) {
        sp_surface_color tint = vertex_color(surfaces->pack, point);
        color = (sp_surface_color){sp_v3_mul(color.albedo, tint.albedo), color.alpha * tint.alpha};
    }
    color.albedo = sp_v3_mul(color.albedo, sp_v3_load(material->color));
    color.albedo = sp_v3_min(sp_v3_max(color.albedo, sp_v3_splat(0)), sp_v3_splat(1));
    color.alpha = sp_clamp(color.alpha * material->color[3], 0, 1);
    if (material->alpha == SP_DISK_ALPHA_OPAQUE)
        color.alpha = 1;
    else if (material->alpha == SP_DISK_ALPHA_MASK)
        color.alpha = color.alpha >= material->alpha_cutoff ? 1 : 0;
    return color;
}

sp_vec3 sp_surface_emission(const sp_surfaces *surfaces, sp_surface_point point)
{
    const sp_disk_material *material = material_at(surfaces, point);
    return sp_v3_mul(sp_v3_max(sp_v3_load(material->emission), sp_v3_splat(0)),
                     look_up(surfaces, &material->maps[SP_DISK_MAP_EMISSION], point).albedo);
}

sp_vec3 sp_surface_corners(const sp_pack *pack, uint32_t instance, uint32_t triangle,
                           sp_vec3 corners[3])
{
    const uint32_t *vertices = SP_ARRAY(pack, CORNERS)[triangle].vertex;
    for (int i = 0; i < 3; i++)
        corners[i] = sp_v3_load(SP_ARRAY(pack, POSITIONS)[vertices[i]].xyz);
    if (instance == 0)
        return sp_triangle_cross(corners);
    const sp_disk_instance *record = &SP_ARRAY(pack, INSTANCES)[instance];
    sp_transform transform = sp_transform_load(record->transform);
    for (int i = 0; i < 3; i++)
        corners[i] = sp_transform_point(&transform, corners[i]);
    sp_vec3 cross = sp_triangle_cross(corners);
    return record->flags & SP_DISK_INSTANCE_MIRRORED ? sp_v3_negate(cross) : cross;
}

sp_vec3 sp_hit_corners(const sp_surfaces *surfaces, const sp_hit *hit, sp_vec3 corners[3])
{
    if (hit->instance != SP_TERRAIN)
        return sp_surface_corners(surfaces->pack, hit->instance, hit->triangle, corners);
    const sp_heightfield *field = &surfaces->field;
    uint32_t cell = hit->triangle / 2;
    sp_terrain_cell halves =
        sp_heightfield_cell(field, cell % field->last_column, cell / field->last_column);
    memcpy(corners, halves.corners[hit->triangle % 2], sizeof halves.corners[0]);
    return sp_triangle_cross(corners);
}
