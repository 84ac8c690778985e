/* Probe placement on nested lattices.
 *
 * The lattices are filled from the coarsest down. Each point has eight children at the next level,
 * and a child is kept if a surface that wants probes so fine is near enough to cross one of its
 * cells. So the count follows the scene's area and not its volume. A surface's probes thin out as
 * its texels do, since those are coarse only where the light hardly varies. If there are still too
 * many, wide open surfaces give theirs up before the spacing grows everywhere. */
#include "tools/scenec/light/probes.h"

#include "runtime/core/light/probe_set.h"
#include "tools/common/base/jobs.h"
#include "tools/common/base/sort.h"
#include "tools/scenec/light/atlas.h"

#include <stdlib.h>

/* In spacings: a cell's diagonal. */
#define NEAR_SURFACE 1.75f

/* In spacings. Any surface this near to a lamp wants probes. */
#define NEAR_LAMP 4.0f

/* In finest spacings. When probes are short, a triangle wider than this is open ground. */
#define OPEN_WIDTH 24.0f

/* A surface wants probes up to this many times finer than its coarseness says, since texels may
 * fall short of the finest density without being meant to be coarse. */
#define SLACK 1.9f

#define MIN_BUDGET 128u /* the coarsest lattice around any scene has fewer */
#define MAX_PROBES 4000000u
#define PARENTS_PER_JOB 64u

/* A level with this many probes shows how the count will grow. */
#define FORECAST_PROBES 2000u

typedef SP_LIST(uint64_t) key_list;

typedef enum thinning {
    BY_RULES,  /* by `lightmap_scale` alone */
    BY_TEXELS, /* as the texels do */
    SPARINGLY  /* much faster, and on wide triangles too */
} thinning;

typedef struct planner {
    sp_build *build;
    const sp_tracer *tracer;
    size_t limit;
    thinning thinning;
    sp_disk_probe_lattice lattice;
    key_list keys;
    size_t first_parent; /* the keys from here on are of the finest level so far */
    uint8_t *kept;       /* for each of those, a bit for each child */
} planner;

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

static uint64_t child_key(uint64_t parent, uint32_t child)
{
    return sp_probe_key(sp_probe_level(parent) - 1, 2 * sp_probe_key_axis(parent, 0) + (child & 1),
                        2 * sp_probe_key_axis(parent, 1) + (child >> 1 & 1),
                        2 * sp_probe_key_axis(parent, 2) + (child >> 2));
}

/* The spacing at which flat ground over `bounds` takes about half of the probes. */
static float ground_spacing(const planner *p, sp_box bounds)
{
    const float probes_per_cell = 6; /* of the ground, with those at all coarser levels */
    sp_vec3 extent = sp_box_extent(bounds);
    return sqrtf(extent.x * extent.z * probes_per_cell * 2 / (float)p->limit);
}

/* Bare terrain gets no more than that, so that what stands on it has its own. */
static float terrain_spacing(const planner *p)
{
    return ground_spacing(p, p->tracer->surfaces.terrain.bounds);
}

/* How many times the finest spacing a triangle is content with. */
static float coarseness_of(const planner *p, const sp_hit *hit)
{
    const sp_pack *pack = p->tracer->pack;
    float coarseness = 1 / sp_pack_triangle_traits(pack, hit->triangle)->lightmap_scale;
    if (p->thinning == BY_RULES)
        return coarseness;
    sp_vec3 corners[3];
    float width = sqrtf(sp_v3_length(sp_hit_corners(&p->tracer->surfaces, hit, corners)));
    sp_atlas_face face = {hit->instance, hit->triangle, false};
    if (sp_atlas_mode(pack, face) == SP_DISK_LIT_BY_TEXEL) {
        sp_vec2 flat[3];
        sp_atlas_corners(pack, face, flat);
        float texels = sqrtf(fabsf(sp_flat_cross(flat[0], flat[1], flat[2])));
        if (texels > 0)
            coarseness = SP_ARRAY(pack, LIGHT_ATLAS)->texels_per_metre * width / texels;
    }
    if (p->thinning == BY_TEXELS)
        return coarseness;
    coarseness = sp_max(coarseness, width / (OPEN_WIDTH * p->lattice.spacing));
    /* Even the most open ground keeps a share of the probes. */
    float most = 2 * SLACK * ground_spacing(p, p->tracer->surfaces.bounds) / p->lattice.spacing;
    return sp_max(coarseness, sp_min(coarseness * coarseness * sp_max(coarseness / 2, 1), most));
}

