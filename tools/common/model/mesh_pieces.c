/* Follows a mesh's records through the sections, and knows which of their words are indices. To
 * miss an index here would only keep a piece from being shared. */
#include "tools/common/model/mesh_pieces.h"

#include "runtime/core/collide/bvh.h"
#include "tools/common/base/key.h"
#include "tools/common/base/sort.h"

#include <string.h>

/* In bytes. A piece costs a tile up to two runs, and the library a record. */
#define MIN_PIECE_SIZE 256u

typedef struct finder {
    sp_arena *arena;
    const sp_pack *pack;
    sp_mesh_pieces pieces;
    uint32_t next_split; /* in SBVH_PIECES, which are in the order of their meshes */
} finder;

/* The records from `first` up to `end`. */
typedef struct span {
    uint32_t first, end;
} span;

static const span no_span = {SP_NONE, 0};

static void widen(span *whole, uint32_t first, uint32_t count)
{
    whole->first = sp_min_u32(whole->first, first);
    whole->end = sp_max_u32(whole->end, first + count);
}

static span span_of(uint32_t first, uint32_t count)
{
    return (span){first, first + count};
}

static void add_piece(finder *self, uint32_t kind, span records)
{
    size_t stride = sp_section_stride(kind);
    if (records.first < records.end && records.end <= self->pack->private_count[kind] &&
        (records.end - records.first) * stride >= MIN_PIECE_SIZE)
        *SP_PUSH(self->arena, self->pieces) =
            (sp_mesh_piece){kind, records.first * stride, (records.end - records.first) * stride};
}

/* ---- Geometry ---- */

/* `set` is the kind of a set's corners, which its vertex streams follow. */
static void add_vertices(finder *self, uint32_t set, span vertices)
{
    for (uint32_t i = 1; i <= SP_SECTION_LIGHT_VERTICES - SP_SECTION_CORNERS; i++)
        add_piece(self, set + i, vertices);
}

static void add_triangles(finder *self, uint32_t set, span triangles)
{
    const sp_disk_corners *corners = self->pack->private_data[set];
    span vertices = no_span;
    for (uint32_t i = triangles.first; i < triangles.end; i++)
        for (int k = 0; k < 3; k++)
            widen(&vertices, corners[i].vertex[k], 1);
    add_piece(self, set, triangles);
    add_vertices(self, set, vertices);
}

static void add_sorted(finder *self, uint32_t mesh)
{
    const sp_pack *pack = self->pack;
    const sp_disk_sorted_tree *tree = SP_AT(pack, SORTED_TREES, mesh);
    if (!tree)
        return;
    span runs = no_span;
    span triangles = no_span;
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const sp_disk_sorted_node *node = &SP_ARRAY(pack, SORTED_NODES)[tree->first_node + i];
        if (node->run_count > 0)
            widen(&runs, node->first_run, node->run_count);
    }
    for (uint32_t i = runs.first; i < runs.end; i++)
        widen(&triangles, SP_ARRAY(pack, SORTED_RUNS)[i].first_triangle,
              SP_ARRAY(pack, SORTED_RUNS)[i].triangle_count);
    add_piece(self, SP_SECTION_SORTED_NODES, span_of(tree->first_node, tree->node_count));
    add_piece(self, SP_SECTION_SORTED_RUNS, runs);
    add_triangles(self, SP_SECTION_SORTED_CORNERS, triangles);
}

/* ---- The BVH ---- */

static uint32_t leaf_length(uint32_t header)
{
    return 1 + (header % SP_DISK_BVH_WIDTH + 1) + 3 * (header / SP_DISK_BVH_WIDTH % 16 + 1);
}

static void add_tree(finder *self, uint32_t mesh)
{
    const sp_pack *pack = self->pack;
    const sp_disk_bvh_tree *tree = SP_AT(pack, SBVH_TREES, mesh);
    if (!tree || tree->root == SP_NONE)
        return;
    span nodes = span_of(tree->root, tree->node_count);
    span leaves = no_span;
    for (uint32_t i = nodes.first; i < nodes.end; i++) {
        for (uint32_t child = 0; child < SP_DISK_BVH_WIDTH; child++) {
            uint32_t link = SP_ARRAY(pack, SBVH_NODES)[i].links[child];
            uint32_t first = link & ~SP_DISK_BVH_LEAF;
            if (link != SP_NONE && first != link)
                widen(&leaves, first, leaf_length(SP_ARRAY(pack, SBVH_LEAVES)[first]));
        }
    }
    span splits = no_span;
    for (; self->next_split < SP_COUNT(pack, SBVH_PIECES); self->next_split++) {
        uint32_t node = SP_ARRAY(pack, SBVH_PIECES)[self->next_split].leaf / SP_DISK_BVH_WIDTH;
        if (node >= nodes.end)
            break;
        if (node >= nodes.first)
            widen(&splits, self->next_split, 1);
    }
    add_piece(self, SP_SECTION_SBVH_NODES, nodes);
    add_piece(self, SP_SECTION_SBVH_LEAVES, leaves);
    add_piece(self, SP_SECTION_SBVH_PIECES, splits);
}

