/* Cutting static levels from a patch's steps, and measuring their error.
 *
 * The surface error is the larger of two sampled distances: from every level-0 point that has gone
 * to the level, and from every moved triangle to level 0. A triangle strays furthest at its centre
 * or the middle of its longest edge, and is sampled half way between them. */
#include "tools/lodgen/levels.h"

#include "tools/lodgen/proximity.h"

/* A speck that vanishes may be far from any other surface, but what the eye misses is only its own
 * size, which the estimate has. So the visible error follows the measured one only this far. */
#define MAX_VISIBLE_OVER_ESTIMATE 3.0f

static sp_proximity surface_of(const sp_patch *patch, const sp_patch_state *state, sp_arena *arena)
{
    sp_proximity_triangle *triangles = SP_NEW(arena, sp_proximity_triangle, patch->triangle_count);
    uint32_t count = 0;
    for (uint32_t t = 0; t < patch->triangle_count; t++)
        if (!state->gone[t])
            sp_patch_triangle(patch, state->corners, t, triangles[count++].corners);
    return sp_proximity_new(triangles, count, arena);
}

static float reach_of_lost_points(const sp_patch *patch, const sp_patch_state *state, float reach,
                                  sp_arena *scratch)
{
    const sp_patch_vertex *vertices = patch->vertices.items;
    bool *done = SP_NEW(scratch, bool, patch->point_count);
    for (uint32_t corner = 0; corner < 3 * patch->triangle_count; corner++)
        done[vertices[state->corners[corner]].point] |= !state->gone[corner / 3];

    sp_proximity level = surface_of(patch, state, scratch);
    for (uint32_t corner = 0; corner < 3 * patch->triangle_count; corner++) {
        const sp_patch_vertex *vertex = &vertices[patch->corners[corner]];
        if (!done[vertex->point])
            reach = sp_proximity_reach(&level, vertex->position, reach);
        done[vertex->point] = true;
    }
    return reach;
}

static float reach_of_moved_triangles(const sp_patch *patch, const sp_patch_state *state,
                                      sp_proximity *original, float reach)
{
    for (uint32_t t = 0; t < patch->triangle_count; t++) {
        if (state->gone[t] ||
            memcmp(state->corners + 3 * t, patch->corners + 3 * t, sizeof(sp_disk_corners)) == 0)
            continue;
        sp_vec3 corners[3];
        sp_patch_triangle(patch, state->corners, t, corners);
        float lengths[3];
        for (int k = 0; k < 3; k++)
            lengths[k] = sp_v3_distance(corners[(k + 1) % 3], corners[(k + 2) % 3]);
        int apex = sp_v3_largest_axis(sp_v3_load(lengths));
        sp_vec3 middle = sp_v3_lerp(corners[(apex + 1) % 3], corners[(apex + 2) % 3], 0.5f);
        reach = sp_proximity_reach(original, sp_v3_lerp(middle, corners[apex], 1.0f / 6), reach);
    }
    return reach;
}

static void build_level(const sp_patch *patch, const sp_patch_state *state, sp_built_level *level,
                        sp_arena *arena, sp_arena *scratch)
{
    sp_level_triangle *triangles = SP_NEW(scratch, sp_level_triangle, patch->triangle_count);
    uint32_t count = 0;
    for (uint32_t t = 0; t < patch->triangle_count; t++) {
        if (state->gone[t])
            continue;
        const uint32_t *corners = state->corners + 3 * t;
        triangles[count++] =
            (sp_level_triangle){{{corners[0], corners[1], corners[2]}},
                                patch->traits[t],
                                SP_ARRAY(patch->pack, TRIANGLES)[patch->triangles[t]].node};
    }
    const uint32_t *used =
        sp_level_build(triangles, count, (uint32_t)patch->vertices.count, level, arena, scratch);
    for (uint32_t i = 0; i < level->vertex_count; i++)
        level->vertices[i] = sp_patch_vertex_values(patch, used[i]);
}

sp_built_level *sp_patch_levels(const sp_patch *patch, const uint32_t *steps, uint32_t count,
                                sp_arena *arena, sp_arena *scratch)
{
    sp_built_level *levels = SP_NEW(arena, sp_built_level, count);
    sp_disk_lod_level finer = {.triangle_count = patch->triangle_count};
    sp_patch_state state = sp_patch_start(patch, scratch);
    sp_proximity original = {0};
    if (count > 0 && steps[count - 1] > 0)
        original = surface_of(patch, &state, scratch);

    for (uint32_t i = 0; i < count; i++) {
        sp_disk_lod_level *record = &levels[i].record;
        if (steps[i] == state.step) {
            *record = finer;
            continue;
        }
        sp_arena_mark mark = sp_arena_save(scratch);
        sp_patch_advance(patch, &state, steps[i]);
        build_level(patch, &state, &levels[i], arena, scratch);

        float estimate = patch->steps.items[state.step].estimate;
        float reach = reach_of_lost_points(patch, &state, finer.surface_error, scratch);
        record->surface_error = reach_of_moved_triangles(patch, &state, &original, reach);
        record->visible_error =
            sp_clamp(record->surface_error, estimate, MAX_VISIBLE_OVER_ESTIMATE * estimate);
        record->same_as = i + 1;
        finer = *record;
        sp_arena_rewind(scratch, mark);
    }
    return levels;
}
