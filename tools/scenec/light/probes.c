/* The lattices are filled from the coarsest down. Each point has eight children at the next level,
 * and a child is kept if a surface is near enough to cross one of its cells. So the count follows
 * the scene's area and not its volume. A probe that is inside a solid, or all but touching one,
 * moves a little way into the open. */
#include "tools/scenec/light/probes.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/light/encode.h"

#include <stdlib.h>

/* In spacings: a cell's diagonal. */
#define NEAR_SURFACE 1.75f

/* In spacings. A probe keeps this far from surfaces, and moves no further than that to do so. */
#define CLEARANCE 0.15f
#define MAX_MOVE 0.6f

#define MIN_BUDGET 128u /* the coarsest lattice around any scene has fewer */
#define MAX_PROBES 4000000u
#define PARENTS_PER_JOB 64u

typedef SP_LIST(uint64_t) key_list;

static uint32_t key_axis(uint64_t key, uint32_t axis)
{
    return (uint32_t)(key >> axis * SP_DISK_PROBE_AXIS_BITS) &
           ((1u << SP_DISK_PROBE_AXIS_BITS) - 1);
}

static float spacing_at(const sp_disk_probe_lattice *lattice, uint32_t level)
{
    return lattice->spacing * (float)(1u << level);
}

static sp_vec3 lattice_point(const sp_disk_probe_lattice *lattice, uint64_t key)
{
    sp_vec3 steps = {(float)key_axis(key, 0), (float)key_axis(key, 1), (float)key_axis(key, 2)};
    return sp_v3_add_scaled(sp_v3_load(lattice->origin), steps,
                            spacing_at(lattice, sp_probe_level(key)));
}

/* ---- Planning ---- */

/* About a stride apart, and closer in a scene too small to stride in. */
static float natural_spacing(sp_box bounds)
{
    float size = sp_v3_largest(sp_box_extent(bounds));
    return sp_min(sp_clamp(size / 16, 0.5f, 1), size / 4);
}

static sp_disk_probe_lattice make_lattice(sp_box bounds, float spacing)
{
    /* Things move about above a scene too. The odd margin keeps probes off a modular grid. */
    bounds.high.y += sp_v3_largest(sp_box_extent(bounds)) / 4;
    float max_cells = (float)(1u << (SP_DISK_PROBE_AXIS_BITS - 1));
    spacing = sp_max(spacing, sp_v3_largest(sp_box_extent(bounds)) / max_cells);
    bounds = sp_box_grow(bounds, 0.53f * spacing);

    sp_disk_probe_lattice lattice = {.spacing = spacing, .level_count = 1};
    sp_v3_store(lattice.origin, bounds.low);
    for (int axis = 0; axis < 3; axis++) {
        lattice.cells[axis] = (uint32_t)(sp_v3_axis(sp_box_extent(bounds), axis) / spacing) + 1;
        while (lattice.cells[axis] > 1u << (lattice.level_count - 1))
            lattice.level_count++;
    }
    return lattice;
}

typedef struct refiner {
    const sp_tracer *tracer;
    const sp_disk_probe_lattice *lattice;
    float terrain_spacing; /* the terrain asks for no finer probes than this */
    const uint64_t *parents;
    size_t parent_count;
    uint8_t *kept; /* for each parent, a bit for each child */
} refiner;

static uint64_t child_key(uint64_t parent, uint32_t child)
{
    return sp_probe_key(sp_probe_level(parent) - 1, 2 * key_axis(parent, 0) + (child & 1),
                        2 * key_axis(parent, 1) + (child >> 1 & 1),
                        2 * key_axis(parent, 2) + (child >> 2));
}

typedef struct request {
    const sp_tracer *tracer;
    float coarseness; /* the level's spacing over the finest */
} request;

/* A surface with coarse texels, such as a wide lawn, gets probes that are coarser alike. */
static bool wants_probes(void *context, const sp_hit *hit)
{
    const request *asked = context;
    return hit->instance == SP_TERRAIN ||
           sp_pack_triangle_traits(asked->tracer->pack, hit->triangle)->lightmap_scale *
                   asked->coarseness >
               0.5f;
}

