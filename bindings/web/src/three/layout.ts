// Where things lie in the two tables that the shaders read. Each of these is also a macro there.

import * as c from '../native.js';

/** A part's table has the scale of each page, its reflection probes, and the lamps of each set of masks. */
export const TABLE_PROBES = 256;
export const PROBE_TEXELS = c.sp_reflection_probe.SIZE / 16;
export const TABLE_LAMPS = TABLE_PROBES + PROBE_TEXELS * c.SP_MAX_REFLECTION_PROBES;
export const LAMP_TEXELS = 4;

/** An instance's record has its region of the lightmap, its reflection probes, and nine harmonics. */
export const RECORD_TEXELS = 11;
