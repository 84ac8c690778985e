/* Quadtree level of detail with geomorphing, after CDLOD (Strugar 2009, "Continuous
 * Distance-Dependent Level of Detail for Rendering Heightmaps"), but driven by each node's
 * screen-space error rather than by distance alone.
 *
 * A node's morph factor depends only on the eye. It rises from 0 when the node's error comes within
 * a factor of 1.3 of the pixels allowed, and is 1 when it reaches them. A node whose factor is
 * above 0 is split: it is drawn as its children. Each corner of a child takes the lowest factor of
 * the nodes around that corner. So a child has its parent's shape when it appears, and keeps that
 * shape along a border with an unsplit node: nothing pops, and nothing cracks.
 *
 * Invariant: every node around a split node's parent has a factor of 1. The compiler ensures it by
 * nesting the errors and the boxes. A node's error is at least 1.3 times that of any finer node
 * that touches it, and its distance is measured to a box that holds theirs.
 *
 * A triangle budget is met as in ROAM (Duchaineau et al. 1997, "ROAMing Terrain: Real-time
 * Optimally Adapting Meshes"): the greatest screen error is split first. Because the errors are
 * nested, each state of ROAM's queue is the selection for some allowed error, so bisecting that
 * error finds the last state that fits, with no queue and no memory of the frame before. */
#include "runtime/core/base/simd.h"
#include "runtime/core/cull/frustum.h"
#include "runtime/core/lod/lod.h"
#include "runtime/core/terrain/terrain.h"
#include "scenepack/terrain.h"

/* A morph factor is rounded down to a whole number of these, which a patch interpolates exactly. */
#define MORPH_STEPS 1024

/* Nesting gives neighbours equal errors, which a budget could split only all at once. So it lessens
 * each by up to 15 times this share, which is within the 0.1% that the compiler leaves spare. */
#define TIE_STEP 0x1p-15f

/* Distances are worked in cells and values, which saves placing every box in the world. */
typedef struct patch_selector {
    sp_heightfield field;
    sp_vec3 eye;     /* as (column, value, row) */
    sp_vec3 squares; /* of the scale's parts; 0 in an orthographic view, where all is 1 away */
    float min_distance_squared;
    float unit_error_range; /* the distance at which an error of 1 covers the pixels allowed */
    bool fixed;             /* every patch is to be of `level` */
    uint32_t level;
    float tie_step;     /* TIE_STEP under a budget, and otherwise 0 */
    uint32_t max_count; /* the walk may stop once it has more patches */
} patch_selector;

/* Four columns or rows of nodes in a line. */
typedef struct node_line {
    uint32_t indices[4];
    float phases[4]; /* each index, modulo 4 */
    float gaps[4];   /* squared, between the eye and the three nodes around each */
} node_line;

/* From `first` - 1 on. Beyond the map the last node is repeated, which changes no minimum. */
SP_INLINE node_line measure_node_line(float eye, float weight, uint32_t first, uint32_t count,
                                      float cells)
{
    node_line line = {.indices = {first - (first > 0), first, sp_min_u32(first + 1, count - 1),
                                  sp_min_u32(first + 2, count - 1)}};
    float starts[4];
    SP_UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        starts[i] = (float)(int32_t)line.indices[i] * cells;
        line.phases[i] = (float)(int32_t)(line.indices[i] % 4);
    }
    for (uint32_t i = 0; i < 4; i += SP_FLOATS_AT_ONCE) {
        sp_floats start = sp_floats_gather(&starts[i]);
        sp_floats gap = sp_floats_gap_squared(eye, start - cells, start + 2 * cells);
        SP_FLOATS(store)(&line.gaps[i], weight * gap);
    }
    return line;
}

/* The morph factors of four siblings, from `first` on, and of the twelve nodes around them. With no
 * error, the quotient is a NaN or infinite, and gives 0. */
