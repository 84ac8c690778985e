/* Text as editors save it, turned into UTF-8. */
#ifndef SP_COMMON_UNICODE_H
#define SP_COMMON_UNICODE_H

#include "tools/common/build.h"

/* The bytes in the well-formed character that starts `text`, which ends in a NUL; 0 if none does.
 */
size_t sp_utf8_length(const char *text);

/* `file` and the result have a NUL after them, and may be the same memory. A byte order mark is
 * dropped, UTF-16 is converted, and whatever is not UTF-8 is taken for Windows-1252. */
sp_bytes sp_unicode_decode(sp_arena *arena, sp_bytes file);

#endif
