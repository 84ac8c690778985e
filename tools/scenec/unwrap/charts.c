/* Chart segmentation by region growing, with a planar projection for each chart.
 *
 * The islands of an authored second UV set come first, and are kept if they are sound. Then the
 * largest free face seeds a chart, which spreads over neighbours that face roughly its way and is
 * projected on to the seed's plane. No face can flip, but a spiral can still pass over itself, so
 * each curved chart is drawn into a grid that remembers where in space each cell came from. A face
 * that lands on a cell from elsewhere is left for a later chart. */
#include "tools/scenec/unwrap/charts.h"

#include "runtime/core/base/radix_sort.h"

/* A face may lean 42 degrees from its chart's plane, which shortens it by a quarter at most. */
#define MAX_TILT_COSINE 0.74f

/* A pocket between charts, which would cost more as a chart of its own, may lean 66 degrees. */
#define POCKET_COSINE 0.4f
#define POCKET_FACES 128u

/* Within a quarter of a degree a chart is flat, and cannot pass over itself. */
#define FLAT_COSINE 0.99999f

/* In texels. A chart stops growing at this size, beyond which it would pack badly. */
#define MAX_CHART_SIDE 1024.0f

/* In texels. However a chart of this size is turned, it fits a page. */
#define PAGE_FITTING_SIDE 2800.0f

/* In cells. Two points of one surface are no further apart in space than the chart's distortion
 * allows, give or take this. Any that are belong to different turns or layers of it. */
#define OVERLAP_TOLERANCE 0.5f
/* The same where both faces cover a cell's centre, as where a sheet passes through itself. */
#define LAYER_TOLERANCE 0.02f
#define COVERING_NEARNESS 0.9999f
#define MAX_GRID_SIDE 1024.0f

/* An authored edge may be this many times longer or shorter than its island's mean scale says. */
#define MAX_AUTHORED_STRETCH 2.5f

typedef struct grower {
    const sp_face_adjacency *faces;
    sp_charts *charts;
    sp_arena *arena, *scratch;
    float density;
    bool *taken;
    uint32_t *members; /* of the chart that is growing */
    uint32_t member_count;
} grower;

typedef struct rectangle {
    sp_vec2 low, high;
} rectangle;

static const rectangle no_rectangle = {{FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX}};

static rectangle add_corners(rectangle r, const sp_vec2 corners[3])
{
    for (int i = 0; i < 3; i++) {
        r.low = (sp_vec2){sp_min(r.low.x, corners[i].x), sp_min(r.low.y, corners[i].y)};
        r.high = (sp_vec2){sp_max(r.high.x, corners[i].x), sp_max(r.high.y, corners[i].y)};
    }
    return r;
}

static float longer_side(rectangle r)
{
    return sp_max(r.high.x - r.low.x, r.high.y - r.low.y);
}

static sp_vec2 *flat_of(const grower *g, uint32_t face)
{
    return g->charts->flat + 3 * (size_t)face;
}

static void take(grower *g, uint32_t face)
{
    g->taken[face] = true;
    g->members[g->member_count++] = face;
}

static void release_from(grower *g, uint32_t first)
{
    while (g->member_count > first)
        g->taken[g->members[--g->member_count]] = false;
}

/* Scales the members so that their flat area is their true area times their scale squared. Returns
 * the factor. */
static float match_area(grower *g)
{
    double flat_area = 0;
    double area = 0;
    for (uint32_t i = 0; i < g->member_count; i++) {
        const sp_vec2 *flat = flat_of(g, g->members[i]);
        flat_area += fabsf(sp_flat_cross(flat[0], flat[1], flat[2])) / 2;
        area += g->faces->items[g->members[i]].area;
    }
    float factor = g->faces->items[g->members[0]].scale;
    if (flat_area > 0)
        factor *= (float)sqrt(area / flat_area);
    for (uint32_t i = 0; i < g->member_count; i++) {
        sp_vec2 *flat = flat_of(g, g->members[i]);
        for (int k = 0; k < 3; k++)
            flat[k] = (sp_vec2){flat[k].x * factor, flat[k].y * factor};
    }
    return factor;
}

