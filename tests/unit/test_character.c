/* The character, on small courses that run along x. Every tick is checked for speed and overlap. */
#include "scenepack/character.h"
#include "scenepack/state.h"
#include "tests/support/scene.h"

#define TICK (1.0f / 60)
#define RADIUS 0.35f

typedef struct course {
    test_scene *scene;
    sp_query_options query;
    sp_character_options options;
    sp_character character;
    int airborne_ticks; /* these three are of the last walk */
    int slow_ticks;     /* with less than 99% of the wanted speed along x */
    float highest;
} course;

static void add_quad(course *self, sp_vec3 a, sp_vec3 b, sp_vec3 c, sp_vec3 d)
{
    const sp_vec3 corners[] = {a, b, c, a, c, d};
    test_add_node(self->scene, "Quad", SP_NONE, test_add_mesh(self->scene, corners, 2, 0), NULL);
}

/* Rises from x = 0 to a landing. */
static void add_ramp(course *self, float degrees, float top)
{
    float x = top / tanf(sp_radians(degrees));
    add_quad(self, sp_v3(0, 0, -9), sp_v3(0, 0, 9), sp_v3(x, top, 9), sp_v3(x, top, -9));
    add_quad(self, sp_v3(x, top, -9), sp_v3(x, top, 9), sp_v3(20, top, 9), sp_v3(20, top, -9));
}

static void add_stairs(course *self, float rise, float tread, int count)
{
    for (int i = 0; i < count; i++)
        test_add_block(
            self->scene, "Block",
            (sp_box){{(float)i * tread, (float)i * rise, -9}, {20, (float)(i + 1) * rise, 9}});
}

/* A floor, with the character on it at x = -1. */
static course begin_course(void)
{
    course self = {.scene = test_scene_new(),
                   .query = sp_query_defaults(),
                   .options = sp_character_defaults(),
                   .character.position = {-1, 0, 0}};
    test_add_block(self.scene, "Block", (sp_box){{-20, -1, -20}, {20, 0, 20}});
    return self;
}

static sp_vec3 walk(course *self, float x_speed, float z_speed, int ticks)
{
    const sp_pack *pack =
        self->scene->bytes.data ? &self->scene->pack : test_scene_compile(self->scene);
    sp_character *character = &self->character;
    sp_vec3 velocity = sp_v3(x_speed, 0, z_speed);
    self->options.query = &self->query;
    self->airborne_ticks = self->slow_ticks = 0;
    self->highest = -INFINITY;
    for (int tick = 0; tick < ticks; tick++) {
        sp_character before = *character;
        assert_int_equal(sp_character_move(pack, character, velocity, TICK, &self->options), SP_OK);
        sp_vec3 moved = sp_v3_sub(character->position, before.position);
        if (before.grounded && character->grounded && !self->query.state)
            assert_true(hypotf(moved.x, moved.z) <= sp_v3_length(velocity) * TICK * 1.001f + 1e-5f);
        float radius = self->options.radius;
        sp_shape body = sp_shape_capsule(
            sp_v3_add(character->position, sp_v3(0, radius, 0)),
            sp_v3_add(character->position, sp_v3(0, self->options.height - radius, 0)),
            radius - 0.001f);
        uint32_t overlaps;
        assert_int_equal(sp_overlap(pack, &body, &self->query, NULL, 0, &overlaps), SP_OK);
        self->airborne_ticks += !character->grounded;
        self->slow_ticks += fabsf(moved.x) < 0.99f * fabsf(x_speed) * TICK;
        self->highest = sp_max(self->highest, character->position.y);
    }
    return character->position;
}

/* Up to `top` and down again, at full speed and never leaving the ground. */
static void assert_climbs_and_returns(course *self, float speed, float z_speed, float top)
{
    int ticks = (int)(6 / speed / TICK);
    for (int way = 1; way >= -1; way -= 2) {
        sp_vec3 end = walk(self, (float)way * speed, (float)way * z_speed, ticks);
        assert_float_equal(end.y, way > 0 ? top : 0, 0.001f);
        assert_int_equal(self->airborne_ticks, 0);
        assert_int_equal(self->slow_ticks, 0);
    }
}

