/* Picks the patches of terrain to draw, and how far each has morphed.
 *
 * Each node has an *openness* from 0 to 1 that depends on the eye alone: it leaves 0 as the node's
 * error comes within a factor of 1.3 of the pixels allowed, and is 1 when it reaches them. An open
 * node is drawn as its children, and at each of their corners they show as much of their own
 * detail as the least open node around that corner allows. So a child has its parent's shape when
 * it appears, and keeps it along a border with a closed node: nothing pops, and nothing cracks.
 *
 * That needs every node around an open node's parent to be fully open. It is, because the compiler
 * nests the errors and the boxes: a node's error is 1.3 times that of any finer node that touches
 * it, and its distance is measured to a box that holds theirs. */
#include "runtime/core/frustum.h"
#include "runtime/core/lod.h"
#include "runtime/core/terrain.h"

/* Openness is rounded down to a whole number of these, which a patch interpolates exactly. */
#define OPENNESS_STEPS 1024

/* Distances are worked in cells and values, which saves placing every box in the world. */
typedef struct patch_selector {
    sp_field field;
    sp_vec3 eye;     /* as (column, value, row) */
    sp_vec3 squares; /* of the scale's parts; 0 in an orthographic view, where all is 1 away */
    float least_squared;
    float reach; /* the distance at which an error of 1 covers the pixels allowed */
    bool fixed;  /* every patch is to be of `level` */
    uint32_t level;
} patch_selector;

static float gap_squared(float eye, float low, float high)
{
    float gap = sp_max(sp_max(low - eye, eye - high), 0);
    return gap * gap;
}

/* From the eye to the three nodes around number `index`, along one axis, in cells. */
static float gap_to_three(float eye, uint32_t index, uint32_t level)
{
    float cells = (float)sp_quad_cells(level);
    float middle = (float)(int32_t)index * cells;
    return gap_squared(eye, middle - cells, middle + 2 * cells);
}

/* `level_squared` is the horizontal part of the squared distance. There is no branch, since at the
 * rim of a level any would be a coin toss; with no error, the quotient is a NaN or minus infinity.
 */
static inline float node_openness(const patch_selector *selector, const sp_disk_terrain_node *node,
                                  float level_squared)
{
    const float growth = SP_DISK_TERRAIN_ERROR_GROWTH;
    float above = gap_squared(selector->eye.y, node->around_low, node->around_high);
    float distance = sqrtf(level_squared + selector->squares.y * above + selector->least_squared);
    float steps =
        (growth - distance / (node->error * selector->reach)) * (OPENNESS_STEPS / (growth - 1));
    return (float)(int32_t)sp_clamp(steps, 0, OPENNESS_STEPS) / OPENNESS_STEPS;
}

static bool quad_is_open(const patch_selector *selector, sp_quad quad)
{
    if (selector->fixed || quad.level == 0)
        return quad.level > selector->level;
    float across = selector->squares.x * gap_to_three(selector->eye.x, quad.x, quad.level);
    float down = selector->squares.z * gap_to_three(selector->eye.z, quad.z, quad.level);
    return node_openness(selector, &selector->field.nodes[sp_field_index(&selector->field, quad)],
                         across + down) > 0;
}

/* The detail at the three by three corners of an open node's children. */
static void find_child_detail(const patch_selector *selector, sp_quad quad, float detail[3][3])
{
    float across[3];
    for (uint32_t i = 0; i < 3; i++)
        across[i] = selector->squares.x * gap_to_three(selector->eye.x, quad.x + i - 1, quad.level);
    float around[3][3];
    for (uint32_t j = 0; j < 3; j++) {
        float down =
            selector->squares.z * gap_to_three(selector->eye.z, quad.z + j - 1, quad.level);
        for (uint32_t i = 0; i < 3; i++) {
            sp_quad beside = {quad.level, quad.x + i - 1, quad.z + j - 1};
            around[j][i] = 1;
            if (!selector->fixed && sp_field_has(&selector->field, beside))
                around[j][i] = node_openness(
                    selector, &selector->field.nodes[sp_field_index(&selector->field, beside)],
                    across[i] + down);
        }
    }
    for (uint32_t j = 0; j < 3; j++)
        for (uint32_t i = 0; i < 3; i++)
            detail[j][i] =
                sp_min(sp_min(around[1][1], around[j][i]), sp_min(around[j][1], around[1][i]));
}

/* A node that is in view. */
typedef struct waiting_patch {
    sp_quad quad;
    uint32_t planes; /* those that cut it */
    float detail[4];
} waiting_patch;

