/* The layout of worlds and tiles. */
#include "tests/golden/layout.h"

CONSTANT(SP_MAX_PLACEMENTS, 0x800000);
CONSTANT(SP_WHOLE_PACK, 0xFFFFFFFD);
CONSTANT(SP_TILE_WHOLE, 0);
CONSTANT(SP_TILE_STAND_IN, 1);
CONSTANT(SP_TILE_LIBRARY, 2);

#if HAS_64_BIT_POINTERS

SIZE(sp_world_info, 104);
FIELD(sp_world_info, origin, 0);
FIELD(sp_world_info, bounds, 24);
FIELD(sp_world_info, capacity, 48);
FIELD(sp_world_info, placement_count, 52);
FIELD(sp_world_info, unloaded_count, 56);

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
FIELD(sp_tile, file_size, 120);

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

#endif
