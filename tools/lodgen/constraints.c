/* A broken contact shows however small the move that broke it. So its cost is the size of what
 * shows, and not the distance moved.
 *
 * A crack is as long as the parts that it lies between. A point on a seam pays for any move, since
 * even a T-junction sparkles, and a point on a cap pays for leaving its plane or
 * drawing in its outline.
 *
 * Each of two layers must stay on its own side of *witnesses*, which are points half way between
 * them. Then the two do not cross at any mix of levels. A witness belongs to the triangle that
 * covers it, and is handed on at each collapse. A triangle that passes one shows
 * the wrong layer over part of its own area. The upper layer also pays for drawing in its outline.
 */
#include "tools/lodgen/constraints.h"

#include "runtime/core/base/triangle.h"

#define CRACK_WEIGHT 0.25f          /* of the smaller part's diagonal */
#define ROUNDING (16 * FLT_EPSILON) /* of the largest coordinate */

/* A cap or an upper layer that shrinks bares an unlit surface: a black line, seen when well under a
 * pixel wide. A short one counts as a square of PATCH_WEIGHT times its area. */
#define RETREAT_WEIGHT 8.0f
#define PATCH_WEIGHT 2.0f
#define MIN_COVERING_COSINE 0.05f /* a face that is more nearly edge on covers nothing */
#define NARROW_LAYER_WEIGHT 4.0f  /* of the width of a stripe that another layer swallows */
#define MIN_COPLANAR_COSINE 0.999f

/* A ring that has more for each triangle is thinned out, which bounds a collapse's work. */
#define MAX_TRIANGLE_WITNESSES 16u

typedef struct sp_cap {
    sp_quadric planes; /* that the point must stay in */
    float cost;
} cap;

typedef struct sp_witness {
    sp_vec3 point;
    sp_vec3 side;    /* the unit direction in which the surface must stay */
    float width;     /* of the narrower layer */
    float clearance; /* from the surface; negative once that has passed it */
    uint32_t next;   /* of the same triangle, or 0 */
} witness;

/* Whether the line through the witness along its `side` meets the triangle. If so, sets its
 * clearance to how far along that is. */
static bool covers(const sp_vec3 corners[3], witness *self)
{
    sp_vec3 first = sp_v3_sub(corners[1], corners[0]);
    sp_vec3 second = sp_v3_sub(corners[2], corners[0]);
    sp_vec3 offset = sp_v3_sub(self->point, corners[0]);
    sp_vec3 cross = sp_v3_cross(first, second);
    sp_vec3 across = sp_v3_cross(self->side, offset);
    float whole = sp_v3_dot(cross, self->side);
    float u = sp_v3_dot(across, second) / whole;
    float v = -sp_v3_dot(across, first) / whole;
    if (!(u >= 0 && v >= 0 && u + v <= 1))
        return false;
    self->clearance = -sp_v3_dot(cross, offset) / whole;
    return true;
}

static void link_witness(sp_constraints *self, uint32_t index, uint32_t triangle)
{
    self->witnesses[index].next = self->first_witnesses[triangle];
    self->first_witnesses[triangle] = index;
}

static void add_witness(sp_constraints *self, uint32_t triangle, const sp_lod_contact *contact)
{
    const sp_collapse_log *log = self->adjacency->log;
    sp_vec3 corners[3];
    sp_log_triangle(log, log->corners, triangle, corners);
    witness added = {contact->point, contact->side, contact->size, 0, 0};
    if (!covers(corners, &added) || !(added.width > 0))
        return;
    /* Rounding may have put it on the wrong side of a surface that it touches. */
    added.point = sp_v3_add_scaled(added.point, added.side, sp_min(added.clearance, 0));
    added.point = sp_v3_sub(added.point, log->vertices.items[0].position);
    added.clearance = sp_max(added.clearance, 0);
    self->witnesses[++self->witness_count] = added;
    link_witness(self, self->witness_count, triangle);
}

static void add_seam(sp_constraints *self, uint32_t triangle, const sp_lod_contact *contact)
{
    for (uint32_t end = 0; end < 2; end++) {
        uint32_t corner = 3 * triangle + (contact->edge + end) % 3;
        float *cost = &self->seam_costs[sp_log_point(self->adjacency->log, corner)];
        *cost = sp_max(CRACK_WEIGHT * contact->size, *cost);
    }
}

