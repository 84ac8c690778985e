/* Each error gives the figure, the limit, and where to start cutting. */
#include "tools/scenec/pipeline/budget.h"

#include "tools/common/base/text.h"
#include "tools/pvsgen/vis.h"

uint64_t sp_drawn_triangle_count(const sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    uint64_t count = 0;
    for (uint32_t i = 0; i < SP_COUNT(&pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(&pack, INSTANCES)[i];
        const sp_disk_mesh *mesh = &SP_ARRAY(&pack, MESHES)[instance->mesh];
        for (uint32_t c = 0; sp_instance_is_shown(instance) && c < mesh->chunk_count; c++) {
            const sp_disk_chunk *chunk = &SP_ARRAY(&pack, CHUNKS)[mesh->first_chunk + c];
            for (uint32_t s = 0; s < chunk->span_count; s++) {
                const sp_disk_span *span = &SP_ARRAY(&pack, SPANS)[chunk->first_span + s];
                if (SP_ARRAY(&pack, TRAITS)[span->traits].flags & SP_DISK_TRAIT_DRAW)
                    count += span->triangle_count;
            }
        }
    }
    return count;
}

static sp_result check_size(sp_build *build, double megabytes, const sp_model *model)
{
    uint64_t size = sp_model_size(model);
    uint64_t largest = 0;
    if (megabytes == 0 || (double)size <= megabytes * 1e6)
        return SP_DONE;
    const char *name = "";
    for (size_t i = 0; i < model->sections.count; i++) {
        const sp_disk_section *entry = &model->sections.items[i].entry;
        if (entry->count * entry->stride > largest) {
            largest = entry->count * entry->stride;
            name = sp_section_name(entry->kind);
        }
    }
    return sp_fail(build, SP_BAD_INPUT, "over-budget",
                   "the pack takes %s, over budgets.pack_megabytes (%g); its largest section is "
                   "%s, at %s, and --report lists them all",
                   sp_text_size(&build->arena, size), megabytes, name,
                   sp_text_size(&build->arena, largest));
}

static sp_result check_triangles(sp_build *build, double limit, const sp_model *model)
{
    uint64_t count = limit == 0 ? 0 : sp_drawn_triangle_count(model);
    if ((double)count <= limit)
        return SP_DONE;
    return sp_fail(build, SP_BAD_INPUT, "over-budget",
                   "the scene draws %s triangles, over budgets.triangles (%.0f); simplify or skip "
                   "some",
                   sp_text_count(&build->arena, count), limit);
}

static sp_result check_visible(sp_build *build, double limit, const sp_model *model)
{
    if (limit == 0)
        return SP_DONE;
    double eye[3] = {0};
    uint64_t count = sp_vis_most_visible(build, model, eye);
    const char *where =
        sp_arena_format(&build->arena, "from near %.1f,%.1f,%.1f", eye[0], eye[1], eye[2]);
    const char *remedy = "look from there with sceneview --eye, and block a line of sight";
    if (count == 0) {
        count = sp_drawn_triangle_count(model);
        where = "from anywhere";
        remedy = "the pack has no PVS, so build it with visibility";
    }
    if ((double)count <= limit)
        return SP_DONE;
    return sp_fail(build, SP_BAD_INPUT, "over-budget",
                   "%s triangles may be visible %s, over budgets.visible_triangles (%.0f); %s",
                   sp_text_count(&build->arena, count), where, limit, remedy);
}

sp_result sp_budget_check(sp_build *build, const sp_budget_settings *budgets, const sp_model *model)
{
    bool over = check_size(build, budgets->pack_megabytes, model) != SP_DONE;
    over |= check_triangles(build, budgets->triangles, model) != SP_DONE;
    over |= check_visible(build, budgets->visible_triangles, model) != SP_DONE;
    return over ? SP_BAD_INPUT : SP_DONE;
}
