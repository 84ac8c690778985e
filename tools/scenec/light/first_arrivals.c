/* The light that starts a radiosity solution. Each sample of a source is credited to the doors that
 * its shadow ray crosses.
 *
 * A group with a cut-off lights a small part of most scenes. So a few rays first find the elements
 * that it reaches, and only those and their neighbours are sampled in full. */
#include "tools/scenec/light/radiosity.h"

#define RECEIVERS_PER_JOB 256u
#define LOOSE_RAYS_PER_JOB 4096u
#define SHADOW_CACHE_COUNT 64u

/* Samples of an element, at the first look and at least in full. */
#define SCOUT_SAMPLES 3u
#define MIN_SAMPLES 8u

/* The same for a probe, which samples only the emitters more than once. */
#define PROBE_SCOUT_SAMPLES 8u
#define PROBE_SAMPLES 48u

/* Below these shares of the unshadowed light, a few lamps stand for all. */
#define ELEMENT_FAINT_SHARE 0.15f
#define PROBE_FAINT_SHARE 0.005f

/* Rays from a probe to a light with a radius. */
#define SOFT_RAYS 8u

/* Unshadowed light below this share of the cut-off is not looked at. */
#define NEGLIGIBLE_SHARE 0.25f

typedef struct survey {
    const sp_group_light *group;
    bool is_scouting;
    bool *reached;             /* for each receiver; NULL if there was no scouting */
    sp_gated_arrivals *of_job; /* for each job */
} survey;

typedef struct sampling {
    const sp_group_light *group;
    sp_arena *arena;
    sp_sampler sampler;
    sp_shadow_cache shadows[SHADOW_CACHE_COUNT];
    sp_gated_arrivals found;
    size_t first_own; /* the first arrival of the present receiver */
    uint32_t receiver;
    sp_shading_point point;
    float weight; /* of one start */
} sampling;

static void add_arrival(sampling *s, sp_gated_arrival more)
{
    float luminance = sp_luminance(more.arrival.color);
    if (!(luminance > 0 && luminance < FLT_MAX))
        return;
    bool merges = more.arrival.is_direct && s->receiver < s->group->transport->elements->count;
    for (size_t i = s->first_own; merges && i < s->found.count; i++) {
        sp_gated_arrival *known = &s->found.items[i];
        if (sp_door_sets_equal(&known->doors, &more.doors)) {
            known->arrival.color = sp_v3_add(known->arrival.color, more.arrival.color);
            known->arrival.square += more.arrival.square;
            return;
        }
    }
    *SP_PUSH(s->arena, s->found) = more;
}

static void add_sample(sampling *s, sp_light_sample sample, float weight, sp_shadow_cache *cache)
{
    sp_vec3 color = sp_shadowed(s->group->tracer, &s->point, &sample, cache);
    if (!(sp_v3_largest(color) > 0))
        return;
    if (!sp_point_is_probe(&s->point))
        color = sp_v3_scale(color, sp_v3_dot(sample.direction, s->point.normal));
    /* Only the emitters have no cache, and only their noise decides how a texel is sampled. */
    float square = cache ? 0 : sp_luminance(color) * sp_luminance(color) * weight;
    sp_gated_arrival more = {
        .arrival = {s->receiver, true, sp_v3_scale(color, weight), sample.direction, square}};
    sp_doors_cross(s->group->transport->doors, &sample.shadow, &more.doors);
    add_arrival(s, more);
}

static void add_light(void *context, uint32_t index, float estimate, float weight)
{
    (void)estimate;
    sampling *s = context;
    const sp_baked_light *light = &s->group->tracer->punctual.list.items[index];
    bool is_soft = sp_point_is_probe(&s->point) && light->record->radius > 0 && weight == 1;
    uint32_t count = is_soft ? SOFT_RAYS : 1;
    sp_vec2 shift = {sp_random_unit(&s->sampler.random), sp_random_unit(&s->sampler.random)};
    for (uint32_t i = 0; i < count; i++)
        add_sample(
            s, sp_punctual_sample(light, &s->point, sp_shifted_fibonacci_point(i, count, shift)),
            s->weight * weight / (float)count, &s->shadows[index % SHADOW_CACHE_COUNT]);
}

