/* Tests a pack's visibility against rays from random eyes. */
#ifndef SP_PVSGEN_CHECK_H
#define SP_PVSGEN_CHECK_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* Lost pixels in a million that a pack may have: on average, and at its worst eye. */
#define SP_CHECK_MEAN_LIMIT 1.0
#define SP_CHECK_WORST_LIMIT 500.0

typedef enum sp_check_method {
    SP_CHECK_PVS,
    SP_CHECK_PORTALS,
    SP_CHECK_OCCLUSION, /* with portals */
    SP_CHECK_METHOD_COUNT
} sp_check_method;

typedef struct sp_check_score {
    double mean_lost; /* pixels in a million */
    double worst_lost;
    sp_vec3 worst_eye;
    double kept; /* the mean share of the still triangles, looking all round */
} sp_check_score;

typedef struct sp_check_report {
    uint32_t eye_count; /* fewer than were asked for if the scene has little room */
    uint32_t ray_count; /* from each */
    double seen;        /* the mean share of the triangles that are in items the rays met */
    sp_check_score scores[SP_CHECK_METHOD_COUNT];
    bool any_lost;
    bool passed;
    float mending_hole; /* a smallest_hole that was tried and loses none of those pixels; or 0 */
} sp_check_report;

/* `settings` are those that the model was built with. */
sp_check_report sp_vis_check(sp_build *build, const sp_vis_settings *settings,
                             const sp_model *model, uint32_t eye_count);

#endif
