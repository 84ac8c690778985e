/* Chooses the density and lays out the atlas.
 *
 * Each mesh is charted once, at the size of its middle instance. A mesh other than the merged one
 * is arranged on an atlas of its own, and each instance takes a copy of that atlas, enlarged by a
 * whole number if the instance is larger. Those copies and the merged mesh's charts then share the
 * pages with one rectangle for the terrain. An automatic density that overspends is lowered and the
 * layout is made again. The faces of a shared mesh that get no charts get light pools. */
#include "tools/scenec/unwrap/unwrap.h"

#include "runtime/core/base/radix_sort.h"
#include "runtime/core/light/light.h"
#include "tools/common/base/jobs.h"
#include "tools/scenec/unwrap/curved_surfaces.h"
#include "tools/scenec/unwrap/layout.h"

#define MAX_ROUNDS 6

/* Details that are lit by vertex cost a texel each at any density. If they alone fill the budget,
 * the charts still get this share of it, since starving them would save next to nothing. */
#define MIN_CHART_SHARE 0.25

/* A small model is looked at from near by. So however small it is, it gets this share of the
 * budget: that of a scene of 50 square metres. */
#define MIN_BUDGET_SHARE 0.015

/* This share of the scene's texels is added for finer texels on curved surfaces; or this many,
 * which cost next to no time. */
#define CURVE_SHARE 0.02
#define MIN_CURVE_ALLOWANCE 6000.0

/* Light pools take this share of the texels that the scene's area is due, or this many if that is
 * more. Each instance gets a part by its size, within these limits. */
#define POOL_SHARE (1.0 / 32)
#define MIN_POOL_ALLOWANCE 8192.0
#define MIN_POOL_TEXELS 12
#define MAX_POOL_TEXELS 256

/* Where even the fewest would take more than this share of the budget, the probes serve. */
#define MAX_POOL_BUDGET_SHARE 0.125

typedef struct mesh_plan {
    sp_face_adjacency faces;
    sp_charts charts;
    sp_layout layout;
    sp_atlas_size atlas;
    sp_transform transform;   /* of its middle instance */
    float spare_scale;        /* what a shared mesh's round transform leaves to its density */
    double copies;            /* the sum of its instances' region scales, squared */
    uint32_t instance_count;  /* of the static ones */
    bool is_too_fine;         /* for charts */
    uint32_t max_pool_texels; /* 0 if it gets no pools */
    sp_pool_vertices pool_vertices;
    sp_light_pools pools;
} mesh_plan;

typedef struct unwrapper {
    sp_build *build;
    const sp_light_settings *settings;
    const sp_welded *welded;
    mesh_plan *meshes;
    uint32_t *region_scales; /* for each instance; 0 if it has no lightmap */
    uint32_t *images;        /* for each instance, its image in the merged mesh's layout */
    sp_arena layouts;
    float density;
    double area; /* in texels at one texel a metre */
    double max_pool_texels;
    bool has_terrain;
    float terrain_density;  /* 0 if it has no lightmap */
    sp_chart_image terrain; /* the last image in the merged mesh's layout */
} unwrapper;

/* ---- Meshes and their instances ---- */

static void round_transforms(unwrapper *u, const float *sizes)
{
    for (uint32_t i = 0; i < u->welded->mesh_count; i++) {
        u->meshes[i].spare_scale = 1;
        if (!u->welded->meshes[i].is_shared || sizes[i] == 0)
            continue;
        u->meshes[i].transform = sp_even_scale(sp_round_scale(sizes[i]));
        u->meshes[i].spare_scale = sizes[i] / sp_round_scale(sizes[i]);
    }
}

