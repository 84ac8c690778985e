/* The summary and --json, put together from the topics, and the helpers that topics write with. */
#include "tools/scenedump/dump.h"

#include "runtime/core/base/vec.h"
#include "tools/scenedump/question_tiles.h"

const sp_topic *const sp_topics[] = {
    &sp_topic_scene,   &sp_topic_tiles,
    &sp_topic_collide, &sp_topic_character,
    &sp_topic_spatial, &sp_topic_terrain,
    &sp_topic_light,   &sp_topic_groups,
    &sp_topic_shadows, &sp_topic_reflections,
    &sp_topic_lod,     &sp_topic_vis,
    &sp_topic_effects, NULL,
};

uint64_t sp_dump_drawn_terrain(const sp_pack *pack, sp_terrain *terrain)
{
    if (sp_terrain_get(pack, terrain) != SP_OK || !(terrain->traits.flags & SP_TRAIT_DRAW))
        return 0;
    return 2 * (uint64_t)(terrain->columns - 1) * (terrain->rows - 1);
}

void sp_dump_line(sp_dump *dump, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sp_arena_vformat(&dump->build->scratch, format, arguments);
    va_end(arguments);
    fprintf(dump->out, "%-14s %s\n", label, sp_text_printable(&dump->build->scratch, text));
}

void sp_dump_bounds(sp_dump *dump, sp_box box)
{
    const double *origin = dump->info.origin;
    sp_vec3 extent = sp_box_extent(box);
    sp_vec3 center = sp_box_center(box);
    if (!sp_box_is_empty(box))
        sp_dump_line(dump, "bounds", "%.4g x %.4g x %.4g m around (%.2f, %.2f, %.2f)",
                     (double)extent.x, (double)extent.y, (double)extent.z, origin[0] + center.x,
                     origin[1] + center.y, origin[2] + center.z);
}

const char *sp_dump_size(sp_dump *dump, uint64_t size)
{
    return sp_text_size(&dump->build->scratch, size);
}

sp_result sp_dump_check(sp_dump *dump, sp_status status)
{
    if (status == SP_OK)
        return SP_DONE;
    if (status == SP_ERR_NOT_LOADED && sp_question_tiles_are_missing(dump))
        return SP_CANCELLED;
    if (status == SP_ERR_CORRUPT)
        return sp_fail(dump->build, SP_BAD_INPUT, "damaged-pack",
                       "the pack is damaged; --verify says where");
    return sp_question_fail(dump, "%s", sp_status_text(status));
}

void sp_dump_summary(sp_dump *dump)
{
    bool is_index =
        sp_tile_count(dump->pack) > 0; /* whose tiles hold what these topics are about */
    for (const sp_topic *const *topic = sp_topics; *topic; topic++)
        if ((*topic)->summarize && !(is_index && (*topic)->questions))
            (*topic)->summarize(dump);

    fprintf(dump->out, "\n%4s  %-24s %12s %7s %10s %6s\n", "kind", "section", "records", "stride",
            "size", "share");
    sp_section section;
    for (uint32_t i = 0; sp_section_get(dump->pack, i, &section) == SP_OK; i++) {
        uint64_t size = section.count * section.stride;
        fprintf(dump->out, "%4u  %-24s %12s %7u %10s %5.1f%%\n", section.kind,
                section.name ? section.name : "(unknown)",
                sp_text_count(&dump->build->scratch, section.count), section.stride,
                sp_dump_size(dump, size), 100 * (double)size / (double)dump->info.size);
    }
}

cJSON *sp_dump_facts(sp_dump *dump)
{
    cJSON *facts = cJSON_CreateObject();
    for (const sp_topic *const *topic = sp_topics; *topic; topic++)
        if ((*topic)->describe)
            (*topic)->describe(dump, facts);
    return facts;
}