static void it_takes_stairs_both_ways_at_any_speed_and_angle(void **state)
{
    (void)state;
    const float steps[][2] = {{0.18f, 0.28f}, {0.25f, 0.25f}, {0.3f, 0.5f}, {0.05f, 0.1f}};
    for (size_t i = 0; i < 2 * SP_LENGTH(steps); i++) {
        course self = begin_course();
        self.options.radius = i % 2 ? 0.15f : RADIUS;
        add_stairs(&self, steps[i / 2][0], steps[i / 2][1], 8);
        assert_climbs_and_returns(&self, 0.5f, 0, 8 * steps[i / 2][0]);
        assert_climbs_and_returns(&self, 3, 3, 8 * steps[i / 2][0]);
        assert_climbs_and_returns(&self, 20, -5, 8 * steps[i / 2][0]);
        test_scene_free(self.scene);
    }
}

static void it_takes_ramps_up_to_the_limit_and_a_bevelled_kerb(void **state)
{
    (void)state;
    const float ramps[][2] = {{10, 0.5f}, {46, 2}, {60, 0.28f}};
    for (size_t i = 0; i < SP_LENGTH(ramps); i++) {
        course self = begin_course();
        add_ramp(&self, ramps[i][0], ramps[i][1]);
        assert_climbs_and_returns(&self, 1, 0, ramps[i][1]);
        assert_climbs_and_returns(&self, 8, 4, ramps[i][1]);
        test_scene_free(self.scene);
    }
}

static float rolling(float x, float z)
{
    return 1 + 0.5f * sinf(x / 7) * cosf(z / 5) + 0.02f * sinf(x * z);
}

/* Resting contact drifts by rounding, and no depth that it drifts to may catch on the next facet.
 */
static void it_keeps_its_pace_over_rolling_ground(void **state)
{
    (void)state;
    course self = begin_course();
    test_add_node(self.scene, "Hills", SP_NONE, test_add_ground(self.scene, 120, 100, rolling, 0),
                  NULL);
    uint64_t random = 1;
    for (int trial = 0; trial < 200; trial++) {
        sp_box starts = {{80, 1.6f, 30}, {115, 1.6f, 90}};
        self.character = (sp_character){.position = test_random_point(&random, starts)};
        walk(&self, -3, test_random_between(&random, -2, 2), 600);
        assert_int_equal(self.slow_ticks, 0);
    }
    test_scene_free(self.scene);
}

static void it_steps_up_under_a_low_lintel(void **state)
{
    (void)state;
    course self = begin_course();
    add_stairs(&self, 0.15f, 1, 1);
    test_add_block(self.scene, "Block", (sp_box){{0, 1.97f, -9}, {1, 3, 9}});
    assert_climbs_and_returns(&self, 4, 0, 0.15f);
    test_scene_free(self.scene);
}

static void it_takes_stairs_under_a_sloping_ceiling(void **state)
{
    (void)state;
    const float flights[][3] = {{0.18f, 0.28f, 0.04f},
                                {0.15f, 0.3f, 0.02f},
                                {0.25f, 0.25f, 0.04f},
                                {0.2f, 0.22f, 0.1f},
                                {0.3f, 0.5f, 0.03f}};
    for (size_t i = 0; i < SP_LENGTH(flights); i++) {
        const float rise = flights[i][0];
        const float tread = flights[i][1];
        course self = begin_course();
        add_stairs(&self, rise, tread, 8);
        /* What the capsule needs to slide along the line of the noses, and a little to spare. */
        float low = rise + 1.1f + 2 * RADIUS * hypotf(rise, tread) / tread + flights[i][2];
        float high = low + 8 * rise / tread;
        add_quad(&self, sp_v3(0, low, -9), sp_v3(8, high, -9), sp_v3(8, high, 9), sp_v3(0, low, 9));
        assert_climbs_and_returns(&self, 0.5f, 0, 8 * rise);
        assert_climbs_and_returns(&self, 1.5f, 0, 8 * rise);
        assert_climbs_and_returns(&self, 3, 2, 8 * rise);
        assert_climbs_and_returns(&self, 8, -3, 8 * rise);
        test_scene_free(self.scene);
    }
}