static void size_instances(unwrapper *u)
{
    const sp_welded *welded = u->welded;
    sp_arena *scratch = &u->build->scratch;
    sp_sort_pair *order = SP_NEW(scratch, sp_sort_pair, 2 * (size_t)welded->instance_count);
    uint32_t *counts = SP_NEW(scratch, uint32_t, welded->mesh_count);
    uint32_t *seen = SP_NEW(scratch, uint32_t, welded->mesh_count);
    float *sizes = SP_NEW(scratch, float, welded->mesh_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < welded->instance_count; i++) {
        const sp_disk_instance *instance = &welded->instances[i];
        if (!(instance->flags & SP_DISK_INSTANCE_MOVABLE) && sp_instance_scale(instance) > 0) {
            order[count++] = (sp_sort_pair){sp_sort_key(sp_instance_scale(instance)), i};
            counts[instance->mesh]++;
        }
    }
    sp_sort_pairs(order, order + count, count);
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_instance *instance = &welded->instances[order[i].value];
        if (seen[instance->mesh]++ == (counts[instance->mesh] - 1) / 2) {
            u->meshes[instance->mesh].transform = sp_transform_load(instance->transform);
            sizes[instance->mesh] = sp_instance_scale(instance);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_instance *instance = &welded->instances[order[i].value];
        float region_scale = roundf(sp_instance_scale(instance) / sizes[instance->mesh]);
        region_scale = sp_clamp(region_scale, 1, SP_DISK_MAX_LIGHT_SIDE);
        u->region_scales[order[i].value] = (uint32_t)region_scale;
        u->meshes[instance->mesh].copies += region_scale * region_scale;
        u->meshes[instance->mesh].instance_count++;
    }
    round_transforms(u, sizes);
}

static float density_of(const unwrapper *u, size_t mesh)
{
    const sp_welded_mesh *geometry = &u->welded->meshes[mesh];
    float scale = u->meshes[mesh].spare_scale * geometry->density_scale;
    return geometry->is_shared ? sp_round_density(u->settings, u->density * scale) : u->density;
}

static void join_faces(void *context, size_t index, sp_worker *worker)
{
    unwrapper *u = context;
    mesh_plan *mesh = &u->meshes[index];
    if (mesh->copies > 0)
        mesh->faces =
            sp_face_adjacency_make(&worker->results, &worker->scratch, &u->welded->meshes[index],
                                   u->welded->traits, &mesh->transform);
}

static void make_charts(void *context, size_t index, sp_worker *worker)
{
    unwrapper *u = context;
    mesh_plan *mesh = &u->meshes[index];
    float density = density_of(u, index);
    sp_part_faces_at_footings(&worker->scratch, &mesh->faces, density);
    mesh->charts = sp_charts_make(&worker->results, &worker->scratch, &mesh->faces, density);
}

/* ---- Layout ---- */

static double texels_of(sp_atlas_size atlas)
{
    return (double)atlas.width * atlas.height * atlas.page_count;
}

static sp_atlas_size pack_layout(sp_arena *scratch, sp_layout *layout)
{
    return sp_pack_charts(scratch, layout->images.items, layout->images.count,
                          layout->vertex_texels, layout->vertex_texel_count);
}

/* An instance has one page, so a mesh that needs more is made coarser until it fits. */
static void lay_out_mesh(void *context, size_t index, sp_worker *worker)
{
    unwrapper *u = context;
    mesh_plan *mesh = &u->meshes[index];
    float density = density_of(u, index);
    mesh->layout =
        sp_layout_make(&worker->results, &mesh->faces, &mesh->charts, &mesh->pools, density);
    if (index == 0)
        return;
    mesh->atlas = pack_layout(&worker->scratch, &mesh->layout);
    while (mesh->atlas.page_count > 1) {
        density *= 0.9f * (float)(SP_DISK_MAX_LIGHT_SIDE / sqrt(texels_of(mesh->atlas)));
        mesh->layout =
            sp_layout_make(&worker->results, &mesh->faces, &mesh->charts, &mesh->pools, density);
        mesh->layout.shrunk_count = mesh->layout.chart_count;
        mesh->atlas = pack_layout(&worker->scratch, &mesh->layout);
    }
}

