/* Runs a bake. */
#include "tools/scenec/light/light.h"

const uint32_t sp_light_reads[] = {0};

sp_result sp_light_stage(sp_build *build, const sp_light_settings *settings,
                         const sp_source_texture *textures, const struct sp_work_store *store,
                         sp_model *model)
{
    (void)build, (void)settings, (void)textures, (void)store, (void)model;
    return SP_DONE;
}
