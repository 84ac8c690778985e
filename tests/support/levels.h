/* What the tests of levels of detail share. */
#ifndef TESTS_SUPPORT_LEVELS_H
#define TESTS_SUPPORT_LEVELS_H

#include "tests/support/scene.h"
#include "tools/lodgen/geometry.h"
#include "tools/scenedump/detail.h"

/* test_scene_compile, then the LOD stage and its report. */
const sp_pack *test_compile_levels(test_scene *scene);

/* A closed ball of radius about 1 with smooth lumps, of 12 * cells * cells triangles. */
uint32_t test_add_lumpy_ball(test_scene *scene, uint32_t cells, uint32_t material);

typedef struct test_face {
    sp_lod_vertex vertices[3];
    uint32_t traits;
} test_face;

typedef SP_LIST(test_face) test_faces;

sp_vec3 test_face_cross(const test_face *face);

/* Adds one chunk's triangles, in the mesh's space. */
void test_add_chunk_faces(test_scene *scene, uint32_t instance, uint32_t chunk, sp_detail detail,
                          test_faces *faces);

/* The triangles of all the chunks of an instance. */
test_faces test_instance_faces(test_scene *scene, uint32_t instance, sp_detail detail);

/* Whether every edge is matched by one that runs the other way between the same positions. */
bool test_faces_are_closed(test_scene *scene, test_faces faces);

#endif
