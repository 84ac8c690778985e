/* A small game in the demo house: a door, a lift, a light switch, crates to throw, and a second
 * area that a trigger brings in. `make game` builds and starts it.
 *
 *     game game.spk pavilion.spk [--headless | --watch]
 *
 * W A S D and the mouse move and look. Space jumps, C crouches, E uses what is in front of you, and
 * F throws a crate. With --watch a script plays; with --headless it does so without a window. */
#include "game_input.h"
#include "game_window.h"

#include <string.h>

#define TICK (1.0f / 60)

enum { MAX_CRATES = 32, MAX_EVENTS = 8 };

typedef struct crate {
    sp_placement_id id;
    sp_vec3 position, velocity;
} crate;

typedef struct game {
    sp_pack house, pavilion;
    const char *pavilion_path;
    sp_state *state;
    sp_lighting *lighting;
    sp_world *world;
    sp_placement_id house_id, pavilion_id;
    uint32_t door, lift, light_switch, garden; /* nodes of the house */
    bool door_opens, lamps_are_off;
    float door_angle, lift_height;
    crate crates[MAX_CRATES];
    uint32_t throw_count;
    sp_character player;
    sp_character_options body;
    sp_trigger_event events[MAX_EVENTS];
    sp_sensor sensor;
} game;

static const sp_vec3 zero = {0, 0, 0};
static const sp_vec3 up = {0, 1, 0};

static sp_vec3 plus(sp_vec3 a, sp_vec3 b, float times)
{
    return (sp_vec3){a.x + b.x * times, a.y + b.y * times, a.z + b.z * times};
}

static float toward(float value, float goal, float step)
{
    return value + fmaxf(-step, fminf(goal - value, step));
}

/* Node numbers belong to a pack, so the placement must be the house too. */
static bool is_house_node(const game *self, const sp_hit *hit, uint32_t node)
{
    return hit->placement.index == self->house_id.index && hit->node == node;
}

static sp_vec3 eye_of(const game *self)
{
    return plus(self->player.position, up, self->body.height - 0.2f);
}

/* ---- The door and the lift ---- */

/* Moves a node in its own axes, from where the artist put it. */
static void displace(game *self, uint32_t index, sp_vec3 shift, float degrees)
{
    sp_node node;
    require(sp_node_get(&self->house, index, &node), "a node of the house");
    sp_transform motion = sp_transform_make(shift, up, degrees, 1);
    sp_transform local = sp_transform_multiply(&node.local, &motion);
    require(sp_state_set_transform(&self->house, self->state, index, &local), node.name);
}

static void run_machines(game *self)
{
    const sp_character *player = &self->player;
    /* Both back off from a player whom they crush. */
    self->door_opens |= player->crushed && self->door_angle > 0;
    self->door_angle = toward(self->door_angle, self->door_opens ? 90 : 0, 120 * TICK);
    displace(self, self->door, zero, self->door_angle);
    sp_state_set_door(&self->house, self->state, self->door, self->door_angle > 0);
    sp_lighting_set_door(self->lighting, self->door, self->door_angle / 90);

    bool rises =
        player->crushed || (player->grounded && is_house_node(self, &player->ground, self->lift));
    self->lift_height = toward(self->lift_height, rises ? 5.9f : 0, 2 * TICK);
    displace(self, self->lift, plus(zero, up, self->lift_height), 0);
    require(sp_world_update(self->world), "moving things");
}

