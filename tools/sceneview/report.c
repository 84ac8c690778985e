/* Builds each report as a cJSON object, and prints it at once so that a script can follow along. */
#include "tools/sceneview/report.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/json_out.h"
#include "tools/common/base/library_memory.h"
#include "tools/sceneview/shot.h"
#include "tools/sceneview/streaming.h"

static void print_and_delete(cJSON *object)
{
    sp_arena arena = sp_library_arena();
    puts(sp_json_text(&arena, object, false));
    fflush(stdout);
    sp_arena_free(&arena);
    cJSON_Delete(object);
}

void sp_report_picture(const sp_pack_set *set, const sp_frame *frame)
{
    const sp_gl_stats *stats = &frame->stats;
    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "triangles", (double)stats->triangles);
    cJSON_AddNumberToObject(report, "draws", stats->draws);
    cJSON_AddNumberToObject(report, "exposure", frame->linear ? 1 : frame->settings.exposure);
    cJSON *culled = cJSON_AddObjectToObject(report, "culled");
    cJSON_AddNumberToObject(culled, "frustum", (double)stats->culled.frustum);
    cJSON_AddNumberToObject(culled, "pvs", (double)stats->culled.pvs);
    cJSON_AddNumberToObject(culled, "portals", (double)stats->culled.portals);
    cJSON_AddNumberToObject(culled, "occlusion", (double)stats->culled.occlusion);
    cJSON_AddNumberToObject(culled, "cones", (double)stats->culled.cones);
    if (sp_pack_set_is_tiled(set)) {
        sp_stream_info tiles = sp_streaming_info(set);
        cJSON_AddNumberToObject(report, "tiles", tiles.drawn_tile_count);
        cJSON_AddNumberToObject(report, "stand_ins", tiles.drawn_stand_in_count);
        cJSON_AddNumberToObject(report, "loaded_bytes", (double)tiles.attached_size);
    }
    print_and_delete(report);
}

void sp_report_pick(const sp_pack_set *set, const sp_pack_set_hit *picked)
{
    cJSON *report = cJSON_CreateObject();
    if (!picked->pack) {
        cJSON_AddNullToObject(report, "node");
        print_and_delete(report);
        return;
    }
    const sp_pack *pack = picked->pack->pack;
    sp_json_add_name(report, "node", sp_loaded_pack_node_name(picked->pack, picked->hit.node));
    sp_material material;
    if (sp_material_get(pack, picked->hit.material, &material) == SP_OK)
        sp_json_add_name(report, "material", material.name);
    sp_json_add_name(report, "pack", picked->pack->path);
    sp_json_add_point(set->origin, report, "point", picked->hit.position);
    cJSON *properties = cJSON_AddObjectToObject(report, "properties");
    sp_json_add_properties(&set->build->scratch, pack, properties, picked->hit.node);
    print_and_delete(report);
}

void sp_report_view(const sp_pack_set *set, const sp_viewpoint *viewpoint, sp_area area,
                    const sp_render_settings *settings)
{
    sp_arena *arena = &set->build->scratch;
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "screenshot", "view.png");
    sp_json_add_point(set->origin, report, "eye", viewpoint->eye);
    sp_json_add_point(set->origin, report, "target", viewpoint->target);
    sp_json_add_vector(report, "up", viewpoint->up);
    cJSON_AddNumberToObject(report, "fov", round(viewpoint->fov * 1e3) / 1e3);
    cJSON_AddItemToObject(report, "size",
                          cJSON_CreateIntArray((int[]){area.width, area.height}, 2));
    cJSON_AddStringToObject(report, "mode", sp_choice_name(arena, SP_MODE_NAMES, settings->mode));
    cJSON_AddStringToObject(report, "cull",
                            sp_choice_name(arena, SP_CULLING_NAMES, settings->culling));
    cJSON_AddStringToObject(report, "overlay",
                            sp_choice_name(arena, SP_OVERLAY_NAMES, settings->overlay));
    cJSON_AddNumberToObject(report, "lod_error", settings->lod_error);
    if (settings->lod >= 0)
        cJSON_AddNumberToObject(report, "lod", settings->lod);
    if (settings->progressive >= 0)
        cJSON_AddNumberToObject(report, "progressive", settings->progressive);
    if (settings->terrain == SP_GL_TERRAIN_RAYS)
        cJSON_AddStringToObject(report, "terrain", "rays");
    if (settings->terrain_triangles > 0)
        cJSON_AddNumberToObject(report, "terrain_triangles", settings->terrain_triangles);

    if (sp_pack_set_is_animated(set))
        cJSON_AddNumberToObject(report, "time", round(settings->seconds * 1e3) / 1e3);

    if (!isnan(set->light.hour))
        cJSON_AddNumberToObject(report, "hour", set->light.hour);
    const sp_named_factors *factors = &set->light.groups;
    cJSON *groups = factors->count > 0 ? cJSON_AddObjectToObject(report, "groups") : NULL;
    for (size_t i = 0; i < factors->count; i++)
        sp_json_add_floats(groups, factors->items[i].name, factors->items[i].factor, 3);

    cJSON *closed = cJSON_AddArrayToObject(report, "closed");
    for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++)
        for (size_t i = 0; i < pack->doors.count; i++)
            if (!sp_loaded_pack_door_is_open(pack, pack->doors.items[i]))
                sp_json_add_name(closed, NULL,
                                 sp_loaded_pack_node_name(pack, pack->doors.items[i]));
    print_and_delete(report);
}
