/* Cuts a polygon into triangles. */
#ifndef SP_IMPORT_TRIANGULATE_H
#define SP_IMPORT_TRIANGULATE_H

#include "tools/common/base/arena.h"

#include <stdint.h>

/* `points` are `count` finite corners, at least 3, of x, y and z. The polygon may be concave, not
 * quite flat, or joined to its holes by slits. Returns 3 * (count - 2) indices, wound as the
 * polygon is. A convex one becomes a fan from its first corner. */
uint32_t *sp_triangulate(sp_arena *arena, const double *points, uint32_t count);

/* The same, but the outline may be followed by holes that are wound either way. Each is the
 * outline's first corner, then the hole's corners, and then the first of those again. */
uint32_t *sp_triangulate_with_holes(sp_arena *arena, const double *points, uint32_t count);

#endif
