/* Compresses one block of a download. */
#ifndef SP_SCENEDUMP_DOWNLOAD_BLOCK_H
#define SP_SCENEDUMP_DOWNLOAD_BLOCK_H

#include "formats/spkz.h"
#include "tools/common/base/jobs.h"

/* The most that one block fills. Larger ones compress a little better, and stall a reader longer.
 */
#define SP_BLOCK_SIZE (4u << 20)

typedef struct sp_block_job {
    /* Filled in but for the filter and the payload. RECORDS may become REPEATS. */
    sp_spkz_block block;
    const uint8_t *data;   /* for RECORDS, those; for PREVIEW and MIPS, the content */
    const uint32_t *codes; /* all of LEAVES and REPEATS; for RECORDS, their repeats or NULL */
    size_t count;          /* of the codes, or of the content's bytes */
    size_t content_size;   /* results, from here on */
    sp_bytes payload;
} sp_block_job;

/* An sp_job over an array of sp_block_job. */
void sp_compress_block(void *jobs, size_t index, sp_worker *worker);

#endif
