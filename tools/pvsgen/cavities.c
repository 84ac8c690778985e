/* The part of the gaps' visibility graph that no lattice point is near. Its nodes are openings, and
 * a breadth-first search from each entrance casts a ray for each edge that it needs.
 *
 * The way that is found may bend where sight cannot, which only lets more be seen. */
#include "tools/pvsgen/cavities.h"

#include "runtime/core/base/top_k.h"
#include "tools/common/base/sort.h"

#include <stdlib.h>

/* In spacings: how far an exit and a link may be from an entrance. The nearest few are tried. */
#define EXIT_REACH 4
#define LINK_REACH 2
#define MAX_EXITS_TRIED 6
#define MAX_LINKS_TRIED 16

/* Links are told apart by this many places along each side of a key's cube. */
#define LINK_PLACES 8

/* ---- Noting openings ---- */

/* The waypoint beside the rim on one side, and the way that leads from there away from it. */
static const sp_waypoint *waypoint_at_rim(const sp_passage *passage, int side, int *away)
{
    *away = side ? 1 : -1;
    return &passage->waypoints[passage->rim + (uint32_t)side - 1];
}

static uint32_t count_on_side(const sp_passage *passage, int side)
{
    return side ? passage->count - passage->rim : passage->rim;
}

static bool is_cavity(const sp_passage *passage, int side)
{
    int away;
    const sp_waypoint *first = waypoint_at_rim(passage, side, &away);
    return !first->has_anchor && !(count_on_side(passage, side) > 1 && first[away].has_anchor);
}

/* The nearest to the rim on one side, or NULL. */
static const sp_waypoint *first_anchored(const sp_passage *passage, int side)
{
    int away;
    const sp_waypoint *first = waypoint_at_rim(passage, side, &away);
    for (int i = 0; i < (int)count_on_side(passage, side); i++)
        if (first[away * i].has_anchor)
            return &first[away * i];
    return NULL;
}

static sp_opening *add_opening(sp_opening_list *list, sp_repairs *repairs, sp_vec3 inner,
                               float clearance)
{
    sp_opening *added = SP_PUSH(repairs->arena, *list);
    *added = (sp_opening){
        .inner = inner, .stretch = repairs->stretch, .door = repairs->door, .clearance = clearance};
    sp_vec3 place = sp_lattice_place(&repairs->reader.graph->lattice.grid, inner);
    sp_cube_of_place(sp_v3_scale(place, 2), added->key);
    return added;
}

static uint32_t group_of_link(const sp_disk_vis_grid *grid, const sp_opening *link)
{
    int fine[3];
    sp_cube_of_place(sp_v3_scale(sp_lattice_place(grid, link->inner), 2 * LINK_PLACES), fine);
    sp_vec3 way = sp_v3_sub(link->beyond, link->inner);
    int axis = sp_v3_largest_axis(sp_v3_abs(way));
    uint32_t group = 2 * (uint32_t)axis + (sp_v3_axis(way, axis) > 0);
    for (int i = 0; i < 3; i++)
        group = group * LINK_PLACES + (uint32_t)fine[i] % LINK_PLACES;
    return group;
}

void sp_openings_note(sp_openings *openings, sp_repairs *repairs, const sp_passage *passage,
                      const sp_rim_side sides[2], float clearance)
{
    for (int side = 0; side < 2; side++) {
        const sp_waypoint *outer = is_cavity(passage, side) ? first_anchored(passage, !side) : NULL;
        if (!outer)
            continue;
        sp_opening *added = add_opening(&openings->of[side ? SP_OPENING_ENTRANCE : SP_OPENING_EXIT],
                                        repairs, sides[side].point, clearance);
        added->outer = *outer;
        added->group = sp_lattice_read(&repairs->reader, outer->anchor).cell;
    }
    if (is_cavity(passage, 0) && is_cavity(passage, 1)) {
        sp_opening *link =
            add_opening(&openings->of[SP_OPENING_LINK], repairs, sides[0].point, clearance);
        link->beyond = sides[1].point;
        link->group = group_of_link(&repairs->reader.graph->lattice.grid, link);
    }
}

static int compare_keys(const int a[3], const int b[3])
{
    int axis = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return SP_COMPARE(a[axis], b[axis]);
}

static int compare_openings(const void *left, const void *right)
{
    const sp_opening *a = left;
    const sp_opening *b = right;
    int order = compare_keys(a->key, b->key);
    order = order ? order : SP_COMPARE(a->group, b->group);
    order = order ? order : SP_COMPARE(a->door, b->door);
    return order ? order : SP_COMPARE(a->order, b->order);
}

void sp_openings_thin(sp_openings *openings)
{
    for (sp_opening_list *list = openings->of; list < openings->of + SP_OPENING_KIND_COUNT;
         list++) {
        for (size_t i = 0; i < list->count; i++)
            list->items[i].order = (uint32_t)i;
        sp_sort(list->items, list->count, sizeof *list->items, compare_openings);
        size_t count = 0;
        for (size_t i = 0; i < list->count; i++) {
            list->items[i].order = 0;
            if (count == 0 || compare_openings(&list->items[count - 1], &list->items[i]) != 0)
                list->items[count++] = list->items[i];
        }
        list->count = count;
    }
}