/* Instances of a mesh that is all small details cost texels out of proportion to their area, at any
 * density. While that waste is above half of the budget, the worst mesh loses its charts. */
static void drop_wasteful_charts(unwrapper *u, double budget)
{
    const double fair_cost = 4; /* texels for each one that is covered */
    for (;;) {
        double total = 0;
        double most = 0;
        mesh_plan *worst = NULL;
        for (uint32_t i = 1; i < u->welded->mesh_count; i++) {
            mesh_plan *mesh = &u->meshes[i];
            double fair = fair_cost * mesh->faces.area * density_of(u, i) * density_of(u, i);
            double waste =
                mesh->charts.list.count == 0 ? 0 : (texels_of(mesh->atlas) - fair) * mesh->copies;
            total += fmax(waste, 0);
            if (waste > most) {
                most = waste;
                worst = mesh;
            }
        }
        if (!worst || total <= budget / 2)
            return;
        worst->is_too_fine = true;
        worst->charts.list.count = 0;
        worst->pool_vertices = (sp_pool_vertices){0};
    }
}

/* In metres: the root of the area that is to be pooled. A mesh that is used once has none, as a
 * renderer can light its vertices from the probes. */
static double pooled_size(const mesh_plan *mesh)
{
    bool is_repeated =
        mesh->instance_count > 1 || (mesh->faces.mesh && mesh->faces.mesh->is_shared);
    return sqrt((is_repeated ? mesh->faces.unmapped_area : 0) +
                (mesh->is_too_fine ? mesh->faces.uniform_area : 0));
}

/* The sum over all instances. */
static double total_pooled_size(const unwrapper *u)
{
    double total = 0;
    for (uint32_t i = 1; i < u->welded->mesh_count; i++)
        total += pooled_size(&u->meshes[i]) * u->meshes[i].instance_count;
    return total;
}

static void share_pool_texels(unwrapper *u)
{
    double allowance = fmax(POOL_SHARE * u->area * u->density * u->density, MIN_POOL_ALLOWANCE);
    double total = total_pooled_size(u);
    double left = fmax(u->max_pool_texels, allowance);
    for (uint32_t i = 1; i < u->welded->mesh_count; i++) {
        mesh_plan *mesh = &u->meshes[i];
        mesh->max_pool_texels = 0;
        if (pooled_size(mesh) == 0 || (double)MIN_POOL_TEXELS * mesh->instance_count > left)
            continue;
        left -= (double)MIN_POOL_TEXELS * mesh->instance_count;
        mesh->max_pool_texels = (uint32_t)fmin(
            fmax(allowance * pooled_size(mesh) / total, MIN_POOL_TEXELS), MAX_POOL_TEXELS);
        if (u->welded->meshes[i].is_shared)
            mesh->max_pool_texels = (uint32_t)sp_round_scale((float)mesh->max_pool_texels);
    }
}

static void list_pool_vertices(void *context, size_t index, sp_worker *worker)
{
    unwrapper *u = context;
    mesh_plan *mesh = &u->meshes[index];
    if (mesh->max_pool_texels > 0 && !mesh->pool_vertices.of_corner)
        mesh->pool_vertices = sp_pool_vertices_make(&worker->results, &worker->scratch,
                                                    &mesh->faces, mesh->is_too_fine);
}

static void lay_out_with_pools(void *context, size_t index, sp_worker *worker)
{
    unwrapper *u = context;
    mesh_plan *mesh = &u->meshes[index];
    if (mesh->max_pool_texels > 0)
        mesh->pools = sp_light_pools_make(&worker->results, &worker->scratch, &mesh->pool_vertices,
                                          mesh->max_pool_texels);
    if (mesh->max_pool_texels > 0 || mesh->is_too_fine)
        lay_out_mesh(u, index, worker);
}

