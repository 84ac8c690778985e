/* The layout of packs, geometry, materials and nodes. */
#include "tests/golden/layout.h"

CONSTANT(SP_NONE, 0xFFFFFFFF);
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
CONSTANT(SP_GEOMETRY_BASE, 0);
CONSTANT(SP_GEOMETRY_LOD, 1);
CONSTANT(SP_GEOMETRY_SORTED, 2);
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
CONSTANT(SP_TRAIT_SHADOWLESS, 8192);
CONSTANT(SP_TRAIT_NO_REFLECTIONS, 16384);
CONSTANT(SP_TRAIT_NOT_REFLECTED, 32768);
CONSTANT(SP_INSTANCE_MIRRORED, 1);
CONSTANT(SP_INSTANCE_MOVABLE, 2);
CONSTANT(SP_INSTANCE_OFF, 4);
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
CONSTANT(SP_MAP_COUNT, 5);
CONSTANT(SP_MATERIAL_TWO_SIDED, 1);
CONSTANT(SP_MATERIAL_UNLIT, 2);
CONSTANT(SP_TEXTURE_REFERENCE, 0);
CONSTANT(SP_TEXTURE_RGBA8, 1);
CONSTANT(SP_TEXTURE_BC1, 2);
CONSTANT(SP_TEXTURE_BC3, 3);
CONSTANT(SP_TEXTURE_BC5, 4);
CONSTANT(SP_TEXTURE_SRGB, 1);
CONSTANT(SP_MAX_MIPS, 15);
CONSTANT(SP_NODE_GROUP, 0);
CONSTANT(SP_NODE_TRANSFORM, 1);
CONSTANT(SP_NODE_GEOMETRY, 2);
CONSTANT(SP_NODE_SWITCH, 3);
CONSTANT(SP_NODE_LOD, 4);
CONSTANT(SP_NODE_LIGHT, 5);
CONSTANT(SP_NODE_CAMERA, 6);
CONSTANT(SP_NODE_MOVABLE, 1);
CONSTANT(SP_NODE_MERGED, 2);
CONSTANT(SP_NODE_DOOR, 4);
CONSTANT(SP_NODE_BILLBOARD, 8);
CONSTANT(SP_NODE_BILLBOARD_AXIS, 16);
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
CONSTANT(SP_POSE_ON, 1);
CONSTANT(SP_POSE_ENABLED, 2);
CONSTANT(SP_POSE_OPEN, 4);
CONSTANT(SP_POSE_MOVED, 8);

#if HAS_64_BIT_POINTERS

SIZE(sp_vec3, 12);
FIELD(sp_vec3, x, 0);
FIELD(sp_vec3, y, 4);
FIELD(sp_vec3, z, 8);

SIZE(sp_box, 24);
FIELD(sp_box, low, 0);
FIELD(sp_box, high, 12);

SIZE(sp_transform, 48);
FIELD(sp_transform, m, 0);

SIZE(sp_placement_id, 8);
FIELD(sp_placement_id, index, 0);
FIELD(sp_placement_id, generation, 4);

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

SIZE(sp_quaternion, 16);
FIELD(sp_quaternion, w, 12);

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

#endif
