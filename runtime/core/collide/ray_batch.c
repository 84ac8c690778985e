/* Batches of unrelated rays, by interleaved traversal.
 *
 * A lone ray spends most of its time waiting: for a node to arrive from memory, and for branches
 * that no processor can predict. Here many rays are in flight, each with a short stack, and they
 * advance in rounds: a step for every ray that is at a node, then for every ray at a leaf, and then
 * the exact tests. A step does not branch on its result. It puts the ray in the queue for whatever
 * is now on top of its stack, and prefetches that, so the processor overlaps the steps of many
 * rays.
 *
 * The tests and the visitors are those of single rays, so the hits are the same. A ray that
 * outgrows its stack, or meets a bad index, is cast again alone. */
#include "runtime/core/collide/kernels.h"
#include "runtime/core/collide/ray.h"
#include "runtime/core/scene/state.h"

/* Enough to hide the waits, and few enough to stay in the first-level cache. */
#define RAYS_IN_FLIGHT 32u
#define SHORT_STACK 40u /* a multiple of 8 */

/* Below this, most rounds would be nearly empty. */
#define MIN_BATCH 8u

/* Far more than a ray needs in a sound tree, unless it skims a whole field of triangles. */
#define MAX_NODE_STEPS 4096u

typedef struct ray_batch {
    const sp_pack *pack;
    const sp_query_options *options;
    const sp_ray *rays;
    sp_hit *hits;  /* for closest hits, */
    bool *blocked; /* or else this */
    uint32_t count;
    uint32_t started;
    uint32_t first_failed; /* the lowest index of a ray that has failed, or none */
    sp_status status;      /* that ray's */
} ray_batch;

static void note_failure(ray_batch *batch, uint32_t index, sp_status status)
{
    if (status != SP_OK && index < batch->first_failed) {
        batch->first_failed = index;
        batch->status = status;
    }
}

static void cast_alone(ray_batch *batch, uint32_t index)
{
    const sp_ray *ray = &batch->rays[index];
    note_failure(batch, index,
                 batch->hits
                     ? sp_raycast(batch->pack, ray, batch->options, &batch->hits[index])
                     : sp_raycast_any(batch->pack, ray, batch->options, &batch->blocked[index]));
}

#ifdef SP_HAS_SIMD4

/* ---- Rays in flight ---- */

typedef enum flight_stage {
    IN_MESH,      /* mesh 0 or an instance's */
    IN_INSTANCES, /* the tree of them */
    STOPPED,      /* by its visitor */
    ABANDONED     /* to be cast alone */
} flight_stage;

/* A link of none on the stack marks the end of a tree. */
typedef struct flight {
    sp_slabs slabs;
    uint32_t height;
    uint32_t steps_left;
    /* Or-ed into a link, this makes it none if the ray must go to another tree there. */
    uint32_t transfer_bits;
    uint32_t lanes; /* that await the exact test */
    uint32_t links[SHORT_STACK];
    float entries[SHORT_STACK]; /* the t at which each is entered; only for closest hits */
    flight_stage stage;
    uint32_t index;
    sp_leaf leaf;
    sp_ray_query query;
} flight;

/* A ray is in one queue at a time. Each has a spare place, since a ray is written to all of them
 * and counted in one. */
typedef struct flight_queue {
    flight *items[RAYS_IN_FLIGHT + 1];
    size_t count;
} flight_queue;

typedef struct flight_queues {
    flight_queue nodes, leaves, triangles, transfers;
} flight_queues;

/* The ends of three queues, for a loop to keep in registers. */
typedef struct queue_ends {
    flight **nodes, **leaves, **transfers;
} queue_ends;

SP_INLINE queue_ends ends_of(flight_queues *queues)
{
    return (queue_ends){queues->nodes.items + queues->nodes.count,
                        queues->leaves.items + queues->leaves.count,
                        queues->transfers.items + queues->transfers.count};
}

SP_INLINE void keep_ends(flight_queues *queues, queue_ends ends)
{
    queues->nodes.count = (size_t)(ends.nodes - queues->nodes.items);
    queues->leaves.count = (size_t)(ends.leaves - queues->leaves.items);
    queues->transfers.count = (size_t)(ends.transfers - queues->transfers.items);
}

/* If `wanted` is 1, queues the ray for `link`, which is on top of its stack. */
SP_INLINE void enqueue_flight(queue_ends *ends, flight *ray, uint32_t link, size_t wanted)
{
    size_t is_leaf = link >> 31 & wanted;
    size_t transfers = (size_t)((link | ray->transfer_bits) == SP_DISK_NONE) & wanted;
    *ends->nodes = ray;
    *ends->leaves = ray;
    *ends->transfers = ray;
    ends->nodes += wanted - is_leaf;
    ends->leaves += is_leaf - transfers;
    ends->transfers += transfers;
}

