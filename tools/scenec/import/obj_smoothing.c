/* Makes normals from an OBJ's smoothing groups. The faces of one group share a normal at each
 * vertex, and a face of no group is flat. */
#include "tools/scenec/import/obj.h"

/* A position's normal in one group. Those of one position form a list. */
typedef struct sp_group_normal {
    uint32_t group;
    uint32_t normal; /* in the stream of normals */
    uint32_t older;  /* 1 more than the next one's index, or 0 */
} group_normal;

void sp_smoothing_select(sp_smoothing *smoothing, sp_arena *arena, sp_scan values)
{
    sp_scan word = sp_scan_word(&values);
    bool is_off = sp_scan_is_empty(word) || SP_SCAN_IS_ANY(word, "off", "0", "null");
    smoothing->state = is_off ? SP_SMOOTHING_OFF : SP_SMOOTHING_ON;
    const char *name = sp_scan_copy(arena, word);
    smoothing->group = sp_string_map_get(&smoothing->groups, name);
    if (smoothing->group == SP_NONE) {
        smoothing->group = (uint32_t)smoothing->groups.count;
        sp_string_map_set(arena, &smoothing->groups, name, smoothing->group);
    }
}

static uint32_t add_zero_normal(sp_polygons *polygons)
{
    return sp_polygons_add_value(polygons, SP_STREAM_NORMAL, (const double[3]){0});
}

static uint32_t normal_in_group(sp_smoothing *smoothing, sp_polygons *polygons, uint32_t position)
{
    if (!smoothing->newest)
        smoothing->newest = SP_NEW(polygons->arena, uint32_t, polygons->counts[SP_STREAM_POSITION]);
    uint32_t *newest = &smoothing->newest[position];
    for (uint32_t at = *newest; at > 0; at = smoothing->normals.items[at - 1].older)
        if (smoothing->normals.items[at - 1].group == smoothing->group)
            return smoothing->normals.items[at - 1].normal;
    group_normal added = {smoothing->group, add_zero_normal(polygons), *newest};
    *SP_PUSH(polygons->arena, smoothing->normals) = added;
    *newest = (uint32_t)smoothing->normals.count;
    return added.normal;
}

void sp_smoothing_apply(sp_smoothing *smoothing, sp_polygons *polygons, sp_corner *corners,
                        size_t count)
{
    if (smoothing->state == SP_SMOOTHING_UNSTATED)
        return;
    for (size_t i = 0; i < count; i++)
        if (corners[i].index[SP_STREAM_NORMAL] != SP_NONE)
            return;
    uint32_t flat = smoothing->state == SP_SMOOTHING_OFF ? add_zero_normal(polygons) : SP_NONE;
    for (size_t i = 0; i < count; i++)
        corners[i].index[SP_STREAM_NORMAL] =
            flat != SP_NONE
                ? flat
                : normal_in_group(smoothing, polygons, corners[i].index[SP_STREAM_POSITION]);
    sp_polygons_accumulate_normal(polygons, corners, count);
}
