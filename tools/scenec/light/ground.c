/* The terrain as a receiver: a rectangle of the atlas, laid flat over the map. A texel may be far
 * larger than the bumps under it, so each path starts from the ground where it really is. */
#include "tools/scenec/light/sites.h"

/* The share of the terrain's bend over one cell that paths start above it; see sp_site.rise. */
#define RISE_PER_BEND 0.25f

static float smooth_rise(const sp_terrain *terrain, const sp_site *site)
{
    float cell = sp_max(terrain->scale.x, terrain->scale.z);
    float bend = 0;
    for (int i = 0; i < 4; i++) {
        sp_vec3 beside = {i & 1 ? cell : -cell, 0, i & 2 ? cell : -cell};
        sp_vec3 normal;
        sp_terrain_ground(terrain, sp_v3_add(site->position, beside), &normal);
        bend = sp_max(bend, sp_v3_distance(normal, site->normal));
    }
    return RISE_PER_BEND * bend * cell;
}

static sp_site describe_site(const sp_tracer *tracer, sp_vec3 point, float size)
{
    const sp_terrain *terrain = &tracer->surfaces.terrain;
    sp_site site = {.flags = SP_SITE_GROUND};
    site.position = sp_terrain_ground(terrain, point, &site.normal);
    site.face = site.normal;
    site.steps[0] = sp_v3(size, -size * site.normal.x / site.normal.y, 0);
    site.steps[1] = sp_v3(0, -size * site.normal.z / site.normal.y, size);
    site.rise = smooth_rise(terrain, &site);
    /* A texel wider than a room is not in or out of a building: it averages over both. */
    if (sp_is_wider_than_rooms(tracer, &site))
        site.flags |= SP_SITE_CLEAR;
    return site;
}

void sp_receive_terrain(sp_arena *arena, sp_sites *sites)
{
    const sp_pack *pack = sites->tracer->pack;
    const sp_disk_light_region *region = sp_light_region_of(pack, SP_TERRAIN);
    if (!region)
        return;
    const sp_terrain *terrain = &sites->tracer->surfaces.terrain;
    sp_vec3 extent = sp_box_extent(terrain->bounds);
    uint32_t width = sp_terrain_light_side(extent.x, region->scale);
    uint32_t height = sp_terrain_light_side(extent.z, region->scale);
    float size = 1 / region->scale;
    uint32_t top = region->page * sites->height + (uint32_t)region->offset[1];
    uint32_t index = (uint32_t)sites->list.count;
    (void)SP_EXTEND(arena, sites->list, (size_t)width * height);
    for (size_t i = 0; i < sp_sites_tour_length(sites); i++) {
        sp_texel texel = sp_sites_tour(sites, i);
        uint32_t x = texel.x - (uint32_t)region->offset[0];
        uint32_t y = texel.row - top;
        if (x >= width || y >= height)
            continue;
        sp_vec3 point = sp_v3_add_scaled(terrain->corner, sp_v3((float)x, 0, (float)y), size);
        sites->list.items[index] = describe_site(sites->tracer, point, size);
        sites->texels[(size_t)texel.row * sites->width + texel.x] = index++;
    }
}

sp_gatherer sp_ground_start(const sp_terrain *terrain, const sp_site *site, sp_vec3 offset)
{
    sp_gatherer start = {0};
    sp_vec3 ground = sp_terrain_ground(terrain, sp_v3_add(site->position, offset), &start.normal);
    /* The survey may have put the site on top of something that lies on the ground. */
    ground.y += site->position.y - sp_terrain_ground(terrain, site->position, NULL).y;
    start.position = sp_v3_add_scaled(ground, start.normal, site->rise);
    return start;
}
