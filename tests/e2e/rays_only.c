/* The least that casts a ray. Its size is compared with that of itself without the runtime. */
#include "scenepack.h"

int main(int argc, char **argv)
{
    sp_hit hit = {.triangle = SP_NONE};
#ifdef NO_RAYS
    (void)argc;
    (void)argv;
#else
    sp_pack pack;
    sp_ray ray = {.origin = {0, 2, 0}, .direction = {0, -1, 0}, .max_distance = 100};
    if (argc != 2 || sp_pack_map(&pack, argv[1]) != SP_OK)
        return 2;
    sp_raycast(&pack, &ray, NULL, &hit);
    sp_pack_unmap(&pack);
#endif
    return hit.triangle == SP_NONE;
}
