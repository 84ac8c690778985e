/* The character among things that move. Each test runs three times: with the mover as a node of the
 * pack, as a placement in a world, and as an obstacle. */
#include "scenepack/character.h"
#include "scenepack/world.h"
#include "tests/support/clutter.h"

#define TICK (1.0f / 60)

typedef enum mover_kind { NODE, PLACEMENT, OBSTACLE, KIND_COUNT } mover_kind;

/* A floor at 0, a wall at x = 5, and from z = 10 on a ceiling at 2.5, and one mover. */
typedef struct yard {
    mover_kind kind;
    test_scene *level, *prop;
    uint32_t node;
    sp_state *state;
    sp_world *world;
    sp_placement_id placement;
    sp_box box;
    sp_shape obstacle;
    sp_query_options query;
    sp_character_options options;
    sp_character character;
    sp_character_report report;
} yard;

static sp_status try_tick(yard *self, sp_vec3 velocity)
{
    return self->kind == PLACEMENT
               ? sp_world_character_tick(self->world, &self->character, velocity, TICK,
                                         &self->options, &self->report)
               : sp_character_tick(&self->level->pack, &self->character, velocity, TICK,
                                   &self->options, &self->report);
}

static sp_vec3 walk(yard *self, float x_speed, float z_speed, int ticks)
{
    for (int i = 0; i < ticks; i++)
        assert_int_equal(try_tick(self, sp_v3(x_speed, 0, z_speed)), SP_OK);
    return self->character.position;
}

static void put_mover(yard *self, sp_vec3 position, float degrees)
{
    sp_transform place = sp_transform_make(position, sp_v3(0, 1, 0), degrees, 1);
    self->obstacle = sp_shape_box(self->box, &place);
    if (self->kind == NODE)
        sp_state_set_transform(&self->level->pack, self->state, self->node, &place);
    if (self->kind == PLACEMENT)
        sp_world_move(self->world, self->placement, NULL, &place);
    sp_state_update(&self->level->pack, self->state);
}

static void begin_yard(yard *self, mover_kind kind, sp_box box, sp_vec3 feet)
{
    *self = (yard){.kind = kind,
                   .level = test_scene_new(),
                   .prop = test_scene_new(),
                   .box = box,
                   .query = sp_query_defaults(),
                   .options = sp_character_defaults(),
                   .character.position = feet};
    test_add_block(self->level, "Floor", (sp_box){{-40, -0.1f, -40}, {40, 0, 40}});
    test_add_block(self->level, "Wall", (sp_box){{5, 0, -40}, {5.05f, 9, 40}});
    test_add_block(self->level, "Ceiling", (sp_box){{-40, 2.5f, 10}, {40, 2.55f, 40}});
    test_scene *holder = kind == NODE ? self->level : self->prop;
    self->node = test_add_block(holder, "Mover", box);
    holder->source.nodes.items[self->node].rules.dynamic = kind == NODE;
    sp_placement level = sp_placement_defaults(test_scene_compile(self->level));
    self->state = test_new_state(self->level);
    if (kind == PLACEMENT) {
        sp_placement prop = sp_placement_defaults(test_scene_compile(self->prop));
        size_t size = sp_world_size(3);
        sp_world_init(3, sp_arena_alloc(&self->level->build.arena, size, 1), size, &self->world);
        assert_int_equal(sp_world_place(self->world, &level, NULL), SP_OK);
        assert_int_equal(sp_world_place(self->world, &prop, &self->placement), SP_OK);
    }
    self->query.state = kind == NODE ? self->state : NULL;
    self->options.query = &self->query;
    self->options.obstacles = &self->obstacle;
    self->options.obstacle_count = kind == OBSTACLE;
    put_mover(self, sp_v3_splat(0), 0);
    walk(self, 0, 0, 1);
}

static void end_yard(yard *self)
{
    test_scene_free(self->level);
    test_scene_free(self->prop);
}

/* Moves the mover from `from` at a steady velocity. Returns in how many ticks it crushed. */
static int drive(yard *self, sp_vec3 from, sp_vec3 velocity, int ticks)
{
    int crushed = 0;
    for (int i = 1; i <= ticks; i++) {
        put_mover(self, sp_v3_add_scaled(from, velocity, (float)i * TICK), 0);
        walk(self, 0, 0, 1);
        crushed += self->character.crushed;
        assert_int_equal(self->character.crushed, (self->report.flags & SP_TOUCH_CRUSH) != 0);
    }
    return crushed;
}

#define ASSERT_AT(self, x, y, z, room)                                                             \
    assert_float_equal(sp_v3_distance((self).character.position, sp_v3(x, y, z)), 0, room)

