/* Decides what an output may replace, and writes it. Files are compared by device and inode, so a
 * link or another spelling of a path makes no difference. */
#include "tools/common/base/output.h"

#include "tools/common/base/text.h"

static bool was_read(const sp_build *build, sp_file_facts file)
{
    for (size_t i = 0; i < build->inputs.count; i++)
        if (sp_is_same_file(file, sp_os_file_facts(build->inputs.items[i].path)))
            return true;
    return false;
}

sp_result sp_check_output(sp_build *build, const char *path, sp_file_type type)
{
    static const char *const nouns[] = {[SP_TYPE_PACK] = "a pack",
                                        [SP_TYPE_DOWNLOAD] = "a download",
                                        [SP_TYPE_MODEL] = "a model that scenedump did not export",
                                        [SP_TYPE_MODEL_PART] = "a part of a model",
                                        [SP_TYPE_EXPORT] = "an exported model",
                                        [SP_TYPE_IMAGE] = "an image",
                                        [SP_TYPE_SCENE_FILE] = "a scene file",
                                        [SP_TYPE_BUILD_SCRIPT] = "a build script",
                                        [SP_TYPE_DEPFILE] = NULL};
    if (type == SP_TYPE_PACK && sp_text_ends_with(path, ".spkz"))
        return sp_fail_on(build, path, SP_BAD_USAGE, "not-a-download",
                          "this program writes packs; end the name in .spk, and then make the "
                          "download with scenedump --export");
    sp_file_facts facts = sp_os_file_facts(path);
    if (build->force || facts.kind != SP_FILE_REGULAR || facts.size == 0)
        return SP_DONE;
    sp_file_type found = sp_file_type_of(&build->arena, path);
    const char *what = found != type && found != SP_TYPE_OTHER ? nouns[found] : NULL;
    if (type == SP_TYPE_DEPFILE && found == SP_TYPE_OTHER)
        what = "not an earlier depfile";
    bool redoes_pack = type == SP_TYPE_PACK && found == SP_TYPE_PACK; /* as lodgen does in place */
    if (!redoes_pack && was_read(build, facts))
        what = "a file that this run reads";
    if (!what)
        return SP_DONE;
    return sp_fail_on(build, path, SP_BAD_USAGE, "would-replace",
                      "this is %s, so it is left as it is; choose another name for the output, or "
                      "add --force to replace it",
                      what);
}

sp_result sp_open_output(sp_build *build, const char *path, sp_file_type type, sp_output *output)
{
    SP_TRY(sp_check_output(build, path, type));
    const char *reason = sp_os_output_open(&build->arena, path, output);
    return reason ? sp_fail_output(build, path, reason) : SP_DONE;
}

sp_result sp_commit_output(sp_build *build, const char *path, sp_output *output)
{
    const char *reason = sp_os_output_commit(output);
    return reason ? sp_fail_output(build, path, reason) : SP_DONE;
}

sp_result sp_write_output(sp_build *build, const char *path, sp_file_type type, sp_bytes bytes)
{
    sp_output output;
    SP_TRY(sp_open_output(build, path, type, &output));
    if (bytes.size > 0)
        fwrite(bytes.data, 1, bytes.size, output.stream);
    return sp_commit_output(build, path, &output);
}

sp_result sp_fail_output(sp_build *build, const char *path, const char *reason)
{
    return sp_fail_on(build, path, SP_BAD_OUTPUT, "unwritable",
                      "cannot write it (%s); check the folder, its permissions and the free space",
                      reason);
}
