/* The pass that fits the welded geometry to the lightmap that it will get.
 *
 * A triangle lies in one chart, and all instances of a mesh share its charts up to an even scale.
 * A shared mesh is cut once, under its own walls. An instance that must be cut further gets a copy
 * of its mesh, and instances that are stretched alike share one. Copies are rationed, the largest
 * instances first; the rest stay as they are. A mesh that other tiles have too is cut as if it
 * stood alone, so that it comes out the same in each. */
#include "tools/scenec/unwrap/unwrap.h"

#include "runtime/core/base/radix_sort.h"
#include "tools/common/base/jobs.h"
#include "tools/scenec/unwrap/face_cutter.h"
#include "tools/scenec/unwrap/outlines.h"

/* Instances share charts while no direction is stretched this many times more than another. */
#define MAX_ANISOTROPY 1.5f

/* Copies may add this many triangles, and this share of the scene's. A mesh's other records take
 * about as much room as COPY_OVERHEAD triangles. */
#define COPY_ALLOWANCE 16384u
#define COPY_SHARE (1.0 / 16)
#define COPY_OVERHEAD 8u

/* A copy that only footings ask for must have this many texels of them for each triangle. A floor
 * tile under a partition does; a bed whose frame crosses its own legs does not. */
#define MIN_FOOTING_TEXELS 0.5f

/* A tile's only instance of a shared mesh would be merged and cut, were it not shared. Its copy
 * costs only disk, so it gets one for this many metres of walls that stand on it, and one more for
 * so many triangles. A lawn under a hut does; a furnished house with one more shelf does not. */
#define MIN_UNDERFOOT_METRES 2.0f
#define TRIANGLES_PER_UNDERFOOT_METRE 256.0f

/* A mesh is flat along an axis on which it is thinner than this share of its length. */
#define FLAT_SHARE 0.01f

/* One of the welded meshes that the instances of an uncut mesh are shared out among. */
typedef struct mesh_variant {
    const sp_static_instance *first; /* of the instances that use it */
    uint32_t mesh;
    uint32_t grade; /* the finest that any of them needs */
    bool cut;       /* for `first`, which then is the only one */
    uint32_t next;  /* the next shared variant of the same mesh, or SP_NONE */
} mesh_variant;

typedef struct uncut_mesh {
    sp_vec3 extent;
    uint32_t first_shared; /* variant, or SP_NONE */
    bool taken;            /* a variant has its index */
} uncut_mesh;

typedef struct cut_plan {
    sp_build *build;
    const sp_light_settings *settings;
    sp_welded *welded;
    sp_static_scene scene;
    sp_sizing_field field;
    sp_footings *footings; /* for each static instance, like the next */
    bool *needs_cuts;
    uncut_mesh *meshes;
    SP_LIST(mesh_variant) variants;
    double allowance; /* triangles that may still be copied */
} cut_plan;

/* How many times more one direction in a mesh is stretched than another, from `a` to `b`. */
static float anisotropy(sp_vec3 extent, const sp_transform *a, const sp_transform *b)
{
    static const sp_vec3 directions[] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1},  {1, 1, 0}, {0, 1, 1},
                                         {1, 0, 1}, {1, -1, 0}, {0, 1, -1}, {-1, 0, 1}};
    float flat = FLAT_SHARE * sp_v3_largest(extent);
    sp_vec3 spanned =
        sp_v3((float)(extent.x > flat), (float)(extent.y > flat), (float)(extent.z > flat));
    float low = FLT_MAX;
    float high = 0;
    for (size_t i = 0; i < SP_LENGTH(directions); i++) {
        sp_vec3 direction = sp_v3_mul(directions[i], spanned);
        float length = sp_v3_length(sp_transform_vector(a, direction));
        if (length > 0) {
            float stretch = sp_v3_length(sp_transform_vector(b, direction)) / length;
            low = sp_min(low, stretch);
            high = sp_max(high, stretch);
        }
    }
    return high / low;
}

/* The shared variant that suits an instance best, or NULL. */
static mesh_variant *nearest_variant(const cut_plan *plan, const uncut_mesh *mesh,
                                     const sp_static_instance *instance, float *misfit)
{
    mesh_variant *best = NULL;
    *misfit = INFINITY;
    for (uint32_t i = mesh->first_shared; i != SP_NONE; i = plan->variants.items[i].next) {
        mesh_variant *variant = &plan->variants.items[i];
        float found = anisotropy(mesh->extent, &variant->first->transform, &instance->transform);
        if (!best || found < *misfit) {
            best = variant;
            *misfit = found;
        }
    }
    return best;
}

