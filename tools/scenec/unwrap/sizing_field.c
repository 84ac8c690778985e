/* A graded sizing field, as in mesh generation: the size of a texel grows with the distance from
 * the nearest feature, and with that feature's own size (compare the local feature size of Ruppert
 * 1995, "A Delaunay Refinement Algorithm for Quality 2-Dimensional Mesh Generation").
 *
 * A feature is a smoothing group. Small ones cast the sharp shadows, and mark the places that a
 * camera comes close to; a backdrop or a landscape is one large feature. A place needs grade g if a
 * feature of at most FEATURE_SIZE * 2^g lies within FEATURE_REACH * 2^g of it, or of its line to a
 * sun. Lamps play no part, so moving one changes no layout.
 *
 * A small scene may be no more than a figure on a table top. So where those lengths in metres gain
 * nothing, they are tried in smaller units.
 *
 * Grading never spends more texels than a uniform density would. A lamp may stand anywhere, so no
 * place falls below MIN_SCALE of that density. */
#include "tools/scenec/unwrap/sizing_field.h"

#include "tools/common/base/jobs.h"

/* In units, at grade 0: about a house, and the ground that its sky light and bounce affect. */
#define FEATURE_SIZE 32.0f
#define FEATURE_REACH 8.0f

/* In units at grade 0, and in texels. Faces are cut no smaller than about these, which bounds the
 * triangles and the seams that grading adds. */
#define MIN_CELL_SIZE 16.0f
#define MIN_CELL_TEXELS 48.0f

#define MIN_SCALE 0.5f

/* Grading is not worth its seams unless the finest grade gains this much on a uniform density. */
#define MIN_GAIN 1.4f

/* Each unit is this share of the last. In one below a metre a room's bare wall would pass for a
 * backdrop, so the gain must be greater. A unit is not tried if it would make more cells than this.
 */
#define UNIT_STEP 0.25f
#define MIN_UNIT 0.01f
#define MIN_SMALL_UNIT_GAIN 1.8f
#define MAX_SMALL_CELLS 4000.0

/* Each split shortens one side of a cell by a quarter at least, so this covers any float. */
#define MAX_CELL_DEPTH 256u

/* A triangle that is clipped to a box has at most 9 corners; the rest is room for rounding. */
#define MAX_CLIPPED_CORNERS 16u

#define TRIANGLES_PER_JOB 4096u

static float at_grade(float metres, uint32_t grade)
{
    return metres * (float)(1u << grade);
}

/* ---- Features ---- */

static void add_feature(sp_arena *arena, sp_box_items lists[SP_GRADE_COUNT], sp_box box,
                        float size /* in units */)
{
    uint32_t grade = 0;
    while (grade < SP_GRADE_COUNT && size > at_grade(FEATURE_SIZE, grade))
        grade++;
    if (grade < SP_GRADE_COUNT)
        *SP_PUSH(arena, lists[grade]) = (sp_box_item){box, 0};
}

static void add_group_features(sp_arena *arena, const sp_static_scene *scene,
                               const sp_static_instance *instance, float unit,
                               sp_box_items lists[SP_GRADE_COUNT])
{
    const sp_static_mesh *mesh = instance->mesh;
    bool *added = SP_NEW(arena, bool, mesh->groups.count);
    for (uint32_t i = 0; i < mesh->geometry.triangle_count; i++) {
        uint32_t flags = sp_static_traits(scene, mesh, i)->flags;
        if (added[mesh->groups.of_triangle[i]] || (flags & SP_DISK_TRAIT_SKY) ||
            !(flags & (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_SHADOW)))
            continue;
        added[mesh->groups.of_triangle[i]] = true;
        const sp_smoothing_group *group = sp_static_group(mesh, i);
        add_feature(arena, lists, sp_transform_box(&instance->transform, group->bounds),
                    sp_smoothing_group_size(group, &instance->transform) / unit);
    }
}

static bool is_small_instance(const sp_sizing_field *field, const sp_static_instance *instance)
{
    return sp_v3_length(sp_box_extent(instance->bounds)) <= FEATURE_SIZE * field->unit;
}