static void use(game *self, sp_vec3 aim)
{
    sp_ray arm = {.origin = eye_of(self), .direction = aim, .max_distance = 1.5f};
    sp_hit hit;
    require(sp_world_raycast(self->world, &arm, NULL, &hit), "reaching");
    if (is_house_node(self, &hit, self->door)) {
        self->door_opens = !self->door_opens;
        printf("the door %s\n", self->door_opens ? "opens" : "closes");
    } else if (is_house_node(self, &hit, self->light_switch)) {
        self->lamps_are_off = !self->lamps_are_off;
        float on = self->lamps_are_off ? 0 : 1;
        uint32_t lamps = sp_light_group_find(&self->house, "lamps");
        require(sp_lighting_set_group(self->lighting, lamps, (float[]){on, on, on}), "the lamps");
        require(sp_lighting_update(self->lighting, self->state), "relighting");
        sp_harmonics light;
        float lux[3];
        sp_light_at_point(sp_lighting_pack(self->lighting), arm.origin, SP_NONE, &light);
        sp_harmonics_irradiance(&light, up, lux);
        printf("the lamps go %s, and leave %.0f lux\n", self->lamps_are_off ? "off" : "on", lux[1]);
    }
}

/* ---- Crates: copies of one node of the house ---- */

static sp_shape crate_shape(sp_vec3 position)
{
    return sp_shape_box((sp_box){plus(position, (sp_vec3){-0.3f, 0, -0.3f}, 1),
                                 plus(position, (sp_vec3){0.3f, 0.6f, 0.3f}, 1)},
                        NULL);
}

static void throw_crate(game *self, sp_vec3 aim)
{
    /* It starts at arm's length, if it can get there. */
    sp_vec3 chest = plus(eye_of(self), up, -0.6f);
    sp_shape shape = crate_shape(chest);
    sp_contact contact;
    require(sp_world_sweep(self->world, &shape, aim, NULL, &contact), "throwing");
    if (contact.fraction < 1)
        return;
    crate *one = &self->crates[self->throw_count++ % MAX_CRATES];
    sp_world_remove(self->world, one->id); /* the oldest, once there is one */
    *one = (crate){.position = plus(chest, aim, 1), .velocity = plus(up, aim, 6)};
    sp_placement placement = sp_placement_defaults(&self->house);
    placement.node = sp_node_find(&self->house, "Crate3", 0);
    require(sp_world_place(self->world, &placement, &one->id), "a crate");
    printf("a crate flies\n");
}

static void fly(game *self, crate *one)
{
    sp_query_options others = sp_query_defaults();
    others.skip_placement = one->id;
    one->velocity.y -= 9.81f * TICK;
    sp_vec3 move = plus(zero, one->velocity, TICK);
    sp_shape shape = crate_shape(one->position);
    sp_contact contact;
    require(sp_world_sweep(self->world, &shape, move, &others, &contact), "a crate");
    one->position =
        plus(plus(one->position, move, contact.fraction), contact.normal, contact.depth);
    if (contact.fraction < 1) { /* a dull bounce */
        sp_vec3 v = one->velocity, n = contact.normal;
        one->velocity =
            plus(zero, plus(v, n, -2 * fminf(v.x * n.x + v.y * n.y + v.z * n.z, 0)), 0.4f);
    }
    const double at[3] = {one->position.x, one->position.y, one->position.z};
    require(sp_world_move(self->world, one->id, at, NULL), "a crate");
}

/* ---- The player ---- */

static void enter(game *self, const sp_trigger_event *event)
{
    sp_placement placement;
    sp_node node;
    sp_world_get(self->world, event->placement, &placement);
    sp_node_get(placement.pack, event->node, &node);
    printf("entered %s\n", node.name);
    if (placement.pack == &self->house && event->node == self->garden &&
        !self->pavilion_id.generation) {
        require(sp_pack_map(&self->pavilion, self->pavilion_path), self->pavilion_path);
        placement = sp_placement_defaults(&self->pavilion);
        memcpy(placement.position, (double[]){-11, -0.1, 3.5}, sizeof placement.position);
        require(sp_world_place(self->world, &placement, &self->pavilion_id), "the pavilion");
    }
}

