/* Finds footings. Each lightmapped triangle, the *floor*, takes a cross-section of the opaque
 * triangles just above it, the *walls*; both may face any way. Rays then measure each wall's
 * thickness, and check that the floor goes on behind it and is seen on both sides.
 *
 * Most places where meshes meet need no cut, and get none. The baker moves samples out of a solid
 * that is several texels thick, and light gets round a post and over a kerb. */
#include "tools/scenec/unwrap/footings.h"

#include "tools/common/base/jobs.h"

#include <stdlib.h>

/* In texels. Lookups reach into a wall from each side by at most the diagonal of one. */
#define MAX_THICKNESS 2.9f

/* In texels. How far rays look for the backs that mark a place as hidden. */
#define MAX_SIGHT 256.0f

/* In texels. A narrower strip of floor behind a wall is an overlap that was not meant to show. */
#define MIN_FLOOR_BEYOND 0.25f

/* A wall must be this long, and half as high: in metres, but no fewer than one texel and no more
 * than 16. Where texels are wider than a door, less than one is enough. */
#define WALL_LENGTH 0.5f
#define MAX_WALL_TEXELS 16.0f
#define DOOR_LENGTH 2.0f
#define MIN_WALL_TEXELS 0.25f

/* It must also be this many times longer than it is thick, and thicken no faster than this from one
 * triangle to the next. */
#define MIN_SLENDERNESS 1.5f
#define MAX_TAPER 1.5f

/* The height of the cross-section: the lesser of these metres and texels. A wall that floats higher
 * really does let light under it. */
#define SECTION_METRES 0.01f
#define SECTION_TEXELS 0.1f

/* The same for how exactly a cut follows a wall that has no thickness. */
#define TOLERANCE_METRES 0.0005f
#define TOLERANCE_TEXELS 0.01f

/* A face within 20 degrees of the floor lies on it, rather than stands on it. */
#define MIN_WALL_SINE 0.34f

/* The two faces of a wall are within 25 degrees of parallel. */
#define OPPOSITE_COSINE 0.9f

/* A triangle that more walls cross is in a thicket, where cuts would cost more than they mend. A
 * large one may have more: one for each square of the shortest wall's length. */
#define MAX_WALLS 24.0f
#define MAX_FACES_PER_WALL 128.0f /* that are looked at in passing */

#define FLOORS_PER_JOB 512u

/* A footing, before it is known whether its wall is long enough. */
typedef struct candidate {
    sp_footing footing;
    uint32_t wall_instance, wall_group;
    float min_length;
    uint32_t order; /* in which it was found */
} candidate;

typedef struct floor_job {
    uint32_t instance, first, end;
    SP_LIST(candidate) found;
} floor_job;

typedef struct footing_finder {
    const sp_scene_index *index;
    const sp_sizing_field *field;
    SP_LIST(floor_job) jobs;
} footing_finder;

static float min_wall_length(float texel)
{
    return sp_clamp(WALL_LENGTH, sp_clamp(DOOR_LENGTH, MIN_WALL_TEXELS * texel, texel),
                    MAX_WALL_TEXELS * texel);
}

float sp_min_footing_area(const sp_sizing_field *field)
{
    float length = min_wall_length(1 / (field->uniform_density * field->scales[0]));
    return length * length / 2;
}

/* ---- One wall on one floor ---- */

static uint32_t group_of(const sp_placed_face *face)
{
    return face->instance->mesh->groups.of_triangle[face->triangle];
}

static bool is_same_surface(const sp_placed_face *a, const sp_placed_face *b)
{
    return a->instance == b->instance && group_of(a) == group_of(b);
}

typedef struct floor_face {
    sp_placed_face face;
    float texel, tolerance, height; /* metres; `height` is the cross-section's */
} floor_face;

