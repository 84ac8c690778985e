/* Follows a model's light vertices and its instance's region into the atlas. */
#include "tools/scenec/light/atlas.h"

#include "runtime/core/light/terrain_light.h"

static const sp_disk_light_vertex *light_vertex(const sp_pack *pack, uint32_t triangle, int corner)
{
    return &SP_ARRAY(pack, LIGHT_VERTICES)[SP_ARRAY(pack, CORNERS)[triangle].vertex[corner]];
}

sp_atlas_point sp_atlas_corner(const sp_pack *pack, sp_atlas_face face, int corner)
{
    return sp_atlas_locate(&SP_ARRAY(pack, LIGHT_REGIONS)[face.instance],
                           light_vertex(pack, face.triangle, corner), face.back);
}

uint32_t sp_atlas_mode(const sp_pack *pack, sp_atlas_face face)
{
    const sp_disk_light_region *region = sp_light_region_of(pack, face.instance);
    if (!region || face.instance == SP_TERRAIN ||
        (face.back && !(sp_pack_triangle_traits(pack, face.triangle)->flags & SP_TRAIT_TWO_SIDED)))
        return SP_DISK_LIT_BY_PROBES;
    return light_vertex(pack, face.triangle, 0)->mode;
}

uint32_t sp_atlas_corners(const sp_pack *pack, sp_atlas_face face, sp_vec2 corners[3])
{
    sp_atlas_point point = {0};
    for (int i = 3; i-- > 0;) {
        point = sp_atlas_corner(pack, face, i);
        corners[i] = (sp_vec2){point.x, point.y};
    }
    return point.page;
}

sp_atlas_point sp_atlas_place(const sp_pack *pack, const sp_face_point *on_face)
{
    if (light_vertex(pack, on_face->face.triangle, 0)->mode == SP_DISK_LIT_BY_VERTEX)
        return sp_atlas_corner(pack, on_face->face,
                               sp_v3_largest_axis(sp_v3_load(on_face->weights)));
    sp_vec2 corners[3];
    sp_atlas_point point = {.page = sp_atlas_corners(pack, on_face->face, corners)};
    for (int i = 0; i < 3; i++) {
        point.x += corners[i].x * on_face->weights[i];
        point.y += corners[i].y * on_face->weights[i];
    }
    return point;
}

void sp_atlas_corner_normals(const sp_pack *pack, sp_atlas_face face, sp_vec3 normals[3])
{
    sp_transform inverse = sp_transform_load(SP_ARRAY(pack, INSTANCES)[face.instance].inverse);
    for (int i = 0; i < 3; i++) {
        uint32_t vertex = SP_ARRAY(pack, CORNERS)[face.triangle].vertex[i];
        sp_vec3 normal = sp_direction_load(&SP_ARRAY(pack, NORMALS)[vertex]);
        normal = sp_v3_normalize(sp_transform_normal(&inverse, normal));
        normals[i] = face.back ? sp_v3_negate(normal) : normal;
    }
}

sp_vec3 sp_atlas_normal(const sp_pack *pack, const sp_face_point *on_face)
{
    sp_vec3 normals[3];
    sp_atlas_corner_normals(pack, on_face->face, normals);
    return sp_v3_normalize(sp_v3_blend(normals, on_face->weights));
}

static uint32_t texel_at(const sp_texel_samples *samples, sp_atlas_point point)
{
    uint32_t x = (uint32_t)sp_clamp(point.x, 0, (float)(samples->width - 1));
    uint32_t y = (uint32_t)sp_clamp(point.y, 0, (float)(samples->height - 1));
    return (point.page * samples->height + y) * samples->width + x;
}

uint32_t sp_atlas_sample(const sp_texel_samples *samples, sp_atlas_point point)
{
    return samples->texels[texel_at(samples, point)];
}

static uint32_t texel_of_hit(const sp_texel_samples *samples, const sp_hit *hit)
{
    if (hit->triangle == SP_NONE || samples->list.count == 0)
        return SP_NONE;
    const sp_surfaces *surfaces = &samples->tracer->surfaces;
    const sp_disk_light_region *region = sp_light_region_of(surfaces->pack, hit->instance);
    if (!region || !(hit->traits & SP_TRAIT_LIGHTMAP) ||
        (hit->back && !(hit->traits & SP_TRAIT_TWO_SIDED)))
        return SP_NONE;
    sp_face_point on_face = sp_face_point_of(hit);
    if (hit->instance != SP_TERRAIN)
        return light_vertex(surfaces->pack, hit->triangle, 0)->mode == SP_DISK_LIT_BY_PROBES
                   ? SP_NONE
                   : texel_at(samples, sp_atlas_place(surfaces->pack, &on_face));

    sp_vec3 corners[3];
    sp_hit_corners(surfaces, hit, corners);
    return texel_at(samples, sp_terrain_light_locate(surfaces->pack, region,
                                                     sp_v3_blend(corners, on_face.weights)));
}

void sp_atlas_samples_of_hits(const sp_texel_samples *samples, const sp_hit *hits, uint32_t count,
                              uint32_t *found)
{
    for (uint32_t i = 0; i < count; i++) {
        found[i] = texel_of_hit(samples, &hits[i]);
        if (found[i] != SP_NONE)
            __builtin_prefetch(&samples->texels[found[i]]);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (found[i] != SP_NONE)
            found[i] = samples->texels[found[i]];
        /* A texel of ground that is wider than a house does not know the light inside or beside
         * one. */
        if (found[i] != SP_NONE && hits[i].instance == SP_TERRAIN &&
            sp_sample_size(&samples->list.items[found[i]]) >= hits[i].distance)
            found[i] = SP_NONE;
    }
}

bool sp_atlas_project(const sp_tracer *tracer, sp_vec3 point, sp_vec3 up, float height,
                      sp_face_point *on_face)
{
    sp_query_options drawn = tracer->casters;
    drawn.flags |= SP_QUERY_AS_DRAWN;
    drawn.traits = SP_TRAIT_DRAW | SP_TRAIT_LIGHTMAP;
    sp_ray ray = {sp_v3_add_scaled(point, up, height), sp_v3_negate(up), 2 * height, 0};
    sp_hit hit;
    if (sp_raycast(tracer->pack, &ray, &drawn, &hit) != SP_OK || hit.triangle == SP_NONE)
        return false;
    *on_face = sp_face_point_of(&hit);
    return sp_atlas_mode(tracer->pack, on_face->face) != SP_DISK_LIT_BY_PROBES;
}
