/* Casts a ray for each pixel of six views from each eye, and asks whether what it meets was culled.
 * Every other eye has the doors open. Whether the default smallest_hole would mend a loss is found
 * by trying it. */
#include "tools/pvsgen/check.h"

#include "runtime/core/vis/vis.h"
#include "scenepack/terrain.h"
#include "tools/pvsgen/graph.h"

#define VIEW_SIDE 48 /* pixels */
#define VIEW_COUNT 6
#define MAX_LAYERS 8 /* of glass and cut-outs that a ray goes through */
#define RIMS_PER_EYE 500u

/* In metres: eyes keep this far from walls, or less in a scene with a finer lattice. */
#define EYE_CLEARANCE 0.25f

typedef struct eye_result {
    uint32_t lost[SP_CHECK_METHOD_COUNT];
    uint64_t kept[SP_CHECK_METHOD_COUNT];
    uint64_t seen;
    sp_sightings missed;
} eye_result;

typedef struct checker {
    sp_pack pack;
    sp_vis_faces faces;
    sp_rims rims;
    sp_viewpoints eyes;
    const sp_state *states[2]; /* for even and odd eyes */
    eye_result *results;
} checker;

/* One eye's work. */
typedef struct inspection {
    const checker *checker;
    const sp_state *state;
    sp_sight *sights[SP_CHECK_METHOD_COUNT];
    uint64_t *seen; /* a bit for each item */
    eye_result *result;
    sp_arena *results;
} inspection;

bool sp_sighting_is_culled(const sp_sight *sight, const sp_item *items, const sp_sighting *it)
{
    if (it->item == SP_NONE)
        return !sp_sight_sees_box(
            sight, sp_box_load(&SP_ARRAY(sight->pack, INSTANCES)[it->instance].bounds));
    return sp_sight_hides_item(sight, it->item) ||
           (sight->occlusion && sp_occlusion_hides(sight->occlusion, items[it->item].bounds));
}

static void inspect_pixel(const inspection *in, sp_ray ray)
{
    const checker *c = in->checker;
    sp_query_options options = sp_blocker_query(in->state, SP_QUERY_AS_DRAWN);
    options.traits = SP_TRAIT_DRAW;
    bool lost[SP_CHECK_METHOD_COUNT] = {false};
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        sp_hit hit;
        if (sp_raycast(&c->pack, &ray, &options, &hit) != SP_OK || hit.triangle == SP_NONE ||
            hit.instance == SP_TERRAIN)
            break;
        sp_sighting it = {ray.origin, sp_v3_add_scaled(ray.origin, ray.direction, hit.distance),
                          hit.instance, sp_item_of_hit(&c->pack, &hit), in->state != NULL};
        if (it.item != SP_NONE)
            sp_bit_set(in->seen, it.item);
        bool any = false;
        for (int i = 0; i < SP_CHECK_METHOD_COUNT; i++) {
            bool culled = sp_sighting_is_culled(in->sights[i], c->faces.items, &it);
            lost[i] |= culled;
            any |= culled;
        }
        if (any)
            *SP_PUSH(in->results, in->result->missed) = it;
        if (!(hit.traits & (SP_TRAIT_BLENDED | SP_TRAIT_CUT_OUT)))
            break;
        ray.min_distance = nextafterf(hit.distance, INFINITY);
    }
    for (int i = 0; i < SP_CHECK_METHOD_COUNT; i++)
        in->result->lost[i] += lost[i];
}

static void inspect_view(const inspection *in, const sp_view *view, sp_random *random)
{
    sp_vec3 right = sp_v3_cross(view->forward, view->up);
    for (int row = 0; row < VIEW_SIDE; row++) {
        for (int column = 0; column < VIEW_SIDE; column++) {
            float x = ((float)column + sp_random_unit(random)) * 2 / VIEW_SIDE - 1;
            float y = ((float)row + sp_random_unit(random)) * 2 / VIEW_SIDE - 1;
            sp_vec3 direction =
                sp_v3_add_scaled(sp_v3_add_scaled(view->forward, right, x), view->up, y);
            inspect_pixel(in, (sp_ray){view->eye, direction, INFINITY, view->near_distance});
        }
    }
}

