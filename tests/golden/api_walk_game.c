/* The part of the API walk for what a running game asks. It walks every pack, but speaks only of
 * one that has triggers, and leaves the random values as it found them. */
#include "tests/golden/api_walk.h"

#include <stdlib.h>
#include <string.h>

enum { GAME_TICKS = 6, MAX_EVENTS = 2 };

#define XYZW(q) XYZ(q), (q).w

static void walk_transforms(api_walk *t)
{
    sp_quaternion a = sp_quaternion_make(api_walk_vec3(1, 2, 3), 50);
    sp_quaternion b = sp_quaternion_invert(sp_quaternion_make(api_walk_vec3(0, 1, 0), 170));
    sp_quaternion turn = sp_quaternion_slerp(a, sp_quaternion_multiply(a, b), 0.25f);
    sp_transform made = sp_transform_compose(api_walk_vec3(1, 2, 3), turn, api_walk_vec3(-1, 2, 3));
    sp_vec3 position;
    sp_vec3 scale;
    bool exact = sp_transform_decompose(&made, &position, &turn, &scale);
    sp_transform inverse;
    bool invertible = sp_transform_invert(&made, &inverse);
    sp_transform product = sp_transform_multiply(&inverse, &inverse);
    sp_vec3 point = sp_transform_apply(&product, sp_transform_apply_vector(&made, scale));
    sp_box box = {position, position};
    box = sp_transform_box(&made, box);
    CLOSE(t, "transforms", exact, invertible, XYZW(turn), XYZ(scale), XYZ(point), BOX(box));
}

static void walk_mover_light(api_walk *t)
{
    sp_box bounds = api_walk_box(t);
    sp_transform transform = api_walk_transform(t);
    sp_light_grid grid;
    if (DID(t, sp_light_grid_make, t->pack, bounds, &transform, SP_NONE, 8, &grid))
        CLOSE(t, "light grid", RGB(grid.counts), XYZ(grid.points[grid.point_count - 1]));
}

/* Moves the first few movable nodes a little, and with them whatever is placed as `id`. */
static void stir(api_walk *t, sp_state *state, sp_world *world, sp_placement_id id)
{
    sp_transform nudge = sp_transform_make(api_walk_offset(t, 0.1f), api_walk_vec3(0, 1, 0), 3, 1);
    sp_pose pose;
    for (uint32_t i = 0; i < 8 && sp_state_get_pose(t->pack, state, i, &pose) == SP_OK; i++) {
        sp_transform local = sp_transform_multiply(&pose.local, &nudge);
        sp_state_set_transform(t->pack, state, i, &local);
    }
    sp_state_update(t->pack, state);
    if (world) {
        sp_world_update(world);
        sp_world_move(world, id, NULL, &nudge);
    }
}

/* A character and its sensor, in `world` or else on the pack. */
static void play(api_walk *t, sp_state *state, sp_world *world, sp_placement_id id)
{
    sp_query_options solid = sp_query_defaults();
    solid.state = world ? NULL : state;
    sp_shape obstacle = api_walk_shape(t);
    sp_character_options options = sp_character_defaults();
    options.query = &solid;
    options.obstacles = &obstacle;
    options.obstacle_count = 1;
    sp_character character;
    memset(&character, 0, sizeof character);
    character.position = api_walk_point(t);
    sp_vec3 velocity = api_walk_offset(t, 3);
    sp_trigger_event events[MAX_EVENTS];
    sp_sensor sensor = {events, MAX_EVENTS, 0, {0}};
    for (int tick = 0; tick < GAME_TICKS; tick++) {
        stir(t, state, world, id);
        sp_character_report report;
        bool fits;
        if (world ? !DID(t, sp_world_character_fits, world, character.position, &options, &fits) ||
                        !DID(t, sp_world_character_tick, world, &character, velocity, 0.2f,
                             &options, &report)
                  : !DID(t, sp_character_fits, t->pack, character.position, &options, &fits) ||
                        !DID(t, sp_character_tick, t->pack, &character, velocity, 0.2f, &options,
                             &report))
            return;
        CLOSE(t, "tick", XYZ(character.position), fits, character.crushed, report.flags);
        sp_shape shape = sp_character_shape(character.position, &options);
        if (world ? !DID(t, sp_world_sensor_update, world, &sensor, &shape, report.moved, &solid)
                  : !DID(t, sp_sensor_update, t->pack, &sensor, &shape, report.moved, &solid))
            return;
        for (uint32_t i = 0; i < sensor.count; i++)
            CLOSE(t, "trigger", events[i].node, events[i].flags, events[i].fraction);
    }
}

static void walk_characters(api_walk *t)
{
    size_t sizes[2] = {sp_state_size(t->pack), sp_world_size(2)};
    void *memory[2] = {api_walk_memory(sizes[0]), api_walk_memory(sizes[1])};
    sp_placement placement = sp_placement_defaults(t->pack);
    sp_placement_id id = {0, 0};
    sp_world *world;
    if (memory[0] && memory[1] &&
        DID(t, sp_state_init, t->pack, memory[0], sizes[0], &placement.state) &&
        DID(t, sp_world_init, 2, memory[1], sizes[1], &world)) {
        play(t, placement.state, NULL, id);
        if (DID(t, sp_world_set_origin, world, t->info.origin) &&
            DID(t, sp_world_place, world, &placement, NULL) &&
            DID(t, sp_world_place, world, &placement, &id))
            play(t, placement.state, world, id);
    }
    free(memory[0]);
    free(memory[1]);
}

static bool has_triggers(const api_walk *t)
{
    sp_mesh mesh;
    for (uint32_t i = 0; i < API_WALK_MAX_RECORDS && sp_mesh_get(t->pack, i, &mesh) == SP_OK; i++)
        if (mesh.traits & SP_TRAIT_TRIGGER)
            return true;
    return false;
}

void api_walk_game(api_walk *t)
{
    api_walk own = *t;
    own.listen = has_triggers(t) ? t->listen : NULL;
    walk_transforms(&own);
    for (uint32_t i = 0; i < t->rounds; i++)
        walk_mover_light(&own);
    for (uint32_t i = 0; i < api_walk_min(t->rounds, 3); i++)
        walk_characters(&own);
    t->corrupt_count = own.corrupt_count;
}
