/* The layout of light, shadows and reflections. */
#include "tests/golden/layout.h"

CONSTANT(SP_MAX_LIGHT_GRID_POINTS, 32);
CONSTANT(SP_MAX_LIGHT_GROUPS, 256);
CONSTANT(SP_MAX_SHADOW_CHANNELS, 4);
CONSTANT(SP_MAX_SHADOW_DOORS, 3);
CONSTANT(SP_FINISH_GLOSSY, 1);
CONSTANT(SP_FINISH_GLASS, 2);
CONSTANT(SP_MAX_REFLECTION_PROBES, 192);
CONSTANT(SP_MAX_REFLECTION_MIPS, 8);
CONSTANT(SP_REFLECTION_PROBE_PLACED, 1);
CONSTANT(SP_NO_REFLECTION_PROBE, 255);

#if HAS_64_BIT_POINTERS

SIZE(sp_lightmap, 80);
FIELD(sp_lightmap, texels, 0);
FIELD(sp_lightmap, directions, 8);
FIELD(sp_lightmap, width, 16);
FIELD(sp_lightmap, height, 20);
FIELD(sp_lightmap, page_count, 24);
FIELD(sp_lightmap, chart_count, 28);
FIELD(sp_lightmap, texels_per_metre, 32);
FIELD(sp_lightmap, coverage, 36);
FIELD(sp_lightmap, typical, 40);

SIZE(sp_light_region, 32);
FIELD(sp_light_region, scale, 0);
FIELD(sp_light_region, offset, 4);
FIELD(sp_light_region, page, 12);

SIZE(sp_harmonics, 128);
FIELD(sp_harmonics, terms, 0);

SIZE(sp_light_grid, 416);
FIELD(sp_light_grid, point_count, 12);
FIELD(sp_light_grid, points, 32);

SIZE(sp_incident, 32);
FIELD(sp_incident, direction, 0);
FIELD(sp_incident, distance, 12);
FIELD(sp_incident, irradiance, 16);

SIZE(sp_probe, 160);
FIELD(sp_probe, light, 0);
FIELD(sp_probe, position, 128);
FIELD(sp_probe, spacing, 140);
FIELD(sp_probe, buried, 144);

SIZE(sp_sky, 160);
FIELD(sp_sky, texels, 0);
FIELD(sp_sky, side, 8);
FIELD(sp_sky, scale, 12);
FIELD(sp_sky, light, 16);

SIZE(sp_light_group, 80);
FIELD(sp_light_group, name, 0);
FIELD(sp_light_group, size, 8);
FIELD(sp_light_group, factor, 16);
FIELD(sp_light_group, light_count, 28);
FIELD(sp_light_group, material_count, 32);
FIELD(sp_light_group, sky_count, 36);
FIELD(sp_light_group, layer_count, 40);
FIELD(sp_light_group, texel_count, 44);
FIELD(sp_light_group, probe_count, 48);

SIZE(sp_lighting_revisions, 96);
FIELD(sp_lighting_revisions, latest, 0);
FIELD(sp_lighting_revisions, lightmap, 8);
FIELD(sp_lighting_revisions, scales, 16);
FIELD(sp_lighting_revisions, probes, 24);
FIELD(sp_lighting_revisions, sky, 32);
FIELD(sp_lighting_revisions, lights, 40);
FIELD(sp_lighting_revisions, materials, 48);

SIZE(sp_light_rectangle, 32);
FIELD(sp_light_rectangle, page, 0);
FIELD(sp_light_rectangle, x, 4);
FIELD(sp_light_rectangle, y, 8);
FIELD(sp_light_rectangle, width, 12);
FIELD(sp_light_rectangle, height, 16);

SIZE(sp_shadow_masks, 56);
FIELD(sp_shadow_masks, texels, 0);
FIELD(sp_shadow_masks, set_indices, 8);
FIELD(sp_shadow_masks, channel_count, 16);
FIELD(sp_shadow_masks, index_size, 20);
FIELD(sp_shadow_masks, set_count, 24);
FIELD(sp_shadow_masks, has_tints, 28);

SIZE(sp_shadow_channel, 32);
FIELD(sp_shadow_channel, light, 0);
FIELD(sp_shadow_channel, doors, 4);
FIELD(sp_shadow_channel, tint, 16);

SIZE(sp_finish, 128);
FIELD(sp_finish, specular, 0);
FIELD(sp_finish, f0, 4);
FIELD(sp_finish, clearcoat, 16);
FIELD(sp_finish, clearcoat_roughness, 20);
FIELD(sp_finish, min_roughness, 24);
FIELD(sp_finish, flags, 28);

SIZE(sp_reflections, 112);
FIELD(sp_reflections, mips, 0);
FIELD(sp_reflections, mip_count, 64);
FIELD(sp_reflections, side, 68);
FIELD(sp_reflections, probe_count, 72);
FIELD(sp_reflections, probe_texel_count, 76);

SIZE(sp_reflection_probe, 80);
FIELD(sp_reflection_probe, position, 0);
FIELD(sp_reflection_probe, scale, 12);
FIELD(sp_reflection_probe, axis_x, 16);
FIELD(sp_reflection_probe, bias, 28);
FIELD(sp_reflection_probe, axis_y, 32);
FIELD(sp_reflection_probe, flags, 44);
FIELD(sp_reflection_probe, low, 48);
FIELD(sp_reflection_probe, high, 64);

SIZE(sp_reflection_set, 4);
FIELD(sp_reflection_set, probes, 0);

#endif
