/* A light tree for many-light sampling (Conty Estevez and Kulla 2018).
 *
 * Each node has up to eight children, and bounds the place, the power and the beams of the lamps
 * under each. A pick walks down from the root, taking a child in proportion to an estimate of its
 * light at the point. An estimate is 0 only where no lamp of that child can shine. The children
 * are stored member by member, so that the compiler estimates several at once. */
#include "tools/scenec/light/lamp_tree.h"

#include "runtime/core/base/radix_sort.h"

#define WIDTH 8u
#define LEAF 0x80000000u

/* Metres: the range of a lamp that has none. */
#define UNLIMITED 1e18f

/* A split keeps three quarters at most, so no tree of 2^31 lamps is deeper than 75 levels. */
#define STACK_SIZE (75 * WIDTH)

/* A slot is a node's index times WIDTH, plus a child's place in it. Unused ones have no power. */
typedef struct sp_lamp_node {
    float center[3][WIDTH];
    float radius[WIDTH];
    float beam[3][WIDTH];
    float spread[WIDTH];
    float slack[WIDTH]; /* how far a metre of radius can widen the beam, times the distance */
    float range[WIDTH];
    float power[2][WIDTH];
    uint32_t children[WIDTH]; /* a node, or LEAF plus a lamp */
    uint32_t parent;          /* a slot */
    uint32_t first, count;    /* its lamps, in the order of the build */
} sp_lamp_node;

typedef struct builder {
    const sp_lamp_bounds *lamps;
    sp_sort_pair *order, *spare;
} builder;

typedef struct group {
    uint32_t first, count;
    sp_lamp_bounds bounds;
} group;

static group make_group(const builder *b, uint32_t first, uint32_t count)
{
    sp_box places = sp_box_empty();
    sp_box beams = sp_box_empty();
    for (uint32_t i = first; i < first + count; i++) {
        places = sp_box_add_point(places, b->lamps[b->order[i].value].center);
        beams = sp_box_add_point(beams, b->lamps[b->order[i].value].beam);
    }
    sp_lamp_bounds all = {
        .center = sp_box_center(places), .beam = sp_box_center(beams), .spread = -FLT_MAX};
    for (uint32_t i = first; i < first + count; i++) {
        const sp_lamp_bounds *lamp = &b->lamps[b->order[i].value];
        all.radius = sp_max(all.radius, lamp->radius + sp_v3_distance(lamp->center, all.center));
        all.spread = sp_max(all.spread, lamp->spread + sp_v3_distance(lamp->beam, all.beam));
        all.range = sp_max(all.range, lamp->range > 0
                                          ? lamp->range + sp_v3_distance(lamp->center, all.center)
                                          : UNLIMITED);
        all.power[0] += lamp->power[0];
        all.power[1] += lamp->power[1];
    }
    return (group){first, count, all};
}

/* Sorts the group along its longest extent, and returns how many lamps lie before the widest gap
 * in the middle half. So the depth stays logarithmic. */
static uint32_t find_split(const builder *b, const group *g)
{
    sp_sort_pair *order = b->order + g->first;
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < g->count; i++)
        box = sp_box_add_point(box, b->lamps[order[i].value].center);
    int axis = sp_v3_largest_axis(sp_box_extent(box));
    for (uint32_t i = 0; i < g->count; i++)
        order[i].key = sp_sort_key(sp_v3_axis(b->lamps[order[i].value].center, axis));
    sp_sort_pairs(order, b->spare, g->count);

    uint32_t split = g->count / 2;
    float widest = 0;
    for (uint32_t i = g->count / 4 + 1; i < g->count - g->count / 4; i++) {
        float gap = sp_v3_axis(b->lamps[order[i].value].center, axis) -
                    sp_v3_axis(b->lamps[order[i - 1].value].center, axis);
        if (gap > widest) {
            widest = gap;
            split = i;
        }
    }
    return split;
}

/* Splits the group whose estimate would be the roughest, until there are WIDTH or only lamps. */
static uint32_t divide(const builder *b, group groups[WIDTH])
{
    uint32_t count = 1;
    for (; count < WIDTH; count++) {
        group *roughest = NULL;
        for (group *g = groups; g < groups + count; g++) {
            if (g->count > 1 && (!roughest || g->bounds.radius * (float)g->count >
                                                  roughest->bounds.radius * (float)roughest->count))
                roughest = g;
        }
        if (!roughest)
            break;
        uint32_t split = find_split(b, roughest);
        groups[count] = make_group(b, roughest->first + split, roughest->count - split);
        *roughest = make_group(b, roughest->first, split);
    }
    return count;
}

