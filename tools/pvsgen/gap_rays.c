/* Finds openings that fall between the lattice's lines, by casting rays past the edges of the mesh.
 *
 * Every opening has a rim, and a rim is made of edges where a surface ends or bends away. A gap ray
 * is a short ray that just misses such an edge: through the surface's plane where it ends, and
 * along it where it bends. If a gap ray is clear but the portals do not let sight along it, it has
 * found an opening, and becomes a portal itself. */
#include "runtime/core/base/radix_sort.h"
#include "runtime/core/base/triangle.h"
#include "runtime/core/vis/portal_flow.h"
#include "tools/pvsgen/graph.h"

/* In spacings: how far a gap ray passes from its edge, which is the narrowest opening it can find.
 * Any nearer, and the gap under a closed door would count. */
#define GAP_RAY_CLEARANCE 0.125f

/* In spacings: how far a gap ray goes each way to find a cell, so the thickest wall it pierces. */
#define GAP_RAY_LENGTH 24

/* Gap rays are a spacing apart along the edges, or farther if there would be more than this. */
#define MAX_GAP_RAYS 250000u
#define MAX_GAP_RAYS_PER_ITEM 400u
#define GAP_RAYS_PER_JOB 256u

/* The sine of the least bend that makes a rim. */
#define MIN_BEND 0.05f

typedef enum rim_kind { RIM_NONE, RIM_END, RIM_BEND_FRONT, RIM_BEND_BACK } rim_kind;

typedef struct gap_ray {
    sp_vec3 point;
    sp_vec3 direction;
    sp_box stretch; /* round the length of edge that it stands for */
    uint32_t item;  /* whose edge that is */
} gap_ray;

/* What a gap ray comes to in one direction. */
typedef struct gap_ray_end {
    sp_cell_set set; /* empty if it finds no cell */
    sp_vec3 point;   /* where it finds them, or else what it hits */
    uint32_t item;   /* that it hits without finding a cell; or none */
} gap_ray_end;

typedef struct findings {
    sp_graph_portals portals;
    sp_content_list contents;
} findings;

typedef struct gap_finder {
    sp_pack pack;
    const sp_cell_graph *graph;
    const sp_disk_vis_grid *grid;
    SP_LIST(gap_ray) rays;
    void **flows;    /* memory for each worker */
    findings *found; /* for each job */
} gap_finder;

/* ---- Rims ---- */

static uint32_t hash_of_point(sp_vec3 point)
{
    point = sp_v3_add(point, sp_v3_splat(0)); /* makes the two zeros one */
    return sp_checksum(&point, sizeof point);
}

/* Edge k of a face runs from corner k to the next, and is numbered 3 * face + k. */
static sp_vec3 edge_corner(const sp_vis_face *faces, uint32_t edge, uint32_t step)
{
    return faces[edge / 3].corners[(edge + step) % 3];
}

/* `twins` are the edges with the same hash, itself among them. */
static rim_kind classify_edge(const sp_vis_face *faces, uint32_t edge, const sp_sort_pair *twins,
                              uint32_t twin_count)
{
    sp_vec3 start = edge_corner(faces, edge, 0);
    sp_vec3 end = edge_corner(faces, edge, 1);
    bool two_sided = faces[edge / 3].flags & SP_VIS_FACE_TWO_SIDED;
    sp_vec3 normal = sp_v3_normalize(sp_triangle_cross(faces[edge / 3].corners));
    rim_kind kind = RIM_END;
    for (uint32_t i = 0; i < twin_count; i++) {
        uint32_t twin = twins[i].value;
        bool opposed = sp_v3_equal(edge_corner(faces, twin, 0), end);
        if (twin == edge || !(opposed || two_sided) ||
            !sp_v3_equal(edge_corner(faces, twin, opposed), start) ||
            !sp_v3_equal(edge_corner(faces, twin, !opposed), end))
            continue;
        sp_vec3 along = sp_v3_normalize(sp_v3_sub(end, start));
        sp_vec3 onward = sp_v3_sub(edge_corner(faces, twin, 2), start);
        onward = sp_v3_normalize(sp_v3_add_scaled(onward, along, -sp_v3_dot(onward, along)));
        float rise = sp_v3_dot(onward, normal);
        if (rise < -MIN_BEND)
            kind = RIM_BEND_FRONT;
        else if (rise > MIN_BEND && two_sided)
            kind = RIM_BEND_BACK;
        else if (rise > MIN_BEND || sp_v3_dot(onward, sp_v3_cross(along, normal)) > 0)
            return RIM_NONE; /* a corner of a room, or flat; but not the back of the same sheet */
    }
    return kind;
}