/* Each mesh's second volumes, and each solid's tree, run up to the next one's. */
static void add_volumes_and_solids(finder *self)
{
    const sp_pack *pack = self->pack;
    uint32_t end = SP_COUNT(pack, TREE_VOLUMES);
    for (uint32_t i = SP_COUNT(pack, VOLUME_TREES); i-- > 1;) {
        if (SP_ARRAY(pack, VOLUME_TREES)[i].kind == 0)
            continue;
        add_piece(self, SP_SECTION_TREE_VOLUMES,
                  (span){SP_ARRAY(pack, VOLUME_TREES)[i].first, end});
        end = SP_ARRAY(pack, VOLUME_TREES)[i].first;
    }
    end = SP_COUNT(pack, SOLID_NODES);
    for (uint32_t i = SP_COUNT(pack, OBJECTS); i-- > 0;) {
        const sp_disk_object *object = &SP_ARRAY(pack, OBJECTS)[i];
        if (object->mesh > 0) {
            add_piece(self, SP_SECTION_OBJECT_POINTS,
                      span_of(object->first_hull_point, object->hull_point_count));
            add_piece(self, SP_SECTION_SOLID_NODES, (span){object->solid_root, end});
        }
        end = sp_min_u32(object->solid_root, end);
    }
}

/* ---- Levels of detail ---- */

static void add_progressive(finder *self, const sp_disk_progressive_mesh *mesh)
{
    const sp_disk_progressive_step *last =
        &SP_ARRAY(self->pack, PROGRESSIVE_STEPS)[mesh->first_step + mesh->step_count - 1];
    add_piece(self, SP_SECTION_PROGRESSIVE_STEPS, span_of(mesh->first_step, mesh->step_count));
    add_piece(self, SP_SECTION_PROGRESSIVE_TRIANGLES,
              span_of(mesh->first_triangle, last->triangle_count));
    add_piece(self, SP_SECTION_PROGRESSIVE_EDITS, span_of(mesh->first_edit, last->edit_count));
    add_piece(self, SP_SECTION_PROGRESSIVE_PARENTS,
              span_of(mesh->first_parent, last->vertex_count));
    add_vertices(self, SP_SECTION_LOD_CORNERS, span_of(mesh->first_vertex, last->vertex_count));
}

static void add_chain(finder *self, const sp_disk_lod_chain *chain)
{
    const sp_pack *pack = self->pack;
    for (uint32_t i = 0; i < chain->level_count; i++) {
        const sp_disk_lod_level *level = &SP_ARRAY(pack, LOD_LEVELS)[chain->first_level + i];
        span triangles = no_span;
        for (uint32_t k = 0; level->same_as == i + 1 && k < level->span_count; k++) {
            const sp_disk_lod_span *part = &SP_ARRAY(pack, LOD_SPANS)[level->first_span + k];
            widen(&triangles, part->first_triangle, part->triangle_count);
        }
        add_piece(self, SP_SECTION_LOD_NODES, triangles);
        add_triangles(self, SP_SECTION_LOD_CORNERS, triangles);
    }
    if (chain->progressive != SP_NONE)
        add_progressive(self, &SP_ARRAY(pack, PROGRESSIVE_MESHES)[chain->progressive]);
}

/* ---- All of them ---- */

static int compare_pieces(const void *left, const void *right)
{
    const sp_mesh_piece *a = left;
    const sp_mesh_piece *b = right;
    return a->kind != b->kind ? SP_COMPARE(a->kind, b->kind) : SP_COMPARE(a->offset, b->offset);
}

sp_mesh_pieces sp_find_mesh_pieces(sp_arena *arena, const sp_pack *pack)
{
    finder self = {.arena = arena, .pack = pack};
    for (uint32_t i = 1; i < SP_COUNT(pack, MESHES); i++) {
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[i];
        span triangles = span_of(mesh->first_triangle, mesh->triangle_count);
        add_piece(&self, SP_SECTION_TRIANGLES, triangles);
        add_triangles(&self, SP_SECTION_CORNERS, triangles);
        add_sorted(&self, i);
        add_tree(&self, i);
    }
    add_volumes_and_solids(&self);
    /* Mesh 0's chunks come first. Its parents, which follow all the chunks, are never repeated. */
    const sp_disk_mesh *merged = SP_AT(pack, MESHES, 0);
    for (uint32_t i = merged ? merged->chunk_count : 0; i < SP_COUNT(pack, LOD_CHAINS); i++)
        add_chain(&self, &SP_ARRAY(pack, LOD_CHAINS)[i]);

    sp_mesh_piece *pieces = self.pieces.items;
    size_t count = 0;
    if (pieces)
        sp_sort(pieces, self.pieces.count, sizeof *pieces, compare_pieces);
    for (size_t i = 0; pieces && i < self.pieces.count; i++) {
        const sp_mesh_piece *last = count > 0 ? &pieces[count - 1] : NULL;
        if (!last || last->kind != pieces[i].kind || last->offset + last->size <= pieces[i].offset)
            pieces[count++] = pieces[i];
    }
    self.pieces.count = count;
    return self.pieces;
}

