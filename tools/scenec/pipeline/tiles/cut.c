/* Polygon clipping against the grid (Sutherland and Hodgman 1974, "Reentrant Polygon Clipping").
 *
 * A connected part that is no wider than a tile stays whole, in the square of its middle, so a
 * house is not cut just because it shares a node with the rest of the town. Normals and tangents
 * are made before the cut, and each crossing is computed from its edge's lesser end. So both sides
 * of a border get the same vertices, to the bit. */
#include "tools/scenec/pipeline/tiles/cut.h"

#include "runtime/core/base/elementary.h"
#include "tools/common/base/dedupe.h"
#include "tools/common/base/sort.h"
#include "tools/common/base/union_find.h"
#include "tools/scenec/mesh/node_mesh.h"

#include <stdlib.h>

/* Where each stream of a source mesh lies among a vertex's attributes. */
enum { NORMAL = 0, TANGENT = 3, UV0 = 7, UV1 = 9, COLOR = 11, ATTRIBUTE_COUNT = 15 };

/* Each of the four planes adds at most one corner; the rest is room for rounding. */
enum { MAX_CORNERS = 12 };

typedef struct cut_vertex {
    double position[3];
    float attributes[ATTRIBUTE_COUNT];
} cut_vertex;

typedef struct polygon {
    cut_vertex corners[MAX_CORNERS];
    uint32_t count;
} polygon;

/* A triangle's claim on one square. */
typedef struct fragment {
    uint64_t key;
    sp_square square;
    uint32_t triangle;
    bool is_whole;
} fragment;

typedef struct cutter {
    sp_tiling *world;
    sp_arena *scratch;
    sp_placed_node node;
    sp_welded_mesh mesh; /* about the node's position; a triangle's `traits` is its part */
    SP_LIST(fragment) fragments;
} cutter;

sp_result sp_fail_tile_count(const sp_tiling *world, const char *cause)
{
    return sp_fail(world->build, SP_BAD_INPUT, "too-many-tiles",
                   "the world needs more than %u tiles of %g m%s; raise world.tile, or check "
                   "import.scale",
                   SP_MAX_TILES, world->side, cause);
}

/* ---- Clipping ---- */

static cut_vertex load_vertex(const cutter *self, uint32_t index)
{
    const sp_welded_vertex *from = &self->mesh.vertices[index];
    cut_vertex vertex;
    for (int i = 0; i < 3; i++)
        vertex.position[i] = from->position.xyz[i] + self->node.world.m[i][3];
    sp_v3_store(vertex.attributes + NORMAL, sp_direction_load(&from->normal));
    sp_v3_store(vertex.attributes + TANGENT, sp_direction_load(&from->tangent));
    vertex.attributes[TANGENT + 3] = from->tangent.xyzw[3] < 0 ? -1 : 1;
    memcpy(vertex.attributes + UV0, from->uvs, sizeof from->uvs);
    for (int i = 0; i < 4; i++)
        vertex.attributes[COLOR + i] = (float)from->color.rgba[i] / UINT16_MAX;
    return vertex;
}

static polygon load_triangle(const cutter *self, uint32_t triangle)
{
    polygon loaded;
    for (loaded.count = 0; loaded.count < 3; loaded.count++)
        loaded.corners[loaded.count] =
            load_vertex(self, self->mesh.triangles[triangle].vertex[loaded.count]);
    return loaded;
}

static cut_vertex crossing(const cut_vertex *below, const cut_vertex *above, int axis, double plane)
{
    double t = (plane - below->position[axis]) / (above->position[axis] - below->position[axis]);
    cut_vertex made;
    for (int i = 0; i < 3; i++)
        made.position[i] = below->position[i] + t * (above->position[i] - below->position[i]);
    made.position[axis] = plane;
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        made.attributes[i] =
            below->attributes[i] + (float)t * (above->attributes[i] - below->attributes[i]);
    return made;
}

