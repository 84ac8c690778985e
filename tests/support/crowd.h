/* A seeded world of turned, stretched and mirrored packs and nodes, with its triangles by
 * exhaustive listing. */
#ifndef TESTS_SUPPORT_CROWD_H
#define TESTS_SUPPORT_CROWD_H

#include "scenepack/nodes.h"
#include "scenepack/terrain.h"
#include "scenepack/world.h"
#include "tests/support/clutter.h"

/* A world in the scene's arena. */
sp_world *test_new_world(test_scene *scene, uint32_t capacity);

/* Places all of a pack, moved by `position`, and asserts that it worked. */
sp_placement_id test_place(sp_world *world, const sp_pack *pack, sp_vec3 position);

typedef struct test_crowd {
    test_scene *scene; /* of the one pack, which has terrain, instances and nested nodes */
    sp_world *world;
    sp_box bounds;                  /* where most of it lies */
    SP_LIST(sp_triangle) triangles; /* all that are on, made without any tree */
} test_crowd;

/* Its placements have been moved and removed, and its origin is thousands of kilometres out. Free
 * it with test_scene_free(crowd.scene). */
test_crowd test_crowd_new(uint64_t seed);

#endif
