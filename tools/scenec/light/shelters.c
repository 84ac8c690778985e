/* A few rays measure the space around a sample. Lengths are in the tracer's `room_size`, which is
 * 1.25 m in all but the smallest scenes. */
#include "tools/scenec/light/shelters.h"

#define RAY_COUNT 24u

/* A room shows this many faces that are this far off, and open air this many rays of sky. */
#define MIN_FAR_RAYS 2u
#define FAR_DISTANCE 1.9f
#define MIN_SKY_RAYS 5u

/* A wall may lean this far over that height. */
#define HEAD_HEIGHT 1.55f
#define MAX_LEAN 0.4f

sp_space sp_space_around(const sp_tracer *tracer, const sp_texel_sample *sample)
{
    sp_frame frame = sp_frame_around(sample->face);
    uint32_t far_count = 0;
    uint32_t sky_count = 0;
    for (uint32_t i = 0; i < RAY_COUNT && sky_count < MIN_SKY_RAYS; i++) {
        sp_vec3 direction = sp_on_hemisphere(&frame, sp_fibonacci_point(i, RAY_COUNT));
        sp_hit hit = sp_find_solid(tracer, sp_sample_eye(sample), direction, INFINITY);
        if (hit.triangle == SP_NONE)
            sky_count += sp_has_daylight(tracer);
        else
            far_count += hit.distance > FAR_DISTANCE * tracer->room_size;
    }
    return sky_count >= MIN_SKY_RAYS   ? SP_SPACE_SKYLIT
           : far_count >= MIN_FAR_RAYS ? SP_SPACE_ROOM
                                       : SP_SPACE_SHELTER;
}

bool sp_is_parted_by_a_tall_wall(const sp_tracer *tracer, const sp_texel_sample *from,
                                 const sp_texel_sample *to)
{
    sp_vec3 up = sp_v3_scale(to->face, HEAD_HEIGHT * tracer->room_size);
    sp_vec3 lean = sp_v3_scale(sp_v3_normalize(sp_v3_sub(to->position, from->position)),
                               MAX_LEAN * tracer->room_size);
    return !sp_is_in_sight(tracer, sp_v3_sub(sp_v3_add(from->position, up), lean),
                           sp_v3_add(sp_v3_add(to->position, up), lean));
}