static void assign_variant(cut_plan *plan, uint32_t number)
{
    const sp_static_instance *instance = &plan->scene.instances.items[number];
    const sp_welded_mesh *geometry = &instance->mesh->geometry;
    sp_disk_instance *record = &plan->welded->instances[instance->index];
    uncut_mesh *mesh = &plan->meshes[record->mesh];
    double cost = mesh->taken ? geometry->triangle_count + COPY_OVERHEAD : 0;
    bool affordable = cost <= plan->allowance && !geometry->keep_whole;
    bool cut = plan->needs_cuts[number] && affordable;
    float misfit = INFINITY;
    mesh_variant *variant = cut ? NULL : nearest_variant(plan, mesh, instance, &misfit);
    if (!variant || (misfit > MAX_ANISOTROPY && affordable)) {
        variant = SP_PUSH(&plan->build->scratch, plan->variants);
        *variant = (mesh_variant){.first = instance,
                                  .mesh = mesh->taken ? plan->welded->mesh_count++ : record->mesh,
                                  .grade = plan->field.coarsest,
                                  .cut = cut,
                                  .next = mesh->first_shared};
        if (!cut)
            mesh->first_shared = (uint32_t)plan->variants.count - 1;
        mesh->taken = true;
        plan->allowance = fmax(plan->allowance - cost, 0);
    }
    record->mesh = variant->mesh;
    variant->grade = sp_min_u32(variant->grade, sp_sizing_grade(&plan->field, instance->bounds, 0));
}

