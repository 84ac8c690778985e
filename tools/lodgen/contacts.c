/* Contacts are found with the pack's own queries, in world space, so they cross chunks and
 * instances. A mesh is probed at a few of its placements, and what is found goes to both sides.
 *
 * Layers and caps are found by a short ray each way along a triangle's normal. A cluster is probed
 * sparsely first, and in full only if that finds something. Seams are found by a tiny box at the
 * middle of each open edge. */
#include "tools/lodgen/contacts.h"

#include "runtime/core/base/triangle.h"
#include "scenepack/collide.h"
#include "tools/common/base/jobs.h"
#include "tools/common/geometry/corners.h"
#include "tools/lodgen/foliage.h"
#include "tools/lodgen/parts.h"

#define MIN_PARALLEL_COSINE 0.9f /* surfaces or edges that meet more steeply merely cross */
#define RAY_LENGTH 0.5f          /* of the triangle's perimeter */
#define RAY_INSET 0.1f /* of the way from a corner, where collapses stray most, to the far edge */
#define MIN_DECK_COSINE 0.7f
#define MAX_CLOTH_THICKNESS 0.005f /* of its width */
#define MAX_DECK_THICKNESS 0.0625f /* of its width; a thicker part is a block or a bar */
#define SPARSE_STRIDE 16u
#define MAX_NEAR_TRIANGLES 128u
#define MIN_LAYER_SHARE 0.125 /* of a mesh's triangles, for it to lie on a neighbour */

typedef struct search {
    const sp_pack *pack;
    const sp_collapse_log *logs;
    sp_part_triangle *triangles;
    const sp_placements *placements; /* of each mesh: those to probe */
    sp_lod_contacts *found; /* by each chunk's job, for any chunk; their triangles are the pack's */
    bool is_alone;          /* only the meshes that are placed alone are probed */
} search;

typedef struct probe {
    const search *search;
    const sp_pack *scene;
    sp_arena *arena;
    sp_lod_contacts *found;
    sp_query_options options;
    float touch_distance;
    sp_placed_triangle own;
    uint32_t edge; /* that is being probed */
} probe;

static bool is_same_part(const probe *self, const sp_hit *hit)
{
    const sp_part_triangle *triangles = self->search->triangles;
    return hit->instance == self->own.instance &&
           triangles[hit->triangle].part == triangles[self->own.index].part;
}

/* What lets light through, as a cartoon's outline does, leaves nothing dark behind it. What can
 * move casts no baked shadow either, but that says nothing about it. */
static bool can_cover(const sp_pack *pack, const sp_placed_triangle *triangle)
{
    return (sp_pack_triangle_traits(pack, triangle->index)->flags & SP_TRAIT_SHADOW) ||
           (SP_ARRAY(pack, INSTANCES)[triangle->instance].flags & SP_DISK_INSTANCE_MOVABLE);
}

/* Takes a contact that is in world space, but for its size. */
static void add_contact(probe *self, const sp_placed_triangle *at, const sp_placed_triangle *other,
                        sp_lod_contact contact)
{
    const sp_pack *pack = self->scene;
    const sp_part_triangle *ours = &self->search->triangles[at->index];
    const sp_part_triangle *theirs = &self->search->triangles[other->index];
    float scale =
        sp_instance_stretch(pack, other->instance) / sp_instance_stretch(pack, at->instance);
    contact.triangle = at->index;
    contact.is_on_top &= can_cover(pack, at);
    bool is_foot =
        contact.kind == SP_CONTACT_CAP && sp_placed_normal(pack, at).y < -MIN_DECK_COSINE;
    contact.is_with_neighbour = at->instance != other->instance && !is_foot;
    contact.size = contact.kind == SP_CONTACT_LAYER
                       ? sp_min(ours->width, scale * theirs->width)
                       : sp_min(ours->diagonal, scale * theirs->diagonal);
    sp_transform inverse = sp_transform_load(SP_ARRAY(pack, INSTANCES)[at->instance].inverse);
    contact.point = sp_transform_point(&inverse, contact.point);
    contact.side = sp_v3_normalize(sp_transform_vector(&inverse, contact.side));
    *SP_PUSH(self->arena, *self->found) = contact;
}

/* ---- Layers and caps ---- */

/* A triangle's own part is passed through where it touches, as the back of a doubled sheet does. */
static bool stops_ray(void *context, const sp_hit *hit)
{
    const probe *self = context;
    return sp_stays_beside(self->scene, self->own.instance, hit->instance) &&
           !(hit->distance < 2 * self->touch_distance && is_same_part(self, hit));
}

