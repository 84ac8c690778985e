/* From the encodings that people save text in, to UTF-8. */
#ifndef SP_COMMON_ENCODING_H
#define SP_COMMON_ENCODING_H

#include "tools/common/base/text.h"

/* UTF-8 without a byte order mark, from UTF-8, Windows-1252, or UTF-16 with a mark. `file` has a
 * NUL after it, and so has the result. It is not copied if it is ASCII. */
sp_bytes sp_utf8_file(sp_arena *arena, sp_bytes file);

/* The same for a name, which is always copied. */
char *sp_utf8_name(sp_arena *arena, const char *name);

#endif
