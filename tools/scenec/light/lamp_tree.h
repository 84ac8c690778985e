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
    float range;    /* metres from the centre at which the light ends; 0 for no limit */
    float power[2]; /* candela: of all the lamps, and of those whose direct light is baked */
} sp_lamp_bounds;

typedef struct sp_lamp_tree {
    SP_LIST(struct sp_lamp_node) nodes;
    uint32_t *slots; /* for each lamp, where it hangs */
} sp_lamp_tree;

sp_lamp_tree sp_lamp_tree_make(sp_arena *arena, const sp_lamp_bounds *lamps, uint32_t count);

/* `choice` runs from 0 to 1. Returns a lamp and sets its probability, or SP_NONE if none shines
 * here. */
uint32_t sp_lamp_tree_pick(const sp_lamp_tree *tree, const sp_shading_point *point, float choice,
                           float *pmf);

/* Receives a lamp, its estimated lux, and the factor that its light must be given. */
typedef void sp_lamp_visitor(void *context, uint32_t lamp, float estimate, float weight);

/* Visits every lamp that may give `threshold` lux within `reach` metres of the point, with a weight
 * of 1. Of the rest it visits one for each `threshold` of their light, weighted to stand for that
 * much, so the sum is unbiased and no term of it is large. `choice` runs from 0 to 1. */
void sp_lamp_tree_split(const sp_lamp_tree *tree, const sp_shading_point *point, float reach,
                        float threshold, float choice, sp_lamp_visitor *visit, void *context);

/* About the lux that all the lamps would give with nothing in the way. */
float sp_lamp_tree_total(const sp_lamp_tree *tree, const sp_shading_point *point, float reach);

/* Whether the centre of any lamp is within `reach` of `position`. */
bool sp_lamp_tree_is_near(const sp_lamp_tree *tree, sp_vec3 position, float reach);

/* The probability that sp_lamp_tree_pick gives this lamp. */
float sp_lamp_tree_pmf(const sp_lamp_tree *tree, const sp_shading_point *point, uint32_t lamp);

#endif
