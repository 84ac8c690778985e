/* Collects the lights and the sky. */
#include "tools/scenec/light/light.h"

sp_result sp_light_gather(sp_build *build, const sp_light_settings *settings, sp_source *source,
                          sp_model *model)
{
    (void)build, (void)settings, (void)source, (void)model;
    return SP_DONE;
}
