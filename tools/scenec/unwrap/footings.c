/* Finds footings: tries each floor against the walls that cross it, and keeps the long walls.
 *
 * Most places where meshes meet need no cut, and get none. The baker moves samples out of a solid
 * that is several texels thick, and light gets round a post and over a kerb. */
#include "tools/scenec/unwrap/footings.h"

#include "tools/common/base/jobs.h"
#include "tools/common/base/sort.h"
#include "tools/scenec/unwrap/wall_section.h"

#include <stdlib.h>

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

/* A triangle that more walls cross is in a thicket, where cuts would cost more than they mend. A
 * large one may have more: one for each square of the shortest wall's length. */
#define MAX_WALLS 24.0f
#define MAX_FACES_PER_WALL 128.0f /* that are looked at in passing */

/* In square metres. A smaller cut-out is more likely a plant. */
#define MIN_CUT_OUT_WALL_AREA 4.0f

/* In metres. A steep wall that is this high and this long may bound a room. Left uncut, it would
 * have that room's darkness at both feet, so it is worth this many times more. */
#define ROOM_WALL_SIZE 2.0f
#define ROOM_WALL_COSINE 0.3f
#define ROOM_WALL_GAIN 8.0f

#define MIN_LEVEL_COSINE 0.7f /* of the slope of a surface that walls are built on */

#define FLOORS_PER_JOB 512u

/* A footing, before it is known whether its wall is long enough. */
typedef struct candidate {
    sp_footing footing;
    uint32_t wall_instance, wall_group;
    float min_length;
    bool is_high;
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

float sp_min_footing_area(const sp_sizing_field *field)
{
    float length = sp_min_wall_length(1 / (field->uniform_density * field->scales[0]));
    return length * length / 2;
}

/* A wall, and where it meets the floor. */
typedef struct section {
    sp_placed_face wall;
    sp_vec3 ends[2];
} section;

typedef SP_LIST(section) sections;

/* A large cut-out may be a wall with windows. If it is a net, the baker stitches the cut. */
static bool may_be_wall(const sp_scene_index *index, const sp_placed_face *face)
{
    uint32_t flags = sp_placed_face_flags(index, face);
    if (!(flags & SP_DISK_TRAIT_CUT_OUT))
        return sp_stops_light(flags);
    float stretch = sp_transform_stretch(&face->instance->transform);
    return sp_stops_light(flags & ~SP_DISK_TRAIT_CUT_OUT) &&
           sp_static_group(face->instance->mesh, face->triangle)->area * stretch * stretch >=
               MIN_CUT_OUT_WALL_AREA;
}

/* The tall walls that cross a floor; none if it is in a thicket. */
static sections find_sections(const footing_finder *finder, const sp_floor_face *floor,
                              sp_arena *arena)
{
    float length = sp_min_wall_length(floor->texel);
    float max_walls =
        MAX_WALLS + sp_v3_length(sp_triangle_cross(floor->face.corners)) / (2 * length * length);
    sections found = {0};
    size_t visit_count = 0;
    sp_box box =
        sp_box_grow(sp_triangle_box(floor->face.corners), floor->height / SP_MIN_WALL_SINE);
    sp_face_query query = sp_query_faces(finder->index, box, sp_v3_splat(0));
    for (section next; sp_next_face(&query, &next.wall);) {
        if (!sp_is_same_surface(&next.wall, &floor->face) &&
            may_be_wall(finder->index, &next.wall) &&
            sp_wall_meets_floor(floor, &next.wall, next.ends))
            *SP_PUSH(arena, found) = next;
        if ((float)++visit_count > MAX_FACES_PER_WALL * max_walls || (float)found.count > max_walls)
            return (sections){0};
    }
    return found;
}

/* Whether a wall rises from the floor's other side too, and so was found from there. */
static bool passes_through(const sp_floor_face *floor, const sp_placed_face *wall)
{
    for (int i = 0; i < 3; i++) {
        if (sp_v3_dot(sp_v3_sub(floor->face.corners[0], wall->corners[i]), floor->face.normal) >
            floor->height)
            return true;
    }
    return false;
}

static void search_floor(const footing_finder *finder, const sp_floor_face *floor, bool is_back,
                         sp_arena *arena, floor_job *job)
{
    sections found = find_sections(finder, floor, arena);
    for (size_t i = 0; i < found.count; i++) {
        const sp_placed_face *wall = &found.items[i].wall;
        if (is_back && passes_through(floor, wall))
            continue;
        candidate next = {.wall_instance = wall->instance->index,
                          .wall_group = sp_group_of_face(wall),
                          .min_length = sp_min_wall_length(floor->texel)};
        bool is_own = wall->instance == floor->face.instance;
        bool is_underfoot =
            !is_own && floor->face.instance->is_sole && floor->face.normal.y > MIN_LEVEL_COSINE;
        if ((!is_own && !is_underfoot && !floor->face.instance->cuttable) ||
            !sp_footing_of_wall(finder->index, floor, wall, found.items[i].ends, &next.footing))
            continue;
        next.footing.is_own = is_own;
        next.footing.is_underfoot = is_underfoot;
        next.is_high = fabsf(sp_v3_dot(wall->normal, floor->face.normal)) < ROOM_WALL_COSINE &&
                       sp_wall_height(floor, wall) >= ROOM_WALL_SIZE;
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
        sp_floor_face floor = {.face = {.instance = instance, .triangle = i}};
        sp_place_face(&floor.face);
        sp_box box = sp_triangle_box(floor.face.corners);
        grade = sp_sizing_grade(field, box, grade);
        floor.texel = 1 / (field->uniform_density * field->scales[grade] * traits->lightmap_scale);
        floor.tolerance =
            sp_max(sp_min(TOLERANCE_METRES, TOLERANCE_TEXELS * floor.texel), sp_rounding_near(box));
        floor.height =
            sp_max(sp_min(SECTION_METRES, SECTION_TEXELS * floor.texel), 4 * floor.tolerance);
        search_floor(finder, &floor, false, &worker->scratch, job);
        floor.face.normal = sp_v3_negate(floor.face.normal);
        if (traits->flags & SP_DISK_TRAIT_TWO_SIDED)
            search_floor(finder, &floor, true, &worker->scratch, job);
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
    sp_sort(candidates, count, sizeof *candidates, compare_candidates);
    for (size_t first = 0, end = 0; first < count; first = end) {
        sp_box bounds = sp_box_empty();
        float length = 0;
        do {
            const sp_vec3 *ends = candidates[end++].footing.ends;
            bounds = sp_box_add_point(sp_box_add_point(bounds, ends[0]), ends[1]);
            length += sp_v3_distance(ends[0], ends[1]);
        } while (end < count && continues_wall(&candidates[end - 1], &candidates[end]));
        float perimeter = length;
        length = sp_min(length, sp_v3_length(sp_box_extent(bounds)));
        for (size_t i = first; i < end; i++) {
            candidates[i].footing.worth =
                length / (candidates[i].min_length * (float)(end - first));
            if (candidates[i].is_high && length >= ROOM_WALL_SIZE)
                candidates[i].footing.worth *= ROOM_WALL_GAIN * perimeter / length;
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
        bool is_searched = instance->cuttable || instance->mesh->largest_instance == i;
        uint32_t count = is_searched ? instance->mesh->geometry.triangle_count : 0;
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
