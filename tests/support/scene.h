/* Scenes for unit tests, compiled in the test's own process. Also includes cmocka.
 *
 *     test_scene *scene = test_scene_new();
 *     test_add_node(scene, "Box", SP_NONE, test_add_box(scene, box, 0), NULL);
 *     const sp_pack *pack = test_scene_compile(scene);
 *     test_scene_free(scene);
 */
#ifndef TESTS_SUPPORT_SCENE_H
#define TESTS_SUPPORT_SCENE_H

#include "runtime/core/base/vec.h"
#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct test_scene {
    sp_build build;
    sp_settings settings; /* the defaults, but with light off */
    sp_source source;     /* starts with material 0, which is white */
    sp_model model;
    sp_bytes bytes; /* of `pack` */
    sp_pack pack;
} test_scene;

test_scene *test_scene_new(void);
void test_scene_free(test_scene *scene);

/* A test whose `*state` is a new scene. */
#define TEST_WITH_SCENE(test)                                                                      \
    cmocka_unit_test_setup_teardown(test, test_scene_set_up, test_scene_tear_down)
int test_scene_set_up(void **state);
int test_scene_tear_down(void **state);

/* These return an index into scene->source, where a test may then change what was added. */
uint32_t test_add_material(test_scene *scene, const char *name);
uint32_t test_add_mesh(test_scene *scene, const sp_vec3 *corners, size_t triangle_count,
                       uint32_t material);
uint32_t test_add_box(test_scene *scene, sp_box box, uint32_t material); /* faces outward */

/* Closed, of 12 * cells * cells triangles. */
uint32_t test_add_ball(test_scene *scene, sp_vec3 center, float radius, uint32_t cells,
                       uint32_t material);

/* Faces up, from the origin to (side, side) in x and z. `height` may be NULL. */
uint32_t test_add_ground(test_scene *scene, float side, uint32_t cells,
                         float (*height)(float x, float z), uint32_t material);

/* `parent` and `mesh` may be SP_NONE, and `local` NULL. */
uint32_t test_add_node(test_scene *scene, const char *name, uint32_t parent, uint32_t mesh,
                       const sp_transform *local);

/* A root node that holds a box of material 0. */
uint32_t test_add_block(test_scene *scene, const char *name, sp_box box);

/* Runs the stages up to the trees, with unwrapping if light is on, then test_scene_pack. */
const sp_pack *test_scene_compile(test_scene *scene);

/* Encodes the model as it now is, opens it, and asserts that it verifies. */
const sp_pack *test_scene_pack(test_scene *scene);

/* Whether a message with this code was recorded. */
bool test_scene_said(const test_scene *scene, const char *code);

/* A seeded generator: any `state` will do. */
uint32_t test_random(uint64_t *state);
float test_random_between(uint64_t *state, float low, float high);
sp_vec3 test_random_point(uint64_t *state, sp_box box);
sp_vec3 test_random_direction(uint64_t *state);

#endif
