/* The settings of one picture, from the command line or from a line of a --views file. */
#ifndef SP_SCENEVIEW_SHOT_H
#define SP_SCENEVIEW_SHOT_H

#include "tools/common/cli/command.h"
#include "tools/sceneview/render_settings.h"
#include "tools/sceneview/viewpoint.h"

/* Positions are the artist's. A number that is NaN was not given. */
typedef struct sp_shot {
    const char *screenshot; /* or NULL */
    const char *camera;     /* or NULL */
    sp_names closed;
    sp_light_choice light;
    const char *spawn;    /* as JSON, until it has been read */
    sp_spawn_list spawns; /* what that says */
    double eye[3], target[3], up[3];
    double suggested; /* which of the suggested views it starts from */
    double fov;
    double size[2];
    sp_render_settings settings;
} sp_shot;

/* The defaults, and what the flags say. */
sp_result sp_shot_from_flags(sp_command *command, sp_shot *shot);

/* Changes `shot` by the JSON object in `line`. Strings go into `arena`. */
sp_result sp_shot_from_json(sp_build *build, sp_arena *arena, const char *line, size_t line_number,
                            sp_shot *shot);

/* Makes the shot's light the set's. Fails if it names what no pack has. */
sp_result sp_shot_choose_light(sp_pack_set *set, const sp_shot *shot);

/* Where the shot looks from. Whatever it leaves open comes from its camera or the first view. */
sp_result sp_shot_viewpoint(sp_pack_set *set, const sp_shot *shot, sp_viewpoint *viewpoint);

/* One of the names in a list such as SP_MODE_NAMES. */
const char *sp_choice_name(sp_arena *arena, const char *names, uint32_t choice);

#endif
