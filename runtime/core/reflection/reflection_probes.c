/* Reflection probes: their texels, and which of them serve a point.
 *
 * A point takes the probes that cost least there, among those that it can reach. It reaches a probe
 * if it sees the probe or one of its outposts, which are points in the probe's own sight. So the
 * floor under a table belongs to its room, and nothing belongs to a room beyond a closed wall. */
#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "runtime/core/reflection/reflection.h"
#include "scenepack/geometry.h"

/* The cost of each metre outside a probe's box, and of each doubling of the distance to it. */
#define COST_OUTSIDE 20.0f
#define COST_OF_DISTANCE 8.0f
/* A probe's weight in a blend is 2 to the minus its cost. One that costs this much more than the
 * best is left out, which changes the blend by under 2%. */
#define COST_RANGE 6.0f
/* A point that reaches none of this many probes is taken to be shut away from them all. */
#define MAX_PROBES_TRIED 8u

_Static_assert(sizeof(sp_reflection_probe) == offsetof(sp_disk_reflection_probe, outposts) &&
                   SP_MAX_REFLECTION_PROBES == SP_DISK_MAX_REFLECTION_PROBES &&
                   SP_DISK_MAX_REFLECTION_SIDE >> (SP_MAX_REFLECTION_MIPS - 1) ==
                       SP_DISK_MIN_REFLECTION_SIDE,
               "values are handed out as stored");

sp_status sp_reflections_get(const sp_pack *pack, sp_reflections *reflections)
{
    *reflections = (sp_reflections){0};
    const sp_disk_reflections *header = SP_AT(pack, REFLECTIONS, 0);
    uint32_t count = SP_COUNT(pack, REFLECTION_PROBES);
    if (!header || count == 0)
        return SP_ERR_MISSING;
    uint32_t side = header->side;
    if (side < SP_DISK_MIN_REFLECTION_SIDE || side > SP_DISK_MAX_REFLECTION_SIDE ||
        (side & (side - 1)) != 0 || count > SP_MAX_REFLECTION_PROBES ||
        count * sp_reflection_texel_count(side) != SP_COUNT(pack, REFLECTION_TEXELS))
        return SP_ERR_CORRUPT;
    reflections->side = side;
    reflections->probe_count = count;
    reflections->probe_texel_count = sp_reflection_texel_count(side);
    const uint32_t *texels = SP_ARRAY(pack, REFLECTION_TEXELS);
    for (; side >= SP_DISK_MIN_REFLECTION_SIDE; side /= 2) {
        reflections->mips[reflections->mip_count++] = texels;
        texels += (size_t)count * side * side;
    }
    return SP_OK;
}

sp_status sp_reflection_probe_get(const sp_pack *pack, uint32_t index, sp_reflection_probe *probe)
{
    *probe = (sp_reflection_probe){0};
    const sp_disk_reflection_probe *record = SP_AT(pack, REFLECTION_PROBES, index);
    if (!record)
        return SP_ERR_ARGUMENT;
    memcpy(probe, record, sizeof *probe);
    return SP_OK;
}

/* ---- Choosing ---- */

float sp_reflection_box_distance(const sp_disk_reflection_probe *probe, sp_vec3 point)
{
    sp_vec3 offset = sp_v3_sub(point, sp_v3_load(probe->position));
    sp_vec3 x = sp_v3_load(probe->axis_x);
    sp_vec3 y = sp_v3_load(probe->axis_y);
    sp_vec3 local =
        sp_v3(sp_v3_dot(offset, x), sp_v3_dot(offset, y), sp_v3_dot(offset, sp_v3_cross(x, y)));
    return sp_box_distance((sp_box){sp_v3_load(probe->low), sp_v3_load(probe->high)}, local);
}

