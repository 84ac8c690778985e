/* The proxy box for parallax correction (Lagarde and Zanuttini 2012), fitted to a depth panorama.
 *
 * Its axes are the commonest normal in sight, and the commonest at right angles to that. Its faces
 * are then moved one at a time, to wherever the box's depths best match the panorama's. A ray's
 * error is capped, so doorways and furniture do not drag a face off its wall. */
#include "tools/scenec/reflection/box_fit.h"

#include "runtime/core/base/elementary.h"
#include "tools/common/base/sort.h"
#include "tools/common/geometry/warps.h"

enum { GLANCE_RAYS = 48, PANORAMA_RAYS = 192, TRIALS = 12, SWEEPS = 2, GAP_STEPS = 24 };

/* Metres. Space further off than this does not draw a probe toward it. */
#define CENTRING_RANGE 3.0f
/* Metres. What the sky counts as in the size of a space. */
#define SKY_DISTANCE 50.0f
/* The cosine of 10 degrees, within which normals count as one. */
#define SAME_NORMAL 0.985f
/* The most that one ray can count against a box. Something in front of a face is furniture, and is
 * more easily forgiven than a face that cuts the room short. */
#define MAX_ERROR_INSIDE 0.3f
#define MAX_ERROR_BEYOND 0.5f
/* The cost in a blend of each doubling of a room's size. */
#define COST_OF_SIZE 2.0f
/* And of each open side. An open box may hold whole rooms, which see it through their windows. */
#define COST_OF_OPEN_SIDE 3.0f
/* An outpost stands this share of the way to what its ray meets, or to this many metres. */
#define OUTPOST_SHARE 0.6f
#define OUTPOST_RANGE 8.0f
/* A box that is thinner than this many metres, and reaches this many times as far on two sides,
 * lies in a gap, as under a bench. */
#define MAX_GAP 1.2f
#define MIN_GAP_REACH 8.0f

typedef struct panorama {
    uint32_t count;
    sp_vec3 directions[PANORAMA_RAYS];
    sp_vec3 normals[PANORAMA_RAYS]; /* zero for the sky */
    float depths[PANORAMA_RAYS];    /* SP_REFLECTION_OPEN_SIDE for the sky */
} panorama;

static sp_hit first_wall(const sp_pack *pack, sp_vec3 point, sp_vec3 direction, float limit)
{
    sp_query_options walls = sp_reflection_walls();
    sp_hit hit = {.triangle = SP_NONE};
    sp_raycast(pack, &(sp_ray){point, direction, limit, 0}, &walls, &hit);
    return hit;
}

float sp_clear_distance(const sp_pack *pack, sp_vec3 point, sp_vec3 direction, float limit)
{
    sp_hit hit = first_wall(pack, point, direction, limit);
    return hit.triangle == SP_NONE ? limit : hit.distance;
}

static sp_surroundings take_panorama(const sp_pack *pack, sp_vec3 point, panorama *view)
{
    sp_surroundings around = {0};
    float share = 1 / (float)view->count;
    for (uint32_t i = 0; i < view->count; i++) {
        sp_vec3 direction = sp_v3_normalize(sp_on_sphere(sp_fibonacci_point(i, view->count)));
        sp_hit hit = first_wall(pack, point, direction, SP_REFLECTION_OPEN_SIDE);
        bool met = hit.triangle != SP_NONE;
        bool solid = met && !(hit.traits & SP_TRAIT_SKY);
        view->directions[i] = direction;
        view->normals[i] = solid ? hit.normal : sp_v3_splat(0);
        view->depths[i] = solid ? sp_max(hit.distance, 1e-6f) : SP_REFLECTION_OPEN_SIDE;
        float clear = met ? sp_min(hit.distance, CENTRING_RANGE) : CENTRING_RANGE;
        around.drift = sp_v3_add_scaled(around.drift, direction, clear * share);
        around.size += sp_logf(sp_min(view->depths[i], SKY_DISTANCE)) * share;
        if (met && hit.back && !(hit.traits & SP_TRAIT_BLENDED) &&
            (!(hit.traits & SP_TRAIT_TWO_SIDED) || hit.distance < SP_TWO_SIDED_DEPTH))
            around.buried += share;
    }
    around.size = sp_expf(around.size);
    return around;
}

sp_surroundings sp_look_around(const sp_pack *pack, sp_vec3 point)
{
    panorama view = {.count = GLANCE_RAYS};
    return take_panorama(pack, point, &view);
}

/* ---- The axes ---- */

/* Of the normals at right angles to `across`, which may be zero, the one that most others share,
 * whatever their sign. Zero if there is none. */