/* `budget` is 0 if the density was given. */
static void lay_out(unwrapper *u, double budget)
{
    sp_arena_free(&u->layouts);
    for (uint32_t i = 0; i < u->welded->mesh_count; i++)
        u->meshes[i].pools = (sp_light_pools){0};
    sp_jobs_run(u->build, NULL, u->welded->mesh_count, lay_out_mesh, u, &u->layouts);
    if (budget > 0)
        drop_wasteful_charts(u, budget);
    share_pool_texels(u);
    sp_jobs_run(u->build, NULL, u->welded->mesh_count, list_pool_vertices, u, &u->build->scratch);
    sp_jobs_run(u->build, NULL, u->welded->mesh_count, lay_out_with_pools, u, &u->layouts);

    sp_layout *merged = &u->meshes[0].layout;
    for (uint32_t i = 1; i < u->welded->instance_count; i++) {
        const mesh_plan *mesh = &u->meshes[u->welded->instances[i].mesh];
        u->images[i] = SP_NONE;
        if (u->region_scales[i] == 0 || mesh->atlas.page_count == 0)
            continue;
        uint32_t longest = sp_max_u32(mesh->atlas.width, mesh->atlas.height);
        uint32_t region_scale = sp_min_u32(u->region_scales[i], SP_DISK_MAX_LIGHT_SIDE / longest);
        if (mesh->charts.list.count == 0)
            region_scale = 1;
        u->images[i] = (uint32_t)merged->images.count;
        *SP_PUSH(&u->layouts, merged->images) = (sp_chart_image){
            .width = mesh->atlas.width * region_scale, .height = mesh->atlas.height * region_scale};
    }
    if (u->terrain_density > 0)
        *SP_PUSH(&u->layouts, merged->images) = u->terrain;
}

static sp_result refuse_size(const unwrapper *u, double texels)
{
    return sp_fail(u->build, SP_BAD_INPUT, "lightmap-too-large",
                   "at %.3g texels a metre the lightmap needs %.0f million texels, and the limit "
                   "is %.0f million; set light.texels_per_metre lower or to \"auto\", or check "
                   "import.scale",
                   u->density, texels / 1e6, SP_MAX_TEXELS / 1e6);
}

static sp_result fit_atlas(unwrapper *u, double budget)
{
    mesh_plan *merged = &u->meshes[0];
    for (int round = 1;; round++) {
        lay_out(u, budget);
        double texels =
            sp_estimate_chart_packing(merged->layout.images.items, merged->layout.images.count,
                                      merged->layout.vertex_texel_count);
        double limit =
            fmax(budget, (double)merged->layout.vertex_texel_count + MIN_CHART_SHARE * budget);
        if (budget == 0 || texels <= limit || round == MAX_ROUNDS) {
            if (texels > SP_MAX_TEXELS)
                return refuse_size(u, texels);
            merged->atlas = pack_layout(&u->build->scratch, &merged->layout);
            texels = texels_of(merged->atlas);
            if (budget == 0 || texels <= limit || round == MAX_ROUNDS)
                return SP_DONE;
        }
        /* Padding does not shrink with the square of the density, so go a little further. */
        u->density *= (float)fmax(0.97 * (sqrt(limit / texels) + limit / texels) / 2, 0.5);
    }
}

/* ---- Results ---- */

static float finest_density(const unwrapper *u)
{
    float scale = 1;
    for (uint32_t i = 0; i < u->welded->mesh_count; i++)
        scale = sp_max(scale, u->meshes[i].faces.max_density_scale);
    return u->density * scale;
}

