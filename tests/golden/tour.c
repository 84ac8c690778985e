/* The tour's route, its answers and its arguments. It goes round twice: in the scene as compiled,
 * and after nodes have been moved, switched and opened. */
#include "tests/golden/tour.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MEMORY ((size_t)4 << 20)

/* ---- Answers ---- */

void tour_say(tour *t, const char *label, const double *values, size_t count, bool exact)
{
    tour_answer answer = {label, values, count, exact};
    if (t->listen)
        t->listen(t->context, &answer);
}

bool tour_did(tour *t, const char *label, sp_status status)
{
    if (status != SP_OK)
        EXACT(t, label, status);
    t->corrupt_count += status == SP_ERR_CORRUPT;
    return status == SP_OK || status == SP_ERR_FULL;
}

/* FNV-1a. */
static uint32_t checksum(const uint8_t *bytes, size_t size)
{
    uint32_t sum = 2166136261u;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ bytes[i]) * 16777619u;
    return sum;
}

uint32_t tour_bytes(const tour *t, const void *data, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)data;
    if (!bytes || size == 0)
        return 0;
    return t->wild ? (uint32_t)(bytes[0] + bytes[size - 1]) : checksum(bytes, size);
}

uint32_t tour_text(const char *text)
{
    return checksum((const uint8_t *)text, strlen(text));
}

/* ---- Arguments ---- */

uint32_t tour_below(tour *t, uint32_t limit)
{
    t->random = t->random * 1664525u + 1013904223u;
    return (uint32_t)((uint64_t)(t->random ^ t->random >> 15) * limit >> 32);
}

uint32_t tour_index(tour *t, uint32_t count)
{
    if (tour_below(t, 16) == 0)
        return tour_below(t, 2) ? count : SP_NONE - tour_below(t, 2);
    return tour_below(t, count);
}

float tour_between(tour *t, float low, float high)
{
    static const float awkward[] = {0,      -1,      1e-42f,   1e-20f,   3e9f,
                                    -1e19f, FLT_MAX, -FLT_MAX, INFINITY, NAN};
    if (t->wild && tour_below(t, 64) == 0)
        return awkward[tour_below(t, TOUR_LENGTH(awkward))];
    return low + (high - low) * ((float)tour_below(t, 1u << 16) / (1u << 16));
}

static sp_vec3 point_within(tour *t, sp_box box, float margin)
{
    sp_vec3 point;
    point.x = tour_between(t, box.low.x - margin, box.high.x + margin);
    point.y = tour_between(t, box.low.y - margin, box.high.y + margin);
    point.z = tour_between(t, box.low.z - margin, box.high.z + margin);
    return point;
}

sp_vec3 tour_offset(tour *t, float most)
{
    sp_box origin = {{0, 0, 0}, {0, 0, 0}};
    return point_within(t, origin, most);
}

sp_vec3 tour_point(tour *t)
{
    sp_pose pose;
    uint32_t node = tour_below(t, 2 * t->info.node_count);
    bool at_node = sp_state_get_pose(t->pack, t->state, node, &pose) == SP_OK &&
                   pose.bounds.low.x <= pose.bounds.high.x;
    return point_within(t, at_node ? pose.bounds : t->info.bounds, 0.125f);
}

sp_box tour_box(tour *t)
{
    sp_vec3 low = tour_point(t);
    float side = tour_between(t, 0, 1.5f);
    sp_box box = {low, {low.x + side, low.y + side, low.z + side}};
    return box;
}

sp_transform tour_transform(tour *t)
{
    sp_vec3 at = tour_point(t);
    float scale = tour_between(t, 0.5f, 1.5f);
    float mirror = tour_below(t, 4) ? scale : -scale;
    sp_transform transform = {{{0.6f * scale, 0, 0.8f * scale, at.x},
                               {0, mirror, 0, at.y},
                               {-0.8f * scale, 0, 0.6f * scale, at.z}}};
    return transform;
}

