/* Monte Carlo form factors. Each receiver casts a Fibonacci lattice of rays, and each ray is filed
 * under the element that it met, so that light can later be shot from just the elements that have
 * some. A ray that meets a door is filed twice: as if the door were open, and as if it were closed.
 */
#include "tools/scenec/light/transport.h"

#include "tools/common/base/serialise.h"
#include "tools/scenec/light/atlas.h"
#include "tools/scenec/light/enclosure.h"

#define RECEIVERS_PER_ITEM 256u
#define BATCH_SIZE 128u

/* Rays for each sample at the default quality. However few the samples, there are about
 * MIN_TOTAL_RAYS in all. */
#define SAMPLE_RAYS 8.0f
#define MIN_TOTAL_RAYS 400000.0f

/* A door's face counts as this many samples. */
#define DOOR_SAMPLES 16u

#define MIN_PROBE_RAYS 64u

/* Of the rays that end on a face without texels, one in so many is kept. */
#define ELEMENT_LOOSE_STRIDE 8u
#define PROBE_LOOSE_STRIDE 2u

typedef struct plain_ray {
    uint32_t run;
    sp_transfer transfer;
} plain_ray;

typedef struct gated_ray {
    uint32_t run;
    sp_gated_transfer gated;
} gated_ray;

typedef struct job {
    const sp_transport *transport;
    const sp_tracer *tracer;
    uint32_t sample_rays, probe_rays;
} job;

/* One item's results. */
typedef struct caster {
    const job *job;
    sp_arena *arena;
    sp_sampler sampler;
    uint32_t receiver;
    uint32_t loose_count;
    SP_LIST(plain_ray) plain;
    SP_LIST(gated_ray) gated;
    SP_LIST(sp_loose_ray) loose;
} caster;

static sp_shading_point probe_start(const sp_transport *transport, uint32_t receiver,
                                    const int16_t offset[3])
{
    const sp_probe_plan *plan = transport->probes;
    return sp_probe_point(&plan->lattice, plan->keys[receiver - transport->elements->count],
                          offset);
}

sp_shading_point sp_receiver_start(const sp_transport *transport, uint32_t receiver, uint32_t index,
                                   sp_vec2 choice)
{
    const sp_elements *elements = transport->elements;
    return receiver < elements->count
               ? sp_sample_start(elements->samples, sp_element_member(elements, receiver, index),
                                 choice)
               : probe_start(transport, receiver, transport->receivers[receiver].offset);
}

/* ---- Casting ---- */

static void file_ray(caster *c, uint32_t origin, sp_vec3 direction, sp_vec3 reflectance,
                     const sp_door_set *doors)
{
    uint32_t run = 2 * origin + (c->receiver >= c->job->transport->elements->count);
    sp_transfer transfer = {c->receiver, 0, {0}};
    for (int k = 0; k < 3; k++) {
        float steps = sp_clamp(sp_v3_axis(reflectance, k), 0, 1) * SP_REFLECTANCE_STEPS;
        transfer.reflectance |= (uint32_t)(steps + 0.5f) << 10 * k;
        transfer.direction[k] =
            (int8_t)((int)(sp_v3_axis(direction, k) * INT8_MAX + 127.5f) - INT8_MAX);
    }
    if (sp_door_set_size(doors) == 0)
        *SP_PUSH(c->arena, c->plain) = (plain_ray){run, transfer};
    else
        *SP_PUSH(c->arena, c->gated) = (gated_ray){run, {transfer, *doors}};
}

/* The element that holds the light where a ray ended, or SP_NONE. */
static uint32_t element_of_hit(const sp_transport *transport, const sp_ray *ray, const sp_hit *hit)
{
    const sp_elements *elements = transport->elements;
    const sp_texel_samples *samples = elements->samples;
    uint32_t sample;
    sp_atlas_samples_of_hits(samples, hit, 1, &sample);
    sample = sp_sills_resolve(transport->sills, sample, ray, hit->distance);
    if (sample == SP_NONE || (sp_is_beside_a_wall(&samples->list.items[sample]) &&
                              !sp_sees_end_of_ray(samples, sample, ray, hit->distance)))
        return SP_NONE;
    return elements->of_samples[sample];
}

/* SP_NONE unless the ray met an emissive face. */
static uint32_t emissive_material(const sp_tracer *tracer, const sp_hit *hit)
{
    if (!tracer->emitters.any_emission || hit->triangle == SP_NONE)
        return SP_NONE;
    uint32_t material = hit->instance == SP_TERRAIN ? tracer->surfaces.terrain.traits.material
                                                    : tracer->surfaces.materials[hit->triangle];
    const float *emission = SP_ARRAY(tracer->pack, MATERIALS)[material].emission;
    return sp_v3_largest(sp_v3_load(emission)) > 0 ? material : SP_NONE;
}

