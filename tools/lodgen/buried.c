/* What lies inside a solid is baked black. A coarse level can bring it into view: a thin two-sided
 * wall goes flat and shows the back of its far face, or a block sinks and bares the side of the
 * next. The move may be a fraction of a pixel, but a black line shows all the same.
 *
 * So a buried back takes its front's light, and a buried front takes the light of open triangles at
 * its corners. Rays from its corners and its centre tell whether a side is buried, which it must be
 * at every placement. They reach a few times the level's error, so a room is never taken for the
 * inside of a solid. A front that has since slid out into the open keeps its own texels. */
#include "tools/lodgen/buried.h"

#include "scenepack/collide.h"

#define DEPTH_OVER_ERROR 4.0f /* twice the thickest wall that a level can flatten */
#define RAY_INSET 0.15f       /* of the way from a corner to the centre */
#define RAY_COUNT 4
#define SPARSE_STRIDE 8u
#define SEE_THROUGH (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED)

/* Of two faces that are back to back, either may be the one that looks into the solid, and is
 * black. */
enum { BURIED_FRONT = 1, BURIED_BACK = 2, DOUBLED = 4 };

typedef struct prober {
    const sp_collapse_log *log;
    const sp_log_state *state;
    sp_placements placements;
    float depth; /* in the mesh's space */
    sp_query_options options;
    sp_placed_triangle own;
    sp_vec3 normal;
    float touch;
    bool is_doubled; /* the triangle that was probed last */
} prober;

static bool stops_ray(void *context, const sp_hit *hit)
{
    const prober *self = context;
    return sp_stays_beside(self->placements.scene, self->own.instance, hit->instance) &&
           (hit->instance != self->own.instance || hit->triangle != self->own.index);
}

/* Off one side, from just behind it, near corner `k` or else at the centre. */
static sp_ray ray_out(const prober *self, bool is_back, int k, float length)
{
    const sp_vec3 *corners = self->own.corners;
    sp_vec3 direction = sp_v3_scale(self->normal, is_back ? -1 : 1);
    sp_vec3 center = sp_v3_lerp(sp_v3_lerp(corners[0], corners[1], 0.5f), corners[2], 1.0f / 3);
    sp_vec3 point = k < 3 ? sp_v3_lerp(corners[k], center, RAY_INSET) : center;
    return (sp_ray){sp_v3_add_scaled(point, direction, -self->touch), direction,
                    length + 2 * self->touch, 0};
}

/* The distance is infinite if the ray meets nothing within `length`, and 0 if it meets something in
 * the triangle's own plane. */
static sp_hit look_out(const prober *self, bool is_back, int k, float length)
{
    const sp_pack *pack = self->placements.scene;
    sp_ray ray = ray_out(self, is_back, k, length);
    sp_hit hit;
    if (sp_raycast(pack, &ray, &self->options, &hit) != SP_OK || hit.triangle == SP_NONE)
        return (sp_hit){.distance = INFINITY};
    hit.distance = hit.distance < 2 * self->touch ? 0 : hit.distance;
    return hit;
}

/* Whether the face that lies against it is only its own back, modelled as another face, or a sheet
 * that it shows through. No solid then lies beyond: what comes next is nothing, a front, or another
 * such pair. */
static bool is_doubled(const prober *self, int k, const sp_hit *twin)
{
    const sp_pack *pack = self->placements.scene;
    const sp_disk_triangle *records = SP_ARRAY(pack, TRIANGLES);
    bool is_own = twin->instance == self->own.instance &&
                  records[twin->triangle].node == records[self->own.index].node;
    if (!is_own && (twin->traits & SP_TRAIT_TWO_SIDED))
        return false;
    sp_ray ray = ray_out(self, false, k, INFINITY);
    ray.min_distance = 2 * self->touch;
    sp_hit next;
    if (sp_raycast(pack, &ray, &self->options, &next) != SP_OK || next.triangle == SP_NONE)
        return true;
    sp_query_options fronts = self->options;
    fronts.flags |= SP_QUERY_SKIP_BACKS;
    ray.max_distance = next.distance + self->touch;
    bool has_front = false;
    return sp_raycast_any(pack, &ray, &fronts, &has_front) == SP_OK && has_front;
}

/* All of it must lie against another front, or inside a solid. One that is across a narrow gap from
 * another front is in a groove, which is meant to be dark. */
static bool is_front_buried(prober *self, float depth)
{
    for (int k = 0; k < RAY_COUNT; k++) {
        sp_hit hit = look_out(self, false, k, depth);
        self->is_doubled |= hit.distance == 0 && !hit.back && is_doubled(self, k, &hit);
        if (hit.distance == INFINITY || hit.back != (hit.distance > 0) || self->is_doubled)
            return false;
    }
    return true;
}

