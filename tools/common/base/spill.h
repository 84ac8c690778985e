/* Memory for what a world has too much of: it lies in temporary files, and is resident only while
 * it is in use. So the code that reads it needs to know nothing of that. */
#ifndef SP_COMMON_SPILL_H
#define SP_COMMON_SPILL_H

#include "tools/common/base/os.h"

#define SP_MAX_SPILL_FILES 4096

/* Set `folder` and leave the rest zero. Any number of threads may share it. */
typedef struct sp_spill {
    const char *folder;
    atomic_bool is_locked;
    sp_bytes files[SP_MAX_SPILL_FILES];
    size_t file_count;
    size_t used;    /* of the last file */
    size_t touched; /* bytes since the pages were last let go */
} sp_spill;

/* Points `*bytes` at as many zeros as its size says, aligned to 64. */
sp_result sp_spill_allocate(sp_build *build, sp_spill *spill, sp_bytes *bytes);

/* Copies `*bytes` into the spill, and points it there. */
sp_result sp_spill_move(sp_build *build, sp_spill *spill, sp_bytes *bytes);

/* Lets go of the resident pages. Every pointer stays good. */
void sp_spill_page_out(sp_spill *spill);

/* Counts `size` bytes as read, and lets go of the pages once those add up to a few megabytes. */
void sp_spill_touch(sp_spill *spill, size_t size);

void sp_spill_free(sp_spill *spill);

#endif
