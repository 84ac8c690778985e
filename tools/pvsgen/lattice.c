/* Chooses the lattice's spacing, and splits a sparse octree down to tiles wherever there are walls.
 *
 * Later work follows the number of tiles and the length of the rims, so the budgets count those.
 * The spacing starts from a size that suits a level. It is refined while the work is small, as in a
 * flat, and coarsened while the tiles are too many, as in a town. Gap rays keep openings open at
 * any spacing. If the budget still runs out, the cubes with the fewest walls for their size stay
 * whole, and hide nothing. */
#include "tools/pvsgen/lattice.h"

#include "runtime/core/base/polygon.h"
#include "tools/common/base/heap.h"

/* In metres. */
#define DEFAULT_SPACING 0.25f
#define MIN_SPACING 0.05f
#define MAX_SPACING 2.0f

/* A scene of less than this many of the finest spacings across is taken to be a miniature. */
#define MIN_LATTICE_WIDTH 48

/* In tiles: what a finer spacing may spend, what forces a coarser one, and the most that a spacing
 * from the settings may take. The first two follow the number of items that there are to hide. */
#define TARGET_TILES 9000u
#define TARGET_TILES_PER_ITEM 8u
#define MAX_TILES 120000u
#define MAX_TILES_PER_ITEM 96u
#define MAX_TILES_PER_FURTHER_ITEM 3u
#define FIRST_ITEMS 320u
#define MAX_TILES_IF_ASKED 400000u

/* In spacings: the length of rim that a finer spacing may come to. Clutter has much. */
#define TARGET_RIM_LENGTH 140000

/* The length of all the cubes' lists, which many large faces in one place would otherwise swell. */
#define FACES_PER_FACE 32
#define FACES_PER_TILE 64

/* Shares of the faces that the budget leaves out. Past the first, the spacing is doubled. Past the
 * second, what remains is not worth baking. */
#define DEFAULT_LEFT_OUT 0.25
#define MAX_LEFT_OUT 0.75

/* In spacings above the scene, so that someone standing on top of it is in a cell. */
#define HEADROOM 8u

/* Leaves room for the margins. */
#define MAX_LATTICE_WIDTH ((SP_DISK_VIS_TILE_SIDE << SP_DISK_VIS_MAX_DEPTH) - 2 * HEADROOM)

#define MAX_STEPS 64u

/* In spacings: how far beyond its edges a face may cut, with room to spare. */
#define TOUCH_MARGIN (1.0f / 32)

typedef struct splitter {
    sp_lattice *lattice;
    sp_arena *arena;
    sp_heap heap;    /* cubes with walls that are larger than a tile */
    uint32_t *spare; /* room for every face */
    sp_box *places;  /* each face's bounds */
    int64_t face_budget;
} splitter;

sp_box sp_vis_face_within(const sp_disk_vis_grid *grid, const sp_vis_face *face,
                          const sp_points *points, float margin)
{
    sp_box region = sp_box_grow(sp_points_box(points), margin);
    sp_polygon polygon;
    polygon.count = 3;
    for (int i = 0; i < 3; i++)
        polygon.corners[i] = sp_lattice_place(grid, face->corners[i]);
    sp_box whole = sp_triangle_box(polygon.corners);
    if ((face->flags & SP_VIS_FACE_BOX) || !sp_box_overlaps(whole, region))
        return sp_box_common(whole, region);

    static const sp_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        if (sp_v3_axis(whole.low, i) < sp_v3_axis(region.low, i))
            sp_polygon_clip(&polygon, (sp_plane){axes[i], -sp_v3_axis(region.low, i)});
        if (sp_v3_axis(whole.high, i) > sp_v3_axis(region.high, i))
            sp_polygon_clip(&polygon,
                            (sp_plane){sp_v3_negate(axes[i]), sp_v3_axis(region.high, i)});
    }
    sp_box part = sp_box_empty();
    for (uint32_t i = 0; i < polygon.count; i++)
        part = sp_box_add_point(part, polygon.corners[i]);
    return part;
}

