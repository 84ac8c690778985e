/* Spatial splits must change no answer. Each query is put to one scene compiled with them and
 * without, on a thicket of long triangles that overflows the mailbox. */
#include "runtime/core/collide/repeats.h"
#include "runtime/core/pack/verify.h"
#include "scenepack/spatial.h"
#include "tests/support/clutter.h"

#include <stdlib.h>

enum { STICKS = 500, CHIPS = 2500, MAX_RESULTS = 4 * (STICKS + CHIPS), INSTANCES = 4 };

static const sp_box thicket = {{-4, -4, -4}, {4, 4, 4}};

typedef struct twins {
    test_scene *scenes[2]; /* with splits, and without */
    const sp_pack *packs[2];
    uint32_t nodes[3]; /* merged, and then two instances */
    uint64_t random;
} twins;

static uint32_t add_thicket(test_scene *scene, uint64_t seed)
{
    sp_vec3 *corners = SP_NEW(&scene->build.arena, sp_vec3, 3 * (STICKS + CHIPS));
    for (size_t i = 0; i < STICKS + CHIPS; i++) {
        sp_vec3 *triangle = corners + 3 * i;
        triangle[0] = test_random_point(&seed, thicket);
        for (int k = 1; k < 3; k++)
            triangle[k] = i < STICKS / 5 * (size_t)(k == 1 ? 5 : 1)
                              ? test_random_point(&seed, thicket)
                              : sp_v3_add_scaled(triangle[0], test_random_direction(&seed), 0.1f);
    }
    return test_add_mesh(scene, corners, STICKS + CHIPS, 0);
}

static int make_twins(void **state)
{
    twins *self = *state = test_calloc(1, sizeof *self);
    for (int i = 0; i < 2; i++) {
        test_scene *scene = self->scenes[i] = test_scene_new();
        scene->settings.trees.spatial_splits = i == 0;
        self->nodes[0] = test_add_node(scene, "Merged", SP_NONE, add_thicket(scene, 1), NULL);
        uint32_t mesh = add_thicket(scene, 2);
        uint64_t random = 3;
        for (int k = 1; k < 3; k++) {
            sp_transform place = test_random_transform(&random, thicket);
            self->nodes[k] = test_add_node(scene, "Placed", SP_NONE, mesh, &place);
            scene->source.nodes.items[self->nodes[k]].rules.dynamic = true;
        }
        self->packs[i] = test_scene_compile(scene);
    }
    assert_true(SP_COUNT(self->packs[0], SBVH_PIECES) > 2 * SP_MAILBOX_SIZE);
    assert_int_equal(SP_COUNT(self->packs[1], SBVH_PIECES), 0);
    return 0;
}

static int free_twins(void **state)
{
    twins *self = *state;
    for (int i = 0; i < 2; i++)
        test_scene_free(self->scenes[i]);
    test_free(self);
    return 0;
}

static sp_ray random_ray(twins *self)
{
    sp_vec3 origin = test_random_point(&self->random, thicket);
    return (sp_ray){origin, test_random_direction(&self->random), INFINITY, 0};
}

static sp_shape random_shape(twins *self, int trial, float size)
{
    sp_vec3 center = test_random_point(&self->random, thicket);
    sp_vec3 end = sp_v3_add_scaled(center, test_random_direction(&self->random), size);
    const sp_shape shapes[] = {sp_shape_sphere(center, size),
                               sp_shape_capsule(center, end, size / 2),
                               sp_shape_box(sp_box_grow((sp_box){center, center}, size), NULL)};
    return shapes[trial % 3];
}

static void assert_same_hit(const sp_hit *a, const sp_hit *b)
{
    assert_memory_equal(a, b, offsetof(sp_hit, reserved_bytes));
}

static void rays_find_the_same_hits_once_each(void **state)
{
    twins *self = *state;
    for (int trial = 0; trial < 3000; trial++) {
        sp_ray ray = random_ray(self);
        if (trial % 2) { /* through a corner, where a piece's box is tightest */
            sp_vec3 corners[3] = {{0}};
            sp_pack_triangle_corners(self->packs[0], (uint32_t)trial, corners);
            ray.direction = sp_v3_sub(corners[trial % 3], ray.origin);
        }
        sp_hit hits[2][128];
        uint32_t counts[2];
        for (int i = 0; i < 2; i++)
            assert_int_equal(sp_raycast_all(self->packs[i], &ray, NULL, hits[i], 128, &counts[i]),
                             SP_OK);
        assert_int_equal(counts[0], counts[1]);
        for (uint32_t i = 0; i < counts[0]; i++)
            assert_same_hit(&hits[0][i], &hits[1][i]);
        assert_int_equal(sp_raycast(self->packs[0], &ray, NULL, hits[0]), SP_OK);
        if (counts[1] > 0)
            assert_same_hit(hits[0], hits[1]);
    }
}

