/* Triggers: how they are marked, and what a sensor says of them on a pack and in a world. */
#include "scenepack/nodes.h"
#include "scenepack/trigger.h"
#include "scenepack/world.h"
#include "tests/support/clutter.h"
#include "tools/scenec/rules/rules.h"

enum { ENTER = SP_TRIGGER_ENTER, STAY = SP_TRIGGER_STAY, LEAVE = SP_TRIGGER_LEAVE };

static const sp_box cube = {{-1, -1, -1}, {1, 1, 1}};
static const sp_vec3 still = {0, 0, 0};

static const sp_pack *compile(test_scene *scene, const sp_rule *rules, size_t rule_count)
{
    sp_rules_apply(&scene->build, rules, rule_count, &scene->source);
    return test_scene_compile(scene);
}

/* The flags of the one event after a move, or 0 if there is none. */
static uint32_t sense(const sp_pack *pack, const sp_query_options *options, sp_sensor *sensor,
                      sp_shape shape, sp_vec3 move)
{
    assert_int_equal(sp_sensor_update(pack, sensor, &shape, move, options), SP_OK);
    assert_true(sensor->count <= 1);
    return sensor->count ? sensor->events[0].flags : 0;
}

static bool holds(const sp_pack *pack, sp_vec3 point)
{
    sp_trigger_event event;
    sp_sensor sensor = {.events = &event, .capacity = 1};
    return sense(pack, NULL, &sensor, sp_shape_sphere(point, 0), still) == ENTER;
}

static uint32_t traits_of(const sp_pack *pack, uint32_t node)
{
    const sp_disk_instance *instance = SP_AT(pack, INSTANCES, SP_AT(pack, NODES, node)->instance);
    return instance ? SP_ARRAY(pack, MESHES)[instance->mesh].flags : 0;
}

static void tags_properties_and_rules_make_triggers_that_are_nothing_else(void **state)
{
    test_scene *scene = *state;
    static const char *const names[] = {"Hall-trigger.001", "Marked", "Zone1", "Pool", "Lever"};
    for (size_t i = 0; i < SP_LENGTH(names); i++)
        test_add_block(scene, names[i], cube);
    sp_source_property properties[] = {{"trigger", SP_DISK_PROPERTY_BOOLEAN, 1, ""},
                                       {"trigger", SP_DISK_PROPERTY_STRING, 0, "open_gate"}};
    for (uint32_t i = 0; i < 2; i++) {
        scene->source.nodes.items[1 + 3 * i].properties = &properties[i];
        scene->source.nodes.items[1 + 3 * i].property_count = 1;
    }
    const sp_rule_value yes = {.given = true, .flag = true};
    const sp_rule rules[] = {
        {.node = "Zone*", .values = {[SP_RULE_SHADOW] = yes}},
        {.node = "Zone*", .values = {[SP_RULE_TRIGGER] = yes}},
        {.node = "Pool", .values = {[SP_RULE_TRIGGER] = yes, [SP_RULE_DRAW] = yes}}};
    const sp_pack *pack = compile(scene, rules, SP_LENGTH(rules));
    const uint32_t tangible =
        SP_TRAIT_DRAW | SP_TRAIT_COLLIDE | SP_TRAIT_SHADOW | SP_TRAIT_OCCLUDE | SP_TRAIT_TRIGGER;
    for (uint32_t node = 0; node < 3; node++)
        assert_int_equal(traits_of(pack, node) & tangible, SP_TRAIT_TRIGGER);
    assert_int_equal(traits_of(pack, 3) & tangible, SP_TRAIT_TRIGGER | SP_TRAIT_DRAW);
    assert_int_equal(traits_of(pack, 4) & tangible, tangible - SP_TRAIT_TRIGGER);
}

static void an_empty_node_is_a_cube_but_a_marker_under_a_trigger_is_not(void **state)
{
    test_scene *scene = *state;
    sp_transform place = sp_transform_compose(sp_v3(9, 0, 0), (sp_quaternion){0}, sp_v3(2, 1, 1));
    test_add_node(scene, "Exit-trigger", SP_NONE, SP_NONE, &place);
    uint32_t hall = test_add_block(scene, "Hall-trigger", cube);
    uint32_t marker = test_add_node(scene, "Spawn", hall, SP_NONE, NULL);
    const sp_pack *pack = compile(scene, NULL, 0);
    assert_true(holds(pack, sp_v3(10.9f, 0.9f, 0)) && !holds(pack, sp_v3(11.1f, 0, 0)));
    assert_int_equal(traits_of(pack, marker), 0);
}

