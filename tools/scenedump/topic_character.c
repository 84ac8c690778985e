/* The question `walk`, and the count of triggers. */
#include "runtime/core/base/vec.h"
#include "scenepack/character.h"
#include "scenepack/nodes.h"
#include "scenepack/trigger.h"
#include "tools/common/base/text.h"
#include "tools/scenedump/question_tiles.h"

#define TICKS_A_SECOND 60
#define MAX_TICKS (24 * 3600 * TICKS_A_SECOND) /* a day, so that a slip cannot hang a script */
#define MAX_TRIGGERS_AT_ONCE 4096

/* ---- Triggers ---- */

static uint32_t count_triggers(const sp_pack *pack)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++)
        count += (SP_ARRAY(pack, MESHES)[SP_ARRAY(pack, INSTANCES)[i].mesh].flags &
                  SP_DISK_TRAIT_TRIGGER) != 0;
    return count;
}

static void summarize(sp_dump *dump)
{
    uint32_t count = count_triggers(dump->pack);
    if (count > 0)
        sp_dump_line(dump, "triggers", "%s", sp_text_count(&dump->build->scratch, count));
}

static void describe(sp_dump *dump, cJSON *facts)
{
    cJSON_AddNumberToObject(facts, "triggers", count_triggers(dump->pack));
}

/* ---- Moving nodes ---- */

typedef struct mover {
    const sp_question_level *level;
    uint32_t node;
    sp_transform local; /* as compiled */
    sp_vec3 velocity;   /* in its parent's space */
} mover;

typedef SP_LIST(mover) mover_list;

/* Adds a level's movable nodes of that name to `movers`, and the names of all of them to `names`.
 */
static void find_movers(sp_arena *arena, const sp_question_level *level, const char *name,
                        sp_vec3 velocity, mover_list *movers, sp_names *names)
{
    sp_node node;
    for (uint32_t i = 0; sp_node_get(level->pack, i, &node) == SP_OK; i++) {
        if (!(node.flags & SP_NODE_MOVABLE))
            continue;
        *SP_PUSH(arena, *names) = node.name;
        if (strcmp(node.name, name) != 0)
            continue;
        sp_node parent;
        sp_transform to_parent = sp_transform_identity();
        if (sp_node_get(level->pack, node.parent, &parent) == SP_OK)
            sp_transform_invert(&parent.world, &to_parent);
        *SP_PUSH(arena, *movers) =
            (mover){level, i, node.local, sp_transform_vector(&to_parent, velocity)};
    }
}

static sp_result read_movers(sp_dump *dump, const cJSON *question, mover_list *movers)
{
    sp_arena *scratch = &dump->build->scratch;
    const cJSON *moving = cJSON_GetObjectItemCaseSensitive(question, "moving");
    if (moving && !cJSON_IsObject(moving))
        return sp_question_fail(dump, "give 'moving' as an object, such as {\"Lift\": [0, 1, 0]}");
    for (const cJSON *member = moving ? moving->child : NULL; member; member = member->next) {
        sp_vec3 velocity;
        SP_TRY(sp_question_vector(dump, moving, member->string, &velocity));
        const size_t before = movers->count;
        sp_names names = {0};
        for (size_t i = 0; i < dump->levels.count; i++)
            find_movers(scratch, dump->levels.items[i], member->string, velocity, movers, &names);
        if (movers->count > before)
            continue;
        if (sp_question_tiles_are_missing(dump))
            return SP_CANCELLED;
        return sp_question_fail(
            dump, "no movable node is called '%s'; %s", member->string,
            sp_text_remedy(scratch, member->string, names.items, names.count,
                           "tag it -dyn, or give it the rule \"dynamic\": true"));
    }
    return SP_DONE;
}