/* Whether the floor's smoothing group lies within `depth` above or below `point`. */
static bool floor_reaches(const footing_finder *finder, const floor_face *floor, sp_vec3 point,
                          float depth)
{
    sp_vec3 down = sp_v3_negate(floor->face.normal);
    sp_wide_ray ray = {sp_v3_add_scaled(point, down, -depth), down, 2 * depth, floor->tolerance};
    sp_face_query query = sp_query_faces_along(finder->index, &ray);
    for (sp_placed_face face; sp_next_face(&query, &face);) {
        if (is_same_surface(&face, &floor->face) && sp_distance_to_face(&ray, &face) < INFINITY)
            return true;
    }
    return false;
}

/* Whether the floor at `point`, which has a wall behind it, lies in a place that is seen: one with
 * some room, and no backs. */
static bool is_in_the_open(const footing_finder *finder, const floor_face *floor, sp_vec3 point,
                           sp_vec3 away)
{
    static const float slopes[] = {8, 1, 0.125f};
    sp_vec3 origin = sp_v3_add_scaled(point, floor->face.normal, floor->height);
    /* Among two-sided faces, backs say nothing. */
    bool two_sided = sp_placed_face_flags(finder->index, &floor->face) & SP_DISK_TRAIT_TWO_SIDED;
    float sight = two_sided ? 0 : MAX_SIGHT * floor->texel;
    float room = 0;
    for (size_t i = 0; i < SP_LENGTH(slopes); i++) {
        sp_vec3 direction = sp_v3_normalize(sp_v3_add_scaled(away, floor->face.normal, slopes[i]));
        /* A short ray is far quicker, and in a crowded place it is enough. */
        sp_wide_ray ray = {origin, direction, min_wall_length(floor->texel), floor->tolerance};
        sp_face_hit hit = sp_first_opaque_face(finder->index, &ray);
        while (hit.distance == INFINITY && ray.reach < sight) {
            ray.reach = sp_min(8 * ray.reach, sight);
            hit = sp_first_opaque_face(finder->index, &ray);
        }
        if (hit.back && !hit.two_sided)
            return false;
        room = sp_max(room, hit.distance);
        if (two_sided && hit.distance == INFINITY)
            break;
    }
    return room >= min_wall_length(floor->texel);
}

/* Sets how far behind `foot` a wall's middle lies. False if it needs no cut there. */
static bool find_middle(const footing_finder *finder, const floor_face *floor,
                        const sp_placed_face *wall, sp_vec3 foot, sp_vec3 up_wall, float *middle)
{
    sp_vec3 along = sp_v3_cross(floor->face.normal, wall->normal);
    sp_vec3 inward = sp_v3_normalize(sp_v3_cross(floor->face.normal, along));
    sp_vec3 origin = sp_v3_add_scaled(sp_v3_add(foot, up_wall), inward, -floor->tolerance);
    sp_wide_ray ray = {origin, inward, MAX_THICKNESS * floor->texel, floor->tolerance};
    sp_face_hit exit = sp_first_opaque_face(finder->index, &ray);
    float depth = exit.back ? sp_max(exit.distance - floor->tolerance, 0) : 0;
    *middle = sp_v3_dot(exit.normal, wall->normal) < -OPPOSITE_COSINE ? depth / 2 : 0;

    sp_vec3 lean = sp_v3_scale(inward, sp_v3_dot(up_wall, inward));
    float clearance = 4 * floor->tolerance;
    float beyond = depth + MIN_FLOOR_BEYOND * floor->texel;
    return floor_reaches(finder, floor, sp_v3_add_scaled(foot, inward, beyond),
                         floor->height + beyond / 2) &&
           is_in_the_open(finder, floor,
                          sp_v3_add_scaled(sp_v3_add(foot, lean), inward, depth + clearance),
                          inward) &&
           is_in_the_open(finder, floor,
                          sp_v3_add_scaled(sp_v3_add(foot, lean), inward, -clearance),
                          sp_v3_negate(inward));
}

/* Where a wall passes the height of the cross-section. False if it does not. */
static bool cross_section(const floor_face *floor, const sp_placed_face *wall, sp_vec3 ends[2])
{
    float heights[3];
    for (int i = 0; i < 3; i++)
        heights[i] =
            sp_v3_dot(sp_v3_sub(wall->corners[i], floor->face.corners[0]), floor->face.normal) -
            floor->height;
    int count = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        if ((heights[i] > 0) != (heights[next] > 0))
            ends[count++] = sp_v3_lerp(wall->corners[i], wall->corners[next],
                                       heights[i] / (heights[i] - heights[next]));
    }
    return count == 2;
}