static void a_shape_enters_stays_and_leaves_or_does_all_in_one_move(void **state)
{
    test_scene *scene = *state;
    test_add_block(scene, "Zone-trigger", cube);
    const sp_pack *pack = compile(scene, NULL, 0);
    const sp_shape shapes[] = {sp_shape_sphere(still, 0.2f),
                               sp_shape_capsule(sp_v3(0, -0.3f, 0), sp_v3(0, 0.3f, 0), 0.2f),
                               sp_shape_box(sp_box_grow((sp_box){still, still}, 0.2f), NULL)};
    const float stops[] = {-3, -1.3f, -1.1f, 0, 0, 1.1f, 1.3f, 3, -900, -900};
    const uint32_t wanted[] = {0, 0, ENTER, STAY, STAY, STAY, LEAVE, 0, ENTER | LEAVE, 0};
    for (size_t i = 0; i < SP_LENGTH(shapes); i++) {
        sp_trigger_event event;
        sp_sensor sensor = {.events = &event, .capacity = 1};
        sp_shape shape = shapes[i];
        for (size_t k = 1; k < SP_LENGTH(stops); k++) {
            shape.center.x = stops[k];
            assert_int_equal(
                sense(pack, NULL, &sensor, shape, sp_v3(stops[k] - stops[k - 1], 0, 0)), wanted[k]);
        }
    }
    sp_trigger_event event;
    sp_sensor sensor = {.events = &event, .capacity = 1};
    assert_int_equal(sense(pack, NULL, &sensor, sp_shape_box(sp_box_grow(cube, 5), NULL), still),
                     ENTER);
}

static void a_shape_that_pauses_on_the_border_enters_and_leaves_once(void **state)
{
    test_scene *scene = *state;
    test_add_block(scene, "Zone-trigger", cube);
    const sp_pack *pack = compile(scene, NULL, 0);
    for (int i = 0; i < 200; i++) {
        const float border = -1.25f + 1e-6f * 0.5f * (float)(i - 100);
        const float stops[] = {-3, border, border, 0, border, border, -3, -3};
        sp_shape shape = i % 2 ? sp_shape_sphere(still, 0.25f)
                               : sp_shape_box(sp_box_grow((sp_box){still, still}, 0.25f), NULL);
        sp_trigger_event event;
        sp_sensor sensor = {.events = &event, .capacity = 1};
        int entries = 0;
        int exits = 0;
        for (size_t k = 1; k < SP_LENGTH(stops); k++) {
            shape.center.x = stops[k];
            uint32_t flags =
                sense(pack, NULL, &sensor, shape, sp_v3(stops[k] - stops[k - 1], 0, 0));
            entries += (flags & ENTER) != 0;
            exits += (flags & LEAVE) != 0;
        }
        assert_true(entries == 1 && exits == 1);
    }
}

static void a_trigger_may_be_open_inside_out_hollow_or_flat(void **state)
{
    test_scene *scene = *state;
    uint32_t open = test_add_box(scene, cube, 0);
    scene->source.meshes.items[open].triangle_count = 10;
    test_add_node(scene, "Open-trigger", SP_NONE, open, NULL);
    sp_vec3 shell[2 * 36];
    for (uint32_t i = 0; i < 2 * 36; i++) { /* the outer box faces in, and the cavity out */
        const sp_source_mesh *box = &scene->source.meshes.items[open];
        sp_vec3 corner = sp_v3_load(box->positions + 3 * (size_t)box->indices[i % 36]);
        shell[i] = sp_v3_add_scaled(sp_v3(20, 0, 0), corner, i < 36 ? -3 : 1);
    }
    test_add_node(scene, "Shell-trigger", SP_NONE, test_add_mesh(scene, shell, 24, 0), NULL);
    const sp_vec3 wire[] = {{40, -5, -5}, {45, 5, -5}, {42, 0, 5}};
    test_add_node(scene, "Wire-trigger", SP_NONE, test_add_mesh(scene, wire, 1, 0), NULL);
    const sp_pack *pack = compile(scene, NULL, 0);

    assert_true(holds(pack, sp_v3(0.5f, -0.5f, 0.5f)));
    assert_true(holds(pack, sp_v3(22, 0, 0)) && !holds(pack, sp_v3(20, 0, 0)));
    assert_true(!holds(pack, sp_v3(42.2f, 0, 0)) && !holds(pack, sp_v3(42.3f, 0, 0)));
    sp_trigger_event event;
    sp_sensor sensor = {.events = &event, .capacity = 1};
    assert_int_equal(
        sense(pack, NULL, &sensor, sp_shape_sphere(sp_v3(44, 0, 0), 0), sp_v3(3, 0, 0)),
        ENTER | LEAVE);
}

static void a_trigger_follows_its_state_and_its_layers(void **state)
{
    test_scene *scene = *state;
    uint32_t node = test_add_block(scene, "Aura-trigger-dyn", cube);
    const sp_pack *pack = compile(scene, NULL, 0);
    sp_state *changes = test_new_state(scene);
    sp_query_options options = sp_query_defaults();
    options.state = changes;
    sp_trigger_event event;
    sp_sensor sensor = {.events = &event, .capacity = 1};
    const sp_shape ball = sp_shape_sphere(sp_v3(9, 0, 0), 0.1f);
    sp_transform place = sp_transform_make(ball.center, still, 0, 1);
    sp_state_set_transform(pack, changes, node, &place);
    sp_state_update(pack, changes);
    options.layers = 2;
    assert_int_equal(sense(pack, &options, &sensor, ball, still), 0);
    options.layers = 3;
    assert_int_equal(sense(pack, &options, &sensor, ball, still), ENTER);
    sp_state_set_enabled(pack, changes, node, false);
    sp_state_update(pack, changes);
    assert_int_equal(sense(pack, &options, &sensor, ball, still), LEAVE);
}

