/* Decides which blocks a download has, and in what order. */
#ifndef SP_SCENEDUMP_DOWNLOAD_SCHEDULE_H
#define SP_SCENEDUMP_DOWNLOAD_SCHEDULE_H

#include "tools/common/model/model.h"
#include "tools/scenedump/download/block.h"

typedef struct sp_schedule {
    SP_LIST(sp_block_job) jobs;
    uint64_t image_size;
} sp_schedule;

/* `pack` was opened from bytes and verified. The result is in build->arena. */
sp_schedule sp_schedule_download(sp_build *build, const sp_pack *pack);

#endif
