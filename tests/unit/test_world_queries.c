/* A world's queries against exhaustive search, and against one pack of the same triangles. */
#include "tests/support/crowd.h"

#include "runtime/core/base/triangle.h"
#include "runtime/core/spatial/separating_axes.h"

#define TOLERANCE 2e-4f /* metres */

enum { ROUNDS = 300, ROOM = 4096 };

static int make_crowd(void **state)
{
    static test_crowd crowd;
    crowd = test_crowd_new(7);
    *state = &crowd;
    return 0;
}

static int free_crowd(void **state)
{
    test_scene_free(((test_crowd *)*state)->scene);
    return 0;
}

static bool is_same_id(sp_placement_id a, sp_placement_id b)
{
    return a.index == b.index && a.generation == b.generation;
}

static const sp_triangle *find_listed(const test_crowd *crowd, sp_placement_id placement,
                                      uint32_t instance, uint32_t triangle)
{
    for (size_t i = 0; i < crowd->triangles.count; i++) {
        const sp_triangle *listed = &crowd->triangles.items[i];
        if (is_same_id(listed->placement, placement) && listed->instance == instance &&
            listed->triangle == triangle)
            return listed;
    }
    fail_msg("no triangle %u of instance %u of placement %u", triangle, instance, placement.index);
    return crowd->triangles.items;
}

static float distance_to(const sp_triangle *triangle, sp_vec3 point)
{
    return sp_v3_distance(point, sp_triangle_closest(triangle->corners, point, NULL));
}

/* The hit lies on the triangle that it names, and has its normal. */
static void check_hit(const test_crowd *crowd, const sp_hit *hit)
{
    const sp_triangle *listed = find_listed(crowd, hit->placement, hit->instance, hit->triangle);
    assert_int_equal(hit->node, listed->node);
    assert_true(distance_to(listed, hit->position) < TOLERANCE);
    assert_true(sp_v3_dot(hit->normal, sp_triangle_normal(listed->corners)) > 0.9999f);
}

/* Where the ray crosses a triangle that is grown by `margin` of its size, or infinity. */
static float cross_triangle(const sp_ray *ray, const sp_vec3 corners[3], float margin)
{
    sp_vec3 ab = sp_v3_sub(corners[1], corners[0]);
    sp_vec3 ac = sp_v3_sub(corners[2], corners[0]);
    sp_vec3 from = sp_v3_sub(ray->origin, corners[0]);
    float volume = sp_v3_dot(ab, sp_v3_cross(ray->direction, ac));
    float u = sp_v3_dot(from, sp_v3_cross(ray->direction, ac)) / volume;
    float v = sp_v3_dot(ray->direction, sp_v3_cross(from, ab)) / volume;
    float t = sp_v3_dot(ac, sp_v3_cross(from, ab)) / volume;
    return u >= -margin && v >= -margin && u + v <= 1 + margin && t >= 0 ? t : INFINITY;
}

static bool names_a_live_placement(void *context, const sp_hit *hit)
{
    check_hit(context, hit);
    return true;
}

static void rays_meet_what_exhaustive_search_does(void **state)
{
    test_crowd *crowd = *state;
    uint64_t random = 1;
    static sp_ray rays[ROUNDS];
    static sp_hit hits[ROUNDS];
    static sp_hit all[ROOM];
    bool blocked[ROUNDS];
    for (uint32_t i = 0; i < ROUNDS; i++) {
        rays[i] = (sp_ray){.origin = test_random_point(&random, crowd->bounds)};
        rays[i].direction = test_random_direction(&random);
        rays[i].max_distance = INFINITY;
    }
    sp_query_options filtered = sp_query_defaults();
    filtered.filter = names_a_live_placement;
    filtered.filter_context = crowd;
    assert_int_equal(sp_world_raycast_batch(crowd->world, rays, ROUNDS, NULL, hits), SP_OK);
    assert_int_equal(sp_world_raycast_any_batch(crowd->world, rays, ROUNDS, &filtered, blocked),
                     SP_OK);
    uint32_t hit_count = 0;
    for (uint32_t i = 0; i < ROUNDS; i++) {
        float surely = INFINITY;
        uint32_t least = 0;
        uint32_t most = 0;
        for (size_t k = 0; k < crowd->triangles.count; k++) {
            float t = cross_triangle(&rays[i], crowd->triangles.items[k].corners, -1e-3f);
            surely = sp_min(surely, t);
            least += t < INFINITY;
            most += cross_triangle(&rays[i], crowd->triangles.items[k].corners, 1e-3f) < INFINITY;
        }
        uint32_t count;
        assert_int_equal(sp_world_raycast_all(crowd->world, &rays[i], NULL, all, ROOM, &count),
                         SP_OK);
        assert_in_range(count, least, most);
        assert_int_equal(blocked[i], count > 0);
        assert_int_equal(hits[i].triangle != SP_NONE, count > 0);
        if (count == 0)
            continue;
        hit_count++;
        check_hit(crowd, &hits[i]);
        assert_true(hits[i].distance <= surely + TOLERANCE);
        assert_true(hits[i].distance == all[0].distance);
        assert_int_equal(hits[i].back, sp_v3_dot(hits[i].normal, rays[i].direction) > 0);
    }
    assert_true(hit_count > ROUNDS / 10);
}

