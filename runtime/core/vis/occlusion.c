/* Software occlusion culling with a hierarchical depth buffer (Greene, Kass and Miller,
 * "Hierarchical Z-Buffer Visibility", 1993). Invariant: a pixel gets a depth only when all of it is
 * covered, and then the farthest depth of what covers it.
 *
 * Taking only pixels that lie wholly inside one triangle would leave a crack along every edge, and
 * sampling points would close openings smaller than a pixel. So each pixel keeps a sum of hashes of
 * the directed edges that cross it. An edge that two triangles share cancels. When the sum returns
 * to zero the triangles so far have no boundary within the pixel, and therefore cover it. */
#include "runtime/core/vis/occlusion.h"

#include "runtime/core/base/polygon.h"
#include "runtime/core/base/simd.h"

#define OCCLUSION_LEVELS 6 /* down to 4 by 2 */

/* In pixels: edges count as this much wider, which exceeds their rounding within the guard band. */
#define OCCLUSION_EDGE_WIDTH (1.0f / 256)

/* A box is hidden only if it is this many times farther, so that a wall never hides itself. */
#define OCCLUSION_DEPTH_MARGIN 1.002f

/* A triangle this many times nearer or farther than a pixel's layer starts a new one. */
#define OCCLUSION_LAYER_GAP 1.2f

/* From its top end to its bottom end, whichever way its triangle runs. */
typedef struct raster_edge {
    float x, top, bottom, slope;
    float end_x;
    uint32_t hash;
} raster_edge;

typedef struct raster_shape {
    raster_edge edges[SP_POLYGON_CAPACITY];
    uint32_t edge_count;
    float top, bottom;
    sp_vec3 plane;                    /* dotted with (column, row, 1), a pixel's least nearness */
    float min_nearness, max_nearness; /* of its corners */
} raster_shape;

/* Pixels `low` to `high` inclusive. */
typedef struct raster_rectangle {
    int low[2], high[2];
    float nearness; /* the greatest */
} raster_rectangle;

void sp_occlusion_begin(sp_occlusion *occlusion, const sp_view *view)
{
    sp_vec3 right = sp_v3_cross(view->forward, view->up);
    sp_vec3 across = sp_v3_add_scaled(right, view->forward, -view->left);
    sp_vec3 upward = sp_v3_add_scaled(view->up, view->forward, -view->bottom);
    occlusion->projection = (sp_transform){{{0}}};
    sp_v3_store(occlusion->projection.m[0],
                sp_v3_scale(across, SP_OCCLUSION_WIDTH / (view->right - view->left)));
    sp_v3_store(occlusion->projection.m[1],
                sp_v3_scale(upward, SP_OCCLUSION_HEIGHT / (view->top - view->bottom)));
    sp_v3_store(occlusion->projection.m[2], view->forward);
    occlusion->eye = view->eye;
    occlusion->near_distance = sp_max(view->near_distance, 1e-3f);
    occlusion->is_empty = true;
}

SP_INLINE sp_vec3 occlusion_project(const sp_occlusion *occlusion, sp_vec3 point)
{
    return sp_transform_vector(&occlusion->projection, sp_v3_sub(point, occlusion->eye));
}

/* The pixel that holds `place`, or -1 or `count` beyond the ends. */
static inline int pixel_at(float place, int count)
{
    return (int)(sp_clamp(place, -1, (float)count) + 1) - 1;
}

/* ---- Drawing ---- */

static uint32_t hash_of_ends(sp_vec3 top, sp_vec3 bottom)
{
    const float places[4] = {top.x, top.y, bottom.x, bottom.y};
    uint64_t words[2];
    memcpy(words, places, sizeof words);
    uint64_t hash = words[0] * 0x9E3779B97F4A7C15u;
    hash = (hash ^ hash >> 32 ^ words[1]) * 0xD6E8FEB86659FD93u;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
    return (uint32_t)(hash >> 32);
}