/* Some of it must be inside a thin solid, and none of it open to the sky. */
static bool is_back_buried(const prober *self, float depth)
{
    bool is_thin = false;
    for (int k = 0; k < RAY_COUNT && !is_thin; k++) {
        sp_hit hit = look_out(self, true, k, depth);
        is_thin = hit.distance > 0 && hit.distance < INFINITY && hit.back;
    }
    for (int k = 0; k < RAY_COUNT && is_thin; k++)
        if (look_out(self, true, k, INFINITY).distance == INFINITY)
            return false;
    return is_thin;
}

static bool is_buried(prober *self, uint32_t triangle, bool is_back)
{
    const sp_pack *pack = self->placements.scene;
    const sp_disk_cluster *cluster =
        SP_ARRAY(pack, CLUSTERS) + SP_ARRAY(pack, TRIANGLES)[triangle].cluster;
    for (size_t i = 0; i < self->placements.instances.count; i++) {
        uint32_t instance = self->placements.instances.items[i];
        self->own = sp_place_triangle(pack, instance, triangle);
        self->normal = sp_placed_normal(pack, &self->own);
        self->touch = sp_touch_distance(pack, instance, SP_ARRAY(pack, CHUNKS) + cluster->chunk);
        float depth = self->depth * sp_instance_stretch(pack, instance);
        if (!(is_back ? is_back_buried(self, depth) : is_front_buried(self, depth)))
            return false;
    }
    return self->placements.instances.count > 0;
}

/* On level 0's surface, and neither against a front nor in a solid. */
static bool is_open_at(const prober *self, int k)
{
    sp_query_options fronts = self->options;
    fronts.flags |= SP_QUERY_SKIP_BACKS;
    sp_ray ray = ray_out(self, false, k, 0);
    bool is_covered = false;
    if (look_out(self, false, k, 0).distance == INFINITY ||
        sp_raycast_any(self->placements.scene, &ray, &fronts, &is_covered) != SP_OK || is_covered)
        return false;
    ray.min_distance = ray.max_distance;
    ray.max_distance = INFINITY;
    sp_hit hit;
    return sp_raycast(self->placements.scene, &ray, &self->options, &hit) == SP_OK &&
           (hit.triangle == SP_NONE || !hit.back);
}

/* Of the triangle that was probed last, at its last placement, with the corners it has now. */
static bool has_slid_into_the_open(prober *self, uint32_t t)
{
    const sp_disk_instance *instance =
        SP_ARRAY(self->placements.scene, INSTANCES) + self->own.instance;
    sp_transform transform = sp_transform_load(instance->transform);
    if (memcmp(self->state->corners + 3 * t, self->log->corners + 3 * t, 3 * sizeof(uint32_t)) == 0)
        return false;
    for (uint32_t k = 0; k < 3; k++) {
        sp_vec3 corner = self->log->vertices.items[self->state->corners[3 * t + k]].position;
        self->own.corners[k] = self->own.instance ? sp_transform_point(&transform, corner) : corner;
    }
    self->normal = sp_placed_normal(self->placements.scene, &self->own);
    for (int k = 0; k < RAY_COUNT; k++)
        if (is_open_at(self, k))
            return true;
    return false;
}

static const sp_disk_light_vertex *light_of(const sp_collapse_log *log, uint32_t vertex)
{
    return SP_ARRAY(log->pack, LIGHT_VERTICES) +
           log->vertices.items[vertex].sources.of[SP_GROUP_LIGHT];
}

static uint8_t probe_triangle(prober *self, uint32_t t)
{
    const sp_collapse_log *log = self->log;
    uint32_t flags = SP_ARRAY(log->pack, TRAITS)[log->traits[t]].flags;
    if ((flags & SEE_THROUGH) || !(flags & SP_TRAIT_SIMPLIFY) ||
        light_of(log, log->corners[3 * t])->mode == SP_DISK_LIT_BY_PROBES)
        return 0;
    bool back = (flags & SP_TRAIT_TWO_SIDED) && is_buried(self, log->triangles[t], true);
    self->is_doubled = false;
    bool front = is_buried(self, log->triangles[t], false) && !has_slid_into_the_open(self, t);
    return (front ? BURIED_FRONT : 0) | (back ? BURIED_BACK : 0) | (self->is_doubled ? DOUBLED : 0);
}