/* `side` is 1 to keep what is above the plane, and -1 for what is below. */
static polygon clip_to_plane(const polygon *whole, int axis, double plane, double side)
{
    polygon kept;
    kept.count = 0;
    for (uint32_t i = 0; i < whole->count && kept.count + 2 <= MAX_CORNERS; i++) {
        const cut_vertex *from = &whole->corners[i];
        const cut_vertex *to = &whole->corners[(i + 1) % whole->count];
        if ((from->position[axis] - plane) * side >= 0)
            kept.corners[kept.count++] = *from;
        if (from->position[axis] < plane && to->position[axis] > plane)
            kept.corners[kept.count++] = crossing(from, to, axis, plane);
        if (from->position[axis] > plane && to->position[axis] < plane)
            kept.corners[kept.count++] = crossing(to, from, axis, plane);
    }
    return kept;
}

static polygon clip_to_strip(const polygon *whole, int axis, int32_t strip, double side)
{
    polygon half = clip_to_plane(whole, axis, strip * side, 1);
    return clip_to_plane(&half, axis, (strip + 1) * side, -1);
}

/* The first and last strips along an axis that a polygon has area in. One that lies in a border
 * belongs to the strip that starts there. */
static void find_strips(const polygon *shape, int axis, double side, int32_t strips[2])
{
    double low = INFINITY;
    double high = -INFINITY;
    for (uint32_t i = 0; i < shape->count; i++) {
        low = fmin(low, shape->corners[i].position[axis]);
        high = fmax(high, shape->corners[i].position[axis]);
    }
    int32_t first = (int32_t)floor(low / side);
    first += ((first + 1) * side <= low) - (first * side > low); /* as the planes are rounded */
    int32_t last = (int32_t)floor(high / side) + 1;
    while (last > first && last * side >= high)
        last--;
    strips[0] = first;
    strips[1] = last;
}

/* ---- Sharing out the triangles ---- */

static void add_fragment(cutter *self, sp_square square, uint32_t triangle, bool is_whole)
{
    *SP_PUSH(self->scratch, self->fragments) =
        (fragment){sp_square_key(square), square, triangle, is_whole};
}

/* False if it alone covers too many squares. */
static bool scatter_triangle(cutter *self, uint32_t triangle)
{
    double side = self->world->side;
    polygon whole = load_triangle(self, triangle);
    size_t limit = self->fragments.count + SP_MAX_TILES;
    int32_t columns[2];
    find_strips(&whole, 0, side, columns);
    for (int32_t column = columns[0]; column <= columns[1]; column++) {
        polygon strip = clip_to_strip(&whole, 0, column, side);
        int32_t rows[2] = {0, -1};
        if (strip.count >= 3)
            find_strips(&strip, 2, side, rows);
        for (int32_t row = rows[0]; row <= rows[1]; row++) {
            if (self->fragments.count == limit)
                return false;
            add_fragment(self, (sp_square){column, row}, triangle, false);
        }
    }
    return true;
}

static bool scatter(cutter *self)
{
    const sp_welded_mesh *mesh = &self->mesh;
    sp_deduped points = sp_dedupe(self->scratch, mesh->vertices, mesh->vertex_count,
                                  sizeof(sp_disk_position), sizeof *mesh->vertices);
    uint32_t *parts = SP_NEW(self->scratch, uint32_t, points.count);
    sp_union_find_init(parts, points.count);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++)
        sp_union_find_join(parts, points.numbers[mesh->triangles[i / 3].vertex[0]],
                           points.numbers[mesh->triangles[i / 3].vertex[i % 3]]);
    sp_box *boxes = SP_NEW(self->scratch, sp_box, points.count);
    for (uint32_t i = 0; i < points.count; i++) { /* a part's root is its first point */
        sp_vec3 point = sp_v3_load(mesh->vertices[points.firsts[i]].position.xyz);
        uint32_t root = sp_union_find_root(parts, i);
        boxes[root] = sp_box_add_point(root == i ? sp_box_empty() : boxes[root], point);
    }

    const sp_matrix *world = &self->node.world;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        sp_box box = boxes[sp_union_find_root(parts, points.numbers[mesh->triangles[i].vertex[0]])];
        sp_vec3 middle = sp_box_center(box);
        const double center[3] = {middle.x + world->m[0][3], 0, middle.z + world->m[2][3]};
        if (sp_max(sp_box_extent(box).x, sp_box_extent(box).z) <= self->world->side)
            add_fragment(self, sp_square_at(self->world->side, center), i, true);
        else if (!scatter_triangle(self, i))
            return false;
    }
    return true;
}

