/* What a compiled program has built into it: the values of the public constants, and the sizes and
 * offsets of the public structs. Lines are only ever added. */
#include "scenepack_download.h"
#include "scenepack_gl.h"

#include <assert.h>

#define CONSTANT(name, value) static_assert((name) == (value), #name " has changed")
#define SIZE(type, size) static_assert(sizeof(type) == (size), #type " has changed its size")
#define FIELD(type, field, offset)                                                                 \
    static_assert(offsetof(type, field) == (offset), #field " has moved")

CONSTANT(SP_NONE, 0xFFFFFFFF);
CONSTANT(SP_LIT_BY_PROBES, 0);
CONSTANT(SP_LIT_BY_TEXEL, 1);
CONSTANT(SP_LIT_BY_VERTEX, 2);
CONSTANT(SP_TRAIT_DRAW, 1);
CONSTANT(SP_TRAIT_COLLIDE, 2);
CONSTANT(SP_TRAIT_SHADOW, 4);
CONSTANT(SP_TRAIT_OCCLUDE, 8);
CONSTANT(SP_TRAIT_SKY, 16);
CONSTANT(SP_TRAIT_TWO_SIDED, 32);
CONSTANT(SP_TRAIT_CUT_OUT, 64);
CONSTANT(SP_TRAIT_BLENDED, 128);
CONSTANT(SP_TRAIT_LIGHTMAP, 256);
CONSTANT(SP_TRAIT_SIMPLIFY, 512);
CONSTANT(SP_TRAIT_CONVEX, 1024);
CONSTANT(SP_TRAIT_TRIGGER, 2048);
CONSTANT(SP_TRIGGER_ENTER, 1);
CONSTANT(SP_TRIGGER_STAY, 2);
CONSTANT(SP_TRIGGER_LEAVE, 4);
CONSTANT(SP_TOUCH_GROUND, 1);
CONSTANT(SP_TOUCH_WALL, 2);
CONSTANT(SP_TOUCH_CEILING, 4);
CONSTANT(SP_TOUCH_CRUSH, 8);
CONSTANT(SP_MAX_TOUCHES, 8);
CONSTANT(SP_OBSTACLE, 0xFFFFFFFD);
CONSTANT(SP_LIGHT_GRID_POINTS, 32);
CONSTANT(SP_TRAIT_SHADOWLESS, 8192);
CONSTANT(SP_INSTANCE_MIRRORED, 1);
CONSTANT(SP_INSTANCE_MOVABLE, 2);
CONSTANT(SP_INSTANCE_OFF, 4);
CONSTANT(SP_MAP_COUNT, 5);
CONSTANT(SP_MATERIAL_TWO_SIDED, 1);
CONSTANT(SP_MATERIAL_UNLIT, 2);
CONSTANT(SP_TEXTURE_SRGB, 1);
CONSTANT(SP_MAX_MIPS, 15);
CONSTANT(SP_MAX_LIGHT_GROUPS, 256);
CONSTANT(SP_NODE_MOVABLE, 1);
CONSTANT(SP_NODE_MERGED, 2);
CONSTANT(SP_NODE_DOOR, 4);
CONSTANT(SP_NODE_BILLBOARD, 8);
CONSTANT(SP_NODE_BILLBOARD_AXIS, 16);
CONSTANT(SP_POSE_ON, 1);
CONSTANT(SP_POSE_ENABLED, 2);
CONSTANT(SP_POSE_OPEN, 4);
CONSTANT(SP_POSE_MOVED, 8);
CONSTANT(SP_QUERY_SKIP_BACKS, 1);
CONSTANT(SP_QUERY_SKIP_FRONTS, 2);
CONSTANT(SP_QUERY_AS_DRAWN, 4);
CONSTANT(SP_QUERY_BRIEF, 8);
CONSTANT(SP_DOP_AXIS_COUNT, 13);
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
CONSTANT(SP_FOG_OWN_COLOR, 1);
CONSTANT(SP_FOG_LIT, 2);
CONSTANT(SP_FOG_STEPS, 32);
CONSTANT(SP_EMITTER_ADDITIVE, 1);
CONSTANT(SP_GL_PASS_SOLID, 1);
CONSTANT(SP_GL_PASS_SKY, 2);
CONSTANT(SP_GL_PASS_BLENDED, 4);
CONSTANT(SP_GL_PASS_ALL, 7);
CONSTANT(SP_GL_TONE_MAP, 1);
CONSTANT(SP_GL_ENCODE_SRGB, 2);
CONSTANT(SP_GL_REVERSED_DEPTH, 4);
CONSTANT(SP_GL_WIREFRAME, 8);
CONSTANT(SP_OK, 0);
CONSTANT(SP_ERR_ARGUMENT, 1);
CONSTANT(SP_ERR_IO, 2);
CONSTANT(SP_ERR_NOT_A_PACK, 3);
CONSTANT(SP_ERR_TEXT_MODE, 4);
CONSTANT(SP_ERR_TRUNCATED, 5);
CONSTANT(SP_ERR_CORRUPT, 6);
CONSTANT(SP_ERR_UNSUPPORTED, 7);
CONSTANT(SP_ERR_FULL, 8);
CONSTANT(SP_ERR_MISSING, 9);
CONSTANT(SP_ERR_GRAPHICS, 10);
CONSTANT(SP_ERR_WRONG_STATE, 11);
CONSTANT(SP_ERR_NOT_UPDATED, 12);
CONSTANT(SP_ERR_NOT_LOADED, 13);
CONSTANT(SP_ERR_WORLD_FULL, 14);
CONSTANT(SP_ERR_PLACEMENT, 15);
CONSTANT(SP_ERR_NODE, 16);
CONSTANT(SP_ERR_TRANSFORM, 17);
CONSTANT(SP_ERR_OPTIONS, 18);
CONSTANT(SP_ERR_RAY, 19);
CONSTANT(SP_ERR_MAX_DISTANCE, 20);
CONSTANT(SP_ERR_SHAPE, 21);
CONSTANT(SP_ERR_VIEW, 22);
CONSTANT(SP_ERR_MEMORY, 23);
CONSTANT(SP_MAX_PLACEMENTS, 0x800000);
CONSTANT(SP_WHOLE_PACK, 0xFFFFFFFD);
CONSTANT(SP_GEOMETRY_BASE, 0);
CONSTANT(SP_GEOMETRY_LOD, 1);
CONSTANT(SP_GEOMETRY_SORTED, 2);
CONSTANT(SP_ALPHA_OPAQUE, 0);
CONSTANT(SP_ALPHA_MASK, 1);
CONSTANT(SP_ALPHA_BLEND, 2);
CONSTANT(SP_WRAP_REPEAT, 0);
CONSTANT(SP_WRAP_CLAMP, 1);
CONSTANT(SP_WRAP_MIRROR, 2);
CONSTANT(SP_MAP_COLOR, 0);
CONSTANT(SP_MAP_NORMAL, 1);
CONSTANT(SP_MAP_METALLIC_ROUGHNESS, 2);
CONSTANT(SP_MAP_EMISSION, 3);
CONSTANT(SP_MAP_OCCLUSION, 4);
CONSTANT(SP_TEXTURE_REFERENCE, 0);
CONSTANT(SP_TEXTURE_RGBA8, 1);
CONSTANT(SP_TEXTURE_BC1, 2);
CONSTANT(SP_TEXTURE_BC3, 3);
CONSTANT(SP_TEXTURE_BC5, 4);
CONSTANT(SP_NODE_GROUP, 0);
CONSTANT(SP_NODE_TRANSFORM, 1);
CONSTANT(SP_NODE_GEOMETRY, 2);
CONSTANT(SP_NODE_SWITCH, 3);
CONSTANT(SP_NODE_LOD, 4);
CONSTANT(SP_NODE_LIGHT, 5);
CONSTANT(SP_NODE_CAMERA, 6);
CONSTANT(SP_PROPERTY_BOOLEAN, 0);
CONSTANT(SP_PROPERTY_NUMBER, 1);
CONSTANT(SP_PROPERTY_STRING, 2);
CONSTANT(SP_PROPERTY_JSON, 3);
CONSTANT(SP_LIGHT_POINT, 0);
CONSTANT(SP_LIGHT_SPOT, 1);
CONSTANT(SP_LIGHT_SUN, 2);
CONSTANT(SP_LIGHT_AREA, 3);
CONSTANT(SP_BAKE_ALL, 0);
CONSTANT(SP_BAKE_INDIRECT, 1);
CONSTANT(SP_BAKE_NONE, 2);
CONSTANT(SP_SHAPE_SPHERE, 0);
CONSTANT(SP_SHAPE_CAPSULE, 1);
CONSTANT(SP_SHAPE_BOX, 2);
CONSTANT(SP_VOLUME_NONE, 0);
CONSTANT(SP_VOLUME_SPHERE, 1);
CONSTANT(SP_VOLUME_BOX, 2);
CONSTANT(SP_VOLUME_ORIENTED_BOX, 3);
CONSTANT(SP_VOLUME_DOP, 4);
CONSTANT(SP_VOLUME_HULL, 5);
CONSTANT(SP_TOUCHING_NO, 0);
CONSTANT(SP_TOUCHING_YES, 1);
CONSTANT(SP_TOUCHING_PERHAPS, 2);
CONSTANT(SP_SOLIDS_APART, 0);
CONSTANT(SP_SOLIDS_OVERLAP, 1);
CONSTANT(SP_SOLIDS_A_IN_B, 2);
CONSTANT(SP_SOLIDS_B_IN_A, 3);
CONSTANT(SP_FOG_NONE, 0);
CONSTANT(SP_FOG_LINEAR, 1);
CONSTANT(SP_FOG_EXPONENTIAL, 2);
CONSTANT(SP_FOG_HEIGHT, 3);
CONSTANT(SP_FOG_TABLE, 4);
CONSTANT(SP_GL_LIT, 0);
CONSTANT(SP_GL_ALBEDO, 1);
CONSTANT(SP_GL_LIGHT, 2);
CONSTANT(SP_GL_DEPTH, 3);
CONSTANT(SP_GL_NORMALS, 4);
CONSTANT(SP_GL_TEXELS, 5);
CONSTANT(SP_GL_LEVELS, 6);
CONSTANT(SP_GL_OVERDRAW, 7);
CONSTANT(SP_GL_SPECULAR, 8);
CONSTANT(SP_TRAIT_NO_REFLECTIONS, 16384);
CONSTANT(SP_TRAIT_NOT_REFLECTED, 32768);
CONSTANT(SP_FINISH_GLOSSY, 1);
CONSTANT(SP_FINISH_GLASS, 2);
CONSTANT(SP_MAX_REFLECTION_PROBES, 192);
CONSTANT(SP_MAX_REFLECTION_LEVELS, 8);
CONSTANT(SP_REFLECTION_PROBE_PLACED, 1);
CONSTANT(SP_NO_REFLECTION_PROBE, 255);

/* With 64-bit pointers. */
#if UINTPTR_MAX == UINT64_MAX

SIZE(sp_vec3, 12);
FIELD(sp_vec3, x, 0);
FIELD(sp_vec3, y, 4);
FIELD(sp_vec3, z, 8);

SIZE(sp_box, 24);
FIELD(sp_box, low, 0);
FIELD(sp_box, high, 12);

SIZE(sp_transform, 48);
FIELD(sp_transform, m, 0);

SIZE(sp_pack, 3328);

SIZE(sp_fault, 32);
FIELD(sp_fault, what, 0);
FIELD(sp_fault, record, 8);
FIELD(sp_fault, section, 16);

SIZE(sp_pack_info, 176);
FIELD(sp_pack_info, origin, 0);
FIELD(sp_pack_info, size, 24);
FIELD(sp_pack_info, bounds, 32);
FIELD(sp_pack_info, version, 56);
FIELD(sp_pack_info, section_count, 60);
FIELD(sp_pack_info, node_count, 64);
FIELD(sp_pack_info, instance_count, 68);
FIELD(sp_pack_info, mesh_count, 72);
FIELD(sp_pack_info, chunk_count, 76);
FIELD(sp_pack_info, span_count, 80);
FIELD(sp_pack_info, cluster_count, 84);
FIELD(sp_pack_info, triangle_count, 88);
FIELD(sp_pack_info, material_count, 92);
FIELD(sp_pack_info, texture_count, 96);
FIELD(sp_pack_info, light_count, 100);
FIELD(sp_pack_info, camera_count, 104);

SIZE(sp_section, 48);
FIELD(sp_section, data, 0);
FIELD(sp_section, name, 8);
FIELD(sp_section, count, 16);
FIELD(sp_section, stride, 24);
FIELD(sp_section, kind, 28);

SIZE(sp_light_vertex, 16);
FIELD(sp_light_vertex, texel, 0);
FIELD(sp_light_vertex, back_shift, 8);
FIELD(sp_light_vertex, page, 12);
FIELD(sp_light_vertex, back_page, 13);
FIELD(sp_light_vertex, mode, 14);

SIZE(sp_geometry, 104);
FIELD(sp_geometry, indices, 0);
FIELD(sp_geometry, positions, 8);
FIELD(sp_geometry, normals, 16);
FIELD(sp_geometry, tangents, 24);
FIELD(sp_geometry, uvs, 32);
FIELD(sp_geometry, colors, 48);
FIELD(sp_geometry, light, 56);
FIELD(sp_geometry, triangle_count, 96);
FIELD(sp_geometry, vertex_count, 100);

SIZE(sp_traits, 32);
FIELD(sp_traits, surface, 0);
FIELD(sp_traits, material, 8);
FIELD(sp_traits, flags, 12);
FIELD(sp_traits, layers, 16);

SIZE(sp_instance, 112);
FIELD(sp_instance, transform, 0);
FIELD(sp_instance, bounds, 48);
FIELD(sp_instance, mesh, 72);
FIELD(sp_instance, node, 76);
FIELD(sp_instance, flags, 80);
FIELD(sp_instance, lod_level, 84);

SIZE(sp_mesh, 64);
FIELD(sp_mesh, bounds, 0);
FIELD(sp_mesh, first_chunk, 24);
FIELD(sp_mesh, chunk_count, 28);
FIELD(sp_mesh, first_triangle, 32);
FIELD(sp_mesh, triangle_count, 36);
FIELD(sp_mesh, traits, 40);

SIZE(sp_chunk, 64);
FIELD(sp_chunk, bounds, 0);
FIELD(sp_chunk, first_span, 24);
FIELD(sp_chunk, span_count, 28);
FIELD(sp_chunk, first_triangle, 32);
FIELD(sp_chunk, triangle_count, 36);
FIELD(sp_chunk, first_vertex, 40);
FIELD(sp_chunk, vertex_count, 44);

SIZE(sp_span, 64);
FIELD(sp_span, traits, 0);
FIELD(sp_span, first_cluster, 32);
FIELD(sp_span, cluster_count, 36);
FIELD(sp_span, first_triangle, 40);
FIELD(sp_span, triangle_count, 44);

SIZE(sp_cluster, 64);
FIELD(sp_cluster, bounds, 0);
FIELD(sp_cluster, cone_axis, 24);
FIELD(sp_cluster, cone_sine, 36);
FIELD(sp_cluster, first_triangle, 40);
FIELD(sp_cluster, triangle_count, 44);

SIZE(sp_map, 48);
FIELD(sp_map, texture, 0);
FIELD(sp_map, uv_set, 4);
FIELD(sp_map, wrap, 8);
FIELD(sp_map, nearest, 16);
FIELD(sp_map, transform, 20);

SIZE(sp_material, 368);
FIELD(sp_material, name, 0);
FIELD(sp_material, color, 8);
FIELD(sp_material, emission, 24);
FIELD(sp_material, alpha, 36);
FIELD(sp_material, alpha_cutoff, 40);
FIELD(sp_material, metallic, 44);
FIELD(sp_material, roughness, 48);
FIELD(sp_material, normal_scale, 52);
FIELD(sp_material, occlusion_strength, 56);
FIELD(sp_material, flags, 60);
FIELD(sp_material, maps, 64);

SIZE(sp_mip, 24);
FIELD(sp_mip, data, 0);
FIELD(sp_mip, size, 8);
FIELD(sp_mip, width, 16);
FIELD(sp_mip, height, 20);

SIZE(sp_texture, 408);
FIELD(sp_texture, name, 0);
FIELD(sp_texture, format, 8);
FIELD(sp_texture, flags, 12);
FIELD(sp_texture, width, 16);
FIELD(sp_texture, height, 20);
FIELD(sp_texture, mip_count, 24);
FIELD(sp_texture, mips, 48);

SIZE(sp_node, 160);
FIELD(sp_node, name, 0);
FIELD(sp_node, local, 8);
FIELD(sp_node, world, 56);
FIELD(sp_node, kind, 104);
FIELD(sp_node, flags, 108);
FIELD(sp_node, parent, 112);
FIELD(sp_node, first_child, 116);
FIELD(sp_node, next_sibling, 120);
FIELD(sp_node, instance, 124);
FIELD(sp_node, property_count, 128);

SIZE(sp_property, 40);
FIELD(sp_property, number, 0);
FIELD(sp_property, name, 8);
FIELD(sp_property, text, 16);
FIELD(sp_property, type, 24);

SIZE(sp_light, 120);
FIELD(sp_light, name, 0);
FIELD(sp_light, node, 8);
FIELD(sp_light, type, 12);
FIELD(sp_light, bake, 16);
FIELD(sp_light, position, 20);
FIELD(sp_light, direction, 32);
FIELD(sp_light, right, 44);
FIELD(sp_light, color, 56);
FIELD(sp_light, intensity, 68);
FIELD(sp_light, inner, 72);
FIELD(sp_light, outer, 76);
FIELD(sp_light, radius, 80);
FIELD(sp_light, size, 84);
FIELD(sp_light, range, 92);

SIZE(sp_camera, 96);
FIELD(sp_camera, name, 0);
FIELD(sp_camera, node, 8);
FIELD(sp_camera, position, 12);
FIELD(sp_camera, direction, 24);
FIELD(sp_camera, up, 36);
FIELD(sp_camera, fov, 48);
FIELD(sp_camera, height, 52);
FIELD(sp_camera, aspect, 56);
FIELD(sp_camera, near_distance, 60);
FIELD(sp_camera, far_distance, 64);

SIZE(sp_pose, 160);
FIELD(sp_pose, local, 0);
FIELD(sp_pose, world, 48);
FIELD(sp_pose, bounds, 96);
FIELD(sp_pose, flags, 120);
FIELD(sp_pose, child, 124);

SIZE(sp_hit, 96);
FIELD(sp_hit, distance, 0);
FIELD(sp_hit, triangle, 4);
FIELD(sp_hit, instance, 8);
FIELD(sp_hit, traits, 12);
FIELD(sp_hit, u, 16);
FIELD(sp_hit, v, 20);
FIELD(sp_hit, back, 24);
FIELD(sp_hit, node, 28);
FIELD(sp_hit, material, 32);
FIELD(sp_hit, layers, 36);
FIELD(sp_hit, surface, 40);
FIELD(sp_hit, position, 48);
FIELD(sp_hit, normal, 60);
FIELD(sp_hit, placement, 72);

SIZE(sp_query_options, 80);
FIELD(sp_query_options, size, 0);
FIELD(sp_query_options, flags, 4);
FIELD(sp_query_options, traits, 8);
FIELD(sp_query_options, skip_traits, 12);
FIELD(sp_query_options, layers, 16);
FIELD(sp_query_options, skip_instance, 20);
FIELD(sp_query_options, state, 24);
FIELD(sp_query_options, filter, 32);
FIELD(sp_query_options, filter_context, 40);
FIELD(sp_query_options, skip_placement, 48);

SIZE(sp_placement_id, 8);
FIELD(sp_placement_id, index, 0);
FIELD(sp_placement_id, generation, 4);

SIZE(sp_placement, 176);
FIELD(sp_placement, size, 0);
FIELD(sp_placement, node, 4);
FIELD(sp_placement, position, 8);
FIELD(sp_placement, transform, 32);
FIELD(sp_placement, pack, 80);
FIELD(sp_placement, state, 88);
FIELD(sp_placement, history, 96);
FIELD(sp_placement, user_data, 104);
FIELD(sp_placement, bounds, 112);
FIELD(sp_placement, traits, 136);

SIZE(sp_world_info, 104);
FIELD(sp_world_info, origin, 0);
FIELD(sp_world_info, bounds, 24);
FIELD(sp_world_info, capacity, 48);
FIELD(sp_world_info, placement_count, 52);
FIELD(sp_world_info, unloaded_count, 56);

SIZE(sp_ray, 32);
FIELD(sp_ray, origin, 0);
FIELD(sp_ray, direction, 12);
FIELD(sp_ray, max_distance, 24);
FIELD(sp_ray, min_distance, 28);

SIZE(sp_shape, 64);
FIELD(sp_shape, kind, 0);
FIELD(sp_shape, radius, 4);
FIELD(sp_shape, center, 8);
FIELD(sp_shape, half_axes, 20);

SIZE(sp_contact, 136);
FIELD(sp_contact, hit, 0);
FIELD(sp_contact, normal, 96);
FIELD(sp_contact, fraction, 108);
FIELD(sp_contact, depth, 112);

SIZE(sp_triangle, 80);
FIELD(sp_triangle, corners, 0);
FIELD(sp_triangle, triangle, 36);
FIELD(sp_triangle, instance, 40);
FIELD(sp_triangle, node, 44);
FIELD(sp_triangle, material, 48);
FIELD(sp_triangle, traits, 52);
FIELD(sp_triangle, layers, 56);
FIELD(sp_triangle, mirrored, 60);
FIELD(sp_triangle, placement, 64);
FIELD(sp_triangle, surface, 72);

SIZE(sp_light_grid, 416);
FIELD(sp_light_grid, point_count, 12);
FIELD(sp_light_grid, points, 32);

SIZE(sp_quaternion, 16);
FIELD(sp_quaternion, w, 12);

SIZE(sp_character_options, 64);
FIELD(sp_character_options, size, 0);
FIELD(sp_character_options, radius, 4);
FIELD(sp_character_options, height, 8);
FIELD(sp_character_options, step_height, 12);
FIELD(sp_character_options, max_slope, 16);
FIELD(sp_character_options, gravity, 20);
FIELD(sp_character_options, query, 24);
FIELD(sp_character_options, obstacles, 32);
FIELD(sp_character_options, obstacle_count, 40);
FIELD(sp_character_options, skip_obstacle, 44);

SIZE(sp_character, 160);
FIELD(sp_character, position, 0);
FIELD(sp_character, vertical_speed, 12);
FIELD(sp_character, grounded, 16);
FIELD(sp_character, ground_normal, 20);
FIELD(sp_character, ground, 32);
FIELD(sp_character, crushed, 17);
FIELD(sp_character, ground_velocity, 128);

SIZE(sp_touch, 112);
FIELD(sp_touch, normal, 96);
FIELD(sp_touch, flags, 108);

SIZE(sp_character_report, 960);
FIELD(sp_character_report, turned, 12);
FIELD(sp_character_report, flags, 16);
FIELD(sp_character_report, touch_count, 20);
FIELD(sp_character_report, culprit, 24);
FIELD(sp_character_report, touches, 64);

SIZE(sp_trigger_event, 32);
FIELD(sp_trigger_event, flags, 4);
FIELD(sp_trigger_event, fraction, 8);
FIELD(sp_trigger_event, placement, 12);

SIZE(sp_sensor, 32);
FIELD(sp_sensor, capacity, 8);
FIELD(sp_sensor, count, 12);

SIZE(sp_triangle_id, 8);
FIELD(sp_triangle_id, instance, 0);
FIELD(sp_triangle_id, triangle, 4);

SIZE(sp_octree_node, 48);
FIELD(sp_octree_node, bounds, 0);
FIELD(sp_octree_node, end, 24);
FIELD(sp_octree_node, entry_count, 28);

SIZE(sp_volumes, 288);
FIELD(sp_volumes, transform, 0);
FIELD(sp_volumes, center, 48);
FIELD(sp_volumes, radius, 60);
FIELD(sp_volumes, box, 64);
FIELD(sp_volumes, oriented_box, 88);
FIELD(sp_volumes, dop, 136);
FIELD(sp_volumes, hull_points, 240);
FIELD(sp_volumes, hull_point_count, 248);
FIELD(sp_volumes, is_solid, 252);

SIZE(sp_pair, 8);
FIELD(sp_pair, a, 0);
FIELD(sp_pair, b, 4);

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

CONSTANT(SP_MAX_SHADOW_CHANNELS, 4);
CONSTANT(SP_MAX_SHADOW_DOORS, 3);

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

SIZE(sp_terrain_light, 48);
FIELD(sp_terrain_light, nodes, 0);
FIELD(sp_terrain_light, node_count, 8);
FIELD(sp_terrain_light, columns, 12);
FIELD(sp_terrain_light, rows, 16);
FIELD(sp_terrain_light, depth, 20);
FIELD(sp_terrain_light, tile_count, 24);

SIZE(sp_terrain_patch, 32);
FIELD(sp_terrain_patch, column, 0);
FIELD(sp_terrain_patch, row, 4);
FIELD(sp_terrain_patch, level, 8);
FIELD(sp_terrain_patch, detail, 16);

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
FIELD(sp_fog_row, share, 4);

SIZE(sp_fog_volume, 96);
FIELD(sp_fog_volume, texels, 0);
FIELD(sp_fog_volume, size, 8);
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

SIZE(sp_finish, 128);
FIELD(sp_finish, specular, 0);
FIELD(sp_finish, f0, 4);
FIELD(sp_finish, clearcoat, 16);
FIELD(sp_finish, clearcoat_roughness, 20);
FIELD(sp_finish, min_roughness, 24);
FIELD(sp_finish, flags, 28);

SIZE(sp_reflections, 112);
FIELD(sp_reflections, levels, 0);
FIELD(sp_reflections, level_count, 64);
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

SIZE(sp_particle, 48);
FIELD(sp_particle, position, 0);
FIELD(sp_particle, size, 12);
FIELD(sp_particle, color, 16);
FIELD(sp_particle, angle, 32);
FIELD(sp_particle, age, 36);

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

CONSTANT(SP_DOWNLOAD_HEADER_SIZE, 64);
SIZE(sp_download_info, 64);
FIELD(sp_download_info, file_size, 0);
FIELD(sp_download_info, received_size, 8);
FIELD(sp_download_info, pack_size, 16);
FIELD(sp_download_info, preview_size, 24);
FIELD(sp_download_info, preview_count, 32);

CONSTANT(SP_TILE_WHOLE, 0);
CONSTANT(SP_TILE_STAND_IN, 1);
CONSTANT(SP_TILE_LIBRARY, 2);
SIZE(sp_tile, 160);
FIELD(sp_tile, origin, 0);
FIELD(sp_tile, size, 24);
FIELD(sp_tile, triangle_count, 32);
FIELD(sp_tile, bounds, 40);
FIELD(sp_tile, name, 64);
FIELD(sp_tile, kind, 104);
FIELD(sp_tile, level, 108);
FIELD(sp_tile, end, 112);
FIELD(sp_tile, error, 116);

SIZE(sp_stream_options, 80);
FIELD(sp_stream_options, size, 0);
FIELD(sp_stream_options, hysteresis, 4);
FIELD(sp_stream_options, budget, 8);
FIELD(sp_stream_options, eyes, 16);
FIELD(sp_stream_options, bodies, 24);
FIELD(sp_stream_options, eye_count, 32);
FIELD(sp_stream_options, body_count, 36);
FIELD(sp_stream_options, max_distance, 40);

SIZE(sp_stream_info, 64);
FIELD(sp_stream_info, attached_size, 0);
FIELD(sp_stream_info, needed_size, 8);
FIELD(sp_stream_info, attached_count, 16);
FIELD(sp_stream_info, missing_count, 20);
FIELD(sp_stream_info, drawn_tile_count, 24);
FIELD(sp_stream_info, drawn_stand_in_count, 28);
FIELD(sp_stream_info, over_budget, 32);

SIZE(sp_gl_options, 72);
FIELD(sp_gl_options, size, 0);
FIELD(sp_gl_options, mode, 4);
FIELD(sp_gl_options, passes, 8);
FIELD(sp_gl_options, flags, 12);
FIELD(sp_gl_options, exposure, 16);
FIELD(sp_gl_options, anisotropy, 20);
FIELD(sp_gl_options, fill, 24);
FIELD(sp_gl_options, seconds, 64);

SIZE(sp_gl_shadow_options, 64);
FIELD(sp_gl_shadow_options, size, 0);
FIELD(sp_gl_shadow_options, side, 4);
FIELD(sp_gl_shadow_options, lamps, 8);
FIELD(sp_gl_shadow_options, baked_lamps, 12);

SIZE(sp_gl_stats, 144);
FIELD(sp_gl_stats, culled, 0);
FIELD(sp_gl_stats, triangles, 96);
FIELD(sp_gl_stats, batches, 104);
FIELD(sp_gl_stats, draws, 108);
FIELD(sp_gl_stats, shadow_tiles, 112);
FIELD(sp_gl_stats, shadow_draws, 116);

#endif