/* Gives a rim_kind for each edge. */
static uint8_t *find_rims(const sp_vis_faces *scene, sp_arena *arena)
{
    const sp_vis_face *faces = scene->list.items;
    sp_sort_pair *edges = SP_NEW(arena, sp_sort_pair, 3 * (size_t)scene->blocker_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->list.count; i++) {
        if (!(faces[i].flags & SP_VIS_FACE_BLOCKS) || faces[i].door != SP_NONE)
            continue;
        uint32_t hashes[3];
        for (uint32_t k = 0; k < 3; k++)
            hashes[k] = hash_of_point(faces[i].corners[k]);
        for (uint32_t k = 0; k < 3; k++)
            edges[count++] = (sp_sort_pair){hashes[k] + hashes[(k + 1) % 3], 3 * i + k};
    }
    sp_sort_pairs(edges, SP_NEW(arena, sp_sort_pair, count), count);

    /* Only a heap of duplicates has more twins than this, and a few of those will do. */
    const uint32_t max_twins = 8;
    uint8_t *kinds = SP_NEW(arena, uint8_t, 3 * scene->list.count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && edges[end].key == edges[first].key)
            end++;
        uint32_t twin_count = sp_min_u32(end - first, max_twins);
        for (uint32_t i = first; i < first + twin_count; i++)
            kinds[edges[i].value] =
                (uint8_t)classify_edge(faces, edges[i].value, edges + first, twin_count);
    }
    return kinds;
}

static float edge_length(const sp_vis_face *faces, uint32_t edge)
{
    return sp_v3_distance(edge_corner(faces, edge, 0), edge_corner(faces, edge, 1));
}

/* `at` and `reach` are shares of the edge's length. */
static gap_ray make_gap_ray(const sp_vis_face *faces, uint32_t edge, rim_kind kind, float at,
                            float reach, float clearance)
{
    sp_vec3 start = edge_corner(faces, edge, 0);
    sp_vec3 end = edge_corner(faces, edge, 1);
    sp_vec3 normal = sp_triangle_normal(faces[edge / 3].corners);
    sp_vec3 outward = sp_v3_normalize(sp_v3_cross(sp_v3_sub(end, start), normal));
    sp_vec3 aside = kind == RIM_END          ? outward
                    : kind == RIM_BEND_FRONT ? normal
                                             : sp_v3_negate(normal);
    sp_vec3 first = sp_v3_lerp(start, end, sp_max(at - reach, 0));
    sp_vec3 last = sp_v3_lerp(start, end, sp_min(at + reach, 1));
    return (gap_ray){.point = sp_v3_add_scaled(sp_v3_lerp(start, end, at), aside, clearance),
                     .direction = kind == RIM_END ? normal : outward,
                     .stretch = sp_box_add_point((sp_box){first, first}, last),
                     .item = faces[edge / 3].item};
}

/* Spreads gap rays evenly along the rims, taken end to end. */
static void place_gap_rays(gap_finder *p, sp_arena *arena)
{
    const sp_vis_faces *scene = p->graph->lattice.faces;
    const sp_vis_face *faces = scene->list.items;
    const uint8_t *kinds = find_rims(scene, arena);
    uint32_t edge_count = 3 * (uint32_t)scene->list.count;
    double total = 0;
    for (uint32_t edge = 0; edge < edge_count; edge++)
        total += kinds[edge] != RIM_NONE ? edge_length(faces, edge) : 0;
    double budget = fmin(MAX_GAP_RAYS, (double)MAX_GAP_RAYS_PER_ITEM * scene->drawn_item_count);
    double gap = fmax(total / budget, p->grid->spacing);

    double next = gap / 2;
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        if (kinds[edge] == RIM_NONE)
            continue;
        double length = edge_length(faces, edge);
        while (next < length) {
            *SP_PUSH(arena, p->rays) =
                make_gap_ray(faces, edge, kinds[edge], (float)(next / length),
                             (float)(gap / length), GAP_RAY_CLEARANCE * p->grid->spacing);
            next += gap;
        }
        next -= length;
    }
}

/* ---- Casting ---- */

/* False if the gap ray lies inside something, or against it. */
static bool follow_gap_ray(const gap_finder *p, sp_vec3 start, sp_vec3 direction, gap_ray_end *end)
{
    /* Each stride gets clear of the lattice points that were round the last. */
    sp_vec3 stride = sp_v3_scale(direction, p->grid->spacing / sp_v3_largest(sp_v3_abs(direction)));
    sp_query_options options = sp_blocker_query(NULL, 0);
    sp_ray ray = {start, stride, GAP_RAY_LENGTH, 0};
    sp_hit hit;
    if (sp_raycast(&p->pack, &ray, &options, &hit) != SP_OK)
        return false;
    bool is_hit = hit.triangle != SP_NONE;
    float length = is_hit ? hit.distance : GAP_RAY_LENGTH;
    if (is_hit &&
        (length < GAP_RAY_CLEARANCE / 2 || (hit.back && !(hit.traits & SP_TRAIT_TWO_SIDED))))
        return false;

    for (int i = 1; (float)i < length; i++) {
        *end = (gap_ray_end){.point = sp_v3_add_scaled(start, stride, (float)i), .item = SP_NONE};
        if (!sp_cells_locate(&p->pack, NULL, p->grid, end->point, &end->set)) {
            end->set = (sp_cell_set){.cells = {SP_DISK_VIS_OUTSIDE}, .count = 1};
            return true;
        }
        if (!end->set.is_guess)
            return true;
    }
    *end = (gap_ray_end){.point = sp_v3_add_scaled(start, stride, length),
                         .item = is_hit ? sp_item_of_hit(&p->pack, &hit) : SP_NONE};
    return true;
}