static const sp_vec3 origin = {0, 0, 0};
static const sp_box raft = {{-2, 0.8f, -2}, {2, 1, 2}};

static void a_platform_carries_it_any_way_and_at_rest_not_at_all(void **state)
{
    (void)state;
    const sp_vec3 velocities[] = {{-1.5f, 0.5f, -1}, {-30, 40, 0}, {0, -0.7f, 3}, {0, 0, 0}};
    for (size_t i = 0; i < KIND_COUNT * SP_LENGTH(velocities); i++) {
        yard self;
        begin_yard(&self, i % KIND_COUNT, raft, sp_v3(0.3f, 1, 0.7f));
        sp_vec3 v = velocities[i / KIND_COUNT];
        assert_int_equal(drive(&self, origin, v, 60), 0);
        ASSERT_AT(self, 0.3f + v.x, 1 + v.y, 0.7f + v.z, 0.001f);
        assert_true(sp_v3_distance(self.character.ground_velocity, v) <= sp_v3_length(v) / 100);
        assert_int_equal(self.report.flags, SP_TOUCH_GROUND);
        end_yard(&self);
    }
}

static void a_turntable_carries_it_round_and_turns_it(void **state)
{
    (void)state;
    for (mover_kind kind = 0; kind < KIND_COUNT; kind++) {
        yard self;
        begin_yard(&self, kind, raft, sp_v3(1.5f, 1, 0));
        float turned = 0;
        for (int i = 1; i <= 150; i++) {
            put_mover(&self, origin, 3 * (float)i);
            walk(&self, 0, 0, 1);
            turned += self.report.turned;
        }
        ASSERT_AT(self, 0, 1, -1.5f, 0.002f);
        assert_float_equal(turned, 450, 0.01f);
        end_yard(&self);
    }
}

static void a_jump_lands_where_it_left_and_a_teleport_leaves_the_platform(void **state)
{
    (void)state;
    for (mover_kind kind = 0; kind < KIND_COUNT; kind++) {
        yard self;
        begin_yard(&self, kind, raft, sp_v3(0, 1, 0));
        self.character.vertical_speed = 4;
        drive(&self, origin, sp_v3(-6, 5, 0), 30);
        assert_false(self.character.grounded);
        drive(&self, sp_v3(-3, 2.5f, 0), sp_v3(-6, 5, 0), 30);
        ASSERT_AT(self, -6, 6, 0, 0.11f);
        self.character.position = sp_v3(0, 0, 5);
        drive(&self, sp_v3(-6, 5, 0), sp_v3(-6, 5, 0), 2);
        ASSERT_AT(self, 0, 0, 5, 0.001f);
        end_yard(&self);
    }
}

static void the_older_call_leaves_sideways_motion_to_its_caller(void **state)
{
    (void)state;
    yard self;
    begin_yard(&self, NODE, raft, sp_v3(0, 1, 0));
    for (int i = 1; i <= 60; i++) {
        put_mover(&self, sp_v3(-3 * (float)i * TICK, (float)i * TICK, 0), 0);
        sp_character_move(&self.level->pack, &self.character, sp_v3(-3, 0, 0), TICK, &self.options);
    }
    ASSERT_AT(self, -3, 2, 0, 0.002f);
    end_yard(&self);
}

static void a_wall_scrapes_it_off_a_platform(void **state)
{
    (void)state;
    for (mover_kind kind = 0; kind < KIND_COUNT; kind++) {
        yard self;
        begin_yard(&self, kind, raft, sp_v3(0, 1, 0));
        assert_int_equal(drive(&self, origin, sp_v3(5, 0, 0), 150), 0);
        ASSERT_AT(self, 4.65f, 0, 0, 0.002f);
        end_yard(&self);
    }
}

static void a_press_of_any_thickness_and_speed_holds_it_and_lets_it_go(void **state)
{
    (void)state;
    const float presses[][2] = {{0.02f, 1}, {0.2f, 4}, {0.2f, 30}, {6, 1}, {6, 12}};
    for (size_t i = 0; i < KIND_COUNT * SP_LENGTH(presses); i++) {
        const float speed = presses[i / KIND_COUNT][1];
        const int ticks = (int)(180 / speed);
        yard self;
        begin_yard(&self, i % KIND_COUNT,
                   (sp_box){{-2, 2, -2}, {2, 2 + presses[i / KIND_COUNT][0], 2}}, origin);
        /* To a metre below the floor, and for a thick one back again. */
        assert_true(drive(&self, origin, sp_v3(0, -speed, 0), ticks) >= ticks / 2);
        ASSERT_AT(self, 0, 0, 0, 0.002f);
        if (self.character.crushed)
            drive(&self, sp_v3(0, -3, 0), sp_v3(0, speed, 0), ticks);
        ASSERT_AT(self, 0, 0, 0, 0.002f);
        assert_false(self.character.crushed);
        end_yard(&self);
    }
}