sp_disk_vis_box sp_steps_of_places(const sp_disk_vis_grid *grid, sp_box places)
{
    sp_disk_vis_box box;
    for (int i = 0; i < 3; i++) {
        float low = sp_clamp(sp_v3_axis(places.low, i) * (float)grid->steps, 0, UINT16_MAX);
        float high = sp_clamp(sp_v3_axis(places.high, i) * (float)grid->steps, 0, UINT16_MAX);
        box.low[i] = (uint16_t)low;
        box.high[i] = (uint16_t)((int)high + ((float)(int)high < high));
    }
    return box;
}

sp_disk_vis_box sp_steps_around(const sp_disk_vis_grid *grid, sp_box world)
{
    sp_box places = {sp_lattice_place(grid, world.low), sp_lattice_place(grid, world.high)};
    return sp_steps_of_places(grid, sp_box_grow(places, 1));
}

/* ---- Splitting ---- */

/* Whether a face's bounds and its plane both meet a box. */
static bool face_meets(const splitter *s, uint32_t index, sp_box box)
{
    sp_box bounds = s->places[index];
    if (!sp_box_overlaps(bounds, box))
        return false;
    const sp_vis_face *face = &s->lattice->faces->list.items[index];
    if ((face->flags & SP_VIS_FACE_BOX) || sp_box_holds(box, bounds.low))
        return true;
    sp_vec3 normal = sp_triangle_cross(face->corners);
    sp_vec3 corner = sp_lattice_place(&s->lattice->grid, face->corners[0]);
    return fabsf(sp_v3_dot(normal, sp_v3_sub(sp_box_center(box), corner))) <=
           sp_v3_dot(sp_v3_abs(normal), sp_box_extent(box)) / 2;
}

/* Gives the new cube those of `faces` that are near it. */
static uint32_t add_cube(splitter *s, const int low[3], int side, const uint32_t *faces,
                         uint32_t face_count, float inherited)
{
    sp_lattice *lattice = s->lattice;
    sp_cube cube = {.side = side};
    for (int i = 0; i < 3; i++) {
        int points = (int)lattice->grid.points[i];
        if (low[i] >= points)
            return 0;
        cube.points.low[i] = low[i];
        cube.points.high[i] = (low[i] + side < points ? low[i] + side : points) - 1;
    }
    sp_box near = sp_box_grow(sp_points_box(&cube.points), SP_VIS_REACH);
    sp_box edges = sp_box_grow(sp_points_box(&cube.points), TOUCH_MARGIN);
    edges.high = sp_v3_add(edges.high, sp_v3_splat(1));
    for (uint32_t i = 0; i < face_count; i++) {
        if (!face_meets(s, faces[i], near))
            continue;
        s->spare[cube.face_count++] = faces[i];
        cube.blocker_count += (lattice->faces->list.items[faces[i]].flags & SP_VIS_FACE_BLOCKS) &&
                              face_meets(s, faces[i], edges);
    }
    cube.faces = sp_arena_copy(s->arena, s->spare, cube.face_count, sizeof *cube.faces);
    s->face_budget -= cube.face_count;
    cube.is_tile = cube.blocker_count > 0 && side == SP_TILE_SIDE;
    lattice->tile_count += cube.is_tile;

    /* A share of the parent's priority keeps a plain wall with the detailed room it belongs to. */
    float density = (float)cube.blocker_count / ((float)side * (float)side);
    cube.priority = sp_max(density, inherited / 2);

    uint32_t index = (uint32_t)lattice->cubes.count;
    *SP_PUSH(s->arena, lattice->cubes) = cube;
    if (cube.blocker_count > 0 && !cube.is_tile) {
        sp_heap_reserve(s->arena, &s->heap, index + 1);
        sp_heap_set(&s->heap, index, 1 / cube.priority);
    }
    return index;
}

