/* Tests a pack's visibility against rays: from random eyes, and aimed through narrow gaps. */
#ifndef SP_PVSGEN_CHECK_H
#define SP_PVSGEN_CHECK_H

#include "scenepack/vis.h"
#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"
#include "tools/pvsgen/rims.h"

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

typedef struct sp_gap_score {
    uint64_t ray_count, lost_count;
    sp_vec3 eye, target; /* of the first that was lost */
} sp_gap_score;

typedef struct sp_check_report {
    uint32_t eye_count; /* fewer than were asked for if the scene has little room */
    uint32_t ray_count; /* from each */
    double seen;        /* the mean share of the triangles that are in items the rays met */
    sp_check_score scores[SP_CHECK_METHOD_COUNT];
    sp_gap_score gaps;
    bool any_lost;
    bool passed;
    bool default_mends; /* smallest_hole was set, and `auto` was tried and loses none of this */
} sp_check_report;

/* `settings` are those that the model was built with. */
sp_check_report sp_vis_check(sp_build *build, const sp_vis_settings *settings,
                             const sp_model *model, uint32_t eye_count);

/* Something that an eye can see. */
typedef struct sp_sighting {
    sp_vec3 eye, point;
    uint32_t instance;
    uint32_t item; /* or none, in something that can move */
    bool open_doors;
} sp_sighting;

typedef SP_LIST(sp_sighting) sp_sightings;

/* Whether a sight from the sighting's eye has removed it. */
bool sp_sighting_is_culled(const sp_sight *sight, const sp_item *items, const sp_sighting *it);

/* Aims rays past up to `rim_count` of the scene's rims, and adds those that are lost to `missed`.
 */
sp_gap_score sp_check_gaps(sp_build *build, const sp_pack *pack, const sp_rims *rims,
                           uint64_t rim_count, sp_sightings *missed, sp_arena *arena);

#endif
