/* Rays, against exhaustive search and across the vector paths. */
#include "runtime/core/base/triangle.h"
#include "runtime/core/scene/state.h"
#include "scenepack/spatial.h"
#include "tests/support/jumble.h"

#define MAX_HITS 64

static const uint32_t paths[] = {UINT32_MAX, SP_FEATURE_SIMD4, 0};

static sp_pack on_path(const sp_pack *pack, size_t path)
{
    sp_pack copy = *pack;
    copy.private_features &= paths[path];
    return copy;
}

/* A quarter run along an axis, and a quarter have a short range. */
static sp_ray random_ray(const test_jumble *jumble, uint64_t *random)
{
    sp_ray ray = {.origin = test_random_point(random, jumble->bounds), .max_distance = INFINITY};
    ray.direction = test_random_direction(random);
    uint32_t kind = test_random(random) % 12;
    if (kind < 3)
        ray.direction = (sp_vec3[]){{1, 0, 0}, {-0.0f, -1, 0}, {0, -0.0f, 1}}[kind];
    if (kind >= 9) {
        ray.min_distance = test_random_between(random, 0, 2);
        ray.max_distance = test_random_between(random, 2, 5);
    }
    return ray;
}

/* Where the ray crosses a triangle's plane, and how far inside the triangle and the range. */
typedef struct crossing {
    double distance, inside, slant;
} crossing;

static crossing cross_plane(const sp_ray *ray, const sp_vec3 corners[3])
{
    sp_dtriangle facet;
    sp_dtriangle_make(corners, ray->origin, &facet);
    double pace = sp_dv3_dot(facet.normal, sp_dv3_from_v3(ray->direction));
    crossing found = {sp_dv3_dot(facet.normal, facet.corners[0]) / pace, -INFINITY, fabs(pace)};
    if (!isfinite(found.distance))
        return found;
    sp_dvec3 point = sp_dv3_scale(sp_dv3_from_v3(ray->direction), found.distance);
    found.inside = fmin(found.distance - ray->min_distance, ray->max_distance - found.distance);
    for (int i = 0; i < 3; i++) {
        sp_dvec3 inward = sp_dv3_normalize(sp_dv3_cross(facet.normal, facet.edges[i]));
        found.inside = fmin(found.inside, sp_dv3_dot(sp_dv3_sub(point, facet.corners[i]), inward));
    }
    return found;
}

static void assert_hit_is_true(const test_jumble *jumble, const sp_ray *ray, const sp_hit *hit)
{
    const sp_triangle *triangle = test_jumble_find(jumble, hit);
    crossing found = cross_plane(ray, triangle->corners);
    assert_true(triangle->traits & SP_TRAIT_COLLIDE);
    assert_true(found.inside * found.slant >= -jumble->tolerance);
    assert_true(fabs(found.distance - hit->distance) * found.slant <= jumble->tolerance);
    assert_true(sp_v3_dot(hit->normal, sp_triangle_normal(triangle->corners)) > 0.999f);
    assert_int_equal(hit->back, sp_v3_dot(hit->normal, ray->direction) > 0);

    /* The list turns a mirrored triangle round, which swaps the weights. */
    sp_vec3 sides[2] = {sp_v3_sub(triangle->corners[1], triangle->corners[0]),
                        sp_v3_sub(triangle->corners[2], triangle->corners[0])};
    sp_triangle got;
    sp_triangle_id id = {hit->instance, hit->triangle};
    assert_int_equal(sp_triangle_get(jumble->pack, jumble->options.state, id, &got), SP_OK);
    bool mirrored = got.mirrored;
    sp_vec3 weighed = sp_v3_add_scaled(triangle->corners[0], sides[mirrored], hit->u);
    weighed = sp_v3_add_scaled(weighed, sides[!mirrored], hit->v);
    assert_true(sp_v3_distance(weighed, hit->position) <= jumble->tolerance);
}