static void find_features(sp_arena *arena, const sp_static_scene *scene, sp_sizing_field *field)
{
    sp_box_items lists[SP_GRADE_COUNT] = {0};
    for (size_t i = 0; i < scene->instances.count; i++) {
        const sp_static_instance *instance = &scene->instances.items[i];
        if (is_small_instance(field, instance))
            add_feature(arena, lists, instance->bounds, 0);
        else if (instance->cuttable)
            add_group_features(arena, scene, instance, field->unit, lists);
        else
            add_feature(arena, lists, instance->bounds,
                        instance->mesh->largest_group * sp_transform_stretch(&instance->transform) /
                            field->unit);
    }
    for (uint32_t i = 0; i < SP_GRADE_COUNT; i++)
        field->features[i] = sp_box_tree_make(arena, lists[i].items, lists[i].count);
}

static void find_suns(const sp_model *model, sp_sizing_field *field)
{
    const sp_model_section *section = sp_model_find(model, SP_SECTION_LIGHTS);
    for (size_t i = 0; section && i < section->entry.count; i++) {
        const sp_disk_light *light = (const sp_disk_light *)section->data + i;
        if (light->type == SP_DISK_LIGHT_SUN && light->bake == SP_DISK_BAKE_ALL &&
            field->sun_count < SP_MAX_SIZING_SUNS)
            field->suns[field->sun_count++] = sp_v3_negate(sp_v3_load(light->direction));
    }
}

/* ---- Grades ---- */

static bool needs_grade(const sp_sizing_field *field, sp_box box, uint32_t grade)
{
    box = sp_box_grow(box, at_grade(FEATURE_REACH * field->unit, grade));
    /* With no sun, a sweep of no length still finds the features that are near. */
    for (uint32_t sun = 0; sun < sp_max_u32(field->sun_count, 1); sun++) {
        for (uint32_t i = 0; i <= grade; i++) {
            sp_box_query query = sp_box_sweep(&field->features[i], box, field->suns[sun],
                                              field->sun_count > 0 ? INFINITY : 0);
            uint32_t id;
            if (sp_box_query_next(&query, &id))
                return true;
        }
    }
    return false;
}

uint32_t sp_sizing_grade(const sp_sizing_field *field, sp_box box, uint32_t guess)
{
    uint32_t start = sp_min_u32(sp_max_u32(guess, field->finest), field->coarsest);
    uint32_t grade = start;
    while (grade > field->finest && needs_grade(field, box, grade - 1))
        grade--;
    while (grade >= start && grade < field->coarsest && !needs_grade(field, box, grade))
        grade++;
    return grade;
}

/* ---- Cells ---- */

sp_grid_plane sp_grid_plane_of(sp_box box)
{
    int axis = sp_v3_largest_axis(sp_box_extent(box));
    double length = sp_v3_axis(sp_box_extent(box), axis);
    double low = sp_v3_axis(box.low, axis) + length / 4;
    int exponent;
    (void)frexp(length, &exponent);
    double step = ldexp(1, exponent);
    while (ceil(low / step) * step > low + length / 2)
        step /= 2;
    return (sp_grid_plane){axis, (float)(ceil(low / step) * step)};
}

typedef struct clipped_triangle {
    sp_vec3 corners[MAX_CLIPPED_CORNERS];
    uint32_t count;
} clipped_triangle;

/* One step of Sutherland and Hodgman's clipper. `side` is 1 to keep what is above the plane. */
static clipped_triangle clip_to_side(const clipped_triangle *whole, int axis, float offset,
                                     float side)
{
    clipped_triangle kept = {.count = 0};
    for (uint32_t i = 0; i < whole->count && kept.count + 2 <= MAX_CLIPPED_CORNERS; i++) {
        sp_vec3 a = whole->corners[i];
        sp_vec3 b = whole->corners[(i + 1) % whole->count];
        float from = (sp_v3_axis(a, axis) - offset) * side;
        float to = (sp_v3_axis(b, axis) - offset) * side;
        if (from >= 0)
            kept.corners[kept.count++] = a;
        if ((from > 0 && to < 0) || (from < 0 && to > 0))
            kept.corners[kept.count++] = sp_v3_lerp(a, b, from / (from - to));
    }
    return kept;
}

/* Shrinks `box` to the part of the triangle within it, and returns that part's area. */
static float clip_to_box(const sp_vec3 corners[3], sp_box *box)
{
    clipped_triangle part = {{corners[0], corners[1], corners[2]}, 3};
    for (int axis = 0; axis < 3; axis++) {
        part = clip_to_side(&part, axis, sp_v3_axis(box->low, axis), 1);
        part = clip_to_side(&part, axis, sp_v3_axis(box->high, axis), -1);
    }
    float area = 0;
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < part.count; i++) {
        bounds = sp_box_add_point(bounds, part.corners[i]);
        if (i >= 2) {
            const sp_vec3 fan[3] = {part.corners[0], part.corners[i - 1], part.corners[i]};
            area += sp_v3_length(sp_triangle_cross(fan)) / 2;
        }
    }
    *box = (sp_box){sp_v3_max(box->low, bounds.low), sp_v3_min(box->high, bounds.high)};
    return area;
}