/* Adds to `kept` the items that a view's depth buffer was asked about and left. */
static void note_unoccluded(const checker *c, const sp_sight *sight, const sp_view *view,
                            uint64_t *kept)
{
    sp_vec3 right = sp_v3_cross(view->forward, view->up);
    const sp_vec3 sides[4] = {sp_v3_add(view->forward, right), sp_v3_sub(view->forward, right),
                              sp_v3_add(view->forward, view->up),
                              sp_v3_sub(view->forward, view->up)};
    for (uint32_t i = 0; i < c->faces.item_count; i++) {
        const sp_item *item = &c->faces.items[i];
        bool in_view = item->triangle_count > 0 && !sp_sight_hides_item(sight, i);
        for (int k = 0; k < 4 && in_view; k++)
            in_view = sp_v3_dot(sides[k], sp_v3_sub(sp_box_center(item->bounds), view->eye)) >=
                      -sp_v3_dot(sp_v3_abs(sides[k]), sp_box_extent(item->bounds)) / 2;
        if (in_view && !sp_sighting_is_culled(sight, c->faces.items, &(sp_sighting){.item = i}))
            sp_bit_set(kept, i);
    }
}

static uint64_t weigh_items(const sp_vis_faces *faces, const uint64_t *bits)
{
    uint64_t triangles = 0;
    for (uint32_t i = 0; i < faces->item_count; i++)
        triangles += !bits || sp_bit_test(bits, i) ? faces->items[i].triangle_count : 0;
    return triangles;
}

static void inspect_eye(void *context, size_t index, sp_worker *worker)
{
    const checker *c = context;
    size_t words = sp_bit_words(c->faces.item_count);
    inspection in = {.checker = c,
                     .state = c->states[index % 2],
                     .seen = SP_NEW(&worker->scratch, uint64_t, words),
                     .result = &c->results[index],
                     .results = &worker->results};
    sp_vec3 eye = c->eyes.items[index];
    size_t size = sp_sight_size(&c->pack);
    for (int i = SP_CHECK_PVS; i <= SP_CHECK_PORTALS; i++) {
        sp_sight_from_point(&c->pack, in.state, eye,
                            i == SP_CHECK_PVS ? SP_CULL_PVS : SP_CULL_PORTALS,
                            sp_arena_alloc(&worker->scratch, size, 1), size, &in.sights[i]);
        const sp_sight *sight = in.sights[i];
        in.result->kept[i] = weigh_items(&c->faces, sight->pvs ? sight->pvs : sight->portal_items);
    }

    /* The cube of views is turned at random, so that its seams and pixels line up with nothing. */
    sp_random random = {index};
    sp_vec3 axes[3] = {sp_random_direction(&random)};
    axes[1] = sp_v3_perpendicular(axes[0]);
    axes[2] = sp_v3_cross(axes[0], axes[1]);
    void *memory = sp_arena_alloc(&worker->scratch, size, 1);
    uint64_t *unoccluded = SP_NEW(&worker->scratch, uint64_t, words);
    for (int i = 0; i < VIEW_COUNT; i++) {
        sp_view view = {.eye = eye,
                        .forward = sp_v3_scale(axes[i / 2], i % 2 ? 1 : -1),
                        .up = axes[(i / 2 + 1) % 3],
                        .left = -1,
                        .right = 1,
                        .bottom = -1,
                        .top = 1};
        sp_sight_from_view(&c->pack, in.state, &view, SP_CULL_PORTALS | SP_CULL_OCCLUSION, memory,
                           size, &in.sights[SP_CHECK_OCCLUSION]);
        inspect_view(&in, &view, &random);
        note_unoccluded(c, in.sights[SP_CHECK_OCCLUSION], &view, unoccluded);
    }
    in.result->kept[SP_CHECK_OCCLUSION] = weigh_items(&c->faces, unoccluded);
    in.result->seen = weigh_items(&c->faces, in.seen);
}

static sp_check_report add_up(const checker *c)
{
    sp_check_report report = {.eye_count = (uint32_t)c->eyes.count,
                              .ray_count = VIEW_COUNT * VIEW_SIDE * VIEW_SIDE,
                              .passed = true};
    double all = fmax((double)weigh_items(&c->faces, NULL), 1) * report.eye_count;
    for (uint32_t eye = 0; eye < report.eye_count; eye++) {
        const eye_result *result = &c->results[eye];
        report.seen += (double)result->seen / all;

        for (int i = 0; i < SP_CHECK_METHOD_COUNT; i++) {
            sp_check_score *score = &report.scores[i];
            double lost = 1e6 * result->lost[i] / report.ray_count;
            score->mean_lost += lost / report.eye_count;
            score->kept += (double)result->kept[i] / all;
            if (lost > score->worst_lost) {
                score->worst_lost = lost;
                score->worst_eye = c->eyes.items[eye];
            }
        }
    }
    for (int i = 0; i < SP_CHECK_METHOD_COUNT; i++)
        report.passed &= report.scores[i].mean_lost <= SP_CHECK_MEAN_LIMIT &&
                         report.scores[i].worst_lost <= SP_CHECK_WORST_LIMIT;
    return report;
}

