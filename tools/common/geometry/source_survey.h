/* Rays and sample points on a source's drawn triangles, for decisions that come before welding. */
#ifndef SP_COMMON_SOURCE_SURVEY_H
#define SP_COMMON_SOURCE_SURVEY_H

#include "tools/common/geometry/box_tree.h"
#include "tools/common/model/source.h"

typedef struct sp_placed_part {
    uint32_t mesh;
    uint32_t flags; /* SP_DISK_TRAIT_* */
    bool moves;
    sp_transform to_world, to_local;
} sp_placed_part;

typedef struct sp_survey {
    sp_arena *arena;
    const sp_source *source;
    double origin[3]; /* of all its positions, since the scene may be far from the artist's */
    SP_LIST(sp_placed_part) parts;
    sp_box bounds;
    float size;              /* the longest side of the bounds */
    sp_box_tree tree;        /* of the parts that stop light: neither see-through nor moving */
    sp_box_tree *mesh_trees; /* each is built when a ray first needs it */
} sp_survey;

/* Of the finest levels of detail, less any sky faces. All its memory comes from `arena`. */
sp_survey sp_survey_make(sp_arena *arena, const sp_source *source);

static inline const sp_disk_material *sp_survey_material(const sp_survey *survey, uint32_t part)
{
    const sp_source *source = survey->source;
    return &source->materials.items[source->meshes.items[survey->parts.items[part].mesh].material]
                .record;
}

/* In world space, and anticlockwise from the front even if the part is mirrored. */
void sp_survey_corners(const sp_survey *survey, uint32_t part, uint32_t triangle,
                       sp_vec3 corners[3]);

typedef struct sp_survey_point {
    sp_vec3 position;
    sp_vec3 normal; /* of the front */
    uint32_t part;
} sp_survey_point;

/* By detail, a triangle's chance goes by the root of its area, so that neither a room's walls nor
 * one scanned statue outweighs all the rest. */
typedef enum sp_spread { SP_SPREAD_BY_DETAIL, SP_SPREAD_BY_AREA } sp_spread;

/* Fills up to `capacity` points, and returns how many. */
uint32_t sp_survey_sample(const sp_survey *survey, sp_spread spread, sp_survey_point *points,
                          uint32_t capacity);

typedef struct sp_survey_hit {
    sp_survey_point point;
    float distance; /* INFINITY for a miss */
    bool back;
} sp_survey_hit;

/* The first face that stops light along the unit vector `direction`. A face that `origin` lies on
 * is not met. Cut-outs count as solid, and a ray along an edge may slip through. */
sp_survey_hit sp_survey_cast(const sp_survey *survey, sp_vec3 origin, sp_vec3 direction);

/* Whether another face lies in the same place and looks the other way. */
bool sp_survey_has_twin(const sp_survey *survey, sp_survey_point point);

#endif