enum { COPIES = 40 };

/* When a ball that goes from `from` to `to` first reaches the placed cube, by fine steps. */
static float first_reach(const sp_transform *place, sp_vec3 from, sp_vec3 to, float radius)
{
    sp_transform inverse;
    sp_transform_invert(place, &inverse);
    for (int i = 0; i <= 400; i++) {
        sp_vec3 point = sp_transform_point(&inverse, sp_v3_lerp(from, to, (float)i / 400));
        if (sp_box_distance(cube, point) * sp_transform_stretch(place) < radius)
            return (float)i / 400;
    }
    return INFINITY;
}

static void a_world_gives_what_stepping_through_every_trigger_does_and_in_order(void **state)
{
    test_scene *scene = *state;
    test_add_block(scene, "Far-trigger", (sp_box){{90, 0, 0}, {91, 1, 1}});
    uint32_t zone = test_add_block(scene, "Zone-trigger", cube);
    sp_placement placement = sp_placement_defaults(compile(scene, NULL, 0));
    sp_world *world;
    size_t size = sp_world_size(COPIES);
    sp_world_init(COPIES, sp_arena_alloc(&scene->build.arena, size, 1), size, &world);
    uint64_t random = 3;
    const sp_box area = {{-8, -2, -8}, {8, 2, 8}};
    sp_transform places[COPIES];
    sp_placement_id ids[COPIES];
    for (int i = 0; i < COPIES; i++) {
        sp_vec3 position = test_random_point(&random, area);
        placement.transform = places[i] =
            sp_transform_make(position, test_random_direction(&random), 50, i % 3 ? 0.5f : -2.0f);
        placement.node = i % 2 ? zone : SP_WHOLE_PACK;
        assert_int_equal(sp_world_place(world, &placement, &ids[i]), SP_OK);
    }
    sp_trigger_event events[COPIES];
    sp_sensor sensor;
    for (int trial = 0; trial < 30; trial++) {
        sp_vec3 from = test_random_point(&random, area);
        sp_shape ball = sp_shape_sphere(test_random_point(&random, area), 0.3f);
        sensor = (sp_sensor){.events = events, .capacity = COPIES};
        assert_int_equal(
            sp_world_sensor_update(world, &sensor, &ball, sp_v3_sub(ball.center, from), NULL),
            SP_OK);
        uint64_t met = 0;
        for (uint32_t i = 0; i < sensor.count; i++) {
            const sp_transform *place = &places[events[i].placement.index];
            assert_true(first_reach(place, from, ball.center, 0.33f) <=
                        events[i].fraction + 0.003f);
            assert_true(first_reach(place, from, ball.center, 0.29f) >= events[i].fraction);
            assert_int_equal(!(events[i].flags & LEAVE),
                             first_reach(place, ball.center, ball.center, 0.3f) == 0);
            assert_true(i == 0 || events[i - 1].fraction <= events[i].fraction);
            met |= (uint64_t)1 << events[i].placement.index;
        }
        for (int i = 0; i < COPIES; i++)
            assert_true((met >> i & 1) || first_reach(&places[i], from, ball.center, 0.29f) > 1);
    }

    /* Those with no room come later, and one that is removed is left. */
    sp_shape all = sp_shape_sphere(still, 30);
    sensor = (sp_sensor){.events = events, .capacity = 1};
    assert_int_equal(sp_world_sensor_update(world, &sensor, &all, still, NULL), SP_ERR_FULL);
    sp_world_remove(world, events[0].placement);
    sensor.capacity = COPIES;
    assert_int_equal(sp_world_sensor_update(world, &sensor, &all, still, NULL), SP_OK);
    assert_true(sensor.count == COPIES && events[0].flags == LEAVE && events[1].flags == ENTER);
    placement = sp_placement_defaults(NULL);
    placement.bounds = cube;
    sp_world_place(world, &placement, NULL);
    assert_int_equal(sp_world_sensor_update(world, &sensor, &all, still, NULL), SP_ERR_NOT_LOADED);
    assert_true(sensor.count == COPIES - 1 && events[0].flags == STAY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(tags_properties_and_rules_make_triggers_that_are_nothing_else),
        TEST_WITH_SCENE(an_empty_node_is_a_cube_but_a_marker_under_a_trigger_is_not),
        TEST_WITH_SCENE(a_shape_enters_stays_and_leaves_or_does_all_in_one_move),
        TEST_WITH_SCENE(a_shape_that_pauses_on_the_border_enters_and_leaves_once),
        TEST_WITH_SCENE(a_trigger_may_be_open_inside_out_hollow_or_flat),
        TEST_WITH_SCENE(a_trigger_follows_its_state_and_its_layers),
        TEST_WITH_SCENE(a_world_gives_what_stepping_through_every_trigger_does_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
