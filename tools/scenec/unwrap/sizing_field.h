/* Where a scene needs fine texels, and where coarse ones will do. */
#ifndef SP_UNWRAP_SIZING_FIELD_H
#define SP_UNWRAP_SIZING_FIELD_H

#include "tools/common/geometry/box_tree.h"
#include "tools/common/model/model.h"
#include "tools/scenec/unwrap/static_scene.h"

/* Texels double in width from each grade to the next. */
#define SP_GRADE_COUNT 12u
#define SP_MAX_SIZING_SUNS 4u

typedef struct sp_sizing_field {
    float uniform_density; /* in texels a metre, if the whole scene had one density */
    /* The grades in use. They are equal if the density is uniform. */
    uint32_t finest, coarsest;
    float scales[SP_GRADE_COUNT]; /* each grade's density over the uniform one */
    float unit;      /* metres: what the sizes of features and their reach are measured in */
    float cell_size; /* metres: at grade 0, a face no longer than this is not cut to be graded */
    sp_box_tree features[SP_GRADE_COUNT];
    sp_vec3 suns[SP_MAX_SIZING_SUNS]; /* the directions towards them */
    uint32_t sun_count;
} sp_sizing_field;

/* Of `model` it reads only the suns. The result is in build->scratch. */
sp_sizing_field sp_sizing_field_make(sp_build *build, const sp_light_settings *settings,
                                     const sp_static_scene *scene, const sp_model *model);

static inline bool sp_sizing_is_uniform(const sp_sizing_field *field)
{
    return field->finest == field->coarsest;
}

/* The finest grade that is needed anywhere in `box`. A good `guess` only saves time. */
uint32_t sp_sizing_grade(const sp_sizing_field *field, sp_box box, uint32_t guess);

/* Whether the part of a triangle within `box`, whose grade is `grade`, is worth cutting in two:
 * some of it would then get a coarser grade. */
bool sp_sizing_varies(const sp_sizing_field *field, const sp_vec3 corners[3], sp_box box,
                      uint32_t grade);

/* A plane at right angles to an axis. */
typedef struct sp_grid_plane {
    int axis;
    float offset;
} sp_grid_plane;

/* A plane across the middle half of a box's longest side, at the roundest binary number there. So
 * neighbouring faces tend to be cut by the same planes. */
sp_grid_plane sp_grid_plane_of(sp_box box);

#endif