/* A long run of one cluster is probed sparsely first, and in full only if that finds something. */
static uint8_t *find_buried(prober *self, sp_arena *arena)
{
    const sp_collapse_log *log = self->log;
    const sp_disk_triangle *records = SP_ARRAY(log->pack, TRIANGLES);
    uint8_t *sides = SP_NEW(arena, uint8_t, log->triangle_count);
    for (uint32_t next = 0; next < log->triangle_count;) {
        uint32_t cluster = records[log->triangles[next]].cluster;
        uint32_t run[SP_DISK_MAX_CLUSTER_TRIANGLES];
        uint32_t count = 0;
        for (; next < log->triangle_count && count < SP_LENGTH(run) &&
               records[log->triangles[next]].cluster == cluster;
             next++)
            if (!self->state->gone[next])
                run[count++] = next;
        bool is_wanted = SP_ARRAY(log->pack, CLUSTERS)[cluster].triangle_count <
                         SP_DISK_MAX_CLUSTER_TRIANGLES / 2;
        for (uint32_t i = 0; i < count; i += SPARSE_STRIDE)
            is_wanted |= (sides[run[i]] = probe_triangle(self, run[i])) != 0;
        for (uint32_t i = 0; i < count && is_wanted; i++)
            if (i % SPARSE_STRIDE != 0)
                sides[run[i]] = probe_triangle(self, run[i]);
    }
    return sides;
}

/* For each point, the light that a triangle with an open front has there; or NULL. */
static const sp_disk_light_vertex **find_lenders(const sp_collapse_log *log,
                                                 const sp_log_state *state, const uint8_t *sides,
                                                 sp_arena *arena)
{
    const sp_disk_light_vertex **lenders =
        SP_NEW(arena, const sp_disk_light_vertex *, log->point_count);
    for (uint32_t corner = 0; corner < 3 * log->triangle_count; corner++) {
        uint32_t vertex = state->corners[corner];
        if (!state->gone[corner / 3] && !(sides[corner / 3] & (BURIED_FRONT | DOUBLED)) &&
            light_of(log, vertex)->mode != SP_DISK_LIT_BY_PROBES)
            lenders[log->vertices.items[vertex].point] = light_of(log, vertex);
    }
    return lenders;
}

/* Sets the three corners' light. False if there is none to give them. */
static bool relight(const sp_collapse_log *log, const uint32_t corners[3], uint8_t sides,
                    const sp_disk_light_vertex *const *lenders, sp_lod_vertex vertices[3])
{
    const sp_disk_light_vertex *any = NULL;
    for (int k = 0; k < 3 && !any; k++)
        any = lenders[log->vertices.items[corners[k]].point];
    if ((sides & BURIED_FRONT) && !any)
        return false;
    for (int k = 0; k < 3; k++) {
        vertices[k] = sp_log_vertex_values(log, corners[k]);
        sp_disk_light_vertex *light = &vertices[k].light;
        if (sides & BURIED_FRONT) {
            const sp_disk_light_vertex *lender = lenders[log->vertices.items[corners[k]].point];
            *light = lender ? *lender : *any;
            light->mode = SP_DISK_LIT_BY_VERTEX;
        }
        light->back_shift[0] = light->back_shift[1] = 0;
        light->back_page = light->page;
    }
    return true;
}

sp_relit sp_relight_buried(const sp_collapse_log *log, const sp_log_state *state,
                           sp_placements placements, float error, sp_arena *arena)
{
    if (SP_COUNT(log->pack, LIGHT_VERTICES) == 0)
        return (sp_relit){.corners = state->corners};
    prober self = {log, state, placements, DEPTH_OVER_ERROR * error,
                   .options = sp_query_defaults()};
    self.options.flags = SP_QUERY_BRIEF;
    self.options.traits = SP_TRAIT_DRAW;
    self.options.skip_traits = SEE_THROUGH;
    self.options.filter = stops_ray;
    self.options.filter_context = &self;
    const uint8_t *sides = find_buried(&self, arena);
    const sp_disk_light_vertex **lenders = find_lenders(log, state, sides, arena);

    SP_LIST(sp_lod_vertex) vertices = {0};
    SP_LIST(uint32_t) changed = {0};
    for (uint32_t t = 0; t < log->triangle_count; t++) {
        /* The back of a two-sided triangle may be the side that is meant to be seen. */
        bool has_open_back =
            !(sides[t] & BURIED_BACK) &&
            (SP_ARRAY(log->pack, TRAITS)[log->traits[t]].flags & SP_TRAIT_TWO_SIDED);
        sp_lod_vertex lit[3];
        if (!(sides[t] & (BURIED_FRONT | BURIED_BACK)) || has_open_back ||
            !relight(log, state->corners + 3 * t, sides[t], lenders, lit))
            continue;
        memcpy(SP_EXTEND(arena, vertices, 3), lit, sizeof lit);
        *SP_PUSH(arena, changed) = t;
    }
    if (changed.count == 0)
        return (sp_relit){.corners = state->corners};

    sp_deduped distinct = SP_DEDUPE(arena, vertices.items, vertices.count);
    uint32_t *corners =
        sp_arena_copy(arena, state->corners, 3 * (size_t)log->triangle_count, sizeof *corners);
    for (size_t i = 0; i < vertices.count; i++) {
        corners[3 * changed.items[i / 3] + i % 3] =
            (uint32_t)log->vertices.count + distinct.numbers[i];
        vertices.items[distinct.numbers[i]] = vertices.items[i];
    }
    return (sp_relit){corners, vertices.items, distinct.count};
}