static void shapes_find_the_same_contacts_once_each(void **state)
{
    twins *self = *state;
    sp_contact *contacts = SP_NEW(&self->scenes[0]->build.arena, sp_contact, 2 * MAX_RESULTS);
    sp_contact *lists[2] = {contacts, contacts + MAX_RESULTS};
    uint32_t most = 0;
    for (int trial = 0; trial < 120; trial++) {
        sp_shape shape = random_shape(self, trial, trial % 4 ? 0.5f : 3);
        uint32_t counts[2];
        for (int i = 0; i < 2; i++)
            assert_int_equal(
                sp_overlap(self->packs[i], &shape, NULL, lists[i], MAX_RESULTS, &counts[i]), SP_OK);
        assert_int_equal(counts[0], counts[1]);
        for (uint32_t i = 0; i < counts[0]; i++) {
            assert_same_hit(&lists[0][i].hit, &lists[1][i].hit);
            assert_true(lists[0][i].depth == lists[1][i].depth);
        }
        most = sp_max_u32(most, counts[0]);
    }
    assert_true(most > 1000);
}

/* A full array takes short cuts with the contacts that it will not keep. */
static void a_short_array_gets_the_same_count_and_the_deepest(void **state)
{
    twins *self = *state;
    sp_contact *all = SP_NEW(&self->scenes[0]->build.arena, sp_contact, MAX_RESULTS);
    static const uint32_t zeros[6];
    for (int trial = 0; trial < 120; trial++) {
        sp_shape shape = random_shape(self, trial, 1.5f);
        const uint32_t capacity = (uint32_t)trial % 8 * 3;
        sp_contact few[21];
        uint32_t counts[2];
        assert_int_equal(sp_overlap(self->packs[0], &shape, NULL, all, MAX_RESULTS, &counts[0]),
                         SP_OK);
        sp_overlap(self->packs[0], &shape, NULL, few, capacity, &counts[1]);
        assert_int_equal(counts[1], counts[0]);
        for (uint32_t i = 0; i < counts[0]; i++) {
            assert_true(i == 0 || all[i - 1].depth >= all[i].depth);
            assert_memory_equal(all[i].reserved, zeros, sizeof all->reserved);
            assert_memory_equal(all[i].hit.reserved, zeros, sizeof all->hit.reserved);
        }
        if (capacity > 0 && counts[0] > 0)
            assert_true(few[0].depth == all[0].depth);
        /* A round shape's contact is deeper the nearer it is, until it is levelled. */
        for (uint32_t i = 0; shape.kind == SP_SHAPE_SPHERE && i < sp_min_u32(capacity, counts[0]);
             i++) {
            float distance = sp_v3_distance(few[i].hit.position, shape.center);
            uint32_t nearer = 0;
            for (uint32_t k = 0; k < counts[0]; k++)
                nearer += sp_v3_distance(all[k].hit.position, shape.center) < distance - 1e-5f;
            assert_true(nearer < capacity);
        }
    }
}

static void a_sphere_has_the_contacts_of_a_capsule_with_no_length(void **state)
{
    twins *self = *state;
    sp_contact *contacts = SP_NEW(&self->scenes[0]->build.arena, sp_contact, 2 * MAX_RESULTS);
    for (int trial = 0; trial < 200; trial++) {
        sp_shape shapes[2] = {random_shape(self, 0, 0.7f)};
        shapes[1] = sp_shape_capsule(shapes[0].center, shapes[0].center, shapes[0].radius);
        uint32_t counts[2];
        for (size_t i = 0; i < 2; i++)
            sp_overlap(self->packs[0], &shapes[i], NULL, contacts + i * MAX_RESULTS, MAX_RESULTS,
                       &counts[i]);
        assert_int_equal(counts[0], counts[1]);
        for (const sp_contact *a = contacts; a < contacts + counts[0]; a++) {
            const sp_contact *b = a + MAX_RESULTS;
            assert_int_equal(a->hit.triangle, b->hit.triangle);
            assert_int_equal(a->hit.back, b->hit.back);
            assert_true(fabsf(a->depth - b->depth) + fabsf(a->hit.u - b->hit.u) +
                            fabsf(a->hit.v - b->hit.v) + sp_v3_distance(a->normal, b->normal) +
                            sp_v3_distance(a->hit.position, b->hit.position) <
                        1e-5f);
        }
    }
}