/* Clips a segment in the floor's plane to the floor. False if nothing is left, or if it runs along
 * the floor's outer border, where there is no other side. */
static bool clip_to_floor(const floor_face *floor, sp_vec3 ends[2])
{
    const sp_placed_face *face = &floor->face;
    uint8_t inner_edges = face->instance->mesh->groups.inner_edges[face->triangle];
    for (int i = 0; i < 3; i++) {
        sp_vec3 edge = sp_v3_sub(face->corners[(i + 1) % 3], face->corners[i]);
        sp_vec3 inward = sp_v3_normalize(sp_v3_cross(sp_triangle_cross(face->corners), edge));
        float depths[2];
        for (int k = 0; k < 2; k++)
            depths[k] = sp_v3_dot(sp_v3_sub(ends[k], face->corners[i]), inward) + floor->tolerance;
        if (sp_max(depths[0], depths[1]) <= (inner_edges >> i & 1 ? 0 : 2 * floor->tolerance))
            return false;
        if (sp_min(depths[0], depths[1]) < 0)
            ends[depths[1] < 0] = sp_v3_lerp(ends[0], ends[1], depths[0] / (depths[0] - depths[1]));
    }
    return sp_v3_distance(ends[0], ends[1]) > 2 * floor->tolerance;
}

/* Whether the wall's smoothing group is more than a kerb or a ledge. */
static bool is_tall(const floor_face *floor, const sp_placed_face *wall)
{
    const sp_smoothing_group *group = sp_static_group(wall->instance->mesh, wall->triangle);
    const sp_transform *transform = &wall->instance->transform;
    sp_vec3 center = sp_transform_point(transform, sp_box_center(group->bounds));
    float top = sp_v3_dot(sp_v3_sub(center, floor->face.corners[0]), floor->face.normal);
    for (int axis = 0; axis < 3; axis++)
        top += fabsf(sp_v3_dot(sp_transform_column(transform, axis), floor->face.normal)) *
               sp_v3_axis(sp_box_extent(group->bounds), axis) / 2;
    /* A turned box overstates the height of a long, low face; its area does not. */
    float stretch = sp_transform_stretch(transform);
    float width = group->area * stretch * stretch / sp_smoothing_group_size(group, transform);
    return sp_min(top, 2 * width) >= min_wall_length(floor->texel) / 2;
}

/* From where a wall meets the floor, up the wall to the height of the cross-section. */
static sp_vec3 climb_of(const floor_face *floor, const sp_placed_face *wall)
{
    sp_vec3 along = sp_v3_cross(floor->face.normal, wall->normal);
    return sp_v3_scale(sp_v3_cross(wall->normal, along), floor->height / sp_v3_dot(along, along));
}

/* Places the wall, and finds the segment along which it stands on the floor. */
static bool meets_floor(const floor_face *floor, sp_placed_face *wall, sp_vec3 ends[2])
{
    sp_static_corners(wall->instance, wall->triangle, wall->corners);
    if (!cross_section(floor, wall, ends))
        return false;
    sp_place_face(wall);
    if (sp_v3_length(sp_v3_cross(floor->face.normal, wall->normal)) < MIN_WALL_SINE)
        return false;
    for (int i = 0; i < 2; i++)
        ends[i] = sp_v3_sub(ends[i], climb_of(floor, wall));
    return clip_to_floor(floor, ends) && is_tall(floor, wall);
}