typedef struct request {
    const planner *planner;
    uint32_t level;
} request;

static bool wants_probes(void *context, const sp_hit *hit)
{
    const request *asked = context;
    return hit->instance == SP_TERRAIN ||
           coarseness_of(asked->planner, hit) < SLACK * (float)(1u << asked->level);
}

static bool is_wanted(const planner *p, uint64_t key)
{
    uint32_t level = sp_probe_level(key);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (sp_probe_key_axis(key, axis) > ((p->lattice.cells[axis] - 1) >> level) + 1)
            return false;
    }
    float spacing = sp_probe_spacing(&p->lattice, level);
    sp_vec3 point = sp_probe_position(&p->lattice, key, (int16_t[3]){0});
    sp_query_options drawn = p->tracer->casters;
    drawn.traits = SP_TRAIT_DRAW;
    drawn.skip_traits = SP_TRAIT_SKY;
    request asked = {p, level};
    if (p->thinning == BY_RULES ||
        !sp_lamp_tree_is_near(&p->tracer->punctual.tree, point, NEAR_LAMP * spacing)) {
        drawn.filter = wants_probes;
        drawn.filter_context = &asked;
        drawn.skip_instance = spacing < terrain_spacing(p) ? SP_TERRAIN : drawn.skip_instance;
    }
    sp_hit hit;
    return sp_closest_point(p->tracer->pack, point, NEAR_SURFACE * spacing, &drawn, &hit) ==
               SP_OK &&
           hit.triangle != SP_NONE;
}

static void refine_block(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const planner *p = context;
    size_t first = block * PARENTS_PER_JOB;
    for (size_t i = first; i < first + PARENTS_PER_JOB && p->first_parent + i < p->keys.count;
         i++) {
        uint64_t parent = p->keys.items[p->first_parent + i];
        for (uint32_t child = 0; child < 8; child++)
            p->kept[i] |= (uint8_t)(is_wanted(p, child_key(parent, child)) << child);
    }
}

static void add_level(planner *p)
{
    sp_arena *scratch = &p->build->scratch;
    size_t count = p->keys.count - p->first_parent;
    p->kept = SP_NEW(scratch, uint8_t, count);
    sp_jobs_run(p->build, NULL, (count + PARENTS_PER_JOB - 1) / PARENTS_PER_JOB, refine_block, p,
                NULL);
    for (size_t i = 0; i < 8 * count; i++) {
        uint64_t key = child_key(p->keys.items[p->first_parent + i / 8], i % 8);
        if (p->kept[i / 8] >> i % 8 & 1)
            *SP_PUSH(scratch, p->keys) = key;
    }
    p->first_parent += count;
}

/* Twice the area of a mesh's drawn triangles, each counted as thinly as its rule asks. */
static double wanted_area(const sp_pack *pack, const sp_disk_mesh *mesh)
{
    double area = 0;
    for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count; i++) {
        const sp_disk_traits *traits = sp_pack_triangle_traits(pack, i);
        sp_vec3 corners[3];
        float scale = sp_min(traits->lightmap_scale, 1);
        if ((traits->flags & (SP_TRAIT_DRAW | SP_TRAIT_SKY)) == SP_TRAIT_DRAW)
            area += sp_v3_length(sp_surface_corners(pack, 0, i, corners)) * scale * scale;
    }
    return area;
}