SP_INLINE void end_flight(queue_ends *ends, flight *ray, flight_stage stage)
{
    ray->stage = stage;
    *ends->transfers++ = ray;
}

SP_INLINE void push_link(flight *ray, uint32_t link)
{
    ray->entries[ray->height] = -INFINITY; /* never pruned */
    ray->links[ray->height++] = link;
}

/* For each set of eight lanes, their indices in three bits each, and their count in the top byte.
 */
#define LANE_COUNT(set)                                                                            \
    (((set)&1u) + ((set) >> 1 & 1u) + ((set) >> 2 & 1u) + ((set) >> 3 & 1u) + ((set) >> 4 & 1u) +  \
     ((set) >> 5 & 1u) + ((set) >> 6 & 1u) + ((set) >> 7 & 1u))
#define LANE_AT(set, i) (((set) >> (i)&1u) * (i) << 3 * LANE_COUNT((set) % (1u << (i))))
#define LANE_LIST(set)                                                                             \
    (LANE_AT(set, 1) | LANE_AT(set, 2) | LANE_AT(set, 3) | LANE_AT(set, 4) | LANE_AT(set, 5) |     \
     LANE_AT(set, 6) | LANE_AT(set, 7) | LANE_COUNT(set) << 24)
#define LANE_LISTS_4(at)                                                                           \
    LANE_LIST(at), LANE_LIST((at) + 1), LANE_LIST((at) + 2), LANE_LIST((at) + 3)
#define LANE_LISTS_16(at)                                                                          \
    LANE_LISTS_4(at), LANE_LISTS_4((at) + 4), LANE_LISTS_4((at) + 8), LANE_LISTS_4((at) + 12)
#define LANE_LISTS_64(at)                                                                          \
    LANE_LISTS_16(at), LANE_LISTS_16((at) + 16), LANE_LISTS_16((at) + 32), LANE_LISTS_16((at) + 48)
static const uint32_t lane_lists[256] = {LANE_LISTS_64(0u), LANE_LISTS_64(64u), LANE_LISTS_64(128u),
                                         LANE_LISTS_64(192u)};

/* ---- From tree to tree ---- */

/* Puts a mesh's tree on the stack, to be traversed at the ray's frame. */
static void enter_mesh(const sp_bvh *bvh, flight *ray, uint32_t mesh)
{
    if (mesh >= bvh->tree_count || ray->height + 2 > SHORT_STACK) {
        ray->stage = ABANDONED;
        return;
    }
    const sp_disk_bvh_tree *tree = &bvh->trees[mesh];
    sp_swept_box within;
    sp_slabs_set(&ray->slabs, sp_traversal_localize(&ray->query.traversal, &within), &tree->bounds);
    ray->stage = IN_MESH;
    ray->transfer_bits = 0;
    push_link(ray, SP_DISK_NONE);
    if (tree->root != SP_DISK_NONE)
        push_link(ray, tree->root);
}

static void enter_instance(const sp_bvh *bvh, flight *ray, uint32_t instance)
{
    sp_traversal *traversal = &ray->query.traversal;
    const sp_disk_instance *record =
        sp_state_resting(traversal->pack, traversal->options->state, instance);
    if (!record || instance == traversal->options->skip_instance)
        return;
    traversal->frame = sp_frame_of_instance(record, instance);
    enter_mesh(bvh, ray, record->mesh);
}

static void resume_instances(const sp_bvh *bvh, flight *ray)
{
    sp_slabs_set(&ray->slabs, &ray->query.traversal.path, &bvh->trees[bvh->tree_count - 1].bounds);
    ray->stage = IN_INSTANCES;
    ray->transfer_bits = ~SP_DISK_BVH_LEAF;
}

/* Gives a flight the next ray that is sound. False if there are no more. */
static bool start_flight(ray_batch *batch, const sp_bvh *bvh, flight *ray)
{
    for (;; cast_alone(batch, ray->index)) {
        if (batch->started == batch->count)
            return false;
        ray->index = batch->started++;
        if (sp_ray_query_begin(&ray->query, batch->pack, &batch->rays[ray->index], batch->options,
                               !batch->hits))
            break;
    }
    ray->steps_left = MAX_NODE_STEPS;
    ray->height = 0;
    uint32_t instances = bvh->trees[bvh->tree_count - 1].root;
    if (instances != SP_DISK_NONE) {
        push_link(ray, SP_DISK_NONE);
        push_link(ray, instances);
    }
    enter_mesh(bvh, ray, 0);
    if (batch->options->skip_instance == 0 && ray->links[ray->height - 1] != SP_DISK_NONE)
        ray->height--;
    return true;
}

