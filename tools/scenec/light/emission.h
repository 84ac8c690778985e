/* Judges, before there is anything to trace against, whether emission lights a scene; and keeps it
 * visible where it does not. */
#ifndef SP_LIGHT_EMISSION_H
#define SP_LIGHT_EMISSION_H

#include "tools/common/model/source.h"

typedef enum sp_emission_role {
    SP_EMISSION_NONE,
    SP_EMISSION_DECORATES, /* signs, screens and indicators: by them alone the scene is black */
    SP_EMISSION_LIGHTS
} sp_emission_role;

/* The rules must have been applied to `source`. */
sp_emission_role sp_emission_judge(sp_build *build, const sp_source *source);

/* Artists who do not work in physical units take an emission of 1 for white, which daylight would
 * drown. If all of it is that faint, makes 1 into `white_nits`, with a note. */
void sp_emission_brighten(sp_build *build, sp_source *source, float white_nits);

#endif
