/* Seeded characters run and jump in a closed room full of lifts, rafts, rams, doors and turntables.
 * Every tick is judged by the boxes' own geometry. SCENEPACK_SOAK_TICKS sets how many there are. */
#include "scenepack/character.h"
#include "scenepack/state.h"
#include "tests/support/clutter.h"

#include <stdlib.h>

#define TICK (1.0f / 60)
#define RADIUS 0.35f
#define HEIGHT 1.8f
#define ROOM 0.003f /* metres: how deep a contact may be */

enum { MOVERS = 10, PEOPLE = 3, TICKS_A_ROOM = 2000, DEFAULT_TICKS = 30000 };

static const sp_box room = {{-6, 0, -6}, {6, 4.5f, 6}};

typedef struct mover {
    sp_box box;
    sp_vec3 home, swing;
    float rate;  /* of the swing, in radians a second */
    float spin;  /* degrees a second */
    bool yields; /* it backs off from whom it crushes; otherwise it goes on through them */
    float time, way;
    sp_transform inverse, earlier_inverse;
} mover;

typedef struct person {
    sp_character character;
    sp_vec3 velocity;
    int crushed_ticks, airborne_ticks;
} person;

typedef struct soak {
    test_scene *scene;
    sp_state *state;
    uint64_t random;
    mover movers[MOVERS];
    person people[PEOPLE];
    sp_shape shapes[PEOPLE];
    uint64_t ridden, pushed, crushed;
} soak;

static mover random_mover(uint64_t *random, int index)
{
    static const sp_box boxes[] = {{{-1.5f, -0.1f, -1.5f}, {1.5f, 0, 1.5f}},
                                   {{-1, -0.25f, -1}, {1, 0, 1}},
                                   {{-0.6f, 0, -1}, {0.6f, 1.5f, 1}},
                                   {{0, 0, -0.02f}, {1.4f, 2.2f, 0.02f}},
                                   {{-1.8f, 0, -1.8f}, {1.8f, 0.2f, 1.8f}}};
    static const sp_vec3 swings[] = {{0, 2, 0}, {4, 0.6f, 4}, {4, 0, 4}, {0, 0, 0}, {0, 0, 0}};
    const int kind = index % 5;
    mover made = {.box = boxes[kind], .way = 1, .yields = test_random(random) % 4 != 0};
    made.home = test_random_point(random, (sp_box){{-5, 0, -5}, {5, 0, 5}});
    made.home.y = kind == 0 ? 2 : kind == 1 ? 0.4f : 0;
    made.swing = test_random_point(random, (sp_box){sp_v3_negate(swings[kind]), swings[kind]});
    made.swing.y = swings[kind].y;
    made.rate = test_random_between(random, 0.3f, 1.5f);
    made.spin = kind == 0 ? 0 : test_random_between(random, -60, 60) * (kind == 3 ? 4.0f : 1.0f);
    return made;
}

static void move_movers(soak *self)
{
    for (uint32_t i = 0; i < MOVERS; i++) {
        mover *one = &self->movers[i];
        one->time += one->way * TICK;
        sp_vec3 position = sp_v3_add_scaled(one->home, one->swing, sinf(one->rate * one->time));
        sp_transform place = sp_transform_make(position, sp_v3(0, 1, 0), one->spin * one->time, 1);
        one->earlier_inverse = one->inverse;
        sp_transform_invert(&place, &one->inverse);
        sp_state_set_transform(&self->scene->pack, self->state, i, &place);
    }
    sp_state_update(&self->scene->pack, self->state);
}

/* Movers turn only about Y, so the capsule's axis is upright in their space too. */
static float gap_to_mover(const mover *one, sp_vec3 feet)
{
    sp_box reach = one->box;
    reach.low.y -= HEIGHT - RADIUS;
    reach.high.y -= RADIUS;
    return sp_box_distance(reach, sp_transform_point(&one->inverse, feet)) - RADIUS;
}

static bool passed_through(const mover *one, sp_vec3 from, sp_vec3 to)
{
    from = sp_transform_point(&one->earlier_inverse, sp_v3(from.x, from.y + HEIGHT / 2, from.z));
    to = sp_transform_point(&one->inverse, sp_v3(to.x, to.y + HEIGHT / 2, to.z));
    for (int i = 0; i <= 16; i++)
        if (sp_box_distance(one->box, sp_v3_lerp(from, to, (float)i / 16)) < RADIUS / 8)
            return true;
    return false;
}

static void begin_room(soak *self)
{
    self->scene = test_scene_new();
    for (int i = 0; i < MOVERS; i++) {
        self->movers[i] = random_mover(&self->random, i);
        test_add_block(self->scene, "Mover", self->movers[i].box);
        self->scene->source.nodes.items[i].rules.dynamic = true;
    }
    for (int side = 0; side < 6; side++) {
        sp_disk_box wall = sp_box_pack(sp_box_grow(room, 0.02f));
        if (side % 2)
            wall.low[side / 2] = sp_v3_axis(room.high, side / 2);
        else
            wall.high[side / 2] = sp_v3_axis(room.low, side / 2);
        test_add_block(self->scene, "Wall", sp_box_load(&wall));
    }
    test_scene_compile(self->scene);
    self->state = test_new_state(self->scene);
    move_movers(self);
    for (int i = 0; i < PEOPLE; i++) {
        const float x = 3.5f * (float)i - 5;
        sp_vec3 feet;
        for (bool clear = false; !clear;) {
            feet = test_random_point(&self->random, (sp_box){{x, 0, -5}, {x + 2.5f, 2.5f, 5}});
            clear = true;
            for (int k = 0; k < MOVERS; k++)
                clear = clear && gap_to_mover(&self->movers[k], feet) > 0.2f;
        }
        self->people[i] = (person){.character.position = feet};
        self->shapes[i] = sp_character_shape(feet, NULL);
    }
}

