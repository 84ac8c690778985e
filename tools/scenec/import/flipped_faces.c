/* Two faces that are wound alike run opposite ways along their common edge. A *patch* hangs
 * together over such edges, and is suspect if it clashes with a neighbour. That alone proves
 * nothing, since a hut's floor faces up while its walls face out. So a patch is flipped only if
 * nobody could see its front, and its back is in view. */
#include "tools/scenec/import/flipped_faces.h"

#include "tools/common/base/union_find.h"
#include "tools/common/geometry/warps.h"

enum { RAY_COUNT = 12, MAX_FACES_TRIED = 24 };

/* Shares of the rays from one side. */
#define MOST 0.85f
#define FEW 0.15f

/* A patch that faces up by this much may be a floor or a roof, and is better seen from above. */
#define UPWARD_COSINE 0.5f

typedef struct patch {
    SP_LIST(uint32_t) triangles;
    bool clashes;
} patch;

/* What one side of a patch looks at, weighted by area. */
typedef struct outlook {
    float fronts, backs;
} outlook;

static void look(const sp_survey *survey, sp_vec3 position, sp_vec3 normal, float area,
                 outlook *sum)
{
    sp_frame frame = sp_frame_around(normal);
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        sp_survey_hit hit = sp_survey_cast(
            survey, position, sp_on_hemisphere(&frame, sp_fibonacci_point(i, RAY_COUNT)));
        if (hit.distance == INFINITY)
            continue;
        bool is_drawn = !sp_is_hidden_side(survey, &hit) || sp_survey_has_twin(survey, hit.point);
        *(is_drawn ? &sum->fronts : &sum->backs) += area / RAY_COUNT;
    }
}

static bool is_flipped(const sp_survey *survey, uint32_t part, const patch *p)
{
    outlook ahead = {0};
    outlook behind = {0};
    float all = 0;
    float upward = 0;
    for (size_t i = 0; i < p->triangles.count; i += 1 + p->triangles.count / MAX_FACES_TRIED) {
        float area = 0;
        sp_survey_point point = sp_point_within(survey, part, p->triangles.items[i], &area);
        if (area == 0)
            continue;
        if (sp_survey_has_twin(survey, point))
            return false;
        look(survey, point.position, point.normal, area, &ahead);
        look(survey, point.position, sp_v3_negate(point.normal), area, &behind);
        all += area;
        upward += area * point.normal.y;
    }
    bool faces_into_a_solid = ahead.backs > MOST * all && behind.backs < FEW * all;
    bool faces_out_of_a_room = behind.fronts > MOST * all && ahead.fronts < FEW * all;
    return upward < UPWARD_COSINE * all && (faces_into_a_solid || faces_out_of_a_room);
}

static bool is_clash(const sp_wound_edge *edge)
{
    return edge->face_count == 2 && edge->balance != 0;
}

bool sp_mark_flipped_faces(sp_arena *scratch, const sp_survey *survey, uint32_t part,
                           const sp_winding *winding, bool *marks)
{
    uint32_t count = survey->source->meshes.items[survey->parts.items[part].mesh].triangle_count;
    bool any = false;
    for (uint32_t i = 0; i < 3 * count && !any; i++)
        any = is_clash(sp_edge_at(winding, i));
    if (!any)
        return false;

    uint32_t *sets = SP_NEW(scratch, uint32_t, count);
    sp_union_find_init(sets, count);
    for (uint32_t i = 0; i < 3 * count; i++) {
        const sp_wound_edge *edge = sp_edge_at(winding, i);
        if (edge->face_count == 2 && edge->balance == 0)
            sp_union_find_join(sets, i / 3, edge->first_corner / 3);
    }
    patch *patches = SP_NEW(scratch, patch, count);
    for (uint32_t i = 0; i < count; i++) {
        patch *p = &patches[sp_union_find_root(sets, i)];
        *SP_PUSH(scratch, p->triangles) = i;
        for (size_t k = 0; k < 3; k++)
            p->clashes |= is_clash(sp_edge_at(winding, 3 * (size_t)i + k));
    }
    any = false;
    for (const patch *p = patches; p < patches + count; p++) {
        if (!p->clashes || !is_flipped(survey, part, p))
            continue;
        for (size_t i = 0; i < p->triangles.count; i++)
            marks[p->triangles.items[i]] = true;
        any = true;
    }
    return any;
}
