/* Wall following. A passage that is too narrow for the lattice has a wall that starts at its rim,
 * so a ray that runs just above that wall goes through it at any angle. Where the ray meets another
 * wall at a slant it slides along that, as in a tapered or skewed hole. */
#include "tools/pvsgen/passage.h"

/* A ray slides this many times at most, and keeps within this cosine of its first direction. */
#define MAX_SLIDES 6
#define MIN_ONWARD 0.5f

/* The sine of the least angle between two walls whose crease has a direction that can be trusted.
 */
#define MIN_CREASE 0.02f

/* An anchor is in open space if this many edges are clear from it, straight out from the wall. */
#define OPEN_EDGES 2

/* After this many waypoints without an anchor, only one corner is tried. In open space it is
 * enough. */
#define THOROUGH_WAYPOINTS 2

/* One side of a passage, as it is being followed away from the rim. */
typedef struct follower {
    sp_gap_tracer *tracer;
    sp_lattice_reader *reader;
    const sp_disk_vis_grid *grid;
    bool is_outward; /* sight travels away from the rim */
    const sp_rim_side *side;
    sp_vec3 wall;   /* the normal of the one that it last met */
    sp_vec3 normal; /* out from the wall, or from the crease that it is sliding along */
    sp_waypoint *waypoints;
    uint32_t count;
    uint32_t blind_count; /* of the waypoints since the last anchor */
} follower;

/* Sight is led into every anchor but the passage's first. So before the rim, only that one may look
 * through the back of a one-sided face. */
static bool try_anchor(follower *f, sp_vec3 point, sp_waypoint *waypoint, bool is_last)
{
    if (sp_lattice_read(f->reader, waypoint->anchor).cell == SP_DISK_VIS_OUTSIDE)
        return false;
    sp_vec3 anchor = sp_lattice_point(f->grid, sp_place_of_point(waypoint->anchor));
    sp_ray ray = {point, sp_v3_sub(anchor, point), 1, 0};
    sp_hit hit;
    waypoint->is_seen = true;
    if (!sp_gap_trace(f->tracer, ray, SP_QUERY_BRIEF, &hit))
        return true;
    if (hit.traits & SP_TRAIT_TWO_SIDED)
        return false;
    f->tracer->met_back |= is_last;
    waypoint->is_seen = !f->is_outward;
    if (f->is_outward ? !hit.back : hit.back || !is_last)
        return false;
    if (!f->is_outward)
        ray = (sp_ray){anchor, sp_v3_negate(ray.direction), 1, 0};
    return !sp_gap_trace(f->tracer, ray, SP_QUERY_AS_DRAWN | SP_QUERY_BRIEF, &hit);
}

/* Short of a dead end, only corners that are past the rim and in front of the wall count: one that
 * is seen back through the mouth says nothing about where the passage leads. */
static bool find_anchor(follower *f, sp_vec3 point, bool is_last, sp_waypoint *waypoint)
{
    int low[3];
    sp_cube_of_place(waypoint->place, low);
    /* The corner that is farthest out from the wall comes first. */
    int first = (f->normal.x > 0) + 2 * (f->normal.y > 0) + 4 * (f->normal.z > 0);
    bool is_deep = f->blind_count >= THOROUGH_WAYPOINTS && !is_last;
    for (int i = 0; i < (is_deep ? 1 : 8); i++) {
        int *corner = waypoint->anchor;
        for (int k = 0; k < 3; k++)
            corner[k] = low[k] + ((i ^ first) >> k & 1);
        sp_vec3 place = sp_place_of_point(corner);
        bool is_onward = sp_v3_dot(sp_v3_sub(place, waypoint->place), f->normal) >= 0 &&
                         sp_v3_dot(sp_v3_sub(place, f->waypoints[0].place), f->side->inward) >= 0;
        if ((is_onward || is_last) && try_anchor(f, point, waypoint, is_last))
            return true;
    }
    return false;
}

static bool is_in_open_space(const follower *f, const int anchor[3])
{
    int axis = sp_v3_largest_axis(sp_v3_abs(f->normal));
    bool is_up = sp_v3_axis(f->normal, axis) > 0;
    int point[3] = {anchor[0], anchor[1], anchor[2]};
    for (int i = 0; i < OPEN_EDGES; i++, point[axis] += is_up ? 1 : -1)
        if (sp_lattice_edge_stops(f->reader, point, 2 * (uint32_t)axis + is_up))
            return false;
    return true;
}

/* Where the wall ends there is another rim, whose own passage goes on from there. */
static bool has_left_wall(const follower *f, sp_vec3 point)
{
    sp_ray ray = {point, sp_v3_negate(f->wall), 2 * f->tracer->clearance, 0};
    sp_hit hit;
    return f->count > 1 && !sp_gap_trace(f->tracer, ray, SP_QUERY_BRIEF, &hit);
}

