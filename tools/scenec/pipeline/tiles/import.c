/* Imports a world's inputs so that only one of them is in memory at a time. Each model is read
 * once, however often it is placed, and then lies in the spill as the importer sent it. */
#include "tools/scenec/import/import.h"
#include "tools/scenec/import/protocol.h"
#include "tools/scenec/import/worker.h"
#include "tools/scenec/pipeline/tiles/tiling.h"

typedef struct model_list {
    sp_string_map by_path;
    SP_LIST(sp_source) scenes;
} model_list;

static sp_result read_and_spill(sp_tiling *world, sp_build *reader, sp_process *importer,
                                const sp_input_settings *input, sp_source *scene)
{
    sp_import_reply reply = {0};
    SP_TRY(sp_import_in_worker(reader, importer, input, &world->settings->import, &reply.scene));
    sp_bytes bytes = sp_import_reply_write(&reader->arena, &reply);
    SP_TRY(sp_spill_move(reader, world->spill, &bytes));
    (void)sp_import_reply_read(bytes, &reply);
    *scene = reply.scene;
    return SP_DONE;
}

static sp_result read_model(sp_tiling *world, sp_process *importer, const sp_input_settings *input,
                            sp_source *scene)
{
    sp_build reader = sp_tiling_job_build(world, 1);
    reader.file = input->path;
    sp_result result = read_and_spill(world, &reader, importer, input, scene);
    sp_tiling_adopt(world, &reader);
    sp_record_input(world->build, input->path); /* a worker that died has not listed it */
    sp_build_free(&reader);
    return result;
}

#define COPY_LIST(arena, list)                                                                     \
    ((list).items = sp_arena_copy(arena, (list).items, (list).count, sizeof *(list).items))

/* Appending renumbers a scene in place, and keeps only its nodes' parts. */
static sp_source copy_to_append(sp_build *build, sp_source scene)
{
    COPY_LIST(&build->scratch, scene.nodes);
    COPY_LIST(&build->scratch, scene.meshes);
    COPY_LIST(&build->scratch, scene.materials);
    COPY_LIST(&build->scratch, scene.lights);
    COPY_LIST(&build->scratch, scene.cameras);
    for (size_t i = 0; i < scene.nodes.count; i++) {
        sp_source_node *node = &scene.nodes.items[i];
        node->parts =
            sp_arena_copy(&build->arena, node->parts, node->part_count, sizeof *node->parts);
    }
    return scene;
}

sp_result sp_tiling_import(sp_tiling *world, sp_process *importer)
{
    sp_build *build = world->build;
    model_list models = {0};
    for (size_t i = 0; i < world->settings->inputs.count; i++) {
        const sp_input_settings *input = &world->settings->inputs.items[i];
        sp_progress(build, "import", i, world->settings->inputs.count);
        uint32_t number = sp_string_map_get(&models.by_path, input->path);
        bool repeated = number < models.scenes.count;
        if (!repeated) {
            number = (uint32_t)models.scenes.count;
            SP_TRY(read_model(world, importer, input, SP_PUSH(&build->arena, models.scenes)));
            sp_string_map_set(&build->arena, &models.by_path, input->path, number);
        }
        sp_arena_mark mark = sp_arena_save(&build->scratch);
        sp_source scene = copy_to_append(build, models.scenes.items[number]);
        sp_import_append(build, input, &scene, repeated, world->source);
        sp_arena_rewind(&build->scratch, mark);
        if (!repeated)
            sp_spill_page_out(world->spill);
    }
    return SP_DONE;
}
