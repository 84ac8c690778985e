/* The layout of culling, levels of detail, terrain and effects. */
#include "tests/golden/layout.h"

CONSTANT(SP_CULL_FRUSTUM, 1);
CONSTANT(SP_CULL_PVS, 2);
CONSTANT(SP_CULL_PORTALS, 4);
CONSTANT(SP_CULL_OCCLUSION, 8);
CONSTANT(SP_CULL_CONES, 16);
CONSTANT(SP_CULL_ALL, 31);
CONSTANT(SP_MAX_CLIP_PLANES, 8);
CONSTANT(SP_TERRAIN, 0xFFFFFFFE);
CONSTANT(SP_TERRAIN_PATCH_CELLS, 16);
CONSTANT(SP_TERRAIN_LIGHT_CELLS, 16);
CONSTANT(SP_TERRAIN_LIGHT_TILE, 0x80000000);
CONSTANT(SP_TERRAIN_LIGHT_TEXEL_BITS, 12);
CONSTANT(SP_FOG_NONE, 0);
CONSTANT(SP_FOG_LINEAR, 1);
CONSTANT(SP_FOG_EXPONENTIAL, 2);
CONSTANT(SP_FOG_HEIGHT, 3);
CONSTANT(SP_FOG_TABLE, 4);
CONSTANT(SP_FOG_OWN_COLOR, 1);
CONSTANT(SP_MAX_FOG_ROWS, 64);
CONSTANT(SP_FOG_LIT, 2);
CONSTANT(SP_FOG_STEPS, 32);
CONSTANT(SP_MAX_FOG_VOLUMES, 32);
CONSTANT(SP_EMITTER_ADDITIVE, 1);

#if HAS_64_BIT_POINTERS

SIZE(sp_lod_level, 32);
FIELD(sp_lod_level, surface_error, 0);
FIELD(sp_lod_level, visible_error, 4);
FIELD(sp_lod_level, triangle_count, 8);
FIELD(sp_lod_level, span_count, 12);

SIZE(sp_lod_span, 64);
FIELD(sp_lod_span, traits, 0);
FIELD(sp_lod_span, geometry, 32);
FIELD(sp_lod_span, first_triangle, 36);
FIELD(sp_lod_span, triangle_count, 40);

SIZE(sp_lod_view, 88);
FIELD(sp_lod_view, size, 0);
FIELD(sp_lod_view, eye, 4);
FIELD(sp_lod_view, pixel_scale, 16);
FIELD(sp_lod_view, orthographic, 20);
FIELD(sp_lod_view, pixel_error, 24);
FIELD(sp_lod_view, hysteresis, 28);
FIELD(sp_lod_view, fade_seconds, 32);
FIELD(sp_lod_view, hide_pixels, 36);
FIELD(sp_lod_view, show_pixels, 40);
FIELD(sp_lod_view, forced_level, 44);
FIELD(sp_lod_view, history, 48);

SIZE(sp_lod_draw, 8);
FIELD(sp_lod_draw, level, 0);
FIELD(sp_lod_draw, fade, 4);

SIZE(sp_lod_choice, 48);
FIELD(sp_lod_choice, draw_count, 0);
FIELD(sp_lod_choice, allowed_error, 4);
FIELD(sp_lod_choice, draws, 8);

SIZE(sp_lod_budget, 64);
FIELD(sp_lod_budget, target, 0);
FIELD(sp_lod_budget, min_error, 4);
FIELD(sp_lod_budget, max_error, 8);

SIZE(sp_progressive_info, 64);
FIELD(sp_progressive_info, indices, 0);
FIELD(sp_progressive_info, error, 8);
FIELD(sp_progressive_info, triangle_count, 12);
FIELD(sp_progressive_info, min_triangles, 16);
FIELD(sp_progressive_info, max_triangles, 20);
FIELD(sp_progressive_info, span_count, 24);
FIELD(sp_progressive_info, first_vertex, 28);
FIELD(sp_progressive_info, vertex_count, 32);
FIELD(sp_progressive_info, first_changed, 36);
FIELD(sp_progressive_info, changed_count, 40);
FIELD(sp_progressive_info, split_count, 44);

SIZE(sp_view, 96);
FIELD(sp_view, eye, 0);
FIELD(sp_view, forward, 12);
FIELD(sp_view, up, 24);
FIELD(sp_view, left, 36);
FIELD(sp_view, right, 40);
FIELD(sp_view, bottom, 44);
FIELD(sp_view, top, 48);
FIELD(sp_view, near_distance, 52);
FIELD(sp_view, far_distance, 56);
FIELD(sp_view, pixel_height, 60);
FIELD(sp_view, orthographic, 64);

SIZE(sp_plane, 16);
FIELD(sp_plane, normal, 0);
FIELD(sp_plane, offset, 12);

SIZE(sp_cull_options, 184);
FIELD(sp_cull_options, size, 0);
FIELD(sp_cull_options, methods, 4);
FIELD(sp_cull_options, traits, 8);
FIELD(sp_cull_options, clip_plane_count, 12);
FIELD(sp_cull_options, clip_planes, 16);
FIELD(sp_cull_options, lod, 144);
FIELD(sp_cull_options, terrain_triangles, 152);

SIZE(sp_draw_range, 8);
FIELD(sp_draw_range, first_triangle, 0);
FIELD(sp_draw_range, triangle_count, 4);