static sp_result place_movers(sp_dump *dump, mover_list movers, float seconds)
{
    for (size_t i = 0; i < movers.count; i++) {
        const mover *one = &movers.items[i];
        sp_transform local = one->local;
        for (int axis = 0; axis < 3; axis++)
            local.m[axis][3] += sp_v3_axis(one->velocity, axis) * seconds;
        if (sp_state_set_transform(one->level->pack, one->level->state, one->node, &local) != SP_OK)
            return sp_question_fail(dump, "a velocity in 'moving' is too large");
    }
    return movers.count ? sp_dump_check(dump, sp_world_update(dump->world)) : SP_DONE;
}

/* ---- Walking ---- */

static void add_node_name(sp_dump *dump, sp_placement_id id, uint32_t node, cJSON *array)
{
    cJSON *holder = cJSON_CreateObject();
    sp_answer_add_node(dump, id, node, holder);
    cJSON_AddItemToArray(array, cJSON_DetachItemFromObject(holder, "node"));
    cJSON_Delete(holder);
}

static void add_touching(sp_dump *dump, const sp_character_report *report, cJSON *array)
{
    for (uint32_t i = 0; i < report->touch_count; i++) {
        const sp_hit *hit = &report->touches[i].hit;
        bool is_new = true;
        for (uint32_t k = 0; k < i; k++)
            is_new &= report->touches[k].hit.node != hit->node ||
                      report->touches[k].hit.placement.index != hit->placement.index;
        if (is_new)
            add_node_name(dump, hit->placement, hit->node, array);
    }
}

static sp_result sense(sp_dump *dump, sp_sensor *sensor, sp_vec3 feet, sp_vec3 move, cJSON *entered)
{
    sp_shape shape = sp_character_shape(feet, NULL);
    SP_TRY(sp_dump_check(dump, sp_world_sensor_update(dump->world, sensor, &shape, move, NULL)));
    for (uint32_t i = 0; i < sensor->count; i++)
        if (sensor->events[i].flags & SP_TRIGGER_ENTER)
            add_node_name(dump, sensor->events[i].placement, sensor->events[i].node, entered);
    return SP_DONE;
}

static sp_result answer_walk(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_character character = {0};
    sp_vec3 velocity;
    float ticks;
    mover_list movers = {0};
    SP_TRY(sp_question_point(dump, question, "position", &character.position));
    SP_TRY(sp_question_vector(dump, question, "velocity", &velocity));
    SP_TRY(sp_question_number(dump, question, "ticks", &ticks));
    if (!(ticks >= 0 && ticks <= MAX_TICKS) || ticks != floorf(ticks))
        return sp_question_fail(dump, "\"ticks\" must be a whole number from 0 to %d", MAX_TICKS);
    SP_TRY(read_movers(dump, question, &movers));

    cJSON *entered = cJSON_AddArrayToObject(answer, "triggers");
    sp_sensor sensor = {.events =
                            SP_NEW(&dump->build->scratch, sp_trigger_event, MAX_TRIGGERS_AT_ONCE),
                        .capacity = MAX_TRIGGERS_AT_ONCE};
    sp_character_report report;
    bool crushed = false;
    /* Tick 0 takes no time. It finds the ground, before that moves. */
    for (int tick = 0; tick <= (int)ticks; tick++) {
        SP_TRY(place_movers(dump, movers, (float)tick / TICKS_A_SECOND));
        float seconds = tick > 0 ? 1.0f / TICKS_A_SECOND : 0;
        SP_TRY(sp_dump_check(dump, sp_world_character_tick(dump->world, &character, velocity,
                                                           seconds, NULL, &report)));
        SP_TRY(sense(dump, &sensor, character.position, report.moved, entered));
        crushed |= character.crushed;
    }
    sp_json_add_point(dump->info.origin, answer, "position", character.position);
    cJSON_AddBoolToObject(answer, "grounded", character.grounded);
    cJSON_AddBoolToObject(answer, "crushed", crushed);
    add_touching(dump, &report, cJSON_AddArrayToObject(answer, "touching"));
    return place_movers(dump, movers, 0);
}

static const sp_question questions[] = {{"walk", "position velocity ticks moving", answer_walk},
                                        {0}};

const sp_topic sp_topic_character = {summarize, describe, questions};
