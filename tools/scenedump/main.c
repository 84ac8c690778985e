/* scenedump: says what is in a pack, checks it, exports it and answers questions about it. */
#include "tools/common/base/text.h"
#include "tools/common/cli/command.h"
#include "tools/common/model/tile_files.h"
#include "tools/scenedump/export.h"
#include "tools/scenedump/export_page.h"

#include <inttypes.h>

static const sp_flag flags[] = {
    {"--json", 0, NULL, "print the facts as one JSON object"},
    {"--verify", 0, NULL, "check every checksum and index, and fail if one is wrong"},
    {"--query", 0, NULL, "answer the JSON questions on standard input, one a line"},
    {"--export", 0, "FILE",
     "write triangles (.obj), the scene (.glb), a download (.spkz), .spk, or a web page (.html)"},
    {"--partial", 0, NULL, "take a download that is cut short as the coarse pack that it holds"},
    {"--lod", 0, "N", "export each part at level N, or at its coarsest"},
    {"--progressive", 0, "FRACTION", "export each progressive mesh at this share of its triangles"},
    {"--flat", 0, NULL, "make the .glb unlit, with the light in its textures, for any viewer"},
    {"--exposure", 0, "FACTOR", "with --flat, multiply radiance by this; the default is to meter"},
    {"--megatexels", 0, "N", "with --flat, the most that the images may hold; the default is 32"},
    {"--for", 0, "godot|unreal", "add levels, collision and triggers to the .glb, for that engine"},
    {"--atlas", 0, "FILE", "write the lightmap's pages as a .png"},
    {"--diff", 0, NULL, "say how two packs differ; the status is 1 if they do"},
    SP_FLAG_JOBS,
    SP_FLAG_FORCE,
    SP_FLAG_QUIET,
};

static bool names_model(const char *path)
{
    return sp_text_ends_with(path, ".obj") || sp_text_ends_with(path, ".glb");
}

static bool names_pack(const char *path)
{
    return sp_text_ends_with(path, ".spk") || sp_text_ends_with(path, ".spkz");
}

static sp_result check_glb_flags(sp_command *command)
{
    const char *export = sp_command_value(command, "--export");
    bool flat = sp_command_has(command, "--flat");
    if ((flat || sp_command_has(command, "--for")) &&
        !(export && sp_text_ends_with(export, ".glb")))
        return sp_command_misuse(command,
                                 "--flat and --for need --export with a name that ends in .glb");
    if (!flat && (sp_command_has(command, "--exposure") || sp_command_has(command, "--megatexels")))
        return sp_command_misuse(command, "--exposure and --megatexels need --flat");
    return SP_DONE;
}

static bool names_page(const char *path)
{
    return sp_text_ends_with(path, ".html");
}

static sp_result check_flags(sp_command *command)
{
    static const char *const modes[] = {"--json", "--query", "--export", "--atlas", "--diff"};
    const char *chosen = NULL;
    for (size_t i = 0; i < SP_LENGTH(modes); i++) {
        if (chosen && sp_command_has(command, modes[i]))
            return sp_command_misuse(command, "%s and %s cannot be combined; run it once for each",
                                     chosen, modes[i]);
        if (sp_command_has(command, modes[i]))
            chosen = modes[i];
    }
    int detail_count = sp_command_has(command, "--lod") + sp_command_has(command, "--progressive");
    if (detail_count > (int)sp_command_has(command, "--export"))
        return sp_command_misuse(command,
                                 "give either --lod or --progressive, together with --export");
    const char *export = sp_command_value(command, "--export");
    if (export && !names_model(export) && !names_pack(export) && !names_page(export))
        return sp_command_misuse(
            command, "cannot export to '%s'; end the name in .obj, .glb, .spkz, .spk or .html",
            export);
    if (detail_count > 0 && export && !names_model(export))
        return sp_command_misuse(command,
                                 "a pack holds every level; export to .obj or .glb to pick one");
    const char *atlas = sp_command_value(command, "--atlas");
    if (atlas && !sp_text_ends_with(atlas, ".png"))
        return sp_command_misuse(command, "cannot write the atlas to '%s'; end the name in .png",
                                 atlas);
    if (sp_command_has(command, "--diff") && command->operands.count != 2)
        return sp_command_misuse(command, "--diff takes two packs");
    return check_glb_flags(command);
}

