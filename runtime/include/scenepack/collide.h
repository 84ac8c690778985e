/* ---- Rays, sweeps and the character ---- */
