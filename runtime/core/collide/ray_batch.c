/* Batches of unrelated rays, by interleaved traversal.
 *
 * A lone ray spends most of its time waiting: for a node to arrive from memory, and for branches
 * that no processor can predict. Here many rays are in flight, each with a short stack, and they
 * advance in rounds: a step for every ray that is at a node, then for every ray at a leaf, and then
 * the exact tests. A step does not branch on its result. It notes the ray's next link and
 * prefetches that, so the processor overlaps the steps of many rays. The rays are then sorted by
 * their links, a vector at a time.
 *
 * The steps are those of lone rays, so the hits are the same. A ray that outgrows its stack, or
 * meets a bad index, is cast again alone. So is every ray in the plain BVH of release 1.0. */
#include "runtime/core/collide/ray_steps.h"
#include "runtime/core/scene/state.h"

/* Enough to hide the waits, and few enough to stay in the first-level cache. */
#define RAYS_IN_FLIGHT 32u /* at most; a multiple of 8 */
#define SHORT_STACK 40u    /* a multiple of 8 */

/* Below this, most rounds would be nearly empty. */
#define MIN_BATCH 8u

/* So few nodes and their leaves take about 500 KB. They stay in the second-level cache, and
 * prefetching them costs more than it saves. */
#define MAX_CACHED_NODES 600u

/* Far more than a ray needs in a sound tree, unless it skims a whole field of triangles. */
#define MAX_NODE_STEPS 4096u

typedef struct ray_batch {
    const sp_pack *pack;
    const sp_query_options *options;
    const sp_ray *rays;
    sp_hit *hits;  /* for closest hits, */
    bool *blocked; /* or else this */
    const sp_disk_bvh_tree *instances;
    bool has_more; /* than its trees: a state or a terrain */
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
    ABANDONED,    /* to be cast alone */
    IDLE
} flight_stage;

typedef struct flight {
    sp_ray_query query;
    sp_slabs slabs;
    size_t height;
    uint32_t steps_left;
    uint32_t index; /* in the batch */
    flight_stage stage;
    uint32_t links[SHORT_STACK];
    float entries[SHORT_STACK];
} flight;

/* A set of flights has a bit for each. */
typedef struct flight_pool {
    uint32_t next_links[RAYS_IN_FLIGHT]; /* off the stack; none for an idle flight */
    uint32_t busy, in_instances;         /* sets */
    sp_ray_aimer *aim;
    flight flights[RAYS_IN_FLIGHT];
} flight_pool;

/* Triangles of one leaf that await the exact test. */
typedef struct candidates {
    _Alignas(32) sp_sheared_vertices sheared;
    const uint32_t *leaf_words;
    uint32_t slot; /* of the flight */
    uint32_t lanes;
} candidates;

SP_INLINE sp_ray_stack stack_of(flight *ray)
{
    return (sp_ray_stack){ray->links, ray->entries, ray->height};
}

SP_INLINE void push_link(flight *ray, uint32_t link)
{
    ray->entries[ray->height] = -INFINITY; /* never pruned */
    ray->links[ray->height++] = link;
}

SP_INLINE uint32_t pop_link(flight *ray)
{
    return ray->links[--ray->height];
}

/* ---- From tree to tree ---- */

/* These give the flight's next link. */

SP_INLINE uint32_t end_flight(flight *ray, flight_stage stage)
{
    ray->stage = stage;
    return SP_DISK_NONE;
}

SP_INLINE uint32_t enter_tree(const flight_pool *pool, flight *ray, const sp_disk_bvh_tree *tree,
                              const sp_swept_box *path)
{
    pool->aim(&ray->query.traversal, tree, path, &ray->slabs);
    ray->stage = IN_MESH;
    if (tree->root != SP_DISK_NONE)
        push_link(ray, SP_DISK_NONE);
    return tree->root;
}

static uint32_t enter_instance(const flight_pool *pool, flight *ray, uint32_t instance)
{
    sp_traversal *traversal = &ray->query.traversal;
    const sp_disk_instance *record =
        sp_state_resting(traversal->pack, traversal->options->state, instance);
    if (!record || instance == traversal->options->skip_instance)
        return pop_link(ray);
    const sp_disk_bvh_tree *tree = SP_AT(traversal->pack, SBVH_TREES, record->mesh);
    if (!tree || ray->height == SHORT_STACK)
        return end_flight(ray, ABANDONED);
    traversal->frame = sp_frame_of_instance(record, instance);
    sp_swept_box within;
    return enter_tree(pool, ray, tree, sp_traversal_localize(traversal, &within));
}

static uint32_t resume_instances(const flight_pool *pool, flight *ray, const sp_disk_bvh_tree *tree)
{
    pool->aim(&ray->query.traversal, tree, &ray->query.traversal.path, &ray->slabs);
    ray->stage = IN_INSTANCES;
    return pop_link(ray);
}

