/* Thinning foliage with its area preserved (Cook, Halstead, Planck and Ryu 2007, "Stochastic
 * Simplification of Aggregate Detail"), but in order of cost and not at random.
 *
 * A card is a small connected component among many of its material. One step removes a card and
 * enlarges a nearby one, its target, by the same area, so the foliage covers as much as before
 * everywhere. Targets are sought among a card's neighbours in Morton order. */
#include "tools/lodgen/foliage.h"

#include "runtime/core/scene/lbvh.h"
#include "tools/common/base/heap.h"
#include "tools/lodgen/parts.h"

#define MAX_CARD_TRIANGLES 32u
#define MIN_CUT_OUT_CARDS 8u
#define MIN_PLAIN_CARDS 128u /* blended or two-sided; fewer may well be panes or panels */
#define SEARCH_CARDS 8       /* each way along the curve */
#define CARD_WEIGHT 0.2f     /* of the distance moved: one leaf looks much like another */

/* A connected set of triangles. */
typedef struct card {
    uint32_t first_triangle; /* the rest follow through `next_triangle` */
    uint32_t triangle_count;
    uint32_t point_count;
    uint32_t traits; /* SP_NONE if it has several, or a locked point */
    sp_vec3 center;
    float area;
    float radius;
    uint32_t beside[2]; /* the cards before and after it on the curve, or SP_NONE */
} card;

struct sp_foliage {
    sp_collapse_log *log;
    uint32_t *corners; /* as they are now */
    uint32_t *next_triangle;
    SP_LIST(card) cards;
    sp_heap queue;
};

/* The connected parts, each at the index of one of its points; other entries are empty. */
static card *list_parts(sp_foliage *foliage, sp_arena *arena)
{
    const sp_collapse_log *log = foliage->log;
    const uint32_t *roots = sp_find_parts(log, arena);
    card *parts = SP_NEW(arena, card, log->point_count);
    for (uint32_t triangle = log->triangle_count; triangle-- > 0;) {
        card *part = &parts[roots[sp_log_point(log, 3 * triangle)]];
        bool first = part->triangle_count++ == 0;
        foliage->next_triangle[triangle] = first ? SP_NONE : part->first_triangle;
        part->first_triangle = triangle;
        part->traits =
            first || part->traits == log->traits[triangle] ? log->traits[triangle] : SP_NONE;
    }
    for (uint32_t point = 0; point < log->point_count; point++) {
        card *part = &parts[roots[point]];
        part->point_count++;
        part->traits = log->locked[point] ? SP_NONE : part->traits;
    }
    return parts;
}

static void measure_card(const sp_foliage *foliage, card *self)
{
    sp_box box = sp_box_empty();
    for (uint32_t t = self->first_triangle; t != SP_NONE; t = foliage->next_triangle[t]) {
        sp_vec3 corners[3];
        sp_log_triangle(foliage->log, foliage->corners, t, corners);
        box = sp_box_union(box, sp_triangle_box(corners));
        self->area += sp_v3_length(sp_triangle_cross(corners)) / 2;
    }
    self->center = sp_box_center(box);
    self->radius = sp_v3_distance(self->center, box.high);
}

/* How many cards of a material make foliage; SP_NONE if none do. */
static uint32_t min_cards(uint32_t flags)
{
    if (flags & SP_DISK_TRAIT_CUT_OUT)
        return MIN_CUT_OUT_CARDS;
    return flags & SP_FOLIAGE_TRAITS ? MIN_PLAIN_CARDS : SP_NONE;
}

/* By Euler's formula a closed part has at least 2 * points - 4 triangles. Cut-outs may be closed,
 * since a card with its back modelled is. */
static bool is_card(const sp_pack *pack, const card *part)
{
    if (part->triangle_count == 0 || part->triangle_count > MAX_CARD_TRIANGLES ||
        part->traits == SP_NONE)
        return false;
    return (SP_ARRAY(pack, TRAITS)[part->traits].flags & SP_DISK_TRAIT_CUT_OUT) ||
           part->triangle_count + 4 < 2 * part->point_count;
}

/* Links the cards from `first` on, which share their traits, along the curve. */
static void link_cards(sp_foliage *foliage, uint32_t first, sp_arena *arena)
{
    card *cards = foliage->cards.items;
    uint32_t count = (uint32_t)foliage->cards.count - first;
    sp_box *centers = SP_NEW(arena, sp_box, count);
    for (uint32_t i = 0; i < count; i++)
        centers[i] = (sp_box){cards[first + i].center, cards[first + i].center};
    sp_sort_pair *order = SP_NEW(arena, sp_sort_pair, 2 * (size_t)count);
    sp_lbvh_order(centers, count, order, order + count);
    for (uint32_t i = 0; i < count; i++) {
        card *linked = &cards[first + order[i].value];
        linked->beside[0] = i > 0 ? first + order[i - 1].value : SP_NONE;
        linked->beside[1] = i + 1 < count ? first + order[i + 1].value : SP_NONE;
    }
}

/* Adds the cards among a run of triangles that share their traits, if there are enough. `parts`
 * gives the part that each triangle starts, or NULL. */
