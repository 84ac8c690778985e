/* Ranks clusters by how much they hide from sample viewpoints that the portals do not.
 *
 * From each eye, rays go to the corners of some of the items that the portal query keeps. If all
 * eight are stopped, the clusters that stopped them share the credit for that item's triangles.
 * No sample visits every copy of a repeated room, so a cluster that serves in a few instances is
 * taken in them all. Nor does one visit every street of a town, so if the sample finds more than it
 * can keep, every cluster that is as broad as those is tried instead. */
#include "tools/pvsgen/occluders.h"

#include "runtime/core/base/top_k.h"
#include "runtime/core/vis/vis.h"
#include "tools/common/base/sort.h"

#include <stdlib.h>

#define ITEMS_PER_EYE 96u

/* The number of viewpoints follows the number of items. */
#define MIN_EYES 8u
#define DEFAULT_EYES 128u
#define ITEMS_PER_FURTHER_EYE 32u
#define MAX_EYES 512u

/* From an eye that it is useful to, a cluster must hide this many triangles for each of its own:
 * drawing a triangle in software costs far more than a GPU takes to reject one. */
#define MIN_GAIN 4.0

/* Unless the depth buffer really removes this share of the triangles that portals keep, from this
 * many fresh eyes, it would not repay its time, and the pack gets no occluders. */
#define MIN_SAVING 0.1
#define TRIAL_EYES 64u

/* Each view looks at every record, so there may be no more than this. */
#define MAX_SAMPLED_OCCLUDERS 4096u
#define MAX_SAMPLED_TRIANGLES 16384u
#define MAX_BROAD_OCCLUDERS 16384u

/* A cluster is broad if it is broader than one in this many of those that the sample chose. */
#define NARROW_SHARE 10u

/* A cluster that is chosen in this many instances is chosen in all. */
#define MIN_REPEATS 8u

typedef struct credit {
    uint32_t instance, cluster;
    uint32_t eye;
    double triangles;
} credit;

typedef SP_LIST(credit) credits;

typedef struct viewpoint {
    credits earned;
    double kept, occluded; /* triangles */
} viewpoint;

typedef struct chooser {
    sp_pack pack;
    const sp_vis_faces *faces;
    sp_viewpoints eyes;
    void **sights; /* memory for each worker */
    viewpoint *viewpoints;
} chooser;

static bool is_still_hit(void *context, const sp_hit *hit)
{
    return sp_item_of_hit(context, hit) != SP_NONE;
}

static void credit_hiders(chooser *c, uint32_t eye, const sp_item *item, double weight,
                          sp_arena *arena)
{
    sp_query_options options = sp_blocker_query(NULL, SP_QUERY_AS_DRAWN);
    options.filter = is_still_hit;
    options.filter_context = &c->pack;
    sp_vec3 origin = c->eyes.items[eye];
    float nearest = sp_box_distance(item->bounds, origin);
    credit shares[8];
    for (int i = 0; i < 8; i++) {
        sp_box box = item->bounds;
        sp_ray ray = sp_ray_between(origin, sp_v3(i & 1 ? box.low.x : box.high.x,
                                                  i & 2 ? box.low.y : box.high.y,
                                                  i & 4 ? box.low.z : box.high.z));
        ray.max_distance = nearest;
        sp_hit hit;
        if (sp_raycast(&c->pack, &ray, &options, &hit) != SP_OK || hit.triangle == SP_NONE)
            return;
        shares[i] = (credit){hit.instance, SP_ARRAY(&c->pack, TRIANGLES)[hit.triangle].cluster, eye,
                             weight * item->triangle_count / 8};
    }
    memcpy(SP_EXTEND(arena, c->viewpoints[eye].earned, 8), shares, sizeof shares);
}

typedef SP_LIST(uint32_t) item_list;