static void it_takes_stairs_as_steep_as_a_ships(void **state)
{
    (void)state;
    course self = begin_course();
    add_stairs(&self, 0.25f, 0.125f, 8);
    assert_float_equal(walk(&self, 2, 1, 120).y, 2, 0.001f);
    test_scene_free(self.scene);
}

static void it_cannot_climb_a_wall_by_its_ledges_or_slats(void **state)
{
    (void)state;
    const float courses[][2] = {
        {0.1f, 0.02f}, {0.02f, 0.006f}, {0.2f, 0.05f}, {0.29f, 0.11f}, {0.15f, 0.06f}};
    for (size_t i = 0; i < 2 * SP_LENGTH(courses); i++) {
        const float rise = courses[i / 2][0];
        const float ledge = courses[i / 2][1];
        course self = begin_course();
        for (int k = 0; k < (int)(4 / rise); k++) {
            sp_vec3 nose = {(float)k * ledge, (float)(k + 1) * rise, -90};
            test_add_block(self.scene, "Course",
                           (sp_box){{nose.x, nose.y - (i % 2 ? 0.01f : rise), -90},
                                    {i % 2 ? nose.x + 0.02f : 20, nose.y, 90}});
        }
        for (int pace = 0; pace < 4; pace++) {
            float speed = 0.5f * powf(3, (float)pace);
            walk(&self, speed, speed > 1 ? speed / 2 : 0, 150);
            assert_true(self.highest < 0.4f);
        }
        /* Nor does a narrow ledge hold it after a jump. */
        for (int jump = 0; jump < 4 && i % 2 == 0 && ledge < 0.055f; jump++) {
            self.character.vertical_speed = 5;
            assert_true(walk(&self, 3, 0, 200).y < 0.4f);
        }
        test_scene_free(self.scene);
    }
}

static void it_stops_at_a_tall_step_and_a_steep_slope(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        course self = begin_course();
        if (i % 2)
            add_ramp(&self, 48, 3);
        else
            add_stairs(&self, 0.32f, 1, 1);
        assert_true(walk(&self, i < 2 ? 1 : 30, 1, 200).x < 0);
        assert_true(self.highest < 0.01f);
        assert_int_equal(self.airborne_ticks, 0);
        test_scene_free(self.scene);
    }
}

static void it_rests_on_a_ramp_but_slips_off_a_steep_one(void **state)
{
    (void)state;
    for (int steep = 0; steep < 2; steep++) {
        course self = begin_course();
        add_ramp(&self, steep ? 55 : 40, 4);
        self.character.position = sp_v3(2, 4, 0);
        sp_vec3 landed = walk(&self, 0, 0, 150);
        assert_true(steep ? landed.y < 0.001f : landed.x == 2);
        assert_true(sp_v3_distance(walk(&self, 0, 0, 600), landed) < 1e-5f);
        assert_int_equal(self.airborne_ticks, 0);
        test_scene_free(self.scene);
    }
}

