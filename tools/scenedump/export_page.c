/* Writes a static web page that shows a pack, and the pack's download beside it.
 *
 * The page is the viewer of bindings/web, which `make web` builds into this program. All that
 * differs between pages is the download's address, which is percent-encoded and so is never markup.
 */
#include "tools/scenedump/export_page.h"

#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"

#include <string.h>

/* make/web.mk generates it. It is "" in a build without the viewer. */
extern const unsigned char sp_viewer_page[];

#define PLACEHOLDER "@PACK@"
/* Within the first bytes of viewer/page.html. */
#define SIGNATURE "A page of Scenepack's viewer."

/* Any other file of that name is likely to be the front page of somebody's site. */
static sp_result check_page(sp_build *build, const char *path)
{
    char start[128] = {0};
    if (sp_os_file_facts(path).kind != SP_FILE_REGULAR || build->force ||
        sp_os_read_start(path, start, sizeof start - 1) == 0 || strstr(start, SIGNATURE))
        return SP_DONE;
    return sp_fail_on(build, path, SP_BAD_USAGE, "would-replace",
                      "this is a page that scenedump did not export, so it is left as it is; "
                      "choose another name for the output, or add --force to replace it");
}

static void add_percent_encoded(sp_arena *arena, sp_text *text, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._";
    for (; *name; name++)
        sp_text_format(arena, text, strchr(plain, *name) ? "%c" : "%%%02X", (unsigned char)*name);
}

sp_result sp_export_page(const sp_dump *dump, const char *path, const char **download)
{
    sp_build *build = dump->build;
    sp_arena *arena = &build->arena;
    const char *viewer = (const char *)sp_viewer_page;
    const char *placeholder = strstr(viewer, PLACEHOLDER);
    if (!placeholder)
        return sp_fail_on(build, path, SP_BAD_USAGE, "no-web-viewer",
                          "this scenedump was built without the web viewer, which needs npm; run "
                          "'make deps web' in Scenepack's sources, and install it again");
    SP_TRY(check_page(build, path));

    *download = sp_arena_format(arena, "%s.spkz", sp_path_without_extension(arena, path));
    sp_export_sizes sizes;
    if (!sp_is_same_file(sp_os_file_facts(*download), sp_os_file_facts(build->file)))
        SP_TRY(sp_export_pack(dump, *download, &sizes));

    sp_text page = {0};
    sp_text_add(arena, &page, viewer, (size_t)(placeholder - viewer));
    add_percent_encoded(arena, &page, sp_path_name(*download));
    const char *rest = placeholder + strlen(PLACEHOLDER);
    sp_text_add(arena, &page, rest, strlen(rest));
    return sp_write_output(build, path, SP_TYPE_OTHER, sp_text_bytes(&page));
}
