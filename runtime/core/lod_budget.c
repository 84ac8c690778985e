/* Holding a budget by steering the error that selection accepts.
 *
 * The error is multiplied each frame by a power of the cost over the target, so the loop behaves
 * alike in any unit. It rises quickly and falls slowly. Levels are discrete, so a plain loop would
 * hunt between a mix that is too dear and one that is too cheap; this one keeps above the last
 * error that overran until the cost shows that the scene has changed, or enough frames pass. */
#include "runtime/core/vec.h"

enum { BUDGET_ERROR, BUDGET_FLOOR, BUDGET_SETTLED_LOAD }; /* the entries of private_state */

#define BUDGET_AIM 0.9f           /* of the target; between this and the target it rests */
#define BUDGET_FASTEST_RISE 1.25f /* in a frame; one slow frame does little harm */
#define BUDGET_FASTEST_FALL 0.98f
#define BUDGET_FLOOR_MARGIN 1.02f  /* above the error that overran */
#define BUDGET_FLOOR_DECAY 0.9999f /* in a frame: it tries again after some seconds */
#define BUDGET_SCENE_CHANGE 0.8f   /* a fall in cost, at the floor, that lifts it */

sp_lod_budget sp_lod_budget_defaults(void)
{
    return (sp_lod_budget){.size = sizeof(sp_lod_budget), .least_error = 1, .most_error = 64};
}

float sp_lod_budget_update(sp_lod_budget *budget, float cost)
{
    float *state = budget->private_state;
    float least = sp_max(budget->least_error, FLT_EPSILON); /* a product cannot leave 0 */
    float most = sp_max(budget->most_error, least);
    float error = sp_clamp(state[BUDGET_ERROR], least, most);
    float load = budget->target > 0 ? cost / budget->target : 0;

    if (load > 1) {
        state[BUDGET_FLOOR] = error * BUDGET_FLOOR_MARGIN;
        state[BUDGET_SETTLED_LOAD] = 0;
        error *= sp_min(sqrtf(load / BUDGET_AIM), BUDGET_FASTEST_RISE);
    } else if (load < BUDGET_AIM) {
        state[BUDGET_FLOOR] *= BUDGET_FLOOR_DECAY;
        if (error <= state[BUDGET_FLOOR] * BUDGET_FLOOR_MARGIN) {
            state[BUDGET_SETTLED_LOAD] = sp_max(state[BUDGET_SETTLED_LOAD], load);
            if (load < state[BUDGET_SETTLED_LOAD] * BUDGET_SCENE_CHANGE)
                state[BUDGET_FLOOR] = 0;
        }
        float fall = sp_max(sqrtf(sp_max(load, 0) / BUDGET_AIM), BUDGET_FASTEST_FALL);
        error = sp_max(error * fall, sp_min(state[BUDGET_FLOOR], error));
    }
    state[BUDGET_ERROR] = sp_clamp(error, least, most);
    return state[BUDGET_ERROR];
}
