/* Levels of detail as culling and the tools reach them. Not part of the public API. */
#ifndef SP_CORE_LOD_H
#define SP_CORE_LOD_H

#include "runtime/core/pack/pack.h"
#include "scenepack/lod.h"

/* The chain that a chunk of an instance uses, with its levels in range; or NULL if it has none. */
const sp_disk_lod_chain *sp_lod_chain(const sp_pack *pack, uint32_t instance, uint32_t chunk);

/* A caller's view with every field in range. NULL gives full detail. */
sp_lod_view sp_lod_view_resolve(const sp_lod_view *view);

/* sp_lod_select for a resolved view. A bad index gives level 0. Every level that it names above 0
 * has spans of its own. */
void sp_lod_choose(const sp_pack *pack, const sp_lod_view *view, uint32_t instance, uint32_t chunk,
                   const sp_transform *transform, sp_lod_choice *choice);

/* The spans of a level above 0, or of the coarsest if `level` is beyond it. Their triangles are in
 * LOD_CORNERS and all drawn; their own fields are unchecked. NULL if the level's triangles are
 * those of level 0. An artist's level may have no spans, and yet not be NULL. */
const sp_disk_lod_span *sp_lod_spans(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                     uint32_t level, uint32_t *count);

/* A level that is asked for by number goes no further than the chunks' own, even for a parent. */
static inline uint32_t sp_lod_forced(const sp_pack *pack, uint32_t instance,
                                     const sp_disk_mesh *mesh, uint32_t level)
{
    uint32_t count = sp_lod_level_count(pack, instance, mesh->first_chunk);
    return level < count ? level : count - 1;
}

/* Walks what is drawn of an instance at one level: its chunks, or parents in their place. */
typedef struct sp_lod_walk {
    uint32_t instance;
    uint32_t level; /* sp_lod_walk_next lowers it to the chunks' coarsest */
    uint32_t chunk; /* or parent; the latest found */
    uint32_t visited, last_parent;
} sp_lod_walk;

/* Start from zeros but for the instance and the level. The pack must have been verified. */
static inline bool sp_lod_walk_next(const sp_pack *pack, sp_lod_walk *walk)
{
    const sp_disk_mesh *mesh =
        SP_ARRAY(pack, MESHES) + SP_ARRAY(pack, INSTANCES)[walk->instance].mesh;
    while (walk->visited < mesh->chunk_count) {
        walk->level = sp_lod_forced(pack, walk->instance, mesh, walk->level);
        uint32_t chunk = walk->chunk = mesh->first_chunk + walk->visited++;
        uint32_t span_count;
        for (uint32_t at = chunk; (at = sp_lod_parent(pack, at)) != SP_NONE;)
            if (sp_lod_spans(pack, walk->instance, at, walk->level, &span_count))
                walk->chunk = at;
        if (walk->chunk == chunk)
            return true;
        if (walk->chunk != walk->last_parent) {
            walk->last_parent = walk->chunk;
            return true;
        }
    }
    return false;
}

#endif
