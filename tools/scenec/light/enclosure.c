/* Tallies what rays meet, by the classes of sp_classify_hit. */
#include "tools/scenec/light/enclosure.h"

/* A face this many texels away counts half toward a sample's clearance. */
#define NEAR_TEXELS 3.0f

static bool is_level(const sp_tracer *tracer, const sp_hit *hit)
{
    const float steepest_cosine = 0.7f;
    sp_vec3 corners[3];
    return fabsf(sp_v3_normalize(sp_hit_corners(&tracer->surfaces, hit, corners)).y) >
           steepest_cosine;
}

void sp_enclosure_add(sp_enclosure *found, const sp_tracer *tracer, const sp_hit *hit,
                      sp_vec3 direction, float texel_size, float weight)
{
    sp_hit_class seen = sp_classify_hit(tracer, hit, direction);
    found->seen[seen] += weight;
    found->weight += weight;
    float near = NEAR_TEXELS * texel_size;
    found->clearance +=
        weight * (hit->triangle == SP_NONE ? 1 : hit->distance / (hit->distance + near));
    if (seen == SP_SEES_BACK && is_level(tracer, hit))
        found->behind_level += weight;
}

/* A room shows itself in a fair share of a sample's paths, even from its corners. */
bool sp_is_enclosed(const sp_enclosure *found, float path_count)
{
    /* However roomy it is under a floor or over a ceiling, nobody is meant to be there. */
    if (found->behind_level > path_count / 4)
        return true;
    const float *seen = found->seen;
    /* Behind one-sided faces the void is the outside of a level. Elsewhere it is the night sky. */
    bool behind = seen[SP_SEES_BACK] > path_count / 8;
    float open = seen[SP_SEES_OPEN] + (behind ? 0 : seen[SP_SEES_VOID]);
    return open < path_count / 10 ||
           (behind && seen[SP_SEES_BACK] + seen[SP_SEES_VOID] > 1.5f * open);
}
