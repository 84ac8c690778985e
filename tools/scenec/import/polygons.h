/* Meshes from polygons whose corners index separate streams of values, as in OBJ, PLY and FBX. */
#ifndef SP_IMPORT_POLYGONS_H
#define SP_IMPORT_POLYGONS_H

#include "tools/scenec/import/importer.h"

/* The first three are in the order of an OBJ corner's indices. */
typedef enum sp_stream {
    SP_STREAM_POSITION,  /* x, y, z */
    SP_STREAM_UV,        /* u, v; V runs up the image */
    SP_STREAM_NORMAL,    /* x, y, z, of any length */
    SP_STREAM_COLOR,     /* sRGB from 0 to 1, and alpha */
    SP_STREAM_SECOND_UV, /* as the first */
    SP_STREAM_TANGENT,   /* x, y, z of any length, and the handedness */
    SP_STREAM_COUNT
} sp_stream;

/* An index into each stream. All but the position may be SP_NONE. */
typedef struct sp_corner {
    uint32_t index[SP_STREAM_COUNT];
} sp_corner;

/* A corner that has only a position. */
static inline sp_corner sp_corner_at(uint32_t position)
{
    return (sp_corner){{position, SP_NONE, SP_NONE, SP_NONE, SP_NONE, SP_NONE}};
}

/* Start with the first two members set and the rest zero. */
typedef struct sp_polygons {
    sp_importer *importer;
    sp_arena *arena; /* for all but the finished meshes; not the build's scratch arena */
    SP_LIST(double) streams[SP_STREAM_COUNT];
    uint32_t counts[SP_STREAM_COUNT];
    SP_LIST(struct sp_polygon_mesh) meshes;
} sp_polygons;

/* Adds `count` values, each of as many numbers as the stream has. Returns the first one's index. */
uint32_t sp_polygons_add_values(sp_polygons *polygons, sp_stream stream, const double *numbers,
                                size_t count);

static inline uint32_t sp_polygons_add_value(sp_polygons *polygons, sp_stream stream,
                                             const double *numbers)
{
    return sp_polygons_add_values(polygons, stream, numbers, 1);
}

/* Adds a mesh to the scene, and returns its number among those of `polygons`. */
uint32_t sp_polygons_add_mesh(sp_polygons *polygons, uint32_t node, uint32_t material);

/* The corners' values must be there already. What makes no finite triangle counts as a loss. */
void sp_polygons_add_face(sp_polygons *polygons, uint32_t mesh, const sp_corner *corners,
                          size_t count);

/* Adds the face's normal to the normal value of each of its corners, weighted by the angle there.
 * Faces are then smooth where their corners share a value, which must have started as zero. */
void sp_polygons_accumulate_normal(sp_polygons *polygons, const sp_corner *corners, size_t count);

/* Fills the meshes. Where floats would lose the detail of far-off positions, `offset` is subtracted
 * from them; otherwise it is zero. `metre` is a metre's length in the positions' unit. */
void sp_polygons_fill_meshes(sp_polygons *polygons, double metre, double offset[3]);

/* For a file whose only meshes are these: fills them, makes them the parts of their nodes, and
 * moves the top nodes by the offset. */
void sp_polygons_finish(sp_polygons *polygons);

#endif
