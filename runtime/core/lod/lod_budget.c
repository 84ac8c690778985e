/* A feedback controller that holds a budget by steering the error that selection accepts.
 *
 * The error is multiplied each frame by a power of the cost over the target, so the loop behaves
 * alike in any unit. It rises quickly and falls slowly. Levels are discrete, so a plain loop would
 * hunt between a mix that is too costly and one that is too cheap. This one stays above the error
 * that last overran for a while, twice as long each time that the same error overruns again, unless
 * a fall in cost shows that the scene has changed. */
#include "runtime/core/base/vec.h"
#include "scenepack/lod.h"

/* The entries of private_state. */
enum {
    BUDGET_ERROR,
    BUDGET_FLOOR,   /* just above the error that last overran */
    BUDGET_WAIT,    /* frames for which the floor still holds */
    BUDGET_BACKOFF, /* what the wait started from */
    BUDGET_LOAD     /* the highest cost over target since the error came down to the floor */
};

#define BUDGET_AIM 0.9f       /* of the target; between this and the target it rests */
#define BUDGET_MAX_RISE 1.25f /* in a frame */
#define BUDGET_MAX_FALL 0.98f
#define BUDGET_MARGIN 1.05f      /* of the floor over the error that overran */
#define BUDGET_SCENE_CHANGE 0.8f /* a fall in cost that lifts the floor */
#define BUDGET_MIN_WAIT 32.0f
#define BUDGET_MAX_WAIT 2048.0f

sp_lod_budget sp_lod_budget_defaults(void)
{
    return (sp_lod_budget){.min_error = 1, .max_error = 64};
}

static float budget_coarsen(float *state, float error, float load)
{
    float floor = error * BUDGET_MARGIN;
    bool again = fabsf(floor - state[BUDGET_FLOOR]) < floor - error;
    state[BUDGET_BACKOFF] =
        sp_clamp(again ? 2 * state[BUDGET_BACKOFF] : 0, BUDGET_MIN_WAIT, BUDGET_MAX_WAIT);
    state[BUDGET_WAIT] = state[BUDGET_BACKOFF];
    state[BUDGET_FLOOR] = floor;
    state[BUDGET_LOAD] = 0;
    return error * sp_min(sqrtf(load / BUDGET_AIM), BUDGET_MAX_RISE);
}

static float budget_refine(float *state, float error, float load)
{
    state[BUDGET_WAIT] = sp_max(state[BUDGET_WAIT] - 1, 0);
    if (error <= state[BUDGET_FLOOR]) {
        state[BUDGET_LOAD] = sp_max(load, state[BUDGET_LOAD]);
        if (load < state[BUDGET_LOAD] * BUDGET_SCENE_CHANGE)
            state[BUDGET_WAIT] = 0;
    }
    float finer = error * sp_max(sqrtf(sp_max(load, 0) / BUDGET_AIM), BUDGET_MAX_FALL);
    return state[BUDGET_WAIT] > 0 ? sp_max(finer, sp_min(state[BUDGET_FLOOR], error)) : finer;
}

float sp_lod_budget_update(sp_lod_budget *budget, float cost)
{
    float *state = budget->private_state;
    float min_error = sp_max(budget->min_error, FLT_EPSILON); /* a product cannot leave 0 */
    float max_error = sp_max(budget->max_error, min_error);
    float error = sp_clamp(state[BUDGET_ERROR], min_error, max_error);
    float load = budget->target > 0 ? cost / budget->target : 0;
    if (load > 1)
        error = budget_coarsen(state, error, load);
    else if (load < BUDGET_AIM)
        error = budget_refine(state, error, load);
    state[BUDGET_ERROR] = sp_clamp(error, min_error, max_error);
    return state[BUDGET_ERROR];
}
