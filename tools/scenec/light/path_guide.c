/* Path guiding with a piecewise constant pdf over the hemisphere (Jensen 1995).
 *
 * Indoors most light comes from a few small places: a window, a patch of sun, the wall by a lamp.
 * Neighbouring texels see them in nearly the same directions, so each is guided by what the last
 * few found. The pdf is uniform, plus whatever stands well above the mean. It is nowhere 0, so a
 * wrong guess adds noise and never bias. */
#include "tools/scenec/light/path_guide.h"

#define SIDE SP_GUIDE_SIDE

/* About how many samples the guide remembers. */
#define MEMORY 2000.0f

/* How much of that a new guide takes over from another. */
#define INHERITED_SHARE 0.5f

/* A cell stands out above this many times the mean. */
#define THRESHOLD 2.0f

/* Below this share of the light, what stands out is taken for noise. */
#define MIN_EXCESS 0.1f

/* The share of a cell's light that each of its four neighbours is suspected of too. */
#define BLUR 0.125f

/* The first coordinate is the distance from the pole; the second goes round, and so wraps. */
static float blurred(const sp_path_guide *guide, int row, int column)
{
    float around = guide->seen[row > 0 ? row - 1 : row][column] +
                   guide->seen[row + 1 < SIDE ? row + 1 : row][column] +
                   guide->seen[row][(column + SIDE - 1) % SIDE] +
                   guide->seen[row][(column + 1) % SIDE];
    return guide->seen[row][column] * (1 - 4 * BLUR) + around * BLUR;
}

void sp_path_guide_update(sp_path_guide *guide, uint32_t sample_count)
{
    float fade = MEMORY / (MEMORY + (float)sample_count);
    float columns[SIDE] = {0};
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++)
            columns[column] += guide->seen[row][column] *= fade;
    }
    float mean = 0;
    for (int column = 0; column < SIDE; column++)
        mean += columns[column] / (SIDE * SIDE);
    guide->sample_count = (guide->sample_count + (float)sample_count) * fade;
    /* While samples are few, any cell with one or two in it would stand out. */
    float threshold = THRESHOLD + SIDE * SIDE / (guide->sample_count + 1);
    guide->active = isnormal(mean);
    if (!guide->active)
        return;

    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++)
            guide->cells[row][column + 1] =
                guide->cells[row][column] + 1 +
                sp_max(blurred(guide, row, column) / mean - threshold, 0) * 2;
        guide->rows[row + 1] = guide->rows[row] + guide->cells[row][SIDE];
    }
    guide->active = guide->rows[SIDE] > (1 + 2 * MIN_EXCESS) * SIDE * SIDE;
}

/* The column whose middle is nearest to a direction in the plane of a frame. */
static int column_of(sp_vec2 flat)
{
    int best = 0;
    float most = -FLT_MAX;
    for (int column = 0; column < SIDE; column++) {
        sp_vec2 middle = sp_on_circle(((float)column + 0.5f) / SIDE);
        if (middle.x * flat.x + middle.y * flat.y > most) {
            most = middle.x * flat.x + middle.y * flat.y;
            best = column;
        }
    }
    return best;
}

/* What stands out is moved cell by cell, and the rest is taken to be even. */
void sp_path_guide_inherit(sp_path_guide *guide, const sp_frame *frame, const sp_path_guide *parent,
                           const sp_frame *parent_frame)
{
    if (!parent->active)
        return;
    float mean = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        mean += parent->seen[i / SIDE][i % SIDE] / (SIDE * SIDE);
    float even = 0;
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            float light = parent->seen[row][column] * INHERITED_SHARE;
            if (parent->seen[row][column] < 2 * THRESHOLD * mean) {
                even += light / (SIDE * SIDE);
                continue;
            }
            sp_vec2 middle = {((float)row + 0.5f) / SIDE, ((float)column + 0.5f) / SIDE};
            sp_vec3 direction = sp_on_hemisphere(parent_frame, middle);
            float cosine = sp_v3_dot(direction, frame->normal);
            sp_vec2 flat = {sp_v3_dot(direction, frame->across),
                            sp_v3_dot(direction, frame->along)};
            if (cosine > 0)
                guide->seen[(int)sp_clamp((1 - cosine * cosine) * SIDE, 0, SIDE - 1)]
                           [column_of(flat)] += light;
        }
    }
    for (int i = 0; i < SIDE * SIDE; i++)
        guide->seen[i / SIDE][i % SIDE] += even;
    guide->sample_count = parent->sample_count * INHERITED_SHARE;
    sp_path_guide_update(guide, 0);
}

/* Inverts a running sum. Returns the part that `*choice` falls in, and sets the choice to match. */
static int invert(const float sums[SIDE + 1], float *choice)
{
    float wanted = *choice * sums[SIDE];
    int part = 0;
    for (int step = SIDE / 2; step > 0; step /= 2)
        part += sums[part + step] <= wanted ? step : 0;
    float within = (wanted - sums[part]) / (sums[part + 1] - sums[part]);
    *choice = ((float)part + sp_min(within, 1 - 0x1p-16f)) / SIDE;
    return part;
}

float sp_path_guide_warp(const sp_path_guide *guide, sp_vec2 *choice)
{
    if (!guide->active)
        return 1;
    const float *cells = guide->cells[invert(guide->rows, &choice->x)];
    int column = invert(cells, &choice->y);
    return guide->rows[SIDE] / ((cells[column + 1] - cells[column]) * SIDE * SIDE);
}

void sp_path_guide_record(sp_path_guide *guide, sp_vec2 choice, float luminance)
{
    guide->seen[(int)(choice.x * SIDE)][(int)(choice.y * SIDE)] += luminance;
}