static void it_slides_along_modules_and_rests_in_a_wedge(void **state)
{
    (void)state;
    course self = begin_course();
    for (int i = -2; i < 12; i++) {
        test_add_block(self.scene, "Block", (sp_box){{(float)i, 0, 0.5f}, {(float)i + 1, 0.2f, 1}});
        test_add_block(self.scene, "Block", (sp_box){{(float)i, 0.2f, 0.5f}, {(float)i + 1, 3, 1}});
    }
    add_quad(&self, sp_v3(6, 0, -0.5f), sp_v3(12, 0, 0.5f), sp_v3(12, 3, 0.5f), sp_v3(6, 3, -0.5f));
    assert_float_equal(walk(&self, 2, 2, 180).z, 0.5f - RADIUS, 0.001f);
    assert_int_equal(self.slow_ticks, 0);
    sp_vec3 wedged = walk(&self, 5, 1, 100);
    assert_true(sp_v3_distance(walk(&self, 5, 1, 100), wedged) < 1e-4f);
    assert_true(self.highest < 0.001f);
    test_scene_free(self.scene);
}

static void it_jumps_falls_and_bumps_its_head(void **state)
{
    (void)state;
    course self = begin_course();
    test_add_block(self.scene, "Block", (sp_box){{2, 2.3f, -9}, {20, 3, 9}});
    self.character.vertical_speed = 5;
    walk(&self, 0, 0, 90);
    assert_float_equal(self.highest, 25 / (2 * 9.81f), 0.002f);
    assert_in_range(self.airborne_ticks, 60, 62);

    walk(&self, 5, 0, 60);
    self.character.vertical_speed = 5;
    walk(&self, 0, 0, 90);
    assert_float_equal(self.highest, 0.5f, 0.001f);
    assert_true(self.airborne_ticks < 30 && self.character.grounded);
    assert_true(walk(&self, 10, 0, 200).y < -5 && self.character.ground.triangle == SP_NONE);
    test_scene_free(self.scene);
}

static void it_can_stand_and_jump_in_a_crevice(void **state)
{
    (void)state;
    course self = begin_course();
    add_quad(&self, sp_v3(-1, 1, -9), sp_v3(-1, 1, 9), sp_v3(0, 4, 9), sp_v3(0, 4, -9));
    add_quad(&self, sp_v3(-1, 1, -9), sp_v3(-1, 1, 9), sp_v3(-2, 4, 9), sp_v3(-2, 4, -9));
    self.character.position = sp_v3(-0.8f, 4, 0);
    sp_vec3 caught = walk(&self, 0, 0, 120);
    assert_true(self.character.grounded && caught.y > 1);
    assert_float_equal(walk(&self, 0, 2, 60).z, 2, 0.01f);
    assert_int_equal(self.airborne_ticks, 0);
    test_scene_free(self.scene);
}

static void it_gives_way_to_what_moves_into_it(void **state)
{
    (void)state;
    course self = begin_course();
    uint32_t lift = test_add_block(self.scene, "Block", (sp_box){{-3, -1, -2}, {1, 0.001f, 2}});
    self.scene->source.nodes.items[lift].rules.dynamic = true;
    const sp_pack *pack = test_scene_compile(self.scene);
    size_t size = sp_state_size(pack);
    sp_state *moved;
    sp_state_init(pack, sp_arena_alloc(&self.scene->build.arena, size, 1), size, &moved);
    self.query.state = moved;
    for (int tick = 1; tick <= 100; tick++) {
        /* Up with the character on it, and then down again. */
        float height = 0.04f * (float)(tick <= 60 ? tick : 120 - tick);
        sp_transform place = sp_transform_make(sp_v3(0, height, 0), sp_v3(0, 1, 0), 0, 1);
        sp_state_set_transform(pack, moved, lift, &place);
        sp_state_update(pack, moved);
        assert_float_equal(walk(&self, 0, 0, 1).y, height, 0.002f);
        assert_true(self.character.grounded && self.character.ground.node == lift);
    }
    test_scene_free(self.scene);
}