/* ---- Overlap ---- */

/* The point of a chart that is nearest to a cell's centre. */
typedef struct cell_origin {
    sp_vec3 position;
    sp_vec2 flat;   /* in cells */
    float nearness; /* 0 in a free cell */
} cell_origin;

typedef struct origin_grid {
    cell_origin *cells;
    uint32_t width, height;
    sp_vec2 low;
    float cells_per_unit;
    float max_cell_length; /* the most metres of the surface that one cell's width can stand for */
} origin_grid;

/* Whether the face agrees with the cells under it. With `claim` it takes those that it is nearest
 * to. */
static bool visit_cells(origin_grid *grid, const sp_unwrap_face *face, const sp_vec2 flat[3],
                        bool claim)
{
    sp_vec2 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = (sp_vec2){(flat[i].x - grid->low.x) * grid->cells_per_unit + 1,
                               (flat[i].y - grid->low.y) * grid->cells_per_unit + 1};
    sp_interval rows = sp_footprint_rows(corners, grid->height);
    for (uint32_t y = rows.first; y < rows.end; y++) {
        sp_interval columns = sp_footprint_columns(corners, y, grid->width);
        for (uint32_t x = columns.first; x < columns.end; x++) {
            cell_origin *cell = &grid->cells[(size_t)y * grid->width + x];
            if (!claim && cell->nearness == 0)
                continue;
            float weights[3];
            float gap =
                sp_flat_nearest(corners, (sp_vec2){(float)x + 0.5f, (float)y + 0.5f}, weights);
            cell_origin origin = {sp_v3_blend(face->corners, weights),
                                  sp_flat_blend(corners, weights), 1 / (1 + gap)};
            if (claim && origin.nearness > cell->nearness)
                *cell = origin;
            bool both_cover = sp_min(origin.nearness, cell->nearness) > COVERING_NEARNESS;
            float tolerance = both_cover ? LAYER_TOLERANCE : OVERLAP_TOLERANCE;
            if (!claim &&
                sp_v3_distance(origin.position, cell->position) >
                    (sp_flat_distance(origin.flat, cell->flat) + tolerance) * grid->max_cell_length)
                return false;
        }
    }
    return true;
}

/* Releases each member that lies over or against an earlier one from elsewhere. A unit of the flat
 * coordinates stands for at most `max_unit_length` metres. */
static void release_overlaps(grower *g, float max_unit_length)
{
    rectangle bounds = no_rectangle;
    for (uint32_t i = 0; i < g->member_count; i++)
        bounds = add_corners(bounds, flat_of(g, g->members[i]));
    origin_grid grid = {.low = bounds.low};
    grid.cells_per_unit = sp_min(g->density, MAX_GRID_SIDE / longer_side(bounds));
    grid.width = (uint32_t)((bounds.high.x - bounds.low.x) * grid.cells_per_unit) + 3;
    grid.height = (uint32_t)((bounds.high.y - bounds.low.y) * grid.cells_per_unit) + 3;
    grid.max_cell_length = max_unit_length / grid.cells_per_unit;

    sp_arena_mark mark = sp_arena_save(g->scratch);
    grid.cells = SP_NEW(g->scratch, cell_origin, (size_t)grid.width * grid.height);
    uint32_t count = g->member_count;
    g->member_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t face = g->members[i];
        g->taken[face] = false;
        if (visit_cells(&grid, &g->faces->items[face], flat_of(g, face), false)) {
            visit_cells(&grid, &g->faces->items[face], flat_of(g, face), true);
            take(g, face);
        }
    }
    sp_arena_rewind(g->scratch, mark);
}

static void finish_chart(grower *g)
{
    sp_chart *chart = SP_PUSH(g->arena, g->charts->list);
    *chart = (sp_chart){.faces = g->members, .face_count = g->member_count};
    sp_chart_fit_rectangle(g->scratch, chart, g->charts->flat);
    g->members += g->member_count;
    g->member_count = 0;
}

/* ---- Authored charts ---- */

static sp_vec2 authored_uv(const grower *g, uint32_t face, uint32_t corner)
{
    const float *uv = sp_welded_corner(g->faces->mesh, 3 * face + corner)->uvs[1].uv;
    return (sp_vec2){uv[0], uv[1]};
}