static void compute_morphs(const patch_selector *selector, sp_quad first, float morph[4][4])
{
    const sp_heightfield *field = &selector->field;
    float cells = (float)sp_quad_cells(first.level);
    node_line across = measure_node_line(selector->eye.x, selector->squares.x, first.x,
                                         sp_quads_across(field->last_column, first.level), cells);
    node_line down = measure_node_line(selector->eye.z, selector->squares.z, first.z,
                                       sp_quads_across(field->last_row, first.level), cells);
    const float growth = SP_DISK_TERRAIN_ERROR_GROWTH;
    for (uint32_t j = 0; j < 4; j++) {
        const sp_disk_terrain_node *row =
            &field->nodes[sp_heightfield_index(field, (sp_quad){first.level, 0, down.indices[j]})];
        float lows[4];
        float highs[4];
        float errors[4];
        SP_UNROLL
        for (uint32_t i = 0; i < 4; i++) {
            lows[i] = row[across.indices[i]].around_low;
            highs[i] = row[across.indices[i]].around_high;
            errors[i] = row[across.indices[i]].error;
        }
        for (uint32_t i = 0; i < 4; i += SP_FLOATS_AT_ONCE) {
            sp_floats above = sp_floats_gap_squared(selector->eye.y, sp_floats_gather(&lows[i]),
                                                    sp_floats_gather(&highs[i]));
            sp_floats distance =
                SP_FLOATS(sqrt)(SP_FLOATS(load)(&across.gaps[i]) + down.gaps[j] +
                                selector->squares.y * above + selector->min_distance_squared);
            sp_floats error = sp_floats_gather(&errors[i]);
            if (selector->tie_step > 0)
                error *= 1 - selector->tie_step *
                                 (sp_floats_gather(&across.phases[i]) + down.phases[j] * 4);
            sp_floats steps = (growth - distance / (error * selector->unit_error_range)) *
                              (MORPH_STEPS / (growth - 1));
            steps = SP_FLOATS(min)(SP_FLOATS(max)(steps, SP_FLOATS(splat)(0)),
                                   SP_FLOATS(splat)(MORPH_STEPS));
            SP_FLOATS(store)(&morph[j][i], SP_FLOATS(truncate)(steps) / (float)MORPH_STEPS);
        }
    }
}

/* The lesser of the gaps that measure_node_line finds for `first` and the next node, unweighted. */
SP_INLINE float pair_gap_squared(float eye, uint32_t first, float cells)
{
    float start = (float)first * cells;
    float gap = sp_max(sp_max(start - cells - eye, eye - (start + 3 * cells)), 0);
    return gap * gap;
}

/* A quick test that most siblings pass: their largest error would not split a node as
 * near as the nearest of them, even if it were level with the eye. */
SP_INLINE bool are_surely_unsplit(const patch_selector *selector, sp_quad first)
{
    const sp_heightfield *field = &selector->field;
    sp_quad last = {first.level, first.x + 1, first.z + 1};
    if (!sp_heightfield_has(field, last))
        return false;
    const sp_disk_terrain_node *upper = &field->nodes[sp_heightfield_index(field, first)];
    const sp_disk_terrain_node *lower = &field->nodes[sp_heightfield_index(field, last) - 1];
    float error =
        sp_max(sp_max(upper[0].error, upper[1].error), sp_max(lower[0].error, lower[1].error));
    float splits_at = SP_DISK_TERRAIN_ERROR_GROWTH * selector->unit_error_range * error;
    float cells = (float)sp_quad_cells(first.level);
    return selector->squares.x * pair_gap_squared(selector->eye.x, first.x, cells) +
               selector->squares.z * pair_gap_squared(selector->eye.z, first.z, cells) >
           splits_at * splits_at;
}

/* The children of a split node, which are visited the nearest first. */
typedef struct siblings {
    sp_quad first;
    uint32_t planes;  /* those that cut their parent */
    uint32_t nearest; /* as sp_quad_child counts */
    uint32_t visited;
    float detail[3][3]; /* at their corners */
    float morph[4][4];  /* from compute_morphs, if one of them is split; unset at level 0 */
} siblings;

