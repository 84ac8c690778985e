/* Run-length coding, with a base row. Neighbouring cells see much the same, so a row's difference
 * from what most of its batch sees has far fewer runs than the row itself. Nothing is lost. */
#include "tools/pvsgen/rows.h"

/* A place where the rows change. Its bits are theirs, then the base's. */
typedef struct change {
    uint32_t position;
    uint64_t bits;
} change;

#define BASE_BIT ((uint64_t)1 << SP_FLOW_LANES)

typedef SP_LIST(change) change_list;
typedef SP_LIST(uint8_t) byte_list;

static change_list find_changes(const uint32_t *seen, size_t bit_count, uint32_t row_count,
                                sp_arena *arena)
{
    change_list changes = {0};
    for (size_t i = 0; i < bit_count; i++) {
        if (seen[i] == (i > 0 ? seen[i - 1] : 0))
            continue;
        bool is_common = 2 * (uint32_t)__builtin_popcount(seen[i]) > row_count;
        *SP_PUSH(arena, changes) = (change){(uint32_t)i, seen[i] | (is_common ? BASE_BIT : 0)};
    }
    return changes;
}

/* Appends the runs of the exclusive or of the one or two bits in `mask`, as formats/spk.md has
 * them, and returns their size. */
static uint32_t append_runs(const change_list *changes, uint64_t mask, size_t bit_count,
                            byte_list *bytes, sp_arena *arena)
{
    size_t first = bytes->count;
    bool is_high_nibble = false;
    bool ones = false;
    size_t start = 0;
    for (size_t i = 0; i <= changes->count; i++) {
        uint64_t bits = i < changes->count ? changes->items[i].bits & mask : 0;
        if (i < changes->count && (bits != 0 && (bits & (bits - 1)) == 0) == ones)
            continue;
        size_t end = i < changes->count ? changes->items[i].position : bit_count;
        size_t run = end - start;
        do {
            uint8_t nibble = (uint8_t)(run % 8 + (run >= 8 ? 8 : 0));
            if (is_high_nibble)
                bytes->items[bytes->count - 1] |= (uint8_t)(nibble << 4);
            else
                *SP_PUSH(arena, *bytes) = nibble;
            is_high_nibble = !is_high_nibble;
            run /= 8;
        } while (run > 0);
        start = end;
        ones = !ones;
    }
    return (uint32_t)(bytes->count - first);
}

sp_bytes sp_rows_encode(const uint32_t *seen, size_t bit_count, uint32_t row_count, sp_arena *arena)
{
    change_list changes = find_changes(seen, bit_count, row_count, arena);
    sp_row_batch batch = {0};
    byte_list bytes = {0};
    (void)SP_EXTEND(arena, bytes, sizeof batch);
    if (row_count > 1)
        batch.base_size = append_runs(&changes, BASE_BIT, bit_count, &bytes, arena);
    for (uint32_t i = 0; i < row_count; i++) {
        batch.sizes[i] = append_runs(&changes, 1u << i, bit_count, &bytes, arena);
        if (row_count == 1)
            break;
        uint32_t size = append_runs(&changes, 1u << i | BASE_BIT, bit_count, &bytes, arena);
        bytes.count -= size;
        if (size >= batch.sizes[i])
            continue;
        uint8_t *plain = bytes.items + bytes.count - batch.sizes[i];
        memcpy(plain, bytes.items + bytes.count, size);
        bytes.count -= batch.sizes[i] - size;
        batch.sizes[i] = size;
        batch.differences |= 1u << i;
    }
    memcpy(bytes.items, &batch, sizeof batch);
    return (sp_bytes){bytes.items, bytes.count};
}
