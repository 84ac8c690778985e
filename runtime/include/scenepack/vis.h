/* ---- Visibility ---- */
