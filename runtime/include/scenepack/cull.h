/* ---- Culling ---- */