static void add_punctual(sampling *s, float faint_share)
{
    const sp_punctual_lights *lights = &s->group->tracer->punctual;
    float threshold = sp_lamp_tree_total(&lights->tree, &s->point, 0) * faint_share + FLT_MIN;
    sp_lamp_tree_split(&lights->tree, &s->point, 0, threshold, sp_random_unit(&s->sampler.random),
                       add_light, s);
    for (uint32_t i = lights->lamp_count; i < lights->list.count; i++) {
        if (sp_sun_importance(&lights->list.items[i], &s->point, 0) > 0)
            add_light(s, i, 0, 1);
    }
}

static uint32_t full_sample_count(const sp_transport *transport, uint32_t receiver)
{
    const sp_elements *elements = transport->elements;
    return receiver < elements->count ? sp_max_u32(sp_element_size(elements, receiver), MIN_SAMPLES)
                                      : PROBE_SAMPLES;
}

/* As for sp_emitters_sample. */
static float emitter_ratio(const sp_transport *transport, uint32_t receiver)
{
    return (float)full_sample_count(transport, receiver) /
           (float)transport->receivers[receiver].ray_count;
}

static bool is_out_of_reach(const sp_group_light *group, sp_vec3 position)
{
    sp_shading_point point = {.position = position};
    return group->cutoff > 0 &&
           sp_lamp_tree_total(&group->tracer->punctual.tree, &point, 0) +
                   sp_lamp_tree_total(&group->tracer->emitters.tree, &point, 0) <
               NEGLIGIBLE_SHARE * group->cutoff;
}

static void sample_receiver(sampling *s, uint32_t count)
{
    const sp_transport *transport = s->group->transport;
    const sp_tracer *tracer = s->group->tracer;
    bool is_probe = s->receiver >= transport->elements->count;
    bool has_emitters = tracer->emitters.tree.nodes.count > 0 || tracer->sky.peaks.count > 0;
    uint32_t size = full_sample_count(transport, s->receiver);
    float ratio = emitter_ratio(transport, s->receiver);
    count = is_probe && !has_emitters ? 1 : count;
    for (uint32_t i = 0; i < count; i++, s->sampler.index++) {
        s->point = sp_receiver_start(transport, s->receiver, (2 * i + 1) * size / (2 * count),
                                     sp_sampler_2d(&s->sampler, SP_DIM_JITTER));
        if (i == 0 && is_out_of_reach(s->group, s->point.position))
            return;
        s->weight = is_probe ? 1 : 1 / (float)count;
        if (i == 0 || !is_probe)
            add_punctual(s, is_probe ? PROBE_FAINT_SHARE : ELEMENT_FAINT_SHARE);
        if (!has_emitters)
            continue;
        add_sample(s, sp_emitters_sample(&tracer->emitters, &s->point, ratio, &s->sampler),
                   1 / (float)count, NULL);
        add_sample(s, sp_sky_sample_peak(&tracer->sky, &s->point, &s->sampler), 1 / (float)count,
                   NULL);
    }
}

static bool is_worth_sampling(const survey *self, uint32_t receiver)
{
    const sp_elements *elements = self->group->transport->elements;
    if (!self->reached || receiver >= elements->count)
        return !self->reached || self->reached[receiver];
    for (uint32_t i = elements->neighbour_starts[receiver];
         i < elements->neighbour_starts[receiver + 1]; i++) {
        if (self->reached[elements->neighbours[i].element])
            return true;
    }
    return false;
}

static sampling *start_sampling(const survey *self, uint32_t job, sp_arena *arena)
{
    sampling *s = SP_NEW(arena, sampling, 1);
    s->group = self->group;
    s->arena = arena;
    s->sampler = sp_sampler_seeded(sp_seed(SP_SEED_ARRIVALS, job, self->is_scouting));
    return s;
}

static void keep_arrivals(const sampling *s, sp_worker *worker, sp_gated_arrivals *kept)
{
    kept->items =
        sp_arena_copy(&worker->results, s->found.items, s->found.count, sizeof *s->found.items);
    kept->count = s->found.count;
}

static void sample_receivers(void *context, size_t job, sp_worker *worker)
{
    const survey *self = context;
    const sp_transport *transport = self->group->transport;
    sampling *s = start_sampling(self, (uint32_t)job, &worker->scratch);
    uint32_t first = (uint32_t)job * RECEIVERS_PER_JOB;
    uint32_t end = sp_min_u32(first + RECEIVERS_PER_JOB, transport->receiver_count);
    for (s->receiver = first; s->receiver < end; s->receiver++) {
        s->first_own = s->found.count;
        if (transport->receivers[s->receiver].ray_count == 0)
            continue;
        if (self->is_scouting) {
            sample_receiver(s, s->receiver < transport->elements->count ? SCOUT_SAMPLES
                                                                        : PROBE_SCOUT_SAMPLES);
            self->reached[s->receiver] = s->found.count > s->first_own;
        } else if (is_worth_sampling(self, s->receiver)) {
            sample_receiver(s, full_sample_count(transport, s->receiver));
        }
    }
    if (!self->is_scouting)
        keep_arrivals(s, worker, &self->of_job[job]);
}