static void add_cap(sp_constraints *self, uint32_t triangle, const sp_lod_contact *contact)
{
    const sp_adjacency *adjacency = self->adjacency;
    self->is_cap[triangle] = true;
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t point = sp_log_point(adjacency->log, 3 * triangle + k);
        sp_quadric plane =
            sp_quadric_plane(adjacency->normals[triangle], adjacency->points[point].position, 1);
        sp_quadric_add(&self->caps[point].planes, &plane);
        self->caps[point].cost = sp_max(CRACK_WEIGHT * contact->size, self->caps[point].cost);
    }
}

sp_constraints sp_constraints_new(const sp_adjacency *adjacency, sp_lod_contacts contacts,
                                  sp_arena *arena)
{
    const sp_collapse_log *log = adjacency->log;
    sp_constraints self = {.adjacency = adjacency};
    if (contacts.count == 0)
        return self;
    for (size_t i = 0; i < log->vertices.count; i++)
        self.rounding = sp_max(ROUNDING * sp_v3_largest(sp_v3_abs(log->vertices.items[i].position)),
                               self.rounding);

    for (size_t i = 0; i < contacts.count; i++) {
        const sp_lod_contact *contact = &contacts.items[i];
        uint32_t triangle = contact->triangle;
        if (contact->kind == SP_CONTACT_SEAM) {
            if (!self.seam_costs)
                self.seam_costs = SP_NEW(arena, float, log->point_count);
            add_seam(&self, triangle, contact);
        } else if (contact->kind == SP_CONTACT_CAP) {
            if (!self.caps) {
                self.caps = SP_NEW(arena, cap, log->point_count);
                self.is_cap = SP_NEW(arena, bool, log->triangle_count);
            }
            add_cap(&self, triangle, contact);
        } else {
            if (!self.witnesses) {
                self.witnesses = SP_NEW(arena, witness, contacts.count + 1);
                self.first_witnesses = SP_NEW(arena, uint32_t, log->triangle_count);
                self.covered_widths = SP_NEW(arena, float, log->triangle_count);
            }
            if (contact->is_on_top)
                self.covered_widths[triangle] =
                    sp_max(contact->size, self.covered_widths[triangle]);
            add_witness(&self, triangle, contact);
        }
    }
    return self;
}

/* The staying triangle that covers a witness once the ring's point is at `position`, or NULL. The
 * search starts with the ring's triangle number `first`. */
static const sp_ring_triangle *find_cover(const sp_one_ring *ring, uint32_t first, sp_vec3 position,
                                          witness *self)
{
    for (uint32_t i = first; i < first + ring->count; i++) {
        const sp_ring_triangle *face = &ring->triangles[i < ring->count ? i : i - ring->count];
        if (!face->target_at &&
            covers((sp_vec3[]){position, face->positions[1], face->positions[2]}, self))
            return face;
    }
    return NULL;
}

/* The furthest that any triangle of the ring moves along its normal. */
static float largest_lift(const sp_one_ring *ring, sp_vec3 position)
{
    sp_vec3 move = sp_v3_sub(position, ring->triangles[0].positions[0]);
    float lift = 0;
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++)
        lift = sp_max(fabsf(sp_v3_dot(face->cross, move)) / (2 * face->area), lift);
    return lift;
}

static float layer_cost(const sp_constraints *self, const sp_one_ring *ring, sp_vec3 position)
{
    float within_reach = largest_lift(ring, position) - self->rounding;
    float cost = 0;
    for (uint32_t i = 0; i < ring->count; i++) {
        uint32_t index = self->first_witnesses[ring->triangles[i].corner / 3];
        for (; index != 0; index = self->witnesses[index].next) {
            witness moved = self->witnesses[index];
            if (moved.clearance > within_reach || NARROW_LAYER_WEIGHT * moved.width <= cost)
                continue;
            const sp_ring_triangle *face = find_cover(ring, i, position, &moved);
            if (face && moved.clearance < -self->rounding)
                cost = sp_max(sp_min(SP_VISIBLE_SHARE * sqrtf(face->moved_area),
                                     NARROW_LAYER_WEIGHT * moved.width),
                              cost);
        }
    }
    return cost;
}

/* A witness that no triangle covers any longer is dropped: the layer has drawn back from it. */
static void move_witnesses(sp_constraints *self, const sp_one_ring *ring, sp_vec3 position)
{
    uint32_t firsts[SP_MAX_VALENCE];
    uint32_t count = 0;
    for (uint32_t i = 0; i < ring->count; i++) {
        uint32_t *first = &self->first_witnesses[ring->triangles[i].corner / 3];
        firsts[i] = *first;
        *first = 0;
        for (uint32_t index = firsts[i]; index != 0; index = self->witnesses[index].next)
            count++;
    }
    uint32_t stride = 1 + count / sp_max_u32(MAX_TRIANGLE_WITNESSES * ring->count, 1);
    for (uint32_t i = 0; i < ring->count; i++) {
        for (uint32_t index = firsts[i], next; index != 0; index = next) {
            next = self->witnesses[index].next;
            const sp_ring_triangle *face =
                count-- % stride ? NULL : find_cover(ring, i, position, &self->witnesses[index]);
            if (face)
                link_witness(self, index, face->corner / 3);
        }
    }
}

