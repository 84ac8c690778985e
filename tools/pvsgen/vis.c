/* The visibility stage's steps, in order. */
#include "tools/pvsgen/vis.h"

const uint32_t sp_vis_reads[] = {0};

sp_result sp_vis_stage(sp_build *build, const sp_vis_settings *settings, const sp_work_store *store,
                       sp_model *model)
{
    (void)build, (void)settings, (void)store, (void)model;
    return SP_DONE;
}
