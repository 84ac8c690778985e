/* Turns the content of a RECORDS or REPEATS block back into records. */
#ifndef SP_DOWNLOAD_RECORDS_H
#define SP_DOWNLOAD_RECORDS_H

#include "formats/spkz.h"

#include <stdbool.h>
#include <stddef.h>

/* The block's range lies within the image. `spare` has room for the block's size, and is aligned to
 * 4. False if the block does not make sense. */
bool sp_restore_records(const sp_spkz_block *block, const uint8_t *content, size_t content_size,
                        uint8_t *image, size_t image_size, uint8_t *spare);

#endif