static void split_cube(splitter *s, uint32_t index)
{
    sp_cube cube = s->lattice->cubes.items[index];
    int half = cube.side / 2;
    for (int i = 0; i < 8; i++) {
        const int *low = cube.points.low;
        const int corner[3] = {low[0] + i % 2 * half, low[1] + i / 2 % 2 * half,
                               low[2] + i / 4 * half};
        cube.children[i] = add_cube(s, corner, half, cube.faces, cube.face_count, cube.priority);
    }
    cube.is_split = true;
    s->lattice->cubes.items[index] = cube;
}

static sp_disk_vis_grid make_grid(sp_box bounds, float spacing)
{
    /* Odd fractions, so that no point lies on a wall of a modular level. */
    static const float margins[3] = {1.4137f, 1.5279f, 1.6180f};
    sp_disk_vis_grid grid = {.spacing = spacing};
    uint32_t most = 0;
    for (int i = 0; i < 3; i++) {
        grid.origin[i] = sp_v3_axis(bounds.low, i) - margins[i] * spacing;
        grid.points[i] = (uint32_t)((sp_v3_axis(bounds.high, i) - grid.origin[i]) / spacing) + 3;
        grid.points[i] += i == 1 ? HEADROOM : 0;
        most = sp_max_u32(most, grid.points[i]);
    }
    /* A power of two, so that packed boxes can lie exactly on the lattice. */
    for (grid.steps = MAX_STEPS; grid.steps > UINT16_MAX / most;)
        grid.steps /= 2;
    while (SP_DISK_VIS_TILE_SIDE << grid.depth < most)
        grid.depth++;
    return grid;
}

static void build_tree(const sp_vis_faces *faces, float spacing, uint32_t tile_budget,
                       sp_arena *arena, sp_lattice *lattice)
{
    *lattice = (sp_lattice){.faces = faces, .grid = make_grid(faces->bounds, spacing)};
    uint32_t count = (uint32_t)faces->list.count;
    splitter s = {.lattice = lattice,
                  .arena = arena,
                  .spare = SP_NEW(arena, uint32_t, count),
                  .places = SP_NEW(arena, sp_box, count)};
    for (uint32_t i = 0; i < count; i++) {
        sp_box bounds = sp_triangle_box(faces->list.items[i].corners);
        s.places[i] = (sp_box){sp_lattice_place(&lattice->grid, bounds.low),
                               sp_lattice_place(&lattice->grid, bounds.high)};
        s.spare[i] = i;
    }
    add_cube(&s, (const int[3]){0}, SP_TILE_SIDE << lattice->grid.depth, s.spare, count, 0);

    s.face_budget = FACES_PER_FACE * (int64_t)count + FACES_PER_TILE * (int64_t)tile_budget;
    while (s.heap.count > 0 && lattice->tile_count + s.heap.count < tile_budget &&
           s.face_budget > 0)
        split_cube(&s, sp_heap_pop(&s.heap));
    lattice->is_partial = s.heap.count > 0;
}

static void list_leaves(sp_lattice *lattice, sp_arena *arena)
{
    uint32_t stack[7 * SP_DISK_VIS_MAX_DEPTH + 1] = {0};
    for (uint32_t height = 1; height > 0;) {
        uint32_t index = stack[--height];
        sp_cube *cube = &lattice->cubes.items[index];
        for (int i = 7; i >= 0; i--)
            if (cube->children[i] != 0)
                stack[height++] = cube->children[i];
        if (!cube->is_split) {
            cube->leaf = (uint32_t)lattice->leaves.count;
            *SP_PUSH(arena, lattice->leaves) = index;
        }
    }
}

/* ---- Choosing the spacing ---- */

/* Up to two digits, so that the figure that is printed can be given back as a setting. */
static float round_spacing(float spacing)
{
    double scale = 1;
    while (spacing * scale < 10 && scale < 1e30)
        scale *= 10;
    return (float)(ceil(spacing * scale - 1e-3) / scale);
}

