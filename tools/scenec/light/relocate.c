/* Sample relocation: moves texel samples to where their surface is seen, before any light is
 * traced.
 *
 * A texel that is partly under a crate or a wall is still seen, so its sample must not stay in the
 * dark there: it moves to the nearest way out. It must land on its own chart, near its own texel,
 * so it cannot end up in light that the surface never sees. A sample under a decal or a coincident
 * face moves on top of that. Last, the distance to whatever stands near says how widely paths may
 * start. */
#include "tools/scenec/light/atlas.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/light/backface_test.h"

/* In texels. High enough to see over the ridges of a curved chart. */
#define EYE_HEIGHT 0.2f

/* A parallel face within this many texels, and this many metres, is lying on the surface. */
#define COVER_TEXELS 0.15f
#define COVER_METRES 0.03f
#define PARALLEL_COSINE 0.98f
#define MAX_COVERS 3

/* Of the back-face test's rays. Even in a solid with no underside, about half meet backs. */
#define MIN_SOLID_BACKS 6u

/* In steps. A diamond of this radius has the area of a texel. */
#define FULL_JITTER 0.7f

/* In steps: how far beyond a solid's side a sample is put. */
#define EXIT_MARGIN 0.08f

/* In texels along each axis: how far a sample may be moved from its texel's centre. */
#define OWN_REACH 1.6f

/* In steps. A vertex has no chart to land on, so it must not go far enough to pass through a wall.
 */
#define MAX_VERTEX_MOVE 0.6f

static bool is_parallel(const sp_tracer *tracer, const sp_hit *hit, sp_vec3 normal)
{
    sp_vec3 corners[3];
    sp_vec3 cross = sp_hit_corners(&tracer->surfaces, hit, corners);
    return fabsf(sp_v3_dot(sp_v3_normalize(cross), normal)) > PARALLEL_COSINE;
}

/* Whether a ray has gone into a solid by the face that it hit. The face may instead be a decal or a
 * shell that is wound the other way, which has no far side. */
static bool enters_solid(const sp_tracer *tracer, const sp_hit *hit, sp_vec3 beyond,
                         sp_vec3 direction)
{
    if (hit->back)
        return false;
    sp_hit far_side = sp_find_solid(tracer, beyond, direction, INFINITY);
    return far_side.triangle != SP_NONE && far_side.back &&
           ((far_side.traits & SP_TRAIT_TWO_SIDED) ||
            sp_backface_test(tracer, beyond, direction).back_count >= MIN_SOLID_BACKS);
}

/* Climbs through up to `max_covers` faces that lie on the surface, and keeps the rise and the eye
 * below whatever else is overhead. Returns whether the sample has ended up inside a solid. */
static bool settle_height(const sp_tracer *tracer, sp_texel_sample *sample, int max_covers)
{
    float size = sp_sample_size(sample);
    float offset = sp_ray_offset(&tracer->surfaces, sample->position);
    float depth = sp_min(COVER_TEXELS * size, COVER_METRES);
    bool inside = false;
    sample->flags &= ~SP_SAMPLE_COVERED;
    sample->eye_height = sp_max(EYE_HEIGHT * size, sample->rise);
    for (int i = 0;; i++) {
        sp_vec3 start = sp_v3_add_scaled(sample->position, sample->face, offset);
        sp_hit hit = sp_find_solid(tracer, start, sample->face, 2 * sample->eye_height);
        if (hit.triangle == SP_NONE)
            break;
        if (i == max_covers || hit.distance > depth || !is_parallel(tracer, &hit, sample->face)) {
            sample->eye_height = hit.distance / 2;
            break;
        }
        sample->position = sp_v3_add_scaled(start, sample->face, hit.distance);
        sample->flags |= SP_SAMPLE_COVERED;
        depth -= hit.distance;
        inside = enters_solid(
            tracer, &hit, sp_v3_add_scaled(sample->position, sample->face, offset), sample->face);
    }
    sample->rise = sp_min(sample->rise, sample->eye_height) + offset;
    sample->eye_height += offset;
    return inside;
}

/* Whether nothing stands within `reach` steps of the sample along its axes, at `height` above it.
 */
static bool is_clear(const sp_tracer *tracer, const sp_texel_sample *sample, float height,
                     float reach)
{
    sp_vec3 middle = sp_v3_add_scaled(sample->position, sample->face, height);
    for (int axis = 0; axis < 2; axis++) {
        if (!sp_is_in_sight(tracer, sp_v3_add_scaled(middle, sample->steps[axis], -reach),
                            sp_v3_add_scaled(middle, sample->steps[axis], reach)))
            return false;
    }
    return true;
}

/* A sample, and the centre of its texel. */
typedef struct placed_sample {
    const sp_pack *pack;
    const sp_texel_sample *sample;
    sp_atlas_point center;
} placed_sample;

