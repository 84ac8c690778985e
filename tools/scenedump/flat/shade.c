/* The sides of a flat export, and their colour: the renderer's diffuse term, exposed and tone
 * mapped as in runtime/gl/shaders/fragment.glsl. Metal reflects its own irradiance, as if rough. */
#include "tools/scenedump/flat/flat.h"

#include "runtime/core/base/elementary.h"

#define CLEARANCE 0.01f    /* metres: a surface must hide neither probes nor lamps from itself */
#define WHITE_SURFACE 0.55 /* what white comes to under the typical light, as in the viewer */
#define MAX_TRIANGLES 10000000u /* beyond what viewers open; their sides take gigabytes here */
#define UNLIT_SHARE 0.02        /* of the mean light: anything darker is taken to be out of sight */

/* ---- Geometry ---- */

static sp_transform transform_of(const sp_flat *flat, const sp_flat_side *side)
{
    return sp_transform_load(SP_ARRAY(flat->pack, INSTANCES)[side->instance].transform);
}

static void find_corners(const sp_flat *flat, const sp_flat_side *side, sp_vec3 corners[3])
{
    sp_transform transform = transform_of(flat, side);
    for (int i = 0; i < 3; i++)
        corners[i] =
            sp_transform_point(&transform, sp_export_position(flat->export, &side->triangle, i));
}

static sp_vec3 blend(const sp_vec3 values[3], const float weights[3])
{
    return sp_v3_add_scaled(
        sp_v3_add_scaled(sp_v3_scale(values[0], weights[0]), values[1], weights[1]), values[2],
        weights[2]);
}

static sp_vec3 position_at(const sp_flat *flat, const sp_flat_side *side, const float weights[3])
{
    sp_vec3 corners[3];
    find_corners(flat, side, corners);
    return blend(corners, weights);
}

static sp_vec3 normal_at(const sp_flat *flat, const sp_flat_side *side, const float weights[3])
{
    sp_vec3 normals[3];
    for (int i = 0; i < 3; i++) {
        const int16_t *packed =
            flat->export->sets[side->triangle.set].normals + 4 * (size_t)side->triangle.vertex[i];
        normals[i] = sp_v3(packed[0], packed[1], packed[2]);
    }
    sp_transform inverse =
        sp_transform_load(SP_ARRAY(flat->pack, INSTANCES)[side->instance].inverse);
    sp_vec3 normal = sp_v3_normalize(sp_transform_normal(&inverse, blend(normals, weights)));
    return side->back ? sp_v3_negate(normal) : normal;
}

float sp_flat_area(const sp_flat *flat, const sp_flat_side *side)
{
    sp_vec3 corners[3];
    find_corners(flat, side, corners);
    return sp_v3_length(sp_triangle_cross(corners)) / 2;
}

/* ---- Light ---- */

static sp_vec3 lightmap_at(const sp_flat *flat, sp_atlas_point point)
{
    const sp_lightmap *map = &flat->lightmap;
    if (point.page >= map->page_count)
        return sp_v3_splat(0);
    const uint32_t *texels = map->texels + (size_t)point.page * map->width * map->height;
    return sp_v3_scale(sp_hdr_filter(texels, map->width, map->height, point.x, point.y),
                       sp_lightmap_scale(flat->pack, point.page));
}

static sp_vec3 probes_at(const sp_flat *flat, const sp_flat_side *side, int corner)
{
    const float inset = 0.02f; /* of the way to the centre, since corners often touch a wall */
    float weights[3] = {0};
    weights[corner] = 1;
    sp_vec3 normal = normal_at(flat, side, weights);
    if (side->instance == 0)
        for (int i = 0; i < 3; i++)
            weights[i] += inset * (1.0f / 3 - weights[i]);
    sp_harmonics light;
    float lux[3] = {0};
    if (sp_light_at_point(flat->pack,
                          sp_v3_add_scaled(position_at(flat, side, weights), normal, CLEARANCE),
                          side->instance == 0 ? SP_NONE : side->instance, &light) == SP_OK)
        sp_harmonics_irradiance(&light, normal, lux);
    return sp_v3_load(lux);
}