static void set_bounds(sp_lamp_node *node, uint32_t place, const sp_lamp_bounds *bounds)
{
    for (int axis = 0; axis < 3; axis++) {
        node->center[axis][place] = sp_v3_axis(bounds->center, axis);
        node->beam[axis][place] = sp_v3_axis(bounds->beam, axis);
    }
    node->radius[place] = bounds->radius;
    node->spread[place] = bounds->spread;
    node->slack[place] = sp_v3_length(bounds->beam) + fabsf(bounds->spread);
    node->range[place] = bounds->range;
    node->power[0][place] = bounds->power[0];
    node->power[1][place] = bounds->power[1];
}

sp_lamp_tree sp_lamp_tree_make(sp_arena *arena, const sp_lamp_bounds *lamps, uint32_t count)
{
    sp_lamp_tree tree = {.slots = SP_NEW(arena, uint32_t, count)};
    builder b = {lamps, SP_NEW(arena, sp_sort_pair, count), SP_NEW(arena, sp_sort_pair, count)};
    for (uint32_t i = 0; i < count; i++)
        b.order[i].value = i;
    if (count > 0)
        *SP_PUSH(arena, tree.nodes) = (sp_lamp_node){.parent = SP_NONE, .count = count};
    for (uint32_t i = 0; i < tree.nodes.count; i++) {
        group groups[WIDTH] = {
            make_group(&b, tree.nodes.items[i].first, tree.nodes.items[i].count)};
        uint32_t group_count = divide(&b, groups);
        for (uint32_t place = 0; place < group_count; place++) {
            const group *g = &groups[place];
            set_bounds(&tree.nodes.items[i], place, &g->bounds);
            if (g->count == 1) {
                tree.nodes.items[i].children[place] = LEAF | b.order[g->first].value;
                tree.slots[b.order[g->first].value] = i * WIDTH + place;
            } else {
                tree.nodes.items[i].children[place] = (uint32_t)tree.nodes.count;
                *SP_PUSH(arena, tree.nodes) = (sp_lamp_node){
                    .parent = i * WIDTH + place, .first = g->first, .count = g->count};
            }
        }
    }
    return tree;
}

/* The same as a clamp from 0 to `most`, which compilers will not vectorise. */
static inline float saturate(float x, float most)
{
    return sp_min(x + fabsf(x), 2 * most) * 0.5f;
}

/* Estimates each child's light within `reach` of the point, and returns the sum. */
static inline float estimate(const sp_lamp_node *restrict node, const sp_shading_point *point,
                             float reach, float lights[restrict WIDTH])
{
    const sp_vec3 at = point->position;
    const sp_vec3 normal = point->normal;
    const float all_round = sp_point_is_probe(point) ? 1 : 0;
    const float *power = node->power[point->first];
    for (uint32_t i = 0; i < WIDTH; i++) {
        sp_vec3 delta = {node->center[0][i] - at.x, node->center[1][i] - at.y,
                         node->center[2][i] - at.z};
        sp_vec3 beam = {node->beam[0][i], node->beam[1][i], node->beam[2][i]};
        float square = sp_v3_dot(delta, delta) + SP_LIGHT_CORE * SP_LIGHT_CORE;
        float distance = sqrtf(square);
        float radius = node->radius[i] + reach;
        /* Two cosines, each times the distance. */
        float facing = sp_v3_dot(normal, delta) + node->radius[i] + all_round * distance;
        float shining =
            node->slack[i] * radius - sp_v3_dot(beam, delta) + node->spread[i] * distance;
        /* Falls to 0 over the last quarter of the range, as the true window nearly does. */
        float window = 4 * (node->range[i] + reach + SP_LIGHT_CORE - distance);
        /* Within a child the distance to its centre says little, so its size takes over. */
        float spread_square = square + radius * radius / 4;
        lights[i] = power[i] * saturate(facing, distance) * saturate(shining, distance) *
                    saturate(window, distance) / (distance * square * spread_square);
    }
    return ((lights[0] + lights[1]) + (lights[2] + lights[3])) +
           ((lights[4] + lights[5]) + (lights[6] + lights[7]));
}

