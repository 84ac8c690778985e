/* Meshes from polygons whose corners index separate streams of values, as in OBJ and PLY. */
#ifndef SP_IMPORT_POLYGONS_H
#define SP_IMPORT_POLYGONS_H

#include "tools/scenec/import/importer.h"

/* The first three are in the order of an OBJ corner's indices. */
typedef enum sp_stream {
    SP_STREAM_POSITION, /* x, y, z */
    SP_STREAM_UV,       /* u, v; V runs up the image */
    SP_STREAM_NORMAL,   /* x, y, z */
    SP_STREAM_COLOR,    /* sRGB from 0 to 1, and alpha */
    SP_STREAM_COUNT
} sp_stream;

/* An index into each stream. All but the position may be SP_NONE. */
typedef struct sp_corner {
    uint32_t index[SP_STREAM_COUNT];
} sp_corner;

/* Start with `importer` set, its scene without meshes, and the rest zero. */
typedef struct sp_polygons {
    sp_importer *importer;
    SP_LIST(double) streams[SP_STREAM_COUNT];
    uint32_t counts[SP_STREAM_COUNT];
    SP_LIST(struct sp_polygon_mesh) meshes;
} sp_polygons;

/* Adds one value, of as many numbers as the stream has, and returns its index. */
uint32_t sp_polygons_add_value(sp_polygons *polygons, sp_stream stream, const double *numbers);

/* Starts a mesh, which will be a part of `node`, and returns its index in the scene. */
uint32_t sp_polygons_add_mesh(sp_polygons *polygons, uint32_t node, uint32_t material);

/* The corners' values must be there already. What makes no finite triangle counts as a loss. */
void sp_polygons_add_face(sp_polygons *polygons, uint32_t mesh, const sp_corner *corners,
                          size_t count);

/* Fills the scene's meshes and its nodes' parts. Where floats would lose the detail of far-off
 * positions, the meshes are centred and the top nodes moved to make up for it. */
void sp_polygons_finish(sp_polygons *polygons);

#endif
