/* Paints a flat export's atlas. A texel in a triangle gets that point's colour, one just outside
 * gets the nearest point's, and the rest are filled by a two-pass distance transform (Rosenfeld and
 * Pfaltz 1966), so that filtering meets nothing foreign. */
#include "tools/scenedump/flat/flat.h"

#include "tools/common/base/jobs.h"

#define REACH 1.5f     /* texels: a bilinear lookup reads no further from its point */
#define STEP 16u       /* the distance between texels, in the units of canvas.distances */
#define FAR UINT16_MAX /* a texel that has no colour yet */

typedef struct canvas {
    uint8_t *pixels; /* its first, within a sheet */
    size_t stride;   /* of the sheet, in texels */
    uint32_t width, height;
    uint16_t *distances; /* from each texel to the point whose colour it has */
} canvas;

typedef const sp_image *chart_maps[SP_MAP_COUNT];

typedef struct painting {
    const sp_flat *flat;
    chart_maps *maps;
} painting;

static uint8_t *pixel_at(const canvas *target, size_t x, size_t y)
{
    return target->pixels + 4 * (y * target->stride + x);
}

static bool weigh_inside(const sp_vec3 corners[3], sp_vec3 point, float area, float weights[3])
{
    for (int i = 0; i < 3; i++) {
        weights[i] = sp_v3_cross(sp_v3_sub(corners[(i + 1) % 3], point),
                                 sp_v3_sub(corners[(i + 2) % 3], point))
                         .z /
                     area;
        if (!(weights[i] >= 0 && weights[i] <= 1))
            return false;
    }
    return true;
}

/* Returns the distance to the nearest point of any edge. */
static float weigh_nearest(const sp_vec3 corners[3], sp_vec3 point, float weights[3])
{
    float least = FLT_MAX;
    for (int i = 0; i < 3; i++) {
        sp_vec3 edge = sp_v3_sub(corners[(i + 1) % 3], corners[i]);
        sp_vec3 offset = sp_v3_sub(point, corners[i]);
        float along =
            sp_clamp(sp_v3_dot(offset, edge) / sp_max(sp_v3_dot(edge, edge), FLT_MIN), 0, 1);
        float distance = sp_v3_distance(offset, sp_v3_scale(edge, along));
        if (distance < least) {
            least = distance;
            weights[i] = 1 - along;
            weights[(i + 1) % 3] = along;
            weights[(i + 2) % 3] = 0;
        }
    }
    return least;
}

/* The bounds of the part of a triangle between two heights. */
static sp_box clip_to_band(const sp_vec3 corners[3], float top, float bottom)
{
    sp_box box = sp_box_empty();
    for (int i = 0; i < 3; i++) {
        sp_vec3 a = corners[i];
        sp_vec3 b = corners[(i + 1) % 3];
        if (sp_max(a.y, b.y) < top || sp_min(a.y, b.y) > bottom)
            continue;
        float first = a.y == b.y ? 0 : (sp_clamp(a.y, top, bottom) - a.y) / (b.y - a.y);
        float last = a.y == b.y ? 1 : (sp_clamp(b.y, top, bottom) - a.y) / (b.y - a.y);
        box = sp_box_add_point(sp_box_add_point(box, sp_v3_lerp(a, b, first)),
                               sp_v3_lerp(a, b, last));
    }
    return box;
}

static void paint_side(const sp_flat *flat, const canvas *target, const sp_flat_side *side,
                       const chart_maps maps, bool rim)
{
    sp_vec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = sp_flat_place(&flat->charts.items[side->chart], side, i);
    float area = sp_triangle_cross(corners).z;
    sp_box box = sp_box_grow(sp_triangle_box(corners), REACH);
    size_t bottom = (size_t)sp_clamp(box.high.y + 1, 0, (float)target->height);
    for (size_t y = (size_t)sp_clamp(box.low.y, 0, (float)target->height); y < bottom; y++) {
        sp_box row = clip_to_band(corners, (float)y + 0.5f - REACH, (float)y + 0.5f + REACH);
        size_t right = (size_t)sp_clamp(row.high.x + REACH + 1, 0, (float)target->width);
        for (size_t x = (size_t)sp_clamp(row.low.x - REACH, 0, (float)target->width); x < right;
             x++) {
            uint16_t *best = &target->distances[y * target->width + x];
            sp_vec3 point = sp_v3((float)x + 0.5f, (float)y + 0.5f, 0);
            float weights[3] = {0};
            if (*best == 0 || (!rim && (area == 0 || !weigh_inside(corners, point, area, weights))))
                continue;
            float distance = rim ? weigh_nearest(corners, point, weights) : 0;
            if (distance > REACH || ceilf(distance * STEP) >= (float)*best)
                continue;
            *best = (uint16_t)ceilf(distance * STEP);
            sp_flat_color color = sp_flat_shade(flat, side, weights, maps, sp_v3_splat(1));
            uint8_t *pixel = pixel_at(target, x, y);
            for (int c = 0; c < 3; c++)
                pixel[c] = sp_flat_encode(flat, sp_v3_axis(color.rgb, c));
            pixel[3] = (uint8_t)(255 * sp_clamp(color.alpha, 0, 1) + 0.5f);
        }
    }
}