/* ---- Finding those near an entrance ---- */

typedef struct pick {
    float distance;
    uint32_t index;
} pick;

static bool is_nearer(const void *left, const void *right)
{
    return ((const pick *)left)->distance < ((const pick *)right)->distance;
}

/* The first whose key is not below `key`. */
static uint32_t find_key(const sp_opening_list *list, const int key[3])
{
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_keys(list->items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

static bool leads_somewhere_new(const sp_cell_graph *graph, uint32_t from, uint32_t to)
{
    const sp_graph_portal *portal = sp_cell_graph_find_portal(graph, from, to, SP_NONE);
    return from != to && !(portal && portal->is_clear);
}

/* The nearest links, or the nearest exits that lead somewhere new. Returns how many there are. */
static uint32_t pick_nearest(const sp_openings *openings, sp_opening_kind kind,
                             const sp_cell_graph *graph, const sp_opening *entrance, pick *picks)
{
    bool is_link = kind == SP_OPENING_LINK;
    sp_top_k nearest = {picks, sizeof *picks, is_nearer,
                        is_link ? MAX_LINKS_TRIED : MAX_EXITS_TRIED, 0};
    const sp_opening_list *list = &openings->of[kind];
    const int reach = 2 * (is_link ? LINK_REACH : EXIT_REACH);
    const int *key = entrance->key;
    for (int x = key[0] - reach; x <= key[0] + reach; x++) {
        const int last[3] = {x, key[1] + reach, INT32_MAX};
        for (uint32_t i = find_key(list, (const int[3]){x, key[1] - reach, 0});
             i < list->count && compare_keys(list->items[i].key, last) < 0; i++) {
            const sp_opening *other = &list->items[i];
            if (abs(other->key[2] - key[2]) <= reach &&
                (is_link || leads_somewhere_new(graph, entrance->group, other->group)))
                sp_top_k_offer(&nearest, &(pick){sp_v3_distance(entrance->inner, other->inner), i});
        }
    }
    return sp_top_k_sort(&nearest);
}

/* ---- The search ---- */

/* A point in a cavity that sight can come to from the entrance. */
typedef struct foothold {
    sp_vec3 point;
    uint32_t door; /* that must be open for it, or SP_NONE */
} foothold;

typedef struct search {
    const sp_opening *entrance;
    const sp_pack *pack;
    const sp_state *without_doors;
} search;

/* Sets `door` to the first on the way, or SP_NONE. */
static bool sees_opening(const search *s, foothold from, const sp_opening *to, uint32_t *door)
{
    *door = from.door != SP_NONE ? from.door : to->door;
    sp_gap_tracer tracer = {s->pack, *door == SP_NONE ? NULL : s->without_doors,
                            s->entrance->clearance, SP_NONE, false};
    sp_hit hit;
    return !sp_gap_trace(&tracer, sp_ray_between(from.point, to->inner),
                         SP_QUERY_AS_DRAWN | SP_QUERY_BRIEF, &hit);
}

/* False if the exit cannot be seen from the foothold. */
static bool join_exit(const search *s, foothold from, const sp_opening *exit, sp_repairs *repairs)
{
    if (!sees_opening(s, from, exit, &repairs->door))
        return false;
    const sp_disk_vis_grid *grid = &repairs->reader.graph->lattice.grid;
    const sp_waypoint waypoints[4] = {s->entrance->outer,
                                      {.place = sp_lattice_place(grid, s->entrance->inner)},
                                      {.place = sp_lattice_place(grid, exit->inner)},
                                      exit->outer};
    repairs->stretch = s->entrance->stretch;
    repairs->reader.open_doors = repairs->door != SP_NONE;
    sp_repair_passage(repairs, waypoints, 4);
    return true;
}

void sp_cavity_cross(const sp_openings *openings, const sp_opening *entrance, const sp_pack *pack,
                     const sp_state *without_doors, sp_repairs *repairs)
{
    const search s = {entrance, pack, without_doors};
    const sp_cell_graph *graph = repairs->reader.graph;
    pick exits[MAX_EXITS_TRIED];
    pick links[MAX_LINKS_TRIED];
    uint32_t exit_count = pick_nearest(openings, SP_OPENING_EXIT, graph, entrance, exits);
    uint32_t link_count = 0;
    foothold queue[1 + MAX_LINKS_TRIED] = {{entrance->inner, entrance->door}};
    for (uint32_t head = 0, end = 1; head < end; head++) {
        for (uint32_t i = exit_count; i-- > 0;)
            if (join_exit(&s, queue[head], &openings->of[SP_OPENING_EXIT].items[exits[i].index],
                          repairs))
                exits[i] = exits[--exit_count];
        if (exit_count == 0)
            return;
        if (head == 0)
            link_count = pick_nearest(openings, SP_OPENING_LINK, graph, entrance, links);
        for (uint32_t i = link_count; i-- > 0;) {
            const sp_opening *link = &openings->of[SP_OPENING_LINK].items[links[i].index];
            uint32_t door;
            if (!sees_opening(&s, queue[head], link, &door))
                continue;
            queue[end++] = (foothold){link->beyond, door};
            links[i] = links[--link_count];
        }
    }
}
