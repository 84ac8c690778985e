/* ---- Levels of detail ---- */
