/* Lays out a flat export's atlas. The lightmap's charts are reused, each enlarged until it holds
 * its textures' detail, and packed on shelves by next-fit decreasing height (Coffman, Garey,
 * Johnson and Tarjan 1980). Over the budget, textures lose detail before light does. */
#include "tools/scenedump/flat/flat.h"

#include "tools/common/base/dedupe.h"
#include "tools/common/base/sort.h"
#include "tools/common/base/union_find.h"

#define MAX_SIDE 4096u          /* texels; phones can be relied on for no more */
#define LIGHT_SCALE 2.0f        /* for a lightmap texel, so that filtering twice blurs little */
#define TERRAIN_SCALE 8.0f      /* the same, where finer tiles may lie over it */
#define PLANE_SCALE 16.0f       /* texels a metre, at least, for a side without a lightmap */
#define PHOTOGRAPHIC_SCALE 4.0f /* over the lightmap's; below it JPEG's blocks would be seen */
#define COARSE_SCALE 12.0f      /* a coarser map is enlarged towards this */
#define LIGHT_PRIORITY 16.0f /* light keeps its detail until maps have lost this much of theirs */

static const uint32_t painted_maps[] = {SP_MAP_COLOR, SP_MAP_EMISSION, SP_MAP_OCCLUSION};

/* ---- Charts ---- */

/* Sides with an equal corner are in one chart. */
typedef struct corner_key {
    uint32_t owner, material, page, back;
    float at[2];
} corner_key;

/* Vertex colours would dim what glows in a map, so such a side is a chart of its own. */
bool sp_flat_is_painted(const sp_flat *flat, const sp_flat_side *side)
{
    const sp_material *material = &flat->materials[side->triangle.material];
    return !(material->flags & SP_MATERIAL_UNLIT) &&
           (side->page != SP_NONE || material->maps[SP_MAP_EMISSION].texture != SP_NONE);
}

static void find_charts(sp_flat *flat, sp_arena *scratch)
{
    SP_LIST(sp_flat_side *) sides = {0};
    for (size_t i = 0; i < flat->sides.count; i++)
        if (sp_flat_is_painted(flat, &flat->sides.items[i]))
            *SP_PUSH(scratch, sides) = &flat->sides.items[i];
    corner_key *keys = SP_NEW(scratch, corner_key, 3 * sides.count);
    for (size_t i = 0; i < 3 * sides.count; i++) {
        const sp_flat_side *side = sides.items[i / 3];
        keys[i] = (corner_key){side->page == SP_NONE ? (uint32_t)(i / 3) : side->instance,
                               side->triangle.material,
                               side->page,
                               side->back,
                               {side->at[i % 3][0], side->at[i % 3][1]}};
    }
    sp_deduped points = SP_DEDUPE(scratch, keys, 3 * sides.count);
    uint32_t *sets = SP_NEW(scratch, uint32_t, points.count);
    uint32_t *charts_plus_one = SP_NEW(scratch, uint32_t, points.count);
    sp_union_find_init(sets, points.count);
    for (size_t i = 0; i < 3 * sides.count; i++)
        sp_union_find_join(sets, points.numbers[i], points.numbers[i - i % 3]);
    for (size_t i = 0; i < sides.count; i++) {
        uint32_t *number = &charts_plus_one[sp_union_find_root(sets, points.numbers[3 * i])];
        if (*number == 0) {
            *SP_PUSH(flat->arena, flat->charts) =
                (sp_flat_chart){.low = {FLT_MAX, FLT_MAX}, .high = {-FLT_MAX, -FLT_MAX}};
            *number = (uint32_t)flat->charts.count;
        }
        sides.items[i]->chart = *number - 1;
        *SP_PUSH(flat->arena, flat->charts.items[*number - 1].sides) = sides.items[i];
    }
}

static float doubled_area(const float a[2], const float b[2], const float c[2])
{
    return fabsf((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]));
}

static float map_scale(const sp_flat *flat, const sp_flat_chart *chart, const sp_map *map)
{
    if (map->texture == SP_NONE)
        return 0;
    float own_area = 0;
    float uv_area = 0;
    for (size_t i = 0; i < chart->sides.count; i++) {
        const sp_flat_side *side = chart->sides.items[i];
        float uv[3][2];
        for (int k = 0; k < 3; k++)
            sp_flat_uv(flat, side, k, map, uv[k]);
        uv_area += doubled_area(uv[0], uv[1], uv[2]);
        own_area += doubled_area(side->at[0], side->at[1], side->at[2]);
    }
    const sp_texture *texture = &flat->textures[map->texture].stored;
    float stretch = fabsf(map->transform[0][0] * map->transform[1][1] -
                          map->transform[0][1] * map->transform[1][0]);
    float texels = uv_area * stretch * (float)texture->width * (float)texture->height;
    return own_area > 0 ? sqrtf(texels / own_area) : 0;
}

