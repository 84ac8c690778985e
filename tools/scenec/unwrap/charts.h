/* Cuts a mesh into charts: patches that lie flat without overlap or much stretch. */
#ifndef SP_UNWRAP_CHARTS_H
#define SP_UNWRAP_CHARTS_H

#include "tools/common/geometry/footprint.h"
#include "tools/scenec/unwrap/face_adjacency.h"

typedef struct sp_chart {
    const uint32_t *faces;
    uint32_t face_count;
    sp_vec2 size;
} sp_chart;

/* Flat coordinates are texels at one texel a metre. A chart's lie from (0, 0) to its size. */
typedef struct sp_charts {
    SP_LIST(sp_chart) list;
    sp_vec2 *flat;          /* 3 a face */
    uint32_t refused_count; /* triangles whose authored coordinates could not be used */
} sp_charts;

/* `density`, in texels a metre, says how near is too near for two parts of one chart. */
sp_charts sp_charts_make(sp_arena *arena, sp_arena *scratch, const sp_face_adjacency *faces,
                         float density);

/* Turns and moves a chart's coordinates into the smallest rectangle, and sets its size. */
void sp_chart_fit_rectangle(sp_arena *scratch, sp_chart *chart, sp_vec2 *flat);

#endif
