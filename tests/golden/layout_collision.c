/* The layout of collision, spatial queries and the character. */
#include "tests/golden/layout.h"

CONSTANT(SP_QUERY_SKIP_BACKS, 1);
CONSTANT(SP_QUERY_SKIP_FRONTS, 2);
CONSTANT(SP_QUERY_AS_DRAWN, 4);
CONSTANT(SP_QUERY_BRIEF, 8);
CONSTANT(SP_SHAPE_SPHERE, 0);
CONSTANT(SP_SHAPE_CAPSULE, 1);
CONSTANT(SP_SHAPE_BOX, 2);
CONSTANT(SP_VOLUME_NONE, 0);
CONSTANT(SP_VOLUME_SPHERE, 1);
CONSTANT(SP_VOLUME_BOX, 2);
CONSTANT(SP_VOLUME_ORIENTED_BOX, 3);
CONSTANT(SP_VOLUME_DOP, 4);
CONSTANT(SP_VOLUME_HULL, 5);
CONSTANT(SP_DOP_AXIS_COUNT, 13);
CONSTANT(SP_TOUCHING_NO, 0);
CONSTANT(SP_TOUCHING_YES, 1);
CONSTANT(SP_TOUCHING_PERHAPS, 2);
CONSTANT(SP_SOLIDS_APART, 0);
CONSTANT(SP_SOLIDS_OVERLAP, 1);
CONSTANT(SP_SOLIDS_A_IN_B, 2);
CONSTANT(SP_SOLIDS_B_IN_A, 3);
CONSTANT(SP_OBSTACLE, 0xFFFFFFFD);
CONSTANT(SP_TOUCH_GROUND, 1);
CONSTANT(SP_TOUCH_WALL, 2);
CONSTANT(SP_TOUCH_CEILING, 4);
CONSTANT(SP_TOUCH_CRUSH, 8);
CONSTANT(SP_MAX_TOUCHES, 8);
CONSTANT(SP_TRIGGER_ENTER, 1);
CONSTANT(SP_TRIGGER_STAY, 2);
CONSTANT(SP_TRIGGER_LEAVE, 4);

#if HAS_64_BIT_POINTERS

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

SIZE(sp_touch, 128);
FIELD(sp_touch, normal, 96);
FIELD(sp_touch, flags, 108);

SIZE(sp_character_report, 1088);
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

#endif
