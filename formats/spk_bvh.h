/* ---- The BVH ----
 * Kinds 32 to 39. */

#define SP_BVH_SECTIONS(X)