static sp_vec3 with_axis(sp_vec3 v, int axis, float value)
{
    return sp_v3(axis == 0 ? value : v.x, axis == 1 ? value : v.y, axis == 2 ? value : v.z);
}

/* Visits the leaves of a k-d tree over one triangle, which is as fine as the grades ask. */
typedef struct cell_walk {
    const sp_sizing_field *field;
    const sp_vec3 *corners;
    sp_box pending[MAX_CELL_DEPTH];
    uint32_t pending_count;
    uint32_t grade; /* of the latest leaf, like `area` */
    float area;
} cell_walk;

static void begin_cells(cell_walk *walk, const sp_vec3 corners[3], sp_box box)
{
    walk->corners = corners;
    walk->pending[0] = box;
    walk->pending_count = 1;
}

static bool next_cell(cell_walk *walk)
{
    const sp_sizing_field *field = walk->field;
    while (walk->pending_count > 0) {
        sp_box box = walk->pending[--walk->pending_count];
        walk->area = clip_to_box(walk->corners, &box);
        if (!(walk->area > 0) || sp_box_is_empty(box))
            continue;
        walk->grade = sp_sizing_grade(field, box, walk->grade);
        if (walk->grade == field->coarsest || walk->pending_count + 2 > MAX_CELL_DEPTH ||
            sp_v3_largest(sp_box_extent(box)) <= at_grade(field->cell_size, walk->grade))
            return true;
        sp_grid_plane plane = sp_grid_plane_of(box);
        if (plane.offset <= sp_v3_axis(box.low, plane.axis) ||
            plane.offset >= sp_v3_axis(box.high, plane.axis))
            return true; /* floats are too coarse this far out */
        walk->pending[walk->pending_count++] =
            (sp_box){box.low, with_axis(box.high, plane.axis, plane.offset)};
        walk->pending[walk->pending_count++] =
            (sp_box){with_axis(box.low, plane.axis, plane.offset), box.high};
    }
    return false;
}

bool sp_sizing_varies(const sp_sizing_field *field, const sp_vec3 corners[3], sp_box box,
                      uint32_t grade)
{
    if (grade == field->coarsest ||
        sp_v3_largest(sp_box_extent(box)) <= at_grade(field->cell_size, grade))
        return false;
    cell_walk walk = {.field = field, .grade = grade};
    begin_cells(&walk, corners, box);
    while (next_cell(&walk)) {
        if (walk.grade > grade)
            return true;
    }
    return false;
}

/* ---- Sharing out the texels ---- */

/* Some triangles of one instance, and the texels of each grade that they take at one a metre. */
typedef struct census_job {
    const sp_static_instance *instance;
    uint32_t first, end; /* equal if the instance has one grade as a whole */
    double areas[SP_GRADE_COUNT];
} census_job;

typedef struct census {
    const sp_static_scene *scene;
    const sp_sizing_field *field;
    SP_LIST(census_job) jobs;
} census;

static void count_grades(void *context, size_t index, sp_worker *worker)
{
    (void)worker;
    const census *work = context;
    census_job *job = &work->jobs.items[index];
    const sp_static_instance *instance = job->instance;
    memset(job->areas, 0, sizeof job->areas);
    if (job->first == job->end)
        job->areas[sp_sizing_grade(work->field, instance->bounds, 0)] = instance->area;
    cell_walk walk = {.field = work->field};
    for (uint32_t i = job->first; i < job->end; i++) {
        double weight = sp_texels_per_area(sp_static_traits(work->scene, instance->mesh, i));
        if (weight == 0)
            continue;
        sp_vec3 corners[3];
        float area = sp_v3_length(sp_static_corners(instance, i, corners)) / 2;
        if (sp_smoothing_group_size(sp_static_group(instance->mesh, i), &instance->transform) <=
            FEATURE_SIZE * work->field->unit) {
            job->areas[0] += weight * area;
            continue;
        }
        for (begin_cells(&walk, corners, sp_triangle_box(corners)); next_cell(&walk);)
            job->areas[walk.grade] += weight * walk.area;
    }
}

