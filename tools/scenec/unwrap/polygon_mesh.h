/* A mesh whose triangles are cut into convex polygons, and become triangles again with no crack or
 * T-junction: a point that is put on an edge appears in every face that has that edge. */
#ifndef SP_UNWRAP_POLYGON_MESH_H
#define SP_UNWRAP_POLYGON_MESH_H

#include "tools/scenec/unwrap/static_scene.h"

typedef struct sp_cut_point {
    sp_dvec3 local; /* exact; it is rounded only when it becomes a vertex */
    sp_vec3 world;
    /* The ends of the uncut edge that it lies on, the lower first. Both are itself for a point of
     * the uncut mesh, and SP_NONE for one inside a triangle. */
    uint32_t ends[2];
    uint32_t first_split; /* of the edges from it to lower points, or SP_NONE */
} sp_cut_point;

typedef struct sp_edge_split {
    uint32_t lower, middle; /* points */
    uint32_t next;
} sp_edge_split;

/* Convex, and a part of one triangle of the uncut mesh. */
typedef struct sp_polygon {
    uint32_t *points;
    uint32_t count;
    uint32_t triangle;
} sp_polygon;

/* A vertex that a cut has made. Equal ones are welded at the end. */
typedef struct sp_cut_vertex {
    sp_welded_vertex vertex;
    uint32_t node;
} sp_cut_vertex;

typedef struct sp_polygon_mesh {
    sp_arena *scratch;
    const sp_static_instance *instance;
    SP_LIST(sp_cut_point) points;
    SP_LIST(sp_edge_split) splits;
    SP_LIST(sp_welded_triangle) triangles; /* what has been emitted */
    SP_LIST(sp_cut_vertex) vertices;       /* they count on from the uncut mesh's */
} sp_polygon_mesh;

/* In world space. Points within `slack` of it count as lying on it. */
typedef struct sp_cut_plane {
    sp_vec3 origin, normal;
    float slack;
} sp_cut_plane;

static inline float sp_cut_plane_distance(const sp_cut_plane *plane, sp_vec3 point)
{
    return sp_v3_dot(sp_v3_sub(point, plane->origin), plane->normal);
}

sp_polygon_mesh sp_polygon_mesh_make(sp_arena *scratch, const sp_static_instance *instance);

/* A whole triangle. */
sp_polygon sp_polygon_of(sp_polygon_mesh *mesh, uint32_t triangle);

static inline sp_vec3 sp_polygon_point(const sp_polygon_mesh *mesh, const sp_polygon *polygon,
                                       uint32_t corner)
{
    return mesh->points.items[polygon->points[corner % polygon->count]].world;
}

sp_box sp_polygon_bounds(const sp_polygon_mesh *mesh, const sp_polygon *polygon);

/* Adds the points that cuts of its neighbours have put on its edges. */
void sp_polygon_update(sp_polygon_mesh *mesh, sp_polygon *polygon);

/* Whether the polygon has points beyond the slack on both sides of the plane. If so, `chord` is
 * about where a cut would run. */
bool sp_polygon_straddles(const sp_polygon_mesh *mesh, const sp_polygon *polygon,
                          const sp_cut_plane *plane, sp_vec3 chord[2]);

/* The polygon must be up to date, and straddle the plane. The first half lies behind that. */
void sp_polygon_cut(sp_polygon_mesh *mesh, const sp_polygon *polygon, const sp_cut_plane *plane,
                    sp_polygon halves[2]);

/* Once all cuts are made, adds an up-to-date polygon's triangles. `at_footing` has an entry for the
 * edge from each point, and is changed. */
void sp_polygon_emit(sp_polygon_mesh *mesh, const sp_polygon *polygon, bool *at_footing,
                     float density_scale);

/* The triangles that were emitted, in that order. */
sp_welded_mesh sp_polygon_mesh_finish(sp_polygon_mesh *mesh, sp_arena *arena);

#endif
