/* The visibility stage's steps, in order. docs/visibility.md describes the method. */
#include "tools/pvsgen/vis.h"

#include "runtime/core/collide/query.h"
#include "runtime/core/vis/vis.h"
#include "tools/common/base/text.h"
#include "tools/pvsgen/graph.h"
#include "tools/pvsgen/occluders.h"

#define GAPS_PER_SPACING 8

const uint32_t sp_vis_reads[] = {
    SP_QUERY_READS,       SP_SECTION_MESHES,  SP_SECTION_CHUNKS,    SP_SECTION_CLUSTERS,
    SP_SECTION_TRIANGLES, SP_SECTION_CORNERS, SP_SECTION_POSITIONS, 0};

bool sp_cell_graph_make(sp_build *build, const sp_vis_settings *settings, sp_cell_graph *graph,
                        sp_model *model)
{
    float spacing = graph->lattice.grid.spacing;
    bool is_automatic = settings->smallest_hole == SP_AUTO;
    /* A smallest_hole that was set is the lattice's spacing, and the search goes further. */
    graph->gap = is_automatic ? sp_min(SP_DEFAULT_GAP, spacing / GAPS_PER_SPACING)
                              : spacing / GAPS_PER_SPACING;
    graph->smallest_hole = is_automatic ? graph->gap : spacing;

    sp_cell_graph_build(build, graph);
    sp_cell_graph_classify(build, settings, model, graph);
    if (!sp_cell_graph_find_gaps(build, model, graph))
        return false;
    sp_cell_graph_prune(graph);
    return sp_cell_graph_merge(build, graph, model);
}

static void warn_of_unused_volumes(sp_build *build, const sp_vis_settings *settings,
                                   const sp_model *model, sp_box bounds, sp_arena *scratch)
{
    sp_view_boxes volumes = sp_view_boxes_of(settings, model, scratch);
    for (size_t i = 0; i < volumes.count; i++)
        if (!sp_box_overlaps(volumes.items[i], bounds))
            sp_warn(build, "view-volume-outside",
                    "vis.view_volumes[%zu] does not touch the scene, so nothing is baked for it; "
                    "give its corners in metres, with Y up",
                    i);
}

/* False if this process is a shard. */
static bool make_cells(sp_build *build, const sp_vis_settings *settings, const sp_work_store *store,
                       const sp_vis_faces *faces, sp_arena *scratch, sp_model *model)
{
    bool is_automatic = settings->smallest_hole == SP_AUTO;
    sp_cell_graph graph = {.arena = scratch};
    sp_rims rims = sp_rims_find(faces, scratch);
    if (!sp_lattice_build(&rims, (float)settings->smallest_hole, scratch, &graph.lattice)) {
        (is_automatic ? sp_note : sp_warn)(
            build, "vis-too-wide",
            "vis: no cells or portals, as the scene is %.0f m across; check import.scale, or set a "
            "vis.smallest_hole of a few thousandths of that",
            sp_v3_largest(sp_box_extent(faces->bounds)));
        return true;
    }

    if (graph.lattice.is_partial && !is_automatic)
        sp_warn(build, "vis-budget",
                "vis.smallest_hole of %g m is too fine for the whole scene, so its plainest parts "
                "hide nothing; raise it, or leave it at auto",
                settings->smallest_hole);

    if (!sp_cell_graph_make(build, settings, &graph, model)) {
        sp_warn(
            build, "vis-tangled",
            "no cells or portals: the scene cuts space into too many components; give foliage and "
            "other clutter the rule \"occlude\": false, or raise vis.smallest_hole");
        return true;
    }
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_flat_graph flat = sp_cell_graph_flatten(&graph, scratch);
    if (!sp_cell_graph_bake_pvs(build, store, &graph, pack.private_features, &flat))
        return false;
    sp_cell_graph_store(build, &graph, &flat, &build->arena, model);
    sp_note(
        build, "vis",
        "vis: smallest_hole %g m%s, a lattice of %g m, %s cells, %s portals (%s at narrow gaps)",
        graph.smallest_hole, is_automatic ? " (auto)" : "", flat.grid.spacing,
        sp_text_count(scratch, flat.cell_count), sp_text_count(scratch, flat.portal_count),
        sp_text_count(scratch, graph.gap_count));
    return true;
}

sp_result sp_vis_stage(sp_build *build, const sp_vis_settings *settings, const sp_work_store *store,
                       sp_model *model)
{
    sp_arena scratch = {.policy = build->scratch.policy};
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_vis_faces faces;
    sp_vis_faces_gather(&pack, &scratch, &faces);
    faces.effort = (float)settings->effort;
    if (faces.blocker_count > 0 && faces.drawn_item_count > 0) {
        warn_of_unused_volumes(build, settings, model, faces.bounds, &scratch);
        if (make_cells(build, settings, store, &faces, &scratch, model) && settings->occluders > 0)
            sp_occluders_choose(build, settings, &faces, &scratch, model);
    }
    sp_arena_free(&scratch);
    return SP_DONE;
}

uint64_t sp_vis_most_visible(sp_build *build, const sp_model *model, double eye[3])
{
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_pvs_summary summary = sp_pvs_summarize(&pack, &build->scratch);
    for (int i = 0; i < 3; i++)
        eye[i] = model->origin[i] + sp_v3_axis(summary.worst_place, i);
    return summary.most;
}
