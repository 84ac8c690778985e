/* A seeded scene with some of everything, and its triangles by exhaustive listing. */
#ifndef TESTS_SUPPORT_CLUTTER_H
#define TESTS_SUPPORT_CLUTTER_H

#include "tests/support/scene.h"

/* The clutter lies within this many metres of its centre along each axis, or not far beyond. */
#define TEST_CLUTTER_REACH 12.0f

/* Adds loose triangles with slivers among them, a tiled floor, and boxes and balls that are merged,
 * instanced or dynamic. Some are stretched, mirrored or glass. */
void test_add_clutter(test_scene *scene, sp_vec3 center, uint64_t *random);

/* Turned, stretched, sometimes mirrored, and somewhere in `within`. */
sp_transform test_random_transform(uint64_t *random, sp_box within);

/* A state in the scene's arena. */
sp_state *test_new_state(test_scene *scene);

/* Moves about half of the movable nodes to somewhere in `within`, disables a few, and updates. */
void test_stir(const sp_pack *pack, sp_state *state, sp_box within, uint64_t *random);

typedef struct test_triangle {
    sp_vec3 corners[3]; /* in world space, in their stored order */
    uint32_t instance, triangle, node;
    uint32_t traits; /* SP_TRAIT_* */
    bool mirrored;
} test_triangle;

typedef SP_LIST(test_triangle) test_triangle_list;

/* Every level-0 triangle that is on, by instance and then by index. */
test_triangle_list test_list_triangles(test_scene *scene, const sp_state *state);

#endif