static float reflection_cost(const sp_disk_reflection_probe *probe, sp_vec3 point)
{
    return probe->bias + COST_OUTSIDE * sp_reflection_box_distance(probe, point) +
           COST_OF_DISTANCE * sp_log2f(1 + sp_v3_distance(point, sp_v3_load(probe->position)));
}

sp_query_options sp_reflection_walls(void)
{
    sp_query_options walls = sp_query_defaults();
    walls.traits = SP_TRAIT_SHADOW;
    walls.skip_traits = SP_TRAIT_CUT_OUT;
    return walls;
}

int sp_reflection_reach(const sp_pack *pack, const sp_disk_reflection_probe *probe, sp_vec3 point,
                        uint32_t skip_instance)
{
    sp_query_options walls = sp_reflection_walls();
    walls.skip_instance = skip_instance;
    for (uint32_t i = 0; i <= SP_DISK_REFLECTION_OUTPOSTS; i++) {
        bool blocked = false;
        const float *target = i == 0 ? probe->position : probe->outposts[i - 1];
        sp_ray ray = sp_ray_between(point, sp_v3_load(target));
        if (sp_raycast_any(pack, &ray, &walls, &blocked) != SP_OK || !blocked)
            return i == 0 ? 2 : 1;
    }
    return 0;
}

sp_status sp_reflection_set_at(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                               sp_reflection_set *set)
{
    memset(set, SP_NO_REFLECTION_PROBE, sizeof *set);
    if (!sp_v3_finite(point))
        return SP_ERR_ARGUMENT;
    const sp_disk_reflection_probe *probes = SP_ARRAY(pack, REFLECTION_PROBES);
    uint32_t count = sp_min_u32(SP_COUNT(pack, REFLECTION_PROBES), SP_MAX_REFLECTION_PROBES);
    float costs[SP_MAX_REFLECTION_PROBES];
    for (uint32_t i = 0; i < count; i++)
        costs[i] = reflection_cost(&probes[i], point);

    uint32_t taken = 0;
    float limit = FLT_MAX;
    for (uint32_t tried = 0; tried < MAX_PROBES_TRIED && taken < sizeof set->probes; tried++) {
        uint32_t best = SP_NONE;
        for (uint32_t i = 0; i < count; i++)
            if (costs[i] < (best == SP_NONE ? limit : costs[best]))
                best = i;
        if (best == SP_NONE)
            break;
        if (sp_reflection_reach(pack, &probes[best], point, skip_instance)) {
            limit = sp_min(limit, costs[best] + COST_RANGE);
            uint32_t place = taken++;
            for (; place > 0 && set->probes[place - 1] > best; place--)
                set->probes[place] = set->probes[place - 1];
            set->probes[place] = (uint8_t)best;
        }
        costs[best] = FLT_MAX;
    }
    return SP_OK;
}

sp_status sp_reflection_page_fill(const sp_pack *pack, uint32_t page, sp_reflection_set *sets,
                                  size_t count)
{
    const sp_disk_light_atlas *atlas = SP_AT(pack, LIGHT_ATLAS, 0);
    if (!atlas || page >= atlas->page_count || count != (uint64_t)atlas->width * atlas->height)
        return SP_ERR_ARGUMENT;
    const sp_disk_reflection_run *runs = SP_ARRAY(pack, REFLECTION_RUNS);
    uint64_t first = (uint64_t)page * count;
    uint32_t next = 0;
    sp_reflection_set set;
    memset(&set, SP_NO_REFLECTION_PROBE, sizeof set);
    for (size_t i = 0; i < count; i++) {
        for (; next < SP_COUNT(pack, REFLECTION_RUNS) && runs[next].first_texel <= first + i;
             next++)
            for (size_t k = 0; k < sizeof set.probes; k++)
                set.probes[k] = runs[next].probes[k] < SP_COUNT(pack, REFLECTION_PROBES)
                                    ? runs[next].probes[k]
                                    : SP_NO_REFLECTION_PROBE;
        sets[i] = set;
    }
    return SP_OK;
}
