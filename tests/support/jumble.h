/* A seeded scene of awkward geometry, with a plain list of its triangles to search exhaustively.
 *
 * It has slivers, coplanar and repeated faces, turned, stretched and mirrored instances, and nodes
 * that its state has moved or switched off. Some of it does not collide or is in another layer. */
#ifndef TESTS_SUPPORT_JUMBLE_H
#define TESTS_SUPPORT_JUMBLE_H

#include "scenepack/collide.h"
#include "tests/support/scene.h"

typedef struct test_jumble {
    test_scene *scene;
    const sp_pack *pack;
    sp_query_options options; /* the defaults, with the state */
    sp_box bounds;            /* where most of it lies */
    float tolerance;          /* metres: what rounding may do to a position there */
    sp_triangle *triangles;   /* all that are on, made from the drawn geometry and not the BVH */
    uint32_t count;
} test_jumble;

/* Lies `distance` from the pack's origin. Free it with test_scene_free(jumble.scene). */
test_jumble test_jumble_new(uint64_t seed, float distance);

/* Runs `check` on one jumble at the origin and one far from it. */
void test_on_jumble(void (*check)(const test_jumble *jumble, uint64_t *random));

/* The listed triangle that a hit names; the test fails if there is none. */
const sp_triangle *test_jumble_find(const test_jumble *jumble, const sp_hit *hit);

#endif
