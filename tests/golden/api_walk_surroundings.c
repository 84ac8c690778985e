/* What surrounds the models: baked light, the sky, terrain, fog and particles. */
#include "tests/golden/api_walk.h"

enum { PATCH_CAPACITY = 8, PARTICLE_CAPACITY = 8, CUBE_FACES = 6 };

static void say_harmonics(api_walk *t, const char *label, const sp_harmonics *light)
{
    float irradiance[3];
    sp_harmonics_irradiance(light, api_walk_vec3(0.48f, 0.6f, -0.64f), irradiance);
    CLOSE(t, label, RGB(irradiance));
}

static void read_lightmap(api_walk *t)
{
    sp_lightmap map;
    if (DID(t, sp_lightmap_get, t->pack, &map)) {
        size_t size = (size_t)map.width * map.height * map.page_count * sizeof *map.texels;
        float scale = sp_lightmap_scale(t->pack, api_walk_index(t, map.page_count));
        EXACT(t, "lightmap", map.width, map.height, map.page_count, map.chart_count, scale,
              api_walk_bytes(t, map.texels, size), api_walk_bytes(t, map.directions, size));
        CLOSE(t, "exposure", map.typical, map.coverage, map.texels_per_metre);
    }
    sp_light_region region;
    if (DID(t, sp_light_region_get, t->pack, api_walk_index(t, t->info.instance_count), &region))
        EXACT(t, "region", region.page, region.scale, region.offset[0], region.offset[1]);
}

void api_walk_light(api_walk *t)
{
    read_lightmap(t);

    sp_harmonics light;
    sp_probe probe;
    if (DID(t, sp_light_at_point, t->pack, api_walk_point(t), SP_NONE, &light))
        say_harmonics(t, "point light", &light);
    if (DID(t, sp_probe_get, t->pack, api_walk_index(t, sp_probe_count(t->pack)), &probe)) {
        CLOSE(t, "probe", XYZ(probe.position), probe.spacing, probe.buried);
        say_harmonics(t, "probe light", &probe.light);
    }

    sp_sky sky;
    float radiance[3];
    if (DID(t, sp_sky_get, t->pack, &sky))
        EXACT(t, "sky", sky.side, sky.scale,
              api_walk_bytes(t, sky.texels, sizeof *sky.texels * CUBE_FACES * sky.side * sky.side));
    sp_sky_radiance(t->pack, api_walk_offset(t, 1), radiance);
    CLOSE(t, "radiance", RGB(radiance));
}

static void survey_terrain(api_walk *t)
{
    sp_terrain terrain;
    if (!DID(t, sp_terrain_get, t->pack, &terrain))
        return;
    EXACT(t, "terrain", terrain.columns, terrain.rows, terrain.level_count, terrain.node,
          api_walk_text(terrain.traits.surface),
          api_walk_bytes(t, terrain.heights,
                         sizeof *terrain.heights * terrain.columns * terrain.rows));
    sp_vec3 normal, ground = sp_terrain_ground(&terrain, api_walk_point(t), &normal);
    CLOSE(t, "ground", XYZ(ground), XYZ(normal));

    sp_view view = api_walk_view(t);
    sp_lod_view lod = sp_view_lod(&view);
    lod.pixel_error = api_walk_between(t, 0, 64);
    sp_cull_options options = sp_cull_defaults();
    options.lod = &lod;
    sp_terrain_patch patches[PATCH_CAPACITY];
    uint32_t count;
    if (!DID(t, sp_terrain_select, t->pack, &view, &options, patches, PATCH_CAPACITY, &count))
        return;
    for (uint32_t i = 0; i < api_walk_min(count, PATCH_CAPACITY); i++) {
        sp_vec3 vertex = sp_terrain_patch_vertex(&terrain, &patches[i], 1 + 2 * i, 3);
        CLOSE(t, "patch", count, patches[i].column, patches[i].row, patches[i].level, XYZ(vertex));
    }
}

static void watch_particles(api_walk *t)
{
    uint32_t index = api_walk_index(t, sp_emitter_count(t->pack)), count;
    sp_emitter emitter;
    if (DID(t, sp_emitter_get, t->pack, t->state, index, &emitter))
        CLOSE(t, "emitter", emitter.flags, emitter.max_particles, XYZ(emitter.position),
              BOX(emitter.bounds));
    sp_particle particles[PARTICLE_CAPACITY];
    const sp_particle *oldest = particles;
    if (DID(t, sp_emitter_particles, t->pack, t->state, index, api_walk_between(t, 0, 100),
            particles, PARTICLE_CAPACITY, &count) &&
        count > 0)
        CLOSE(t, "particle", count, XYZ(oldest->position), oldest->size, RGB(oldest->color),
              oldest->color[3], oldest->angle, oldest->age);
}

void api_walk_outdoors(api_walk *t)
{
    survey_terrain(t);
    watch_particles(t);
    sp_atmosphere air;
    sp_vec3 eye = api_walk_point(t), point = api_walk_point(t);
    if (DID(t, sp_atmosphere_get, t->pack, &air))
        CLOSE(t, "fog", air.fog, air.flags, RGB(air.color), air.sky_rotation,
              sp_fog_transmittance(&air, eye, point));
}
