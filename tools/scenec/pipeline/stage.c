/* The pass that keeps the settings in the pack, for lodgen, pvsgen and scenedump. */
#include "tools/common/settings/option.h"
#include "tools/scenec/pipeline/pipeline.h"

#include <string.h>

static sp_result store(const sp_stage_call *call)
{
    const char *text = sp_option_write(&call->build->arena, &sp_option_root, call->settings);
    SP_PUT(call->build, call->model, SETTINGS, text, strlen(text) + 1);
    return SP_DONE;
}

const sp_stage sp_stage_settings = {
    .name = "settings",
    .run = store,
    .writes = SP_DISK_STAGE_GEOMETRY,
};
