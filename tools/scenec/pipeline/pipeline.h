/* The compiler's stages, in order. */
#ifndef SP_PIPELINE_PIPELINE_H
#define SP_PIPELINE_PIPELINE_H

#include "tools/common/stage/stage.h"

/* clang-format off */
#define SP_PIPELINE(X) \
    X(settings)        \
    X(terrain_node)    \
    X(rules)           \
    X(hulls)           \
    X(lamps)           \
    X(sprites)         \
    X(weld)            \
    X(gloss)           \
    X(effects)         \
    X(terrain)         \
    X(terrain_light)   \
    X(cut_faces)       \
    X(unwrap)          \
    X(cluster)         \
    X(textures)        \
    X(bvh)             \
    X(volume_trees)    \
    X(trees)           \
    X(probe_requests)  \
    X(probe_layout)    \
    X(light)           \
    X(lod)             \
    X(vis)             \
    X(light_groups)    \
    X(reflections)
/* clang-format on */

#define SP_DECLARE_STAGE(name) extern const sp_stage sp_stage_##name;
SP_PIPELINE(SP_DECLARE_STAGE)
#undef SP_DECLARE_STAGE

#endif
