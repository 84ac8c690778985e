/* Linear interpolation between key times, round the clock. The factors of groups that take turns
 * always add up to 1, and each is exactly 0 or 1 at a key. */
#include "scenepack/lighting.h"

#include "runtime/core/light/layers.h"
#include "runtime/core/light/quarter_hours.h"

static uint32_t quarter_hour_bit(const uint32_t *set, uint32_t quarter)
{
    quarter %= SP_QUARTER_HOURS;
    return set[quarter / 32] >> quarter % 32 & 1;
}

float sp_factor_at_hour(const uint32_t own[SP_QUARTER_HOUR_WORDS],
                        const uint32_t all[SP_QUARTER_HOUR_WORDS], float hour)
{
    /* Counted from two days back, so that the key before it is never negative. */
    double now = 4 * (double)fmodf(hour, 24) + 2 * SP_QUARTER_HOURS;
    uint32_t before = (uint32_t)now;
    uint32_t after = before + 1;
    while (!quarter_hour_bit(all, before))
        before--;
    while (!quarter_hour_bit(all, after))
        after++;
    double from = quarter_hour_bit(own, before);
    double to = quarter_hour_bit(own, after);
    return (float)(from + (to - from) * (now - before) / (after - before));
}

static void unite_hours(const sp_pack *pack, uint32_t all[SP_QUARTER_HOUR_WORDS])
{
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_GROUPS); i++)
        for (int word = 0; word < SP_QUARTER_HOUR_WORDS; word++)
            all[word] |= SP_ARRAY(pack, LIGHT_GROUPS)[i].quarter_hours[word];
}

sp_status sp_light_group_at_hour(const sp_pack *pack, uint32_t group, float hour, float *factor)
{
    *factor = 0;
    const sp_disk_light_group *record = SP_AT(pack, LIGHT_GROUPS, group);
    if (!record || !isfinite(hour))
        return SP_ERR_ARGUMENT;
    if (!sp_has_hours(record->quarter_hours))
        return SP_ERR_MISSING;
    uint32_t all[SP_QUARTER_HOUR_WORDS] = {0};
    unite_hours(pack, all);
    *factor = sp_factor_at_hour(record->quarter_hours, all, hour);
    return SP_OK;
}

sp_status sp_lighting_set_hour(sp_lighting *lighting, float hour)
{
    const sp_pack *pack = sp_lighting_pack(lighting);
    if (!isfinite(hour))
        return SP_ERR_ARGUMENT;
    uint32_t all[SP_QUARTER_HOUR_WORDS] = {0};
    unite_hours(pack, all);
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_GROUPS); i++) {
        const uint32_t *own = SP_ARRAY(pack, LIGHT_GROUPS)[i].quarter_hours;
        if (!sp_has_hours(own))
            continue;
        float factor = sp_factor_at_hour(own, all, hour);
        sp_lighting_set_group(lighting, i, (const float[]){factor, factor, factor});
    }
    return sp_has_hours(all) ? SP_OK : SP_ERR_MISSING;
}
