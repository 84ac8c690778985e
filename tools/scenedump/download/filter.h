/* Rearranges records so that zstd finds more in them. runtime/download/records.c undoes it. */
#ifndef SP_SCENEDUMP_DOWNLOAD_FILTER_H
#define SP_SCENEDUMP_DOWNLOAD_FILTER_H

#include "formats/spkz.h"
#include "tools/common/base/build.h"

/* Makes meshoptimizer write the versions of its codecs that the format names, whatever its own
 * defaults are. Its setting is global, so call this before any job. */
void sp_pin_codec_versions(void);

/* Stores `count` records of `stride` bytes as planes of `unit` bytes. */
void sp_split_planes(const void *records, size_t count, size_t stride, size_t unit, uint8_t *out);

/* Applies the block's filter, which must fit its stride, to `count` records. The result starts
 * with `reserved_size` bytes for the caller. It has no data if the filter cannot hold them. */
sp_bytes sp_filter_records(sp_arena *arena, const sp_spkz_block *block, const uint8_t *records,
                           size_t count, size_t reserved_size);

#endif
