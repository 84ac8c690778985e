/* libFuzzer target: any bytes as a scene file, and as the argument of --set. Whatever is accepted
 * must be stored as a pack stores it, and read back the same. No file is opened. */
#include "tools/common/settings/scene_file.h"
#include "tools/scenec/rules/rules.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_round_trip(sp_build *build, const sp_settings *settings)
{
    const char *stored = sp_option_write(&build->arena, &sp_option_root, settings);
    sp_settings again;
    sp_settings_defaults(&build->arena, &again);
    sp_bytes bytes = {(uint8_t *)stored, strlen(stored)};
    require(sp_settings_read_text(build, "stored", bytes, false, &again) == SP_DONE);
    require(strcmp(stored, sp_option_write(&build->arena, &sp_option_root, &again)) == 0);
}

/* The text also serves as a name and as a custom property. */
static void apply_rules(sp_build *build, const sp_settings *settings, const char *text)
{
    sp_source_property property = {"layers", SP_DISK_PROPERTY_STRING, 0, text};
    sp_source_part part = sp_source_default_part(0);
    sp_source_node nodes[] = {
        {"Tür-door_LOD1.001", SP_NONE, .properties = &property, .property_count = 1},
        {sp_arena_format(&build->arena, "%.200s", text), 0, .parts = &part, .part_count = 1}};
    sp_source_material material = sp_source_default_material("sky_box");
    sp_source_mesh mesh = {0};
    sp_source source = {
        .nodes = {nodes, 2, 2}, .meshes = {&mesh, 1, 1}, .materials = {&material, 1, 1}};
    const char *explanation;
    require(sp_rules_explain(build, settings->rules.items, settings->rules.count, &source, "*",
                             &explanation) == SP_DONE);
    sp_rules_apply(build, settings->rules.items, settings->rules.count, &source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Not from an arena, so that the sanitiser sees a read past its end. */
    char *text = calloc(size + 1, 1);
    if (!text)
        return 0;
    memcpy(text, data, size);
    for (int as_flag = 0; as_flag < 2; as_flag++) {
        sp_build build = {.file = "scene.json"};
        sp_settings settings;
        sp_settings_defaults(&build.arena, &settings);
        sp_result result =
            as_flag ? sp_settings_assign(&build, "scenec", text, &settings)
                    : sp_settings_read_text(&build, "art/scene.json",
                                            (sp_bytes){(uint8_t *)text, size}, false, &settings);
        require((result == SP_DONE) == (build.messages.count == 0));
        if (result == SP_DONE) {
            sp_settings_check(&build, &settings);
            check_round_trip(&build, &settings);
            apply_rules(&build, &settings, text);
        }
        sp_build_free(&build);
    }
    free(text);
    return 0;
}
