/* A greedy parse into repeats. A run through the source is cheapest, since its codes are all alike;
 * then comes a record a little way back, and last a jump within the source. */
#include "tools/scenedump/download/repeats.h"

#include "runtime/download/predict.h"
#include "tools/common/base/dedupe.h"

enum {
    MIN_STRIDE = 8,     /* a shorter record costs no more than its code */
    MAX_STRIDE = 256,   /* sp_dedupe's limit */
    MAX_COUNT = 1 << 29 /* so that any jump fits a code */
};

static uint32_t code_of_copy(uint32_t place, uint32_t cursor)
{
    return 2 * (sp_zigzag(place - cursor, 32) + 1);
}

uint32_t *sp_codes_of_copies(sp_arena *arena, const uint32_t *places, size_t count)
{
    uint32_t *codes = SP_NEW(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        codes[i] = code_of_copy(places[i], i > 0 ? places[i - 1] + 1 : 0);
    return codes;
}

static void parse(const sp_deduped *all, size_t source_count, size_t count, size_t block_count,
                  uint32_t *latest, sp_repeats *found)
{
    const uint32_t *numbers = all->numbers + source_count;
    uint32_t cursor = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = numbers[i];
        if (i % block_count == 0)
            cursor = 0;
        bool is_near = latest[number] > i - i % block_count;
        bool is_next = cursor < source_count && all->numbers[cursor] == number;
        bool was_copied = i > 0 && found->codes[i - 1] == 2;
        if (is_near && !(is_next && was_copied)) {
            found->codes[i] = 2 * (i - latest[number]) + SP_SPKZ_REPEAT_NEAR;
        } else if (all->firsts[number] < source_count) {
            uint32_t place = is_next ? cursor : all->firsts[number];
            found->codes[i] = code_of_copy(place, cursor);
            cursor = place + 1;
        } else {
            found->fresh_count++;
        }
        latest[number] = i + 1;
    }
}

sp_repeats sp_find_repeats(sp_build *build, const sp_model_section *section,
                           const sp_model_section *source, size_t block_count)
{
    size_t stride = section->entry.stride;
    size_t count = (size_t)section->entry.count;
    size_t source_count = source ? (size_t)source->entry.count : 0;
    if (stride < MIN_STRIDE || stride > MAX_STRIDE || source_count + count > MAX_COUNT)
        return (sp_repeats){NULL, count};

    sp_arena_mark mark = sp_arena_save(&build->scratch);
    uint8_t *both = sp_arena_alloc(&build->scratch, source_count + count, stride);
    if (source)
        memcpy(both, source->data, source_count * stride);
    memcpy(both + source_count * stride, section->data, count * stride);
    sp_deduped all = sp_dedupe(&build->scratch, both, source_count + count, stride, stride);
    sp_repeats found = {SP_NEW(&build->arena, uint32_t, count), 0};
    /* For each distinct record, one more than where the section last had it. */
    uint32_t *latest = SP_NEW(&build->scratch, uint32_t, all.count);
    parse(&all, source_count, count, block_count, latest, &found);
    sp_arena_rewind(&build->scratch, mark);
    return found;
}