static bool is_wanted(const refiner *r, uint64_t key)
{
    uint32_t level = sp_probe_level(key);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (key_axis(key, axis) > ((r->lattice->cells[axis] - 1) >> level) + 1)
            return false;
    }
    sp_query_options drawn = r->tracer->casters;
    drawn.traits = SP_TRAIT_DRAW;
    drawn.skip_traits = SP_TRAIT_SKY;
    drawn.filter = wants_probes;
    drawn.filter_context = &(request){r->tracer, (float)(1u << level)};
    if (spacing_at(r->lattice, level) < r->terrain_spacing)
        drawn.skip_instance = SP_TERRAIN;
    sp_hit hit;
    return sp_closest_point(r->tracer->pack, lattice_point(r->lattice, key),
                            NEAR_SURFACE * spacing_at(r->lattice, level), &drawn, &hit) == SP_OK &&
           hit.triangle != SP_NONE;
}

static void refine_block(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const refiner *r = context;
    size_t first = block * PARENTS_PER_JOB;
    for (size_t i = first; i < first + PARENTS_PER_JOB && i < r->parent_count; i++) {
        for (uint32_t child = 0; child < 8; child++)
            r->kept[i] |= (uint8_t)(is_wanted(r, child_key(r->parents[i], child)) << child);
    }
}

/* Bare terrain gets at most about half of the probes, so that what stands on it has its own. */
static float terrain_spacing(const sp_tracer *tracer, size_t limit)
{
    const float probes_per_cell = 6; /* of the ground, with those at all coarser levels */
    sp_vec3 extent = sp_box_extent(tracer->surfaces.terrain.bounds);
    return sqrtf(extent.x * extent.z * probes_per_cell * 2 / (float)limit);
}

/* Lists keys level by level until there are more than `limit`. Returns the last level listed. */
static uint32_t list_keys(sp_build *build, const sp_tracer *tracer,
                          const sp_disk_probe_lattice *lattice, size_t limit, key_list *keys)
{
    uint32_t level = lattice->level_count - 1;
    keys->count = 0;
    for (uint32_t corner = 0; corner < 8; corner++)
        *SP_PUSH(&build->scratch, *keys) = child_key(sp_probe_key(level + 1, 0, 0, 0), corner);
    for (size_t first = 0; level > 0 && keys->count <= limit; level--) {
        size_t count = keys->count - first;
        refiner r = {tracer,
                     lattice,
                     terrain_spacing(tracer, limit),
                     keys->items + first,
                     count,
                     SP_NEW(&build->scratch, uint8_t, count)};
        sp_jobs_run(build, NULL, (count + PARENTS_PER_JOB - 1) / PARENTS_PER_JOB, refine_block, &r,
                    NULL);
        for (size_t i = 0; i < 8 * count; i++) {
            uint64_t key = child_key(keys->items[first + i / 8], i % 8);
            if (r.kept[i / 8] >> i % 8 & 1)
                *SP_PUSH(&build->scratch, *keys) = key;
        }
        first += count;
    }
    return level;
}