static void check_against_search(const test_jumble *jumble, uint64_t *random)
{
    uint32_t total = 0;
    for (int trial = 0; trial < 1000; trial++) {
        sp_ray ray = random_ray(jumble, random);
        sp_hit hits[MAX_HITS];
        uint32_t count;
        assert_int_equal(
            sp_raycast_all(jumble->pack, &ray, &jumble->options, hits, MAX_HITS, &count), SP_OK);
        for (uint32_t i = 0; i < count; i++) {
            assert_hit_is_true(jumble, &ray, &hits[i]);
            assert_true(i == 0 || hits[i - 1].distance <= hits[i].distance);
        }
        for (const sp_triangle *t = jumble->triangles; t < jumble->triangles + jumble->count; t++) {
            crossing found = cross_plane(&ray, t->corners);
            uint32_t listed = 0;
            for (uint32_t i = 0; i < count; i++)
                listed += hits[i].instance == t->instance && hits[i].triangle == t->triangle;
            bool due =
                (t->traits & SP_TRAIT_COLLIDE) && found.inside * found.slant > jumble->tolerance;
            assert_in_range(listed, due, 1);
        }
        total += count;
    }
    assert_true(total > 300);
}

static void all_hits_are_those_of_an_exhaustive_search(void **state)
{
    (void)state;
    test_on_jumble(check_against_search);
}

static void check_queries_agree(const test_jumble *jumble, uint64_t *random)
{
    for (int trial = 0; trial < 3000; trial++) {
        sp_ray ray = random_ray(jumble, random);
        sp_hit hits[MAX_HITS];
        uint32_t count;
        sp_raycast_all(jumble->pack, &ray, &jumble->options, hits, MAX_HITS, &count);
        for (size_t path = 0; path < SP_LENGTH(paths); path++) {
            sp_pack pack = on_path(jumble->pack, path);
            sp_hit few[2];
            uint32_t needed;
            assert_int_equal(sp_raycast_all(&pack, &ray, &jumble->options, few, 2, &needed),
                             count > 2 ? SP_ERR_FULL : SP_OK);
            assert_int_equal(needed, count);
            assert_memory_equal(few, hits, sp_min_u32(count, 2) * sizeof *few);

            bool blocked;
            assert_int_equal(sp_raycast_any(&pack, &ray, &jumble->options, &blocked), SP_OK);
            assert_int_equal(blocked, count > 0);
            sp_hit nearest;
            assert_int_equal(sp_raycast(&pack, &ray, &jumble->options, &nearest), SP_OK);
            if (count > 0)
                assert_memory_equal(&nearest, hits, sizeof nearest);
            else
                assert_int_equal(nearest.triangle, SP_NONE);
        }
    }
}

static void closest_any_and_all_agree_to_the_bit_on_every_path(void **state)
{
    (void)state;
    test_on_jumble(check_queries_agree);
}

static bool has_even_triangle(void *context, const sp_hit *hit)
{
    (void)context;
    return hit->triangle % 2 == 0;
}

/* Each option, then what it should let through. */
static bool vary_options(int variant, sp_query_options *options, const sp_hit *hit)
{
    switch (variant) {
    case 0:
        options->traits = SP_TRAIT_COLLIDE | SP_TRAIT_SHADOW;
        return (hit->traits & SP_TRAIT_COLLIDE) && (hit->traits & SP_TRAIT_SHADOW);
    case 1:
        options->skip_traits = SP_TRAIT_COLLIDE;
        return !(hit->traits & SP_TRAIT_COLLIDE);
    case 2:
        options->layers = 6;
        return strcmp(hit->surface, "gravel") == 0;
    case 3:
        options->skip_instance = 0;
        return hit->instance != 0;
    case 4:
        options->flags = SP_QUERY_SKIP_FRONTS;
        return hit->back;
    case 5:
        options->flags = SP_QUERY_SKIP_BACKS | SP_QUERY_BRIEF;
        return !hit->back;
    case 6:
        options->flags = SP_QUERY_AS_DRAWN;
        return !hit->back || (hit->traits & SP_TRAIT_TWO_SIDED);
    default:
        options->filter = has_even_triangle;
        return hit->triangle % 2 == 0;
    }
}

static void check_options(const test_jumble *jumble, uint64_t *random)
{
    for (int trial = 0; trial < 4000; trial++) {
        sp_ray ray = random_ray(jumble, random);
        sp_query_options options = jumble->options;
        options.traits = 0;
        sp_hit hits[MAX_HITS];
        uint32_t count;
        sp_raycast_all(jumble->pack, &ray, &options, hits, MAX_HITS, &count);
        uint32_t first = 0;
        while (first < count && !vary_options(trial % 8, &options, &hits[first]))
            first++;
        sp_hit hit;
        bool blocked;
        assert_int_equal(sp_raycast(jumble->pack, &ray, &options, &hit), SP_OK);
        assert_int_equal(sp_raycast_any(jumble->pack, &ray, &options, &blocked), SP_OK);
        assert_int_equal(blocked, first < count);
        if (blocked)
            assert_memory_equal(&hit, &hits[first], offsetof(sp_hit, reserved_bytes));
        else
            assert_int_equal(hit.triangle, SP_NONE);
    }
}

