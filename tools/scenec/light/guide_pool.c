/* A guide finds a small window only by luck, and the lucky path is an outlier. So guides are kept
 * as long as they can be, and a new one starts with what a near one knows, turned into its own
 * frame. */
#include "tools/scenec/light/guide_pool.h"

/* A sample takes up a guide that last served within this many texels and this cosine of it. */
#define REACH 24.0f
#define MIN_COSINE 0.95f

/* A new guide learns from one within this many texels. */
#define INHERIT_REACH 48.0f

/* A guide's pdf is brought up to date after this many paths. */
#define UPDATE_PERIOD 128u

sp_frame sp_guide_frame(const sp_pooled_guide *pooled, sp_vec3 normal)
{
    sp_vec3 along = sp_v3_cross(normal, pooled->frame.across);
    /* The terrain's normal can turn a long way within one texel. */
    if (sp_v3_dot(along, along) < 0.25f)
        return sp_frame_around(normal);
    along = sp_v3_normalize(along);
    return (sp_frame){sp_v3_cross(along, normal), along, normal};
}

/* A new guide takes the place of the stalest. */
static sp_pooled_guide *begin_guide(sp_guide_pool *pool, const sp_texel_sample *sample)
{
    sp_pooled_guide fresh = {.frame = sp_frame_around(sample->normal)};
    float reach = INHERIT_REACH * sp_sample_size(sample);
    sp_pooled_guide *stalest = pool->guides;
    const sp_pooled_guide *parent = NULL;
    float best = 0;
    for (sp_pooled_guide *each = pool->guides; each < pool->guides + pool->count; each++) {
        stalest = each->last_served < stalest->last_served ? each : stalest;
        float nearness = 1 - sp_v3_distance(each->last_served->position, sample->position) / reach;
        float overlap = 1 + sp_v3_dot(each->frame.normal, sample->normal);
        float worth = nearness * overlap * overlap * each->guide.sample_count;
        if (worth > best) {
            best = worth;
            parent = each;
        }
    }
    if (parent)
        sp_path_guide_inherit(&fresh.guide, &fresh.frame, &parent->guide, &parent->frame);
    sp_pooled_guide *place = pool->count < SP_GUIDE_COUNT ? &pool->guides[pool->count++] : stalest;
    *place = fresh;
    return place;
}

sp_pooled_guide *sp_guide_pool_serve(sp_guide_pool *pool, const sp_texel_sample *sample,
                                     uint32_t path_count)
{
    float reach = REACH * sp_sample_size(sample);
    float nearest = reach * reach;
    sp_pooled_guide *best = NULL;
    for (sp_pooled_guide *each = pool->guides; each < pool->guides + pool->count; each++) {
        if (sp_v3_dot(each->frame.normal, sample->normal) < MIN_COSINE)
            continue;
        sp_vec3 delta = sp_v3_sub(each->last_served->position, sample->position);
        if (sp_v3_dot(delta, delta) < nearest) {
            nearest = sp_v3_dot(delta, delta);
            best = each;
        }
    }
    if (!best)
        best = begin_guide(pool, sample);
    if (best->path_count >= UPDATE_PERIOD) {
        sp_path_guide_update(&best->guide, best->path_count);
        best->path_count = 0;
    }
    best->last_served = sample;
    best->path_count += path_count;
    return best;
}