static void it_gets_out_from_under_a_press_by_walking_or_crouching(void **state)
{
    (void)state;
    for (int i = 0; i < 2 * KIND_COUNT; i++) {
        yard self;
        begin_yard(&self, (mover_kind)(i / 2), (sp_box){{-2, 2, -2}, {2, 3, 2}}, origin);
        drive(&self, origin, sp_v3(0, -1, 0), 48);
        assert_int_equal(self.report.touches[0].flags, SP_TOUCH_CEILING | SP_TOUCH_CRUSH);
        self.options.height = i % 2 ? 1.1f : 1.8f;
        sp_vec3 end = walk(&self, i % 2 ? 0 : -3, 0, 60);
        assert_true(!self.character.crushed && fabsf(end.y) < 0.002f);
        end_yard(&self);
    }
}

static void a_lift_crushes_it_against_a_ceiling_and_takes_it_down_again(void **state)
{
    (void)state;
    for (mover_kind kind = 0; kind < KIND_COUNT; kind++) {
        yard self;
        begin_yard(&self, kind, (sp_box){{-2, 0, 12}, {2, 0.2f, 16}}, sp_v3(0, 0.2f, 14));
        assert_in_range(drive(&self, origin, sp_v3(0, 2, 0), 60), 44, 46);
        ASSERT_AT(self, 0, 0.7f, 14, 0.002f);
        drive(&self, sp_v3(0, 2, 0), sp_v3(0, -2, 0), 60);
        ASSERT_AT(self, 0, 0.2f, 14, 0.04f);
        assert_false(self.character.crushed);
        end_yard(&self);
    }
}

static void a_ram_pushes_it_to_the_wall_and_through_neither(void **state)
{
    (void)state;
    const float rams[][2] = {{0.02f, 2}, {0.02f, 20}, {2, 30}};
    for (size_t i = 0; i < KIND_COUNT * SP_LENGTH(rams); i++) {
        const float speed = rams[i / KIND_COUNT][1];
        yard self;
        begin_yard(&self, i % KIND_COUNT,
                   (sp_box){{-1 - rams[i / KIND_COUNT][0], 0, -2}, {-1, 3, 2}}, origin);
        assert_int_equal(drive(&self, origin, sp_v3(speed, 0, 0), (int)(300 / speed)), 0);
        ASSERT_AT(self, 4.35f, 0, 0, 0.002f);
        assert_true(drive(&self, sp_v3(5, 0, 0), sp_v3(2, 0, 0), 15) > 0);
        sp_vec3 end = walk(&self, -3, 0, 30); /* nor can it walk through the ram */
        assert_true(self.character.crushed && end.x > 4.6f && end.x < 4.652f);
        assert_true(walk(&self, 0, 3, 60).z > 2.3f && !self.character.crushed);
        end_yard(&self);
    }
}

static void it_reports_walls_and_ceilings_but_not_a_step_that_it_climbs(void **state)
{
    (void)state;
    for (mover_kind kind = 0; kind < KIND_COUNT; kind++) {
        yard self;
        begin_yard(&self, kind, (sp_box){{1, 0, 10}, {5, 0.25f, 20}}, sp_v3(0, 0, 15));
        for (int i = 0; i < 60; i++) {
            walk(&self, 3, 0, 1);
            assert_int_equal(self.report.flags, SP_TOUCH_GROUND);
        }
        walk(&self, 3, 0, 60);
        ASSERT_AT(self, 4.65f, 0.25f, 15, 0.002f);
        assert_int_equal(self.report.flags, SP_TOUCH_GROUND | SP_TOUCH_WALL);
        assert_true(self.report.touches[0].normal.x < -0.999f);
        self.character.vertical_speed = 40;
        walk(&self, 0, 0, 1);
        assert_int_equal(self.report.flags, SP_TOUCH_CEILING);
        end_yard(&self);
    }
}

