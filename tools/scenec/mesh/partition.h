/* Cuts a set of points in two, for chunks and clusters. */
#ifndef SP_MESH_PARTITION_H
#define SP_MESH_PARTITION_H

#include "runtime/core/vec.h"
#include "tools/common/arena.h"
#include "tools/common/draft.h"

/* The centre of a triangle or of a group of them. */
typedef struct sp_site {
    float center[3];
    uint32_t id;
} sp_site;

typedef struct sp_site_run {
    sp_site *sites;
    size_t count;
} sp_site_run;

typedef SP_LIST(sp_site_run) sp_site_runs;

typedef enum sp_cut {
    SP_CUT_NONE,
    SP_CUT_EVENLY, /* into equal counts */
    SP_CUT_MIDWAY  /* into equal lengths, which tends to fall in a gap */
} sp_cut;

/* Cuts `whole` across its longest side, and then the parts, for as long as `decide` says so. It is
 * never asked about a single site. Appends the final runs, neighbours next to each other. */
void sp_partition(sp_arena *arena, sp_site_run whole,
                  sp_cut (*decide)(const void *context, sp_site_run run), const void *context,
                  sp_site_runs *runs);

static inline sp_box sp_draft_triangle_box(const sp_draft_mesh *mesh, uint32_t triangle)
{
    sp_vec3 points[3];
    for (int k = 0; k < 3; k++)
        points[k] = sp_v3_load(mesh->vertices[mesh->triangles[triangle].vertex[k]].position.xyz);
    return sp_triangle_box(points);
}

static inline sp_site sp_site_of(sp_box box, uint32_t id)
{
    sp_vec3 center = sp_box_center(box);
    return (sp_site){{center.x, center.y, center.z}, id};
}

#endif
