/* Applies the memory policy to libraries' allocations. Their hooks take no context, so the policy
 * is a global. */
#include "tools/common/base/library_memory.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <meshoptimizer.h>
#include <stdlib.h>

static sp_arena guard;

void *sp_library_allocate(size_t size)
{
    void *memory = malloc(size > 0 ? size : 1);
    if (!memory)
        sp_arena_run_out(&guard, size);
    return memory;
}

void sp_library_memory_guard(sp_memory_policy *policy)
{
    guard.policy = policy;
    cJSON_InitHooks(&(cJSON_Hooks){sp_library_allocate, free});
    meshopt_setAllocator(sp_library_allocate, free);
}

void sp_library_memory_check(size_t size)
{
    if (errno == ENOMEM)
        sp_arena_run_out(&guard, size);
}

sp_arena sp_library_arena(void)
{
    return guard;
}
