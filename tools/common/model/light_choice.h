/* The light that a question or a view asks for: an hour, and factors for groups by name. */
#ifndef SP_COMMON_LIGHT_CHOICE_H
#define SP_COMMON_LIGHT_CHOICE_H

#include "scenepack/lighting.h"
#include "tools/common/base/os.h"

#include <cjson/cJSON.h>

#define SP_MAX_CHOSEN_FACTOR 1e6 /* as in light.groups */

typedef struct sp_named_factor {
    const char *name;
    float factor[3];
} sp_named_factor;

typedef SP_LIST(sp_named_factor) sp_named_factors;

typedef struct sp_light_choice {
    double hour;             /* NaN if none was given */
    sp_named_factors groups; /* these beat the hour, and a later one an earlier */
} sp_light_choice;

/* Adds a number, or three, as the factor of `name`. Gives NULL, or what is wrong. */
const char *sp_factor_from_json(sp_arena *arena, const char *name, const cJSON *json,
                                sp_named_factors *factors);

/* The same for each member of an object such as {"hall": 0.5, "signs": [1, 0, 0]}. */
const char *sp_factors_from_json(sp_arena *arena, const cJSON *json, sp_named_factors *factors);

/* These read a group of the pack, whose index must be in range, without measuring it. */
const char *sp_light_group_name(const sp_pack *pack, uint32_t group);
sp_vec3 sp_light_group_factor(const sp_pack *pack, uint32_t group);
bool sp_light_group_has_hours(const sp_pack *pack, uint32_t group);

/* What a choice may name. Start from zero, and add each pack. */
typedef struct sp_light_names {
    sp_names groups;
    bool has_hours;
} sp_light_names;

void sp_light_names_add(sp_arena *arena, const sp_pack *pack, sp_light_names *names);

/* NULL, or what the choice asks for that is not there, with a remedy. */
const char *sp_light_choice_problem(sp_arena *arena, const sp_light_choice *choice,
                                    const sp_light_names *names);

/* Sets every group of `lighting`, which was made from `compiled`. Those that the choice leaves open
 * are as compiled, and names that the pack lacks are passed over. */
void sp_light_choice_apply(const sp_light_choice *choice, const sp_pack *compiled,
                           sp_lighting *lighting);

#endif