sp_shape tour_shape(tour *t)
{
    sp_box box = tour_box(t);
    float radius = tour_between(t, 0.05f, 0.4f);
    sp_box brick = {{-radius, -0.125f, -0.25f}, {radius, 0.125f, 0.25f}};
    sp_transform place = tour_transform(t);
    switch (tour_below(t, 3)) {
    case SP_SHAPE_SPHERE:
        return sp_shape_sphere(box.low, radius);
    case SP_SHAPE_CAPSULE:
        return sp_shape_capsule(box.low, box.high, radius);
    default:
        return sp_shape_box(brick, &place);
    }
}

sp_view tour_view(tour *t)
{
    sp_vec3 eye = tour_point(t), target = tour_point(t), up = {0, 1, 0};
    if (tour_below(t, 8) == 0)
        return sp_view_orthographic(eye, target, up, tour_between(t, 2, 8), 160, 90);
    return sp_view_perspective(eye, target, up, tour_between(t, 40, 110), 160, 90);
}

static bool is_off_the_first_corner(void *context, const sp_hit *hit)
{
    (void)context;
    return hit->u + hit->v > 0.5f;
}

sp_query_options tour_options(tour *t)
{
    sp_query_options options = sp_query_defaults();
    options.state = t->state;
    switch (tour_below(t, 8)) {
    case 0:
        options.flags = SP_QUERY_AS_DRAWN;
        options.traits = SP_TRAIT_DRAW;
        options.skip_traits = SP_TRAIT_BLENDED;
        break;
    case 1:
        options.flags = SP_QUERY_SKIP_FRONTS;
        options.layers = 1u << 3;
        break;
    case 2:
        options.flags = SP_QUERY_SKIP_BACKS;
        options.skip_instance = tour_index(t, t->info.instance_count);
        break;
    case 3:
        options.filter = is_off_the_first_corner;
        break;
    default:
        break;
    }
    return options;
}

void *tour_memory(size_t size)
{
    return size <= MAX_MEMORY ? malloc(size > 0 ? size : 1) : NULL;
}

/* ---- The route ---- */

static void change_nodes(tour *t, sp_state *state)
{
    for (uint32_t i = 0; i < tour_least(t->info.node_count, TOUR_MAX_RECORDS); i++) {
        sp_transform place = tour_transform(t);
        uint32_t choice = tour_below(t, 8);
        sp_status moved = choice < 4 ? sp_state_set_transform(t->pack, state, i, &place)
                                     : sp_state_set_enabled(t->pack, state, i, choice > 4);
        sp_status switched = sp_state_set_switch(t->pack, state, i, 1);
        sp_status opened = sp_state_set_door(t->pack, state, i, true);
        EXACT(t, "change", moved, switched, opened);
    }
    DID(t, sp_state_update, t->pack, state);
    for (uint32_t i = 0; i < tour_least(t->info.node_count, TOUR_MAX_RECORDS); i++) {
        sp_pose pose;
        if (DID(t, sp_state_get_pose, t->pack, state, i, &pose))
            CLOSE(t, "pose", pose.flags, pose.child == SP_NONE, ROWS(pose.world), BOX(pose.bounds));
    }
    sp_transform made = sp_transform_make(tour_point(t), tour_vec3(1, 2, 3), 30, 2);
    CLOSE(t, "transform", ROWS(made));
}

void tour_queries(tour *t)
{
    for (uint32_t round = 0; round < t->rounds; round++) {
        tour_collide(t);
        tour_spatial(t);
        tour_sight(t);
        tour_detail(t);
        tour_light(t);
        tour_outdoors(t);
    }
}

void tour_run(tour *t)
{
    t->state = NULL;
    memset(&t->info, 0, sizeof t->info);
    DID(t, sp_pack_get_info, t->pack, &t->info);
    tour_records(t);
    tour_queries(t);

    sp_state *state;
    size_t size = sp_state_size(t->pack);
    void *memory = tour_memory(size);
    if (memory && DID(t, sp_state_init, t->pack, memory, size, &state)) {
        change_nodes(t, state);
        t->state = state;
        tour_queries(t);
        t->state = NULL;
    }
    free(memory);
    tour_batches(t);
    tour_terrain_light(t);
}