static sp_vec3 commonest_normal(const panorama *view, sp_vec3 across)
{
    sp_vec3 best = {0};
    uint32_t best_votes = 0;
    for (uint32_t i = 0; i < view->count; i++) {
        sp_vec3 normal = view->normals[i];
        float lean = sp_v3_dot(normal, across);
        if (lean * lean > 1 - SAME_NORMAL * SAME_NORMAL)
            continue;
        uint32_t votes = 0;
        sp_vec3 sum = {0};
        for (uint32_t k = 0; k < view->count; k++) {
            float cosine = sp_v3_dot(normal, view->normals[k]);
            if (fabsf(cosine) >= SAME_NORMAL) {
                votes++;
                sum = sp_v3_add_scaled(sum, view->normals[k], cosine);
            }
        }
        if (votes > best_votes) {
            best_votes = votes;
            best = sp_v3_normalize(sp_v3_add_scaled(sum, across, -sp_v3_dot(sum, across)));
        }
    }
    return best;
}

static void choose_axes(const panorama *view, sp_vec3 axes[3])
{
    const sp_vec3 none = {0};
    axes[1] = commonest_normal(view, none);
    if (sp_v3_equal(axes[1], none))
        axes[1] = sp_v3(0, 1, 0);
    axes[0] = commonest_normal(view, axes[1]);
    if (sp_v3_equal(axes[0], none))
        axes[0] = sp_v3_perpendicular(axes[1]);
    axes[2] = sp_v3_cross(axes[0], axes[1]);
}

/* ---- The faces ----
 * Face 2 * axis is the low one. A face is held as its nearness: one over its distance. */

typedef struct box_fitter {
    const panorama *view;
    float approach[6][PANORAMA_RAYS]; /* how fast each ray nears each face; at least 0 */
    float nearness[6];
} box_fitter;

static int compare_floats(const void *a, const void *b)
{
    return SP_COMPARE(*(const float *)a, *(const float *)b);
}

/* For the rays that head mostly for a face, in order, the nearness that would put it at their ends.
 * Returns their number. */
static uint32_t list_trials(const box_fitter *fit, int face, float *trials)
{
    const float min_approach = 0.5f;
    uint32_t count = 0;
    for (uint32_t i = 0; i < fit->view->count; i++)
        if (fit->approach[face][i] > min_approach)
            trials[count++] = fit->view->depths[i] < SP_REFLECTION_OPEN_SIDE
                                  ? 1 / (fit->view->depths[i] * fit->approach[face][i])
                                  : 1 / SP_REFLECTION_OPEN_SIDE;
    sp_sort(trials, count, sizeof *trials, compare_floats);
    return count;
}

/* `others` has, for each ray, one over its distance to the nearest of the other faces. Parallax
 * goes by one over distance, so beyond SKY_DISTANCE all depths are much alike. */
static float fit_error(const box_fitter *fit, const float *others, int face, float nearness)
{
    float total = 0;
    for (uint32_t i = 0; i < fit->view->count; i++) {
        float box = sp_max(others[i], fit->approach[face][i] * nearness);
        float seen = 1 / fit->view->depths[i];
        float error = (seen - box) / (seen + box + 1 / SKY_DISTANCE);
        total += error > 0 ? sp_min(error, MAX_ERROR_INSIDE) : sp_min(-error, MAX_ERROR_BEYOND);
    }
    return total;
}

static void move_face(box_fitter *fit, int face)
{
    float others[PANORAMA_RAYS] = {0};
    for (int other = 0; other < 6; other++)
        for (uint32_t i = 0; i < fit->view->count && other != face; i++)
            others[i] = sp_max(others[i], fit->approach[other][i] * fit->nearness[other]);
    float trials[PANORAMA_RAYS];
    uint32_t count = list_trials(fit, face, trials);
    float least = fit_error(fit, others, face, fit->nearness[face]);
    for (uint32_t i = 0; i < TRIALS; i++) {
        float nearness = trials[i * count / TRIALS];
        float error = fit_error(fit, others, face, nearness);
        if (error < least) {
            least = error;
            fit->nearness[face] = nearness;
        }
    }
}

static void fit_faces(const panorama *view, const sp_vec3 axes[3], sp_disk_reflection_probe *probe)
{
    box_fitter fit = {.view = view};
    for (int face = 0; face < 6; face++) {
        for (uint32_t i = 0; i < view->count; i++) {
            float along = sp_v3_dot(view->directions[i], axes[face / 2]);
            fit.approach[face][i] = sp_max(face % 2 ? along : -along, 0);
        }
        float trials[PANORAMA_RAYS];
        uint32_t count = list_trials(&fit, face, trials);
        fit.nearness[face] = trials[count / 4];
    }
    for (int step = 0; step < 6 * SWEEPS; step++)
        move_face(&fit, step % 6);
    for (size_t axis = 0; axis < 3; axis++) {
        probe->low[axis] = -1 / fit.nearness[2 * axis];
        probe->high[axis] = 1 / fit.nearness[2 * axis + 1];
    }
}

