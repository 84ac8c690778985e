/* Shows the baker a pack whose lights, materials and sky are those of one group. Nothing in it
 * depends on another group, not even an index, so neither does the group's light. */
#include "tools/scenec/light/group_sources.h"

/* A group's cut-off is the light that its weakest source gives this many metres away. */
#define CUTOFF_DISTANCE 80.0f

static bool is_same_group(sp_group_id a, sp_group_id b)
{
    return a.group == b.group && a.node == b.node;
}

static void list_once(sp_arena *arena, sp_group_id id, sp_group_ids *ids)
{
    for (size_t i = 0; i < ids->count; i++) {
        if (is_same_group(ids->items[i], id))
            return;
    }
    *SP_PUSH(arena, *ids) = id;
}

sp_group_ids sp_list_groups(sp_arena *arena, const sp_pack *pack)
{
    sp_group_ids ids = {0};
    list_once(arena, (sp_group_id){SP_NONE, SP_NONE}, &ids);
    for (uint32_t i = 0; i < SP_COUNT(pack, SKY_LAYERS); i++)
        list_once(arena, (sp_group_id){SP_ARRAY(pack, SKY_LAYERS)[i].group, SP_NONE}, &ids);
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_MEMBERS); i++) {
        const sp_disk_light_member *member = &SP_ARRAY(pack, LIGHT_MEMBERS)[i];
        if (member->kind == SP_DISK_MEMBER_MATERIAL ||
            sp_light_is_baked(&SP_ARRAY(pack, LIGHTS)[member->index]))
            list_once(arena, (sp_group_id){member->group, member->node}, &ids);
    }
    return ids;
}

/* For each light or each material, whether it is in the group. */
static bool *find_members(sp_arena *arena, const sp_pack *pack, uint32_t kind, uint32_t count,
                          sp_group_id id)
{
    bool *is_member = SP_NEW(arena, bool, count);
    memset(is_member, id.group == SP_NONE && id.node == SP_NONE, count);
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_MEMBERS); i++) {
        const sp_disk_light_member *member = &SP_ARRAY(pack, LIGHT_MEMBERS)[i];
        if (member->kind == kind)
            is_member[member->index] =
                is_same_group((sp_group_id){member->group, member->node}, id);
    }
    return is_member;
}

static void show_section(sp_group_sources *sources, uint32_t kind, const void *records,
                         size_t count)
{
    sources->pack.private_data[kind] = records;
    sources->pack.private_count[kind] = count;
    sp_key_add(&sources->key, records, count * sp_section_stride(kind));
}

static void pick_lights(sp_arena *arena, const sp_pack *whole, sp_group_id id,
                        sp_group_sources *sources)
{
    uint32_t count = SP_COUNT(whole, LIGHTS);
    const bool *is_member = find_members(arena, whole, SP_DISK_MEMBER_LIGHT, count, id);
    sp_disk_light *lights = SP_NEW(arena, sp_disk_light, count);
    float *ranges = SP_NEW(arena, float, count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_member[i] || !sp_light_is_baked(&SP_ARRAY(whole, LIGHTS)[i]))
            continue;
        lights[kept] = SP_ARRAY(whole, LIGHTS)[i];
        lights[kept].name = lights[kept].node = 0;
        ranges[kept++] = SP_AT(whole, LIGHT_RANGES, i) ? SP_ARRAY(whole, LIGHT_RANGES)[i] : 0;
    }
    show_section(sources, SP_SECTION_LIGHTS, lights, kept);
    show_section(sources, SP_SECTION_LIGHT_RANGES, ranges, kept);
    sources->is_empty &= kept == 0;
}