static void assign_variants(cut_plan *plan)
{
    sp_arena *scratch = &plan->build->scratch;
    plan->meshes = SP_NEW(scratch, uncut_mesh, plan->scene.mesh_count);
    plan->allowance = COPY_ALLOWANCE;
    for (uint32_t i = 0; i < plan->scene.mesh_count; i++) {
        const sp_smoothing_groups *groups = &plan->scene.meshes[i].groups;
        sp_box bounds = sp_box_empty();
        for (uint32_t k = 0; k < groups->count; k++)
            bounds = sp_box_union(bounds, groups->items[k].bounds);
        plan->meshes[i] = (uncut_mesh){.extent = sp_box_extent(bounds), .first_shared = SP_NONE};
        plan->allowance += COPY_SHARE * plan->welded->meshes[i].triangle_count;
    }
    uint32_t count = (uint32_t)plan->scene.instances.count;
    sp_sort_pair *order = SP_NEW(scratch, sp_sort_pair, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (sp_sort_pair){sp_sort_key((float)-plan->scene.instances.items[i].area), i};
    sp_sort_pairs(order, order + count, count);
    for (uint32_t i = 0; i < count; i++) {
        if (plan->scene.instances.items[order[i].value].area > 0)
            assign_variant(plan, order[i].value);
    }
}

static void decide_cuts(void *context, size_t index, sp_worker *worker)
{
    (void)worker;
    const cut_plan *plan = context;
    const sp_static_instance *instance = &plan->scene.instances.items[index];
    bool is_shared = instance->mesh->instance_count > 1 || instance->mesh->geometry.is_shared;
    float length = 0;
    float underfoot = 0;
    for (size_t i = 0; i < plan->footings[index].count; i++) {
        const sp_footing *footing = &plan->footings[index].items[i];
        if (!is_shared || !footing->is_own)
            length += sp_v3_distance(footing->ends[0], footing->ends[1]);
        if (footing->is_underfoot)
            underfoot += sp_v3_distance(footing->ends[0], footing->ends[1]);
    }
    float texels = length * plan->field.uniform_density * plan->field.scales[0];
    uint32_t copied = is_shared ? instance->mesh->geometry.triangle_count : 0;
    plan->needs_cuts[index] =
        underfoot > MIN_UNDERFOOT_METRES + (float)copied / TRIANGLES_PER_UNDERFOOT_METRE ||
        (instance->cuttable && (texels > MIN_FOOTING_TEXELS * (float)copied ||
                                sp_needs_grid_cuts(&plan->scene, &plan->field, instance)));
}

/* Cuts a shared mesh under its own walls, at one grade. False if it has none. */
static bool cut_shared(const cut_plan *plan, const mesh_variant *variant, sp_worker *worker,
                       sp_welded_mesh *mesh)
{
    uint32_t largest = variant->first->mesh->largest_instance;
    sp_footings own = {0};
    for (size_t i = 0; i < plan->footings[largest].count; i++)
        if (plan->footings[largest].items[i].is_own)
            *SP_PUSH(&worker->scratch, own) = plan->footings[largest].items[i];
    if (own.count == 0)
        return false;
    sp_sizing_field uniform = plan->field;
    uniform.finest = uniform.coarsest = variant->grade;
    *mesh = sp_cut_instance(&worker->results, &worker->scratch, &plan->scene, &uniform,
                            &plan->scene.instances.items[largest], &own);
    return true;
}

static bool stands_alone(const cut_plan *plan, const mesh_variant *variant)
{
    const sp_static_mesh *mesh = variant->first->mesh;
    sp_transform identity = sp_transform_identity();
    return mesh->geometry.is_shared && !variant->cut &&
           anisotropy(plan->meshes[mesh - plan->scene.meshes].extent, &identity,
                      &variant->first->transform) <= MAX_ANISOTROPY;
}

static void build_variant(void *context, size_t index, sp_worker *worker)
{
    const cut_plan *plan = context;
    const mesh_variant *variant = &plan->variants.items[index];
    sp_welded_mesh *mesh = &plan->welded->meshes[variant->mesh];
    if (stands_alone(plan, variant))
        return;
    if (variant->cut) {
        *mesh = sp_cut_instance(&worker->results, &worker->scratch, &plan->scene, &plan->field,
                                variant->first,
                                &plan->footings[variant->first - plan->scene.instances.items]);
        return;
    }
    if (cut_shared(plan, variant, worker, mesh))
        return;
    *mesh = variant->first->mesh->geometry;
    mesh->is_shared = false;
    if (sp_sizing_is_uniform(&plan->field))
        return;
    mesh->triangles = sp_arena_copy(&worker->results, mesh->triangles, mesh->triangle_count,
                                    sizeof *mesh->triangles);
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        mesh->triangles[i].density_scale = plan->field.scales[variant->grade];
}

/* `model` is NULL for a mesh by itself, whose outlines have been freed already. */
static void cut_scene(cut_plan *plan, sp_model *model)
{
    sp_build *build = plan->build;
    sp_welded *welded = plan->welded;
    plan->scene = sp_static_scene_make(build, welded);
    if (!(plan->scene.area > 0 && plan->scene.area < INFINITY))
        return;
    plan->field = sp_sizing_field_make(build, plan->settings, &plan->scene, model);
    double density = plan->field.uniform_density;
    if (plan->scene.area * density * density > SP_MAX_TEXELS)
        return; /* the unwrapper will refuse it */
    sp_scene_index index =
        sp_scene_index_make(build, &plan->scene, sp_min_footing_area(&plan->field));
    const sp_disk_traits *traits =
        model ? sp_free_outlines(build, &index, welded->traits_count, model) : NULL;
    if (traits)
        welded->traits = plan->scene.traits = traits;
    plan->footings = sp_footings_find(build, &index, &plan->field);
    sp_footings_ration(&build->scratch, &plan->scene, &plan->field, plan->footings);
    plan->needs_cuts = SP_NEW(&build->scratch, bool, plan->scene.instances.count);
    sp_jobs_run(build, NULL, plan->scene.instances.count, decide_cuts, plan, NULL);

    assign_variants(plan);
    sp_welded_mesh *meshes = SP_NEW(&build->arena, sp_welded_mesh, welded->mesh_count);
    welded->meshes = memcpy(meshes, welded->meshes, plan->scene.mesh_count * sizeof *meshes);
    sp_jobs_run(build, "cutting faces", plan->variants.count, build_variant, plan, &build->arena);
}

static sp_welded_mesh cut_alone(const cut_plan *plan, const mesh_variant *variant)
{
    float size = sp_instance_scale(&plan->welded->instances[variant->first->index]);
    float scale = sp_round_scale(size);
    float density_scale = plan->field.scales[variant->grade];
    sp_light_settings settings = *plan->settings;
    settings.texels_per_metre = sp_round_density(plan->settings, plan->field.uniform_density *
                                                                     density_scale * size / scale);

    sp_welded_mesh meshes[2] = {{0}, variant->first->mesh->geometry};
    meshes[1].is_shared = false;
    sp_transform transform = sp_even_scale(scale);
    sp_transform inverse = sp_even_scale(1 / scale);
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < meshes[1].triangle_count; i++)
        bounds = sp_box_union(bounds, sp_welded_triangle_box(&meshes[1], i));
    sp_disk_instance instances[2] = {
        plan->welded->instances[0],
        {.bounds = sp_box_pack(sp_transform_box(&transform, bounds)), .mesh = 1, .door = SP_NONE}};
    memcpy(instances[1].transform, transform.m, sizeof transform.m);
    memcpy(instances[1].inverse, inverse.m, sizeof inverse.m);
    sp_welded alone = {meshes,  2, instances, 2, plan->welded->traits, plan->welded->traits_count,
                       SP_NONE, 0};

    sp_arena_mark mark = sp_arena_save(&plan->build->scratch);
    cut_scene(&(cut_plan){.build = plan->build, .settings = &settings, .welded = &alone}, NULL);
    sp_arena_rewind(&plan->build->scratch, mark);
    sp_welded_mesh cut = alone.meshes[1];
    cut.is_shared = true;
    cut.density_scale = density_scale;
    return cut;
}

void sp_cut_faces(sp_build *build, const sp_light_settings *settings, sp_model *model,
                  sp_welded *welded)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    cut_plan plan = {.build = build, .settings = settings, .welded = welded};
    cut_scene(&plan, model);
    for (size_t i = 0; i < plan.variants.count; i++)
        if (stands_alone(&plan, &plan.variants.items[i]))
            welded->meshes[plan.variants.items[i].mesh] = cut_alone(&plan, &plan.variants.items[i]);
    sp_arena_rewind(&build->scratch, mark);
}
