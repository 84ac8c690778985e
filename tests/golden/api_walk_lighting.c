/* The part of the API walk for light groups and doors. It says nothing of a pack without them. */
#include "tests/golden/api_walk.h"

#include <stdlib.h>

static void list_groups(api_walk *t)
{
    for (uint32_t i = 0; i < api_walk_min(sp_light_group_count(t->pack), API_WALK_MAX_RECORDS);
         i++) {
        sp_light_group group;
        if (DID(t, sp_light_group_get, t->pack, i, &group))
            EXACT(t, "light group", api_walk_text(group.name), RGB(group.factor),
                  (double)group.size, group.light_count, group.material_count, group.sky_count,
                  group.layer_count, group.texel_count, group.probe_count,
                  sp_light_group_find(t->pack, group.name));
    }
    for (uint32_t i = 0; i < api_walk_min(t->info.light_count, API_WALK_MAX_RECORDS); i++)
        EXACT(t, "group of light", sp_light_group_of_light(t->pack, i));
    for (uint32_t i = 0; i < api_walk_min(t->info.material_count, API_WALK_MAX_RECORDS); i++)
        EXACT(t, "group of material", sp_light_group_of_material(t->pack, i));
}

static void change_something(api_walk *t, sp_lighting *lighting, sp_state *state)
{
    float factor[3];
    for (int k = 0; k < 3; k++)
        factor[k] = api_walk_between(t, 0, 10);
    uint32_t group = api_walk_index(t, sp_light_group_count(t->pack));
    float share;
    if (sp_light_group_at_hour(t->pack, group, 7 * factor[0], &share) == SP_OK &&
        DID(t, sp_lighting_set_hour, lighting, 7 * factor[0]))
        CLOSE(t, "group at hour", share);
    DID(t, sp_lighting_set_group, lighting, group, factor);
    for (uint32_t node = 0; node < api_walk_min(t->info.node_count, API_WALK_MAX_RECORDS); node++) {
        uint32_t choice = api_walk_below(t, 3);
        if (sp_state_set_door(t->pack, state, node, choice > 0) == SP_OK)
            DID(t, sp_lighting_set_door, lighting, node, (float)choice / 2);
        else
            sp_state_set_enabled(t->pack, state, node, choice > 0);
    }
    sp_state_update(t->pack, state);
}

static void read_changes(api_walk *t, const sp_lighting *lighting, uint64_t since)
{
    sp_lighting_revisions now = sp_lighting_get_revisions(lighting);
    EXACT(t, "revisions", (double)now.latest, (double)now.lightmap, (double)now.scales,
          (double)now.probes, (double)now.sky, (double)now.lights, (double)now.materials);
    sp_light_rectangle rectangles[4];
    uint32_t count = 0;
    DID(t, sp_lighting_changed_rectangles, lighting, since, rectangles, 4, &count);
    for (uint32_t i = 0; i < api_walk_min(count, 4); i++)
        EXACT(t, "changed rectangle", count, rectangles[i].page, rectangles[i].x, rectangles[i].y,
              rectangles[i].width, rectangles[i].height);
}

static void read_light(api_walk *t, const sp_pack *lit, const sp_state *state)
{
    sp_lightmap map;
    if (sp_lightmap_get(lit, &map) == SP_OK) {
        size_t size = (size_t)4 * map.width * map.height * map.page_count;
        EXACT(t, "composed lightmap", api_walk_bytes(t, map.texels, size),
              sp_lightmap_scale(lit, 0));
    }
    float radiance[3];
    sp_sky_radiance(lit, api_walk_offset(t, 1), radiance);
    CLOSE(t, "composed sky", RGB(radiance));
    sp_harmonics light;
    if (DID(t, sp_light_at_point, lit, api_walk_point(t), SP_NONE, &light))
        CLOSE(t, "composed probes", RGB(light.terms[0]));
    for (uint32_t i = 0; i < api_walk_min(t->info.instance_count, API_WALK_MAX_RECORDS); i++) {
        sp_instance instance;
        if (sp_light_on_door(lit, state, i, NULL, &light) == SP_OK &&
            sp_instance_get(lit, i, &instance) == SP_OK)
            CLOSE(t, "light on door", RGB(light.terms[0]), sp_door_openness(lit, instance.node));
        if (sp_light_on_door(lit, state, i, &t->info.bounds.low, &light) == SP_OK)
            CLOSE(t, "light on door for an eye", RGB(light.terms[0]));
    }
}

void api_walk_lighting(api_walk *t)
{
    if (sp_light_group_count(t->pack) == 0 && !t->wild)
        return;
    list_groups(t);
    size_t size = sp_lighting_size(t->pack);
    size_t state_size = sp_state_size(t->pack);
    void *memory = api_walk_memory(size);
    void *state_memory = api_walk_memory(state_size);
    sp_lighting *lighting = NULL;
    sp_state *state = NULL;
    if (DID(t, sp_lighting_init, t->pack, memory, size, &lighting) &&
        DID(t, sp_state_init, t->pack, state_memory, state_size, &state)) {
        for (uint32_t i = 0; i < api_walk_min(t->rounds, 4); i++) {
            uint64_t since = sp_lighting_get_revisions(lighting).latest;
            change_something(t, lighting, state);
            DID(t, sp_lighting_update, lighting, state);
            read_changes(t, lighting, since);
            read_light(t, sp_lighting_pack(lighting), state);
        }
    }
    free(state_memory);
    free(memory);
}