static void move_player(game *self, game_input *input)
{
    bool may_stand;
    require(sp_world_character_fits(self->world, self->player.position, NULL, &may_stand),
            "standing");
    if (input->crouch || may_stand)
        self->body.height = input->crouch ? 1.1f : 1.8f;
    if (input->jump && self->player.grounded)
        self->player.vertical_speed = 4.5f;

    sp_character_report report;
    require(sp_world_character_tick(self->world, &self->player, input->velocity, TICK, &self->body,
                                    &report),
            "walking");
    input->yaw += report.turned;

    sp_shape shape = sp_character_shape(self->player.position, &self->body);
    require(sp_world_sensor_update(self->world, &self->sensor, &shape, report.moved, NULL),
            "triggers");
    for (uint32_t i = 0; i < self->sensor.count; i++)
        if (self->events[i].flags & SP_TRIGGER_ENTER)
            enter(self, &self->events[i]);
}

/* Everything else moves first, and then the player. */
static void tick(game *self, game_input *input)
{
    if (input->use)
        use(self, aim_of(input));
    if (input->throw_crate)
        throw_crate(self, aim_of(input));
    run_machines(self);
    for (uint32_t i = 0; i < self->throw_count && i < MAX_CRATES; i++)
        fly(self, &self->crates[i]);
    move_player(self, input);
}

/* ---- The program ---- */

static void begin(game *self, void *memory[3])
{
    const sp_pack *house = &self->house;
    const size_t sizes[3] = {sp_state_size(house), sp_lighting_size(house),
                             sp_world_size(2 + MAX_CRATES)};
    for (int i = 0; i < 3; i++)
        memory[i] = malloc(sizes[i]);
    require(sp_state_init(house, memory[0], sizes[0], &self->state), "the state");
    require(sp_lighting_init(house, memory[1], sizes[1], &self->lighting), "the lighting");
    require(sp_world_init(2 + MAX_CRATES, memory[2], sizes[2], &self->world), "the world");
    sp_placement level = sp_placement_defaults(house);
    level.state = self->state;
    require(sp_world_place(self->world, &level, &self->house_id), "the house");

    self->door = sp_node_find(house, "Study-door", 0);
    self->lift = sp_node_find(house, "Lift-dyn", 0);
    self->light_switch = sp_node_find(house, "Switch", 0);
    self->garden = sp_node_find(house, "Garden-trigger", 0);
    sp_node spawn;
    require(sp_node_get(house, sp_node_find(house, "Spawn", 0), &spawn), "Spawn");
    self->player.position = sp_transform_apply(&spawn.world, zero);
    self->body = sp_character_defaults();
    self->sensor = (sp_sensor){.events = self->events, .capacity = MAX_EVENTS};
}

int main(int argc, char **argv)
{
    const bool headless = argc == 4 && strcmp(argv[3], "--headless") == 0;
    const bool scripted = headless || (argc == 4 && strcmp(argv[3], "--watch") == 0);
    require(argc == 3 || scripted ? SP_OK : SP_ERR_ARGUMENT,
            "usage: game LEVEL PAVILION [--headless | --watch]");
    game self = {.pavilion_path = argv[2]};
    void *memory[3];
    require(sp_pack_map(&self.house, argv[1]), argv[1]);
    begin(&self, memory);
    game_window window = {0};
    if (!headless)
        self.lighting = open_game_window(&window, self.world, &self.house);

    game_input input = {.yaw = -90};
    game_script script = {0};
    while (scripted ? read_script(&script, self.player.position, &input)
                    : read_keys(window.glfw, &input)) {
        tick(&self, &input);
        if (!headless)
            show_tick(&window, self.pavilion_id.generation ? &self.pavilion : NULL, eye_of(&self),
                      aim_of(&input), TICK);
    }
    if (self.throw_count > 0)
        printf("the first crate lies %.1f m up\n", fabsf(self.crates[0].position.y));
    printf("the player ends %.1f m up\n", self.player.position.y);

    if (!headless)
        close_game_window(&window);
    for (int i = 0; i < 3; i++)
        free(memory[i]);
    sp_pack_unmap(&self.house);
    sp_pack_unmap(&self.pavilion);
    return 0;
}
