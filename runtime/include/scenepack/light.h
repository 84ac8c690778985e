/* ---- Baked light and the sky ---- */
