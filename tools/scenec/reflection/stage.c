/* The steps that make reflections. The layout comes before the bake and reads none of it, so moving
 * a lamp repeats only the capture. */
#include "tools/scenec/reflection/reflection.h"

#include "runtime/core/collide/query.h"
#include "scenepack/light.h"
#include "tools/common/model/world_matrices.h"

/* What both the layout and the capture read. */
#define SURFACE_READS                                                                              \
    SP_QUERY_READS, SP_SECTION_MATERIALS, SP_SECTION_MATERIAL_FINISHES, SP_SECTION_MESHES,         \
        SP_SECTION_CLUSTERS, SP_SECTION_TRIANGLES, SP_SECTION_CORNERS, SP_SECTION_POSITIONS,       \
        SP_SECTION_LIGHT_VERTICES, SP_SECTION_LIGHT_ATLAS, SP_SECTION_LIGHT_REGIONS,               \
        SP_SECTION_REFLECTIONS, SP_SECTION_REFLECTION_PROBES

/* What a lighting is made from. */
#define LAYER_READS                                                                                \
    SP_SECTION_LIGHT_DIRECTIONS, SP_SECTION_LIGHT_GROUPS, SP_SECTION_LIGHT_MEMBERS,                \
        SP_SECTION_SKY_LAYERS, SP_SECTION_SKY_LAYER_TEXELS, SP_SECTION_LIGHT_DOORS,                \
        SP_SECTION_LIGHT_LAYERS, SP_SECTION_LAYER_PATCHES, SP_SECTION_PATCH_ROWS,                  \
        SP_SECTION_LAYER_PROBES

static sp_result measure(const sp_stage_call *call)
{
    sp_measure_gloss(call->build, call->source, call->model);
    return SP_DONE;
}

/* ---- What was asked for ---- */

typedef SP_LIST(sp_disk_reflection_probe) probe_list;

static void add_placed(const sp_stage_call *call, const double position[3], probe_list *placed)
{
    sp_disk_reflection_probe *probe = SP_PUSH(&call->build->arena, *placed);
    for (int axis = 0; axis < 3; axis++)
        probe->position[axis] = (float)(position[axis] - call->model->origin[axis]);
}

static probe_list list_placed(const sp_stage_call *call)
{
    probe_list placed = {0};
    const sp_reflection_settings *settings = &call->settings->reflections;
    for (size_t i = 0; i < settings->probes.count; i++)
        add_placed(call, settings->probes.items[i].position, &placed);
    const sp_matrix *worlds = NULL;
    for (size_t i = 0; i < call->source->nodes.count; i++) {
        if (!call->source->nodes.items[i].rules.reflection_probe)
            continue;
        worlds = worlds ? worlds : sp_source_world_matrices(&call->build->arena, call->source);
        const double(*rows)[4] = worlds[i].m;
        add_placed(call, (double[]){rows[0][3], rows[1][3], rows[2][3]}, &placed);
    }
    return placed;
}

/* An empty REFLECTIONS record asks for probes, and REFLECTION_PROBES gets the artists' positions.
 */
static sp_result request(const sp_stage_call *call)
{
    static const sp_disk_reflections wanted = {0};
    if (!call->settings->light.enabled)
        return SP_DONE;
    probe_list placed = list_placed(call);
    if (placed.count > call->settings->reflections.max_probes)
        return sp_fail(
            call->build, SP_BAD_INPUT, "too-large",
            "%zu reflection probes are placed by hand, but reflections.max_probes is %u; "
            "place fewer, or raise that to at most %u",
            placed.count, call->settings->reflections.max_probes, SP_MAX_REFLECTION_PROBES);
    SP_PUT(call->build, call->model, REFLECTIONS, &wanted, 1);
    SP_PUT(call->build, call->model, REFLECTION_PROBES, placed.items, placed.count);
    return SP_DONE;
}

/* ---- The layout and the capture ---- */

static sp_result lay_out(const sp_stage_call *call)
{
    if (!sp_model_find(call->model, SP_SECTION_REFLECTIONS))
        return SP_DONE;
    SP_PUT(call->build, call->model, REFLECTIONS, NULL, 0);
    sp_place_probes(call);
    if (sp_model_find(call->model, SP_SECTION_REFLECTION_PROBES))
        sp_assign_probes(call);
    return SP_DONE;
}

/* A shard has no finished light, and leaves this step to the build that collects the shards. */
static sp_result capture(const sp_stage_call *call)
{
    sp_pack pack;
    sp_model_view(call->model, &pack);
    if (SP_COUNT(&pack, LIGHT_TEXELS) == 0 && sp_probe_count(&pack) == 0) {
        SP_PUT(call->build, call->model, REFLECTION_PROBES, NULL, 0);
        SP_PUT(call->build, call->model, REFLECTION_RUNS, NULL, 0);
    } else if (SP_COUNT(&pack, REFLECTION_PROBES) > 0) {
        sp_capture_probes(call);
    }
    return SP_DONE;
}

const sp_stage sp_stage_gloss = {
    .name = "gloss",
    .run = measure,
    .reads = (const uint32_t[]){SP_SECTION_MATERIALS, SP_SECTION_MATERIAL_FINISHES, 0},
    .writes = SP_DISK_STAGE_GEOMETRY,
    .reads_images = true,
};

const sp_stage sp_stage_probe_requests = {
    .name = "probe requests",
    .run = request,
    .writes = SP_DISK_STAGE_LIGHT,
    .settings = "reflections",
};

const sp_stage sp_stage_probe_layout = {
    .name = "probe layout",
    .run = lay_out,
    .reads = (const uint32_t[]){SURFACE_READS, 0},
    .writes = SP_DISK_STAGE_LIGHT,
    .settings = "reflections",
    .setting_keys = (const char *const[]){"everywhere", "max_probes", "max_megabytes", NULL},
    .is_sharded = true,
};

const sp_stage sp_stage_reflections = {
    .name = "reflections",
    .run = capture,
    .reads =
        (const uint32_t[]){
            SURFACE_READS, SP_SECTION_REFLECTION_RUNS, SP_SECTION_UVS0, SP_SECTION_UVS1,
            SP_SECTION_COLORS, SP_SECTION_LIGHTS, SP_SECTION_LIGHT_RANGES, SP_SECTION_LIGHT_PAGES,
            SP_SECTION_LIGHT_TEXELS, SP_SECTION_TERRAIN_LIGHT, SP_SECTION_TERRAIN_LIGHT_NODES,
            SP_SECTION_PACKED_PROBE_LATTICE, SP_SECTION_PACKED_PROBE_KEYS, SP_SECTION_PACKED_PROBES,
            SP_SECTION_SUBTREES, SP_SECTION_SKY, SP_SECTION_SKY_TEXELS, LAYER_READS, 0},
    .writes = SP_DISK_STAGE_LIGHT,
    .settings = "reflections",
    .reads_images = true,
};
