/* Sets of times of day, with bit i for i / 4 o'clock. Not part of the public API. */
#ifndef SP_CORE_QUARTER_HOURS_H
#define SP_CORE_QUARTER_HOURS_H

#include <stdbool.h>
#include <stdint.h>

enum { SP_QUARTER_HOURS = 96, SP_QUARTER_HOUR_WORDS = SP_QUARTER_HOURS / 32 };

static inline bool sp_has_hours(const uint32_t set[SP_QUARTER_HOUR_WORDS])
{
    return (set[0] | set[1] | set[2]) != 0;
}

/* At a finite `hour`, the factor of a group that is on at the times `own`. `all` holds the times of
 * every group, and must not be empty. */
float sp_factor_at_hour(const uint32_t own[SP_QUARTER_HOUR_WORDS],
                        const uint32_t all[SP_QUARTER_HOUR_WORDS], float hour);

#endif
