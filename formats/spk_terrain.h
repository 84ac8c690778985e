/* ---- Terrain ----
 * Kinds 120 to 127. */

#define SP_TERRAIN_SECTIONS(X)