/* ---- Loose rays ---- */

/* The rest of its path finds every door closed but those that the ray itself crosses. */
static void follow_loose_ray(sampling *s, const sp_loose_ray *loose)
{
    const sp_transport *transport = s->group->transport;
    sp_ray ray = {loose->origin, loose->direction, INFINITY, 0};
    sp_hit hit;
    sp_paths_cast(s->group->tracer, &ray, 1, &hit);
    ray.max_distance = hit.distance;
    sp_tracer tracer = *s->group->tracer;
    tracer.doors = transport->doors->list.count > 0 ? transport->doors : NULL;
    sp_doors_cross(transport->doors, &ray, &tracer.crossed);

    bool emits = loose->material != SP_NONE;
    sp_path_rules rules = {&tracer, emits ? 0 : s->group->bounces};
    sp_shading_point point = {.position = loose->origin, .normal = loose->normal};
    sp_path_end end = sp_path_follow(&rules, &point, emitter_ratio(transport, loose->receiver),
                                     loose->direction, &hit, SP_NONE, &s->sampler);
    s->sampler.index++;
    sp_vec3 color = sp_v3_scale(emits ? end.emission : end.radiance,
                                sp_point_is_probe(&point) ? 4 * SP_PI : SP_PI);
    float share = loose->weight / (float)transport->receivers[loose->receiver].ray_count;
    s->receiver = loose->receiver;
    s->first_own = s->found.count;
    add_arrival(
        s, (sp_gated_arrival){{loose->receiver, emits, sp_v3_scale(color, share), loose->direction,
                               sp_luminance(color) * sp_luminance(color) * share},
                              tracer.crossed});
}

static void follow_loose_rays(void *context, size_t job, sp_worker *worker)
{
    const survey *self = context;
    const sp_group_light *group = self->group;
    const sp_disk_material *materials = SP_ARRAY(group->tracer->pack, MATERIALS);
    sampling *s = start_sampling(self, ~(uint32_t)job, &worker->scratch);
    size_t first = job * LOOSE_RAYS_PER_JOB;
    for (size_t i = first; i < first + LOOSE_RAYS_PER_JOB && i < group->transport->loose.count;
         i++) {
        const sp_loose_ray *loose = &group->transport->loose.items[i];
        if (loose->material == SP_NONE
                ? group->bounces > 0 && !is_out_of_reach(group, loose->origin)
                : sp_v3_largest(sp_v3_load(materials[loose->material].emission)) > 0)
            follow_loose_ray(s, loose);
    }
    keep_arrivals(s, worker, &self->of_job[job]);
}

static void run_survey(sp_build *build, sp_arena *arena, survey *self, size_t job_count,
                       sp_job *job, sp_gated_arrivals *all)
{
    sp_arena results = {.policy = arena->policy};
    self->of_job = SP_NEW(&results, sp_gated_arrivals, job_count);
    sp_jobs_run(build, NULL, job_count, job, self, &results);
    for (size_t i = 0; i < job_count; i++) {
        const sp_gated_arrivals *found = &self->of_job[i];
        if (found->count > 0)
            memcpy(SP_EXTEND(arena, *all, found->count), found->items,
                   found->count * sizeof *found->items);
    }
    sp_arena_free(&results);
}

sp_gated_arrivals sp_first_arrivals(sp_build *build, sp_arena *arena, const sp_group_light *group)
{
    const sp_transport *transport = group->transport;
    size_t job_count = (transport->receiver_count + RECEIVERS_PER_JOB - 1) / RECEIVERS_PER_JOB;
    sp_gated_arrivals all = {0};
    survey self = {.group = group};
    if (group->cutoff > 0) {
        self.is_scouting = true;
        self.reached = SP_NEW(arena, bool, transport->receiver_count);
        run_survey(build, arena, &self, job_count, sample_receivers, &all);
        self.is_scouting = false;
    }
    run_survey(build, arena, &self, job_count, sample_receivers, &all);
    run_survey(build, arena, &self,
               (transport->loose.count + LOOSE_RAYS_PER_JOB - 1) / LOOSE_RAYS_PER_JOB,
               follow_loose_rays, &all);
    return all;
}