/* A two-sided slab shows the inside of its far face wherever its faces cross, whichever way they
 * are wound. Borrowed light (buried.c) hides that on a wall. But the top and the underside of a
 * level slab, such as a road, are lit too differently, and the faces of a curtain cross at almost
 * any collapse. So those are kept apart as layers are. */
static bool is_slab(const probe *self, const sp_hit *hit, sp_vec3 direction, float thickness)
{
    float width = self->search->triangles[self->own.index].width *
                  sp_instance_stretch(self->scene, self->own.instance);
    bool is_level = fabsf(direction.y) > MIN_DECK_COSINE;
    return (hit->traits & SP_TRAIT_TWO_SIDED) && is_same_part(self, hit) &&
           thickness < (is_level ? MAX_DECK_THICKNESS : MAX_CLOTH_THICKNESS) * width;
}

/* `direction` is the triangle's normal if `upward`, and otherwise the opposite. The downward ray
 * starts just above the surface, so it is the one that meets what touches. */
static void cast_ray(probe *self, sp_vec3 point, sp_vec3 direction, float length, bool upward)
{
    const sp_pack *pack = self->scene;
    float start = upward ? self->touch_distance : -self->touch_distance;
    sp_ray ray = {sp_v3_add_scaled(point, direction, start), direction, length, 0};
    sp_hit hit;

    if (sp_raycast(pack, &ray, &self->options, &hit) != SP_OK || hit.triangle == SP_NONE)
        return;
    const sp_part_triangle *triangles = self->search->triangles;
    if (triangles[hit.triangle].in_card && triangles[self->own.index].in_card)
        return;
    float gap = start + hit.distance;
    bool same_facing = hit.back == upward;
    bool is_cap = !same_facing && gap < self->touch_distance;
    if (!is_cap && !same_facing && !is_slab(self, &hit, direction, gap))
        return;
    sp_placed_triangle other = sp_place_triangle(pack, hit.instance, hit.triangle);
    if (fabsf(sp_v3_dot(sp_triangle_normal(other.corners), direction)) < MIN_PARALLEL_COSINE)
        return;

    sp_lod_contact contact = {.kind = is_cap ? SP_CONTACT_CAP : SP_CONTACT_LAYER,
                              .point = sp_v3_add_scaled(point, direction, gap / 2),
                              .side = gap < 0 ? direction : sp_v3_negate(direction)};
    bool is_on_top = (gap < 0) == upward;
    contact.is_on_top = same_facing && is_on_top;
    add_contact(self, &self->own, &other, contact);
    contact.side = sp_v3_negate(contact.side);
    contact.is_on_top = same_facing && !is_on_top;
    add_contact(self, &other, &self->own, contact);
}

static void cast_rays(probe *self, uint32_t triangle)
{
    const sp_pack *pack = self->scene;
    self->own = sp_place_triangle(pack, self->own.instance, triangle);
    const sp_vec3 *corners = self->own.corners;
    sp_vec3 normal = sp_placed_normal(pack, &self->own);
    float perimeter = sp_triangle_perimeter(corners);
    float width =
        self->search->triangles[triangle].width * sp_instance_stretch(pack, self->own.instance);
    for (uint32_t k = triangle % 3, end = k + 3; k < end; k++) {
        sp_vec3 far = sp_v3_lerp(corners[(k + 1) % 3], corners[(k + 2) % 3], 0.5f);
        sp_vec3 point = sp_v3_lerp(corners[k % 3], far, RAY_INSET);
        if (k == triangle % 3)
            cast_ray(self, point, normal, RAY_LENGTH * perimeter, true);
        size_t count = self->found->count;
        cast_ray(self, point, sp_v3_negate(normal), RAY_LENGTH * perimeter, false);
        /* A triangle that is most of a paving stone can dip under the ground by any corner. */
        if (self->found->count == count || perimeter < width)
            break;
    }
}

static void probe_faces(probe *self, const sp_disk_cluster *cluster)
{
    size_t before = self->found->count;
    for (uint32_t i = 0; i < cluster->triangle_count; i += SPARSE_STRIDE)
        cast_rays(self, cluster->first_triangle + i);
    bool is_small = cluster->triangle_count < SP_DISK_MAX_CLUSTER_TRIANGLES / 4;
    if (self->found->count == before && !is_small)
        return;
    for (uint32_t i = 0; i < cluster->triangle_count; i++)
        if (i % SPARSE_STRIDE != 0)
            cast_rays(self, cluster->first_triangle + i);
}

/* ---- Seams ---- */

static sp_vec3 edge_vector(const sp_placed_triangle *triangle, uint32_t edge)
{
    return sp_v3_sub(triangle->corners[(edge + 1) % 3], triangle->corners[edge]);
}

