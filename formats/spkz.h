/* The records of a download (.spkz). This is their only definition; spkz.md is the normative text.
 *
 * A download is a header and a run of blocks. The blocks fill an *image*: the pack, and after it
 * what only previews and repeats need. */
#ifndef SP_FORMATS_SPKZ_H
#define SP_FORMATS_SPKZ_H

#include "formats/spk.h"

#define SP_SPKZ_SIGNATURE "\x89SPZ\r\n\x1a\n"
#define SP_SPKZ_VERSION 1u

#define SP_SPKZ_MAX_IMAGE_SIZE (UINT64_C(1) << 38)
#define SP_SPKZ_MAX_BLOCK_LIMIT (1u << 24)

/* An image is at most the allowance plus that many times the file's size. */
#define SP_SPKZ_MAX_RATIO 1024u
#define SP_SPKZ_ALLOWANCE (1u << 24)

typedef struct sp_spkz_header {
    uint8_t signature[8];
    uint32_t version;
    uint32_t checksum; /* XXH32 of the rest of the header */
    uint64_t file_size;
    uint64_t pack_size;
    uint64_t image_size;
    uint32_t pack_checksum; /* XXH32 of the whole pack */
    uint32_t block_limit;   /* on a block's `size`, and on its payload before and after zstd */
    uint32_t reserved[4];
} sp_spkz_header;
SP_DISK_SIZE(sp_spkz_header, 64);

#define SP_SPKZ_BLOCK_RECORDS 0u /* filtered records */
#define SP_SPKZ_BLOCK_REPEATS 1u /* a code for each record, then the new ones, filtered */
#define SP_SPKZ_BLOCK_LEAVES 2u  /* leaves of the split BVH, as the keys of their triangles */
#define SP_SPKZ_BLOCK_BOUNDS 3u  /* no payload: the split BVH's nodes are restored in place */
#define SP_SPKZ_BLOCK_PREVIEW 4u /* a pack's header and directory, and where its sections are */
#define SP_SPKZ_BLOCK_FILLER 5u  /* ignored; it keeps a file within the ratio */
#define SP_SPKZ_BLOCK_MIPS 6u    /* mip chains, which are restored in place */
#define SP_SPKZ_BLOCK_COUNT 7u

#define SP_SPKZ_FILTER_NONE 0u
#define SP_SPKZ_FILTER_PLANES 1u    /* the first byte of each record, then the second, and so on */
#define SP_SPKZ_FILTER_COLUMNS 2u   /* the same by 32-bit words */
#define SP_SPKZ_FILTER_DELTA8 3u    /* planes of the differences between bytes */
#define SP_SPKZ_FILTER_DELTA16 4u   /* between 16-bit integers */
#define SP_SPKZ_FILTER_DELTA32 5u   /* between 32-bit integers */
#define SP_SPKZ_FILTER_HDR 6u       /* the errors in predicting HDR texels */
#define SP_SPKZ_FILTER_VERTICES 7u  /* meshoptimizer's vertex codec, version 0 */
#define SP_SPKZ_FILTER_TRIANGLES 8u /* rotations, then meshoptimizer's index codec, version 1 */
#define SP_SPKZ_FILTER_TAPS 9u      /* an sp_spkz_taps for each byte, then planes of errors */
#define SP_SPKZ_FILTER_COUNT 10u

#define SP_SPKZ_MAX_TAPPED_STRIDE 64u
#define SP_SPKZ_MAX_MIPS 15u

/* A code of a REPEATS block is 0 for a new record. */
#define SP_SPKZ_REPEAT_NEAR 1u /* set: it repeats a record of this block; clear: of the source */

/* The low bits of a triangle's code in a LEAVES block. The step to its key is above them. */
#define SP_SPKZ_LEAF_LAST 1u
#define SP_SPKZ_LEAF_SPLIT 2u
#define SP_SPKZ_LEAF_STEP_SHIFT 2u

/* A byte is predicted by the sum of two earlier ones, less a third. */
typedef struct sp_spkz_taps {
    uint32_t distances[3]; /* in bytes; 0 for none */
} sp_spkz_taps;
SP_DISK_SIZE(sp_spkz_taps, 12);

/* A texture whose mips after the first have arrived as errors. */
typedef struct sp_spkz_mip_chain {
    uint64_t offset; /* in the image, of its first mip */
    uint16_t width, height;
    uint16_t format; /* SP_DISK_TEXTURE_BC* */
    uint16_t mip_count;
} sp_spkz_mip_chain;
SP_DISK_SIZE(sp_spkz_mip_chain, 16);

/* Its payload follows it: one zstd frame, except in BOUNDS and FILLER. */
typedef struct sp_spkz_block {
    uint32_t checksum; /* XXH32 of the rest of this record and the payload */
    uint32_t payload_size;
    uint64_t offset; /* in the image, of what it fills */
    uint64_t source; /* in the image, of the records that REPEATS may copy */
    uint32_t size;
    uint32_t row; /* records in a row of a picture, or 0; in LEAVES, the key before the first */
    uint16_t stride;
    uint8_t type;    /* SP_SPKZ_BLOCK_* */
    uint8_t filter;  /* SP_SPKZ_FILTER_* */
    uint8_t padding; /* zeros that it writes after `size` */
    uint8_t reserved[3];
} sp_spkz_block;
SP_DISK_SIZE(sp_spkz_block, 40);

#endif