static bool find_footing(const footing_finder *finder, const floor_face *floor,
                         const sp_placed_face *wall, const sp_vec3 ends[2], sp_footing *footing)
{
    sp_vec3 along = sp_v3_cross(floor->face.normal, wall->normal);
    float sine = sp_v3_length(along);
    sp_vec3 up_wall = climb_of(floor, wall);
    /* Something thick may stand behind a part of a long wall. */
    static const float places[] = {0.5f, 0.15f, 0.85f};
    size_t place_count = sp_v3_distance(ends[0], ends[1]) > MAX_THICKNESS * floor->texel ? 3 : 1;
    for (size_t i = 0; i < place_count; i++) {
        float middle;
        if (!find_middle(finder, floor, wall, sp_v3_lerp(ends[0], ends[1], places[i]), up_wall,
                         &middle))
            continue;
        sp_vec3 shift = sp_v3_scale(sp_v3_cross(floor->face.normal, along), middle / sine);
        *footing = (sp_footing){
            .ends = {sp_v3_add(ends[0], shift), sp_v3_add(ends[1], shift)},
            .normal = wall->normal,
            .thickness = 2 * middle,
            .slack = sp_max(sp_min(middle * sine / 2, floor->texel / 4), floor->tolerance),
            .group = group_of(&floor->face)};
        return true;
    }
    return false;
}

/* ---- Every wall on every floor ---- */

/* A wall, and where it meets the floor. */
typedef struct section {
    sp_placed_face wall;
    sp_vec3 ends[2];
} section;

typedef SP_LIST(section) sections;

/* The tall walls that cross a floor; none if it is in a thicket. */
static sections find_sections(const footing_finder *finder, const floor_face *floor,
                              sp_arena *arena)
{
    float length = min_wall_length(floor->texel);
    float max_walls =
        MAX_WALLS + sp_v3_length(sp_triangle_cross(floor->face.corners)) / (2 * length * length);
    sections found = {0};
    size_t visit_count = 0;
    sp_box box = sp_box_grow(sp_triangle_box(floor->face.corners), floor->height / MIN_WALL_SINE);
    sp_face_query query = sp_query_faces(finder->index, box, sp_v3_splat(0));
    for (section next; sp_next_face(&query, &next.wall);) {
        if (!is_same_surface(&next.wall, &floor->face) &&
            sp_stops_light(sp_placed_face_flags(finder->index, &next.wall)) &&
            meets_floor(floor, &next.wall, next.ends))
            *SP_PUSH(arena, found) = next;
        if ((float)++visit_count > MAX_FACES_PER_WALL * max_walls || (float)found.count > max_walls)
            return (sections){0};
    }
    return found;
}

static void search_floor(const footing_finder *finder, const floor_face *floor, sp_arena *arena,
                         floor_job *job)
{
    sections found = find_sections(finder, floor, arena);
    for (size_t i = 0; i < found.count; i++) {
        const sp_placed_face *wall = &found.items[i].wall;
        candidate next = {.wall_instance = wall->instance->index,
                          .wall_group = group_of(wall),
                          .min_length = min_wall_length(floor->texel)};
        if (find_footing(finder, floor, wall, found.items[i].ends, &next.footing))
            *SP_PUSH(arena, job->found) = next;
    }
}

static void search_floors(void *context, size_t index, sp_worker *worker)
{
    const footing_finder *finder = context;
    const sp_sizing_field *field = finder->field;
    floor_job *job = &finder->jobs.items[index];
    const sp_static_instance *instance = &finder->index->scene->instances.items[job->instance];
    float stretch = sp_transform_stretch(&instance->transform);
    uint32_t grade = 0;
    for (uint32_t i = job->first; i < job->end; i++) {
        const sp_disk_traits *traits = sp_static_traits(finder->index->scene, instance->mesh, i);
        float area = sp_static_group(instance->mesh, i)->area * stretch * stretch;
        if (!sp_wants_lightmap(traits) || area < finder->index->min_group_area)
            continue;
        floor_face floor = {.face = {.instance = instance, .triangle = i}};
        sp_place_face(&floor.face);
        sp_box box = sp_triangle_box(floor.face.corners);
        grade = sp_sizing_grade(field, box, grade);
        floor.texel = 1 / (field->uniform_density * field->scales[grade] * traits->lightmap_scale);
        floor.tolerance =
            sp_max(sp_min(TOLERANCE_METRES, TOLERANCE_TEXELS * floor.texel), sp_rounding_near(box));
        floor.height =
            sp_max(sp_min(SECTION_METRES, SECTION_TEXELS * floor.texel), 4 * floor.tolerance);
        search_floor(finder, &floor, &worker->scratch, job);
    }
    job->found.items =
        sp_arena_copy(&worker->results, job->found.items, job->found.count, sizeof(candidate));
}

