/* What an eye may see of a world. Each sight is a promise on its own, so whatever any of them hides
 * is hidden, and leaving one out only hides less. */
#include "runtime/core/world/world_sight.h"

#include "runtime/core/base/argument_checks.h"
#include "runtime/core/base/top_k.h"

/* Relative: how far from a rotation and one scale a transform may be. It is well within the margins
 * that sights keep. */
#define SIMILARITY_TOLERANCE 1e-5f

float sp_world_remoteness(sp_box bounds, sp_vec3 eye)
{
    float width = sp_max(sp_v3_length(sp_box_extent(bounds)), FLT_MIN);
    float distance = sp_box_distance(bounds, eye);
    return distance > 0 ? distance / width : -width;
}

bool sp_world_localize_view(const sp_world_entry *entry, const sp_view *view, sp_view *local)
{
    *local = *view;
    if (entry->is_identity)
        return true;
    sp_vec3 forward = sp_transform_vector(&entry->to_pack, view->forward);
    sp_vec3 up = sp_transform_vector(&entry->to_pack, view->up);
    sp_vec3 right = sp_transform_vector(&entry->to_pack, sp_v3_cross(view->forward, view->up));
    float scale = sp_v3_length(forward);
    float side = entry->is_mirrored ? -1.0f : 1.0f;
    float edge_scale = view->orthographic ? scale : 1;
    local->eye = sp_transform_point(&entry->to_pack, view->eye);
    local->forward = sp_v3_scale(forward, 1 / scale);
    local->up = sp_v3_normalize(up);
    local->left = (entry->is_mirrored ? -view->right : view->left) * edge_scale;
    local->right = (entry->is_mirrored ? -view->left : view->right) * edge_scale;
    local->bottom *= edge_scale;
    local->top *= edge_scale;
    local->near_distance *= scale;
    local->far_distance *= scale;
    float error = sp_v3_distance(right, sp_v3_scale(sp_v3_cross(forward, local->up), side)) +
                  fabsf(sp_v3_length(up) - scale) + fabsf(sp_v3_dot(forward, local->up));
    return error <= SIMILARITY_TOLERANCE * scale;
}

/* ---- Making a sight ---- */

typedef struct sight_pick {
    float remoteness;
    uint32_t index;
} sight_pick;

static bool is_less_remote(const void *left, const void *right)
{
    const sight_pick *a = left;
    const sight_pick *b = right;
    return a->remoteness != b->remoteness ? a->remoteness < b->remoteness : a->index < b->index;
}

static size_t sight_stride(const sp_world *world)
{
    return (world->sight_size + 15) / 16 * 16;
}

size_t sp_world_sight_size(const sp_world *world)
{
    uint64_t size = sizeof(sp_world_sight) + SP_WORLD_SIGHTS * (uint64_t)sight_stride(world);
    return size < SIZE_MAX ? (size_t)size : SIZE_MAX;
}

sp_world_sight *sp_world_sight_make(const sp_world *world, sp_vec3 eye, const sp_view *view,
                                    const sp_frustum *frustum, uint32_t methods, uint32_t traits,
                                    void *memory)
{
    sp_world_sight *made = memory;
    made->count = 0;
    if (!(methods & (SP_CULL_PVS | SP_CULL_PORTALS | SP_CULL_OCCLUSION)))
        return made;
    sight_pick picks[SP_WORLD_SIGHTS];
    sp_top_k best = {picks, sizeof *picks, is_less_remote, SP_WORLD_SIGHTS, 0};
    const sp_box everywhere = {sp_v3_splat(-INFINITY), sp_v3_splat(INFINITY)};
    const uint32_t mask = SP_WORLD_HIDES | SP_TRAIT_OCCLUDE | (traits & SP_WORLD_TRAITS);
    uint32_t cursor = SP_NONE;
    for (uint32_t i; (i = sp_rtree_next(&world->tree, everywhere, mask, &cursor)) != SP_NONE;) {
        sp_box bounds = sp_rtree_item_box(&world->tree, i);
        uint32_t planes = frustum ? sp_frustum_mask(frustum) : 0;
        if (!planes || !sp_frustum_excludes(frustum, bounds, &planes))
            sp_top_k_offer(&best, &(sight_pick){sp_world_remoteness(bounds, eye), i});
    }

    uint32_t count = sp_top_k_sort(&best);
    for (uint32_t i = 0; i < count && (i == 0 || picks[i].remoteness < 1); i++) {
        const sp_world_entry *entry = &world->entries[picks[i].index];
        char *room = (char *)(made + 1) + made->count * sight_stride(world);
        sp_sight *sight = NULL;
        sp_view local;
        if (!view)
            sp_sight_from_point(entry->pack, entry->state, sp_transform_point(&entry->to_pack, eye),
                                methods, room, world->sight_size, &sight);
        else if (sp_world_localize_view(entry, view, &local))
            sp_sight_from_view(entry->pack, entry->state, &local, methods, room, world->sight_size,
                               &sight);
        made->entries[made->count] = entry;
        made->sights[made->count] = sight;
        made->count += sight != NULL;
    }
    return made;
}