static sp_vec3 edge_middle(const sp_placed_triangle *triangle, uint32_t edge)
{
    return sp_v3_add_scaled(triangle->corners[edge], edge_vector(triangle, edge), 0.5f);
}

/* Whether the probed edge's middle touches this edge, and the two are parallel. */
static bool runs_along(const probe *self, const sp_placed_triangle *other, uint32_t edge)
{
    sp_vec3 span = edge_vector(other, edge);
    sp_vec3 offset = sp_v3_sub(edge_middle(&self->own, self->edge), other->corners[edge]);
    float along = sp_clamp(sp_v3_dot(offset, span) / sp_v3_dot(span, span), 0, 1);
    float cosine =
        sp_v3_dot(sp_v3_normalize(span), sp_v3_normalize(edge_vector(&self->own, self->edge)));
    return fabsf(cosine) >= MIN_PARALLEL_COSINE &&
           sp_v3_distance(offset, sp_v3_scale(span, along)) <= self->touch_distance;
}

static void add_seams(probe *self, const sp_triangle *near)
{
    if (!sp_stays_beside(self->scene, self->own.instance, near->instance) ||
        (near->instance == self->own.instance && near->triangle == self->own.index))
        return;
    uint32_t borders = self->search->triangles[near->triangle].borders;
    for (uint16_t edge = 0; borders >> edge; edge++) {
        sp_placed_triangle other = sp_place_triangle(self->scene, near->instance, near->triangle);
        if (!(borders >> edge & 1) || !runs_along(self, &other, edge))
            continue;
        add_contact(self, &self->own, &other,
                    (sp_lod_contact){.kind = SP_CONTACT_SEAM, .edge = (uint16_t)self->edge});
        add_contact(self, &other, &self->own,
                    (sp_lod_contact){.kind = SP_CONTACT_SEAM, .edge = edge});
    }
}

/* An edge in a crowd of more than MAX_NEAR_TRIANGLES is left free: no crack would show there. */
static void probe_edge(probe *self)
{
    sp_vec3 middle = edge_middle(&self->own, self->edge);
    sp_vec3 margin = sp_v3_splat(self->touch_distance);
    sp_box box = {sp_v3_sub(middle, margin), sp_v3_add(middle, margin)};
    sp_triangle near[MAX_NEAR_TRIANGLES];
    uint32_t count;
    if (sp_collect_triangles(self->scene, box, &self->options, near, MAX_NEAR_TRIANGLES, &count) !=
        SP_OK)
        return;
    for (uint32_t i = 0; i < count; i++)
        add_seams(self, &near[i]);
}

static void probe_borders(probe *self, const sp_collapse_log *log)
{
    const sp_pack *pack = self->scene;

    for (uint32_t t = 0; t < log->triangle_count; t++) {
        const sp_part_triangle *triangle = &self->search->triangles[log->triangles[t]];
        uint32_t borders =
            triangle->in_card ? 0 : triangle->borders; /* cards are never collapsed */
        for (self->edge = 0; borders >> self->edge; self->edge++) {
            bool is_locked = log->locked[sp_log_point(log, 3 * t + self->edge)] &&
                             log->locked[sp_log_point(log, 3 * t + (self->edge + 1) % 3)];
            if (!(borders >> self->edge & 1) || is_locked)
                continue;
            self->own = sp_place_triangle(pack, self->own.instance, log->triangles[t]);
            probe_edge(self);
        }
    }
}

/* ---- The chunks ---- */

static void describe_chunk(void *context, size_t index, sp_worker *worker)
{
    search *self = context;
    sp_collapse_log log = self->logs[index];
    if (log.triangle_count == 0)
        return;
    sp_describe_parts(&log, self->triangles, &worker->scratch);
    const sp_disk_mesh *mesh =
        SP_ARRAY(self->pack, MESHES) + SP_ARRAY(self->pack, CHUNKS)[index].mesh;
    if (!(mesh->flags & SP_FOLIAGE_TRAITS))
        return;

    bool *in_card = SP_NEW(&worker->scratch, bool, log.triangle_count);
    sp_foliage_find(&log, in_card, &worker->scratch);
    for (uint32_t t = 0; t < log.triangle_count; t++)
        self->triangles[log.triangles[t]].in_card = in_card[t];
}