static void follow_ray(caster *c, sp_ray ray, sp_vec3 normal, sp_hit hit)
{
    const sp_transport *transport = c->job->transport;
    const sp_elements *elements = transport->elements;
    sp_loose_ray loose = {
        c->receiver, emissive_material(c->job->tracer, &hit), 1, ray.origin, normal, ray.direction};
    sp_vec3 reflectance = sp_path_reflectance(c->job->tracer, ray, &hit, &c->sampler);
    if (loose.material == SP_NONE)
        loose.material = emissive_material(c->job->tracer, &hit);
    if (loose.material != SP_NONE)
        *SP_PUSH(c->arena, c->loose) = loose;

    sp_door_set crossed = {0};
    ray.max_distance = hit.triangle == SP_NONE ? INFINITY : hit.distance;
    sp_door_hit door = sp_doors_cross(transport->doors, &ray, &crossed);
    if (door.door != SP_NONE) {
        sp_vec3 front = sp_door_normal(&transport->doors->list.items[door.door]);
        file_ray(c, elements->first_door + 2 * door.door + (sp_v3_dot(front, ray.direction) < 0),
                 ray.direction, door.albedo, &(sp_door_set){{sp_door_term(door.door, true)}});
    }
    if (!(sp_v3_largest(reflectance) > 0))
        return;
    bool escaped = hit.triangle == SP_NONE || (hit.traits & SP_TRAIT_SKY);
    uint32_t origin = escaped ? elements->count : element_of_hit(transport, &ray, &hit);
    uint32_t stride = c->receiver < elements->count ? ELEMENT_LOOSE_STRIDE : PROBE_LOOSE_STRIDE;
    if (origin != SP_NONE) {
        file_ray(c, origin, ray.direction, reflectance, &crossed);
    } else if (++c->loose_count % stride == 0) {
        loose.material = SP_NONE;
        loose.weight = (float)stride;
        *SP_PUSH(c->arena, c->loose) = loose;
    }
}

static void cast_rays(caster *c, sp_receiver *receiver)
{
    const sp_transport *transport = c->job->transport;
    const sp_tracer *tracer = c->job->tracer;
    bool is_probe = c->receiver >= transport->elements->count;
    float size =
        is_probe ? 1 : sp_sample_size(sp_element_member(transport->elements, c->receiver, 0));
    uint32_t count = receiver->ray_count;
    sp_vec2 shift = {sp_random_unit(&c->sampler.random), sp_random_unit(&c->sampler.random)};
    sp_enclosure found = {0};
    for (uint32_t first = 0; first < count; first += BATCH_SIZE) {
        uint32_t batch = sp_min_u32(count - first, BATCH_SIZE);
        sp_ray rays[BATCH_SIZE];
        sp_vec3 normals[BATCH_SIZE];
        sp_hit hits[BATCH_SIZE];
        for (uint32_t i = 0; i < batch; i++, c->sampler.index++) {
            sp_shading_point point =
                is_probe ? probe_start(transport, c->receiver, receiver->offset)
                         : sp_receiver_start(transport, c->receiver, first + i,
                                             sp_sampler_2d(&c->sampler, SP_DIM_JITTER));
            sp_vec2 choice = sp_shifted_fibonacci_point(first + i, count, shift);
            sp_frame frame = sp_frame_around(is_probe ? sp_v3(0, 1, 0) : point.normal);
            normals[i] = point.normal;
            rays[i] = (sp_ray){point.position,
                               is_probe ? sp_on_sphere(choice) : sp_on_hemisphere(&frame, choice),
                               INFINITY, 0};
        }
        sp_paths_cast(tracer, rays, batch, hits);
        for (uint32_t i = 0; i < batch; i++) {
            sp_enclosure_add(&found, tracer, &hits[i], rays[i].direction, size, 1);
            if (hits[i].triangle != SP_NONE)
                receiver->roughness += size / (size + hits[i].distance) / (float)count;
            follow_ray(c, rays[i], normals[i], hits[i]);
        }
    }
    receiver->enclosed = sp_is_enclosed(&found, (float)count);
    receiver->clearance = found.clearance / (float)count;
    receiver->openness = found.seen[SP_SEES_OPEN] / (float)count;
}

static sp_receiver trace_receiver(caster *c)
{
    const sp_transport *transport = c->job->transport;
    const sp_elements *elements = transport->elements;
    sp_receiver receiver = {0};
    if (c->receiver < elements->count) {
        uint32_t size = c->receiver < elements->first_door ? sp_element_size(elements, c->receiver)
                                                           : DOOR_SAMPLES;
        bool buried = sp_element_member(elements, c->receiver, 0)->flags & SP_SAMPLE_BURIED;
        receiver.ray_count =
            sp_max_u32(buried ? 0 : size * c->job->sample_rays, SP_ENCLOSURE_PATHS);
    } else if (sp_probe_settle(c->job->tracer, &transport->probes->lattice,
                               transport->probes->keys[c->receiver - elements->count],
                               receiver.offset)) {
        receiver.ray_count = c->job->probe_rays;
    }
    if (receiver.ray_count > 0)
        cast_rays(c, &receiver);
    return receiver;
}