static void a_moving_wall_pushes_it_without_lifting_it(void **state)
{
    (void)state;
    course self = begin_course();
    uint32_t wall = test_add_block(self.scene, "Block", (sp_box){{-3, 0, -2}, {-2, 3, 2}});
    self.scene->source.nodes.items[wall].rules.dynamic = true;
    const sp_pack *pack = test_scene_compile(self.scene);
    size_t size = sp_state_size(pack);
    sp_state *moved;
    sp_state_init(pack, sp_arena_alloc(&self.scene->build.arena, size, 1), size, &moved);
    self.query.state = moved;
    for (int tick = 1; tick <= 60; tick++) {
        float x = 2 * (float)tick * TICK;
        sp_transform place = sp_transform_make(sp_v3(x, 0, 0), sp_v3(0, 1, 0), 0, 1);
        sp_state_set_transform(pack, moved, wall, &place);
        sp_state_update(pack, moved);
        assert_float_equal(walk(&self, 0, 0, 1).x, sp_max(-1, x - 2 + RADIUS), 0.002f);
        assert_true(self.character.grounded);
    }
    test_scene_free(self.scene);
}

static void it_never_leaves_a_closed_room_at_any_speed(void **state)
{
    (void)state;
    course self = begin_course();
    test_add_node(self.scene, "Dome", SP_NONE, test_add_ball(self.scene, sp_v3(0, 1, 0), 6, 4, 0),
                  NULL);
    add_ramp(&self, 30, 5);
    uint64_t random = 1;
    for (int leg = 0; leg < 300; leg++) {
        sp_vec3 velocity = sp_v3_scale(test_random_direction(&random), leg % 3 ? 8 : 2000);
        if (self.character.grounded && leg % 2)
            self.character.vertical_speed = leg % 4 == 1 ? 5 : 500;
        sp_vec3 end = walk(&self, velocity.x, velocity.z, 10);
        assert_true(end.y > -0.001f && sp_v3_distance(end, sp_v3(0, 1, 0)) < 6);
    }
    test_scene_free(self.scene);
}

static void bad_arguments_leave_it_where_it_was(void **state)
{
    (void)state;
    course self = begin_course();
    const sp_pack *pack = test_scene_compile(self.scene);
    sp_character_options squat = sp_character_defaults();
    squat.height = squat.radius;
    const sp_vec3 ahead = {1, 0, 0};
    assert_int_equal(sp_character_move(pack, &self.character, ahead, TICK, &squat),
                     SP_ERR_ARGUMENT);
    assert_int_equal(sp_character_move(pack, &self.character, ahead, -1, NULL), SP_ERR_ARGUMENT);
    assert_int_equal(sp_character_move(pack, &self.character, sp_v3(NAN, 0, 0), TICK, NULL),
                     SP_ERR_ARGUMENT);
    assert_true(sp_v3_equal(self.character.position, sp_v3(-1, 0, 0)));
    test_scene_free(self.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_takes_stairs_both_ways_at_any_speed_and_angle),
        cmocka_unit_test(it_takes_ramps_up_to_the_limit_and_a_bevelled_kerb),
        cmocka_unit_test(it_keeps_its_pace_over_rolling_ground),
        cmocka_unit_test(it_steps_up_under_a_low_lintel),
        cmocka_unit_test(it_takes_stairs_under_a_sloping_ceiling),
        cmocka_unit_test(it_takes_stairs_as_steep_as_a_ships),
        cmocka_unit_test(it_cannot_climb_a_wall_by_its_ledges_or_slats),
        cmocka_unit_test(it_stops_at_a_tall_step_and_a_steep_slope),
        cmocka_unit_test(it_rests_on_a_ramp_but_slips_off_a_steep_one),
        cmocka_unit_test(it_slides_along_modules_and_rests_in_a_wedge),
        cmocka_unit_test(it_jumps_falls_and_bumps_its_head),
        cmocka_unit_test(it_can_stand_and_jump_in_a_crevice),
        cmocka_unit_test(it_gives_way_to_what_moves_into_it),
        cmocka_unit_test(a_moving_wall_pushes_it_without_lifting_it),
        cmocka_unit_test(it_never_leaves_a_closed_room_at_any_speed),
        cmocka_unit_test(bad_arguments_leave_it_where_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