/* False if there is no need, or no room, to go on. */
static bool add_waypoint(follower *f, sp_vec3 point, bool is_dead_end)
{
    sp_waypoint *waypoint = &f->waypoints[f->count++];
    waypoint->place = sp_lattice_place(f->grid, point);
    int low[3];
    sp_cube_of_place(waypoint->place, low);
    bool is_last = is_dead_end || f->count == SP_MAX_PASSAGE;
    for (int i = 0; i < 3; i++)
        is_last |= low[i] <= 0 || low[i] + 2 >= (int)f->grid->points[i];
    waypoint->has_anchor = find_anchor(f, point, is_last, waypoint);
    f->blind_count = waypoint->has_anchor ? 0 : f->blind_count + 1;
    return !is_last && !(waypoint->has_anchor &&
                         (is_in_open_space(f, waypoint->anchor) || has_left_wall(f, point)));
}

/* Along the crease between two walls if that leads onward, as it does in any straight hole;
 * otherwise along the new wall. */
static sp_vec3 slide(sp_vec3 direction, sp_vec3 old_wall, sp_vec3 new_wall)
{
    sp_vec3 crease = sp_v3_cross(old_wall, new_wall);
    float sine = sp_v3_length(crease);
    float onward = sp_v3_dot(crease, direction);
    if (sine > MIN_CREASE && fabsf(onward) > MIN_ONWARD * sine)
        return sp_v3_scale(crease, copysignf(1 / sine, onward));
    return sp_v3_normalize(sp_v3_add_scaled(direction, new_wall, -sp_v3_dot(direction, new_wall)));
}

static void follow_wall(follower *f, const sp_rim_side *side, sp_vec3 onward)
{
    sp_vec3 point = side->point;
    sp_vec3 direction = onward;
    f->side = side;
    f->wall = f->normal = side->normal;
    float run = 0; /* the clear length behind `point` */
    bool goes_on = add_waypoint(f, point, false);
    for (int slides = 0; goes_on;) {
        float stride = f->grid->spacing / sp_v3_largest(sp_v3_abs(direction));
        /* The longer it has been, the longer it is likely to go on. */
        float length = stride * (float)f->count;
        sp_ray ray = {point, direction, length + f->tracer->clearance, 0};
        sp_hit hit;
        bool is_hit = sp_gap_trace(f->tracer, ray, f->is_outward ? SP_QUERY_AS_DRAWN : 0, &hit);
        float left = is_hit ? hit.distance : length + stride / 2;
        for (; goes_on && left > stride + (is_hit ? f->tracer->clearance : 0); left -= stride) {
            point = sp_v3_add_scaled(point, direction, stride);
            run += stride;
            goes_on = add_waypoint(f, point, false);
        }
        if (!is_hit || !goes_on)
            continue;
        sp_vec3 facing = hit.back ? sp_v3_negate(hit.normal) : hit.normal;
        float slant = -sp_v3_dot(direction, facing);
        float back_off = sp_min(f->tracer->clearance / (2 * fabsf(slant)), stride);
        point = sp_v3_add_scaled(point, direction, sp_max(left - back_off, -run));
        direction = slide(direction, f->wall, facing);
        f->wall = facing;
        f->normal = sp_v3_add(side->normal, facing);
        run = 0;
        goes_on = add_waypoint(f, point,
                               ++slides > MAX_SLIDES || sp_v3_dot(direction, onward) < MIN_ONWARD);
    }
}

static void reverse_waypoints(sp_waypoint *waypoints, uint32_t count)
{
    for (uint32_t i = 0; i < count / 2; i++) {
        sp_waypoint swapped = waypoints[i];
        waypoints[i] = waypoints[count - 1 - i];
        waypoints[count - 1 - i] = swapped;
    }
}

void sp_passage_reverse(sp_passage *passage)
{
    reverse_waypoints(passage->waypoints, passage->count);
    passage->rim = passage->count - passage->rim;
}

void sp_passage_trace(sp_gap_tracer *tracer, sp_lattice_reader *reader, const sp_rim_side sides[2],
                      sp_passage *passage)
{
    sp_waypoint *waypoints = passage->waypoints;
    follower f = {tracer, reader, &reader->graph->lattice.grid, .waypoints = waypoints};
    follow_wall(&f, &sides[0], sides[0].inward);
    passage->rim = f.count;
    reverse_waypoints(waypoints, f.count);
    sp_passage_slant(tracer, reader, &sides[1], 0, passage);
}

void sp_passage_slant(sp_gap_tracer *tracer, sp_lattice_reader *reader, const sp_rim_side *far,
                      float slant, sp_passage *passage)
{
    follower f = {tracer, reader, &reader->graph->lattice.grid, true,
                  .waypoints = passage->waypoints + passage->rim};
    sp_vec3 along = sp_v3_cross(far->normal, far->inward);
    follow_wall(&f, far, sp_v3_normalize(sp_v3_add_scaled(far->inward, along, slant)));
    passage->count = passage->rim + f.count;
}
