/* Choosing placements, and putting triangles there. */
#include "tools/lodgen/placements.h"

#include "runtime/core/base/triangle.h"
#include "scenepack/terrain.h"

/* Surfaces touch within this share of a chunk's diagonal, up to a millimetre, or within rounding.
 */
#define TOUCH_SHARE 2e-4f
#define MAX_TOUCH_DISTANCE 1e-3f
#define ROUNDING (16 * FLT_EPSILON) /* of the largest coordinate */

/* A mesh is probed at as many placements as make this many triangles, within these bounds. */
#define PROBED_TRIANGLES 16384u
#define MIN_PLACEMENTS 4u
#define MAX_PLACEMENTS 32u

/* Placements are spread over a mesh's instances by the golden ratio, which no grid falls in step
 * with. A mesh that can move meets only itself, so one is enough. */
sp_placements *sp_choose_placements(const sp_pack *pack, const sp_mesh_use *uses, sp_arena *arena)
{
    sp_placements *lists = SP_NEW(arena, sp_placements, SP_COUNT(pack, MESHES));
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = SP_ARRAY(pack, INSTANCES) + i;
        sp_placements *list = &lists[instance->mesh];
        if (uses[instance->mesh].count > 0 && instance->lod_level == 0 &&
            !(list->instances.count > 0 && (instance->flags & SP_DISK_INSTANCE_MOVABLE)))
            *SP_PUSH(arena, list->instances) = i;
    }
    for (uint32_t mesh = 0; mesh < SP_COUNT(pack, MESHES); mesh++) {
        sp_placements *list = &lists[mesh];
        list->scene = pack;
        uint32_t size = sp_max_u32(SP_ARRAY(pack, MESHES)[mesh].triangle_count, 1);
        uint32_t count =
            sp_min_u32(sp_max_u32(PROBED_TRIANGLES / size, MIN_PLACEMENTS), MAX_PLACEMENTS);
        if (list->instances.count <= count)
            continue;
        uint32_t *chosen = SP_NEW(arena, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            chosen[i] =
                list->instances.items[(uint64_t)(i * 0x9E3779B9u) * list->instances.count >> 32];
        *list = (sp_placements){pack, {chosen, count, count}};
    }
    return lists;
}

/* Queries start in the first tree, whose instance has no transform, and end in the last. */
sp_placements sp_place_alone(const sp_pack *pack, uint32_t mesh, const sp_mesh_use *use,
                             sp_arena *arena)
{
    sp_disk_bvh_tree *trees = SP_NEW(arena, sp_disk_bvh_tree, 2);
    trees[0] = SP_ARRAY(pack, SBVH_TREES)[mesh];
    trees[1] = (sp_disk_bvh_tree){.bounds = sp_box_pack(sp_box_empty()), .root = SP_NONE};
    sp_disk_instance *instance =
        sp_arena_copy(arena, SP_ARRAY(pack, INSTANCES), 1, sizeof *instance);
    instance->bounds = trees[0].bounds;
    instance->flags = use->movable ? SP_DISK_INSTANCE_MOVABLE : 0;

    sp_pack *scene = sp_arena_copy(arena, pack, 1, sizeof *scene);
    scene->private_data[SP_SECTION_SBVH_TREES] = trees;
    scene->private_count[SP_SECTION_SBVH_TREES] = 2;
    scene->private_data[SP_SECTION_INSTANCES] = instance;
    scene->private_count[SP_SECTION_INSTANCES] = 1;
    scene->private_count[SP_SECTION_TERRAIN] = 0;
    return (sp_placements){scene, {SP_NEW(arena, uint32_t, 1), 1, 1}};
}

sp_placed_triangle sp_place_triangle(const sp_pack *pack, uint32_t instance, uint32_t index)
{
    sp_placed_triangle triangle = {.instance = instance, .index = index};
    sp_pack_triangle_corners(pack, index, triangle.corners);
    sp_transform transform = sp_transform_load(SP_ARRAY(pack, INSTANCES)[instance].transform);
    for (int k = 0; k < 3 && instance != 0; k++)
        triangle.corners[k] = sp_transform_point(&transform, triangle.corners[k]);
    return triangle;
}

float sp_instance_stretch(const sp_pack *pack, uint32_t instance)
{
    sp_transform transform = sp_transform_load(SP_ARRAY(pack, INSTANCES)[instance].transform);
    return instance ? sp_transform_stretch(&transform) : 1;
}

sp_vec3 sp_placed_normal(const sp_pack *pack, const sp_placed_triangle *triangle)
{
    sp_vec3 normal = sp_triangle_normal(triangle->corners);
    bool mirrored = SP_ARRAY(pack, INSTANCES)[triangle->instance].flags & SP_DISK_INSTANCE_MIRRORED;
    return mirrored ? sp_v3_negate(normal) : normal;
}

bool sp_stays_beside(const sp_pack *pack, uint32_t instance, uint32_t other)
{
    const sp_disk_instance *instances = SP_ARRAY(pack, INSTANCES);
    if (other == instance || other == SP_TERRAIN)
        return other != SP_TERRAIN;
    return !((instances[instance].flags | instances[other].flags) & SP_DISK_INSTANCE_MOVABLE);
}

float sp_touch_distance(const sp_pack *pack, uint32_t instance, const sp_disk_chunk *chunk)
{
    sp_transform transform = sp_transform_load(SP_ARRAY(pack, INSTANCES)[instance].transform);
    sp_box bounds = sp_transform_box(&transform, sp_box_load(&chunk->bounds));
    float size = sp_min(TOUCH_SHARE * sp_v3_length(sp_box_extent(bounds)), MAX_TOUCH_DISTANCE);
    return sp_max(
        size, ROUNDING * sp_v3_largest(sp_v3_max(sp_v3_abs(bounds.low), sp_v3_abs(bounds.high))));
}