static void measure(const sp_flat *flat, sp_flat_chart *chart)
{
    const float widest = MAX_SIDE - 16; /* leaves room for the padding */
    for (size_t i = 0; i < 3 * chart->sides.count; i++) {
        for (int axis = 0; axis < 2; axis++) {
            float at = chart->sides.items[i / 3]->at[i % 3][axis];
            chart->low[axis] = sp_min(at, chart->low[axis]);
            chart->high[axis] = sp_max(at, chart->high[axis]);
        }
    }
    const sp_flat_side *first = chart->sides.items[0];
    const sp_material *material = &flat->materials[first->triangle.material];
    float scale = first->page == SP_NONE                     ? PLANE_SCALE
                  : first->triangle.set == SP_EXPORT_TERRAIN ? TERRAIN_SCALE
                                                             : LIGHT_SCALE;
    float largest =
        widest /
        sp_max(sp_max(chart->high[0] - chart->low[0], chart->high[1] - chart->low[1]), 1e-6f);
    chart->light_scale = sp_min(scale, largest);
    for (size_t i = 0; i < SP_LENGTH(painted_maps); i++) {
        const sp_map *map = &material->maps[painted_maps[i]];
        chart->map_scale[painted_maps[i]] = map_scale(flat, chart, map);
        /* Resampling blurs, which shows in texels that are large or unfiltered. */
        float own = chart->map_scale[painted_maps[i]];
        scale = sp_max(map->nearest ? 4 * own : sp_max(own, sp_min(3 * own, COARSE_SCALE)), scale);
    }
    chart->full_scale = sp_min(scale, largest);
}

/* ---- Packing ---- */

/* Sizes the charts at `detail` times their full scale, and returns the texels in them. */
static double resize(sp_flat *flat, float detail)
{
    double total = 0;
    for (size_t i = 0; i < flat->charts.count; i++) {
        sp_flat_chart *chart = &flat->charts.items[i];
        const sp_flat_side *first = chart->sides.items[0];
        chart->scale = sp_max(chart->full_scale * detail,
                              chart->light_scale * sp_min(LIGHT_PRIORITY * detail, 1));
        chart->photographic = flat->materials[first->triangle.material].alpha == SP_ALPHA_OPAQUE &&
                              first->page != SP_NONE && chart->scale >= PHOTOGRAPHIC_SCALE &&
                              chart->scale > chart->light_scale;
        chart->padding = chart->photographic ? 4 : 1; /* only photographic sheets have mips */
        float sides[2];
        for (int axis = 0; axis < 2; axis++)
            sides[axis] = sp_clamp(ceilf((chart->high[axis] - chart->low[axis]) * chart->scale) +
                                       (float)(2 * chart->padding + 1),
                                   1, MAX_SIDE);
        chart->width = (uint32_t)sides[0];
        chart->height = (uint32_t)sides[1];
        total += (double)chart->width * chart->height;
    }
    return total;
}

static int compare_charts(const void *left, const void *right)
{
    const sp_flat_chart *a = *(sp_flat_chart *const *)left;
    const sp_flat_chart *b = *(sp_flat_chart *const *)right;
    return a->photographic != b->photographic ? SP_COMPARE(a->photographic, b->photographic)
                                              : SP_COMPARE(b->height, a->height);
}

/* Returns the texels in the sheets. */
static double shelve(sp_flat *flat, sp_flat_chart **order, double chart_texels)
{
    sp_sort(order, flat->charts.count, sizeof(sp_flat_chart *), compare_charts);
    uint32_t width = (uint32_t)fmin(sqrt(chart_texels), MAX_SIDE);
    for (size_t i = 0; i < flat->charts.count; i++)
        width = sp_max_u32(width, order[i]->width);
    flat->sheets.count = 0;
    sp_flat_sheet *sheet = NULL;
    uint32_t x = 0;
    uint32_t y = 0;
    for (size_t i = 0; i < flat->charts.count; i++) {
        sp_flat_chart *chart = order[i];
        if (sheet && x + chart->width > width) {
            x = 0;
            y = sheet->image.height;
        }
        if (!sheet || sheet->photographic != chart->photographic || y + chart->height > MAX_SIDE) {
            sheet = SP_PUSH(flat->arena, flat->sheets);
            *sheet = (sp_flat_sheet){.photographic = chart->photographic};
            x = y = 0;
        }
        chart->sheet = (uint32_t)flat->sheets.count - 1;
        chart->x = x;
        chart->y = y;
        x += chart->width;
        sheet->image.width = sp_max_u32(sheet->image.width, x);
        sheet->image.height = sp_max_u32(sheet->image.height, y + chart->height);
    }
    double total = 0;
    for (size_t i = 0; i < flat->sheets.count; i++)
        total += (double)flat->sheets.items[i].image.width * flat->sheets.items[i].image.height;
    return total;
}

bool sp_flat_lay_out(sp_flat *flat, double budget)
{
    const float step = 0.95f;
    const int step_count = 200; /* by then every chart is as small as it can be */
    sp_arena *scratch = &flat->export->dump->build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    find_charts(flat, scratch);
    sp_flat_chart **order = SP_NEW(scratch, sp_flat_chart *, flat->charts.count);
    for (size_t i = 0; i < flat->charts.count; i++) {
        order[i] = &flat->charts.items[i];
        measure(flat, order[i]);
    }
    bool fits = false;
    float detail = 1;
    for (int i = 0; i < step_count && !fits; i++) {
        double texels = resize(flat, detail);
        fits = texels <= budget && shelve(flat, order, texels) <= budget;
        detail *= step;
    }
    sp_arena_rewind(scratch, mark);
    return fits;
}