static sp_vec3 baked_light(const sp_flat *flat, const sp_flat_side *side, const float weights[3])
{
    if (side->page == SP_NONE)
        return blend(side->light, weights);
    if (side->triangle.set == SP_EXPORT_TERRAIN) { /* which has finer tiles than `at` addresses */
        sp_hit hit = {.instance = SP_TERRAIN, .position = position_at(flat, side, weights)};
        float lux[3];
        sp_light_on_surface(flat->pack, &hit, lux);
        return sp_v3_load(lux);
    }
    sp_atlas_point point = {.page = side->page};
    for (int i = 0; i < 3; i++) {
        point.x += weights[i] * side->at[i][0];
        point.y += weights[i] * side->at[i][1];
    }
    return lightmap_at(flat, point);
}

static sp_vec3 irradiance(const sp_flat *flat, const sp_flat_side *side, const float weights[3])
{
    sp_vec3 sum = baked_light(flat, side, weights);
    if (flat->lamps.count == 0)
        return sum;
    sp_vec3 normal = normal_at(flat, side, weights);
    sp_vec3 point = sp_v3_add_scaled(position_at(flat, side, weights), normal, CLEARANCE);
    sp_query_options options = sp_query_defaults();
    options.traits = SP_TRAIT_SHADOW;
    options.skip_traits = SP_TRAIT_BLENDED;
    for (size_t i = 0; i < flat->lamps.count; i++) {
        sp_incident lamp = sp_light_incident(&flat->lamps.items[i], point);
        sp_vec3 lux = sp_v3_scale(sp_v3_load(lamp.irradiance), sp_v3_dot(normal, lamp.direction));
        sp_ray ray = {point, lamp.direction, sp_max(lamp.distance - CLEARANCE, 0), 0};
        bool blocked = false;
        if (sp_v3_largest(lux) > 0 &&
            (sp_raycast_any(flat->pack, &ray, &options, &blocked) != SP_OK || !blocked))
            sum = sp_v3_add(sum, lux);
    }
    return sum;
}

/* Halfway between two readings of the sides that have light to speak of: the mean by area, which
 * is that of the open air, and the geometric mean by width, which is that of where the detail is.
 */
static float meter(const sp_flat *flat)
{
    const float centre[3] = {1.0f / 3, 1.0f / 3, 1.0f / 3};
    double dimmest = 0;
    double typical = 0;
    for (int pass = 0; pass < 2; pass++) {
        double lumens = 0;
        double area = 0;
        double logarithms = 0;
        double width = 0;
        for (size_t i = 0; i < flat->sides.count; i++) {
            double own = sp_flat_area(flat, &flat->sides.items[i]);
            double lux = sp_luminance(irradiance(flat, &flat->sides.items[i], centre));
            if (lux > dimmest) {
                lumens += own * lux;
                area += own;
                logarithms += sqrt(own) * sp_log(lux);
                width += sqrt(own);
            }
        }
        if (!(area > 0))
            return 1;
        typical = sqrt(lumens / area * sp_exp(logarithms / width));
        dimmest = UNLIT_SHARE * typical;
    }
    return (float)(WHITE_SURFACE * SP_PI / typical);
}

/* ---- Textures ---- */

const sp_image *sp_flat_mip(sp_flat *flat, uint32_t texture, float ratio)
{
    const float halfway = 1.4142f; /* between two mips */
    sp_flat_texture *own = &flat->textures[texture];
    uint32_t level = 0;
    while (level + 1 < own->stored.mip_count && ratio > halfway * (float)(1u << level))
        level++;
    if (!own->mips[level].pixels)
        own->mips[level] =
            sp_export_pixels(flat->arena, own->stored.format, &own->stored.mips[level]);
    return &own->mips[level];
}