static void options_pass_over_exactly_what_they_say(void **state)
{
    (void)state;
    test_on_jumble(check_options);
}

static void assert_no_ray_escapes(const sp_pack *pack, sp_vec3 origin)
{
    for (uint32_t i = 0; i < 6 * SP_COUNT(pack, TRIANGLES); i++) {
        sp_vec3 corners[3] = {{0}};
        assert_true(sp_pack_triangle_corners(pack, i / 6, corners));
        sp_vec3 target = sp_v3_lerp(corners[i % 3], corners[(i + 1) % 3], i % 6 < 3 ? 0 : 0.5f);
        sp_ray ray = {origin, sp_v3_sub(target, origin), INFINITY, 0};
        sp_hit hit;
        assert_int_equal(sp_raycast(pack, &ray, NULL, &hit), SP_OK);
        assert_int_not_equal(hit.triangle, SP_NONE);
    }
}

static void no_ray_escapes_at_a_corner_or_an_edge(void **state)
{
    (void)state;
    const float radii[] = {0.001f, 1, 3000};
    for (size_t i = 0; i < SP_LENGTH(radii); i++) {
        test_scene *scene = test_scene_new();
        sp_vec3 center = sp_v3_scale(sp_v3(0.3f, 0, -0.2f), radii[i]);
        test_add_node(scene, "Ball", SP_NONE, test_add_ball(scene, center, radii[i], 8, 0), NULL);
        const sp_pack *compiled = test_scene_compile(scene);
        for (size_t path = 0; path < SP_LENGTH(paths); path++) {
            sp_pack pack = on_path(compiled, path);
            assert_no_ray_escapes(&pack, center);
            assert_no_ray_escapes(&pack, sp_v3_scale(sp_v3(0.9f, 0.4f, 0.1f), radii[i]));
        }
        test_scene_free(scene);
    }
}

static void a_segment_ends_where_it_says_and_bad_rays_are_refused(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    test_add_node(scene, "Floor", SP_NONE, test_add_ground(scene, 4, 2, NULL, 0), NULL);
    const sp_pack *pack = test_scene_compile(scene);
    const float ends[] = {3, 0.001f, 0, -1};
    for (size_t i = 0; i < SP_LENGTH(ends); i++) {
        sp_ray ray = sp_ray_between(sp_v3(1, 3, 1), sp_v3(1, ends[i], 1));
        sp_hit hit;
        assert_int_equal(sp_raycast(pack, &ray, NULL, &hit), SP_OK);
        assert_true(ends[i] > 0 ? hit.triangle == SP_NONE : hit.distance == 3);
    }

    const sp_ray good = {{1, 3, 1}, {0, -1, 0}, 10, 0};
    const sp_ray bad[] = {{{NAN, 0, 0}, good.direction, 10, 0},
                          {good.origin, {0, 0, 0}, 10, 0},
                          {good.origin, {0, -INFINITY, 0}, 10, 0},
                          {good.origin, good.direction, NAN, 0},
                          {good.origin, good.direction, 10, -1}};
    sp_hit hit;
    for (size_t i = 0; i < SP_LENGTH(bad); i++) {
        assert_int_equal(sp_raycast(pack, &bad[i], NULL, &hit), SP_ERR_ARGUMENT);
        assert_int_equal(hit.triangle, SP_NONE);
    }
    assert_int_equal(sp_raycast(pack, &good, &(sp_query_options){0}, &hit), SP_ERR_ARGUMENT);
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_hits_are_those_of_an_exhaustive_search),
        cmocka_unit_test(closest_any_and_all_agree_to_the_bit_on_every_path),
        cmocka_unit_test(options_pass_over_exactly_what_they_say),
        cmocka_unit_test(no_ray_escapes_at_a_corner_or_an_edge),
        cmocka_unit_test(a_segment_ends_where_it_says_and_bad_rays_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