/* A neighbour beyond the canvas has wrapped round to a large number. */
static void borrow(const canvas *target, size_t x, size_t y, size_t from_x, size_t from_y)
{
    uint16_t *own = &target->distances[y * target->width + x];
    if (*own <= 2 * STEP || from_x >= target->width || from_y >= target->height)
        return;
    uint32_t other = target->distances[from_y * target->width + from_x];
    uint32_t offered = sp_min_u32(other + STEP, FAR - 1);
    if (other != FAR && offered < *own) {
        *own = (uint16_t)offered;
        memcpy(pixel_at(target, x, y), pixel_at(target, from_x, from_y), 4);
    }
}

static void dilate(const canvas *target)
{
    for (size_t y = 0; y < target->height; y++) {
        for (size_t x = 0; x < target->width; x++) {
            borrow(target, x, y, x - 1, y);
            borrow(target, x, y, x, y - 1);
        }
    }
    for (size_t y = target->height; y-- > 0;) {
        for (size_t x = target->width; x-- > 0;) {
            borrow(target, x, y, x + 1, y);
            borrow(target, x, y, x, y + 1);
        }
    }
}

static canvas blank_canvas(sp_arena *arena, const sp_image *sheet, uint32_t x, uint32_t y,
                           uint32_t width, uint32_t height)
{
    size_t count = (size_t)width * height;
    canvas made = {sheet->pixels + 4 * ((size_t)y * sheet->width + x), sheet->width, width, height,
                   SP_NEW(arena, uint16_t, count)};
    memset(made.distances, 0xFF, count * sizeof *made.distances);
    return made;
}

static void paint_chart(void *context, size_t index, sp_worker *worker)
{
    const painting *self = context;
    const sp_flat_chart *chart = &self->flat->charts.items[index];
    canvas target = blank_canvas(&worker->scratch, &self->flat->sheets.items[chart->sheet].image,
                                 chart->x, chart->y, chart->width, chart->height);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < chart->sides.count; i++)
            paint_side(self->flat, &target, chart->sides.items[i], self->maps[index], pass == 1);
    dilate(&target);
}

/* Coarse mips reach between the charts. */
static void fill_gaps(void *context, size_t index, sp_worker *worker)
{
    const sp_flat *flat = ((const painting *)context)->flat;
    const sp_image *sheet = &flat->sheets.items[index].image;
    canvas target = blank_canvas(&worker->scratch, sheet, 0, 0, sheet->width, sheet->height);
    for (size_t i = 0; i < flat->charts.count; i++) {
        const sp_flat_chart *chart = &flat->charts.items[i];
        for (size_t y = chart->y; chart->sheet == index && y < chart->y + chart->height; y++)
            memset(target.distances + y * sheet->width + chart->x, 0,
                   chart->width * sizeof *target.distances);
    }
    dilate(&target);
}

void sp_flat_paint(sp_flat *flat)
{
    painting self = {flat, SP_NEW(flat->arena, chart_maps, flat->charts.count)};
    for (size_t i = 0; i < flat->sheets.count; i++) {
        sp_image *image = &flat->sheets.items[i].image;
        image->pixels = sp_arena_alloc(flat->arena, (size_t)image->width * image->height, 4);
    }
    for (size_t i = 0; i < flat->charts.count; i++) {
        const sp_flat_chart *chart = &flat->charts.items[i];
        const sp_map *maps = flat->materials[chart->sides.items[0]->triangle.material].maps;
        for (int slot = 0; slot < SP_MAP_COUNT; slot++)
            if (maps[slot].texture != SP_NONE && slot != SP_MAP_NORMAL &&
                slot != SP_MAP_METALLIC_ROUGHNESS)
                self.maps[i][slot] =
                    sp_flat_mip(flat, maps[slot].texture, chart->map_scale[slot] / chart->scale);
    }
    sp_build *build = flat->export->dump->build;
    sp_jobs_run(build, "painting", flat->charts.count, paint_chart, &self, NULL);
    sp_jobs_run(build, NULL, flat->sheets.count, fill_gaps, &self, NULL);
}
