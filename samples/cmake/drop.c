/* Maps a pack, and says how far a stone falls from two metres above the origin. */
#include <scenepack.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    sp_pack pack;
    sp_status status = argc == 2 ? sp_pack_map(&pack, argv[1]) : SP_ERR_ARGUMENT;
    if (status != SP_OK) {
        fprintf(stderr, "drop PACK: %s\n", sp_status_text(status));
        return 1;
    }
    sp_ray ray = {.origin = {0, 2, 0}, .direction = {0, -1, 0}, .max_distance = 100};
    sp_hit hit;
    if (sp_raycast(&pack, &ray, NULL, &hit) == SP_OK && hit.triangle != SP_NONE)
        printf("it falls %.2f m\n", (double)hit.distance);
    else
        printf("it never lands\n");
    sp_pack_unmap(&pack);
    return 0;
}