void sp_flat_uv(const sp_flat *flat, const sp_flat_side *side, int corner, const sp_map *map,
                float uv[2])
{
    const sp_geometry *set = &flat->export->sets[side->triangle.set];
    const float *uvs = map->uv_set == 1 && set->uvs[1] ? set->uvs[1] : set->uvs[0];
    for (size_t i = 0; i < 2; i++)
        uv[i] = uvs ? uvs[2 * (size_t)side->triangle.vertex[corner] + i] : 0;
}

/* `texel` is a whole number. */
static size_t wrapped(float texel, uint32_t wrap, uint32_t size)
{
    float side = (float)size;
    if (wrap == SP_WRAP_REPEAT) {
        texel -= side * floorf(texel / side);
    } else if (wrap == SP_WRAP_MIRROR) {
        texel -= 2 * side * floorf(texel / (2 * side));
        texel = sp_min(texel, 2 * side - 1 - texel);
    }
    return (size_t)sp_clamp(texel, 0, side - 1);
}

static sp_flat_color sample(const sp_flat *flat, const sp_flat_side *side, const float weights[3],
                            const sp_map *map, const sp_image *image)
{
    if (!image)
        return (sp_flat_color){sp_v3_splat(1), 1};
    sp_vec3 uvs[3];
    for (int i = 0; i < 3; i++) {
        float uv[2];
        sp_flat_uv(flat, side, i, map, uv);
        uvs[i] = sp_v3(uv[0], uv[1], 1);
    }
    sp_vec3 point = blend(uvs, weights);
    const uint32_t size[2] = {image->width, image->height};
    size_t taps[2][2];
    float shares[2][2];
    for (int axis = 0; axis < 2; axis++) {
        float at = sp_v3_dot(sp_v3_load(map->transform[axis]), point) * (float)size[axis] - 0.5f;
        float first = floorf(at);
        shares[axis][1] = map->nearest ? (float)(at - first >= 0.5f) : at - first;
        shares[axis][0] = 1 - shares[axis][1];
        taps[axis][0] = wrapped(first, map->wrap[axis], size[axis]);
        taps[axis][1] = wrapped(first + 1, map->wrap[axis], size[axis]);
    }
    bool srgb = flat->textures[map->texture].stored.flags & SP_TEXTURE_SRGB;
    sp_flat_color sum = {{0, 0, 0}, 0};
    for (int i = 0; i < 4; i++) {
        const uint8_t *texel = image->pixels + 4 * (taps[1][i / 2] * image->width + taps[0][i % 2]);
        float share = shares[1][i / 2] * shares[0][i % 2];
        sp_vec3 color = srgb ? sp_v3(flat->from_srgb[texel[0]], flat->from_srgb[texel[1]],
                                     flat->from_srgb[texel[2]])
                             : sp_v3_scale(sp_v3(texel[0], texel[1], texel[2]), 1.0f / 255);
        sum.rgb = sp_v3_add_scaled(sum.rgb, color, share);
        sum.alpha += share * (float)texel[3] / 255;
    }
    return sum;
}

/* ---- Colour ---- */

static sp_vec3 tone_map(sp_vec3 color)
{
    const float knee = 0.5f;
    const float room = 1 - knee;
    const float whitening = 0.12f;
    float peak = sp_max(sp_v3_largest(color), knee);
    float shown = 1 - room * room / (peak - knee + room);
    return sp_v3_lerp(sp_v3_splat(shown), sp_v3_scale(color, shown / peak),
                      1 / (1 + whitening * (peak - shown)));
}

static sp_flat_color vertex_color(const sp_flat *flat, const sp_flat_side *side,
                                  const float weights[3])
{
    const uint16_t *colors = flat->export->sets[side->triangle.set].colors;
    if (!colors)
        return (sp_flat_color){sp_v3_splat(1), 1};
    sp_flat_color sum = {{0, 0, 0}, 0};
    for (int i = 0; i < 3; i++) {
        const uint16_t *color = colors + 4 * (size_t)side->triangle.vertex[i];
        sum.rgb =
            sp_v3_add_scaled(sum.rgb, sp_v3(color[0], color[1], color[2]), weights[i] / UINT16_MAX);
        sum.alpha += (float)color[3] * weights[i] / UINT16_MAX;
    }
    return sum;
}

