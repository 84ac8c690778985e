/* Quickhull (Barber, Dobkin and Huhdanpaa 1996), from Qhull, which only this file sees.
 * Each call has its own context, so jobs may call it together. */

#include "tools/scenec/spatial/hull.h"

#include "tools/common/base/os.h"

#include <libqhull_r/qhull_ra.h>

static sp_hull_face read_face(qhT *qh, const facetT *facet)
{
    const coordT *normal = facet->normal;
    sp_hull_face face = {
        .plane = {{(float)normal[0], (float)normal[1], (float)normal[2]}, (float)facet->offset}};
    /* The order of a facet's vertices is clockwise if it has `toporient`. */
    for (int i = 0; i < 3; i++) {
        const vertexT *vertex = facet->vertices->e[facet->toporient ? 2 - i : i].p;
        face.corners[i] = (uint32_t)qh_pointid(qh, vertex->point);
    }
    return face;
}

static void read_hull(qhT *qh, sp_arena *arena, sp_hull *hull)
{
    hull->faces = SP_NEW(arena, sp_hull_face, (size_t)qh->num_facets);
    for (const facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next)
        hull->faces[hull->face_count++] = read_face(qh, facet);
    hull->vertices = SP_NEW(arena, uint32_t, (size_t)qh->num_vertices);
    for (const vertexT *vertex = qh->vertex_list; vertex && vertex->next; vertex = vertex->next)
        hull->vertices[hull->vertex_count++] = (uint32_t)qh_pointid(qh, vertex->point);
}

bool sp_hull_build(sp_arena *arena, const sp_vec3 *points, uint32_t count, sp_hull *hull)
{
    *hull = (sp_hull){0};
    if (count < 4 || count > INT_MAX / 3)
        return false;
    coordT *coordinates = SP_NEW(arena, coordT, 3 * (size_t)count);
    for (size_t i = 0; i < 3 * (size_t)count; i++)
        coordinates[i] = sp_v3_axis(points[i / 3], (int)(i % 3));

    /* Qhull explains flat input at length, and to standard error unless it has another stream. */
    FILE *messages = sp_os_open_null();
    qhT *qh = SP_NEW(arena, qhT, 1);
    qh_zero(qh, messages);
    char command[] = "qhull Qt Pp"; /* triangulated, and quiet about precision */
    int status = qh_new_qhull(qh, 3, (int)count, coordinates, False, command, NULL, messages);
    if (status == qh_ERRmem)
        sp_arena_run_out(arena, count * sizeof(facetT));
    bool built = status == qh_ERRnone;
    if (built)
        read_hull(qh, arena, hull);

    int long_count = 0;
    int long_size = 0;
    qh_freeqhull(qh, !qh_ALL);
    qh_memfreeshort(qh, &long_count, &long_size);
    if (messages)
        fclose(messages);
    return built;
}
