/* What a compiled program has built into it: the values of the public constants, and the sizes and
 * offsets of the public structs. Lines are only ever added. */
#ifndef SP_GOLDEN_LAYOUT_H
#define SP_GOLDEN_LAYOUT_H

#include "scenepack_download.h"
#include "scenepack_gl.h"

#include <assert.h>

#define CONSTANT(name, value) static_assert((name) == (value), #name " has changed")
#define SIZE(type, size) static_assert(sizeof(type) == (size), #type " has changed its size")
#define FIELD(type, field, offset)                                                                 \
    static_assert(offsetof(type, field) == (offset), #field " has moved")

/* The sizes and offsets are those of such machines. */
#define HAS_64_BIT_POINTERS (UINTPTR_MAX == UINT64_MAX)

#endif