/* How far the outline of the flat face that has this normal draws in. */
static float face_retreat(const sp_constraints *self, const sp_one_ring *ring, sp_vec3 normal)
{
    float lost_area = 0;
    float longest = 0;
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++) {
        if (sp_v3_dot(self->adjacency->normals[face->corner / 3], normal) < MIN_COPLANAR_COSINE)
            continue;
        lost_area += face->area - (face->target_at ? 0 : face->moved_area);
        for (int k = 1; k < 3; k++)
            longest = sp_max(sp_v3_distance(face->positions[0], face->positions[k]), longest);
    }
    return longest > 0 ? 2 * lost_area / longest : 0;
}

static float cap_cost(const sp_constraints *self, const sp_one_ring *ring, sp_vec3 position)
{
    const cap *own = &self->caps[ring->triangles[0].points[0]];
    if (own->cost == 0 || sqrtf(sp_quadric_mean(&own->planes, position)) > self->rounding)
        return own->cost;
    float retreat = 0;
    for (uint32_t i = 0; i < ring->count; i++) {
        uint32_t triangle = ring->triangles[i].corner / 3;
        if (self->is_cap[triangle])
            retreat = sp_max(face_retreat(self, ring, self->adjacency->normals[triangle]), retreat);
    }
    return sp_min(RETREAT_WEIGHT * retreat, own->cost);
}

/* The area that the ring ceases to cover, seen along `normal`. */
static float bared_area(const sp_one_ring *ring, sp_vec3 position, sp_vec3 normal)
{
    float area = 0;
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++) {
        if (sp_v3_dot(face->cross, normal) < MIN_COVERING_COSINE * 2 * face->area)
            continue;
        area += sp_max(sp_v3_dot(face->cross, normal), 0);
        const sp_vec3 moved[3] = {position, face->positions[1], face->positions[2]};
        if (!face->target_at)
            area -= sp_max(sp_v3_dot(sp_triangle_cross(moved), normal), 0);
    }
    return sp_max(area / 2, 0);
}

/* The cost of baring what the ring's upper layers cover. */
static float cover_cost(const sp_constraints *self, const sp_one_ring *ring, sp_vec3 position)
{
    float cost = 0;
    sp_vec3 last = sp_v3_splat(0);
    for (uint32_t i = 0; i < ring->count; i++) {
        uint32_t triangle = ring->triangles[i].corner / 3;
        sp_vec3 normal = self->adjacency->normals[triangle];
        float width = self->covered_widths[triangle];
        if (width == 0 || sp_v3_dot(normal, last) > MIN_COPLANAR_COSINE)
            continue;
        last = normal;
        float area = bared_area(ring, position, normal);
        float retreat = sp_min(sp_one_ring_strip_width(ring, area), width);
        cost = sp_max(sp_min(RETREAT_WEIGHT * retreat, sqrtf(PATCH_WEIGHT * area)), cost);
    }
    return cost;
}

float sp_constraints_cost(const sp_constraints *constraints, const sp_one_ring *ring,
                          uint32_t target)
{
    const sp_adjacency *adjacency = constraints->adjacency;
    sp_vec3 position = adjacency->points[target].position;
    uint32_t point = ring->triangles[0].points[0];
    float cost = constraints->seam_costs ? constraints->seam_costs[point] : 0;
    if (constraints->caps)
        cost = sp_max(cap_cost(constraints, ring, position), cost);
    if (!constraints->witnesses)
        return cost;
    cost = sp_max(cover_cost(constraints, ring, position), cost);
    return sp_max(layer_cost(constraints, ring, position), cost);
}

void sp_constraints_collapse(sp_constraints *constraints, const sp_one_ring *ring, uint32_t target)
{
    uint32_t point = ring->triangles[0].points[0];
    if (constraints->caps && constraints->caps[point].cost > 0) {
        cap *merged = &constraints->caps[target];
        sp_quadric_add(&merged->planes, &constraints->caps[point].planes);
        merged->cost = sp_max(constraints->caps[point].cost, merged->cost);
    }
    if (constraints->witnesses)
        move_witnesses(constraints, ring, constraints->adjacency->points[target].position);
}
