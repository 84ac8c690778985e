/* The back-face test that lightmappers use to find invalid texels. Meshes need not be closed: a
 * kit's floor has no underside, so a point below it sees the sky, but it also sees the floor's
 * back. */
#include "tools/scenec/light/backface_test.h"

#define RAY_COUNT 16u

sp_backface_view sp_backface_test(const sp_tracer *tracer, sp_vec3 eye, sp_vec3 normal)
{
    sp_frame frame = sp_frame_around(normal);
    sp_backface_view view = {0};
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        sp_vec3 direction = sp_on_hemisphere(&frame, sp_fibonacci_point(i, RAY_COUNT));
        sp_hit hit = sp_find_solid(tracer, eye, direction, INFINITY);
        if (hit.triangle == SP_NONE)
            view.far_count += direction.y > 0;
        else if (hit.back && !(hit.traits & SP_TRAIT_TWO_SIDED))
            view.back_count++;
        else
            view.far_count += hit.distance >= tracer->room_size;
    }
    return view;
}

size_t sp_choose_unhidden(const sp_tracer *tracer, const sp_viewpoint *places, size_t count)
{
    size_t best = 0;
    uint32_t fewest = UINT32_MAX; /* until the first place has had to be tested */
    for (size_t i = 1; i < count && fewest > SP_MAX_STRAY_BACKS; i++) {
        if (sp_is_in_sight(tracer, places[0].eye, places[i].eye))
            continue;
        if (fewest == UINT32_MAX)
            fewest = sp_backface_test(tracer, places[0].eye, places[0].normal).back_count;
        if (fewest <= SP_MAX_STRAY_BACKS)
            break;
        uint32_t back_count = sp_backface_test(tracer, places[i].eye, places[i].normal).back_count;
        if (2 * back_count <= fewest) {
            fewest = back_count;
            best = i;
        }
    }
    return best;
}
