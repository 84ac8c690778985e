/* Collision with no graphics, as a game server would do it: a character walks ahead from a spawn
 * point, looks for the wall in front, and throws a ball at it.
 *
 *     collision house.spk Spawn
 */
#include <scenepack.h>

#include <math.h>
#include <stdio.h>

static const char *name_of(const sp_pack *pack, uint32_t index)
{
    sp_node node;
    sp_node_get(pack, index, &node);
    return node.name;
}

static sp_status play(const sp_pack *pack, const sp_node *spawn)
{
    const sp_vec3 ahead = {1, 0, 0};
    sp_character player = {
        .position = {spawn->world.m[0][3], spawn->world.m[1][3] + 0.5f, spawn->world.m[2][3]}};
    sp_status status = SP_OK;
    for (int tick = 0; tick < 120 && status == SP_OK; tick++)
        status = sp_character_move(pack, &player, ahead, 1.0f / 60, NULL);
    if (player.grounded)
        printf("at x = %.1f, on %s (%s)\n", (double)player.position.x,
               name_of(pack, player.ground.node), player.ground.surface);

    sp_vec3 eye = {player.position.x, player.position.y + 1.6f, player.position.z};
    sp_ray sight = {.origin = eye, .direction = ahead, .max_distance = INFINITY};
    sp_hit hit;
    if (status == SP_OK && (status = sp_raycast(pack, &sight, NULL, &hit)) == SP_OK &&
        hit.triangle != SP_NONE)
        printf("%s is %.1f m ahead\n", name_of(pack, hit.node), (double)hit.distance);

    sp_shape ball = sp_shape_sphere(eye, 0.2f);
    sp_contact contact;
    if (status == SP_OK &&
        (status = sp_sweep(pack, &ball, (sp_vec3){100, 0, 0}, NULL, &contact)) == SP_OK &&
        contact.hit.triangle != SP_NONE)
        printf("a ball flies %.1f m\n", (double)contact.hit.distance);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: collision PACK.spk SPAWN_NODE\n");
        return 2;
    }
    sp_pack pack;
    sp_node spawn;
    sp_status status = sp_pack_map(&pack, argv[1]);
    if (status == SP_OK)
        status = sp_node_get(&pack, sp_node_find(&pack, argv[2], 0), &spawn) == SP_OK
                     ? play(&pack, &spawn)
                     : SP_ERR_MISSING;
    if (status != SP_OK)
        fprintf(stderr, "%s: %s\n", argv[1], sp_status_text(status));
    sp_pack_unmap(&pack);
    return status == SP_OK ? 0 : 1;
}