sp_flat_color sp_flat_shade(const sp_flat *flat, const sp_flat_side *side, const float weights[3],
                            const sp_image *const maps[SP_MAP_COUNT], sp_vec3 tint)
{
    const sp_material *material = &flat->materials[side->triangle.material];
    sp_flat_color texel =
        sample(flat, side, weights, &material->maps[SP_MAP_COLOR], maps[SP_MAP_COLOR]);
    sp_flat_color vertex = vertex_color(flat, side, weights);
    sp_vec3 albedo =
        sp_v3_mul(sp_v3_mul(sp_v3_load(material->color), tint), sp_v3_mul(texel.rgb, vertex.rgb));
    float alpha =
        material->alpha == SP_ALPHA_OPAQUE ? 1 : material->color[3] * texel.alpha * vertex.alpha;
    if (material->flags & SP_MATERIAL_UNLIT)
        return (sp_flat_color){albedo, alpha};
    float open =
        sample(flat, side, weights, &material->maps[SP_MAP_OCCLUSION], maps[SP_MAP_OCCLUSION])
            .rgb.x;
    sp_vec3 glow =
        sample(flat, side, weights, &material->maps[SP_MAP_EMISSION], maps[SP_MAP_EMISSION]).rgb;
    sp_vec3 radiance =
        sp_v3_add_scaled(sp_v3_mul(sp_v3_load(material->emission), glow),
                         sp_v3_mul(albedo, irradiance(flat, side, weights)),
                         (1 + material->occlusion_strength * (open - 1)) / (float)SP_PI);
    return (sp_flat_color){tone_map(sp_v3_scale(radiance, flat->exposure)), alpha};
}

/* ---- Gathering the sides ---- */

static void lay_in_own_plane(const sp_flat *flat, sp_flat_side *side)
{
    sp_vec3 corners[3];
    find_corners(flat, side, corners);
    sp_vec3 along = sp_v3_normalize(sp_v3_sub(corners[1], corners[0]));
    for (int i = 0; i < 3; i++) {
        sp_vec3 offset = sp_v3_sub(corners[i], corners[0]);
        side->at[i][0] = sp_v3_dot(offset, along);
        side->at[i][1] = sp_v3_length(sp_v3_cross(offset, along));
    }
}

static void add_side(sp_flat *flat, uint32_t instance, const sp_export_triangle *triangle,
                     bool back)
{
    static const sp_disk_light_region whole = {.scale = 1};
    const sp_disk_light_region *region =
        triangle->set == SP_EXPORT_TERRAIN ? &whole : sp_light_region_of(flat->pack, instance);
    const sp_disk_light_vertex *vertices =
        (const sp_disk_light_vertex *)flat->export->sets[triangle->set].light;
    uint32_t mode = region && vertices && flat->lightmap.page_count > 0
                        ? vertices[triangle->vertex[0]].mode
                        : SP_LIT_BY_PROBES;
    sp_flat_side *side = SP_PUSH(flat->arena, flat->sides);
    *side = (sp_flat_side){.triangle = *triangle,
                           .instance = instance,
                           .chart = SP_NONE,
                           .page = SP_NONE,
                           .back = back};
    for (int i = 0; i < 3; i++) {
        if (mode == SP_LIT_BY_PROBES) {
            side->light[i] = probes_at(flat, side, i);
            continue;
        }
        sp_atlas_point point = sp_atlas_locate(region, &vertices[triangle->vertex[i]], back);
        side->light[i] = lightmap_at(flat, point);
        side->at[i][0] = point.x;
        side->at[i][1] = point.y;
        side->page = mode == SP_LIT_BY_TEXEL ? point.page : SP_NONE;
    }
    if (side->page == SP_NONE)
        lay_in_own_plane(flat, side);
}