/* The items that portals keep from an eye. It also sets the viewpoint's `kept`. */
static item_list list_kept(chooser *c, size_t eye, sp_worker *worker)
{
    item_list kept = {0};
    sp_sight *sight;
    if (sp_sight_from_point(&c->pack, NULL, c->eyes.items[eye], SP_CULL_PORTALS,
                            c->sights[worker->index], sp_sight_size(&c->pack), &sight) != SP_OK)
        return kept;
    for (uint32_t i = 0; i < c->faces->item_count; i++) {
        if (c->faces->items[i].triangle_count > 0 && !sp_sight_hides_item(sight, i)) {
            *SP_PUSH(&worker->scratch, kept) = i;
            c->viewpoints[eye].kept += c->faces->items[i].triangle_count;
        }
    }
    return kept;
}

static void look_from_eye(void *context, size_t index, sp_worker *worker)
{
    chooser *c = context;
    item_list kept = list_kept(c, index, worker);
    sp_random random = {index};
    size_t stride = kept.count / ITEMS_PER_EYE + 1;
    for (size_t i = sp_random_bits(&random) % stride; i < kept.count; i += stride)
        credit_hiders(c, (uint32_t)index, &c->faces->items[kept.items[i]], (double)stride,
                      &worker->results);
}

static int compare_clusters(const void *left, const void *right)
{
    const credit *a = left;
    const credit *b = right;
    if (a->instance != b->instance)
        return SP_COMPARE(a->instance, b->instance);
    if (a->cluster != b->cluster)
        return SP_COMPARE(a->cluster, b->cluster);
    return SP_COMPARE(a->eye, b->eye);
}

static int compare_merits(const void *left, const void *right)
{
    double a = ((const credit *)left)->triangles;
    double b = ((const credit *)right)->triangles;
    return a != b ? SP_COMPARE(b, a) : compare_clusters(left, right);
}

/* Leaves one credit for each worthwhile cluster, per triangle of its own, the best first. Credits
 * are multiples of an eighth, so their sums do not depend on the order of equal entries. */
static void rank_clusters(const sp_pack *pack, credits *all)
{
    sp_sort(all->items, all->count, sizeof *all->items, compare_clusters);
    size_t count = 0;
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        credit total = {all->items[first].instance, all->items[first].cluster, 0, 0};
        uint32_t eye_count = 0;
        for (; end < all->count && all->items[end].instance == total.instance &&
               all->items[end].cluster == total.cluster;
             end++) {
            eye_count += end == first || all->items[end].eye != all->items[end - 1].eye;
            total.triangles += all->items[end].triangles;
        }
        total.triangles /= SP_ARRAY(pack, CLUSTERS)[total.cluster].triangle_count;
        if (total.triangles >= MIN_GAIN * eye_count)
            all->items[count++] = total;
    }
    all->count = count;
    sp_sort(all->items, all->count, sizeof *all->items, compare_merits);
}

typedef SP_LIST(sp_disk_occluder) occluder_list;

static sp_disk_occluder occluder_of(const sp_pack *pack, uint32_t instance, uint32_t index)
{
    const sp_disk_instance *placed = &SP_ARRAY(pack, INSTANCES)[instance];
    const sp_disk_cluster *cluster = &SP_ARRAY(pack, CLUSTERS)[index];
    const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[placed->mesh];
    sp_transform transform = sp_transform_load(placed->transform);
    return (sp_disk_occluder){
        .bounds = sp_box_pack(sp_transform_box(&transform, sp_box_load(&cluster->bounds))),
        .instance = instance,
        .cluster = index,
        .item = sp_item_of_cluster(placed, instance, mesh, index, cluster),
        .triangle_count = cluster->triangle_count};
}

static void add_occluder(const sp_pack *pack, const credit *chosen, sp_arena *arena,
                         occluder_list *occluders)
{
    if (occluders->count < MAX_SAMPLED_OCCLUDERS)
        *SP_PUSH(arena, *occluders) = occluder_of(pack, chosen->instance, chosen->cluster);
}

static void add_everywhere(const sp_pack *pack, credit chosen, sp_arena *arena,
                           occluder_list *occluders)
{
    const sp_disk_instance *instances = SP_ARRAY(pack, INSTANCES);
    uint32_t mesh = instances[chosen.instance].mesh;
    for (chosen.instance = 1; chosen.instance < SP_COUNT(pack, INSTANCES); chosen.instance++)
        if (instances[chosen.instance].mesh == mesh &&
            sp_instance_is_still(&instances[chosen.instance]))
            add_occluder(pack, &chosen, arena, occluders);
}