/* ---- Mending ---- */

static bool keeps_all(const checker *c, const sp_model *model, const sp_sightings *missed,
                      sp_arena *arena)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    size_t size = sp_sight_size(&pack);
    void *memory = sp_arena_alloc(arena, size, 1);
    sp_sight *sight = NULL;
    for (const sp_sighting *it = missed->items; it < missed->items + missed->count; it++) {
        if (!sight || !sp_v3_equal(it->eye, it[-1].eye))
            sp_sight_from_point(&pack, c->states[it->open_doors], it->eye, SP_CULL_PORTALS, memory,
                                size, &sight);
        if (sight && sp_sighting_is_culled(sight, c->faces.items, it))
            return false;
    }
    return true;
}

static bool default_mends(sp_build *build, sp_vis_settings settings, const sp_model *model,
                          const checker *c, const sp_sightings *missed, sp_arena *arena)
{
    settings.smallest_hole = SP_AUTO;
    sp_model trial = {.origin = {model->origin[0], model->origin[1], model->origin[2]}};
    for (size_t i = 0; i < model->sections.count; i++)
        if (!((model->sections.items[i].entry.stage | model->sections.items[i].entry.depends) &
              SP_DISK_STAGE_VISIBILITY))
            sp_model_put_section(build, &trial, &model->sections.items[i]);
    sp_cell_graph graph = {.arena = arena};
    if (sp_lattice_build(&c->rims, SP_AUTO, arena, &graph.lattice) &&
        sp_cell_graph_make(build, &settings, &graph, &trial)) {
        sp_flat_graph flat = sp_cell_graph_flatten(&graph, arena);
        sp_cell_graph_store(build, &graph, &flat, arena, &trial);
    }
    return keeps_all(c, &trial, missed, arena);
}

sp_check_report sp_vis_check(sp_build *build, const sp_vis_settings *settings,
                             const sp_model *model, uint32_t eye_count)
{
    sp_arena arena = {.policy = build->scratch.policy};
    checker c = {0};
    sp_model_view(model, &c.pack);
    sp_vis_faces_gather(&c.pack, &arena, &c.faces);
    c.rims = sp_rims_find(&c.faces, &arena);
    const sp_disk_vis_grid *grid = sp_vis_grid(&c.pack);
    sp_view_boxes volumes = sp_view_boxes_of(settings, model, &arena);
    float clearance = sp_min(grid ? grid->spacing : EYE_CLEARANCE, EYE_CLEARANCE);
    c.eyes = sp_viewpoints_scatter(&c.pack, &c.faces, &volumes, clearance, eye_count,
                                   &(sp_random){0}, &arena);
    c.states[1] = sp_state_without_doors(&c.pack, &arena);
    c.results = SP_NEW(&arena, eye_result, c.eyes.count);
    sp_jobs_run(build, "checking", c.eyes.count, inspect_eye, &c, &arena);

    sp_check_report report = add_up(&c);
    sp_sightings missed = {0};
    for (size_t eye = 0; eye < c.eyes.count; eye++)
        for (size_t i = 0; i < c.results[eye].missed.count; i++)
            *SP_PUSH(&arena, missed) = c.results[eye].missed.items[i];
    report.gaps =
        sp_check_gaps(build, &c.pack, &c.rims, (uint64_t)RIMS_PER_EYE * eye_count, &missed, &arena);
    report.passed &= report.gaps.lost_count == 0;
    report.any_lost = missed.count > 0;
    /* Release 1.0's `auto` is not today's. */
    if (report.any_lost && grid &&
        (settings->smallest_hole != SP_AUTO || !sp_vis_is_packed(&c.pack)))
        report.default_mends = default_mends(build, *settings, model, &c, &missed, &arena);
    sp_arena_free(&arena);
    return report;
}