static census plan_census(sp_arena *arena, const sp_static_scene *scene,
                          const sp_sizing_field *field)
{
    census work = {.scene = scene, .field = field};
    for (size_t i = 0; i < scene->instances.count; i++) {
        const sp_static_instance *instance = &scene->instances.items[i];
        uint32_t count = instance->mesh->geometry.triangle_count;
        if (!instance->cuttable || is_small_instance(field, instance))
            count = 0;
        for (uint32_t first = 0; first == 0 || first < count; first += TRIANGLES_PER_JOB)
            *SP_PUSH(arena, work.jobs) =
                (census_job){instance, first, sp_min_u32(first + TRIANGLES_PER_JOB, count), {0}};
    }
    return work;
}

static float scale_of_grade(float gain, uint32_t finest, uint32_t grade)
{
    return grade <= finest ? gain : sp_max(gain / at_grade(1, grade - finest), MIN_SCALE);
}

/* The largest scale, up to `max_gain`, that the finest grade can have at no extra cost. */
static float affordable_gain(const double areas[SP_GRADE_COUNT], uint32_t finest, float max_gain)
{
    float low = 1;
    float high = max_gain;
    for (int step = 0; step < 24 && low < high; step++) {
        float gain = (low + high) / 2;
        double excess = 0;
        for (uint32_t i = 0; i < SP_GRADE_COUNT; i++) {
            double scale = scale_of_grade(gain, finest, i);
            excess += areas[i] * (scale * scale - 1);
        }
        *(excess > 0 ? &high : &low) = gain;
    }
    return low;
}

/* Returns the scale of the finest grade that any face has, and sets `finest` to that grade. It gets
 * at most the density that it would have if it were the whole scene. */
static float measure_gain(sp_build *build, const sp_light_settings *settings, census *work,
                          uint32_t *finest)
{
    sp_jobs_run(build, NULL, work->jobs.count, count_grades, work, NULL);
    double areas[SP_GRADE_COUNT] = {0};
    for (size_t i = 0; i < work->jobs.count; i++) {
        for (uint32_t k = 0; k < SP_GRADE_COUNT; k++)
            areas[k] += work->jobs.items[i].areas[k];
    }
    for (*finest = 0; *finest < SP_GRADE_COUNT; ++*finest) {
        if (areas[*finest] > 0) {
            float alone = sp_automatic_density(settings, areas[*finest], INFINITY);
            return affordable_gain(areas, *finest, alone / work->field->uniform_density);
        }
    }
    return 1;
}

/* False if it is not worth grading in that field's unit. */
static bool grade_scene(sp_build *build, const sp_light_settings *settings,
                        const sp_static_scene *scene, sp_sizing_field *field)
{
    field->coarsest = SP_GRADE_COUNT - 1;
    field->cell_size = sp_max(MIN_CELL_SIZE * field->unit, 1 / field->uniform_density);
    find_features(&build->scratch, scene, field);
    census work = plan_census(&build->scratch, scene, field);
    for (;; field->cell_size *= 2) {
        uint32_t finest;
        float gain = measure_gain(build, settings, &work, &finest);
        if (gain < (field->unit < 1 ? MIN_SMALL_UNIT_GAIN : MIN_GAIN))
            return false;
        if (at_grade(field->cell_size, finest) * gain * field->uniform_density < MIN_CELL_TEXELS)
            continue;
        for (uint32_t i = 0; i < SP_GRADE_COUNT; i++)
            field->scales[i] = scale_of_grade(gain, finest, i);
        field->finest = finest;
        while (field->coarsest > finest && field->scales[field->coarsest - 1] == MIN_SCALE)
            field->coarsest--;
        return true;
    }
}

sp_sizing_field sp_sizing_field_make(sp_build *build, const sp_light_settings *settings,
                                     const sp_static_scene *scene, const sp_model *model)
{
    sp_sizing_field uniform = {
        .uniform_density = (float)settings->texels_per_metre, .scales = {1}, .unit = 1};
    if (settings->texels_per_metre != SP_AUTO)
        return uniform;
    uniform.uniform_density = sp_automatic_density(settings, scene->area, INFINITY);
    find_suns(model, &uniform);
    sp_sizing_field field = uniform;
    while (!grade_scene(build, settings, scene, &field)) {
        field.unit *= UNIT_STEP;
        double cell = MIN_CELL_SIZE * field.unit;
        if (field.unit < MIN_UNIT || scene->area > MAX_SMALL_CELLS * cell * cell)
            return uniform;
    }
    return field;
}