static void add_cards(sp_foliage *foliage, card *const *parts, uint32_t first, uint32_t end,
                      sp_arena *arena)
{
    const sp_collapse_log *log = foliage->log;
    uint32_t first_card = (uint32_t)foliage->cards.count;
    for (uint32_t triangle = first; triangle < end; triangle++) {
        if (!parts[triangle])
            continue;
        measure_card(foliage, parts[triangle]);
        if (parts[triangle]->area > 0)
            *SP_PUSH(arena, foliage->cards) = *parts[triangle];
    }
    uint32_t flags = SP_ARRAY(log->pack, TRAITS)[log->traits[first]].flags;
    if (foliage->cards.count - first_card < min_cards(flags))
        foliage->cards.count = first_card;
    else
        link_cards(foliage, first_card, arena);
}

static float growth(const card *leaving, const card *target)
{
    return sqrtf((leaving->area + target->area) / target->area);
}

/* The card that can most cheaply take this one's place. The cost is infinite if there is none. */
static uint32_t best_target(const sp_foliage *foliage, uint32_t index, float *cost)
{
    const card *cards = foliage->cards.items;
    const card *leaving = &cards[index];
    uint32_t best = SP_NONE;
    *cost = INFINITY;
    for (int way = 0; way < 2; way++) {
        uint32_t other = leaving->beside[way];
        for (int i = 0; i < SEARCH_CARDS && other != SP_NONE; i++) {
            const card *target = &cards[other];
            float moved = sp_v3_distance(leaving->center, target->center) +
                          target->radius * growth(leaving, target);
            if (CARD_WEIGHT * moved < *cost) {
                *cost = CARD_WEIGHT * moved;
                best = other;
            }
            other = target->beside[way];
        }
    }
    return best;
}

sp_foliage *sp_foliage_find(sp_collapse_log *log, bool *in_card, sp_arena *arena)
{
    sp_foliage *foliage = SP_NEW(arena, sp_foliage, 1);
    foliage->log = log;
    foliage->corners = sp_log_start(log, arena).corners;
    foliage->next_triangle = SP_NEW(arena, uint32_t, log->triangle_count);

    card *parts = list_parts(foliage, arena);
    card **starts = SP_NEW(arena, card *, log->triangle_count);
    for (uint32_t point = 0; point < log->point_count; point++)
        if (is_card(log->pack, &parts[point]))
            starts[parts[point].first_triangle] = &parts[point];
    for (uint32_t first = 0, end = 1; end <= log->triangle_count; end++) {
        if (end == log->triangle_count || log->traits[end] != log->traits[first]) {
            add_cards(foliage, starts, first, end, arena);
            first = end;
        }
    }

    foliage->queue = sp_heap_new(arena, (uint32_t)foliage->cards.count);
    for (uint32_t i = 0; i < foliage->cards.count; i++) {
        uint32_t first = foliage->cards.items[i].first_triangle;
        for (uint32_t t = first; t != SP_NONE; t = foliage->next_triangle[t])
            in_card[t] = true;
        sp_heap_set(&foliage->queue, i, 0);
    }
    return foliage;
}

/* Gives a card new vertices, `factor` times as far from its centre. */
static void enlarge(sp_foliage *foliage, card *self, float factor)
{
    sp_collapse_log *log = foliage->log;
    uint32_t first_new = (uint32_t)log->vertices.count;
    for (uint32_t t = self->first_triangle; t != SP_NONE; t = foliage->next_triangle[t]) {
        for (uint32_t corner = 3 * t; corner < 3 * t + 3; corner++) {
            uint32_t old = foliage->corners[corner];
            sp_log_vertex vertex = log->vertices.items[old];
            if (vertex.parent < first_new) {
                vertex.position = sp_v3_lerp(self->center, vertex.position, factor);
                vertex.parent = log->vertices.items[old].parent = (uint32_t)log->vertices.count;
                *SP_PUSH(log->arena, log->vertices) = vertex;
            }
            foliage->corners[corner] = vertex.parent;
            *SP_PUSH(log->arena, log->edits) = (sp_log_edit){corner, vertex.parent};
        }
    }
    self->area *= factor * factor;
    self->radius *= factor;
}

/* In a geomorph the card shrinks into its first corner. */
static void remove_card(sp_foliage *foliage, const card *self)
{
    sp_collapse_log *log = foliage->log;
    uint32_t anchor = foliage->corners[3 * self->first_triangle];
    for (uint32_t t = self->first_triangle; t != SP_NONE; t = foliage->next_triangle[t]) {
        *SP_PUSH(log->arena, log->removed) = t;
        for (uint32_t corner = 3 * t; corner < 3 * t + 3; corner++)
            log->vertices.items[foliage->corners[corner]].parent = anchor;
    }
    for (int way = 0; way < 2; way++)
        if (self->beside[way] != SP_NONE)
            foliage->cards.items[self->beside[way]].beside[1 - way] = self->beside[1 - way];
}

/* The queue holds the costs last seen, which thinning mostly raises. */
void sp_foliage_thin(sp_foliage *foliage, float limit)
{
    while (foliage->queue.count > 0 && sp_heap_min(&foliage->queue) <= limit) {
        float queued = sp_heap_min(&foliage->queue);
        uint32_t index = sp_heap_pop(&foliage->queue);
        float cost;
        uint32_t target = best_target(foliage, index, &cost);
        if (target == SP_NONE)
            continue;
        if (cost > queued) {
            sp_heap_set(&foliage->queue, index, cost);
            continue;
        }
        card *cards = foliage->cards.items;
        enlarge(foliage, &cards[target], growth(&cards[index], &cards[target]));
        remove_card(foliage, &cards[index]);
        sp_log_end_step(foliage->log, cost);
    }
}
