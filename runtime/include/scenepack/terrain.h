/* ---- Terrain ---- */
