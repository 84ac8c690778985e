/* Sample relocation: pushes texel samples out of solids before any light is traced.
 *
 * A texel that is partly under a crate or a wall is still seen, so its sample must not stay in the
 * dark there: it moves to the nearest way out. A sample under a decal or a coincident face moves on
 * top of that. Last, the distance to whatever stands near says how widely paths may start. */
#include "tools/scenec/light/atlas.h"

#include "tools/common/base/jobs.h"

/* In texels. High enough to see over the ridges of a curved chart. */
#define EYE_HEIGHT 0.2f

/* A parallel face within this many texels, and this many metres, is lying on the surface. */
#define COVER_TEXELS 0.15f
#define COVER_METRES 0.03f
#define PARALLEL_COSINE 0.98f
#define MAX_COVERS 4

/* In steps. A diamond of this radius has the area of a texel. */
#define FULL_JITTER 0.7f

/* In steps: how far beyond a solid's side a sample is put. */
#define EXIT_MARGIN 0.08f

static bool is_parallel(const sp_tracer *tracer, const sp_hit *hit, sp_vec3 normal)
{
    sp_vec3 corners[3];
    sp_vec3 cross = sp_hit_corners(&tracer->surfaces, hit, corners);
    return fabsf(sp_v3_dot(sp_v3_normalize(cross), normal)) > PARALLEL_COSINE;
}

/* Climbs on to any covers, and keeps the rise and the eye below whatever else is overhead. */
static void settle_height(const sp_tracer *tracer, sp_texel_sample *sample)
{
    float size = sp_sample_size(sample);
    float offset = sp_ray_offset(&tracer->surfaces, sample->position);
    float depth = sp_min(COVER_TEXELS * size, COVER_METRES);
    sample->eye_height = sp_max(EYE_HEIGHT * size, sample->rise);
    for (int i = 0; i < MAX_COVERS; i++) {
        sp_vec3 start = sp_v3_add_scaled(sample->position, sample->face, offset);
        sp_hit hit = sp_find_solid(tracer, start, sample->face, 2 * sample->eye_height);
        if (hit.triangle == SP_NONE)
            break;
        if (i + 1 == MAX_COVERS || hit.distance > depth ||
            !is_parallel(tracer, &hit, sample->face)) {
            sample->eye_height = hit.distance / 2;
            break;
        }
        sample->position = sp_v3_add_scaled(start, sample->face, hit.distance);
        depth -= hit.distance;
    }
    sample->rise = sp_min(sample->rise, sample->eye_height) + offset;
    sample->eye_height += offset;
}

static bool is_clear(const sp_tracer *tracer, const sp_texel_sample *sample)
{
    sp_vec3 eye = sp_sample_eye(sample);
    for (int axis = 0; axis < 2; axis++) {
        if (!sp_is_in_sight(tracer, sp_v3_add_scaled(eye, sample->steps[axis], -SP_SAMPLE_REACH),
                            sp_v3_add_scaled(eye, sample->steps[axis], SP_SAMPLE_REACH)))
            return false;
    }
    return true;
}

/* Whether the sample's own surface goes on at `point`. Beyond the end of a floor may lie daylight
 * that no part of the floor sees. */
static bool has_own_ground(const sp_texel_samples *samples, uint32_t index, sp_vec3 point)
{
    const sp_texel_sample *sample = &samples->list.items[index];
    sp_face_point on_face;
    return (sample->flags & (SP_SAMPLE_VERTEX | SP_SAMPLE_TERRAIN)) ||
           sp_atlas_project(samples->tracer, point, sample->face, sp_sample_size(sample) / 2,
                            &on_face);
}