static void put_sections(const unwrapper *u, sp_model *model)
{
    const sp_welded *welded = u->welded;
    sp_arena *arena = &u->build->arena;
    const mesh_plan *merged = &u->meshes[0];
    uint32_t region_count = welded->instance_count + u->has_terrain;
    sp_disk_light_region *regions = SP_NEW(arena, sp_disk_light_region, region_count);
    regions[0].scale = 1;
    double covered = merged->layout.covered;
    uint32_t chart_count = merged->layout.chart_count;
    for (uint32_t i = 1; i < region_count; i++) {
        regions[i].page = SP_DISK_NONE;
        if (i == welded->instance_count || u->images[i] == SP_NONE)
            continue;
        const mesh_plan *mesh = &u->meshes[welded->instances[i].mesh];
        const sp_chart_image *image = &merged->layout.images.items[u->images[i]];
        float scale = (float)image->width / (float)mesh->atlas.width;
        sp_atlas_slot slot = image->slots[0];
        regions[i] = (sp_disk_light_region){scale, {slot.x, slot.y}, slot.page};
        covered += mesh->layout.covered * scale * scale;
        chart_count += mesh->layout.chart_count;
    }

    if (u->terrain_density > 0) {
        sp_atlas_slot slot = merged->layout.images.items[merged->layout.images.count - 1].slots[0];
        regions[welded->instance_count] = (sp_disk_light_region){
            u->terrain_density, {(float)slot.x + 0.5f, (float)slot.y + 0.5f}, slot.page};
        covered += (u->terrain.width - 1) * (u->terrain.height - 1);
        chart_count++;
    }

    size_t corner_count = 0;
    for (uint32_t i = 0; i < welded->mesh_count; i++)
        corner_count += 3 * (size_t)welded->meshes[i].triangle_count;
    sp_disk_light_vertex *corners = SP_NEW(arena, sp_disk_light_vertex, corner_count);
    for (size_t i = 0, first = 0; i < welded->mesh_count; i++) {
        sp_layout_write(&u->meshes[i].layout, corners + first);
        first += 3 * (size_t)welded->meshes[i].triangle_count;
    }

    float finest = finest_density(u);
    sp_disk_light_atlas *atlas = SP_NEW(arena, sp_disk_light_atlas, 1);
    *atlas = (sp_disk_light_atlas){.width = merged->atlas.width,
                                   .height = merged->atlas.height,
                                   .page_count = merged->atlas.page_count,
                                   .chart_count = chart_count,
                                   .texels_per_metre = finest,
                                   .coverage = (float)(covered / texels_of(merged->atlas))};
    SP_PUT(u->build, model, LIGHT_ATLAS, atlas, 1);
    SP_PUT(u->build, model, LIGHT_REGIONS, regions, region_count);
    SP_PUT(u->build, model, LIGHT_VERTICES, corners, corner_count);
    sp_note(u->build, "lightmap",
            "lightmap: %s%.3g texels a metre; %u page%s of %u x %u, %.0f%% covered",
            finest > u->density ? "up to " : "", finest, atlas->page_count,
            atlas->page_count == 1 ? "" : "s", atlas->width, atlas->height, 100 * atlas->coverage);
}

static void report_fallbacks(const unwrapper *u)
{
    uint32_t refused_count = 0;
    uint32_t shrunk_count = 0;
    uint32_t pooled_count = 0;
    uint32_t probe_count = 0;
    for (uint32_t i = 0; i < u->welded->mesh_count; i++) {
        refused_count += u->meshes[i].charts.refused_count;
        shrunk_count += u->meshes[i].layout.shrunk_count;
        if (u->meshes[i].is_too_fine)
            *(u->meshes[i].max_pool_texels > 0 ? &pooled_count : &probe_count) += 1;
    }
    if (refused_count > 0)
        sp_note(u->build, "lightmap-uvs",
                "lightmap: the second UV set of %u triangles overlaps, folds or is stretched, so "
                "they were unwrapped afresh",
                refused_count);
    if (pooled_count > 0)
        sp_note(u->build, "lit-by-pools",
                "lightmap: %u instanced meshes are too fine for the budget, so each instance gets "
                "only a few texels",
                pooled_count);
    if (probe_count > 0)
        sp_note(u->build, "lit-by-probes",
                "lightmap: %u instanced meshes are too fine for the budget, and are lit by probes",
                probe_count);
    if (shrunk_count > 0)
        sp_warn(u->build, "lightmap-shrunk",
                "%u charts are coarser than %.3g texels a metre, because a triangle or an "
                "instanced mesh must fit one page of %u texels a side; split it, or lower its "
                "lightmap_scale",
                shrunk_count, u->density, SP_DISK_MAX_LIGHT_SIDE);
}