static sp_bytes trace_item(void *context, size_t item, sp_worker *worker)
{
    caster c = {.job = context,
                .arena = &worker->scratch,
                .sampler = sp_sampler_seeded(sp_seed(SP_SEED_TRANSPORT, (uint32_t)item, 0))};
    uint32_t first = (uint32_t)item * RECEIVERS_PER_ITEM;
    uint32_t count = sp_min_u32(c.job->transport->receiver_count - first, RECEIVERS_PER_ITEM);
    sp_receiver *receivers = SP_NEW(c.arena, sp_receiver, count);
    for (c.receiver = first; c.receiver < first + count; c.receiver++)
        receivers[c.receiver - first] = trace_receiver(&c);
    sp_serialiser writer = {.arena = c.arena};
    sp_serialise(&writer, receivers, count * sizeof *receivers);
    sp_serialise(&writer, c.plain.items, c.plain.count * sizeof *c.plain.items);
    sp_serialise(&writer, c.gated.items, c.gated.count * sizeof *c.gated.items);
    sp_serialise(&writer, c.loose.items, c.loose.count * sizeof *c.loose.items);
    return sp_serialised_bytes(&writer);
}

/* ---- Filing ---- */

/* A counting sort of records that are a run and then `size` bytes, which it returns in order. */
static inline void *sort_into_runs(sp_arena *arena, const sp_bytes *lists, size_t list_count,
                                   size_t size, uint32_t run_count, uint32_t **run_starts)
{
    size_t stride = 1 + size / sizeof(uint32_t);
    uint32_t *starts = *run_starts = SP_NEW(arena, uint32_t, run_count + 2);
    for (size_t i = 0; i < list_count; i++) {
        for (size_t k = 0; k < lists[i].size / sizeof(uint32_t); k += stride)
            starts[((const uint32_t *)lists[i].data)[k] + 2]++;
    }
    for (uint32_t i = 0; i < run_count; i++)
        starts[i + 2] += starts[i + 1];
    char *sorted = sp_arena_alloc(arena, starts[run_count + 1], size);
    for (size_t i = 0; i < list_count; i++) {
        const uint32_t *words = (const uint32_t *)lists[i].data;
        for (size_t k = 0; k < lists[i].size / sizeof(uint32_t); k += stride)
            memcpy(sorted + size * starts[words[k] + 1]++, words + k + 1, size);
    }
    return sorted;
}

static void collect_items(sp_arena *arena, const sp_bytes *results, size_t count,
                          sp_transport *transport)
{
    sp_bytes *plain = SP_NEW(arena, sp_bytes, count);
    sp_bytes *gated = SP_NEW(arena, sp_bytes, count);
    transport->receivers = SP_NEW(arena, sp_receiver, transport->receiver_count);
    for (size_t i = 0; i < count; i++) {
        sp_deserialiser reader = {.rest = results[i]};
        sp_bytes receivers = sp_deserialise(&reader);
        memcpy(transport->receivers + i * RECEIVERS_PER_ITEM, receivers.data, receivers.size);
        plain[i] = sp_deserialise(&reader);
        gated[i] = sp_deserialise(&reader);
        sp_bytes loose = sp_deserialise(&reader);
        if (loose.size > 0)
            memcpy(SP_EXTEND(arena, transport->loose, loose.size / sizeof(sp_loose_ray)),
                   loose.data, loose.size);
    }
    uint32_t run_count = 2 * (transport->elements->count + 1);
    transport->plain = sort_into_runs(arena, plain, count, sizeof(sp_transfer), run_count,
                                      &transport->plain_starts);
    transport->gated = sort_into_runs(arena, gated, count, sizeof(sp_gated_transfer), run_count,
                                      &transport->gated_starts);
}

void sp_transport_trace(sp_build *build, sp_arena *arena, const sp_work_store *store,
                        uint32_t quality, sp_transport *transport)
{
    const float usual_quality = 128;
    const sp_texel_samples *samples = transport->elements->samples;
    float wanted = sp_max(SAMPLE_RAYS, MIN_TOTAL_RAYS / (float)(samples->list.count + 1)) *
                   sqrtf((float)quality / usual_quality);
    job j = {transport, samples->tracer, sp_even_count(wanted - 1, 2, quality),
             sp_max_u32(quality, MIN_PROBE_RAYS)};
    transport->receiver_count = transport->elements->count + (uint32_t)transport->probes->count;
    size_t count = (transport->receiver_count + RECEIVERS_PER_ITEM - 1) / RECEIVERS_PER_ITEM;
    sp_arena items = {.policy = arena->policy};
    sp_bytes *results = SP_NEW(&items, sp_bytes, count);
    sp_work_run(build, store, "tracing transport", count, trace_item, &j, &items, results);
    collect_items(arena, results, count, transport);
    sp_arena_free(&items);
}