static int compare_walls(const candidate *a, const candidate *b)
{
    if (a->footing.group != b->footing.group)
        return SP_COMPARE(a->footing.group, b->footing.group);
    if (a->wall_instance != b->wall_instance)
        return SP_COMPARE(a->wall_instance, b->wall_instance);
    return SP_COMPARE(a->wall_group, b->wall_group);
}

static int compare_candidates(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    int sign = compare_walls(a, b);
    if (sign == 0)
        sign = SP_COMPARE(a->footing.thickness, b->footing.thickness);
    return sign != 0 ? sign : SP_COMPARE(a->order, b->order);
}

/* Whether two candidates that follow each other in that order are parts of one wall. The end of
 * another wall may be flush with its face, and is far thicker. */
static bool continues_wall(const candidate *a, const candidate *b)
{
    return compare_walls(a, b) == 0 &&
           b->footing.thickness <= MAX_TAPER * a->footing.thickness + 2 * a->footing.slack;
}

/* A wall's length is taken along its middle, so that of a pipe is next to nothing. */
static sp_footings keep_long_walls(sp_arena *arena, candidate *candidates, size_t count)
{
    sp_footings kept = {0};
    if (count > 0)
        qsort(candidates, count, sizeof *candidates, compare_candidates);
    for (size_t first = 0, end = 0; first < count; first = end) {
        sp_box bounds = sp_box_empty();
        float length = 0;
        do {
            const sp_vec3 *ends = candidates[end++].footing.ends;
            bounds = sp_box_add_point(sp_box_add_point(bounds, ends[0]), ends[1]);
            length += sp_v3_distance(ends[0], ends[1]);
        } while (end < count && continues_wall(&candidates[end - 1], &candidates[end]));
        length = sp_min(length, sp_v3_length(sp_box_extent(bounds)));
        for (size_t i = first; i < end; i++) {
            candidates[i].footing.worth =
                length / (candidates[i].min_length * (float)(end - first));
            if (length >=
                sp_max(candidates[i].min_length, MIN_SLENDERNESS * candidates[i].footing.thickness))
                *SP_PUSH(arena, kept) = candidates[i].footing;
        }
    }
    return kept;
}

sp_footings *sp_footings_find(sp_build *build, const sp_scene_index *index,
                              const sp_sizing_field *field)
{
    sp_arena *scratch = &build->scratch;
    const sp_static_scene *scene = index->scene;
    footing_finder finder = {.index = index, .field = field};
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const sp_static_instance *instance = &scene->instances.items[i];
        uint32_t count = instance->cuttable ? instance->mesh->geometry.triangle_count : 0;
        for (uint32_t first = 0; first < count; first += FLOORS_PER_JOB)
            *SP_PUSH(scratch, finder.jobs) = (floor_job){
                .instance = i, .first = first, .end = sp_min_u32(first + FLOORS_PER_JOB, count)};
    }
    sp_jobs_run(build, "finding footings", finder.jobs.count, search_floors, &finder, scratch);

    sp_footings *lists = SP_NEW(scratch, sp_footings, scene->instances.count);
    for (size_t next = 0; next < finder.jobs.count;) {
        uint32_t instance = finder.jobs.items[next].instance;
        SP_LIST(candidate) all = {0};
        for (; next < finder.jobs.count && finder.jobs.items[next].instance == instance; next++) {
            for (size_t i = 0; i < finder.jobs.items[next].found.count; i++) {
                candidate *added = SP_PUSH(scratch, all);
                *added = finder.jobs.items[next].found.items[i];
                added->order = (uint32_t)all.count;
            }
        }
        lists[instance] = keep_long_walls(scratch, all.items, all.count);
    }
    return lists;
}