/* Walks down from `child` to a lamp, and multiplies `*pmf` by its probability. */
static uint32_t descend(const sp_lamp_tree *tree, uint32_t child, const sp_shading_point *point,
                        float reach, float choice, float *pmf)
{
    /* Keeps rounding from carrying a choice past the last child. */
    const float highest_choice = 1 - 0x1p-20f;
    while (!(child & LEAF)) {
        const sp_lamp_node *node = &tree->nodes.items[child];
        float lights[WIDTH];
        float total = estimate(node, point, reach, lights);
        float wanted = sp_min(choice, highest_choice) * total;
        float before[WIDTH] = {0};
        uint32_t place = 0;
        for (uint32_t i = 1; i < WIDTH; i++) {
            before[i] = before[i - 1] + lights[i - 1];
            place += before[i] <= wanted;
        }
        if (!(lights[place] > 0))
            return SP_NONE;
        choice = (wanted - before[place]) / lights[place];
        *pmf *= lights[place] / total;
        child = node->children[place];
    }
    return child & ~LEAF;
}

uint32_t sp_lamp_tree_pick(const sp_lamp_tree *tree, const sp_shading_point *point, float choice,
                           float *pmf)
{
    *pmf = 1;
    return tree->nodes.count > 0 ? descend(tree, 0, point, 0, choice, pmf) : SP_NONE;
}

float sp_lamp_tree_pmf(const sp_lamp_tree *tree, const sp_shading_point *point, uint32_t lamp)
{
    float pmf = 1;
    for (uint32_t slot = tree->slots[lamp]; slot != SP_NONE;) {
        const sp_lamp_node *node = &tree->nodes.items[slot / WIDTH];
        float lights[WIDTH];
        float total = estimate(node, point, 0, lights);
        if (!(total > 0))
            return 0;
        pmf *= lights[slot % WIDTH] / total;
        slot = node->parent;
    }
    return pmf;
}

float sp_lamp_tree_total(const sp_lamp_tree *tree, const sp_shading_point *point, float reach)
{
    float lights[WIDTH];
    return tree->nodes.count > 0 ? estimate(tree->nodes.items, point, reach, lights) : 0;
}

static sp_vec3 center_of(const sp_lamp_node *node, uint32_t place)
{
    return sp_v3(node->center[0][place], node->center[1][place], node->center[2][place]);
}

/* Adaptive splitting, with systematic sampling of the children that are too faint to split. */
void sp_lamp_tree_split(const sp_lamp_tree *tree, const sp_shading_point *point, float reach,
                        float threshold, float choice, sp_lamp_visitor *visit, void *context)
{
    /* A group this many radii away may hold one lamp far brighter than its estimate. */
    const float near_radii = 1.5f;
    uint32_t stack[STACK_SIZE];
    uint32_t depth = tree->nodes.count > 0;
    stack[0] = 0;
    float until_next = choice * threshold;
    while (depth > 0) {
        const sp_lamp_node *node = &tree->nodes.items[stack[--depth]];
        float lights[WIDTH];
        estimate(node, point, reach, lights);
        for (uint32_t i = 0; i < WIDTH; i++) {
            uint32_t child = node->children[i];
            if (!(lights[i] > 0))
                continue;
            if (!(child & LEAF) &&
                (lights[i] >= threshold || sp_v3_distance(center_of(node, i), point->position) <
                                               near_radii * node->radius[i])) {
                stack[depth++] = child;
            } else if (lights[i] >= threshold) {
                visit(context, child & ~LEAF, lights[i], 1);
            } else if (lights[i] <= until_next) {
                until_next -= lights[i];
            } else {
                float pmf = lights[i] / threshold;
                uint32_t lamp = descend(tree, child, point, reach, until_next / lights[i], &pmf);
                if (lamp != SP_NONE)
                    visit(context, lamp, threshold * pmf, 1 / pmf);
                until_next += threshold - lights[i];
            }
        }
    }
}

bool sp_lamp_tree_is_near(const sp_lamp_tree *tree, sp_vec3 position, float reach)
{
    uint32_t stack[STACK_SIZE];
    uint32_t depth = tree->nodes.count > 0;
    stack[0] = 0;
    while (depth > 0) {
        const sp_lamp_node *node = &tree->nodes.items[stack[--depth]];
        for (uint32_t i = 0; i < WIDTH; i++) {
            float distance = sp_v3_distance(center_of(node, i), position);
            if (!(node->power[0][i] > 0) || distance - node->radius[i] > reach)
                continue;
            if (!(node->children[i] & LEAF))
                stack[depth++] = node->children[i];
            else if (distance <= reach)
                return true;
        }
    }
    return false;
}
