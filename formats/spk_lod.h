/* ---- Levels of detail ----
 * Kinds 80 to 103. */

#define SP_LOD_SECTIONS(X) SP_GEOMETRY_SECTIONS(X, LOD_, 80, LOD)