static sp_result open_dump(sp_command *command, const char *path, bool verify, sp_pack *pack,
                           sp_dump *dump)
{
    *dump = (sp_dump){.build = &command->build, .pack = pack, .out = stdout};
    SP_TRY(sp_command_has(command, "--partial")
               ? sp_read_pack(&command->build, path, true, pack)
               : sp_map_input(&command->build, path, verify, pack));
    command->build.file = path;
    return sp_dump_check(dump, sp_pack_get_info(pack, &dump->info));
}

static sp_result export_pack(sp_command *command, const sp_dump *dump, const char *path)
{
    sp_export_sizes sizes;
    SP_TRY(sp_export_pack(dump, path, &sizes));
    if (sp_text_ends_with(path, ".spkz"))
        sp_command_print(command, "%s: %" PRIu64 " bytes, %.1f%% of what it unpacks to", path,
                         sizes.written, 100.0 * (double)sizes.written / (double)sizes.packs);
    return SP_DONE;
}

static sp_result read_glb_options(sp_command *command, const sp_dump *dump, sp_glb_options *options)
{
    *options = (sp_glb_options){.engine = SP_ENGINE_ANY,
                                .flat = sp_command_has(command, "--flat"),
                                .quiet = command->quiet,
                                .megatexels = 32};
    SP_TRY(sp_command_choice(command, "--for", &options->engine));
    SP_TRY(sp_command_number(command, "--exposure", 0, 1e12, &options->exposure));
    SP_TRY(sp_command_number(command, "--megatexels", 0.01, 1024, &options->megatexels));
    if (options->flat && options->exposure == 0 && sp_tile_count(dump->pack) > 0)
        return sp_command_misuse(command, "give --exposure for a tiled world, so that its tiles "
                                          "match; sceneview shows the one that it meters");
    return SP_DONE;
}

static sp_result export_page(sp_command *command, const sp_dump *dump, const char *path)
{
    const char *download;
    SP_TRY(sp_export_page(dump, path, &download));
    sp_command_print(command, "%s: put it on any web server, with %s%s", path, download,
                     sp_tile_count(dump->pack) > 0 ? " and its folder of tiles" : "");
    return SP_DONE;
}

static sp_result export_scene(sp_command *command, sp_dump *dump)
{
    sp_export export = {.dump = dump, .path = sp_command_value(command, "--export")};
    SP_TRY(sp_command_integer(command, "--lod", 0, 255, &export.detail.level));
    SP_TRY(sp_command_number(command, "--progressive", 0, 1, &export.detail.fraction));
    SP_TRY(read_glb_options(command, dump, &export.glb));
    export.detail.progressive = sp_command_has(command, "--progressive");
    sp_result (*write)(const sp_export *) =
        sp_text_ends_with(export.path, ".obj") ? sp_export_obj : sp_export_glb;
    if (sp_tile_count(dump->pack) > 0)
        return sp_export_world(&export, write);
    if (export.detail.progressive && SP_COUNT(dump->pack, PROGRESSIVE_MESHES) == 0)
        return sp_fail(
            dump->build, SP_BAD_INPUT, "no-progressive",
            "the pack has no progressive meshes; build it with --set lod.progressive=true");
    sp_export_prepare(&export);
    return write(&export);
}

static sp_result write_atlas(const sp_export *export)
{
    return sp_export_atlas(export->dump, export->path);
}

static sp_result export_atlas(sp_command *command, sp_dump *dump)
{
    sp_export export = {.dump = dump, .path = sp_command_value(command, "--atlas")};
    return sp_tile_count(dump->pack) > 0 ? sp_export_world(&export, write_atlas)
                                         : write_atlas(&export);
}

static sp_result compare(sp_command *command, sp_dump *before)
{
    sp_pack pack;
    sp_dump after;
    SP_TRY(open_dump(command, command->operands.items[1], true, &pack, &after));
    bool differ = sp_dump_difference(before, &after);
    sp_pack_unmap(&pack);
    if (!differ)
        sp_command_print(command, "the packs are the same");
    return differ ? SP_BAD_INPUT : SP_DONE;
}