SP_INLINE void find_morphs(const patch_selector *selector, siblings *group)
{
    if (selector->fixed)
        for (uint32_t i = 0; i < 16; i++)
            group->morph[i / 4][i % 4] = group->first.level > selector->level ? 1 : 0;
    else if (are_surely_unsplit(selector, group->first))
        memset(group->morph, 0, sizeof group->morph);
    else
        compute_morphs(selector, group->first, group->morph);
}

/* Splits the sibling in column `i` and row `j` of `group`. */
static void split_patch(const patch_selector *selector, const siblings *group, uint32_t i,
                        uint32_t j, uint32_t planes, siblings *children)
{
    const float(*around)[4] = group->morph;
    SP_UNROLL
    for (uint32_t z = 0; z < 3; z++) {
        SP_UNROLL
        for (uint32_t x = 0; x < 3; x++)
            children->detail[z][x] = sp_min(sp_min(around[j + 1][i + 1], around[j + 1][i + x]),
                                            sp_min(around[j + z][i + 1], around[j + z][i + x]));
    }
    sp_quad first = {group->first.level - 1, 2 * (group->first.x + i), 2 * (group->first.z + j)};
    uint32_t cells = sp_quad_cells(first.level);
    children->first = first;
    children->planes = planes;
    children->nearest = (selector->eye.x > (float)((first.x + 1) * cells) ? 1u : 0u) |
                        (selector->eye.z > (float)((first.z + 1) * cells) ? 2u : 0u);
    children->visited = 0;
    if (first.level > 0)
        find_morphs(selector, children);
}

SP_INLINE sp_terrain_patch make_patch(const siblings *group, uint32_t i, uint32_t j)
{
    uint32_t cells = sp_quad_cells(group->first.level);
    const float *upper = &group->detail[j][i];
    const float *lower = &group->detail[j + 1][i];
    return (sp_terrain_patch){(group->first.x + i) * cells,
                              (group->first.z + j) * cells,
                              group->first.level,
                              0,
                              {upper[0], upper[1], lower[0], lower[1]}};
}

/* Whether all four are to be drawn as they are, as most siblings are. */
static bool are_all_patches(const sp_heightfield *field, const siblings *group)
{
    sp_quad last = {group->first.level, group->first.x + 1, group->first.z + 1};
    const float(*morphs)[4] = group->morph;
    return !group->planes && sp_heightfield_has(field, last) &&
           (last.level == 0 || morphs[1][1] + morphs[1][2] + morphs[2][1] + morphs[2][2] == 0);
}

/* Returns the number of patches, and lists as many as fit. */
static uint32_t select_patches(const patch_selector *selector, const sp_frustum *frustum,
                               sp_terrain_patch *patches, uint32_t capacity)
{
    const sp_heightfield *field = &selector->field;
    siblings stack[SP_TERRAIN_MAX_LEVELS];
    /* The root's siblings are off the map. */
    stack[0] = (siblings){.first = {field->level_count - 1, 0, 0},
                          .planes = sp_frustum_mask(frustum),
                          .detail = {{1, 1}, {1, 1}}};
    find_morphs(selector, stack);
    uint32_t count = 0;
    for (siblings *group = stack; group > stack || group->visited < 4;) {
        if (group->visited == 4) {
            if (count > selector->max_count)
                break;
            group--;
            continue;
        }
        uint32_t index = group->visited++ ^ group->nearest;
        uint32_t i = index & 1;
        uint32_t j = index >> 1;
        sp_quad quad = {group->first.level, group->first.x + i, group->first.z + j};
        uint32_t planes = group->planes;
        if (!sp_heightfield_has(field, quad) ||
            (planes && sp_frustum_excludes(frustum, sp_heightfield_box(field, quad), &planes)))
            continue;
        if (quad.level == 0 || group->morph[j + 1][i + 1] == 0) {
            if (count++ < capacity)
                patches[count - 1] = make_patch(group, i, j);
            continue;
        }
        siblings *children = group + 1;
        split_patch(selector, group, i, j, planes, children);
        if (count + 4 > capacity || !are_all_patches(field, children)) {
            group = children;
            continue;
        }
        SP_UNROLL
        for (uint32_t order = 0; order < 4; order++)
            patches[count++] = make_patch(children, (order ^ children->nearest) & 1,
                                          (order ^ children->nearest) >> 1);
    }
    return count;
}

