/* Chooses the earlier bytes that the TAPS filter predicts each byte of a record from. */
#ifndef SP_SCENEDUMP_DOWNLOAD_TAPS_H
#define SP_SCENEDUMP_DOWNLOAD_TAPS_H

#include "formats/spkz.h"

#include <stddef.h>

/* Fills in block->stride entries of `taps`. */
void sp_choose_taps(const sp_spkz_block *block, const uint8_t *records, size_t count,
                    sp_spkz_taps *taps);

#endif