/* A cluster's triangles are stored once, and so are counted once. False if they do not fit. */
static bool charge(const sp_pack *pack, uint32_t cluster, uint32_t *uses, uint32_t *budget)
{
    uint32_t cost = uses[cluster] > 0 ? 0 : SP_ARRAY(pack, CLUSTERS)[cluster].triangle_count;
    if (cost > *budget)
        return false;
    *budget -= cost;
    uses[cluster]++;
    return true;
}

/* `is_full` is set if some that were worthwhile had to be left out. */
static occluder_list choose_sampled(sp_build *build, const chooser *c, uint32_t budget,
                                    sp_arena *scratch, bool *is_full)
{
    credits all = {0};
    for (const viewpoint *view = c->viewpoints; view < c->viewpoints + c->eyes.count; view++)
        for (size_t i = 0; i < view->earned.count; i++)
            *SP_PUSH(scratch, all) = view->earned.items[i];
    if (all.count > 0)
        rank_clusters(&c->pack, &all);

    uint32_t *uses = SP_NEW(scratch, uint32_t, SP_COUNT(&c->pack, CLUSTERS));
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (charge(&c->pack, all.items[i].cluster, uses, &budget))
            all.items[count++] = all.items[i];

    occluder_list occluders = {0};
    for (const credit *chosen = all.items; chosen < all.items + count; chosen++) {
        uint32_t *use_count = &uses[chosen->cluster];
        if (*use_count >= MIN_REPEATS) {
            add_everywhere(&c->pack, *chosen, &build->arena, &occluders);
            *use_count = 0;
        } else if (*use_count > 0) {
            add_occluder(&c->pack, chosen, &build->arena, &occluders);
        }
    }
    *is_full = count < all.count || occluders.count == MAX_SAMPLED_OCCLUDERS;
    return occluders;
}

/* The largest side of its box, for each triangle. */
static float breadth_of(const sp_disk_occluder *occluder)
{
    sp_vec3 extent = sp_box_extent(sp_box_load(&occluder->bounds));
    return sp_v3_largest(sp_v3(extent.x * extent.y, extent.y * extent.z, extent.z * extent.x)) /
           (float)occluder->triangle_count;
}

static bool is_broader(const void *left, const void *right)
{
    return breadth_of(left) > breadth_of(right);
}

/* `sampled` is not empty. */
static occluder_list choose_broad(sp_build *build, const chooser *c, occluder_list sampled,
                                  uint32_t budget, sp_arena *scratch)
{
    const sp_pack *pack = &c->pack;
    sp_disk_occluder *picks = SP_NEW(scratch, sp_disk_occluder, MAX_BROAD_OCCLUDERS);
    sp_top_k top = {picks, sizeof *picks, is_broader, MAX_BROAD_OCCLUDERS, 0};
    for (size_t i = 0; i < sampled.count; i++)
        sp_top_k_offer(&top, &sampled.items[i]);
    uint32_t count = sp_top_k_sort(&top);
    float least = breadth_of(&picks[count - 1 - count / NARROW_SHARE]);

    top.count = 0;
    const sp_item *items = c->faces->items;
    for (const sp_item *item = items; item < items + c->faces->item_count; item++) {
        for (uint32_t i = 0; i < item->cluster_count && item->triangle_count > 0; i++) {
            sp_disk_occluder occluder = occluder_of(pack, item->instance, item->first_cluster + i);
            uint32_t traits = SP_ARRAY(pack, CLUSTERS)[occluder.cluster].traits;
            if ((SP_ARRAY(pack, TRAITS)[traits].flags & SP_DISK_TRAIT_OCCLUDE) &&
                breadth_of(&occluder) >= least)
                sp_top_k_offer(&top, &occluder);
        }
    }
    count = sp_top_k_sort(&top);
    uint32_t *uses = SP_NEW(scratch, uint32_t, SP_COUNT(pack, CLUSTERS));
    occluder_list broad = {0};
    for (uint32_t i = 0; i < count; i++)
        if (charge(pack, picks[i].cluster, uses, &budget))
            *SP_PUSH(&build->arena, broad) = picks[i];
    return broad;
}