static sp_result act(sp_command *command, sp_dump *dump)
{
    if (sp_command_has(command, "--query"))
        return sp_dump_answer(dump, stdin);
    const char *export = sp_command_value(command, "--export");
    if (export && names_page(export))
        return export_page(command, dump, export);
    if (export)
        return names_pack(export) ? export_pack(command, dump, export)
                                  : export_scene(command, dump);
    if (sp_command_has(command, "--atlas"))
        return export_atlas(command, dump);
    if (sp_command_has(command, "--diff"))
        return compare(command, dump);
    if (sp_command_has(command, "--json")) {
        cJSON *facts = sp_dump_facts(dump);
        puts(sp_json_text(&dump->build->scratch, facts, true));
        cJSON_Delete(facts);
    } else if (sp_command_has(command, "--verify")) {
        SP_TRY(sp_visit_tiles(dump->build, dump->build->file, dump->pack, true, NULL, NULL));
        sp_command_print(command, "%s: sound", dump->build->file);
    } else {
        sp_dump_summary(dump);
    }
    return SP_DONE;
}

static sp_result run(sp_command *command)
{
    SP_TRY(check_flags(command));
    const char *path = NULL;
    if (sp_command_has(command, "--diff"))
        path = command->operands.items[0];
    else
        SP_TRY(sp_command_operand(command, "a pack", &path));

    /* Questions are answered as a game would answer them, without reading the whole pack. */
    bool verify = sp_command_has(command, "--verify") || !sp_command_has(command, "--query");
    sp_pack pack;
    sp_dump dump;
    SP_TRY(open_dump(command, path, verify, &pack, &dump));
    sp_result result = act(command, &dump);
    sp_pack_unmap(&pack);
    return result;
}

static const sp_program program = {
    .name = "scenedump",
    .summary = "inspect, check, export and question a pack",
    .usage = "scenedump PACK.spk [FLAG...]\n"
             "scenedump --diff OLD.spk NEW.spk\n",
    .examples = "scenedump level.spk                              # a summary\n"
                "scenedump level.spk --export coarse.obj --lod 2\n"
                "scenedump level.spk --export baked.glb           # with its lightmaps\n"
                "scenedump level.spk --export lit.glb --flat      # lit in any viewer\n"
                "scenedump level.spk --export level.spkz          # a small file to send\n"
                "scenedump level.spk --export site/index.html     # a page to share\n"
                "scenedump level.spk --query < questions.jsonl\n",
    .details =
        "Questions, where P is a point and V a vector, both [x, y, z]:\n"
        "  {\"op\":\"ray\",\"origin\":P,\"direction\":V}            optional \"max\"\n"
        "  {\"op\":\"closest\",\"point\":P}                       optional \"max\"\n"
        "  {\"op\":\"sweep\",\"a\":P,\"b\":P,\"radius\":R,\"move\":V}\n"
        "  {\"op\":\"walk\",\"position\":P,\"velocity\":V,\"ticks\":N,\"moving\":{\"Lift\":V}}\n"
        "  {\"op\":\"inside\",\"point\":P}\n"
        "  {\"op\":\"near\",\"point\":P,\"radius\":R}\n"
        "  {\"op\":\"pairs\",\"a\":NODE,\"b\":NODE}\n"
        "  {\"op\":\"light\",\"origin\":P,\"direction\":V}\n"
        "  {\"op\":\"probe\",\"point\":P,\"normal\":V}\n"
        "  {\"op\":\"shadow\",\"origin\":P,\"direction\":V}\n"
        "  {\"op\":\"visible\",\"eye\":P,\"cull\":\"pvs\"}            or \"portals\"\n"
        "Doors are open unless a question names them: \"closed\":[\"Door1\"]\n"
        "Light groups are as compiled, unless it has \"groups\":{\"hall\":0.5} or \"hour\":21\n"
        "Other packs may stand beside it: \"spawn\":[{\"pack\":\"a.spk\",\"position\":P}]\n",
    .flags = flags,
    .flag_count = SP_LENGTH(flags),
    .run = run,
};

int main(int argc, char **argv)
{
    return sp_command_main(&program, argc, argv);
}
