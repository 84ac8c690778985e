/* Predicts each mip of a block-compressed texture from the one before. The writer and the reader
 * share this, so that they cannot disagree. */
#ifndef SP_DOWNLOAD_MIPS_H
#define SP_DOWNLOAD_MIPS_H

#include "formats/spkz.h"

#include <stdbool.h>
#include <stddef.h>

/* The bytes of all its mips, or 0 if its format or its sizes are not allowed. */
uint64_t sp_mip_chain_size(const sp_spkz_mip_chain *chain);

/* Turns every mip but the first into its errors, or restores it from them. `whole` has the true
 * mips as far as they are needed: it is a copy of `texels`, or when restoring the same bytes. */
void sp_convert_mips(const sp_spkz_mip_chain *chain, const uint8_t *whole, bool restore,
                     uint8_t *texels);

#endif
