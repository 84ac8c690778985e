/* The part of the API walk for what a running game asks. It walks every pack, but speaks only of
 * one that has triggers, and leaves the random values as it found them. */
#include "tests/golden/api_walk.h"

#define XYZW(q) XYZ(q), (q).w

static void walk_transforms(api_walk *t)
{
    sp_quaternion a = sp_quaternion_make(api_walk_vec3(1, 2, 3), 50);
    sp_quaternion b = sp_quaternion_invert(sp_quaternion_make(api_walk_vec3(0, 1, 0), 170));
    sp_quaternion turn = sp_quaternion_slerp(a, sp_quaternion_multiply(a, b), 0.25f);
    sp_transform made = sp_transform_compose(api_walk_vec3(1, 2, 3), turn, api_walk_vec3(-1, 2, 3));
    sp_vec3 position;
    sp_vec3 scale;
    bool exact = sp_transform_decompose(&made, &position, &turn, &scale);
    sp_transform inverse;
    bool invertible = sp_transform_invert(&made, &inverse);
    sp_transform product = sp_transform_multiply(&inverse, &inverse);
    sp_vec3 point = sp_transform_apply(&product, sp_transform_apply_vector(&made, scale));
    sp_box box = {position, position};
    box = sp_transform_box(&made, box);
    CLOSE(t, "transforms", exact, invertible, XYZW(turn), XYZ(scale), XYZ(point), BOX(box));
}

static void walk_mover_light(api_walk *t)
{
    sp_box bounds = api_walk_box(t);
    sp_transform transform = api_walk_transform(t);
    sp_light_grid grid;
    if (DID(t, sp_light_grid_make, t->pack, bounds, &transform, SP_NONE, 8, &grid))
        CLOSE(t, "light grid", RGB(grid.counts), XYZ(grid.points[grid.point_count - 1]));
}

static bool has_triggers(const api_walk *t)
{
    sp_mesh mesh;
    for (uint32_t i = 0; i < API_WALK_MAX_RECORDS && sp_mesh_get(t->pack, i, &mesh) == SP_OK; i++)
        if (mesh.traits & SP_TRAIT_TRIGGER)
            return true;
    return false;
}

void api_walk_game(api_walk *t)
{
    api_walk own = *t;
    own.listen = has_triggers(t) ? t->listen : NULL;
    walk_transforms(&own);
    for (uint32_t i = 0; i < t->rounds; i++)
        walk_mover_light(&own);
    t->corrupt_count = own.corrupt_count;
}
