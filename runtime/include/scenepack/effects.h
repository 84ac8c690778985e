/* ---- Fog and particles ---- */
