/* ---- Baked light and the sky ----
 * Kinds 64 to 79. */

#define SP_LIGHT_SECTIONS(X)
