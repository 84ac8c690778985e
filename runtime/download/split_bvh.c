/* Copies back the split BVH's leaves from the drawn geometry, and its boxes from what they hold.
 * The tree's shape is always sent, so nothing here depends on how a release builds it. Floats are
 * only copied and compared, as integers. */
#include "runtime/download/split_bvh.h"

#include "runtime/download/predict.h"

static const void *find_section(const uint8_t *pack, size_t size, uint32_t kind, size_t stride,
                                size_t *count)
{
    const sp_disk_header *header = (const sp_disk_header *)pack;
    const sp_disk_section *directory = (const sp_disk_section *)(header + 1);
    *count = 0;
    if (header->section_count > SP_DISK_MAX_SECTIONS ||
        header->section_count > (size - sizeof *header) / sizeof *directory)
        return NULL;
    for (uint32_t i = 0; i < header->section_count; i++) {
        const sp_disk_section *entry = &directory[i];
        if (entry->kind == kind && entry->offset % SP_DISK_ALIGNMENT == 0 &&
            entry->offset <= size && entry->count <= (size - entry->offset) / stride) {
            *count = (size_t)entry->count;
            return pack + entry->offset;
        }
    }
    return NULL;
}

sp_bvh_sections sp_bvh_sections_find(const uint8_t *pack, size_t size)
{
    sp_bvh_sections found;
#define FIND(name, count)                                                                          \
    find_section(pack, size, SP_SECTION_##name, sizeof(sp_record_##name), &found.count)
    found.corners = FIND(CORNERS, triangle_count);
    found.positions = FIND(POSITIONS, vertex_count);
    found.parts = FIND(SBVH_PARTS, part_count);
    found.leaves = FIND(SBVH_LEAVES, leaf_word_count);
    found.nodes = FIND(SBVH_NODES, node_count);
#undef FIND
    return found;
}

/* ---- Leaves ---- */

typedef struct leaf_rows {
    uint32_t xyz[3][SP_DISK_SBVH_MAX_VERTICES];
    uint32_t count;
} leaf_rows;

/* Finds or adds a position. None if there is no room. */
static uint32_t place_in_rows(leaf_rows *rows, const uint32_t xyz[3])
{
    for (uint32_t i = rows->count; i-- > 0;)
        if (((rows->xyz[0][i] ^ xyz[0]) | (rows->xyz[1][i] ^ xyz[1]) |
             (rows->xyz[2][i] ^ xyz[2])) == 0)
            return i;
    if (rows->count == SP_DISK_SBVH_MAX_VERTICES)
        return SP_DISK_NONE;
    for (int axis = 0; axis < 3; axis++)
        rows->xyz[axis][rows->count] = xyz[axis];
    return rows->count++;
}

/* The low twelve bits of a triangle's word, or none. */
static uint32_t place_corners(const sp_bvh_sections *sections, uint32_t key, leaf_rows *rows)
{
    if (key / SP_DISK_SBVH_PART_TRIANGLES >= sections->part_count)
        return SP_DISK_NONE;
    uint32_t triangle = sections->parts[key / SP_DISK_SBVH_PART_TRIANGLES].first_triangle +
                        key % SP_DISK_SBVH_PART_TRIANGLES;
    if (triangle >= sections->triangle_count)
        return SP_DISK_NONE;
    uint32_t places = 0;
    for (unsigned corner = 0; corner < 3; corner++) {
        size_t vertex = sections->corners[triangle].vertex[corner];
        uint32_t place = vertex < sections->vertex_count
                             ? place_in_rows(rows, sections->positions + 3 * vertex)
                             : SP_DISK_NONE;
        if (place == SP_DISK_NONE)
            return SP_DISK_NONE;
        places |= place << 4 * corner;
    }
    return places;
}

uint32_t sp_leaf_from_keys(const sp_bvh_sections *sections, const uint32_t *keys, uint32_t count,
                           uint32_t splits, uint32_t words[SP_DISK_SBVH_LEAF_WORDS])
{
    uint32_t base = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++)
        base = keys[i] < base ? keys[i] : base;
    base &= SP_DISK_SBVH_BASE;
    leaf_rows rows;
    rows.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t places = place_corners(sections, keys[i], &rows);
        if (places == SP_DISK_NONE || keys[i] - base > UINT32_MAX >> SP_DISK_SBVH_OFFSET_SHIFT)
            return 0;
        words[1 + i] = (keys[i] - base) << SP_DISK_SBVH_OFFSET_SHIFT |
                       (splits >> i & 1) * SP_DISK_SBVH_SPLIT | places;
    }
    words[0] = base | (rows.count - 1) << SP_DISK_SBVH_VERTICES_SHIFT | (count - 1);
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(words + 1 + count + axis * rows.count, rows.xyz[axis], rows.count * sizeof *words);
    return 1 + count + 3 * rows.count;
}

