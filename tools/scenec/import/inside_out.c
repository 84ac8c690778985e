/* A shell with a negative volume is a room, a cavity in a solid, a cartoon outline or a mistake.
 * It is taken for a mistake if it is too narrow for a room, holds little, and has open air
 * round it. No light could reach its fronts, so it would be drawn black. */
#include "tools/scenec/import/inside_out.h"

#include "tools/common/base/union_find.h"
#include "tools/common/geometry/warps.h"

/* A shell's width is 6 volumes over its area, as for a cube. A room is wider than one of these. */
#define MAX_WIDTH_METRES 1.0f
#define MAX_WIDTH_SHARE 0.1f /* of the scene's size */

enum { RAY_COUNT = 8, MAX_FACES_TRIED = 64 };

/* Of the root of its area. Anything thinner is a sheet, and has no inside. */
#define MIN_WIDTH_SHARE 0.01f
/* Of its area. With a wider opening it is a bent sheet, such as a leaf. */
#define MAX_OPENING 0.6f

/* Of a shell's area. A cushion is half sunk in its chair, so much of it looks in at the chair, and
 * only some of it out into the open. An outline holds its model all over, and a cavity is buried.
 */
#define MAX_HOLDING_SHARE 0.6f
#define MIN_OPEN_SHARE 0.25f
#define MAX_ESCAPING_SHARE 0.04f
#define MIN_FRONTS_SHARE 0.15f

/* Triangles that hang together. Its measures are in world space. */
typedef struct shell {
    SP_LIST(uint32_t) triangles;
    double area, volume;
    sp_vec3 vector_area; /* 0 if it is closed, and as long as `area` if it is flat */
    sp_box bounds;
    sp_vec3 origin; /* of the tetrahedra that make up the volume */
} shell;

static bool is_closed(const sp_winding *winding, const shell *s)
{
    for (size_t i = 0; i < 3 * s->triangles.count; i++) {
        if (sp_edge_at(winding, 3 * (size_t)s->triangles.items[i / 3] + i % 3)->balance != 0)
            return false;
    }
    return true;
}

/* Areas of a shell, by what their faces look at. */
typedef struct outlook {
    float all;
    float holding;   /* in at another part, or out of the back of a twin */
    float escaping;  /* from the front, beyond the shell or at a cut-out */
    float at_sky;    /* from the back */
    float at_fronts; /* from the back */
} outlook;

static void look_from(const sp_survey *survey, sp_survey_point point, float reach, float area,
                      outlook *sum)
{
    sp_survey_hit across = sp_survey_cast(survey, point.position, point.normal);
    if ((across.point.part != point.part && !sp_is_hidden_side(survey, &across)) ||
        sp_survey_has_twin(survey, point))
        sum->holding += area;
    sp_frame frame = sp_frame_around(point.normal);
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        sp_vec3 inward = sp_on_hemisphere(&frame, sp_fibonacci_point(i, RAY_COUNT));
        sp_survey_hit ahead = sp_survey_cast(survey, point.position, inward);
        if (ahead.distance > reach ||
            sp_survey_material(survey, ahead.point.part)->alpha != SP_DISK_ALPHA_OPAQUE)
            sum->escaping += area / RAY_COUNT;
        sp_survey_hit behind = sp_survey_cast(survey, point.position, sp_v3_negate(inward));
        if (behind.distance == INFINITY)
            sum->at_sky += area / RAY_COUNT;
        else if (!behind.back)
            sum->at_fronts += area / RAY_COUNT;
    }
    sum->all += area;
}

/* An open shell may be a niche, whose fronts are seen through its opening, or a recess in a level
 * that has no outside. So its opening must be stopped, and its backs must look on to the scene. */
static bool is_a_mistake(const sp_survey *survey, uint32_t part, const shell *s, bool closed)
{
    float reach = sp_v3_distance(s->bounds.low, s->bounds.high);
    outlook sum = {0};
    for (size_t i = 0; i < s->triangles.count; i += 1 + s->triangles.count / MAX_FACES_TRIED) {
        float area = 0;
        sp_survey_point point = sp_point_within(survey, part, s->triangles.items[i], &area);
        if (area > 0)
            look_from(survey, point, reach, area, &sum);
        if (!closed && sum.escaping > MAX_ESCAPING_SHARE * s->area)
            return false;
    }
    return sum.holding < MAX_HOLDING_SHARE * sum.all &&
           sum.at_sky + sum.at_fronts > MIN_OPEN_SHARE * sum.all &&
           (closed || (sum.escaping < MAX_ESCAPING_SHARE * sum.all &&
                       sum.at_fronts > MIN_FRONTS_SHARE * sum.all));
}

/* There is room for a shell at each place, and most stay empty. */
static shell *find_shells(sp_arena *scratch, const sp_survey *survey, uint32_t part,
                          const sp_source_mesh *mesh, sp_deduped places)
{
    uint32_t *sets = SP_NEW(scratch, uint32_t, places.count);
    sp_union_find_init(sets, places.count);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++)
        sp_union_find_join(sets, places.numbers[mesh->indices[i]],
                           places.numbers[mesh->indices[i - i % 3]]);
    shell *shells = SP_NEW(scratch, shell, places.count);
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        shell *s = &shells[sp_union_find_root(sets, places.numbers[mesh->indices[3 * (size_t)i]])];
        sp_vec3 corners[3];
        sp_survey_corners(survey, part, i, corners);
        if (s->triangles.count == 0)
            *s = (shell){.bounds = sp_box_empty(), .origin = corners[0]};
        s->bounds = sp_box_union(s->bounds, sp_triangle_box(corners));
        *SP_PUSH(scratch, s->triangles) = i;
        sp_vec3 cross = sp_triangle_cross(corners);
        s->area += sp_v3_length(cross) / 2;
        s->vector_area = sp_v3_add_scaled(s->vector_area, cross, 0.5f);
        s->volume += sp_v3_dot(cross, sp_v3_sub(corners[0], s->origin)) / 6;
    }
    return shells;
}

bool sp_mark_inside_out(sp_arena *scratch, const sp_survey *survey, uint32_t part,
                        const sp_winding *winding, bool *marks)
{
    const sp_source_mesh *mesh = &survey->source->meshes.items[survey->parts.items[part].mesh];
    const shell *shells = find_shells(scratch, survey, part, mesh, winding->places);
    float max_width = sp_min(MAX_WIDTH_METRES, MAX_WIDTH_SHARE * survey->size);
    bool any = false;
    for (const shell *s = shells; s < shells + winding->places.count; s++) {
        double width = s->volume < 0 ? -6 * s->volume / s->area : 0;
        if (width <= MIN_WIDTH_SHARE * sqrt(s->area) || width >= max_width ||
            sp_v3_length(s->vector_area) > MAX_OPENING * s->area ||
            !is_a_mistake(survey, part, s, is_closed(winding, s)))
            continue;
        for (size_t i = 0; i < s->triangles.count; i++)
            marks[s->triangles.items[i]] = true;
        any = true;
    }
    return any;
}
