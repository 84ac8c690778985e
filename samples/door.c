/* A door that swings, and has three states of damage.
 *
 *     scenec samples/door.gltf -o door.spk --preset prop
 *     door door.spk
 *
 * "Door" stands at the hinge and has the property `door`. Under it, "Damage" has the property
 * `switch`, and a child for each state: whole, holed, and a stump. */
#include <scenepack.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct door {
    uint32_t hinge, damage; /* nodes */
} door;

static void set_door(const sp_pack *pack, sp_state *state, door nodes, float degrees, uint32_t hits)
{
    sp_node hinge;
    sp_node_get(pack, nodes.hinge, &hinge);
    /* A turn about the door's own Y, after which it stands as the artist placed it. */
    sp_transform turn = sp_transform_make((sp_vec3){0, 0, 0}, (sp_vec3){0, 1, 0}, degrees, 1);
    sp_transform swung = sp_transform_multiply(&hinge.local, &turn);
    sp_state_set_transform(pack, state, nodes.hinge, &swung);
    sp_state_set_switch(pack, state, nodes.damage, hits);

    /* Only a door that is shut and whole hides the room behind it. */
    sp_state_set_door(pack, state, nodes.hinge, degrees != 0 || hits > 0);
    sp_state_update(pack, state);
}

static void report(const sp_pack *pack, const sp_state *state, const char *label)
{
    sp_query_options options = sp_query_defaults();
    options.state = state;
    sp_ray shot = sp_ray_between((sp_vec3){0, 1.5f, 3}, (sp_vec3){0, 1.5f, -3});
    bool blocked = false;
    sp_raycast_any(pack, &shot, &options, &blocked);

    sp_character_options body = sp_character_defaults();
    body.query = &options;
    sp_character player = {.position = {0, 0.1f, 3}};
    for (int tick = 0; tick < 150; tick++)
        sp_character_move(pack, &player, (sp_vec3){0, 0, -2}, 1.0f / 60, &body);

    printf("%-6s a shot %s, the player %s\n", label, blocked ? "is stopped" : "passes",
           player.position.z > 0 ? "is stopped" : "passes");
}

int main(int argc, char **argv)
{
    sp_pack pack;
    sp_status status = argc == 2 ? sp_pack_map(&pack, argv[1]) : SP_ERR_ARGUMENT;
    if (status != SP_OK) {
        fprintf(stderr, "usage: door PACK (%s)\n", sp_status_text(status));
        return 1;
    }
    void *memory = malloc(sp_state_size(&pack));
    sp_state *state;
    status = sp_state_init(&pack, memory, sp_state_size(&pack), &state);
    if (status == SP_OK) {
        door nodes = {sp_node_find(&pack, "Door", 0), sp_node_find(&pack, "Damage", 0)};
        report(&pack, state, "shut:");
        set_door(&pack, state, nodes, 90, 0);
        report(&pack, state, "open:");
        set_door(&pack, state, nodes, 0, 1);
        report(&pack, state, "holed:");
        set_door(&pack, state, nodes, 0, 2);
        report(&pack, state, "stump:");
    }
    free(memory);
    sp_pack_unmap(&pack);
    return status != SP_OK;
}