bool sp_restore_leaves(const sp_bvh_sections *sections, const sp_spkz_block *block,
                       const uint8_t *content, size_t content_size, uint8_t *out)
{
    size_t code_count = content_size / sizeof(uint32_t);
    size_t filled = 0;
    uint32_t keys[SP_DISK_BVH_WIDTH];
    uint32_t key = block->row;
    uint32_t count = 0;
    uint32_t splits = 0;
    for (size_t i = 0; i < code_count && count < SP_DISK_BVH_WIDTH; i++) {
        uint32_t code = sp_planes_load(content, code_count, i);
        key += sp_unzigzag(code >> SP_SPKZ_LEAF_STEP_SHIFT);
        splits |= (code & SP_SPKZ_LEAF_SPLIT ? 1u : 0) << count;
        keys[count++] = key;
        if (!(code & SP_SPKZ_LEAF_LAST))
            continue;
        uint32_t words[SP_DISK_SBVH_LEAF_WORDS];
        size_t size = sp_leaf_from_keys(sections, keys, count, splits, words) * sizeof *words;
        if (size == 0 || size > block->size - filled)
            return false;
        memcpy(out + filled, words, size);
        filled += size;
        count = splits = 0;
    }
    return content_size % sizeof(uint32_t) == 0 && count == 0 && filled == block->size;
}

/* ---- Nodes ---- */

/* Maps a float's bits to an integer that is ordered as floats are, and back. */
static int32_t in_order(uint32_t bits)
{
    return (int32_t)(bits ^ (0 - (bits >> 31)) >> 1);
}

typedef struct ordered_span {
    int32_t low, high;
} ordered_span;

/* The least of `lows` and the greatest of `highs`, which each have `count` floats. */
static ordered_span span_of(const void *lows, const void *highs, size_t count)
{
    enum { LARGEST_FLOAT = 0x7F7FFFFF };
    ordered_span span = {LARGEST_FLOAT, ~LARGEST_FLOAT};
    for (size_t i = 0; i < count; i++) {
        int32_t low = in_order(sp_lane_load((const uint8_t *)lows + 4 * i, 4));
        int32_t high = in_order(sp_lane_load((const uint8_t *)highs + 4 * i, 4));
        span.low = low < span.low ? low : span.low;
        span.high = high > span.high ? high : span.high;
    }
    return span;
}

/* Exchanges zero and the prediction. Unlike a difference, this leaves a wrong guess as it was, and
 * the planes that clip split triangles recur, so zstd finds them. */
static void exchange(void *word, uint32_t predicted)
{
    uint32_t value = sp_lane_load(word, 4);
    value = value == predicted ? 0 : value == 0 ? predicted : value;
    memcpy(word, &value, sizeof value);
}

/* The rows of the leaf that `link` names. Returns its count of words, or 0 if it is not there. */
static uint32_t find_rows(const sp_bvh_sections *sections, uint32_t link, const uint32_t **rows,
                          size_t *vertex_count)
{
    size_t first = link & ~SP_DISK_BVH_LEAF;
    if (first + SP_DISK_SBVH_LEAF_WORDS > sections->leaf_word_count)
        return 0;
    uint32_t header = sections->leaves[first];
    uint32_t triangle_count = header % SP_DISK_BVH_WIDTH + 1;
    *vertex_count = (header >> SP_DISK_SBVH_VERTICES_SHIFT) % SP_DISK_SBVH_MAX_VERTICES + 1;
    *rows = sections->leaves + first + 1 + triangle_count;
    return 1 + triangle_count + 3 * (uint32_t)*vertex_count;
}

/* A link is predicted to follow the one before it to a leaf, or else to a node. The top bit, which
 * tells them apart, is kept. Returns the real link. */
static uint32_t convert_link(uint32_t *link, const uint32_t next[2], bool restore)
{
    uint32_t given = *link;
    uint32_t is_leaf = given >> 31;
    uint32_t place = given & ~SP_DISK_BVH_LEAF;
    if (place != ~SP_DISK_BVH_LEAF)
        place = place == next[is_leaf] ? 0 : place == 0 ? next[is_leaf] : place;
    *link = (given & SP_DISK_BVH_LEAF) | place;
    return restore ? *link : given;
}

void sp_convert_node(const sp_bvh_sections *sections, size_t index, bool restore,
                     sp_disk_bvh_node *node)
{
    uint32_t next[2] = {0, 0};
    for (size_t child = 0; child < SP_DISK_BVH_WIDTH; child++) {
        uint32_t link = convert_link(&node->links[child], next, restore);
        uint32_t is_leaf = link >> 31;
        const uint32_t *rows = NULL;
        size_t vertex_count = 0;
        uint32_t length = is_leaf ? find_rows(sections, link, &rows, &vertex_count) : 1;
        next[is_leaf] = ((link & ~SP_DISK_BVH_LEAF) + length) % ~SP_DISK_BVH_LEAF;

        bool is_later_node = !is_leaf && link > index && link < sections->node_count;
        for (size_t axis = 0; axis < 3; axis++) {
            ordered_span span = span_of(NULL, NULL, 0);
            if (rows)
                span =
                    span_of(rows + axis * vertex_count, rows + axis * vertex_count, vertex_count);
            else if (is_later_node)
                span = span_of(sections->nodes[link].bounds[axis][0],
                               sections->nodes[link].bounds[axis][1], SP_DISK_BVH_WIDTH);
            exchange(&node->bounds[axis][0][child], (uint32_t)in_order((uint32_t)span.low));
            exchange(&node->bounds[axis][1][child], (uint32_t)in_order((uint32_t)span.high));
        }
    }
}