static float gap_to_walls(sp_vec3 feet)
{
    return sp_min(room.high.x - RADIUS - fabsf(feet.x), room.high.z - RADIUS - fabsf(feet.z));
}

static void judge(soak *self, uint32_t index, const sp_character *before,
                  const sp_character_report *report)
{
    person *who = &self->people[index];
    const sp_character *after = &who->character;
    const sp_vec3 feet = after->position;
    assert_true(gap_to_walls(feet) > -ROOM && feet.y > -ROOM &&
                feet.y + HEIGHT < room.high.y + ROOM);
    float clearance = gap_to_walls(feet);
    for (int i = 0; i < MOVERS && !after->crushed; i++) {
        float gap = gap_to_mover(&self->movers[i], feet);
        assert_true(gap > -ROOM);
        assert_true(before->crushed || !passed_through(&self->movers[i], before->position, feet));
        clearance = sp_min(clearance, gap);
    }
    for (uint32_t i = 0; i < PEOPLE && !after->crushed; i++) {
        sp_vec3 apart = sp_v3_abs(sp_v3_sub(self->people[i].character.position, feet));
        apart.y = sp_max(apart.y - (HEIGHT - 2 * RADIUS), 0);
        float gap = i == index ? INFINITY : sp_v3_length(apart) - 2 * RADIUS;
        assert_true(gap > -ROOM);
        clearance = sp_min(clearance, gap);
    }

    /* Whatever holds it back is reported; and it is never held, or left hanging, for long. */
    sp_vec3 wanted = sp_v3_scale(sp_v3_add(who->velocity, after->ground_velocity), TICK);
    float error = hypotf(report->moved.x - wanted.x, report->moved.z - wanted.z);
    assert_true(error < 0.001f || clearance < 0.3f || after->crushed || before->crushed);
    who->crushed_ticks = after->crushed ? who->crushed_ticks + 1 : 0;
    who->airborne_ticks = after->grounded || after->crushed ? 0 : who->airborne_ticks + 1;
    assert_true(who->crushed_ticks < 900 && who->airborne_ticks < 600);

    self->ridden += after->grounded && after->ground.node < MOVERS;
    self->pushed += !after->crushed && (report->flags & SP_TOUCH_WALL);
    self->crushed += after->crushed && !before->crushed;
}

static void tick_person(soak *self, uint32_t index)
{
    person *who = &self->people[index];
    if (test_random(&self->random) % 40 == 0)
        who->velocity =
            sp_v3_scale(test_random_direction(&self->random), (float)(index * 5 + 1) * 1.2f);
    if (who->character.grounded && test_random(&self->random) % 90 == 0)
        who->character.vertical_speed = 5;
    sp_query_options query = sp_query_defaults();
    query.state = self->state;
    sp_character_options options = sp_character_defaults();
    options.query = &query;
    options.obstacles = self->shapes;
    options.obstacle_count = PEOPLE;
    options.skip_obstacle = index;
    const sp_character before = who->character;
    sp_character_report report;
    assert_int_equal(sp_character_tick(&self->scene->pack, &who->character, who->velocity, TICK,
                                       &options, &report),
                     SP_OK);
    self->shapes[index] = sp_character_shape(who->character.position, NULL);
    judge(self, index, &before, &report);
    for (uint32_t i = 0; i < report.touch_count && !before.crushed; i++) {
        const sp_touch *touch = &report.touches[i];
        if ((touch->flags & SP_TOUCH_CRUSH) && touch->hit.node < MOVERS &&
            self->movers[touch->hit.node].yields)
            self->movers[touch->hit.node].way *= -1;
    }
}

static void characters_among_movers_never_tunnel_or_stick(void **state)
{
    (void)state;
    const char *given = getenv("SCENEPACK_SOAK_TICKS");
    const uint64_t ticks = given ? strtoull(given, NULL, 10) : DEFAULT_TICKS;
    soak self = {.random = 1};
    for (uint64_t done = 0; done < ticks; done += (uint64_t)PEOPLE * TICKS_A_ROOM) {
        begin_room(&self);
        for (int tick = 0; tick < TICKS_A_ROOM; tick++) {
            move_movers(&self);
            for (uint32_t i = 0; i < PEOPLE; i++)
                tick_person(&self, i);
        }
        test_scene_free(self.scene);
    }
    print_message("%.0f ticks on a mover, %.0f at a wall, %.0f crushes\n", (double)self.ridden,
                  (double)self.pushed, (double)self.crushed);
    assert_true(self.ridden > ticks / 20 && self.pushed > ticks / 20 && self.crushed > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(characters_among_movers_never_tunnel_or_stick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