static int compare_fragments(const void *left, const void *right)
{
    const fragment *a = left;
    const fragment *b = right;
    return a->key != b->key ? SP_COMPARE(a->key, b->key) : SP_COMPARE(a->triangle, b->triangle);
}

/* ---- Pieces ---- */

typedef struct piece_vertex {
    float position[3];
    float attributes[ATTRIBUTE_COUNT];
} piece_vertex;

typedef SP_LIST(piece_vertex) piece_corners;

static void add_polygon(const cutter *self, const fragment *claim, const double origin[3],
                        piece_corners *corners)
{
    polygon shape = load_triangle(self, claim->triangle);
    if (!claim->is_whole) {
        polygon strip = clip_to_strip(&shape, 0, claim->square.column, self->world->side);
        shape = clip_to_strip(&strip, 2, claim->square.row, self->world->side);
    }
    for (uint32_t i = 2; i < shape.count; i++) {
        const cut_vertex *fan[3] = {shape.corners, shape.corners + i - 1, shape.corners + i};
        for (int k = 0; k < 3; k++) {
            piece_vertex *corner = SP_PUSH(self->scratch, *corners);
            for (int axis = 0; axis < 3; axis++)
                corner->position[axis] = (float)(fan[k]->position[axis] - origin[axis]);
            memcpy(corner->attributes, fan[k]->attributes, sizeof corner->attributes);
        }
    }
}

/* Copies `width` floats from `first` on out of each distinct corner, into the spill. */
static sp_result keep_stream(const cutter *self, const sp_deduped *vertices, const float *first,
                             size_t width, float **stream)
{
    const size_t stride = sizeof(piece_vertex) / sizeof(float);
    sp_bytes bytes = {.size = vertices->count * width * sizeof(float)};
    SP_TRY(sp_spill_allocate(self->world->build, self->world->spill, &bytes));
    *stream = (float *)bytes.data;
    for (size_t i = 0; i < vertices->count; i++)
        memcpy(*stream + i * width, first + vertices->firsts[i] * stride, width * sizeof(float));
    return SP_DONE;
}

static sp_result keep_mesh(const cutter *self, const piece_corners *corners, sp_source_mesh whole,
                           sp_source_mesh *mesh)
{
    sp_deduped vertices = SP_DEDUPE(self->scratch, corners->items, corners->count);
    sp_bytes indices = {(uint8_t *)vertices.numbers, corners->count * sizeof(uint32_t)};
    SP_TRY(sp_spill_move(self->world->build, self->world->spill, &indices));
    *mesh = (sp_source_mesh){.material = whole.material,
                             .vertex_count = vertices.count,
                             .triangle_count = (uint32_t)(corners->count / 3),
                             .indices = (uint32_t *)indices.data};
    const float *attributes = corners->items->attributes;
    const sp_disk_material *material = &self->world->source->materials.items[whole.material].record;
    SP_TRY(keep_stream(self, &vertices, corners->items->position, 3, &mesh->positions));
    SP_TRY(keep_stream(self, &vertices, attributes + NORMAL, 3, &mesh->normals));
    if (material->maps[SP_DISK_MAP_NORMAL].texture != SP_NONE)
        SP_TRY(keep_stream(self, &vertices, attributes + TANGENT, 4, &mesh->tangents));
    for (int set = 0; set < 2; set++)
        if (whole.uvs[set])
            SP_TRY(
                keep_stream(self, &vertices, attributes + (set ? UV1 : UV0), 2, &mesh->uvs[set]));
    return whole.colors ? keep_stream(self, &vertices, attributes + COLOR, 4, &mesh->colors)
                        : SP_DONE;
}