SIZE(sp_draw_instance, 64);
FIELD(sp_draw_instance, transform, 0);
FIELD(sp_draw_instance, instance, 48);
FIELD(sp_draw_instance, fade, 52);
FIELD(sp_draw_instance, placement, 56);

SIZE(sp_batch, 48);
FIELD(sp_batch, geometry, 0);
FIELD(sp_batch, material, 4);
FIELD(sp_batch, traits, 8);
FIELD(sp_batch, mirrored, 12);
FIELD(sp_batch, level, 16);
FIELD(sp_batch, first_range, 20);
FIELD(sp_batch, range_count, 24);
FIELD(sp_batch, first_instance, 28);
FIELD(sp_batch, instance_count, 32);

SIZE(sp_cull_counts, 96);
FIELD(sp_cull_counts, frustum, 0);
FIELD(sp_cull_counts, pvs, 8);
FIELD(sp_cull_counts, portals, 16);
FIELD(sp_cull_counts, occlusion, 24);
FIELD(sp_cull_counts, cones, 32);
FIELD(sp_cull_counts, tiny, 40);
FIELD(sp_cull_counts, kept, 48);
FIELD(sp_cull_counts, drawn, 56);

SIZE(sp_draw_list, 168);
FIELD(sp_draw_list, batches, 0);
FIELD(sp_draw_list, ranges, 8);
FIELD(sp_draw_list, instances, 16);
FIELD(sp_draw_list, batch_capacity, 24);
FIELD(sp_draw_list, range_capacity, 28);
FIELD(sp_draw_list, instance_capacity, 32);
FIELD(sp_draw_list, batch_count, 36);
FIELD(sp_draw_list, range_count, 40);
FIELD(sp_draw_list, instance_count, 44);
FIELD(sp_draw_list, first_blended, 48);
FIELD(sp_draw_list, counts, 72);

SIZE(sp_vis_info, 64);
FIELD(sp_vis_info, bounds, 0);
FIELD(sp_vis_info, smallest_hole, 24);
FIELD(sp_vis_info, cell_count, 28);
FIELD(sp_vis_info, portal_count, 32);
FIELD(sp_vis_info, zone_count, 36);
FIELD(sp_vis_info, occluder_count, 40);

SIZE(sp_cell, 64);
FIELD(sp_cell, bounds, 0);
FIELD(sp_cell, first_portal, 24);
FIELD(sp_cell, portal_count, 28);
FIELD(sp_cell, zone, 32);
FIELD(sp_cell, has_pvs, 36);

SIZE(sp_portal, 48);
FIELD(sp_portal, bounds, 0);
FIELD(sp_portal, cell, 24);
FIELD(sp_portal, door, 28);

SIZE(sp_terrain, 136);
FIELD(sp_terrain, heights, 0);
FIELD(sp_terrain, columns, 8);
FIELD(sp_terrain, rows, 12);
FIELD(sp_terrain, corner, 16);
FIELD(sp_terrain, scale, 28);
FIELD(sp_terrain, bounds, 40);
FIELD(sp_terrain, traits, 64);
FIELD(sp_terrain, node, 96);
FIELD(sp_terrain, level_count, 100);

SIZE(sp_terrain_patch, 32);
FIELD(sp_terrain_patch, column, 0);
FIELD(sp_terrain_patch, row, 4);
FIELD(sp_terrain_patch, level, 8);
FIELD(sp_terrain_patch, detail, 16);

SIZE(sp_terrain_light, 48);
FIELD(sp_terrain_light, nodes, 0);
FIELD(sp_terrain_light, node_count, 8);
FIELD(sp_terrain_light, columns, 12);
FIELD(sp_terrain_light, rows, 16);
FIELD(sp_terrain_light, depth, 20);
FIELD(sp_terrain_light, tile_count, 24);

SIZE(sp_atmosphere, 80);
FIELD(sp_atmosphere, fog, 0);
FIELD(sp_atmosphere, flags, 4);
FIELD(sp_atmosphere, color, 8);
FIELD(sp_atmosphere, start, 20);
FIELD(sp_atmosphere, end, 24);
FIELD(sp_atmosphere, density, 28);
FIELD(sp_atmosphere, height, 32);
FIELD(sp_atmosphere, falloff, 36);
FIELD(sp_atmosphere, sky_rotation, 40);

SIZE(sp_fog_row, 8);
FIELD(sp_fog_row, distance, 0);
FIELD(sp_fog_row, transmittance, 4);

SIZE(sp_fog_volume, 96);
FIELD(sp_fog_volume, texels, 0);
FIELD(sp_fog_volume, counts, 8);
FIELD(sp_fog_volume, bounds, 20);
FIELD(sp_fog_volume, density, 44);
FIELD(sp_fog_volume, flags, 48);
FIELD(sp_fog_volume, color, 52);

SIZE(sp_emitter, 96);
FIELD(sp_emitter, bounds, 0);
FIELD(sp_emitter, position, 24);
FIELD(sp_emitter, node, 36);
FIELD(sp_emitter, texture, 40);
FIELD(sp_emitter, flags, 44);
FIELD(sp_emitter, max_particles, 48);

SIZE(sp_particle, 48);
FIELD(sp_particle, position, 0);
FIELD(sp_particle, size, 12);
FIELD(sp_particle, color, 16);
FIELD(sp_particle, angle, 32);
FIELD(sp_particle, age, 36);

#endif