static bool holds_camera(const gap_finder *p, const sp_cell_set *set)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (p->graph->cells[set->cells[i]].surroundings != SP_FACING_BACKS)
            return true;
    return false;
}

static bool portals_lead(const gap_finder *p, const gap_ray_end *from, const gap_ray_end *to,
                         void *memory)
{
    for (uint32_t i = 0; i < to->set.count; i++)
        if (sp_cell_set_holds(&from->set, to->set.cells[i]))
            return true;

    sp_box source = sp_vis_to_steps(p->grid, (sp_box){from->point, from->point});
    sp_box target = sp_box_grow(sp_vis_to_steps(p->grid, (sp_box){to->point, to->point}), 1);
    sp_portal_flow *flow = sp_portal_flow_init(&p->pack, p->grid, source, memory);
    if (!sp_portal_flow_toward(flow, target, &from->set))
        return true;
    for (uint32_t i = 0; i < to->set.count; i++)
        if (sp_portal_flow_reached(flow, to->set.cells[i]))
            return true;
    return false;
}

/* Records what can be seen along a gap ray from one of its ends that the lattice has missed. */
static void look_along(const gap_finder *p, const gap_ray *it, const gap_ray_end *from,
                       const gap_ray_end *to, sp_worker *worker, findings *found)
{
    if (!holds_camera(p, &from->set) ||
        (to->set.count > 0 && portals_lead(p, from, to, p->flows[worker->index])))
        return;
    sp_disk_vis_box mouth = sp_steps_around(p->grid, it->stretch);
    sp_disk_vis_box depths = sp_steps_around(p->grid, sp_box_add_point(it->stretch, to->point));
    for (const uint32_t *cell = from->set.cells; cell < from->set.cells + from->set.count; cell++) {
        for (uint32_t i = 0; i < to->set.count; i++)
            *SP_PUSH(&worker->results, found->portals) = (sp_graph_portal){
                *cell, to->set.cells[i], SP_DISK_VIS_ANY_HEADING, SP_DISK_NONE, mouth, false};
        *SP_PUSH(&worker->results, found->contents) = (sp_content){*cell, {mouth, it->item}};
        if (to->item != SP_NONE)
            *SP_PUSH(&worker->results, found->contents) = (sp_content){*cell, {depths, to->item}};
    }
}

static void cast_gap_rays(void *context, size_t index, sp_worker *worker)
{
    const gap_finder *p = context;
    for (size_t i = index * GAP_RAYS_PER_JOB;
         i < (index + 1) * GAP_RAYS_PER_JOB && i < p->rays.count; i++) {
        const gap_ray *it = &p->rays.items[i];
        gap_ray_end ahead;
        gap_ray_end behind;
        if (!follow_gap_ray(p, it->point, it->direction, &ahead) ||
            !follow_gap_ray(p, it->point, sp_v3_negate(it->direction), &behind))
            continue;
        look_along(p, it, &ahead, &behind, worker, &p->found[index]);
        look_along(p, it, &behind, &ahead, worker, &p->found[index]);
    }
}

void sp_cell_graph_find_gaps(sp_build *build, const sp_model *model, sp_cell_graph *graph)
{
    sp_arena arena = {.policy = graph->arena->policy};
    gap_finder p = {.graph = graph};
    sp_model_view(model, &p.pack);
    p.grid = sp_vis_grid(&p.pack);
    place_gap_rays(&p, &arena);

    size_t job_count = (p.rays.count + GAP_RAYS_PER_JOB - 1) / GAP_RAYS_PER_JOB;
    p.found = SP_NEW(&arena, findings, job_count);
    p.flows = sp_memory_for_workers(build, sp_portal_flow_size(&p.pack), &arena);
    sp_jobs_run(build, "narrow openings", job_count, cast_gap_rays, &p, &arena);

    size_t before = graph->portals.count;
    for (const findings *found = p.found; found < p.found + job_count; found++) {
        for (size_t i = 0; i < found->portals.count; i++)
            *SP_PUSH(graph->arena, graph->portals) = found->portals.items[i];
        for (size_t i = 0; i < found->contents.count; i++)
            *SP_PUSH(graph->arena, graph->contents) = found->contents.items[i];
    }
    sp_arena_free(&arena);
    sp_cell_graph_dedupe(graph);
    graph->gap_count = (uint32_t)(graph->portals.count - before);
}
