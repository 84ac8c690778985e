/* A sample of a scene's surfaces, which stands for what there is to see. */
#ifndef SP_SCENEVIEW_DETAIL_H
#define SP_SCENEVIEW_DETAIL_H

#include "runtime/core/base/vec.h"
#include "tools/sceneview/pack_set.h"

enum { SP_DETAIL_POINT_COUNT = 384, SP_OUTLINE_POINT_COUNT = 96 };

typedef struct sp_detail_point {
    sp_vec3 position; /* just off the front of a triangle */
    sp_vec3 normal;
} sp_detail_point;

typedef struct sp_detail {
    sp_detail_point points[SP_DETAIL_POINT_COUNT];
    size_t point_count; /* 0 if no triangle is drawn */
    sp_box subject;     /* the scene's bounds, less any backdrop or stray that dwarfs the rest */
    sp_vec3 outline[SP_OUTLINE_POINT_COUNT]; /* the subject's furthest points, in all directions */
    bool has_backdrop;
    bool has_dome;  /* a painted sky round the subject, which is a backdrop too */
    uint32_t solid; /* the SP_TRAIT_* of what blocks a view; a dome lacks one */
} sp_detail;

static inline sp_vec3 sp_box_corner(sp_box box, int index)
{
    return sp_v3(index & 1 ? box.high.x : box.low.x, index & 2 ? box.high.y : box.low.y,
                 index & 4 ? box.high.z : box.low.z);
}

/* The same packs always give the same sample. */
void sp_detail_sample(const sp_pack_set *set, sp_detail *detail);

/* Whether the point faces `eye`, with nothing solid between them. */
bool sp_detail_is_visible(const sp_pack_set *set, const sp_detail *detail,
                          const sp_detail_point *point, sp_vec3 eye);

/* How many of the points are visible within a cone about `forward`, which has length 1. */
float sp_detail_count_in_view(const sp_pack_set *set, const sp_detail *detail, sp_vec3 eye,
                              sp_vec3 forward, float min_cosine);

#endif