static bool is_in_own_chart(void *context, const sp_hit *hit)
{
    const placed_sample *own = context;
    sp_face_point on_face = sp_face_point_of(hit);
    if (hit->instance == SP_TERRAIN ||
        sp_atlas_mode(own->pack, on_face.face) != SP_DISK_LIT_BY_TEXEL)
        return false;
    sp_atlas_point place = sp_atlas_place(own->pack, &on_face);
    return place.page == own->center.page && fabsf(place.x - own->center.x) <= OWN_REACH &&
           fabsf(place.y - own->center.y) <= OWN_REACH;
}

/* Drops `point` on to the part of its chart that a texel stands for. False if that does not reach
 * there: beyond the end of a floor, or the cut under a wall, may lie light that it never sees. */
static bool drop_to_own_chart(const sp_tracer *tracer, const placed_sample *own, sp_vec3 *point)
{
    const sp_texel_sample *sample = own->sample;
    if (sample->flags & SP_SAMPLE_TERRAIN) {
        *point = sp_terrain_ground(&tracer->surfaces.terrain, *point, NULL);
        return true;
    }
    sp_query_options options = tracer->casters;
    options.flags |= SP_QUERY_AS_DRAWN;
    options.traits = SP_TRAIT_DRAW | SP_TRAIT_LIGHTMAP;
    options.filter = is_in_own_chart;
    options.filter_context = (void *)own;
    float height = sp_sample_size(sample) / 2;
    sp_ray ray = {sp_v3_add_scaled(*point, sample->face, height), sp_v3_negate(sample->face),
                  2 * height, 0};
    sp_hit hit;
    if (sp_raycast(tracer->pack, &ray, &options, &hit) != SP_OK || hit.triangle == SP_NONE)
        return false;
    *point = sp_v3_add_scaled(ray.origin, ray.direction, hit.distance);
    return true;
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

/* One step along each side for 0 to 3, and about as far along each diagonal for 4 to 7. */
static sp_vec3 step_around(const sp_texel_sample *sample, uint32_t direction)
{
    sp_vec3 step = sp_sample_step(sample, direction % 4);
    if (direction < 4)
        return step;
    return sp_v3_scale(sp_v3_add(step, sp_sample_step(sample, (direction + 1) % 4)), FULL_JITTER);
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
    float max_exit = sample->flags & SP_SAMPLE_VERTEX ? MAX_VERTEX_MOVE : SP_SAMPLE_REACH;
    float distances[8];
    for (uint32_t i = 0; i < 8; i++) {
        /* The diagonals matter only for finding a way out. */
        if (i == 4 && around.exit_count == 0)
            break;
        sp_vec3 step = step_around(sample, i);
        float length = sp_v3_length(step);
        sp_hit hit = sp_find_solid(tracer, eye, sp_v3_normalize(step), SP_SAMPLE_REACH * length);
        if (hit.triangle == SP_NONE)
            continue;
        float distance = hit.distance / length;
        around.nearest = sp_min(around.nearest, distance);
        if (distance > max_exit || !is_way_out(tracer, eye, sp_v3_normalize(step), &hit))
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

/* Takes the nearest exit that sees no more than stray backs, or else the one that sees fewest, if
 * that is at most `max_backs`. */
static bool move_out(const sp_tracer *tracer, sp_texel_sample *sample, sp_atlas_point center,
                     const surroundings *around, uint32_t max_backs)
{
    const sp_texel_sample hidden = *sample;
    const placed_sample own = {tracer->pack, &hidden, center};
    uint32_t fewest = UINT32_MAX;
    for (uint32_t i = 0; i < around->exit_count && fewest > SP_MAX_STRAY_BACKS; i++) {
        sp_texel_sample moved = hidden;
        moved.position = around->exits[i];
        if (!(hidden.flags & SP_SAMPLE_VERTEX) &&
            (!drop_to_own_chart(tracer, &own, &moved.position) ||
             settle_height(tracer, &moved, MAX_COVERS)))
            continue;
        sp_backface_view view = sp_backface_test(tracer, sp_sample_eye(&moved), moved.face);
        if (view.buried || view.back_count >= fewest ||
            view.back_count > sp_max_u32(max_backs, SP_MAX_STRAY_BACKS))
            continue;
        fewest = view.back_count;
        /* The way out was found at this height; lower down the solid may be wider. */
        moved.rise = moved.eye_height;
        moved.flags |= SP_SAMPLE_MOVED;
        moved.jitter = moved.climb = 0;
        *sample = moved;
    }
    return fewest != UINT32_MAX;
}

/* Whether something may stand between the sample and where a path starts. Its eye can look over the
 * far side of a groove, behind which a path would start under the floor. */
static bool is_tight(const sp_tracer *tracer, const sp_texel_sample *sample)
{
    sp_vec3 base = sp_v3_add_scaled(sample->position, sample->face, sample->rise);
    sp_vec3 rim =
        sp_v3_add_scaled(sample->position, sample->face, sp_max(sample->climb, sample->rise));
    for (uint32_t i = 0; i < 8 && sample->jitter > 0; i++) {
        if (!sp_is_in_sight(tracer, base,
                            sp_v3_add_scaled(rim, step_around(sample, i), sample->jitter)))
            return true;
    }
    return false;
}

/* Moves a sample that has a way out, if it is hidden where it lies. Returns whether it has been
 * dealt with: moved, or given up as buried. */
static bool leave_hiding(const sp_tracer *tracer, sp_texel_sample *sample, sp_atlas_point center,
                         const surroundings *around)
{
    sp_backface_view view = sp_backface_test(tracer, sp_sample_eye(sample), sample->face);
    bool behind = view.back_count > SP_MAX_STRAY_BACKS;
    if ((behind || view.buried) && move_out(tracer, sample, center, around, view.back_count / 2))
        return true;
    if (view.buried)
        sample->flags |= SP_SAMPLE_BURIED;
    return view.buried;
}

/* `on_border` says that its chart ends within a texel. */
static void relocate(const sp_tracer *tracer, sp_texel_sample *sample, sp_atlas_point center,
                     bool on_border)
{
    if (sample->flags & SP_SAMPLE_CLEAR) {
        sample->rise += sp_ray_offset(&tracer->surfaces, sample->position);
        sample->jitter = FULL_JITTER;
        return;
    }
    sp_texel_sample climbed = *sample;
    if (settle_height(tracer, &climbed, MAX_COVERS)) {
        /* It lies in a narrow gap: under a crate that floats a little, or in a groove. If it cannot
         * leave sideways, the gap's own light is all that its surface sees. */
        surroundings around = look_around(tracer, &climbed);
        if (move_out(tracer, &climbed, center, &around, UINT32_MAX)) {
            *sample = climbed;
            return;
        }
        settle_height(tracer, sample, 0);
    } else {
        *sample = climbed;
    }
    float jitter = sample->flags & SP_SAMPLE_VERTEX ? 0 : FULL_JITTER;
    if (is_clear(tracer, sample, sample->eye_height, SP_SAMPLE_REACH)) {
        sample->flags |= SP_SAMPLE_CLEAR;
        sample->jitter = jitter;
        /* A concave surface climbs no faster than the eye's rays allow. */
        sample->climb = sample->eye_height * jitter / SP_SAMPLE_REACH;
        /* The eye looks over a rug, inside which a path must not start. */
        if (jitter > 0 && (on_border || !is_clear(tracer, sample, sample->rise, jitter)) &&
            is_tight(tracer, sample))
            sample->flags |= SP_SAMPLE_TIGHT;
        return;
    }
    surroundings around = look_around(tracer, sample);
    sample->jitter = sp_min(jitter, FULL_JITTER * around.nearest);
    sample->climb = sample->eye_height;
    if (around.exit_count > 0 && leave_hiding(tracer, sample, center, &around))
        return;
    /* On a curved surface, a ridge may stand between any few rays. */
    bool curved = sp_v3_dot(sample->normal, sample->face) < PARALLEL_COSINE;
    if (sample->jitter > 0 && (curved || is_tight(tracer, sample)))
        sample->flags |= SP_SAMPLE_TIGHT;
}

/* The outermost samples of a chart may lie a whole texel beyond it, so the next ring counts too. */
static bool is_on_border(const sp_texel_samples *samples, uint32_t x, size_t row)
{
    size_t y = row % samples->height;
    if (x < 2 || y < 2 || x + 2 >= samples->width || y + 2 >= samples->height)
        return true;
    const uint32_t *texel = samples->texels + row * samples->width + x;
    for (ptrdiff_t distance = -2; distance <= 2; distance++) {
        if (texel[distance] == SP_NONE || texel[distance * (ptrdiff_t)samples->width] == SP_NONE)
            return true;
    }
    return false;
}

static void relocate_row(void *context, size_t row, sp_worker *worker)
{
    (void)worker;
    const sp_texel_samples *samples = context;
    for (uint32_t x = 0; x < samples->width; x++) {
        uint32_t index = samples->texels[row * samples->width + x];
        sp_atlas_point center = {(float)x + 0.5f, (float)(row % samples->height) + 0.5f,
                                 (uint32_t)(row / samples->height)};
        if (index != SP_NONE && !(samples->list.items[index].flags & SP_SAMPLE_POOLED))
            relocate(samples->tracer, &samples->list.items[index], center,
                     is_on_border(samples, x, row));
    }
}

void sp_samples_relocate(sp_build *build, sp_texel_samples *samples)
{
    sp_jobs_run(build, "placing samples", sp_samples_row_count(samples), relocate_row, samples,
                NULL);
}