/* The terrain's light has been laid out already, as one rectangle. */
static void size_terrain(unwrapper *u, const sp_model *model)
{
    u->has_terrain = sp_model_find(model, SP_SECTION_TERRAIN) != NULL;
    const sp_model_section *section = sp_model_find(model, SP_SECTION_TERRAIN_LIGHT);
    if (!section)
        return;
    const sp_disk_terrain_light *light = section->data;
    u->terrain_density = light->texels_per_metre;
    u->terrain = (sp_chart_image){.width = light->width, .height = light->height};
}

static void refine_curves(unwrapper *u, double budget)
{
    sp_curved_mesh *meshes = SP_NEW(&u->build->scratch, sp_curved_mesh, u->welded->mesh_count);
    for (uint32_t i = 0; i < u->welded->mesh_count; i++)
        meshes[i] = (sp_curved_mesh){&u->meshes[i].faces, u->meshes[i].copies, density_of(u, i)};
    double allowance = fmax(CURVE_SHARE * u->area * u->density * u->density,
                            fmin(MIN_CURVE_ALLOWANCE, CURVE_SHARE * budget));
    sp_refine_curved_surfaces(&u->build->scratch, meshes, u->welded->mesh_count, allowance);
}

static sp_result unwrap_meshes(unwrapper *u, sp_model *model)
{
    const sp_light_settings *settings = u->settings;
    sp_build *build = u->build;
    size_instances(u);
    sp_jobs_run(build, NULL, u->welded->mesh_count, join_faces, u, &build->scratch);
    double area = 0;
    for (uint32_t i = 0; i < u->welded->mesh_count; i++)
        area += u->meshes[i].faces.uniform_area * u->meshes[i].copies * u->meshes[i].spare_scale *
                u->meshes[i].spare_scale;
    size_terrain(u, model);
    if (area == 0 && u->terrain_density == 0)
        return SP_DONE;
    u->area = area;
    u->max_pool_texels = MAX_POOL_BUDGET_SHARE * settings->texel_budget;

    double budget = 0;
    u->density = area > 0 ? (float)settings->texels_per_metre : u->terrain_density;
    if (area > 0 && settings->texels_per_metre == SP_AUTO) {
        double terrain_texels = (double)u->terrain.width * u->terrain.height;
        budget = settings->texel_budget;
        double spare = fmax(budget - terrain_texels, 1);
        u->density = sp_max(sp_automatic_density(settings, area, spare),
                            (float)sqrt(MIN_BUDGET_SHARE * spare * SP_EXPECTED_COVERAGE / area));
    }
    if (area * u->density * u->density > SP_MAX_TEXELS)
        return refuse_size(u, area * u->density * u->density);

    if (budget > 0)
        refine_curves(u, budget);
    sp_jobs_run(build, NULL, u->welded->mesh_count, make_charts, u, &build->scratch);
    SP_TRY(fit_atlas(u, budget));
    if (u->meshes[0].atlas.page_count > 0)
        put_sections(u, model);
    report_fallbacks(u);
    return SP_DONE;
}

sp_result sp_unwrap(sp_build *build, const sp_light_settings *settings, const sp_welded *welded,
                    sp_model *model)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    unwrapper u = {.build = build,
                   .settings = settings,
                   .welded = welded,
                   .meshes = SP_NEW(&build->scratch, mesh_plan, welded->mesh_count),
                   .region_scales = SP_NEW(&build->scratch, uint32_t, welded->instance_count),
                   .images = SP_NEW(&build->scratch, uint32_t, welded->instance_count),
                   .layouts = {.policy = build->scratch.policy}};
    sp_result result = unwrap_meshes(&u, model);
    sp_arena_free(&u.layouts);
    sp_arena_rewind(&build->scratch, mark);
    return result;
}
