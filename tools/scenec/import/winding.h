/* Which way round a mesh's faces go, and turning some of them over. */
#ifndef SP_IMPORT_WINDING_H
#define SP_IMPORT_WINDING_H

#include "tools/common/base/dedupe.h"
#include "tools/common/geometry/source_survey.h"

typedef struct sp_wound_edge {
    uint32_t first_corner; /* at which it starts in the first face that has it */
    uint32_t face_count;
    int32_t balance; /* the faces that run along it one way, less those that run the other */
} sp_wound_edge;

typedef struct sp_winding {
    sp_deduped places;            /* its vertices, numbered by position */
    const uint32_t *corner_edges; /* the edge that starts at each corner */
    const sp_wound_edge *edges;
} sp_winding;

sp_winding sp_winding_make(sp_arena *arena, const sp_source_mesh *mesh);

static inline const sp_wound_edge *sp_edge_at(const sp_winding *winding, size_t corner)
{
    return &winding->edges[winding->corner_edges[corner]];
}

/* Whether the ray has met the back of a face that has no back. */
static inline bool sp_is_hidden_side(const sp_survey *survey, const sp_survey_hit *hit)
{
    return hit->back &&
           !(sp_survey_material(survey, hit->point.part)->flags & SP_DISK_MATERIAL_TWO_SIDED);
}

/* A point well within a triangle, and off its medians. `*area` becomes the triangle's. */
sp_survey_point sp_point_within(const sp_survey *survey, uint32_t part, uint32_t triangle,
                                float *area);

/* Turns over each triangle that is marked, and any normals that then point out of its back. The
 * mesh gets new streams from `arena`, since other meshes may share its old ones. */
void sp_turn_faces(sp_arena *arena, sp_arena *scratch, sp_source_mesh *mesh, const bool *marks);

#endif
