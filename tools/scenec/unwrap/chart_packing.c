/* Chart packing: bottom-left first fit of rasterised charts, largest first, on a bitmap of free
 * texels. At least one free texel is left between any two charts.
 *
 * A chart's image is a set of horizontal runs. To try it at one height, each of its runs is looked
 * for at every x at once: shifting and ANDing a row of the bitmap leaves the bits where enough free
 * texels begin. Most heights fail on the first, longest run. Images of about one size also share a
 * cursor, so that the full rows at the bottom are not searched again and again. */
#include "tools/scenec/unwrap/chart_packing.h"

#include "runtime/core/base/radix_sort.h"

#define MAX_SIDE SP_DISK_MAX_LIGHT_SIDE
#define MAX_WORDS (MAX_SIDE / 64)
#define SIZE_CLASSES 64u

/* The share of a page that is expected to fill, gutters included. */
#define EXPECTED_FILL 0.92

/* With so few images luck matters, and trying several widths is cheap. */
#define FEW_IMAGES 256u

typedef struct run {
    uint32_t x, y, length;
} run;

typedef struct outline {
    SP_LIST(run) runs; /* the longest first */
    uint32_t width, height;
} outline;

/* The pages stand one above another. */
typedef struct bitmap {
    sp_arena *arena;
    uint32_t width, page_height, words;
    SP_LIST(uint64_t) free;     /* `words` for each row */
    SP_LIST(uint32_t) too_long; /* for each row, a length of run known not to fit */
    uint32_t top;               /* above the highest texel in use */
    uint32_t cursors[SIZE_CLASSES][SIZE_CLASSES];
} bitmap;

sp_vec2 sp_chart_image_rotate(const sp_chart_image *image, uint32_t rotation, sp_vec2 point)
{
    float right = (float)image->width - point.x;
    float below = (float)image->height - point.y;
    const sp_vec2 turned[4] = {point, {below, point.x}, {right, below}, {point.y, right}};
    return turned[rotation];
}

/* Whether the turned image has a texel at (x, y). */
static bool covers(const sp_chart_image *image, uint32_t rotation, uint32_t x, uint32_t y)
{
    uint32_t column = rotation % 2 ? y : x;
    uint32_t row = rotation % 2 ? x : y;
    if (rotation >= 2)
        column = image->width - 1 - column;
    if (rotation == 1 || rotation == 2)
        row = image->height - 1 - row;
    return image->mask[(size_t)row * image->width + column];
}

static outline trace_outline(sp_arena *arena, const sp_chart_image *image, uint32_t rotation)
{
    outline shape = {.width = rotation % 2 ? image->height : image->width,
                     .height = rotation % 2 ? image->width : image->height};
    for (uint32_t y = 0; y < shape.height; y++) {
        for (uint32_t x = 0; x < shape.width; x++) {
            uint32_t start = x;
            while (x < shape.width && (!image->mask || covers(image, rotation, x, y)))
                x++;
            if (x == start)
                continue;
            run *added = SP_PUSH(arena, shape.runs);
            *added = (run){start, y, x - start};
            if (added->length > shape.runs.items[0].length) {
                run longest = *added;
                *added = shape.runs.items[0];
                shape.runs.items[0] = longest;
            }
        }
    }
    return shape;
}

/* ---- The bitmap ---- */

static uint64_t *bitmap_row(bitmap *b, uint32_t y)
{
    while (b->too_long.count <= y) {
        uint64_t *row = SP_EXTEND(b->arena, b->free, b->words);
        memset(row, 0xFF, b->words * sizeof *row);
        row[b->words - 1] >>= b->words * 64 - b->width;
        *SP_PUSH(b->arena, b->too_long) = b->width + 1;
    }
    return b->free.items + (size_t)y * b->words;
}

/* Keeps each bit x of `bits` for which bit x + shift of `other` is set. Says if any is left. */
static bool and_shifted(uint64_t *bits, const uint64_t *other, uint32_t shift, uint32_t words)
{
    uint32_t skip = shift / 64;
    uint32_t part = shift % 64;
    uint64_t left = 0;
    for (uint32_t i = 0; i < words; i++) {
        uint64_t low = i + skip < words ? other[i + skip] : 0;
        uint64_t high = i + skip + 1 < words ? other[i + skip + 1] : 0;
        bits[i] &= low >> part | (high << 1) << (63 - part);
        left |= bits[i];
    }
    return left != 0;
}

/* Sets the bits at which `length` free texels of row `y` begin. Says if there are any. */
static bool find_gaps(bitmap *b, uint32_t y, uint32_t length, uint64_t *gaps)
{
    memcpy(gaps, bitmap_row(b, y), b->words * sizeof *gaps);
    for (uint32_t known = 1; known < length;) {
        uint32_t step = sp_min_u32(known, length - known);
        known += step;
        if (!and_shifted(gaps, gaps, step, b->words)) {
            b->too_long.items[y] = sp_min_u32(b->too_long.items[y], known);
            return false;
        }
    }
    return true;
}