/* The fragments are those of one square. Their triangles are in the order of their parts. */
static sp_result add_piece(const cutter *self, const fragment *first, const fragment *end)
{
    sp_tiling *world = self->world;
    sp_arena *arena = &world->build->arena;
    double origin[3];
    sp_square_origin(world->side, first->square, origin);
    origin[1] = round(self->node.world.m[1][3]);
    sp_placed_node placed = self->node;
    placed.parent = SP_NONE;
    placed.world = sp_matrix_translation(origin);
    sp_box box = sp_box_empty();
    SP_LIST(sp_source_part) parts = {0};
    while (first < end) {
        uint32_t number = self->mesh.triangles[first->triangle].traits;
        piece_corners corners = {0};
        for (; first < end && self->mesh.triangles[first->triangle].traits == number; first++)
            add_polygon(self, first, origin, &corners);
        if (corners.count == 0)
            continue;
        for (size_t i = 0; i < corners.count; i++)
            box = sp_box_add_point(box, sp_v3_load(corners.items[i].position));
        sp_source_part *part = SP_PUSH(self->scratch, parts);
        *part = self->node.source->parts[number];
        sp_source_mesh whole = world->source->meshes.items[part->mesh];
        part->mesh = (uint32_t)world->source->meshes.count;
        SP_TRY(keep_mesh(self, &corners, whole, SP_PUSH(arena, world->source->meshes)));
    }
    if (parts.count == 0)
        return SP_DONE;
    sp_source_node *piece = sp_arena_copy(arena, self->node.source, 1, sizeof *piece);
    piece->parts = sp_arena_copy(arena, parts.items, parts.count, sizeof *parts.items);
    piece->part_count = (uint32_t)parts.count;
    placed.source = piece;
    placed.bounds = sp_dbox_place(&placed.world, box);
    *SP_PUSH(arena, world->nodes) = placed;
    return SP_DONE;
}

static sp_welded_mesh weld_node(const cutter *self)
{
    const sp_source *source = self->world->source;
    const sp_source_node *node = self->node.source;
    sp_disk_traits *traits = SP_NEW(self->scratch, sp_disk_traits, node->part_count);
    sp_node_mesh_part *parts = SP_NEW(self->scratch, sp_node_mesh_part, node->part_count);
    sp_node_mesh_plan plan = {.parts = parts, .transform = self->node.world};
    for (uint32_t i = 0; i < node->part_count; i++) {
        traits[i].material = source->meshes.items[node->parts[i].mesh].material;
        if (node->parts[i].flags != 0)
            parts[plan.part_count++] = (sp_node_mesh_part){node->parts[i].mesh, i};
    }
    for (int axis = 0; axis < 3; axis++)
        plan.transform.m[axis][3] = 0;
    sp_node_mesh_context context = {
        .source = source,
        .traits = traits,
        .smooth_cosine = (float)sp_cos(self->world->settings->mesh.smooth_angle * SP_PI / 180)};
    return sp_node_mesh_build(self->scratch, &context, &plan);
}

static sp_result cut_node(cutter *self)
{
    self->mesh = weld_node(self);
    if (!scatter(self))
        return sp_fail_tile_count(
            self->world,
            sp_arena_format(self->scratch, ", for node '%s' alone", self->node.source->name));
    if (self->fragments.count == 0)
        return SP_DONE;
    const fragment *first = self->fragments.items;
    const fragment *last = first + self->fragments.count;
    sp_sort(self->fragments.items, self->fragments.count, sizeof *first, compare_fragments);
    for (const fragment *end = first; first < last; first = end) {
        while (end < last && end->key == first->key)
            end++;
        sp_arena_mark mark = sp_arena_save(self->scratch);
        SP_TRY(add_piece(self, first, end));
        sp_arena_rewind(self->scratch, mark);
    }
    return SP_DONE;
}

sp_result sp_cut_into_squares(sp_tiling *world, uint32_t node)
{
    sp_arena scratch = {.policy = world->build->arena.policy};
    sp_result result =
        cut_node(&(cutter){.world = world, .scratch = &scratch, .node = world->nodes.items[node]});
    world->nodes.items[node].bounds = sp_dbox_empty();
    sp_arena_free(&scratch);
    sp_spill_page_out(world->spill);
    return result;
}
