/* ---- Moving nodes, switches and doors ---- */