static void boxes_list_every_touching_triangle_once(void **state)
{
    twins *self = *state;
    sp_arena *arena = &self->scenes[0]->build.arena;
    sp_triangle *listed = SP_NEW(arena, sp_triangle, MAX_RESULTS);
    sp_triangle_id *touching = SP_NEW(arena, sp_triangle_id, MAX_RESULTS);
    for (int trial = 0; trial < 40; trial++) {
        sp_vec3 center = test_random_point(&self->random, thicket);
        sp_box box = sp_box_grow((sp_box){center, center}, trial ? (float)trial / 10 : INFINITY);
        uint32_t count;
        uint32_t due;
        assert_int_equal(
            sp_collect_triangles(self->packs[0], box, NULL, listed, MAX_RESULTS, &count), SP_OK);
        assert_int_equal(sp_range_box(self->packs[0], box, NULL, touching, MAX_RESULTS, &due),
                         SP_OK);
        uint8_t times[INSTANCES][MAX_RESULTS] = {{0}};
        for (uint32_t i = 0; i < count; i++)
            assert_int_equal(times[listed[i].instance][listed[i].triangle]++, 0);
        for (uint32_t i = 0; i < due; i++)
            assert_int_equal(times[touching[i].instance][touching[i].triangle], 1);
    }
}

static int compare_pairs(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(sp_pair));
}

static void meshes_touch_in_the_same_pairs_once_each(void **state)
{
    twins *self = *state;
    enum { MAX_PAIRS = 100000 };
    for (int first = 0; first < 3; first++) {
        sp_pair *pairs[2];
        uint32_t counts[2];
        for (int i = 0; i < 2; i++) {
            pairs[i] = SP_NEW(&self->scenes[i]->build.arena, sp_pair, MAX_PAIRS);
            assert_int_equal(sp_mesh_pairs(self->packs[i], self->nodes[first],
                                           self->nodes[(first + 1) % 3], NULL, pairs[i], MAX_PAIRS,
                                           &counts[i]),
                             SP_OK);
            qsort(pairs[i], counts[i], sizeof(sp_pair), compare_pairs);
        }
        assert_true(counts[1] > 100);
        assert_int_equal(counts[0], counts[1]);
        assert_memory_equal(pairs[0], pairs[1], counts[0] * sizeof(sp_pair));
    }
}

typedef struct questions {
    uint8_t times[INSTANCES][MAX_RESULTS];
    uint32_t rarity; /* one triangle in so many is accepted */
} questions;

static bool accept_few_and_once(void *context, const sp_hit *hit)
{
    questions *asked = context;
    assert_int_equal(asked->times[hit->instance][hit->triangle]++, 0);
    return hit->triangle % asked->rarity == 1;
}

static sp_hit ask_with_filter(const sp_pack *pack, int kind, const sp_ray *ray,
                              const sp_shape *shape)
{
    questions asked = {.rarity = kind == 0 ? 7 : 997};
    sp_query_options options = sp_query_defaults();
    options.filter = accept_few_and_once;
    options.filter_context = &asked;
    sp_contact contact;
    sp_status status =
        kind == 0   ? sp_raycast(pack, ray, &options, &contact.hit)
        : kind == 1 ? sp_closest_point(pack, ray->origin, INFINITY, &options, &contact.hit)
                    : sp_sweep(pack, shape, sp_v3_scale(ray->direction, 8), &options, &contact);
    assert_int_equal(status, SP_OK);
    return contact.hit;
}

static void a_filter_is_asked_once_and_loses_nothing(void **state)
{
    twins *self = *state;
    for (int trial = 0; trial < 300; trial++) {
        sp_ray ray = random_ray(self);
        sp_shape shape = random_shape(self, trial / 3, 0.6f);
        sp_hit with = ask_with_filter(self->packs[0], trial % 3, &ray, &shape);
        sp_hit without = ask_with_filter(self->packs[1], trial % 3, &ray, &shape);
        assert_same_hit(&with, &without);
    }
}

static void verification_refuses_a_lost_or_misplaced_piece(void **state)
{
    twins *self = *state;
    sp_fault fault;
    sp_pack pack = *self->packs[0];
    pack.private_count[SP_SECTION_SBVH_PIECES]--;
    assert_false(sp_verify_collide(&pack, &fault));

    pack = *self->packs[0];
    sp_disk_sbvh_piece *pieces =
        sp_arena_copy(&self->scenes[0]->build.arena, SP_ARRAY(&pack, SBVH_PIECES),
                      SP_COUNT(&pack, SBVH_PIECES), sizeof *pieces);
    pack.private_data[SP_SECTION_SBVH_PIECES] = pieces;
    assert_true(sp_verify_collide(&pack, &fault));
    pieces[0].leaf--;
    assert_false(sp_verify_collide(&pack, &fault));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_find_the_same_hits_once_each),
        cmocka_unit_test(shapes_find_the_same_contacts_once_each),
        cmocka_unit_test(a_short_array_gets_the_same_count_and_the_deepest),
        cmocka_unit_test(a_sphere_has_the_contacts_of_a_capsule_with_no_length),
        cmocka_unit_test(boxes_list_every_touching_triangle_once),
        cmocka_unit_test(meshes_touch_in_the_same_pairs_once_each),
        cmocka_unit_test(a_filter_is_asked_once_and_loses_nothing),
        cmocka_unit_test(verification_refuses_a_lost_or_misplaced_piece),
    };
    return cmocka_run_group_tests(tests, make_twins, free_twins);
}