/* The probes that the models would take if no two of their faces shared any. */
static double count_from_area(const planner *p)
{
    const sp_pack *pack = p->tracer->pack;
    double *areas = SP_NEW(&p->build->scratch, double, SP_COUNT(pack, MESHES));
    for (uint32_t i = 0; i < SP_COUNT(pack, MESHES); i++)
        areas[i] = wanted_area(pack, &SP_ARRAY(pack, MESHES)[i]);
    double area = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        sp_transform transform = sp_transform_load(instance->transform);
        float stretch = sp_transform_stretch(&transform);
        area += instance->lod_level == 0 ? areas[instance->mesh] / 2 * stretch * stretch : 0;
    }
    /* A face on the lattice's border has probes on one side only. */
    return NEAR_SURFACE * area / p->lattice.spacing / p->lattice.spacing;
}

/* Lists keys level by level until there are more than the limit. Returns the last level listed, or
 * SP_NONE if an asked spacing is sure to need too many. That takes two forecasts, as each can be
 * too high alone: the area counts faces that share their probes, and a level's growth takes
 * scattered objects for surfaces. */
static uint32_t list_keys(planner *p)
{
    bool area_is_too_large = p->thinning == BY_RULES && count_from_area(p) > (double)p->limit;
    uint32_t level = p->lattice.level_count - 1;
    p->keys.count = p->first_parent = 0;
    for (uint32_t corner = 0; corner < 8; corner++)
        *SP_PUSH(&p->build->scratch, p->keys) = child_key(sp_probe_key(level + 1, 0, 0, 0), corner);
    for (; level > 0 && p->keys.count <= p->limit; level--) {
        size_t count = p->keys.count - p->first_parent;
        if (area_is_too_large && count >= FORECAST_PROBES &&
            ldexp((double)count, 2 * (int)level) > (double)p->limit)
            return SP_NONE;
        add_level(p);
    }
    return level;
}

/* Finds the finest spacing that keeps within the limit. */
static void fit_budget(planner *p, float spacing)
{
    sp_box bounds = p->tracer->surfaces.bounds;
    if (SP_COUNT(p->tracer->pack, TRIANGLES) == 0 && p->tracer->punctual.lamp_count == 0)
        spacing = sp_max(spacing, terrain_spacing(p));
    for (p->thinning = BY_TEXELS;; p->thinning = SPARINGLY) {
        p->lattice = make_lattice(bounds, spacing);
        uint32_t level = list_keys(p);
        if (p->keys.count <= p->limit)
            return;
        /* The count goes about with the inverse square of the spacing. */
        if (p->thinning == SPARINGLY)
            spacing = sp_probe_spacing(&p->lattice, level) * 1.03f *
                      sqrtf((float)p->keys.count / (float)p->limit);
    }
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
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    planner p = {.build = build, .tracer = tracer, .limit = MAX_PROBES};
    bool fits = true;
    if (settings->probe_spacing == SP_AUTO) {
        p.limit = sp_max_u32(settings->probe_budget, MIN_BUDGET);
        fit_budget(&p, natural_spacing(bounds));
    } else {
        p.lattice = make_lattice(bounds, (float)settings->probe_spacing);
        fits = list_keys(&p) != SP_NONE && p.keys.count <= p.limit;
    }
    if (fits)
        *plan = (sp_probe_plan){
            p.lattice,
            sp_arena_copy(&build->arena, p.keys.items, p.keys.count, sizeof *p.keys.items),
            p.keys.count};
    sp_arena_rewind(&build->scratch, mark);
    if (!fits)
        return sp_fail(build, SP_BAD_INPUT, "too-many-probes",
                       "a spacing of %.3g m needs more than %u probes; set light.probe_spacing "
                       "higher or to \"auto\", or check import.scale",
                       settings->probe_spacing, MAX_PROBES);
    sp_sort(plan->keys, plan->count, sizeof *plan->keys, compare_keys);
    sp_note(build, "probes", "probes: %zu, %.4g m apart where they are closest", plan->count,
            sp_probe_spacing(&plan->lattice, sp_probe_level(plan->keys[0])));
    return SP_DONE;
}