static void probe_chunk(void *context, size_t index, sp_worker *worker)
{
    const search *all = context;
    const sp_pack *pack = all->pack;
    const sp_disk_chunk *chunk = SP_ARRAY(pack, CHUNKS) + index;
    sp_lod_contacts found = {0};
    sp_placements placements = all->placements[chunk->mesh];
    if (all->is_alone && placements.scene == pack)
        return;
    probe self = {all, placements.scene, &worker->scratch, &found, .options = sp_query_defaults()};
    self.options.flags = SP_QUERY_BRIEF;
    self.options.traits = SP_TRAIT_DRAW;
    self.options.filter = stops_ray;
    self.options.filter_context = &self;
    for (size_t i = 0; i < placements.instances.count; i++) {
        self.own.instance = placements.instances.items[i];
        self.touch_distance = sp_touch_distance(self.scene, self.own.instance, chunk);
        for (uint32_t k = 0; k < chunk->cluster_count; k++) {
            const sp_disk_cluster *cluster = SP_ARRAY(pack, CLUSTERS) + chunk->first_cluster + k;
            if (SP_ARRAY(pack, TRAITS)[cluster->traits].flags & SP_DISK_TRAIT_DRAW)
                probe_faces(&self, cluster);
        }
        probe_borders(&self, &all->logs[index]);
    }
    found.items = sp_arena_copy(&worker->results, found.items, found.count, sizeof *found.items);
    all->found[index] = found;
}

/* Adds what the jobs find to the lists of the chunks that it is on. */
static void probe_chunks(sp_build *build, search *self, sp_lod_contacts *lists, sp_arena *arena,
                         sp_arena *scratch)
{
    const sp_pack *pack = self->pack;
    uint32_t chunk_count = SP_COUNT(pack, CHUNKS);
    self->found = SP_NEW(scratch, sp_lod_contacts, chunk_count);
    sp_jobs_run(build, "finding contacts", chunk_count, probe_chunk, self, scratch);
    for (const sp_lod_contacts *found = self->found; found < self->found + chunk_count; found++) {
        for (size_t i = 0; i < found->count; i++) {
            sp_lod_contact contact = found->items[i];
            uint32_t cluster = SP_ARRAY(pack, TRIANGLES)[contact.triangle].cluster;
            contact.triangle = self->triangles[contact.triangle].number;
            *SP_PUSH(arena, lists[SP_ARRAY(pack, CLUSTERS)[cluster].chunk]) = contact;
        }
    }
}

/* A module abuts its neighbours, and a carpet lies on one. A tree or a rock only stands. */
static bool needs_neighbours(const sp_disk_mesh *mesh, const sp_placements *placements,
                             const sp_lod_contacts *lists)
{
    size_t layer_count = 0;
    for (uint32_t chunk = mesh->first_chunk; chunk < mesh->first_chunk + mesh->chunk_count;
         chunk++) {
        for (size_t i = 0; i < lists[chunk].count; i++) {
            const sp_lod_contact *contact = &lists[chunk].items[i];
            if (contact->is_with_neighbour && contact->kind != SP_CONTACT_LAYER)
                return true;
            layer_count += contact->is_with_neighbour;
        }
    }
    return (double)layer_count >=
           MIN_LAYER_SHARE * mesh->triangle_count * (double)placements->instances.count;
}

sp_lod_contacts *sp_find_contacts(sp_build *build, const sp_pack *pack, const sp_mesh_use *uses,
                                  sp_placements *placements, const sp_collapse_log *logs,
                                  sp_arena *arena)
{
    uint32_t chunk_count = SP_COUNT(pack, CHUNKS);
    sp_arena scratch = {.policy = arena->policy};
    search self = {pack,       logs, SP_NEW(&scratch, sp_part_triangle, SP_COUNT(pack, TRIANGLES)),
                   placements, NULL, false};
    sp_jobs_run(build, NULL, chunk_count, describe_chunk, &self, NULL);
    sp_lod_contacts *lists = SP_NEW(arena, sp_lod_contacts, chunk_count);
    probe_chunks(build, &self, lists, arena, &scratch);

    for (uint32_t i = 0; i < SP_COUNT(pack, SHARED_MESHES); i++) {
        uint32_t number = SP_ARRAY(pack, SHARED_MESHES)[i];
        const sp_disk_mesh *mesh = SP_ARRAY(pack, MESHES) + number;
        if (number >= SP_COUNT(pack, SBVH_TREES) ||
            needs_neighbours(mesh, &placements[number], lists))
            continue;
        placements[number] = sp_place_alone(pack, number, &uses[number], arena);
        memset(lists + mesh->first_chunk, 0, mesh->chunk_count * sizeof *lists);
        self.is_alone = true;
    }
    if (self.is_alone)
        probe_chunks(build, &self, lists, arena, &scratch);
    sp_arena_free(&scratch);
    return lists;
}
