/* The LOD stage. */
#include "tools/lodgen/lod.h"

const uint32_t sp_lod_reads[] = {0};

sp_result sp_lod_stage(sp_build *build, const sp_lod_settings *settings, sp_model *model)
{
    (void)build;
    (void)settings;
    (void)model;
    return SP_DONE;
}