sp_status sp_world_sight_from_view(const sp_world *world, const sp_view *view, uint32_t methods,
                                   void *memory, size_t size, sp_world_sight **sight)
{
    *sight = NULL;
    sp_cull_options options;
    sp_frustum frustum;
    if (sp_frustum_make(view, NULL, &options, &frustum) != SP_OK)
        return SP_ERR_VIEW;
    if (!sp_memory_suits(memory, size, sp_world_sight_size(world)))
        return SP_ERR_MEMORY;
    *sight = sp_world_sight_make(world, view->eye, view, &frustum, methods, SP_TRAIT_DRAW, memory);
    return SP_OK;
}

sp_status sp_world_sight_from_point(const sp_world *world, sp_vec3 eye, uint32_t methods,
                                    void *memory, size_t size, sp_world_sight **sight)
{
    *sight = NULL;
    if (!sp_v3_finite(eye))
        return SP_ERR_VIEW;
    if (!sp_memory_suits(memory, size, sp_world_sight_size(world)))
        return SP_ERR_MEMORY;
    *sight = sp_world_sight_make(world, eye, NULL, NULL, methods, SP_TRAIT_DRAW, memory);
    return SP_OK;
}

/* ---- Questions ---- */

uint32_t sp_world_sight_hides_box(const sp_world_sight *sight, sp_box box)
{
    uint32_t method = 0;
    for (uint32_t i = 0; i < sight->count && !method; i++) {
        const sp_world_entry *entry = sight->entries[i];
        method = sp_sight_hides_box(
            sight->sights[i], entry->is_identity ? box : sp_transform_box(&entry->to_pack, box));
    }
    return method;
}

bool sp_world_sight_sees_box(const sp_world_sight *sight, sp_box box)
{
    return sp_world_sight_hides_box(sight, box) == 0;
}

sp_status sp_world_can_see(const sp_world *world, sp_vec3 eye, sp_box box, void *scratch,
                           size_t scratch_size, bool *seen)
{
    *seen = true;
    if (!sp_v3_finite(eye) || sp_box_is_empty(box))
        return sp_v3_finite(eye) ? SP_ERR_SHAPE : SP_ERR_VIEW;
    if (!sp_memory_suits(scratch, scratch_size, sp_world_sight_size(world)))
        return SP_ERR_MEMORY;
    const sp_box between = sp_box_add_point(box, eye);
    const uint32_t mask = SP_WORLD_HIDES | SP_TRAIT_OCCLUDE | SP_TRAIT_DRAW;
    uint32_t cursor = SP_NONE;
    for (uint32_t i;
         *seen && (i = sp_rtree_next(&world->tree, between, mask, &cursor)) != SP_NONE;) {
        const sp_world_entry *entry = &world->entries[i];
        sp_can_see(entry->pack, entry->state, sp_transform_point(&entry->to_pack, eye),
                   sp_transform_box(&entry->to_pack, box), scratch, scratch_size, seen);
    }
    return SP_OK;
}
