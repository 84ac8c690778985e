/* A shell with a negative volume is a room, a cavity in a solid, a cartoon outline or a mistake.
 * It is taken for a mistake if it is too narrow for a room, holds little, and has open air
 * round it. No light could reach its fronts, so it would be drawn black. */
#include "tools/scenec/import/inside_out.h"

#include "tools/common/base/dedupe.h"
#include "tools/common/base/union_find.h"
#include "tools/common/geometry/corners.h"
#include "tools/common/geometry/warps.h"

/* A shell's width is 6 volumes over its area, as for a cube. A room is wider than one of these. */
#define MAX_WIDTH_METRES 1.0f
#define MAX_WIDTH_SHARE 0.1f /* of the scene's size */

enum { RAY_COUNT = 8, MAX_FACES_TRIED = 64 };

/* Of the root of its area. Anything thinner is a sheet, and has no inside. */
#define MIN_WIDTH_SHARE 0.001f

/* Of a shell's area. A cushion is half sunk in its chair, so much of it looks in at the chair, and
 * only some of it out into the open. An outline holds its model all over, and a cavity is buried.
 */
#define MAX_HOLDING_SHARE 0.6f
#define MIN_OPEN_SHARE 0.25f
#define MAX_ESCAPING_SHARE 0.04f
#define MIN_FRONTS_SHARE 0.15f

#define TWIN_GAP 1e-4f /* of the scene's size */

/* Triangles that hang together. Its measures are in world space. */
typedef struct shell {
    SP_LIST(uint32_t) triangles;
    double area, volume;
    sp_box bounds;
    sp_vec3 origin; /* of the tetrahedra that make up the volume */
} shell;

static bool is_closed(sp_arena *scratch, const sp_source_mesh *mesh, const uint32_t *places,
                      const shell *s)
{
    uint32_t count = 3 * (uint32_t)s->triangles.count;
    uint64_t *ends = SP_NEW(scratch, uint64_t, count);
    int *senses = SP_NEW(scratch, int, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t corner = 3 * s->triangles.items[i / 3] + i % 3;
        uint32_t from = places[mesh->indices[corner]];
        uint32_t to = places[mesh->indices[sp_corner_turn(corner, 1)]];
        ends[i] = (uint64_t)sp_min_u32(from, to) << 32 | sp_max_u32(from, to);
        senses[i] = SP_COMPARE(from, to);
    }
    sp_deduped edges = SP_DEDUPE(scratch, ends, count);
    int *sums = SP_NEW(scratch, int, edges.count);
    for (uint32_t i = 0; i < count; i++)
        sums[edges.numbers[i]] += senses[i];
    for (uint32_t i = 0; i < edges.count; i++) {
        if (sums[i] != 0)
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

/* Whether another part has a face in the same place that looks the other way. */
static bool has_twin(const sp_survey *survey, sp_survey_point point)
{
    float gap = TWIN_GAP * survey->size;
    sp_survey_hit hit = sp_survey_cast_past(
        survey, point.part, sp_v3_add_scaled(point.position, point.normal, -gap), point.normal);
    return hit.distance < 2 * gap && !hit.back;
}

static void look_from(const sp_survey *survey, sp_survey_point point, float reach, float area,
                      outlook *sum)
{
    sp_survey_hit across = sp_survey_cast(survey, point.position, point.normal);
    if ((!across.back && across.point.part != point.part) || has_twin(survey, point))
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
        sp_vec3 corners[3];
        sp_survey_corners(survey, part, s->triangles.items[i], corners);
        sp_vec3 cross = sp_triangle_cross(corners);
        sp_survey_point point = {sp_v3_blend(corners, (float[]){0.3f, 0.33f, 0.37f}),
                                 sp_v3_normalize(cross), part};
        if (sp_v3_length(cross) > 0)
            look_from(survey, point, reach, sp_v3_length(cross) / 2, &sum);
        if (!closed && sum.escaping > MAX_ESCAPING_SHARE * s->area)
            return false;
    }
    return sum.holding < MAX_HOLDING_SHARE * sum.all &&
           sum.at_sky + sum.at_fronts > MIN_OPEN_SHARE * sum.all &&
           (closed || (sum.escaping < MAX_ESCAPING_SHARE * sum.all &&
                       sum.at_fronts > MIN_FRONTS_SHARE * sum.all));
}

static void negate_normal(sp_source_mesh *mesh, size_t vertex)
{
    for (size_t k = 0; k < 3; k++)
        mesh->normals[3 * vertex + k] *= -1;
    if (mesh->tangents)
        mesh->tangents[4 * vertex + 3] *= -1;
}

/* Its normals may point inwards too, or be right already. `turned` has a flag for each vertex. */
static void turn(sp_source_mesh *mesh, const shell *s, bool *turned)
{
    double agreement = 0;
    for (size_t i = 0; i < s->triangles.count; i++) {
        uint32_t *indices = mesh->indices + 3 * (size_t)s->triangles.items[i];
        uint32_t second = indices[1];
        indices[1] = indices[2];
        indices[2] = second;
        sp_vec3 corners[3];
        for (size_t k = 0; k < 3; k++)
            corners[k] = sp_v3_load(mesh->positions + 3 * (size_t)indices[k]);
        if (mesh->normals)
            agreement += sp_v3_dot(sp_triangle_cross(corners),
                                   sp_v3_load(mesh->normals + 3 * (size_t)indices[0]));
    }
    for (size_t i = 0; agreement < 0 && i < 3 * s->triangles.count; i++) {
        uint32_t vertex = mesh->indices[3 * (size_t)s->triangles.items[i / 3] + i % 3];
        if (!turned[vertex])
            negate_normal(mesh, vertex);
        turned[vertex] = true;
    }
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
        s->volume += sp_v3_dot(cross, sp_v3_sub(corners[0], s->origin)) / 6;
    }
    return shells;
}

uint32_t sp_turn_right_side_out(sp_arena *scratch, const sp_survey *survey, uint32_t part,
                                sp_source_mesh *mesh)
{
    const size_t position_size = 3 * sizeof(float);
    sp_deduped places =
        sp_dedupe(scratch, mesh->positions, mesh->vertex_count, position_size, position_size);
    const shell *shells = find_shells(scratch, survey, part, mesh, places);
    bool *turned = SP_NEW(scratch, bool, mesh->vertex_count);
    float max_width = sp_min(MAX_WIDTH_METRES, MAX_WIDTH_SHARE * survey->size);
    uint32_t count = 0;
    for (const shell *s = shells; s < shells + places.count; s++) {
        double width = s->volume < 0 ? -6 * s->volume / s->area : 0;
        if (width > MIN_WIDTH_SHARE * sqrt(s->area) && width < max_width &&
            is_a_mistake(survey, part, s, is_closed(scratch, mesh, places.numbers, s))) {
            turn(mesh, s, turned);
            count++;
        }
    }
    return count;
}