/* The stage is left idle if the batch has no more rays that are sound. */
SP_INLINE uint32_t start_flight(ray_batch *batch, const flight_pool *pool, flight *ray)
{
    for (;; cast_alone(batch, ray->index)) {
        if (batch->started == batch->count)
            return end_flight(ray, IDLE);
        ray->index = batch->started++;
        if (sp_ray_query_begin(&ray->query, batch->pack, &batch->rays[ray->index], batch->options,
                               !batch->hits))
            break;
    }
    ray->steps_left = MAX_NODE_STEPS;
    ray->height = 0;
    if (batch->instances->root != SP_DISK_NONE) {
        push_link(ray, SP_DISK_NONE);
        push_link(ray, batch->instances->root);
    }
    if (batch->options->skip_instance == 0)
        return end_flight(ray, IN_MESH);
    return enter_tree(pool, ray, SP_ARRAY(batch->pack, SBVH_TREES), &ray->query.traversal.path);
}

SP_INLINE void finish_flight(ray_batch *batch, flight *ray)
{
    sp_traversal *traversal = &ray->query.traversal;
    if (ray->stage < STOPPED && ray->height > 1)
        ray->stage = ABANDONED; /* the link of none was a child's */
    if (batch->has_more && ray->stage < STOPPED)
        sp_traverse_moved_and_terrain(traversal);
    if (ray->stage == ABANDONED || traversal->status != SP_OK)
        cast_alone(batch, ray->index);
    else if (batch->hits)
        sp_ray_query_describe(&ray->query, &batch->hits[ray->index]);
    else
        batch->blocked[ray->index] = ray->query.found.triangle != SP_NONE;
}

/* Takes each of a set of flights into the instance that it has come to, out of the tree that it has
 * ended, or on to another ray. */
SP_NO_INLINE static void transfer_flights(ray_batch *batch, flight_pool *pool, uint32_t set)
{
    for (; set; set &= set - 1) {
        uint32_t slot = sp_lowest_bit(set);
        flight *ray = &pool->flights[slot];
        uint32_t link = pool->next_links[slot];
        if (link != SP_DISK_NONE) {
            link = enter_instance(pool, ray, link & SP_DISK_BVH_FIRST);
        } else if (batch->instances->root != SP_DISK_NONE && ray->stage == IN_MESH &&
                   ray->height > 1) {
            link = resume_instances(pool, ray, batch->instances);
        } else {
            if (ray->stage != IDLE)
                finish_flight(batch, ray);
            link = start_flight(batch, pool, ray);
            if (ray->stage == IDLE)
                pool->busy &= ~(1u << slot);
        }
        pool->next_links[slot] = link;
        pool->in_instances &= ~(1u << slot);
        pool->in_instances |= (uint32_t)(ray->stage == IN_INSTANCES) << slot;
    }
}

/* ---- The rounds ---- */

/* NOLINTBEGIN(readability-duplicate-include): a template */
#ifdef SP_RAYS_BY_FOURS
#define SP_WIDTH 4
#include "runtime/core/collide/ray_batch_rounds.inc"
#endif
#ifdef SP_HAS_SIMD8
#define SP_WIDTH 8
#include "runtime/core/collide/ray_batch_rounds.inc"
#endif
/* NOLINTEND(readability-duplicate-include) */

static void cast_interleaved(ray_batch *batch)
{
    const sp_bvh bvh = sp_split_bvh_of(batch->pack);
    batch->instances = &bvh.trees[bvh.tree_count - 1];
    batch->has_more = batch->options->state || SP_COUNT(batch->pack, TERRAIN);
    flight_pool pool;
    pool.busy = UINT32_MAX >> (32 - RAYS_IN_FLIGHT);
    pool.in_instances = 0;
    for (uint32_t slot = 0; slot < RAYS_IN_FLIGHT; slot++)
        pool.next_links[slot] = end_flight(&pool.flights[slot], IDLE);
#ifdef SP_HAS_SIMD8
    if (batch->pack->private_features & SP_FEATURE_AVX2)
        run_rounds8(batch, &pool);
#endif
#ifdef SP_RAYS_BY_FOURS
    run_rounds4(batch, &pool); /* which has nothing to do after the other */
#endif
}

#endif

static sp_status cast_batch(ray_batch batch)
{
    batch.first_failed = SP_NONE;
#ifdef SP_HAS_SIMD4
    const sp_query_options *resolved = sp_query_resolve(batch.options);
    if (resolved && batch.count >= MIN_BATCH && sp_bvh_is_split(batch.pack) &&
        sp_ray_descent_for(batch.pack) && sp_state_check(batch.pack, resolved->state) == SP_OK) {
        batch.options = resolved;
        cast_interleaved(&batch);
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
