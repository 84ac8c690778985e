/* The API walk's order, its answers and its arguments. It goes round twice: in the scene as
 * compiled, and after nodes have been moved, switched and opened. */
#include "tests/golden/api_walk.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_MEMORY ((size_t)4 << 20)

/* ---- Answers ---- */

void api_walk_say(api_walk *t, const char *label, const double *values, size_t count, bool exact)
{
    api_walk_answer answer = {label, values, count, exact};
    if (t->listen)
        t->listen(t->context, &answer);
}

bool api_walk_did(api_walk *t, const char *label, sp_status status)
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

uint32_t api_walk_bytes(const api_walk *t, const void *data, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)data;
    if (!bytes || size == 0)
        return 0;
    return t->wild ? (uint32_t)(bytes[0] + bytes[size - 1]) : checksum(bytes, size);
}

uint32_t api_walk_text(const char *text)
{
    return checksum((const uint8_t *)text, strlen(text));
}

/* ---- Arguments ---- */

uint32_t api_walk_below(api_walk *t, uint32_t limit)
{
    t->random = t->random * 1664525u + 1013904223u;
    return (uint32_t)((uint64_t)(t->random ^ t->random >> 15) * limit >> 32);
}

uint32_t api_walk_index(api_walk *t, uint32_t count)
{
    if (api_walk_below(t, 16) == 0)
        return api_walk_below(t, 2) ? count : SP_NONE - api_walk_below(t, 2);
    return api_walk_below(t, count);
}

float api_walk_between(api_walk *t, float low, float high)
{
    static const float awkward[] = {0,      -1,      1e-42f,   1e-20f,   3e9f,
                                    -1e19f, FLT_MAX, -FLT_MAX, INFINITY, NAN};
    if (t->wild && api_walk_below(t, 64) == 0)
        return awkward[api_walk_below(t, API_WALK_LENGTH(awkward))];
    return low + (high - low) * ((float)api_walk_below(t, 1u << 16) / (1u << 16));
}

static sp_vec3 point_within(api_walk *t, sp_box box, float margin)
{
    sp_vec3 point;
    point.x = api_walk_between(t, box.low.x - margin, box.high.x + margin);
    point.y = api_walk_between(t, box.low.y - margin, box.high.y + margin);
    point.z = api_walk_between(t, box.low.z - margin, box.high.z + margin);
    return point;
}

sp_vec3 api_walk_offset(api_walk *t, float most)
{
    sp_box origin = {{0, 0, 0}, {0, 0, 0}};
    return point_within(t, origin, most);
}

sp_vec3 api_walk_point(api_walk *t)
{
    sp_pose pose;
    uint32_t node = api_walk_below(t, 2 * t->info.node_count);
    bool at_node = sp_state_get_pose(t->pack, t->state, node, &pose) == SP_OK &&
                   pose.bounds.low.x <= pose.bounds.high.x;
    return point_within(t, at_node ? pose.bounds : t->info.bounds, 0.125f);
}

sp_box api_walk_box(api_walk *t)
{
    sp_vec3 low = api_walk_point(t);
    float side = api_walk_between(t, 0, 1.5f);
    sp_box box = {low, {low.x + side, low.y + side, low.z + side}};
    return box;
}

sp_transform api_walk_transform(api_walk *t)
{
    sp_vec3 at = api_walk_point(t);
    float scale = api_walk_between(t, 0.5f, 1.5f);
    float mirror = api_walk_below(t, 4) ? scale : -scale;
    sp_transform transform = {{{0.6f * scale, 0, 0.8f * scale, at.x},
                               {0, mirror, 0, at.y},
                               {-0.8f * scale, 0, 0.6f * scale, at.z}}};
    return transform;
}