/* A back is a way out, unless a front lies in the same place: that is a wall of no thickness. */
static bool is_way_out(const sp_tracer *tracer, sp_vec3 eye, sp_vec3 direction, const sp_hit *hit)
{
    sp_query_options fronts = tracer->solids;
    fronts.flags |= SP_QUERY_SKIP_BACKS;
    sp_ray ray = {eye, direction, hit->distance + sp_ray_offset(&tracer->surfaces, eye), 0};
    bool blocked = false;
    return hit->back && sp_raycast_any(tracer->pack, &ray, &fronts, &blocked) == SP_OK && !blocked;
}

/* What lies around a sample, at the height of its eye. */
typedef struct surroundings {
    float nearest;    /* in steps */
    sp_vec3 exits[8]; /* just beyond each back that it sees, the nearest first */
    uint32_t exit_count;
} surroundings;

static surroundings look_around(const sp_tracer *tracer, const sp_texel_sample *sample)
{
    surroundings around = {.nearest = SP_SAMPLE_REACH};
    sp_vec3 eye = sp_sample_eye(sample);
    float distances[8];
    for (uint32_t i = 0; i < 8; i++) {
        /* The diagonals matter only for finding a way out. */
        if (i == 4 && around.exit_count == 0)
            break;
        sp_vec3 step = sp_sample_step(sample, i % 4);
        if (i >= 4)
            step = sp_v3_scale(sp_v3_add(step, sp_sample_step(sample, (i + 1) % 4)), FULL_JITTER);
        float length = sp_v3_length(step);
        sp_hit hit = sp_find_solid(tracer, eye, sp_v3_normalize(step), SP_SAMPLE_REACH * length);
        if (hit.triangle == SP_NONE)
            continue;
        float distance = hit.distance / length;
        around.nearest = sp_min(around.nearest, distance);
        if (!is_way_out(tracer, eye, sp_v3_normalize(step), &hit))
            continue;
        uint32_t place = around.exit_count++;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            around.exits[place] = around.exits[place - 1];
        }
        distances[place] = distance;
        around.exits[place] = sp_v3_add_scaled(sample->position, step, distance + EXIT_MARGIN);
    }
    return around;
}

static void move_out(const sp_texel_samples *samples, uint32_t index, const surroundings *around)
{
    sp_texel_sample *sample = &samples->list.items[index];
    for (uint32_t i = 0; i < around->exit_count; i++) {
        sp_texel_sample moved = *sample;
        moved.position = around->exits[i];
        if (has_own_ground(samples, index, moved.position) &&
            !sp_is_buried(samples->tracer, sp_sample_eye(&moved), sample->face)) {
            /* The way out was found at this height; lower down the solid may be wider. */
            moved.rise = moved.eye_height;
            moved.flags |= SP_SAMPLE_MOVED;
            moved.jitter = 0;
            *sample = moved;
            return;
        }
    }
}

static void relocate_block(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const sp_texel_samples *samples = context;
    const sp_tracer *tracer = samples->tracer;
    sp_interval range = sp_samples_block(samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        sp_texel_sample *sample = &samples->list.items[i];
        if (sample->flags & SP_SAMPLE_CLEAR) {
            sample->rise += sp_ray_offset(&tracer->surfaces, sample->position);
            sample->jitter = FULL_JITTER;
            continue;
        }
        settle_height(tracer, sample);
        float jitter = sample->flags & SP_SAMPLE_VERTEX ? 0 : FULL_JITTER;
        if (is_clear(tracer, sample)) {
            sample->flags |= SP_SAMPLE_CLEAR;
            sample->jitter = jitter;
            continue;
        }
        surroundings around = look_around(tracer, sample);
        sample->jitter = sp_min(jitter, FULL_JITTER * around.nearest);
        if (around.exit_count > 0 && sp_is_buried(tracer, sp_sample_eye(sample), sample->face))
            move_out(samples, i, &around);
    }
}

void sp_samples_relocate(sp_build *build, sp_texel_samples *samples)
{
    sp_jobs_run(build, "placing samples", sp_samples_block_count(samples), relocate_block, samples,
                NULL);
}