/* The least x at which the shape fits with its first row at `y`, or SP_NONE. */
static uint32_t fit_at(bitmap *b, const outline *shape, uint32_t y)
{
    bitmap_row(b, y + shape->height);
    for (size_t i = 0; i < shape->runs.count; i++) {
        if (shape->runs.items[i].length >= b->too_long.items[y + shape->runs.items[i].y])
            return SP_NONE;
    }
    uint64_t places[MAX_WORDS];
    uint64_t gaps[MAX_WORDS];
    memset(places, 0xFF, b->words * sizeof *places);
    /* Runs far apart rule out more than neighbours do, so they are visited in strides. */
    const size_t stride = 7;
    for (size_t start = 0; start < stride; start++) {
        for (size_t i = start; i < shape->runs.count; i += stride) {
            run r = shape->runs.items[i];
            if (!find_gaps(b, y + r.y, r.length, gaps) || !and_shifted(places, gaps, r.x, b->words))
                return SP_NONE;
        }
    }
    for (uint32_t i = 0; i < b->words; i++) {
        if (places[i]) {
            uint32_t x = i * 64 + (uint32_t)__builtin_ctzll(places[i]);
            return x + shape->width <= b->width ? x : SP_NONE;
        }
    }
    return SP_NONE;
}

/* Takes the shape's texels and the gutter around them. */
static sp_atlas_slot occupy(bitmap *b, const outline *shape, uint32_t x, uint32_t y)
{
    for (size_t i = 0; i < shape->runs.count; i++) {
        run r = shape->runs.items[i];
        uint32_t end = sp_min_u32(x + r.x + r.length + 1, b->width);
        for (uint32_t row = sp_max_u32(y + r.y, 1) - 1; row <= y + r.y + 1; row++) {
            uint64_t *bits = bitmap_row(b, row);
            for (uint32_t column = sp_max_u32(x + r.x, 1) - 1; column < end;) {
                uint32_t count = sp_min_u32(end - column, 64 - column % 64);
                bits[column / 64] &= ~(UINT64_MAX >> (64 - count) << column % 64);
                column += count;
            }
        }
    }
    b->top = sp_max_u32(b->top, y + shape->height);
    return (sp_atlas_slot){(uint16_t)x, (uint16_t)(y % b->page_height), y / b->page_height};
}

/* ---- Placing ---- */

/* Exact up to 16, then four classes for each doubling. */
static uint32_t size_class(uint32_t size)
{
    uint32_t doublings = 0;
    for (; size >= 16 || (doublings > 0 && size >= 8); size /= 2)
        doublings++;
    return doublings == 0 ? size : 4 + 4 * doublings + size;
}

typedef struct fit {
    uint32_t x, y; /* x is SP_NONE if there is none */
} fit;

/* The lowest place for the shape that ends below the row `limit`. */
static fit lowest_fit(bitmap *b, const outline *shape, uint32_t limit)
{
    if (shape->width > b->width || shape->height > b->page_height)
        return (fit){SP_NONE, 0};
    uint32_t *cursor = &b->cursors[size_class(shape->width)][size_class(shape->height)];
    for (uint32_t y = *cursor; y + shape->height < limit; y++) {
        if (y % b->page_height + shape->height > b->page_height)
            continue;
        uint32_t x = fit_at(b, shape, y);
        if (x != SP_NONE) {
            *cursor = y;
            return (fit){x, y};
        }
    }
    return (fit){SP_NONE, 0};
}

static void place(bitmap *b, sp_arena *scratch, sp_chart_image *image)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    uint32_t rotation_count = !image->may_rotate ? 1 : image->mask ? 4 : 2;
    outline best = {0};
    fit best_fit = {0};
    uint32_t limit = UINT32_MAX;
    for (uint32_t rotation = 0; rotation < rotation_count; rotation++) {
        outline shape = trace_outline(scratch, image, rotation);
        fit found = lowest_fit(b, &shape, limit);
        if (found.x != SP_NONE) {
            best = shape;
            best_fit = found;
            limit = found.y + shape.height;
            image->rotation = rotation;
        }
    }
    image->slots[0] = image->slots[1] = occupy(b, &best, best_fit.x, best_fit.y);
    if (image->two_sided) {
        best_fit = lowest_fit(b, &best, UINT32_MAX);
        image->slots[1] = occupy(b, &best, best_fit.x, best_fit.y);
    }
    sp_arena_rewind(scratch, mark);
}

static void place_vertex_texels(bitmap *b, sp_atlas_slot *vertex_texels, size_t count)
{
    size_t placed = 0;
    for (uint32_t y = 0; placed < count; y++) {
        const uint64_t *bits = bitmap_row(b, y);
        for (uint32_t x = 0; x < b->width && placed < count; x++) {
            if (bits[x / 64] >> x % 64 & 1)
                vertex_texels[placed++] = (sp_atlas_slot){
                    (uint16_t)x, (uint16_t)(y % b->page_height), y / b->page_height};
        }
        b->top = sp_max_u32(b->top, y + 1);
    }
}