/* Whether the neighbour beyond an edge has the same authored coordinates along it. */
static bool island_continues(const grower *g, uint32_t face, uint32_t edge, uint32_t other)
{
    for (uint32_t k = 0; k < 3; k++) {
        if (g->faces->items[other].neighbours[k] != face)
            continue;
        sp_vec2 a[2] = {authored_uv(g, face, edge), authored_uv(g, face, (edge + 1) % 3)};
        sp_vec2 b[2] = {authored_uv(g, other, (k + 1) % 3), authored_uv(g, other, k)};
        return g->faces->mesh->triangles[other].has_uvs1 && a[0].x == b[0].x && a[0].y == b[0].y &&
               a[1].x == b[1].x && a[1].y == b[1].y;
    }
    return false;
}

/* Every face must turn the same way, and keep its edges near their lengths. */
static bool island_keeps_shape(const grower *g)
{
    const sp_vec2 *first = flat_of(g, g->members[0]);
    float winding = sp_flat_cross(first[0], first[1], first[2]);
    for (uint32_t i = 0; i < g->member_count; i++) {
        const sp_unwrap_face *face = &g->faces->items[g->members[i]];
        const sp_vec2 *flat = flat_of(g, g->members[i]);
        float cross = sp_flat_cross(flat[0], flat[1], flat[2]);
        if (cross == 0 || (cross > 0) != (winding > 0))
            return false;
        for (int k = 0; k < 3; k++) {
            int next = (k + 1) % 3;
            sp_vec3 edge = sp_v3(flat[next].x - flat[k].x, flat[next].y - flat[k].y, 0);
            float stretch = sp_v3_length(edge) /
                            (sp_v3_distance(face->corners[next], face->corners[k]) * face->scale);
            if (!(stretch < MAX_AUTHORED_STRETCH && stretch > 1 / MAX_AUTHORED_STRETCH))
                return false;
        }
    }
    return true;
}

/* Makes a chart of the island around `seed` if it is sound. Marks its faces as `tried`. */
static void try_island(grower *g, uint32_t seed, bool *tried)
{
    tried[seed] = true;
    take(g, seed);
    for (uint32_t i = 0; i < g->member_count; i++) {
        uint32_t face = g->members[i];
        for (uint32_t k = 0; k < 3; k++) {
            flat_of(g, face)[k] = authored_uv(g, face, k);
            uint32_t other = g->faces->items[face].neighbours[k];
            if (other != SP_NONE && !tried[other] && island_continues(g, face, k, other)) {
                tried[other] = true;
                take(g, other);
            }
        }
    }
    uint32_t count = g->member_count;
    match_area(g);
    bool sound = island_keeps_shape(g);
    if (sound)
        release_overlaps(g, MAX_AUTHORED_STRETCH / g->faces->items[seed].scale);
    if (sound && g->member_count == count) {
        finish_chart(g);
    } else {
        g->charts->refused_count += count;
        release_from(g, 0);
    }
}

/* ---- Projected charts ---- */

typedef struct projection {
    sp_vec3 origin, normal, across, along;
    rectangle bounds; /* of the members so far */
    float reach;      /* metres */
} projection;

/* Takes a free face unless it would make the chart too large. */
static bool take_projected(grower *g, projection *plane, uint32_t face)
{
    sp_vec2 *flat = flat_of(g, face);
    for (int i = 0; i < 3; i++) {
        sp_vec3 offset = sp_v3_sub(g->faces->items[face].corners[i], plane->origin);
        flat[i] = (sp_vec2){sp_v3_dot(offset, plane->across), sp_v3_dot(offset, plane->along)};
    }
    rectangle bounds = add_corners(plane->bounds, flat);
    if (longer_side(bounds) > plane->reach)
        return false;
    plane->bounds = bounds;
    take(g, face);
    return true;
}

static float tilt_cosine(const grower *g, const projection *plane, uint32_t face)
{
    return sp_v3_dot(g->faces->items[face].normal, plane->normal);
}

