/* A k-d tree's median split (Bentley 1975), found by quickselect (Hoare 1961). Centres are ordered
 * by a coordinate and then by id, so the parts do not depend on ties or on the pivots. */
#include "tools/scenec/mesh/partition.h"

static bool comes_before(const sp_center *a, const sp_center *b, int axis)
{
    return a->xyz[axis] < b->xyz[axis] || (a->xyz[axis] == b->xyz[axis] && a->id < b->id);
}

/* Moves the centres that come before `pivot` to the front and counts them. It has no branch on the
 * comparison, which would be a coin toss. */
static size_t gather_before(sp_center *centers, size_t count, sp_center pivot, int axis)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        sp_center center = centers[i];
        centers[i] = centers[front];
        centers[front] = center;
        front += comes_before(&center, &pivot, axis);
    }
    return front;
}

/* Afterwards the first `rank` centres come before all the others. */
static void select_rank(sp_center *centers, size_t count, size_t rank, int axis)
{
    uint64_t random = count; /* a fixed sequence of pivots that no ordinary order defeats */
    while (rank > 0 && rank < count) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        size_t pivot = (size_t)((random >> 32) * count >> 32);
        size_t front = gather_before(centers, count, centers[pivot], axis);
        if (front >= rank) {
            count = front;
        } else {
            centers += front;
            count -= front;
            rank -= front;
        }
    }
}

/* Returns the size of the first part, which is neither none nor all. */
static size_t cut_run(sp_center_run run, sp_cut cut)
{
    sp_box box = sp_box_empty();
    for (size_t i = 0; i < run.count; i++)
        box = sp_box_add_point(box, sp_v3_load(run.centers[i].xyz));
    int axis = sp_v3_largest_axis(sp_box_extent(box));
    size_t front = cut == SP_CUT_MIDWAY
                       ? gather_before(run.centers, run.count, sp_center_of(box, 0), axis)
                       : 0;
    if (front > 0 && front < run.count)
        return front;
    select_rank(run.centers, run.count, run.count / 2, axis);
    return run.count / 2;
}

void sp_partition(sp_arena *arena, sp_center_run whole,
                  sp_cut (*decide)(const void *context, sp_center_run run), const void *context,
                  sp_center_runs *runs)
{
    sp_center_runs pending = {0};
    if (whole.count > 0)
        *SP_PUSH(arena, pending) = whole;
    while (pending.count > 0) {
        sp_center_run run = pending.items[--pending.count];
        sp_cut cut = run.count > 1 ? decide(context, run) : SP_CUT_NONE;
        if (cut == SP_CUT_NONE) {
            *SP_PUSH(arena, *runs) = run;
            continue;
        }
        size_t front = cut_run(run, cut);
        *SP_PUSH(arena, pending) = (sp_center_run){run.centers + front, run.count - front};
        *SP_PUSH(arena, pending) = (sp_center_run){run.centers, front};
    }
}
