/* Picks one of many lamps, each about in proportion to its light at a point. */
#ifndef SP_LIGHT_LAMP_TREE_H
#define SP_LIGHT_LAMP_TREE_H

#include "runtime/core/light/light.h"
#include "tools/common/base/arena.h"

/* Where light is wanted. */
typedef struct sp_shading_point {
    sp_vec3 position;
    sp_vec3 normal; /* zero for a probe, which faces every way */
    float size;     /* metres; no lamp counts as nearer than this */
    bool first;     /* light here is direct, so lights that are baked indirectly are left out */
} sp_shading_point;

static inline bool sp_point_is_probe(const sp_shading_point *point)
{
    return sp_v3_equal(point->normal, sp_v3_splat(0));
}

/* Around one lamp or several. None shines along a unit vector w if dot(beam, w) + spread <= 0. */
typedef struct sp_lamp_bounds {
    sp_vec3 center;
    float radius;
    sp_vec3 beam;
    float spread;
    float power[2]; /* candela: of all the lamps, and of those whose direct light is baked */
} sp_lamp_bounds;

typedef struct sp_lamp_tree {
    SP_LIST(struct sp_lamp_node) nodes;
    uint32_t *slots; /* for each lamp, where it hangs */
} sp_lamp_tree;

sp_lamp_tree sp_lamp_tree_make(sp_arena *arena, const sp_lamp_bounds *lamps, uint32_t count);

/* `choice` runs from 0 to 1. Returns a lamp and sets its chance, or SP_NONE if none shines here. */
uint32_t sp_lamp_tree_pick(const sp_lamp_tree *tree, const sp_shading_point *point, float choice,
                           float *pmf);

/* The chance that sp_lamp_tree_pick gives this lamp. */
float sp_lamp_tree_pmf(const sp_lamp_tree *tree, const sp_shading_point *point, uint32_t lamp);

#endif