/* Takes the whole free region around `start` if it is a pocket, and otherwise none of it. */
static void try_pocket(grower *g, projection *plane, uint32_t start)
{
    uint32_t first = g->member_count;
    projection grown = *plane;
    bool fits = take_projected(g, &grown, start);
    for (uint32_t i = first; fits && i < g->member_count; i++) {
        fits = i - first < POCKET_FACES && tilt_cosine(g, plane, g->members[i]) > POCKET_COSINE;
        for (int k = 0; fits && k < 3; k++) {
            uint32_t other = g->faces->items[g->members[i]].neighbours[k];
            if (other != SP_NONE && !g->taken[other])
                fits = take_projected(g, &grown, other);
        }
    }
    if (fits)
        *plane = grown;
    else
        release_from(g, first);
}

static void grow_projected(grower *g, uint32_t seed)
{
    const sp_unwrap_face *faces = g->faces->items;
    projection plane = {.origin = faces[seed].corners[0],
                        .normal = faces[seed].normal,
                        .across = sp_v3_perpendicular(faces[seed].normal),
                        .bounds = no_rectangle,
                        .reach = INFINITY};
    plane.along = sp_v3_cross(plane.normal, plane.across);
    take_projected(g, &plane, seed);
    /* Room for the seed's other half, however large it is. */
    float texel = 1 / (g->density * faces[seed].scale);
    plane.reach =
        sp_clamp(2 * longer_side(plane.bounds), MAX_CHART_SIDE * texel, PAGE_FITTING_SIDE * texel);
    plane.reach = sp_max(plane.reach, longer_side(plane.bounds));

    for (uint32_t i = 0; i < g->member_count; i++) {
        for (int k = 0; k < 3; k++) {
            uint32_t other = faces[g->members[i]].neighbours[k];
            if (other != SP_NONE && !g->taken[other] &&
                tilt_cosine(g, &plane, other) > MAX_TILT_COSINE)
                take_projected(g, &plane, other);
        }
    }
    for (uint32_t i = 0; i < g->member_count; i++) {
        for (int k = 0; k < 3; k++) {
            uint32_t other = faces[g->members[i]].neighbours[k];
            if (other != SP_NONE && !g->taken[other])
                try_pocket(g, &plane, other);
        }
    }
    float min_cosine = 1;
    for (uint32_t i = 1; i < g->member_count; i++)
        min_cosine = sp_min(min_cosine, tilt_cosine(g, &plane, g->members[i]));
    float factor = match_area(g);
    if (min_cosine < FLAT_COSINE)
        release_overlaps(g, 1 / (factor * min_cosine));
    finish_chart(g);
}

sp_charts sp_charts_make(sp_arena *arena, sp_arena *scratch, const sp_face_adjacency *faces,
                         float density)
{
    sp_charts charts = {.flat = SP_NEW(arena, sp_vec2, 3 * (size_t)faces->count)};
    sp_arena_mark mark = sp_arena_save(scratch);
    grower g = {.faces = faces,
                .charts = &charts,
                .arena = arena,
                .scratch = scratch,
                .density = density,
                .taken = SP_NEW(scratch, bool, faces->count),
                .members = SP_NEW(arena, uint32_t, faces->count)};

    bool *tried = SP_NEW(scratch, bool, faces->count);
    for (uint32_t i = 0; i < faces->count; i++) {
        if (faces->items[i].scale > 0 && faces->mesh->triangles[i].has_uvs1 && !tried[i])
            try_island(&g, i, tried);
    }

    sp_sort_pair *seeds = SP_NEW(scratch, sp_sort_pair, 2 * (size_t)faces->count);
    for (uint32_t i = 0; i < faces->count; i++)
        seeds[i] = (sp_sort_pair){sp_sort_key(-faces->items[i].area), i};
    sp_sort_pairs(seeds, seeds + faces->count, faces->count);
    for (uint32_t i = 0; i < faces->count; i++) {
        uint32_t seed = seeds[i].value;
        if (faces->items[seed].scale > 0 && !g.taken[seed])
            grow_projected(&g, seed);
    }
    sp_arena_rewind(scratch, mark);
    return charts;
}