static void pick_materials(sp_arena *arena, const sp_pack *whole, sp_group_id id,
                           sp_group_sources *sources)
{
    uint32_t count = SP_COUNT(whole, MATERIALS);
    const bool *is_member = find_members(arena, whole, SP_DISK_MEMBER_MATERIAL, count, id);
    sp_disk_material *materials =
        sp_arena_copy(arena, SP_ARRAY(whole, MATERIALS), count, sizeof *materials);
    for (uint32_t i = 0; i < count; i++) {
        materials[i].name = 0;
        if (!is_member[i])
            sp_v3_store(materials[i].emission, sp_v3_splat(0));
        sources->is_empty &= !(sp_v3_largest(sp_v3_load(materials[i].emission)) > 0);
    }
    show_section(sources, SP_SECTION_MATERIALS, materials, count);
}

static void pick_sky(const sp_pack *whole, sp_group_id id, sp_group_sources *sources)
{
    bool has_the_only_sky = SP_COUNT(whole, SKY_LAYERS) == 0 && id.group == SP_NONE;
    const sp_disk_sky *sky = has_the_only_sky ? SP_AT(whole, SKY, 0) : NULL;
    const uint32_t *texels = SP_ARRAY(whole, SKY_TEXELS);
    for (uint32_t i = 0; i < SP_COUNT(whole, SKY_LAYERS); i++) {
        const sp_disk_sky_layer *layer = &SP_ARRAY(whole, SKY_LAYERS)[i];
        if (layer->group == id.group) {
            sky = &layer->sky;
            texels = SP_ARRAY(whole, SKY_LAYER_TEXELS) + layer->first_texel;
        }
    }
    sky = id.node == SP_NONE ? sky : NULL;
    show_section(sources, SP_SECTION_SKY, sky, sky != NULL);
    show_section(sources, SP_SECTION_SKY_TEXELS, texels, sky ? 6 * sky->side * sky->side : 0);
    sources->is_empty &= !sky;
}

void sp_group_sources_pick(sp_arena *arena, const sp_pack *whole, sp_group_id id,
                           sp_group_sources *sources)
{
    *sources = (sp_group_sources){.pack = *whole, .is_empty = true};
    sp_key_add_number(&sources->key, id.group == SP_NONE && id.node == SP_NONE);
    pick_lights(arena, whole, id, sources);
    pick_materials(arena, whole, id, sources);
    pick_sky(whole, id, sources);
}

/* In candela. A material counts as one source. */
static float weakest_source(sp_arena *arena, const sp_tracer *tracer)
{
    const sp_pack *pack = tracer->pack;
    float weakest = FLT_MAX;
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHTS); i++) {
        const sp_disk_light *light = &SP_ARRAY(pack, LIGHTS)[i];
        /* A narrow beam gives a room far less than its intensity says. */
        float spread = light->type == SP_DISK_LIGHT_SPOT
                           ? sp_min(sp_radians(light->outer) * sp_radians(light->outer) / 4, 1)
                           : 1;
        weakest =
            sp_min(weakest, light->intensity * sp_luminance(sp_v3_load(light->color)) * spread);
    }
    const float *intensities = sp_emitters_by_material(arena, &tracer->emitters);
    for (uint32_t i = 0; i < SP_COUNT(pack, MATERIALS); i++)
        weakest = intensities[i] > 0 ? sp_min(weakest, intensities[i]) : weakest;
    return weakest;
}

void sp_group_sources_prepare(sp_arena *arena, const sp_tracer *whole, sp_group_id id,
                              sp_group_sources *sources)
{
    sp_tracer *tracer = &sources->tracer;
    *tracer = *whole;
    tracer->pack = tracer->surfaces.pack = &sources->pack;
    sp_tracer_find_sources(arena, tracer);
    /* Daylight has no distance, and what is in no group keeps all that a plain bake would. */
    if (sp_has_daylight(tracer) || (id.group == SP_NONE && id.node == SP_NONE))
        return;
    float weakest = weakest_source(arena, tracer);
    sources->cutoff = weakest < FLT_MAX ? weakest / (CUTOFF_DISTANCE * CUTOFF_DISTANCE) : 0;
}
