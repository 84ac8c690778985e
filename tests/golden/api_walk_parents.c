/* The part of the API walk for levels across chunks. It says nothing of a pack that has none. */
#include "tests/golden/api_walk.h"

void api_walk_parents(api_walk *t)
{
    for (uint32_t chunk = 0; chunk < api_walk_min(t->info.chunk_count, API_WALK_MAX_RECORDS);
         chunk++) {
        uint32_t parent = sp_lod_parent(t->pack, chunk);
        if (parent == SP_NONE)
            continue;
        uint32_t count = sp_lod_level_count(t->pack, 0, parent);
        EXACT(t, "parent", chunk, parent, sp_lod_parent(t->pack, parent) == SP_NONE, count);
        sp_lod_level level;
        sp_lod_span span;
        if (DID(t, sp_lod_level_get, t->pack, 0, parent, api_walk_index(t, count), &level))
            EXACT(t, "parent level", level.visible_error, level.triangle_count);
        if (DID(t, sp_lod_span_get, t->pack, 0, parent, count, 0, &span))
            EXACT(t, "parent span", span.first_triangle, span.triangle_count);

        sp_lod_view view = sp_lod_view_defaults();
        view.eye = api_walk_offset(t, 50);
        view.pixel_scale = 20;
        sp_lod_choice choice;
        if (DID(t, sp_lod_select, t->pack, &view, 0, parent, NULL, &choice))
            CLOSE(t, "parent choice", choice.draw_count, choice.draws[0].level);
    }
}