/* Looks to the four sides as a camera would. */
static void try_from_eye(void *context, size_t index, sp_worker *worker)
{
    chooser *c = context;
    list_kept(c, index, worker);
    static const sp_vec3 headings[4] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};
    sp_view view = {.eye = c->eyes.items[index],
                    .up = {0, 1, 0},
                    .left = -1,
                    .right = 1,
                    .bottom = -0.6f,
                    .top = 0.6f};
    for (int k = 0; k < 4; k++) {
        view.forward = headings[k];
        sp_sight *sight;
        if (sp_sight_from_view(&c->pack, NULL, &view, SP_CULL_PORTALS | SP_CULL_OCCLUSION,
                               c->sights[worker->index], sp_sight_size(&c->pack), &sight) != SP_OK)
            return;
        for (uint32_t i = 0; i < c->faces->item_count && sight->occlusion; i++) {
            const sp_item *item = &c->faces->items[i];
            if (item->triangle_count > 0 && !sp_sight_hides_item(sight, i) &&
                sp_occlusion_hides(sight->occlusion, item->bounds))
                c->viewpoints[index].occluded += item->triangle_count;
        }
    }
}

/* Runs `job` for each of the chooser's eyes, on the model as it now is. */
static void visit_eyes(sp_build *build, const sp_model *model, chooser *c, sp_job *job,
                       sp_arena *scratch)
{
    sp_model_view(model, &c->pack);
    c->sights = sp_memory_for_workers(build, sp_sight_size(&c->pack), scratch);
    c->viewpoints = SP_NEW(scratch, viewpoint, c->eyes.count);
    sp_jobs_run(build, "occluders", c->eyes.count, job, c, scratch);
}

/* Puts occluders into the model, and returns the share that they remove of what portals keep. */
static double try_occluders(sp_build *build, chooser *c, occluder_list occluders, sp_arena *scratch,
                            sp_model *model)
{
    SP_PUT(build, model, OCCLUDERS, occluders.items, occluders.count);
    visit_eyes(build, model, c, try_from_eye, scratch);
    double kept = 0;
    double occluded = 0;
    for (size_t i = 0; i < c->eyes.count; i++) {
        kept += c->viewpoints[i].kept;
        occluded += c->viewpoints[i].occluded;
    }
    return kept > 0 ? occluded / kept : 0;
}

void sp_occluders_choose(sp_build *build, const sp_vis_settings *settings,
                         const sp_vis_faces *faces, sp_arena *scratch, sp_model *model)
{
    sp_view_boxes volumes = sp_view_boxes_of(settings, model, scratch);
    uint32_t count = sp_min_u32(MIN_EYES + faces->drawn_item_count / 2,
                                DEFAULT_EYES + faces->drawn_item_count / ITEMS_PER_FURTHER_EYE);
    count = (uint32_t)((float)sp_min_u32(count, MAX_EYES) * sp_min(faces->effort, 1));
    count = sp_max_u32(count, MIN_EYES);
    sp_random random = {1}; /* not the eyes that a check will use */
    chooser c = {.faces = faces};
    sp_model_view(model, &c.pack);
    c.eyes = sp_viewpoints_scatter(&c.pack, faces, &volumes, 0, count, &random, scratch);
    visit_eyes(build, model, &c, look_from_eye, scratch);
    bool is_full;
    occluder_list best = choose_sampled(
        build, &c, sp_min_u32(settings->occluders, MAX_SAMPLED_TRIANGLES), scratch, &is_full);
    if (best.count == 0)
        return;

    count = sp_min_u32(count, TRIAL_EYES);
    c.eyes = sp_viewpoints_scatter(&c.pack, faces, &volumes, 0, count, &random, scratch);
    double saving = try_occluders(build, &c, best, scratch, model);
    if (is_full) {
        occluder_list broad = choose_broad(build, &c, best, settings->occluders, scratch);
        double broad_saving = try_occluders(build, &c, broad, scratch, model);
        if (broad_saving >= saving + MIN_SAVING * (1 - saving))
            return;
    }
    SP_PUT(build, model, OCCLUDERS, best.items, saving < MIN_SAVING ? 0 : best.count);
}
