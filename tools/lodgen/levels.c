/* Cutting static levels from a collapse log, and measuring their error.
 *
 * The surface error is a sampled symmetric Hausdorff distance (Cignoni, Rocchini and Scopigno 1998,
 * "Metro"): from every removed point to the level, and from every moved triangle to level 0. A
 * triangle strays furthest at its centre or the middle of its longest edge, and is sampled half way
 * between them. */
#include "tools/lodgen/levels.h"

#include "tools/lodgen/buried.h"
#include "tools/lodgen/proximity.h"

/* The visible error is the log's estimate, raised where the level's triangles are measured to have
 * strayed further. Removed points play no part: a speck may vanish far from any other surface, but
 * the eye misses only its own size. An enlarged leaf strays harmlessly, hence a bound. */
#define MAX_VISIBLE_OVER_ESTIMATE 3.0f

static sp_proximity surface_of(const sp_collapse_log *log, const sp_log_state *state,
                               sp_arena *arena)
{
    sp_proximity_triangle *triangles = SP_NEW(arena, sp_proximity_triangle, log->triangle_count);
    uint32_t count = 0;
    for (uint32_t t = 0; t < log->triangle_count; t++)
        if (!state->gone[t])
            sp_log_triangle(log, state->corners, t, triangles[count++].corners);
    return sp_proximity_new(triangles, count, arena);
}

static float distance_of_lost_points(const sp_collapse_log *log, const sp_log_state *state,
                                     float distance, sp_arena *scratch)
{
    const sp_log_vertex *vertices = log->vertices.items;
    bool *done = SP_NEW(scratch, bool, log->point_count);
    for (uint32_t corner = 0; corner < 3 * log->triangle_count; corner++)
        done[vertices[state->corners[corner]].point] |= !state->gone[corner / 3];

    sp_proximity level = surface_of(log, state, scratch);
    for (uint32_t corner = 0; corner < 3 * log->triangle_count; corner++) {
        const sp_log_vertex *vertex = &vertices[log->corners[corner]];
        if (!done[vertex->point])
            distance = sp_proximity_max_distance(&level, vertex->position, distance);
        done[vertex->point] = true;
    }
    return distance;
}

static float distance_of_moved_triangles(const sp_collapse_log *log, const sp_log_state *state,
                                         sp_proximity *original, float distance)
{
    for (uint32_t t = 0; t < log->triangle_count; t++) {
        if (state->gone[t] ||
            memcmp(state->corners + 3 * t, log->corners + 3 * t, sizeof(sp_disk_corners)) == 0)
            continue;
        sp_vec3 corners[3];
        sp_log_triangle(log, state->corners, t, corners);
        float lengths[3];
        for (int k = 0; k < 3; k++)
            lengths[k] = sp_v3_distance(corners[(k + 1) % 3], corners[(k + 2) % 3]);
        int apex = sp_v3_largest_axis(sp_v3_load(lengths));
        sp_vec3 middle = sp_v3_lerp(corners[(apex + 1) % 3], corners[(apex + 2) % 3], 0.5f);
        distance = sp_proximity_max_distance(original, sp_v3_lerp(middle, corners[apex], 1.0f / 6),
                                             distance);
    }
    return distance;
}

static void build_level(const sp_collapse_log *log, sp_placements placements,
                        const sp_log_state *state, sp_built_level *level, sp_arena *arena,
                        sp_arena *scratch)
{
    sp_level_triangle *triangles = SP_NEW(scratch, sp_level_triangle, log->triangle_count);
    sp_relit relit =
        sp_relight_buried(log, state, placements, level->record.visible_error, scratch);
    uint32_t count = 0;
    for (uint32_t t = 0; t < log->triangle_count; t++) {
        if (state->gone[t])
            continue;
        const uint32_t *corners = relit.corners + 3 * t;
        triangles[count++] =
            (sp_level_triangle){{{corners[0], corners[1], corners[2]}},
                                log->traits[t],
                                SP_ARRAY(log->pack, TRIANGLES)[log->triangles[t]].node};
    }
    uint32_t own_count = (uint32_t)log->vertices.count;
    const uint32_t *used =
        sp_level_build(triangles, count, own_count + relit.vertex_count, level, arena, scratch);
    for (uint32_t i = 0; i < level->vertex_count; i++)
        level->vertices[i] = used[i] < own_count ? sp_log_vertex_values(log, used[i])
                                                 : relit.vertices[used[i] - own_count];
}

/* Measures a log at steps that do not fall. */
typedef struct gauge {
    const sp_collapse_log *log;
    sp_log_state state;
    sp_proximity original;
    float strayed; /* the furthest that a moved triangle has been from the original */
    sp_disk_lod_level record;
} gauge;

static gauge start_gauge(const sp_collapse_log *log, uint32_t last_step, sp_arena *scratch)
{
    gauge self = {log, sp_log_start(log, scratch), .record.triangle_count = log->triangle_count};
    if (last_step > 0)
        self.original = surface_of(log, &self.state, scratch);
    return self;
}

static void measure(gauge *self, uint32_t step, sp_arena *scratch)
{
    const sp_collapse_log *log = self->log;
    sp_disk_lod_level *record = &self->record;
    sp_log_advance(log, &self->state, step);
    float estimate = log->steps.items[step].estimate;
    self->strayed = distance_of_moved_triangles(log, &self->state, &self->original, self->strayed);
    record->surface_error = distance_of_lost_points(
        log, &self->state, sp_max(self->strayed, record->surface_error), scratch);
    record->visible_error =
        sp_clamp(SP_VISIBLE_SHARE * self->strayed, estimate, MAX_VISIBLE_OVER_ESTIMATE * estimate);
}

sp_disk_lod_level sp_measure_step(const sp_collapse_log *log, uint32_t step, sp_arena *scratch)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    gauge errors = start_gauge(log, step, scratch);
    if (step > 0)
        measure(&errors, step, scratch);
    sp_arena_rewind(scratch, mark);
    return errors.record;
}

sp_built_level *sp_cut_levels(const sp_collapse_log *log, sp_placements placements,
                              const uint32_t *steps, uint32_t count, sp_arena *arena,
                              sp_arena *scratch)
{
    sp_built_level *levels = SP_NEW(arena, sp_built_level, count);
    gauge errors = start_gauge(log, count > 0 ? steps[count - 1] : 0, scratch);
    for (uint32_t i = 0; i < count; i++) {
        if (steps[i] == errors.state.step) {
            levels[i].record = i > 0 ? levels[i - 1].record : errors.record;
            continue;
        }
        sp_arena_mark mark = sp_arena_save(scratch);
        measure(&errors, steps[i], scratch);
        levels[i].record = errors.record;
        levels[i].record.same_as = i + 1;
        build_level(log, placements, &errors.state, &levels[i], arena, scratch);
        sp_arena_rewind(scratch, mark);
    }
    return levels;
}
