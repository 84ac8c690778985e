/* Finds the records of a section that a download need not send again. */
#ifndef SP_SCENEDUMP_DOWNLOAD_REPEATS_H
#define SP_SCENEDUMP_DOWNLOAD_REPEATS_H

#include "tools/common/model/model.h"

typedef struct sp_repeats {
    uint32_t *codes; /* one for each record, as in REPEATS blocks; NULL if none were looked for */
    size_t fresh_count;
} sp_repeats;

/* `source` has arrived earlier and has the same stride, or is NULL. The section is to be sent in
 * blocks of `block_count` records. */
sp_repeats sp_find_repeats(sp_build *build, const sp_model_section *section,
                           const sp_model_section *source, size_t block_count);

/* The codes of a block whose records are those at `places` in the source. */
uint32_t *sp_codes_of_copies(sp_arena *arena, const uint32_t *places, size_t count);

#endif
