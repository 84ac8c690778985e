/* Makes a failed allocation inside a library end the program as one in an arena does. Left alone,
 * cJSON drops values without a word, meshoptimizer throws, and stb blames the image. */
#ifndef SP_COMMON_LIBRARY_MEMORY_H
#define SP_COMMON_LIBRARY_MEMORY_H

#include "tools/common/base/arena.h"

/* For the whole process, so call it before any thread starts. */
void sp_library_memory_guard(sp_memory_policy *policy);

/* malloc under that policy, so it never returns NULL. */
void *sp_library_allocate(size_t size);

/* For a library without hooks: clear errno before the call, and call this if it fails. It returns
 * unless the cause was memory. `size` is roughly what the call needed. */
void sp_library_memory_check(size_t size);

/* An empty arena under the same policy, for code that feeds a library and has no build at hand. */
sp_arena sp_library_arena(void);

#endif