static void closest_points_are_those_of_exhaustive_search(void **state)
{
    const test_crowd *crowd = *state;
    uint64_t random = 2;
    for (uint32_t i = 0; i < ROUNDS; i++) {
        sp_vec3 point = test_random_point(&random, sp_box_grow(crowd->bounds, 5));
        float nearest = INFINITY;
        for (size_t k = 0; k < crowd->triangles.count; k++)
            nearest = sp_min(nearest, distance_to(&crowd->triangles.items[k], point));
        sp_hit hit;
        assert_int_equal(sp_world_closest_point(crowd->world, point, INFINITY, NULL, &hit), SP_OK);
        assert_float_equal(hit.distance, nearest, TOLERANCE);
        check_hit(crowd, &hit);
    }
}

static void ranges_list_what_exhaustive_search_does(void **state)
{
    const test_crowd *crowd = *state;
    uint64_t random = 3;
    static sp_triangle found[ROOM];
    uint32_t total = 0;
    for (uint32_t i = 0; i < ROUNDS / 3; i++) {
        sp_vec3 center = test_random_point(&random, crowd->bounds);
        float radius = test_random_between(&random, 0.5f, 3);
        sp_box box = sp_box_grow((sp_box){center, center}, radius);
        uint32_t bounds[2] = {0};
        for (size_t k = 0; k < 2 * crowd->triangles.count; k++) {
            const sp_triangle *triangle = &crowd->triangles.items[k / 2];
            float margin = k % 2 ? TOLERANCE : -TOLERANCE;
            bounds[k % 2] +=
                i % 2 ? distance_to(triangle, center) <= radius + margin
                      : sp_triangle_touches_box(triangle->corners, sp_box_grow(box, margin));
        }
        uint32_t count;
        assert_int_equal(
            i % 2 ? sp_world_range_sphere(crowd->world, center, radius, NULL, found, ROOM, &count)
                  : sp_world_range_box(crowd->world, box, NULL, found, ROOM, &count),
            SP_OK);
        assert_in_range(count, bounds[0], bounds[1]);
        total += count;
        for (const sp_triangle *t = found; t < found + count; t++) {
            const sp_triangle *listed = find_listed(crowd, t->placement, t->instance, t->triangle);
            sp_triangle got;
            assert_int_equal(sp_world_triangle_get(crowd->world, t->placement,
                                                   (sp_triangle_id){t->instance, t->triangle},
                                                   &got),
                             SP_OK);
            assert_int_equal(got.mirrored, t->mirrored);
            for (int k = 0; k < 3; k++) {
                assert_true(sp_v3_distance(t->corners[k], listed->corners[k]) < TOLERANCE);
                assert_true(sp_v3_distance(got.corners[k], listed->corners[k]) < TOLERANCE);
            }
        }
    }
    assert_true(total > ROUNDS);
}

static sp_shape random_shape(uint64_t *random, sp_box within)
{
    sp_transform place = test_random_transform(random, within);
    sp_vec3 center = sp_transform_column(&place, 3);
    switch (test_random(random) % 3) {
    case 0:
        return sp_shape_sphere(center, test_random_between(random, 0.1f, 2));
    case 1:
        return sp_shape_capsule(center, sp_v3_add(center, test_random_direction(random)), 0.5f);
    default:
        return sp_shape_box((sp_box){sp_v3_splat(-0.5f), sp_v3_splat(0.5f)}, &place);
    }
}

static void shapes_meet_what_they_do_in_one_pack_of_the_same_triangles(void **state)
{
    const test_crowd *crowd = *state;
    test_scene *flat = test_scene_new();
    sp_vec3 *corners = SP_NEW(&flat->build.arena, sp_vec3, 3 * crowd->triangles.count);
    for (size_t i = 0; i < crowd->triangles.count; i++)
        memcpy(&corners[3 * i], crowd->triangles.items[i].corners, 3 * sizeof *corners);
    test_add_node(flat, "All", SP_NONE, test_add_mesh(flat, corners, crowd->triangles.count, 0),
                  NULL);
    const sp_pack *pack = test_scene_compile(flat);

    uint64_t random = 4;
    uint32_t overlaps = 0;
    for (uint32_t i = 0; i < ROUNDS; i++) {
        sp_shape shape = random_shape(&random, crowd->bounds);
        sp_vec3 move = sp_v3_scale(test_random_direction(&random), 10);
        sp_contact got;
        sp_contact wanted;
        assert_int_equal(sp_world_sweep(crowd->world, &shape, move, NULL, &got), SP_OK);
        assert_int_equal(sp_sweep(pack, &shape, move, NULL, &wanted), SP_OK);
        assert_float_equal(got.fraction, wanted.fraction, TOLERANCE);
        assert_float_equal(got.depth, wanted.depth, TOLERANCE);
        if (got.hit.triangle != SP_NONE)
            check_hit(crowd, &got.hit);

        uint32_t counts[2];
        sp_world_overlap(crowd->world, &shape, NULL, &got, 1, &counts[0]);
        sp_overlap(pack, &shape, NULL, &wanted, 1, &counts[1]);
        assert_int_equal(counts[0], counts[1]);
        if (counts[0] == 0)
            continue;
        overlaps++;
        assert_float_equal(got.depth, wanted.depth, TOLERANCE);
        check_hit(crowd, &got.hit);
    }
    assert_true(overlaps > ROUNDS / 20);
    test_scene_free(flat);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_meet_what_exhaustive_search_does),
        cmocka_unit_test(closest_points_are_those_of_exhaustive_search),
        cmocka_unit_test(ranges_list_what_exhaustive_search_does),
        cmocka_unit_test(shapes_meet_what_they_do_in_one_pack_of_the_same_triangles),
    };
    return cmocka_run_group_tests(tests, make_crowd, free_crowd);
}
