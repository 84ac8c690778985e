/* ---- Fog and particles ----
 * Kinds 128 to 135. */

#define SP_EFFECTS_SECTIONS(X)
