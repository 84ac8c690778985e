/* Edges join faces by position, so seams in normals or UVs do not part them. */
#include "tools/scenec/import/winding.h"

#include "tools/common/geometry/corners.h"

sp_winding sp_winding_make(sp_arena *arena, const sp_source_mesh *mesh)
{
    const size_t size = 3 * sizeof(float);
    sp_deduped places = sp_dedupe(arena, mesh->positions, mesh->vertex_count, size, size);
    uint32_t count = 3 * mesh->triangle_count;
    uint64_t *ends = SP_NEW(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t from = places.numbers[mesh->indices[i]];
        uint32_t to = places.numbers[mesh->indices[sp_corner_turn(i, 1)]];
        ends[i] = (uint64_t)sp_min_u32(from, to) << 32 | sp_max_u32(from, to);
    }
    sp_deduped distinct = SP_DEDUPE(arena, ends, count);
    sp_wound_edge *edges = SP_NEW(arena, sp_wound_edge, distinct.count);
    for (uint32_t i = 0; i < count; i++) {
        sp_wound_edge *edge = &edges[distinct.numbers[i]];
        edge->first_corner = distinct.firsts[distinct.numbers[i]];
        edge->face_count++;
        edge->balance += SP_COMPARE(places.numbers[mesh->indices[i]],
                                    places.numbers[mesh->indices[sp_corner_turn(i, 1)]]);
    }
    return (sp_winding){places, distinct.numbers, edges};
}

sp_survey_point sp_point_within(const sp_survey *survey, uint32_t part, uint32_t triangle,
                                float *area)
{
    sp_vec3 corners[3];
    sp_survey_corners(survey, part, triangle, corners);
    sp_vec3 cross = sp_triangle_cross(corners);
    *area = sp_v3_length(cross) / 2;
    return (sp_survey_point){sp_v3_blend(corners, (float[]){0.3f, 0.33f, 0.37f}),
                             sp_v3_normalize(cross), part};
}

/* A normal may have been made from the faces as they were, or be right already. */
static void turn_normals(sp_arena *arena, sp_arena *scratch, sp_source_mesh *mesh,
                         const bool *marks)
{
    size_t count = mesh->vertex_count;
    bool *touched = SP_NEW(scratch, bool, count);
    float *agreements = SP_NEW(scratch, float, count);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *indices = mesh->indices + 3 * i;
        sp_vec3 corners[3];
        for (size_t k = 0; k < 3; k++)
            corners[k] = sp_v3_load(mesh->positions + 3 * (size_t)indices[k]);
        for (size_t k = 0; k < 3; k++) {
            touched[indices[k]] |= marks[i];
            agreements[indices[k]] += sp_v3_dot(sp_triangle_cross(corners),
                                                sp_v3_load(mesh->normals + 3 * (size_t)indices[k]));
        }
    }
    mesh->normals = sp_arena_copy(arena, mesh->normals, 3 * count, sizeof(float));
    if (mesh->tangents)
        mesh->tangents = sp_arena_copy(arena, mesh->tangents, 4 * count, sizeof(float));
    for (size_t i = 0; i < count; i++) {
        if (!touched[i] || agreements[i] >= 0)
            continue;
        sp_v3_store(mesh->normals + 3 * i, sp_v3_negate(sp_v3_load(mesh->normals + 3 * i)));
        if (mesh->tangents)
            mesh->tangents[4 * i + 3] *= -1;
    }
}

void sp_turn_faces(sp_arena *arena, sp_arena *scratch, sp_source_mesh *mesh, const bool *marks)
{
    const uint32_t *old = mesh->indices;
    mesh->indices = sp_arena_copy(arena, old, 3 * (size_t)mesh->triangle_count, sizeof *old);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        if (marks[i]) {
            mesh->indices[3 * i + 1] = old[3 * i + 2];
            mesh->indices[3 * i + 2] = old[3 * i + 1];
        }
    }
    if (mesh->normals)
        turn_normals(arena, scratch, mesh, marks);
}
