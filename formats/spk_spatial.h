/* ---- Bounding volumes, the octree and the BSP ----
 * Kinds 40 to 63. */

#define SP_SPATIAL_SECTIONS(X) SP_GEOMETRY_SECTIONS(X, SORTED_, 40, TREES)
