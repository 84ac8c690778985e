/* Turns one mesh's charts into images at a density, and their places into light vertices. */
#ifndef SP_UNWRAP_LAYOUT_H
#define SP_UNWRAP_LAYOUT_H

#include "tools/scenec/unwrap/chart_packing.h"
#include "tools/scenec/unwrap/charts.h"
#include "tools/scenec/unwrap/light_pools.h"

typedef struct sp_layout {
    const sp_face_adjacency *faces;
    const sp_charts *charts;
    const sp_light_pools *pools;    /* they have the first of the vertex texels */
    SP_LIST(sp_chart_image) images; /* one for each chart that is lit by texel; more may be added */
    uint32_t *chart_images;         /* for each chart, or SP_NONE if it is lit by vertex */
    sp_vec2 *texels;                /* for each corner lit by texel: where it lies in its image */
    uint32_t
        *corner_vertex_texels; /* for each corner lit by vertex: its texel; its back has the next */
    sp_atlas_slot *vertex_texels;
    uint32_t vertex_texel_count;
    uint32_t chart_count;  /* of those lit by texel */
    uint32_t shrunk_count; /* charts that are too large for a page at this density */
    double covered;        /* the area of their triangles, in texels */
} sp_layout;

sp_layout sp_layout_make(sp_arena *arena, const sp_face_adjacency *faces, const sp_charts *charts,
                         const sp_light_pools *pools, float density);

/* Once the images and vertex texels are packed, writes a record for each corner of the mesh. */
void sp_layout_write(const sp_layout *layout, sp_disk_light_vertex *corners);

#endif
