/* Tries the predictors that records usually want, on a sample, and keeps for each byte the one
 * whose errors have the least entropy. So it finds by itself that a probe's green follows its red,
 * or that a box's high corner follows its low one. */
#include "tools/scenedump/download/taps.h"

#include "runtime/core/base/elementary.h"
#include "runtime/download/predict.h"

enum {
    SAMPLE_SIZE = 2048, /* records */
    MAX_FIELD_DISTANCE = 12,
    MAX_CHANNEL_DISTANCE = 4
};

typedef struct trial {
    const uint8_t *records;
    size_t count, stride, lane;
    sp_spkz_taps best;
    float best_cost;
} trial;

/* The prediction is the byte `a` back, plus the one `b` back, less the one `c` back. */
static void try_taps(trial *self, uint32_t a, uint32_t b, uint32_t c)
{
    sp_spkz_taps taps = {{a, b, c}};
    uint32_t counts[256] = {0};
    size_t step = self->count / SAMPLE_SIZE | 1; /* odd, to visit every column of a picture */
    for (size_t i = 0; i < self->count; i += step) {
        size_t at = i * self->stride + self->lane;
        counts[(uint8_t)(self->records[at] - sp_predict_by_taps(self->records, at, &taps))]++;
    }
    float cost = 0; /* in bits, less a constant */
    for (size_t i = 0; i < 256; i++)
        cost -= counts[i] > 1 ? (float)counts[i] * sp_log2f((float)counts[i]) : 0;
    if (cost < self->best_cost) {
        self->best = taps;
        self->best_cost = cost;
    }
}

void sp_choose_taps(const sp_spkz_block *block, const uint8_t *records, size_t count,
                    sp_spkz_taps *taps)
{
    uint32_t left = block->stride;
    uint32_t above = block->row < count ? block->row * left : 0;
    for (uint32_t lane = 0; lane < block->stride; lane++) {
        trial self = {records, count, block->stride, lane, .best_cost = 1};
        try_taps(&self, 0, 0, 0);
        try_taps(&self, left, 0, 0);
        try_taps(&self, left, left, 2 * left);
        if (above > 0) {
            try_taps(&self, above, 0, 0);
            try_taps(&self, left, above, left + above);
        }
        for (uint32_t field = 1; field <= lane && field <= MAX_FIELD_DISTANCE; field++) {
            try_taps(&self, field, 0, 0);
            try_taps(&self, left, field, left + field);
            if (above > 0)
                try_taps(&self, above, field, above + field);
            for (uint32_t other = field; other <= MAX_CHANNEL_DISTANCE; other++)
                try_taps(&self, field, other, field + other);
        }
        taps[lane] = self.best;
    }
}