typedef struct patch_list {
    sp_terrain_patch *patches;
    uint32_t capacity, count;
} patch_list;

static void list_patch(patch_list *list, const waiting_patch *node)
{
    if (list->count++ >= list->capacity)
        return;
    uint32_t cells = sp_quad_cells(node->quad.level);
    const float *detail = node->detail;
    list->patches[list->count - 1] =
        (sp_terrain_patch){node->quad.x * cells,
                           node->quad.z * cells,
                           node->quad.level,
                           0,
                           {detail[0], detail[1], detail[2], detail[3]}};
}

/* Stacks the children that are in view, the farthest deepest, and counts them. Those of level 0,
 * which are most, are listed at once instead. */
static size_t open_node(const patch_selector *selector, const sp_frustum *frustum,
                        waiting_patch parent, waiting_patch *top, patch_list *list)
{
    const sp_field *field = &selector->field;
    float detail[3][3];
    find_child_detail(selector, parent.quad, detail);
    bool leaves = parent.quad.level == 1;
    uint32_t half = sp_quad_cells(parent.quad.level - 1);
    uint32_t nearest = (selector->eye.x > (float)((2 * parent.quad.x + 1) * half) ? 1u : 0u) |
                       (selector->eye.z > (float)((2 * parent.quad.z + 1) * half) ? 2u : 0u);
    size_t count = 0;
    for (uint32_t order = 0; order < 4; order++) {
        uint32_t index = order ^ nearest ^ (leaves ? 0 : 3);
        uint32_t i = index & 1;
        uint32_t j = index >> 1;
        waiting_patch child = {
            sp_quad_child(parent.quad, index),
            parent.planes,
            {detail[j][i], detail[j][i + 1], detail[j + 1][i], detail[j + 1][i + 1]}};
        if (!sp_field_has(field, child.quad) ||
            (child.planes &&
             sp_frustum_excludes(frustum, sp_field_box(field, child.quad), &child.planes)))
            continue;
        if (leaves)
            list_patch(list, &child);
        else
            top[count++] = child;
    }
    return count;
}

static void select_patches(const patch_selector *selector, const sp_frustum *frustum,
                           patch_list *list)
{
    waiting_patch stack[3 * SP_TERRAIN_MAX_LEVELS + 1];
    stack[0] = (waiting_patch){
        {selector->field.level_count - 1, 0, 0}, sp_frustum_mask(frustum), {1, 1, 1, 1}};
    if (sp_frustum_excludes(frustum, sp_field_box(&selector->field, stack[0].quad),
                            &stack[0].planes))
        return;
    for (size_t count = 1; count-- > 0;) {
        if (quad_is_open(selector, stack[count].quad))
            count += open_node(selector, frustum, stack[count], stack + count, list);
        else
            list_patch(list, &stack[count]);
    }
}

static void aim_selector(patch_selector *selector, const sp_view *view, const sp_lod_view *wanted)
{
    sp_lod_view lod = sp_lod_view_resolve(wanted);
    sp_vec3 scale = sp_v3_load(selector->field.record->scale);
    sp_vec3 offset =
        sp_v3_sub(wanted ? lod.eye : view->eye, sp_v3_load(selector->field.record->corner));
    selector->least_squared = lod.orthographic ? 1 : 0;
    selector->eye = sp_v3(offset.x / scale.x, offset.y / scale.y, offset.z / scale.z);
    selector->squares = lod.orthographic ? sp_v3_splat(0) : sp_v3_mul(scale, scale);
    selector->fixed = lod.forced_level != SP_NONE || lod.pixel_error == 0;
    selector->level = lod.forced_level != SP_NONE ? lod.forced_level : 0;
    selector->reach = selector->fixed ? 0 : scale.y * lod.pixel_scale / lod.pixel_error;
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
        status = sp_field_open(pack, &selector.field);
    if (status != SP_OK)
        return status == SP_ERR_MISSING ? SP_OK : status;
    const sp_disk_traits *traits = SP_AT(pack, TRAITS, selector.field.record->traits);
    if (!traits)
        return SP_ERR_CORRUPT;
    if ((traits->flags & resolved.traits) != resolved.traits)
        return SP_OK;

    aim_selector(&selector, view, resolved.lod);
    patch_list list = {patches, capacity, 0};
    select_patches(&selector, &frustum, &list);
    *count = list.count;
    return *count > capacity ? SP_ERR_FULL : SP_OK;
}
