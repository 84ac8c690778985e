/* The graph's lists of portals and contents. Invariant, after sp_cell_graph_dedupe: each list is
 * sorted by cell, and no two records differ only in their boxes. */
#include "tools/pvsgen/graph.h"

#include "runtime/core/base/radix_sort.h"

/* Records are made in order of place, so a match is usually among this many of the latest. */
#define RECENT_RECORDS 16

static bool merge_portal(sp_graph_portal *portal, const sp_graph_portal *more)
{
    if (portal->from != more->from || portal->to != more->to || portal->heading != more->heading ||
        portal->door != more->door)
        return false;
    sp_steps_union(&portal->bounds, &more->bounds);
    portal->is_clear |= more->is_clear;
    return true;
}

static bool merge_content(sp_content *content, const sp_content *more)
{
    if (content->cell != more->cell || content->record.item != more->record.item)
        return false;
    sp_steps_union(&content->record.bounds, &more->record.bounds);
    return true;
}

void sp_portals_add(sp_graph_portals *portals, const sp_graph_portal *portal, sp_arena *arena)
{
    for (size_t back = 1; back <= RECENT_RECORDS && back <= portals->count; back++)
        if (merge_portal(&portals->items[portals->count - back], portal))
            return;
    *SP_PUSH(arena, *portals) = *portal;
}

void sp_contents_add(sp_content_list *contents, const sp_content *content, sp_arena *arena)
{
    for (size_t back = 1; back <= RECENT_RECORDS && back <= contents->count; back++)
        if (merge_content(&contents->items[contents->count - back], content))
            return;
    *SP_PUSH(arena, *contents) = *content;
}

/* The order of `count` records by some of their 32-bit fields, the least significant first. */
static const sp_sort_pair *sort_by_fields(const void *records, size_t count, size_t stride,
                                          const size_t *offsets, size_t field_count,
                                          sp_arena *arena)
{
    sp_sort_pair *order = SP_NEW(arena, sp_sort_pair, count);
    sp_sort_pair *spare = SP_NEW(arena, sp_sort_pair, count);
    for (size_t i = 0; i < count; i++)
        order[i].value = (uint32_t)i;
    for (size_t field = 0; field < field_count; field++) {
        for (size_t i = 0; i < count; i++)
            memcpy(&order[i].key, (const char *)records + order[i].value * stride + offsets[field],
                   sizeof order[i].key);
        sp_sort_pairs(order, spare, (uint32_t)count);
    }
    return order;
}

static void dedupe_portals(sp_graph_portals *portals, sp_arena *scratch)
{
    static const size_t fields[] = {offsetof(sp_graph_portal, door), offsetof(sp_graph_portal, to),
                                    offsetof(sp_graph_portal, heading),
                                    offsetof(sp_graph_portal, from)};
    size_t count = portals->count;
    const sp_graph_portal *old = sp_arena_copy(scratch, portals->items, count, sizeof *old);
    const sp_sort_pair *order =
        sort_by_fields(old, count, sizeof *old, fields, SP_LENGTH(fields), scratch);
    portals->count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || !merge_portal(&portals->items[portals->count - 1], &old[order[i].value]))
            portals->items[portals->count++] = old[order[i].value];
}

void sp_contents_dedupe(sp_content_list *contents, sp_arena *scratch)
{
    static const size_t fields[] = {offsetof(sp_content, record.item), offsetof(sp_content, cell)};
    size_t count = contents->count;
    const sp_content *old = sp_arena_copy(scratch, contents->items, count, sizeof *old);
    const sp_sort_pair *order =
        sort_by_fields(old, count, sizeof *old, fields, SP_LENGTH(fields), scratch);
    contents->count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || !merge_content(&contents->items[contents->count - 1], &old[order[i].value]))
            contents->items[contents->count++] = old[order[i].value];
}

void sp_cell_graph_dedupe(sp_cell_graph *graph)
{
    sp_arena scratch = {.policy = graph->arena->policy};
    dedupe_portals(&graph->portals, &scratch);
    sp_arena_free(&scratch);
    sp_contents_dedupe(&graph->contents, &scratch);
    sp_arena_free(&scratch);

    for (uint32_t i = 0; i < graph->cell_count; i++)
        graph->cells[i].portal_count = 0;
    for (size_t i = 0; i < graph->portals.count; i++) {
        sp_graph_cell *cell = &graph->cells[graph->portals.items[i].from];
        if (cell->portal_count++ == 0)
            cell->first_portal = (uint32_t)i;
    }
}

const sp_graph_portal *sp_cell_graph_find_portal(const sp_cell_graph *graph, uint32_t from,
                                                 uint32_t to, uint32_t door)
{
    const sp_graph_cell *cell = &graph->cells[from];
    for (uint32_t i = 0; i < cell->portal_count; i++) {
        const sp_graph_portal *portal = &graph->portals.items[cell->first_portal + i];
        if (portal->to == to && (portal->door == door || portal->door == SP_NONE))
            return portal;
    }
    return NULL;
}
