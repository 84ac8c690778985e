/* Decodes a row of the PVS: the exclusive or of one or two strings of run lengths. The two are read
 * in step, and the row changes wherever just one of them does. */
#include "runtime/core/vis/vis.h"

typedef struct run_reader {
    uint64_t nibble; /* the next, in VIS_ROWS */
    uint64_t end;    /* of the present run, in bits */
} run_reader;

static void set_bit_run(uint64_t *bits, uint64_t first, uint64_t end)
{
    while (first < end) {
        uint64_t word_end = (first / 64 + 1) * 64;
        uint64_t mask = ~(uint64_t)0 << first % 64;
        if (end < word_end)
            mask &= ~(~(uint64_t)0 << end % 64);
        bits[first / 64] |= mask;
        first = word_end;
    }
}

/* False if the run is damaged, or ends past `bit_count`. Only a string's first run may be empty. */
static inline bool read_run(const sp_pack *pack, run_reader *reader, bool is_first,
                            uint64_t bit_count)
{
    uint64_t run = 0;
    for (uint32_t shift = 0, value = 8; value & 8; shift += 3, reader->nibble++) {
        const uint8_t *byte = SP_AT(pack, VIS_ROWS, reader->nibble / 2);
        if (!byte || shift > 33)
            return false;
        value = (uint32_t)*byte >> reader->nibble % 2 * 4;
        run |= (uint64_t)(value & 7) << shift;
    }
    reader->end += run;
    return reader->end <= bit_count && (run > 0 || is_first);
}

bool sp_pvs_decode(const sp_pack *pack, const uint32_t rows[2], uint64_t *bits, uint64_t bit_count)
{
    run_reader readers[2] = {{2 * (uint64_t)rows[0], 0}, {2 * (uint64_t)rows[1], 0}};
    if (rows[1] == SP_DISK_NONE)
        readers[1].end = bit_count;
    else if (!read_run(pack, &readers[1], true, bit_count))
        return false;
    if (rows[0] == SP_DISK_NONE || !read_run(pack, &readers[0], true, bit_count))
        return false;

    uint64_t position = 0;
    for (bool ones = false;; ones = !ones) {
        run_reader *next = &readers[readers[1].end < readers[0].end];
        if (ones && bits)
            set_bit_run(bits, position, next->end);
        position = next->end;
        if (position == bit_count)
            return true;
        if (!read_run(pack, next, false, bit_count))
            return false;
    }
}