/* Divides the corners by their depths, and makes the edges between them. */
static void shape_from_polygon(raster_shape *shape, sp_polygon *polygon, bool reversed)
{
    shape->top = shape->min_nearness = FLT_MAX;
    shape->bottom = shape->max_nearness = -FLT_MAX;
    for (uint32_t i = 0; i < polygon->count; i++) {
        sp_vec3 *corner = &polygon->corners[i];
        float nearness = 1 / corner->z;
        *corner = sp_v3_scale(*corner, nearness);
        shape->top = sp_min(shape->top, corner->y);
        shape->bottom = sp_max(shape->bottom, corner->y);
        shape->min_nearness = sp_min(shape->min_nearness, nearness);
        shape->max_nearness = sp_max(shape->max_nearness, nearness);
    }
    shape->edge_count = 0;
    for (uint32_t i = 0, last = polygon->count - 1; i < polygon->count; last = i++) {
        sp_vec3 from = polygon->corners[last];
        sp_vec3 to = polygon->corners[i];
        if (from.x == to.x && from.y == to.y)
            continue;
        bool falls = from.y < to.y || (from.y == to.y && from.x < to.x);
        sp_vec3 top = falls ? from : to;
        sp_vec3 bottom = falls ? to : from;
        uint32_t hash = hash_of_ends(top, bottom);
        shape->edges[shape->edge_count++] =
            (raster_edge){.x = top.x,
                          .top = top.y,
                          .bottom = bottom.y,
                          .slope = bottom.y > top.y ? (bottom.x - top.x) / (bottom.y - top.y) : 0,
                          .end_x = bottom.x,
                          .hash = falls == reversed ? 0u - hash : hash};
    }
}

static inline void cover_pixel_partly(sp_occlusion *occlusion, const raster_shape *shape, int pixel,
                                      uint32_t edge_sum, float nearness)
{
    if (shape->max_nearness <= occlusion->nearness[pixel])
        return;
    sp_occlusion_layer *layer = &occlusion->layers[pixel];
    if (layer->edge_sum == 0 || layer->nearness > shape->max_nearness * OCCLUSION_LAYER_GAP ||
        layer->nearness * OCCLUSION_LAYER_GAP < shape->min_nearness) {
        *layer = (sp_occlusion_layer){edge_sum, nearness};
        return;
    }
    layer->edge_sum += edge_sum;
    layer->nearness = sp_min(layer->nearness, nearness);
    if (layer->edge_sum == 0)
        occlusion->nearness[pixel] = sp_max(layer->nearness, occlusion->nearness[pixel]);
}

/* `sums` has a spare entry at each end for what is off the picture. It is zero before and after. */
static void draw_shape_row(sp_occlusion *occlusion, const raster_shape *shape, int row,
                           uint32_t *sums)
{
    int first = SP_OCCLUSION_WIDTH;
    int last = -1;
    float top = (float)row;
    for (const raster_edge *edge = shape->edges; edge < shape->edges + shape->edge_count; edge++) {
        if (edge->top > top + 1 || edge->bottom < top)
            continue;
        float enter = edge->x + sp_max(top - edge->top, 0) * edge->slope;
        float leave =
            edge->bottom <= top + 1 ? edge->end_x : edge->x + (top + 1 - edge->top) * edge->slope;
        int from = pixel_at(sp_min(enter, leave) - OCCLUSION_EDGE_WIDTH, SP_OCCLUSION_WIDTH);
        int to = pixel_at(sp_max(enter, leave) + OCCLUSION_EDGE_WIDTH, SP_OCCLUSION_WIDTH);
        for (int x = from; x <= to; x++)
            sums[x] += edge->hash;
        first = from < first ? from : first;
        last = to > last ? to : last;
    }
    first = first < 0 ? 0 : first;
    last = last < SP_OCCLUSION_WIDTH ? last : SP_OCCLUSION_WIDTH - 1;

    float start = shape->plane.y * top + shape->plane.z;
    for (int x = first; x <= last; x++) {
        int pixel = row * SP_OCCLUSION_WIDTH + x;
        float nearness =
            sp_clamp(start + shape->plane.x * (float)x, shape->min_nearness, shape->max_nearness);
        if (sums[x] == 0) {
            occlusion->nearness[pixel] = sp_max(nearness, occlusion->nearness[pixel]);
        } else {
            cover_pixel_partly(occlusion, shape, pixel, sums[x], nearness);
            sums[x] = 0;
        }
    }
}

