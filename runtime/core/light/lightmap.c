/* The lightmap: its pages, each instance's region, and the light on a surface. */
#include "runtime/core/light/terrain_light.h"

sp_bilinear sp_bilinear_at(uint32_t width, uint32_t height, float x, float y)
{
    x = sp_clamp(x - 0.5f, 0, (float)(width - 1));
    y = sp_clamp(y - 0.5f, 0, (float)(height - 1));
    uint32_t left = (uint32_t)x;
    uint32_t top = (uint32_t)y;
    uint32_t right = sp_min_u32(left + 1, width - 1);
    uint32_t bottom = sp_min_u32(top + 1, height - 1);
    x -= (float)left;
    y -= (float)top;
    return (sp_bilinear){
        {top * width + left, top * width + right, bottom * width + left, bottom * width + right},
        {(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y}};
}

sp_vec3 sp_hdr_filter(const uint32_t *texels, uint32_t width, uint32_t height, float x, float y)
{
    sp_bilinear taps = sp_bilinear_at(width, height, x, y);
    sp_vec3 sum = {0};
    for (int i = 0; i < 4; i++)
        sum = sp_v3_add_scaled(sum, sp_hdr_load(texels[taps.texels[i]]), taps.weights[i]);
    return sum;
}

sp_atlas_point sp_atlas_locate(const sp_disk_light_region *region,
                               const sp_disk_light_vertex *vertex, bool back)
{
    float x = vertex->texel[0] + (back ? (float)vertex->back_shift[0] : 0);
    float y = vertex->texel[1] + (back ? (float)vertex->back_shift[1] : 0);
    return (sp_atlas_point){x * region->scale + region->offset[0],
                            y * region->scale + region->offset[1],
                            region->page + (back ? vertex->back_page : vertex->page)};
}

/* The atlas if the pack holds texels that match it, and otherwise why not. */
static sp_status find_baked_atlas(const sp_pack *pack, const sp_disk_light_atlas **found)
{
    const sp_disk_light_atlas *atlas = SP_AT(pack, LIGHT_ATLAS, 0);
    if (!atlas || SP_COUNT(pack, LIGHT_TEXELS) == 0)
        return SP_ERR_MISSING;
    uint32_t direction_count = SP_COUNT(pack, LIGHT_DIRECTIONS);
    if (atlas->width > SP_DISK_MAX_LIGHT_SIDE || atlas->height > SP_DISK_MAX_LIGHT_SIDE ||
        atlas->page_count > SP_DISK_MAX_LIGHT_PAGES ||
        atlas->page_count != SP_COUNT(pack, LIGHT_PAGES) ||
        (uint64_t)atlas->width * atlas->height * atlas->page_count !=
            SP_COUNT(pack, LIGHT_TEXELS) ||
        (direction_count != 0 && direction_count != SP_COUNT(pack, LIGHT_TEXELS)))
        return SP_ERR_CORRUPT;
    *found = atlas;
    return SP_OK;
}

sp_status sp_lightmap_get(const sp_pack *pack, sp_lightmap *lightmap)
{
    *lightmap = (sp_lightmap){0};
    const sp_disk_light_atlas *atlas = NULL;
    sp_status status = find_baked_atlas(pack, &atlas);
    if (status != SP_OK)
        return status;
    *lightmap = (sp_lightmap){.texels = SP_ARRAY(pack, LIGHT_TEXELS),
                              .directions = (const int8_t *)SP_AT(pack, LIGHT_DIRECTIONS, 0),
                              .width = atlas->width,
                              .height = atlas->height,
                              .page_count = atlas->page_count,
                              .chart_count = atlas->chart_count,
                              .texels_per_metre = atlas->texels_per_metre,
                              .coverage = atlas->coverage};
    for (uint32_t i = 0; i < atlas->page_count; i++)
        lightmap->typical += SP_ARRAY(pack, LIGHT_PAGES)[i].typical / (float)atlas->page_count;
    return SP_OK;
}

float sp_lightmap_scale(const sp_pack *pack, uint32_t page)
{
    const sp_disk_light_page *record = SP_AT(pack, LIGHT_PAGES, page);
    return record ? record->scale : 0;
}

/* NULL if the instance is lit by probes. */
static const sp_disk_light_region *find_baked_region(const sp_pack *pack, uint32_t instance)
{
    const sp_disk_light_region *region = sp_light_region_of(pack, instance);
    return region && region->page < SP_COUNT(pack, LIGHT_PAGES) ? region : NULL;
}

sp_status sp_light_region_get(const sp_pack *pack, uint32_t instance, sp_light_region *region)
{
    *region = (sp_light_region){.page = SP_NONE};
    const sp_disk_light_region *record = find_baked_region(pack, instance);
    if (record)
        *region = (sp_light_region){.scale = record->scale,
                                    .offset = {record->offset[0], record->offset[1]},
                                    .page = record->page};
    return instance < SP_COUNT(pack, INSTANCES) || instance == SP_TERRAIN ? SP_OK : SP_ERR_ARGUMENT;
}

sp_status sp_terrain_light_region(const sp_pack *pack, sp_vec3 point, sp_light_region *region)
{
    *region = (sp_light_region){.page = SP_NONE};
    if (!sp_v3_finite(point))
        return SP_ERR_ARGUMENT;
    const sp_disk_light_region *coarse = find_baked_region(pack, SP_TERRAIN);
    if (coarse) {
        sp_disk_light_region fine = sp_terrain_light_region_at(pack, coarse, point);
        *region = (sp_light_region){
            .scale = fine.scale, .offset = {fine.offset[0], fine.offset[1]}, .page = fine.page};
    }
    return SP_OK;
}

static sp_vec3 irradiance_at(const sp_pack *pack, const sp_disk_light_atlas *atlas,
                             sp_atlas_point point)
{
    if (point.page >= atlas->page_count)
        return sp_v3_splat(0);
    const uint32_t *page =
        SP_ARRAY(pack, LIGHT_TEXELS) + (size_t)point.page * atlas->width * atlas->height;
    return sp_v3_scale(sp_hdr_filter(page, atlas->width, atlas->height, point.x, point.y),
                       sp_lightmap_scale(pack, point.page));
}

static sp_status light_from_probes(const sp_pack *pack, const sp_hit *hit, float irradiance[3])
{
    const float clearance = 0.01f; /* metres: the surface itself must not hide the probes */
    bool back = hit->back && (hit->traits & SP_TRAIT_TWO_SIDED);
    sp_vec3 normal = back ? sp_v3_negate(hit->normal) : hit->normal;
    bool own = hit->instance != 0 && hit->instance != SP_TERRAIN;
    sp_harmonics light;
    sp_status status = sp_light_at_point(pack, sp_v3_add_scaled(hit->position, normal, clearance),
                                         own ? hit->instance : SP_NONE, &light);
    sp_harmonics_irradiance(&light, normal, irradiance);
    return status;
}

static sp_status light_on_triangle(const sp_pack *pack, const sp_disk_light_atlas *atlas,
                                   const sp_disk_light_region *region, const sp_hit *hit,
                                   float irradiance[3])
{
    const sp_disk_corners *corners = SP_AT(pack, CORNERS, hit->triangle);
    if (!corners)
        return SP_ERR_ARGUMENT;
    const float weights[3] = {1 - hit->u - hit->v, hit->u, hit->v};
    sp_atlas_point blend = {0};
    sp_vec3 sum = {0};
    bool by_vertex = false;
    for (int i = 0; i < 3; i++) {
        const sp_disk_light_vertex *vertex = SP_AT(pack, LIGHT_VERTICES, corners->vertex[i]);
        if (!vertex || vertex->mode == SP_DISK_LIT_BY_PROBES)
            return light_from_probes(pack, hit, irradiance);
        sp_atlas_point point = sp_atlas_locate(region, vertex, hit->back);
        by_vertex = vertex->mode == SP_DISK_LIT_BY_VERTEX;
        if (by_vertex)
            sum = sp_v3_add_scaled(sum, irradiance_at(pack, atlas, point), sp_max(weights[i], 0));
        blend.x += point.x * weights[i];
        blend.y += point.y * weights[i];
        blend.page = point.page;
    }
    sp_v3_store(irradiance, by_vertex ? sum : irradiance_at(pack, atlas, blend));
    return SP_OK;
}

sp_status sp_light_on_surface(const sp_pack *pack, const sp_hit *hit, float irradiance[3])
{
    sp_v3_store(irradiance, sp_v3_splat(0));
    const sp_disk_terrain *terrain = hit->instance == SP_TERRAIN ? SP_AT(pack, TERRAIN, 0) : NULL;
    if (hit->triangle == SP_NONE || (!terrain && hit->instance >= SP_COUNT(pack, INSTANCES)))
        return SP_ERR_ARGUMENT;
    const sp_disk_light_region *region = find_baked_region(pack, hit->instance);
    if (!region)
        return light_from_probes(pack, hit, irradiance);
    const sp_disk_light_atlas *atlas = NULL;
    if (find_baked_atlas(pack, &atlas) != SP_OK)
        return SP_ERR_CORRUPT;
    if (!terrain)
        return light_on_triangle(pack, atlas, region, hit, irradiance);

    sp_v3_store(irradiance,
                irradiance_at(pack, atlas, sp_terrain_light_locate(pack, region, hit->position)));
    return SP_OK;
}