sp_shape api_walk_shape(api_walk *t)
{
    sp_box box = api_walk_box(t);
    float radius = api_walk_between(t, 0.05f, 0.4f);
    sp_box brick = {{-radius, -0.125f, -0.25f}, {radius, 0.125f, 0.25f}};
    sp_transform place = api_walk_transform(t);
    switch (api_walk_below(t, 3)) {
    case SP_SHAPE_SPHERE:
        return sp_shape_sphere(box.low, radius);
    case SP_SHAPE_CAPSULE:
        return sp_shape_capsule(box.low, box.high, radius);
    default:
        return sp_shape_box(brick, &place);
    }
}

sp_view api_walk_view(api_walk *t)
{
    sp_vec3 eye = api_walk_point(t), target = api_walk_point(t), up = {0, 1, 0};
    if (api_walk_below(t, 8) == 0)
        return sp_view_orthographic(eye, target, up, api_walk_between(t, 2, 8), 160, 90);
    return sp_view_perspective(eye, target, up, api_walk_between(t, 40, 110), 160, 90);
}

static bool is_off_the_first_corner(void *context, const sp_hit *hit)
{
    (void)context;
    return hit->u + hit->v > 0.5f;
}

sp_query_options api_walk_options(api_walk *t)
{
    sp_query_options options = sp_query_defaults();
    options.state = t->state;
    switch (api_walk_below(t, 8)) {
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
        options.skip_instance = api_walk_index(t, t->info.instance_count);
        break;
    case 3:
        options.filter = is_off_the_first_corner;
        break;
    default:
        break;
    }
    return options;
}

void *api_walk_memory(size_t size)
{
    return size <= MAX_MEMORY ? malloc(size > 0 ? size : 1) : NULL;
}

/* ---- The route ---- */

static void change_nodes(api_walk *t, sp_state *state)
{
    for (uint32_t i = 0; i < api_walk_min(t->info.node_count, API_WALK_MAX_RECORDS); i++) {
        sp_transform place = api_walk_transform(t);
        uint32_t choice = api_walk_below(t, 8);
        sp_status moved = choice < 4 ? sp_state_set_transform(t->pack, state, i, &place)
                                     : sp_state_set_enabled(t->pack, state, i, choice > 4);
        sp_status switched = sp_state_set_switch(t->pack, state, i, 1);
        sp_status opened = sp_state_set_door(t->pack, state, i, true);
        EXACT(t, "change", moved, switched, opened);
    }
    DID(t, sp_state_update, t->pack, state);
    for (uint32_t i = 0; i < api_walk_min(t->info.node_count, API_WALK_MAX_RECORDS); i++) {
        sp_pose pose;
        if (DID(t, sp_state_get_pose, t->pack, state, i, &pose))
            CLOSE(t, "pose", pose.flags, pose.child == SP_NONE, ROWS(pose.world), BOX(pose.bounds));
    }
    sp_transform made = sp_transform_make(api_walk_point(t), api_walk_vec3(1, 2, 3), 30, 2);
    CLOSE(t, "transform", ROWS(made));
}

void api_walk_queries(api_walk *t)
{
    for (uint32_t round = 0; round < t->rounds; round++) {
        api_walk_collide(t);
        api_walk_spatial(t);
        api_walk_sight(t);
        api_walk_detail(t);
        api_walk_light(t);
        api_walk_outdoors(t);
    }
}

void api_walk_run(api_walk *t)
{
    t->state = NULL;
    memset(&t->info, 0, sizeof t->info);
    DID(t, sp_pack_get_info, t->pack, &t->info);
    api_walk_records(t);
    api_walk_queries(t);

    sp_state *state;
    size_t size = sp_state_size(t->pack);
    void *memory = api_walk_memory(size);
    if (memory && DID(t, sp_state_init, t->pack, memory, size, &state)) {
        change_nodes(t, state);
        t->state = state;
        api_walk_queries(t);
        t->state = NULL;
    }
    free(memory);
    api_walk_batches(t);
    api_walk_terrain_light(t);
    api_walk_game(t);
    api_walk_world(t);
    api_walk_lighting(t);
    api_walk_shadows(t);
    api_walk_tiles(t);
    api_walk_reflections(t);
    api_walk_fog(t);
    api_walk_trees(t);
    api_walk_parents(t);
}
