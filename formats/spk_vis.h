/* ---- Visibility ----
 * Kinds 104 to 119. */

#define SP_VIS_SECTIONS(X)