static void finish_flight(ray_batch *batch, flight *ray)
{
    sp_traversal *traversal = &ray->query.traversal;
    if (ray->stage < STOPPED && (batch->options->state || SP_COUNT(batch->pack, TERRAIN)))
        sp_traverse_moved_and_terrain(traversal);
    if (ray->stage == ABANDONED || traversal->status != SP_OK)
        cast_alone(batch, ray->index);
    else if (batch->hits)
        sp_ray_query_describe(&ray->query, &batch->hits[ray->index]);
    else
        batch->blocked[ray->index] = ray->query.found.triangle != SP_NONE;
}

/* Takes a ray out of the tree that it has ended, or into the instance that it has come to. False if
 * nothing is left for it to do. */
static bool transfer_flight(const sp_bvh *bvh, flight *ray)
{
    if (ray->stage >= STOPPED)
        return false;
    uint32_t link = ray->links[--ray->height];
    if (link != SP_DISK_NONE)
        enter_instance(bvh, ray, link & SP_DISK_BVH_FIRST);
    else if (ray->height <= 1)
        return false;
    else
        resume_instances(bvh, ray);
    return ray->stage != ABANDONED;
}

static void run_transfers(ray_batch *batch, const sp_bvh *bvh, flight_queues *queues)
{
    size_t count = queues->transfers.count;
    queues->transfers.count = 0;
    queue_ends ends = ends_of(queues);
    for (size_t i = 0; i < count; i++) {
        flight *ray = queues->transfers.items[i];
        if (!transfer_flight(bvh, ray)) {
            finish_flight(batch, ray);
            if (!start_flight(batch, bvh, ray))
                continue;
        }
        enqueue_flight(&ends, ray, ray->links[ray->height - 1], 1);
    }
    keep_ends(queues, ends);
}

/* ---- The rounds ---- */

/* NOLINTBEGIN(readability-duplicate-include): a template */
#ifdef SP_BATCHES_BY_FOURS
#define SP_WIDTH 4
#include "runtime/core/collide/ray_batch_rounds.inc"
#endif
#ifdef SP_HAS_SIMD8
#define SP_WIDTH 8
#include "runtime/core/collide/ray_batch_rounds.inc"
#endif
/* NOLINTEND(readability-duplicate-include) */

typedef void round_runner(const ray_batch *batch, flight_queues *queues);

/* NULL if rays are best cast one at a time, as they are with SSE alone on all but huge scenes. */
static round_runner *round_runner_for(const sp_pack *pack)
{
#ifdef SP_HAS_SIMD8
    if (pack->private_features & SP_FEATURE_AVX2)
        return run_round8;
#endif
#ifdef SP_BATCHES_BY_FOURS
    if (pack->private_features & SP_FEATURE_SIMD4)
        return run_round4;
#endif
    return NULL;
}

static void cast_interleaved(ray_batch *batch, round_runner *run_round)
{
    const sp_bvh bvh = sp_bvh_of(batch->pack);
    flight flights[RAYS_IN_FLIGHT];
    flight_queues queues;
    queues.nodes.count = queues.leaves.count = queues.triangles.count = queues.transfers.count = 0;
    queue_ends ends = ends_of(&queues);
    for (flight *ray = flights; ray < flights + RAYS_IN_FLIGHT && start_flight(batch, &bvh, ray);
         ray++)
        enqueue_flight(&ends, ray, ray->links[ray->height - 1], 1);
    keep_ends(&queues, ends);

    while (queues.nodes.count + queues.leaves.count + queues.transfers.count) {
        run_round(batch, &queues);
        run_transfers(batch, &bvh, &queues);
    }
}

#endif

static sp_status cast_batch(ray_batch batch)
{
    batch.first_failed = SP_NONE;
#ifdef SP_HAS_SIMD4
    round_runner *run_round = round_runner_for(batch.pack);
    const sp_query_options *resolved = sp_query_resolve(batch.options);
    if (resolved && batch.count >= MIN_BATCH && sp_bvh_of(batch.pack).tree_count && run_round &&
        sp_state_check(batch.pack, resolved->state) == SP_OK) {
        batch.options = resolved;
        cast_interleaved(&batch, run_round);
    }
#endif
    while (batch.started < batch.count)
        cast_alone(&batch, batch.started++);
    return batch.status;
}

sp_status sp_raycast_batch(const sp_pack *pack, const sp_ray *rays, uint32_t count,
                           const sp_query_options *options, sp_hit *hits)
{
    return cast_batch(
        (ray_batch){.pack = pack, .options = options, .rays = rays, .hits = hits, .count = count});
}

sp_status sp_raycast_any_batch(const sp_pack *pack, const sp_ray *rays, uint32_t count,
                               const sp_query_options *options, bool *blocked)
{
    return cast_batch((ray_batch){
        .pack = pack, .options = options, .rays = rays, .blocked = blocked, .count = count});
}
