/* A solar system: nested nodes that move, and what rays and culling then see.
 *
 *     scenec samples/solar_system.gltf -o solar_system.spk --preset prop
 *     solar_system solar_system.spk
 *
 * Each body hangs from an orbit node at its parent's centre, and the artist gave each orbit a
 * "days" property. Turning the Earth's orbit carries the Moon's along with it. */
#include <scenepack.h>

#include <stdio.h>
#include <stdlib.h>

static void turn_orbits(const sp_pack *pack, sp_state *state, float day)
{
    sp_node node;
    for (uint32_t index = 0; sp_node_get(pack, index, &node) == SP_OK; index++) {
        sp_property period;
        if (sp_property_find(pack, index, "days", &period) != SP_OK)
            continue;
        sp_vec3 position = {node.local.m[0][3], node.local.m[1][3], node.local.m[2][3]};
        sp_transform turned =
            sp_transform_make(position, (sp_vec3){0, 1, 0}, 360 * day / (float)period.number, 1);
        sp_state_set_transform(pack, state, index, &turned);
    }
    sp_state_update(pack, state);
}

static sp_vec3 position_of(const sp_pack *pack, const sp_state *state, const char *name)
{
    sp_pose pose;
    sp_state_get_pose(pack, state, sp_node_find(pack, name, 0), &pose);
    return (sp_vec3){pose.world.m[0][3], pose.world.m[1][3], pose.world.m[2][3]};
}

/* What a ray from the Earth to the Sun meets first. */
static const char *seen_at_noon(const sp_pack *pack, const sp_state *state)
{
    sp_node node;
    sp_node_get(pack, sp_node_find(pack, "Earth", 0), &node);
    sp_query_options options = sp_query_defaults();
    options.state = state;
    options.skip_instance = node.instance;
    sp_ray ray = sp_ray_between(position_of(pack, state, "Earth"), position_of(pack, state, "Sun"));
    sp_hit hit;
    sp_raycast(pack, &ray, &options, &hit);
    return sp_node_get(pack, hit.node, &node) == SP_OK ? node.name : "nothing";
}

/* How many bodies a telescope above the Sun has in view, looking along +X. */
static uint32_t bodies_in_view(const sp_pack *pack, const sp_state *state, void *scratch)
{
    sp_batch batches[16];
    sp_draw_range ranges[16];
    sp_draw_instance instances[16];
    sp_draw_list list = {.batches = batches,
                         .ranges = ranges,
                         .instances = instances,
                         .batch_capacity = 16,
                         .range_capacity = 16,
                         .instance_capacity = 16};
    sp_view view =
        sp_view_perspective((sp_vec3){0, 9, 0}, (sp_vec3){20, 0, 0}, (sp_vec3){0, 1, 0}, 40, 4, 3);
    sp_cull(pack, state, &view, NULL, scratch, sp_cull_scratch_size(pack), &list);
    return list.instance_count;
}

int main(int argc, char **argv)
{
    sp_pack pack;
    sp_status status = argc == 2 ? sp_pack_map(&pack, argv[1]) : SP_ERR_ARGUMENT;
    if (status != SP_OK) {
        fprintf(stderr, "usage: solar_system PACK (%s)\n", sp_status_text(status));
        return 1;
    }
    void *memory = malloc(sp_state_size(&pack));
    void *scratch = malloc(sp_cull_scratch_size(&pack));
    sp_state *state;
    status = sp_state_init(&pack, memory, sp_state_size(&pack), &state);

    for (int day = 0; day <= 90 && status == SP_OK; day += 15) {
        turn_orbits(&pack, state, (float)day);
        sp_vec3 moon = position_of(&pack, state, "Moon");
        printf("day %2d: Moon at (%5.1f, %5.1f), noon shows the %s, %u in view\n", day, moon.x,
               moon.z, seen_at_noon(&pack, state), bodies_in_view(&pack, state, scratch));
    }
    free(scratch);
    free(memory);
    sp_pack_unmap(&pack);
    return status != SP_OK;
}