static int compare_keys(const void *left, const void *right)
{
    return SP_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

sp_result sp_probes_plan(sp_build *build, const sp_light_settings *settings,
                         const sp_tracer *tracer, sp_probe_plan *plan)
{
    *plan = (sp_probe_plan){0};
    sp_box bounds = tracer->surfaces.bounds;
    if (sp_box_is_empty(bounds) || !(natural_spacing(bounds) > 0))
        return SP_DONE;
    bool automatic = settings->probe_spacing == SP_AUTO;
    float spacing = automatic ? natural_spacing(bounds) : (float)settings->probe_spacing;
    size_t limit = automatic ? sp_max_u32(settings->probe_budget, MIN_BUDGET) : MAX_PROBES;

    if (automatic && SP_COUNT(tracer->pack, TRIANGLES) == 0)
        spacing = sp_max(spacing, terrain_spacing(tracer, limit));

    sp_arena_mark mark = sp_arena_save(&build->scratch);
    key_list keys = {0};
    for (;;) {
        plan->lattice = make_lattice(bounds, spacing);
        uint32_t level = list_keys(build, tracer, &plan->lattice, limit, &keys);
        if (keys.count <= limit || !automatic)
            break;
        /* The count goes about with the inverse square of the spacing. */
        spacing =
            spacing_at(&plan->lattice, level) * 1.03f * sqrtf((float)keys.count / (float)limit);
    }
    plan->count = keys.count;
    plan->keys = sp_arena_copy(&build->arena, keys.items, keys.count, sizeof *keys.items);
    sp_arena_rewind(&build->scratch, mark);
    if (plan->count > limit)
        return sp_fail(build, SP_BAD_INPUT, "too-many-probes",
                       "a spacing of %.3g m needs more than %u probes; set light.probe_spacing "
                       "higher or to \"auto\", or check import.scale",
                       spacing, MAX_PROBES);
    qsort(plan->keys, plan->count, sizeof *plan->keys, compare_keys);
    sp_note(build, "probes", "probes: %zu, %.4g m apart near surfaces", plan->count,
            plan->lattice.spacing);
    return SP_DONE;
}

/* ---- Tracing ---- */

/* Finds a clear place for the probe, at or near `*position`. */
static bool find_open_air(const sp_tracer *tracer, float spacing, sp_vec3 *position)
{
    const sp_vec3 all_round = {0};
    float clearance = CLEARANCE * spacing;
    bool buried = sp_is_buried(tracer, *position, all_round);
    sp_hit hit;
    if (sp_closest_point(tracer->pack, *position, buried ? MAX_MOVE * spacing : clearance,
                         &tracer->solids, &hit) != SP_OK ||
        hit.triangle == SP_NONE)
        return !buried;

    sp_vec3 corners[3];
    sp_vec3 front = sp_hit_corners(&tracer->surfaces, &hit, corners);
    sp_vec3 surface = sp_v3_blend(corners, (float[]){1 - hit.u - hit.v, hit.u, hit.v});
    float offset = sp_ray_offset(&tracer->surfaces, surface);
    bool to_front = buried || hit.distance < offset;
    sp_vec3 direction = sp_v3_normalize(to_front ? front : sp_v3_sub(*position, surface));
    sp_vec3 start = sp_v3_add_scaled(surface, direction, offset);
    sp_hit ahead = sp_find_solid(tracer, start, direction, 2 * clearance);
    sp_vec3 moved = sp_v3_add_scaled(start, direction,
                                     ahead.triangle == SP_NONE ? clearance : ahead.distance / 2);
    if (sp_is_buried(tracer, moved, all_round))
        return !buried;
    *position = moved;
    return true;
}

sp_disk_probe sp_probe_trace(const sp_tracer *tracer, const sp_probe_plan *plan, size_t index,
                             uint32_t path_count)
{
    uint64_t key = plan->keys[index];
    float spacing = spacing_at(&plan->lattice, sp_probe_level(key));
    /* A probe stands for its whole cell, so a lamp that happens to be beside it must not swamp it.
     */
    sp_shading_point point = {
        .position = lattice_point(&plan->lattice, key), .size = spacing / 2, .first = true};
    sp_disk_probe probe = {0};
    if (!find_open_air(tracer, spacing, &point.position))
        probe.flags = SP_DISK_PROBE_BURIED;
    sp_v3_store(probe.position, point.position);
    if (probe.flags & SP_DISK_PROBE_BURIED)
        return probe;

    sp_harmonics light = {0};
    sp_sampler sampler = sp_sampler_seeded(~(uint32_t)index);
    for (; sampler.index < path_count; sampler.index++) {
        sp_vec2 direction = sp_sampler_2d(&sampler, SP_DIM_DIRECTION);
        sp_path_sample sample = sp_trace(tracer, &point, direction, &sampler);
        for (int i = 0; i < SP_FROM_COUNT; i++) {
            const sp_light_sample *incident = &sample.lights[i];
            float luminance = sp_luminance(incident->irradiance);
            if (luminance > 0 && luminance < FLT_MAX)
                sp_harmonics_receive(&light, incident->direction,
                                     sp_v3_scale(incident->irradiance, 1 / (float)path_count));
        }
    }
    probe.light = sp_harmonics_encode(&light);
    return probe;
}
