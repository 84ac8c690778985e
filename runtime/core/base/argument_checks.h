/* The checks that every call makes, in the same way, on the memory and the options it is given. */
#ifndef SP_CORE_ARGUMENT_CHECKS_H
#define SP_CORE_ARGUMENT_CHECKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `needed` is SIZE_MAX for more than can be addressed. */
static inline bool sp_memory_suits(const void *memory, size_t size, size_t needed)
{
    return memory && (uintptr_t)memory % sizeof(uint64_t) == 0 && size >= needed &&
           needed != SIZE_MAX;
}

/* Whether an options struct, which may be NULL, has every field that this release reads. */
#define SP_OPTIONS_SUIT(options) (!(options) || (options)->size >= sizeof *(options))

#endif
