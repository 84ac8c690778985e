/* What scenedump says about the shadow masks. */
#include "tools/scenedump/dump.h"

#include "scenepack/shadows.h"

#include <math.h>

/* How many of the pack's lights any channel holds. */
static uint32_t count_masked_lights(sp_dump *dump, const sp_shadow_masks *masks)
{
    bool *masked = SP_NEW(&dump->build->arena, bool, dump->info.light_count);
    uint32_t count = 0;
    sp_shadow_channel channels[SP_MAX_SHADOW_CHANNELS];
    for (uint32_t set = 0; set < masks->set_count; set++) {
        sp_shadow_set_get(dump->pack, set, channels);
        for (uint32_t i = 0; i < masks->channel_count; i++) {
            if (channels[i].light == SP_NONE || masked[channels[i].light])
                continue;
            masked[channels[i].light] = true;
            count++;
        }
    }
    return count;
}

static void summarize(sp_dump *dump)
{
    sp_shadow_masks masks;
    if (sp_shadow_masks_get(dump->pack, &masks) != SP_OK)
        return;
    uint32_t lights = count_masked_lights(dump, &masks);
    uint32_t size = masks.channel_count + masks.index_size;
    sp_dump_line(dump, "shadows", "masks for %u lamp%s, up to %u at a texel; %u byte%s a texel",
                 lights, lights == 1 ? "" : "s", masks.channel_count, size, size == 1 ? "" : "s");
}

static void describe(sp_dump *dump, cJSON *facts)
{
    sp_shadow_masks masks;
    sp_shadow_masks_get(dump->pack, &masks);
    cJSON *object = cJSON_AddObjectToObject(facts, "shadow_masks");
    cJSON_AddNumberToObject(object, "lights", count_masked_lights(dump, &masks));
    cJSON_AddNumberToObject(object, "channels", masks.channel_count);
    cJSON_AddNumberToObject(object, "sets", masks.set_count);
}

static void add_channel(const sp_dump *dump, cJSON *list, const sp_shadow_channel *channel,
                        float visibility)
{
    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    cJSON_AddNumberToObject(item, "light", channel->light);
    sp_json_add_float(item, "visibility", visibility);
    sp_json_add_floats(item, "tint", channel->tint, 3);
    cJSON *doors = cJSON_AddArrayToObject(item, "doors");
    sp_node door;
    for (int i = 0; i < SP_MAX_SHADOW_DOORS; i++)
        if (sp_node_get(dump->pack, channel->doors[i], &door) == SP_OK)
            cJSON_AddItemToArray(doors, cJSON_CreateString(door.name));
}

static sp_result answer_shadow(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_ray ray = {.max_distance = INFINITY};
    SP_TRY(sp_question_point(dump, question, "origin", &ray.origin));
    SP_TRY(sp_question_direction(dump, question, "direction", &ray.direction));
    sp_query_options drawn = sp_query_defaults();
    drawn.flags = SP_QUERY_AS_DRAWN;
    drawn.traits = SP_TRAIT_DRAW;
    drawn.state = dump->state;
    sp_hit hit;
    SP_TRY(sp_dump_check(dump, sp_raycast(dump->pack, &ray, &drawn, &hit)));
    cJSON_AddBoolToObject(answer, "hit", hit.triangle != SP_NONE);
    cJSON *list = cJSON_AddArrayToObject(answer, "lamps");
    if (hit.triangle == SP_NONE)
        return SP_DONE;

    sp_shadow_channel channels[SP_MAX_SHADOW_CHANNELS];
    float visibilities[SP_MAX_SHADOW_CHANNELS];
    SP_TRY(sp_dump_check(dump, sp_shadow_on_surface(dump->pack, &hit, channels, visibilities)));
    for (int i = 0; i < SP_MAX_SHADOW_CHANNELS; i++)
        if (channels[i].light != SP_NONE && visibilities[i] > 0)
            add_channel(dump, list, &channels[i], visibilities[i]);
    return SP_DONE;
}

static const sp_question questions[] = {{"shadow", "origin direction", answer_shadow}, {0}};

const sp_topic sp_topic_shadows = {summarize, describe, questions};