/* How far along `direction` something still lies on both sides of a gap that is `across` wide. */
static float gap_length(const sp_pack *pack, sp_vec3 position, sp_vec3 direction, sp_vec3 across)
{
    float width = sp_v3_length(across);
    sp_vec3 normal = sp_v3_normalize(across);
    float length = width;
    for (int step = 0; step < GAP_STEPS; step++) {
        sp_vec3 point = sp_v3_add_scaled(position, direction, length);
        if (first_wall(pack, point, normal, 2 * width).triangle == SP_NONE ||
            first_wall(pack, point, sp_v3_negate(normal), 2 * width).triangle == SP_NONE)
            return length;
        length *= 1.25f;
    }
    return INFINITY;
}

/* Few rays leave a gap, so the fit takes it to go on for ever. The open floor around would then
 * reflect the underside of the bench, drawn out in streaks. */
static void end_with_gap(const sp_pack *pack, const sp_vec3 axes[3],
                         sp_disk_reflection_probe *probe)
{
    sp_vec3 sizes = sp_v3_sub(sp_v3_load(probe->high), sp_v3_load(probe->low));
    int thin = sp_v3_largest_axis(sp_v3_negate(sizes));
    float width = sp_v3_axis(sizes, thin);
    int long_count = 0;
    for (int axis = 0; axis < 3; axis++)
        long_count += (probe->high[axis] > MIN_GAP_REACH * width) +
                      (-probe->low[axis] > MIN_GAP_REACH * width);
    for (int axis = 0; axis < 3 && width < MAX_GAP && long_count >= 2; axis++) {
        if (axis == thin)
            continue;
        sp_vec3 position = sp_v3_load(probe->position);
        sp_vec3 across = sp_v3_scale(axes[thin], width);
        probe->high[axis] =
            sp_min(probe->high[axis], gap_length(pack, position, axes[axis], across));
        probe->low[axis] =
            sp_max(probe->low[axis], -gap_length(pack, position, sp_v3_negate(axes[axis]), across));
    }
}

/* Toward the box's corners. */
static void place_outposts(const sp_pack *pack, const sp_vec3 axes[3],
                           sp_disk_reflection_probe *probe)
{
    sp_vec3 position = sp_v3_load(probe->position);
    for (uint32_t corner = 0; corner < SP_DISK_REFLECTION_OUTPOSTS; corner++) {
        sp_vec3 direction = {0};
        for (int axis = 0; axis < 3; axis++) {
            float side = corner >> axis & 1 ? probe->high[axis] : probe->low[axis];
            direction = sp_v3_add_scaled(direction, axes[axis],
                                         sp_clamp(side, -OUTPOST_RANGE, OUTPOST_RANGE));
        }
        direction = sp_v3_normalize(direction);
        float clear = sp_clear_distance(pack, position, direction, OUTPOST_RANGE);
        sp_v3_store(probe->outposts[corner],
                    sp_v3_add_scaled(position, direction, OUTPOST_SHARE * clear));
    }
}

sp_disk_reflection_probe sp_fit_probe(const sp_pack *pack, sp_vec3 position)
{
    panorama view = {.count = PANORAMA_RAYS};
    sp_surroundings around = take_panorama(pack, position, &view);
    sp_vec3 axes[3];
    choose_axes(&view, axes);
    sp_disk_reflection_probe probe = {.bias = COST_OF_SIZE * sp_log2f(around.size)};
    sp_v3_store(probe.position, position);
    sp_v3_store(probe.axis_x, axes[0]);
    sp_v3_store(probe.axis_y, axes[1]);
    fit_faces(&view, axes, &probe);
    for (int face = 0; face < 6; face++)
        if ((face % 2 ? probe.high[face / 2] : -probe.low[face / 2]) > SKY_DISTANCE)
            probe.bias += COST_OF_OPEN_SIDE;
    end_with_gap(pack, axes, &probe);
    place_outposts(pack, axes, &probe);
    return probe;
}

bool sp_probe_is_in_the_open(const sp_disk_reflection_probe *probe)
{
    float nearest = INFINITY;
    for (int i = 0; i < 3; i++)
        nearest = sp_min(nearest, sp_min(-probe->low[i], probe->high[i]));
    return nearest > SP_REFLECTION_OPEN_SIDE / 2 &&
           !(probe->flags & SP_DISK_REFLECTION_PROBE_PLACED);
}