typedef struct job {
    sp_arena *scratch;
    sp_chart_image *images;
    sp_sort_pair *order;
    size_t count;
    sp_atlas_slot *vertex_texels;
    size_t vertex_texel_count;
    double area;        /* that the pages are expected to need */
    uint32_t min_width; /* that every image fits in, some way round */
    uint32_t longest;
} job;

static sp_atlas_size fill_pages(const job *j, uint32_t width, uint32_t page_height)
{
    sp_arena rows = {.policy = j->scratch->policy};
    bitmap b = {.arena = &rows, .width = width, .page_height = page_height};
    b.words = (width + 63) / 64;
    for (size_t i = 0; i < j->count; i++)
        place(&b, j->scratch, &j->images[j->order[i].value]);
    place_vertex_texels(&b, j->vertex_texels, j->vertex_texel_count);
    sp_arena_free(&rows);
    return (sp_atlas_size){width, sp_min_u32(b.top, page_height), (b.top - 1) / page_height + 1};
}

static uint32_t side_near(double wanted, uint32_t least, uint32_t most)
{
    return (uint32_t)fmin(fmax(ceil(wanted), least), most);
}

static sp_atlas_size fill_one_page(const job *j)
{
    static const double shapes[] = {1, 0.7, 0.8, 0.9, 1.1, 1.2, 1.35, 1.5};
    uint32_t best_width = side_near(sqrt(j->area), j->min_width, MAX_SIDE);
    double best_area = DBL_MAX;
    for (size_t i = 0; j->count <= FEW_IMAGES && i < SP_LENGTH(shapes); i++) {
        uint32_t width = side_near(sqrt(j->area) * shapes[i], j->min_width, MAX_SIDE);
        sp_atlas_size atlas = fill_pages(j, width, MAX_SIDE);
        double area = (double)atlas.width * atlas.height * atlas.page_count;
        if (area < best_area) {
            best_area = area;
            best_width = width;
        }
    }
    return fill_pages(j, best_width, MAX_SIDE);
}

/* Grows the pages until the last one is well used, since it costs as much as the others. */
static sp_atlas_size fill_many_pages(const job *j)
{
    double area = j->area;
    for (;;) {
        double page_count = ceil(area / ((double)MAX_SIDE * MAX_SIDE));
        uint32_t height = side_near(area / page_count / MAX_SIDE, j->longest, MAX_SIDE);
        sp_atlas_size atlas = fill_pages(j, MAX_SIDE, height);
        if (atlas.page_count <= page_count)
            return atlas;
        area *= 1.1;
    }
}

double sp_estimate_chart_packing(const sp_chart_image *images, size_t count,
                                 size_t vertex_texel_count)
{
    double area = (double)vertex_texel_count;
    for (size_t i = 0; i < count; i++) {
        const sp_chart_image *image = &images[i];
        size_t texels = (size_t)image->width * image->height;
        size_t covered = image->mask ? 0 : texels;
        for (size_t k = 0; image->mask && k < texels; k++)
            covered += image->mask[k] != 0;
        size_t gutter = image->width + image->height + 1;
        area += (double)(covered + gutter) * (image->two_sided ? 2 : 1) / EXPECTED_FILL;
    }
    return area;
}

sp_atlas_size sp_pack_charts(sp_arena *scratch, sp_chart_image *images, size_t count,
                             sp_atlas_slot *vertex_texels, size_t vertex_texel_count)
{
    if (count == 0 && vertex_texel_count == 0)
        return (sp_atlas_size){0};
    sp_arena_mark mark = sp_arena_save(scratch);
    job j = {.scratch = scratch,
             .images = images,
             .order = SP_NEW(scratch, sp_sort_pair, 2 * count),
             .count = count,
             .vertex_texels = vertex_texels,
             .vertex_texel_count = vertex_texel_count,
             .area = sp_estimate_chart_packing(images, count, vertex_texel_count),
             .min_width = 1,
             .longest = 1};
    for (size_t i = 0; i < count; i++) {
        const sp_chart_image *image = &images[i];
        j.longest = sp_max_u32(j.longest, sp_max_u32(image->width, image->height));
        j.min_width =
            sp_max_u32(j.min_width,
                       image->may_rotate ? sp_min_u32(image->width, image->height) : image->width);
        j.order[i] = (sp_sort_pair){~((image->width + 4) * (image->height + 4)), (uint32_t)i};
    }
    sp_sort_pairs(j.order, j.order + count, (uint32_t)count);

    sp_atlas_size atlas = {0};
    if (j.area <= (double)MAX_SIDE * MAX_SIDE)
        atlas = fill_one_page(&j);
    if (atlas.page_count != 1)
        atlas = fill_many_pages(&j);
    sp_arena_rewind(scratch, mark);
    return atlas;
}
