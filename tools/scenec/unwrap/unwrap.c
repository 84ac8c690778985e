/* Lays out the lightmap. */
#include "tools/scenec/unwrap/unwrap.h"

sp_result sp_unwrap(sp_build *build, const sp_light_settings *settings, const sp_draft *draft,
                    sp_model *model)
{
    (void)build, (void)settings, (void)draft, (void)model;
    return SP_DONE;
}
