/* Steps are taken from a pool's chunks in order of error until the pool is small enough, so a plain
 * wall is not ruined to match a dense statue's share.
 *
 * That alone would give a small, dense statue in a large, plain scene no level between full detail
 * and ruin. So before the last level, a chunk that is already far below the ratio waits until the
 * rest of the pool has gone as far as it will at the last. */
#include "tools/lodgen/ratios.h"

#include "tools/common/base/heap.h"

/* A chunk with less than this share of the ratio left is far below it. */
#define MIN_SHARE_OF_RATIO (1.0 / 3)

sp_mesh_use *sp_find_mesh_uses(const sp_pack *pack, const uint32_t *authored, sp_arena *arena)
{
    sp_mesh_use *uses = SP_NEW(arena, sp_mesh_use, SP_COUNT(pack, MESHES));
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = SP_ARRAY(pack, INSTANCES) + i;
        if (instance->lod_level > 0 || (authored && authored[i] != SP_NONE))
            continue;
        sp_transform transform = sp_transform_load(instance->transform);
        sp_mesh_use *use = &uses[instance->mesh];
        use->count++;
        use->instance = i;
        use->stretch = sp_max(sp_transform_stretch(&transform), use->stretch);
        use->movable |= (instance->flags & SP_DISK_INSTANCE_MOVABLE) != 0;
    }
    return uses;
}

typedef struct member {
    uint32_t chunk;
    const sp_collapse_log *log;
    const sp_mesh_use *use;
    uint32_t step;
} member;

/* Counts are of free triangles, with instances expanded. */
typedef struct pool {
    member *members;
    uint32_t count;
    uint64_t full;
    uint64_t left;
    sp_heap queue;
} pool;

static void restart(pool *self)
{
    self->full = 0;
    for (member *each = self->members; each < self->members + self->count; each++) {
        each->step = 0;
        self->full += (uint64_t)each->log->free_count * each->use->count;
    }
    self->left = self->full;
}

/* A chunk that is far below `ratio` is queued no earlier than `wait_until`. */
static void queue_next_step(pool *self, uint32_t index, double ratio, float wait_until)
{
    const member *each = &self->members[index];
    if (each->step + 1 >= each->log->steps.count)
        return;
    const sp_log_step *next = &each->log->steps.items[each->step + 1];
    float error = next->estimate * each->use->stretch;
    uint32_t full = each->log->free_count;
    bool waits = full - next->removed_count < MIN_SHARE_OF_RATIO * ratio * full;
    sp_heap_set(&self->queue, index, waits ? sp_max(error, wait_until) : error);
}

/* Returns the error of the last step taken, in metres. */
static float reduce(pool *self, double ratio, float wait_until)
{
    for (uint32_t i = 0; i < self->count; i++)
        queue_next_step(self, i, ratio, wait_until);
    float error = 0;
    while ((double)self->left > ratio * (double)self->full && self->queue.count > 0) {
        error = sp_heap_min(&self->queue);
        uint32_t index = sp_heap_pop(&self->queue);
        member *each = &self->members[index];
        const sp_log_step *next = &each->log->steps.items[each->step + 1];
        uint64_t removed =
            (uint64_t)(next->removed_count - next[-1].removed_count) * each->use->count;
        if (removed == self->left)
            break; /* only selection may hide everything */
        self->left -= removed;
        each->step++;
        queue_next_step(self, index, ratio, wait_until);
    }
    return error;
}

static void allocate_pool(pool *self, const double *ratios, uint32_t ratio_count, uint32_t *cuts,
                          sp_arena *arena)
{
    self->queue = sp_heap_new(arena, self->count);
    restart(self);
    float last_error = reduce(self, ratios[ratio_count - 1], 0);
    restart(self);
    for (uint32_t level = 0; level < ratio_count; level++) {
        reduce(self, ratios[level], level + 1 < ratio_count ? last_error : 0);
        for (const member *each = self->members; each < self->members + self->count; each++)
            cuts[(size_t)each->chunk * ratio_count + level] = each->step;
    }
}

uint32_t *sp_allocate_ratios(const sp_pack *pack, const sp_mesh_use *uses,
                             const sp_collapse_log *logs, const double *ratios,
                             uint32_t ratio_count, sp_arena *arena)
{
    uint32_t *cuts = SP_NEW(arena, uint32_t, (size_t)SP_COUNT(pack, CHUNKS) * ratio_count);
    if (ratio_count == 0)
        return cuts;
    pool statics = {.members = SP_NEW(arena, member, SP_COUNT(pack, CHUNKS))};
    for (uint32_t i = 0; i < SP_COUNT(pack, MESHES); i++) {
        const sp_disk_mesh *mesh = SP_ARRAY(pack, MESHES) + i;
        pool own = {.members = SP_NEW(arena, member, mesh->chunk_count)};
        pool *home = uses[i].movable || uses[i].is_alone ? &own : &statics;
        for (uint32_t chunk = mesh->first_chunk; chunk < mesh->first_chunk + mesh->chunk_count;
             chunk++)
            home->members[home->count++] = (member){chunk, &logs[chunk], &uses[i], 0};
        allocate_pool(&own, ratios, ratio_count, cuts, arena);
    }
    allocate_pool(&statics, ratios, ratio_count, cuts, arena);
    return cuts;
}