static void it_crouches_into_a_duct_and_cannot_stand_there(void **state)
{
    (void)state;
    yard self;
    begin_yard(&self, OBSTACLE, (sp_box){{1, 1.2f, -2}, {4, 1.25f, 2}}, origin);
    const sp_character_options standing = self.options;
    assert_true(walk(&self, 2, 0, 60).x < 1);
    self.options.height = 1.1f;
    bool fits;
    sp_character_fits(&self.level->pack, self.character.position, &standing, &fits);
    assert_true(fits);
    sp_character_fits(&self.level->pack, walk(&self, 2, 0, 60), &standing, &fits);
    assert_false(fits);

    /* Standing up regardless under scenery moves it nowhere. */
    self.character.position = sp_v3(0, 0, 20);
    walk(&self, 0, 0, 1);
    self.options.height = 3.4f;
    walk(&self, 1, 0, 10);
    assert_true(self.character.crushed);
    ASSERT_AT(self, 0, 0, 20, 0.001f);
    end_yard(&self);
}

static void two_characters_block_each_other_and_part_from_one_spot(void **state)
{
    (void)state;
    yard self;
    begin_yard(&self, NODE, (sp_box){{0, 0, 30}, {1, 1, 31}}, origin);
    for (int apart = 0; apart < 2; apart++) {
        sp_character pair[2] = {{.position = {-3, 0, 0}}, {.position = {apart ? 3 : -3, 0, 0}}};
        sp_shape shapes[2];
        for (uint32_t i = 0; i < 2; i++)
            shapes[i] = sp_character_shape(pair[i].position, NULL);
        self.options.obstacles = shapes;
        self.options.obstacle_count = 2;
        for (uint32_t i = 0; i < 40; i++) {
            sp_character *one = &pair[self.options.skip_obstacle = i % 2];
            sp_vec3 velocity = sp_v3(apart ? (i % 2 ? -100.0f : 100.0f) : 0, 0, 0);
            sp_character_tick(&self.level->pack, one, velocity, TICK, &self.options, &self.report);
            shapes[i % 2] = sp_character_shape(one->position, NULL);
        }
        assert_float_equal((pair[1].position.x - pair[0].position.x) * (apart ? 1.0f : -1.0f), 0.7f,
                           0.002f);
        assert_true(!apart || (self.report.touches[0].hit.instance == SP_OBSTACLE &&
                               self.report.touches[0].hit.triangle == 0));
    }
    end_yard(&self);
}

static void it_waits_for_ground_that_is_not_loaded(void **state)
{
    (void)state;
    yard self;
    begin_yard(&self, PLACEMENT, (sp_box){{-60, -1, -2}, {-40, 0, 2}}, sp_v3(-39, 0, 0));
    sp_placement tile = sp_placement_defaults(NULL);
    tile.bounds = self.box;
    sp_world_set(self.world, self.placement, &tile);
    for (int i = 0; i < 60; i++)
        assert_true(try_tick(&self, sp_v3(-3, 0, 0)) == SP_OK || i > 10);
    assert_int_equal(try_tick(&self, sp_v3(-3, 0, 0)), SP_ERR_NOT_LOADED);
    assert_int_equal(self.report.culprit.index, self.placement.index);
    assert_true(self.character.grounded && self.character.position.x > -40);
    tile.pack = &self.prop->pack;
    sp_world_set(self.world, self.placement, &tile);
    assert_true(walk(&self, -3, 0, 60).x < -42 && self.character.grounded);

    self.options.radius = 0;
    assert_int_equal(try_tick(&self, origin), SP_ERR_OPTIONS);
    self.options.radius = 0.3f;
    assert_int_equal(try_tick(&self, sp_v3(NAN, 0, 0)), SP_ERR_SHAPE);
    end_yard(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_platform_carries_it_any_way_and_at_rest_not_at_all),
        cmocka_unit_test(a_turntable_carries_it_round_and_turns_it),
        cmocka_unit_test(a_jump_lands_where_it_left_and_a_teleport_leaves_the_platform),
        cmocka_unit_test(the_older_call_leaves_sideways_motion_to_its_caller),
        cmocka_unit_test(a_wall_scrapes_it_off_a_platform),
        cmocka_unit_test(a_press_of_any_thickness_and_speed_holds_it_and_lets_it_go),
        cmocka_unit_test(it_gets_out_from_under_a_press_by_walking_or_crouching),
        cmocka_unit_test(a_lift_crushes_it_against_a_ceiling_and_takes_it_down_again),
        cmocka_unit_test(a_ram_pushes_it_to_the_wall_and_through_neither),
        cmocka_unit_test(it_reports_walls_and_ceilings_but_not_a_step_that_it_climbs),
        cmocka_unit_test(it_crouches_into_a_duct_and_cannot_stand_there),
        cmocka_unit_test(two_characters_block_each_other_and_part_from_one_spot),
        cmocka_unit_test(it_waits_for_ground_that_is_not_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