/* ---- Indices ---- */

#define WORD_OF(record, field) (offsetof(record, field) / sizeof(uint32_t))

/* Which of two sections the word at `place` in a record points into: 1, 2, or 0 for neither. */
static uint32_t mark_of(uint32_t kind, size_t place, uint32_t word)
{
    switch (kind) {
    case SP_SECTION_CORNERS:
    case SP_SECTION_SORTED_CORNERS:
    case SP_SECTION_LOD_CORNERS:
        return 1;
    case SP_SECTION_TRIANGLES:
        return place == WORD_OF(sp_disk_triangle, cluster);
    case SP_SECTION_SBVH_NODES:
        if (place - WORD_OF(sp_disk_bvh_node, links) >= SP_DISK_BVH_WIDTH || word == SP_NONE)
            return 0;
        return word & SP_DISK_BVH_LEAF ? 2 : 1;
    case SP_SECTION_SBVH_PIECES:
        return place == WORD_OF(sp_disk_sbvh_piece, key) ? 1 : 2;
    case SP_SECTION_SOLID_NODES:
        return place >= WORD_OF(sp_disk_solid_node, child) && word < SP_DISK_SOLID_UNSURE;
    case SP_SECTION_SORTED_NODES:
        if (place == WORD_OF(sp_disk_sorted_node, first_run))
            return 2;
        return place - WORD_OF(sp_disk_sorted_node, child) < 2 && word != SP_NONE;
    case SP_SECTION_SORTED_RUNS:
        if (place == WORD_OF(sp_disk_sorted_run, cluster))
            return 2;
        return place == WORD_OF(sp_disk_sorted_run, first_triangle);
    case SP_SECTION_PROGRESSIVE_TRIANGLES:
        return place < WORD_OF(sp_disk_progressive_triangle, span);
    case SP_SECTION_PROGRESSIVE_EDITS:
        return place != WORD_OF(sp_disk_progressive_edit, index);
    default:
        return 0;
    }
}

/* A mark for each word. Of a leaf, only the header has an index. */
static uint8_t *mark_words(sp_arena *arena, uint32_t kind, const uint32_t *words, size_t count)
{
    uint8_t *marks = SP_NEW(arena, uint8_t, count);
    size_t stride = sp_section_stride(kind) / sizeof *words;
    if (kind == SP_SECTION_SBVH_LEAVES) {
        for (size_t i = 0; i < count; i += leaf_length(words[i]))
            marks[i] = 1;
    } else {
        for (size_t i = 0; i < count; i++)
            marks[i] = (uint8_t)mark_of(kind, i % stride, words[i]);
    }
    return marks;
}

sp_lifted_piece sp_lift_piece(sp_arena *arena, const sp_pack *pack, sp_mesh_piece piece)
{
    size_t count = piece.size / sizeof(uint32_t);
    const uint8_t *section = pack->private_data[piece.kind];
    uint32_t *words = sp_arena_copy(arena, section + piece.offset, count, sizeof *words);
    const uint8_t *marks = mark_words(arena, piece.kind, words, count);
    uint32_t least[3] = {0, UINT32_MAX, UINT32_MAX};
    for (size_t i = 0; i < count; i++)
        least[marks[i]] = sp_min_u32(least[marks[i]], words[i]);

    sp_lifted_piece lifted = {.bytes = {(uint8_t *)words, piece.size},
                              .marks.data = SP_NEW(arena, uint8_t, count / 4 + 1)};
    for (size_t i = 0; i < count; i++) {
        if (marks[i] == 0)
            continue;
        words[i] -= lifted.addends[marks[i] - 1] = least[marks[i]];
        lifted.marks.data[i / 4] |= (uint8_t)(marks[i] << i % 4 * 2);
        lifted.marks.size = i / 4 + 1;
    }
    sp_key key = {0};
    sp_key_add_number(&key, piece.kind);
    sp_key_add(&key, lifted.bytes.data, lifted.bytes.size);
    sp_key_add(&key, lifted.marks.data, lifted.marks.size);
    lifted.key = key.low | 1;
    return lifted;
}