static void init_selector(patch_selector *selector, const sp_view *view, const sp_lod_view *wanted)
{
    sp_lod_view lod = sp_lod_view_resolve(wanted);
    sp_vec3 scale = sp_v3_load(selector->field.record->scale);
    sp_vec3 offset =
        sp_v3_sub(wanted ? lod.eye : view->eye, sp_v3_load(selector->field.record->corner));
    selector->min_distance_squared = lod.orthographic ? 1 : 0;
    selector->eye = sp_v3(offset.x / scale.x, offset.y / scale.y, offset.z / scale.z);
    selector->squares = lod.orthographic ? sp_v3_splat(0) : sp_v3_mul(scale, scale);
    selector->fixed = lod.forced_level != SP_NONE || lod.pixel_error == 0;
    selector->level = lod.forced_level != SP_NONE ? lod.forced_level : 0;
    selector->unit_error_range = selector->fixed ? 0 : scale.y * lod.pixel_scale / lod.pixel_error;
    selector->tie_step = 0;
    selector->max_count = UINT32_MAX;
}

/* Finds the longest range at which the patches fit. Positive floats are ordered as their bits. */
static void fit_budget(patch_selector *selector, const sp_frustum *frustum, uint32_t triangle_count)
{
    enum { PATCH_TRIANGLES = 2 * SP_TERRAIN_PATCH_CELLS * SP_TERRAIN_PATCH_CELLS };
    selector->fixed = false;
    selector->tie_step = TIE_STEP;
    selector->max_count = sp_max_u32(triangle_count / PATCH_TRIANGLES, 1);
    /* At no distance at all, the nodes around the eye would split at any range. */
    selector->min_distance_squared += selector->squares.x;
    union {
        float range;
        uint32_t bits;
    } fits = {0x1p-80f}, trial;
    for (uint32_t step = 1u << 29; step >= 16; step /= 2) {
        trial.bits = fits.bits + step;
        selector->unit_error_range = trial.range;
        if (select_patches(selector, frustum, NULL, 0) <= selector->max_count)
            fits = trial;
    }
    selector->unit_error_range = fits.range;
}

sp_status sp_terrain_select(const sp_pack *pack, const sp_view *view,
                            const sp_cull_options *options, sp_terrain_patch *patches,
                            uint32_t capacity, uint32_t *count)
{
    patch_selector selector;
    sp_cull_options resolved;
    sp_frustum frustum;
    *count = 0;
    sp_status status = sp_frustum_make(view, options, &resolved, &frustum);
    if (status == SP_OK)
        status = sp_heightfield_open(pack, &selector.field);
    if (status != SP_OK)
        return status == SP_ERR_MISSING ? SP_OK : status;
    const sp_disk_traits *traits = SP_AT(pack, TRAITS, selector.field.record->traits);
    if (!traits)
        return SP_ERR_CORRUPT;
    if ((traits->flags & resolved.traits) != resolved.traits)
        return SP_OK;

    init_selector(&selector, view, resolved.lod);
    if (resolved.terrain_triangles > 0)
        fit_budget(&selector, &frustum, resolved.terrain_triangles);
    *count = select_patches(&selector, &frustum, patches, capacity);
    return *count > capacity ? SP_ERR_FULL : SP_OK;
}
