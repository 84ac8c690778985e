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

/* Openness is rounded up to a whole number of these, which a patch interpolates exactly. */
#define OPENNESS_STEPS 1024

typedef struct patch_selector {
    sp_field field;
    sp_lod_view lod;
    float reach; /* the distance at which an error of 1 covers the pixels allowed */
} patch_selector;

static float openness_of(const patch_selector *selector, sp_quad quad)
{
    const sp_field *field = &selector->field;
    const sp_lod_view *lod = &selector->lod;
    if (!sp_field_has(field, quad))
        return 1;
    if (lod->forced_level != SP_NONE || lod->pixel_error == 0)
        return lod->forced_level == SP_NONE || quad.level > lod->forced_level ? 1 : 0;
    float full = field->nodes[sp_field_index(field, quad)].error * selector->reach;
    float distance =
        lod->orthographic ? 1 : sp_box_distance(sp_field_box(field, quad, true), lod->eye);
    if (!(distance < SP_DISK_TERRAIN_ERROR_GROWTH * full))
        return 0;
    float closed = sp_clamp((distance / full - 1) / (SP_DISK_TERRAIN_ERROR_GROWTH - 1), 0, 1);
    return 1 - (float)(uint32_t)(closed * (OPENNESS_STEPS - 1)) / OPENNESS_STEPS;
}

/* The detail at the three by three corners of an open node's children. */
static void find_child_detail(const patch_selector *selector, sp_quad quad, float own,
                              float detail[3][3])
{
    float around[3][3];
    for (uint32_t j = 0; j < 3; j++)
        for (uint32_t i = 0; i < 3; i++)
            around[j][i] =
                i == 1 && j == 1
                    ? own
                    : openness_of(selector, (sp_quad){quad.level, quad.x + i - 1, quad.z + j - 1});
    for (uint32_t j = 0; j < 3; j++)
        for (uint32_t i = 0; i < 3; i++)
            detail[j][i] = sp_min(sp_min(own, around[j][i]), sp_min(around[j][1], around[1][i]));
}

/* A node that is in view. */
typedef struct waiting_patch {
    sp_quad quad;
    uint32_t planes; /* those that cut it */
    float detail[4];
} waiting_patch;

/* Stacks the children that are in view, the farthest deepest, and counts them. */
static size_t stack_children(const patch_selector *selector, const sp_frustum *frustum,
                             waiting_patch parent, float openness, waiting_patch *top)
{
    const sp_field *field = &selector->field;
    float detail[3][3];
    find_child_detail(selector, parent.quad, openness, detail);
    uint32_t half = sp_quad_cells(parent.quad.level - 1);
    sp_vec3 middle =
        sp_field_place(field, (2 * parent.quad.x + 1) * half, 0, (2 * parent.quad.z + 1) * half);
    uint32_t nearest =
        (frustum->eye.x > middle.x ? 1u : 0u) | (frustum->eye.z > middle.z ? 2u : 0u);
    size_t count = 0;
    for (uint32_t order = 4; order-- > 0;) {
        uint32_t i = (order ^ nearest) & 1;
        uint32_t j = (order ^ nearest) >> 1;
        waiting_patch child = {
            sp_quad_child(parent.quad, order ^ nearest),
            parent.planes,
            {detail[j][i], detail[j][i + 1], detail[j + 1][i], detail[j + 1][i + 1]}};
        if (sp_field_has(field, child.quad) &&
            !(child.planes &&
              sp_frustum_excludes(frustum, sp_field_box(field, child.quad, false), &child.planes)))
            top[count++] = child;
    }
    return count;
}

static uint32_t select_patches(const patch_selector *selector, const sp_frustum *frustum,
                               sp_terrain_patch *patches, uint32_t capacity)
{
    waiting_patch stack[3 * SP_TERRAIN_MAX_LEVELS + 1];
    stack[0] = (waiting_patch){
        {selector->field.level_count - 1, 0, 0}, sp_frustum_mask(frustum), {1, 1, 1, 1}};
    if (sp_frustum_excludes(frustum, sp_field_box(&selector->field, stack[0].quad, false),
                            &stack[0].planes))
        return 0;
    uint32_t count = 0;
    for (size_t waiting_count = 1; waiting_count > 0;) {
        waiting_patch next = stack[--waiting_count];
        float openness = next.quad.level > 0 ? openness_of(selector, next.quad) : 0;
        if (openness > 0) {
            waiting_count +=
                stack_children(selector, frustum, next, openness, stack + waiting_count);
        } else if (count++ < capacity) {
            uint32_t cells = sp_quad_cells(next.quad.level);
            patches[count - 1] = (sp_terrain_patch){.column = next.quad.x * cells,
                                                    .row = next.quad.z * cells,
                                                    .level = next.quad.level};
            memcpy(patches[count - 1].detail, next.detail, sizeof next.detail);
        }
    }
    return count;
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

    selector.lod = sp_lod_view_resolve(resolved.lod);
    selector.reach =
        selector.field.record->scale[1] * selector.lod.pixel_scale / selector.lod.pixel_error;
    *count = select_patches(&selector, &frustum, patches, capacity);
    return *count > capacity ? SP_ERR_FULL : SP_OK;
}