/* To the near plane, and to a guard band as wide as the picture, which keeps places precise. */
static void clip_to_guard_band(const sp_occlusion *occlusion, sp_polygon *polygon)
{
    const float width = SP_OCCLUSION_WIDTH;
    const float height = SP_OCCLUSION_HEIGHT;
    bool inside = true;
    for (uint32_t i = 0; i < polygon->count; i++) {
        sp_vec3 corner = polygon->corners[i];
        inside &= corner.z >= occlusion->near_distance && fabsf(corner.x) < width * corner.z &&
                  fabsf(corner.y) < height * corner.z;
    }
    const sp_plane planes[5] = {{{0, 0, 1}, -occlusion->near_distance},
                                {{1, 0, 2 * width}, 0},
                                {{-1, 0, 2 * width}, 0},
                                {{0, 1, 2 * height}, 0},
                                {{0, -1, 2 * height}, 0}};
    for (int i = 0; i < 5 && !inside; i++)
        sp_polygon_clip(polygon, planes[i]);
}

void sp_occlusion_draw(sp_occlusion *occlusion, const sp_vec3 corners[3], bool two_sided)
{
    float facing = sp_v3_dot(sp_triangle_cross(corners), sp_v3_sub(occlusion->eye, corners[0]));
    if (!(facing > 0 || (two_sided && facing < 0)))
        return;

    sp_polygon polygon;
    polygon.count = 3;
    for (int i = 0; i < 3; i++)
        polygon.corners[i] = occlusion_project(occlusion, corners[i]);
    raster_shape shape;
    sp_vec3 normal = sp_triangle_cross(polygon.corners);
    shape.plane = sp_v3_scale(normal, 1 / sp_v3_dot(normal, polygon.corners[0]));
    shape.plane.z += sp_min(shape.plane.x, 0) + sp_min(shape.plane.y, 0);
    clip_to_guard_band(occlusion, &polygon);
    if (polygon.count < 3)
        return;
    shape_from_polygon(&shape, &polygon, facing < 0);

    if (occlusion->is_empty) {
        memset(occlusion->nearness, 0, sizeof occlusion->nearness);
        memset(occlusion->layers, 0, sizeof occlusion->layers);
        memset(occlusion->row_sums, 0, sizeof occlusion->row_sums);
        occlusion->is_empty = false;
    }
    int first = pixel_at(sp_max(shape.top, 0), SP_OCCLUSION_HEIGHT);
    int last = pixel_at(shape.bottom, SP_OCCLUSION_HEIGHT - 1);
    for (int row = first; row <= last; row++)
        draw_shape_row(occlusion, &shape, row, occlusion->row_sums + 1);
}

void sp_occlusion_finish(sp_occlusion *occlusion)
{
    float *fine = occlusion->nearness;
    for (int level = 1; level < OCCLUSION_LEVELS && !occlusion->is_empty; level++) {
        int width = SP_OCCLUSION_WIDTH >> level;
        int height = SP_OCCLUSION_HEIGHT >> level;
        float *coarse = fine + 4 * width * height;
        for (int y = 0; y < height; y++) {
            const float *upper = fine + 4 * width * y;
            const float *lower = upper + 2 * width;
            for (int x = 0; x < width; x++)
                coarse[width * y + x] = sp_min(sp_min(upper[2 * x], upper[2 * x + 1]),
                                               sp_min(lower[2 * x], lower[2 * x + 1]));
        }
        fine = coarse;
    }
}

/* ---- Testing ---- */

/* Bounds a box's corners as (column, row, nearness). Returns a bit for each corner that is beyond
 * the near plane. */