static void add_sides(sp_flat *flat)
{
    sp_arena *scratch = &flat->export->dump->build->scratch;
    for (uint32_t i = 0; i < SP_COUNT(flat->pack, INSTANCES); i++) {
        if (!sp_instance_is_shown(&SP_ARRAY(flat->pack, INSTANCES)[i]))
            continue;
        sp_arena_mark mark = sp_arena_save(scratch);
        sp_export_triangles all = sp_export_collect(flat->export, scratch, i);
        for (size_t k = 0; k < all.count; k++) {
            if (all.items[k].flags & SP_TRAIT_SKY)
                continue;
            add_side(flat, i, &all.items[k], false);
            if (all.items[k].flags & SP_TRAIT_TWO_SIDED)
                add_side(flat, i, &all.items[k], true);
        }
        sp_arena_rewind(scratch, mark);
    }
}

/* Each instance's, without gathering any mesh twice. */
static uint64_t count_triangles(const sp_flat *flat)
{
    sp_arena *scratch = &flat->export->dump->build->scratch;
    uint64_t *counts_plus_one = SP_NEW(flat->arena, uint64_t, SP_COUNT(flat->pack, MESHES));
    uint64_t total = 0;
    for (uint32_t i = 0; i < SP_COUNT(flat->pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(flat->pack, INSTANCES)[i];
        if (!sp_instance_is_shown(instance))
            continue;
        sp_arena_mark mark = sp_arena_save(scratch);
        if (counts_plus_one[instance->mesh] == 0)
            counts_plus_one[instance->mesh] = sp_export_collect(flat->export, scratch, i).count + 1;
        sp_arena_rewind(scratch, mark);
        total += counts_plus_one[instance->mesh] - 1;
    }
    return total;
}

sp_result sp_flat_begin(sp_flat *flat, const sp_export *export, sp_arena *arena)
{
    const sp_dump *dump = export->dump;
    *flat = (sp_flat){.export = export,
                      .pack = dump->pack,
                      .arena = arena,
                      .materials = SP_NEW(arena, sp_material, dump->info.material_count),
                      .textures = SP_NEW(arena, sp_flat_texture, dump->info.texture_count)};
    if (sp_lightmap_get(dump->pack, &flat->lightmap) != SP_OK && sp_probe_count(dump->pack) == 0)
        return sp_fail(
            dump->build, SP_BAD_INPUT, "no-lightmap",
            "the pack has no baked light for --flat; build it without --no-light or --preset prop");
    if (count_triangles(flat) > MAX_TRIANGLES)
        return sp_fail_on(dump->build, export->path, SP_BAD_OUTPUT, "too-large",
                          "--flat takes at most %u triangles, counting every instance's; export a "
                          "coarser --lod, or leave out --flat",
                          MAX_TRIANGLES);
    for (uint32_t i = 0; i < dump->info.material_count; i++)
        sp_material_get(dump->pack, i, &flat->materials[i]);
    for (uint32_t i = 0; i < dump->info.texture_count; i++) {
        sp_texture_get(dump->pack, i, &flat->textures[i].stored);
        if (flat->textures[i].stored.mip_count == 0)
            return sp_fail(dump->build, SP_BAD_INPUT, "no-texels",
                           "--flat needs the texture '%s', which the pack only names; build it "
                           "without setting textures.storage to reference",
                           flat->textures[i].stored.name);
    }
    sp_light lamp;
    for (uint32_t i = 0; sp_light_get(dump->pack, i, &lamp) == SP_OK; i++)
        if (lamp.bake != SP_BAKE_ALL)
            *SP_PUSH(arena, flat->lamps) = lamp;
    for (size_t i = 0; i < SP_LENGTH(flat->from_srgb); i++)
        flat->from_srgb[i] = sp_srgb_to_linear((float)i / 255);
    for (size_t i = 0; i < SP_LENGTH(flat->to_srgb); i++)
        flat->to_srgb[i] = (uint8_t)(255 * sp_linear_to_srgb((float)i / SP_FLAT_SRGB_STEPS) + 0.5f);
    add_sides(flat);
    flat->exposure = export->glb.exposure > 0 ? (float)export->glb.exposure : meter(flat);
    return SP_DONE;
}