/* The share of the faces that lie in cubes that the budget left whole. */
static double share_left_out(const sp_lattice *lattice, sp_arena *arena)
{
    bool *is_left_out = SP_NEW(arena, bool, lattice->faces->list.count);
    size_t count = 0;
    for (size_t i = 0; i < lattice->cubes.count; i++) {
        const sp_cube *cube = &lattice->cubes.items[i];
        if (cube->is_split || cube->is_tile || cube->blocker_count == 0)
            continue;
        for (uint32_t k = 0; k < cube->face_count; k++) {
            count += !is_left_out[cube->faces[k]];
            is_left_out[cube->faces[k]] = true;
        }
    }
    return (double)count / (double)lattice->faces->list.count;
}

/* False if even the coarsest spacing leaves out too much. */
static bool build_automatic(const sp_rims *rims, float least, sp_arena *arena, sp_lattice *lattice)
{
    const sp_vis_faces *faces = rims->faces;
    uint32_t items = sp_min_u32(faces->drawn_item_count, MAX_TILES);
    uint32_t target = sp_min_u32(items * TARGET_TILES_PER_ITEM, TARGET_TILES);
    uint32_t first = sp_min_u32(items, FIRST_ITEMS);
    uint32_t most = sp_min_u32(
        first * MAX_TILES_PER_ITEM + (items - first) * MAX_TILES_PER_FURTHER_ITEM, MAX_TILES);
    target = (uint32_t)ceilf((float)target * faces->effort);
    most = (uint32_t)ceilf((float)most * faces->effort);
    float width = sp_v3_largest(sp_box_extent(faces->bounds));
    float spacing =
        round_spacing(sp_max(sp_min(width / MIN_LATTICE_WIDTH, DEFAULT_SPACING), least));

    sp_arena_mark mark = sp_arena_save(arena);
    build_tree(faces, spacing, most, arena, lattice);
    if (!lattice->is_partial) {
        /* Tiles cover surfaces, so their number goes with the inverse square of the spacing. */
        float finer = spacing * sqrtf((float)lattice->tile_count / (float)target);
        finer = sp_max(finer, sp_max(sp_min(MIN_SPACING, width / MIN_LATTICE_WIDTH), least));
        finer = round_spacing(sp_max(finer, (float)(rims->length / TARGET_RIM_LENGTH)));
        if (finer <= 0.85f * spacing) {
            sp_arena_rewind(arena, mark);
            build_tree(faces, finer, most, arena, lattice);
        }
        return true;
    }
    double left_out = 1;
    if (spacing > DEFAULT_SPACING)
        left_out = share_left_out(lattice, arena);
    while (left_out > DEFAULT_LEFT_OUT && spacing < MAX_SPACING) {
        spacing = sp_min(2 * spacing, MAX_SPACING);
        sp_arena_rewind(arena, mark);
        build_tree(faces, spacing, most, arena, lattice);
        left_out = share_left_out(lattice, arena);
    }
    return left_out <= MAX_LEFT_OUT;
}

bool sp_lattice_build(const sp_rims *rims, float spacing, sp_arena *arena, sp_lattice *lattice)
{
    /* Far from the origin, floats must still resolve a small part of a spacing. */
    sp_box bounds = rims->faces->bounds;
    float farthest = sp_v3_largest(sp_v3_max(sp_v3_abs(bounds.low), bounds.high));
    float least = sp_max(sp_v3_largest(sp_box_extent(bounds)) / MAX_LATTICE_WIDTH,
                         sp_max(farthest * 128 * FLT_EPSILON, 1e-6f));
    if (!(least <= (spacing > 0 ? spacing : MAX_SPACING)))
        return false;
    if (spacing > 0)
        build_tree(rims->faces, spacing, MAX_TILES_IF_ASKED, arena, lattice);
    else if (!build_automatic(rims, least, arena, lattice))
        return false;
    lattice->rims = rims;
    list_leaves(lattice, arena);
    return true;
}
