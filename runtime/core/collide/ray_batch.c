/* Batches of rays. */
#include "runtime/core/collide/query.h"

sp_status sp_raycast_batch(const sp_pack *pack, const sp_ray *rays, uint32_t count,
                           const sp_query_options *options, sp_hit *hits)
{
    sp_status first = SP_OK;
    for (uint32_t i = 0; i < count; i++) {
        sp_status status = sp_raycast(pack, &rays[i], options, &hits[i]);
        first = first == SP_OK ? status : first;
    }
    return first;
}

sp_status sp_raycast_any_batch(const sp_pack *pack, const sp_ray *rays, uint32_t count,
                               const sp_query_options *options, bool *blocked)
{
    sp_status first = SP_OK;
    for (uint32_t i = 0; i < count; i++) {
        sp_status status = sp_raycast_any(pack, &rays[i], options, &blocked[i]);
        first = first == SP_OK ? status : first;
    }
    return first;
}
