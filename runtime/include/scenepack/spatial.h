/* ---- Volumes, ranges and solids ---- */
