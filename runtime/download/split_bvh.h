/* What a download leaves out of the split BVH, and how that is copied back. The writer makes the
 * same calls, to learn what it may leave out. */
#ifndef SP_DOWNLOAD_SPLIT_BVH_H
#define SP_DOWNLOAD_SPLIT_BVH_H

#include "formats/spkz.h"

#include <stdbool.h>
#include <stddef.h>

/* Sections within an image. What their records say is unchecked. */
typedef struct sp_bvh_sections {
    const sp_disk_corners *corners;
    const uint32_t *positions; /* the bits of three floats each */
    const sp_disk_sbvh_part *parts;
    const uint32_t *leaves;
    const sp_disk_bvh_node *nodes;
    size_t triangle_count, vertex_count, part_count, leaf_word_count, node_count;
} sp_bvh_sections;

/* Reads the directory at the start of `pack`. A section that is not sound is left empty. */
sp_bvh_sections sp_bvh_sections_find(const uint8_t *pack, size_t size);

/* Makes the leaf of 1 to 8 triangles; bit i of `splits` is triangle i's split flag. Returns its
 * count of words, or 0 if those keys make no leaf. */
uint32_t sp_leaf_from_keys(const sp_bvh_sections *sections, const uint32_t *keys, uint32_t count,
                           uint32_t splits, uint32_t words[SP_DISK_SBVH_LEAF_WORDS]);

/* Fills the block's size at `out` from the content of a LEAVES block. */
bool sp_restore_leaves(const sp_bvh_sections *sections, const sp_spkz_block *block,
                       const uint8_t *content, size_t content_size, uint8_t *out);

/* Turns node `index` into its stored form, in which what was predicted is zero, or with `restore`
 * turns that back. The leaves and the later nodes in `sections` must be the real ones. */
void sp_convert_node(const sp_bvh_sections *sections, size_t index, bool restore,
                     sp_disk_bvh_node *node);

#endif
