/* Connected components, by union-find over the edges whose dihedral angle is small. */
#include "tools/scenec/unwrap/smoothing_groups.h"

#include "tools/common/base/union_find.h"

/* The cosine of 40 degrees: faceted hills hang together, and the sides of an octagon do not. */
#define GENTLE_COSINE 0.766f

/* How many triangles on one edge each is compared with. It bounds the work on stacked copies. */
#define MAX_EDGE_PARTNERS 8u

static uint32_t point_of(const sp_smoothing_groups *groups, const sp_welded_mesh *mesh,
                         uint32_t corner)
{
    return groups->points.numbers[mesh->triangles[corner / 3].vertex[corner % 3]];
}

static sp_deduped number_edges(sp_arena *scratch, const sp_smoothing_groups *groups,
                               const sp_welded_mesh *mesh)
{
    uint32_t corner_count = 3 * mesh->triangle_count;
    uint64_t *ends = SP_NEW(scratch, uint64_t, corner_count);
    for (uint32_t i = 0; i < corner_count; i++) {
        uint32_t a = point_of(groups, mesh, i);
        uint32_t b = point_of(groups, mesh, sp_corner_turn(i, 1));
        ends[i] = (uint64_t)sp_min_u32(a, b) << 32 | sp_max_u32(a, b);
    }
    return SP_DEDUPE(scratch, ends, corner_count);
}

/* Leaves the sets in `of_triangle`. */
static void join_gentle_edges(sp_arena *scratch, sp_smoothing_groups *groups,
                              const sp_welded_mesh *mesh)
{
    sp_vec3 *normals = SP_NEW(scratch, sp_vec3, mesh->triangle_count);
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        sp_vec3 corners[3];
        sp_welded_triangle_points(mesh, i, corners);
        normals[i] = sp_v3_normalize(sp_triangle_cross(corners));
    }
    sp_deduped edges = number_edges(scratch, groups, mesh);
    uint32_t *latest = SP_NEW(scratch, uint32_t, edges.count); /* corners, plus 1 */
    uint32_t *earlier = SP_NEW(scratch, uint32_t, 3 * (size_t)mesh->triangle_count);
    sp_union_find_init(groups->of_triangle, mesh->triangle_count);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t link = earlier[i] = latest[edges.numbers[i]];
        latest[edges.numbers[i]] = i + 1;
        for (uint32_t n = 0; link != 0 && n < MAX_EDGE_PARTNERS; n++, link = earlier[link - 1]) {
            uint32_t other = link - 1;
            if (point_of(groups, mesh, i) == point_of(groups, mesh, other) ||
                sp_v3_dot(normals[i / 3], normals[other / 3]) < GENTLE_COSINE)
                continue;
            sp_union_find_join(groups->of_triangle, i / 3, other / 3);
            groups->inner_edges[i / 3] |= (uint8_t)(1u << i % 3);
            groups->inner_edges[other / 3] |= (uint8_t)(1u << other % 3);
        }
    }
}

sp_smoothing_groups sp_smoothing_groups_make(sp_arena *arena, sp_arena *scratch,
                                             const sp_welded_mesh *mesh)
{
    if (mesh->triangle_count == 0)
        return (sp_smoothing_groups){0};
    sp_smoothing_groups groups = {.of_triangle = SP_NEW(arena, uint32_t, mesh->triangle_count),
                                  .inner_edges = SP_NEW(arena, uint8_t, mesh->triangle_count),
                                  .points = sp_dedupe(arena, &mesh->vertices->position,
                                                      mesh->vertex_count, sizeof(sp_disk_position),
                                                      sizeof *mesh->vertices)};
    sp_arena_mark mark = sp_arena_save(scratch);
    join_gentle_edges(scratch, &groups, mesh);
    sp_arena_rewind(scratch, mark);

    /* A triangle's parent in its set comes before it, and so already has its group's number. */
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t parent = groups.of_triangle[i];
        groups.of_triangle[i] = parent == i ? groups.count++ : groups.of_triangle[parent];
    }
    groups.items = SP_NEW(arena, sp_smoothing_group, groups.count);
    for (uint32_t i = 0; i < groups.count; i++)
        groups.items[i].bounds = sp_box_empty();
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        sp_smoothing_group *group = &groups.items[groups.of_triangle[i]];
        sp_vec3 corners[3];
        sp_welded_triangle_points(mesh, i, corners);
        group->bounds = sp_box_union(group->bounds, sp_triangle_box(corners));
        group->area += sp_v3_length(sp_triangle_cross(corners)) / 2;
    }
    return groups;
}