static uint32_t picture_of_box(const sp_occlusion *occlusion, sp_box box, sp_box *picture)
{
    static const float steps[3][8] = {
        {0, 1, 0, 1, 0, 1, 0, 1}, {0, 0, 1, 1, 0, 0, 1, 1}, {0, 0, 0, 0, 1, 1, 1, 1}};
    sp_vec3 origin = occlusion_project(occlusion, box.low);
    sp_vec3 extent = sp_box_extent(box);
    float places[3][8];
    uint32_t ahead = 0;
    SP_UNROLL
    for (uint32_t i = 0; i < 8; i += SP_FLOATS_AT_ONCE) {
        sp_floats corners[3];
        SP_UNROLL
        for (int k = 0; k < 3; k++) {
            const float *row = occlusion->projection.m[k];
            corners[k] = sp_v3_axis(origin, k) + row[0] * extent.x * SP_FLOATS(load)(&steps[0][i]) +
                         row[1] * extent.y * SP_FLOATS(load)(&steps[1][i]) +
                         row[2] * extent.z * SP_FLOATS(load)(&steps[2][i]);
        }
        ahead |= SP_FLOATS(at_most)(SP_FLOATS(splat)(occlusion->near_distance), corners[2]) << i;
        sp_floats nearness = 1 / corners[2];
        SP_FLOATS(store)(&places[0][i], corners[0] * nearness);
        SP_FLOATS(store)(&places[1][i], corners[1] * nearness);
        SP_FLOATS(store)(&places[2][i], nearness);
    }
    sp_box bounds = sp_box_empty();
    for (int i = 0; i < 8; i++)
        bounds = sp_box_add_point(bounds, sp_v3(places[0][i], places[1][i], places[2][i]));
    *picture = bounds;
    return ahead;
}

/* False if the box is out of view. One that crosses the near plane gets the whole picture. */
static bool rectangle_of_box(const sp_occlusion *occlusion, sp_box box, raster_rectangle *rectangle)
{
    sp_box picture;
    uint32_t ahead = picture_of_box(occlusion, box, &picture);
    if (ahead != UINT8_MAX)
        picture = (sp_box){sp_v3_splat(0), sp_v3_splat(FLT_MAX)};

    rectangle->nearness = picture.high.z;
    const int sizes[2] = {SP_OCCLUSION_WIDTH, SP_OCCLUSION_HEIGHT};
    for (int i = 0; i < 2; i++) {
        float low = sp_v3_axis(picture.low, i) - OCCLUSION_EDGE_WIDTH;
        float high = sp_v3_axis(picture.high, i) + OCCLUSION_EDGE_WIDTH;
        rectangle->low[i] = pixel_at(sp_max(low, 0), sizes[i]);
        rectangle->high[i] = pixel_at(high, sizes[i] - 1);
    }
    return ahead > 0 && rectangle->low[0] <= rectangle->high[0] &&
           rectangle->low[1] <= rectangle->high[1];
}

float sp_occlusion_area(const sp_occlusion *occlusion, sp_box box)
{
    raster_rectangle r;
    if (!rectangle_of_box(occlusion, box, &r))
        return 0;
    return (float)((r.high[0] - r.low[0] + 1) * (r.high[1] - r.low[1] + 1));
}

bool sp_occlusion_hides(const sp_occlusion *occlusion, sp_box box)
{
    raster_rectangle r;
    if (occlusion->is_empty || !rectangle_of_box(occlusion, box, &r))
        return false;

    /* The finest level at which the rectangle holds few enough texels. */
    const int max_texels = 32;
    const float *texels = occlusion->nearness;
    int level = 0;
    for (; level < OCCLUSION_LEVELS - 1; level++) {
        int columns = (r.high[0] >> level) - (r.low[0] >> level) + 1;
        int rows = (r.high[1] >> level) - (r.low[1] >> level) + 1;
        if (columns * rows <= max_texels)
            break;
        texels += SP_OCCLUSION_PIXELS >> 2 * level;
    }
    float needed = r.nearness * OCCLUSION_DEPTH_MARGIN;
    for (int y = r.low[1] >> level; y <= r.high[1] >> level; y++)
        for (int x = r.low[0] >> level; x <= r.high[0] >> level; x++)
            if (!(texels[(SP_OCCLUSION_WIDTH >> level) * y + x] > needed))
                return false;
    return true;
}
