/* Places the probes, as a facility location problem that is solved greedily.
 *
 * Sites start above the points that want reflections, and drift into the open. Each point scores
 * the sites near it, by whether it reaches them, lies in their boxes and is close. The site that
 * raises the total most is taken, until the budget is spent or no site would serve its points
 * clearly better than they are served. So every room gets a probe before a large one gets a second.
 */
#include "tools/scenec/reflection/box_fit.h"
#include "tools/scenec/reflection/demand.h"

enum {
    TEXELS_PER_POINT = 256, /* of the lightmap, so that the effort follows the bake's */
    MIN_POINTS = 256,
    MAX_POINTS = 2048,
    POINTS_PER_SITE = 4,
    CENTRING_STEPS = 3,
    SITES_PER_POINT = 16 /* that it scores: the nearest */
};

/* Metres from its surface at which a site starts, if there is room. */
#define START_HEIGHT 1.5f
/* A site that sees this share of back faces is inside something, or behind the scenery. */
#define MAX_BURIED 0.25f
/* Metres. Nobody sees into a smaller space, unless it is this share of the whole scene. */
#define MIN_SIZE 0.3f
#define MIN_SHARE_OF_SCENE 0.05f
/* Sites that are nearer to each other than this share of their space's size are one. */
#define SAME_SITE 0.2f
/* A point's score halves at this many times its site's size, or at these metres if that is more. */
#define RANGE_IN_SIZES 1.5f
#define MIN_RANGE 3.0f
/* A site is worth a probe if it raises the scores of the points that it would take by this much on
 * average, and the total by this share of the number of points. */
#define MIN_MEAN_GAIN 0.25f
#define MIN_TOTAL_GAIN 0.004f

typedef struct site {
    sp_disk_reflection_probe probe;
    float size; /* of its space, in metres; 0 if it is no use */
} site;

typedef struct score {
    uint32_t site;
    float value; /* from 0 to 1 */
} score;

typedef struct placer {
    const sp_pack *pack;
    sp_demand demand;
    float min_size;
    site *sites; /* the artists' first */
    uint32_t site_count, placed_count;
    score (*scores)[SITES_PER_POINT]; /* for each point */
    float *served;                    /* for each point, its best score among the sites taken */
} placer;

/* ---- Sites ---- */

static sp_vec3 site_position(const site *of)
{
    return sp_v3_load(of->probe.position);
}

static void find_site(void *context, size_t index, sp_worker *worker)
{
    (void)worker;
    const placer *p = context;
    sp_demand_point from = p->demand.items[index * POINTS_PER_SITE];
    sp_vec3 position = from.position;
    sp_vec3 step = sp_v3_scale(from.normal, START_HEIGHT);
    sp_surroundings around = {0};
    for (int i = 0; i <= CENTRING_STEPS && around.buried <= MAX_BURIED; i++) {
        sp_vec3 direction = sp_v3_normalize(step);
        float clear = sp_clear_distance(p->pack, position, direction, 2 * sp_v3_length(step));
        position = sp_v3_add_scaled(position, direction, clear / 2);
        around = sp_look_around(p->pack, position);
        step = sp_v3_scale(around.drift, 2);
    }
    site *found = &p->sites[p->placed_count + index];
    sp_v3_store(found->probe.position, position);
    found->size = around.buried <= MAX_BURIED && around.size >= p->min_size ? around.size : 0;
}

static bool repeats(const placer *p, const site *new_site, const site *old_site)
{
    sp_ray ray = sp_ray_between(site_position(new_site), site_position(old_site));
    return ray.max_distance < SAME_SITE * sp_min(new_site->size, old_site->size) &&
           sp_clear_distance(p->pack, ray.origin, ray.direction, ray.max_distance) ==
               ray.max_distance;
}

static void drop_useless_sites(placer *p)
{
    uint32_t kept = p->placed_count;
    for (uint32_t i = p->placed_count; i < p->site_count; i++) {
        bool useful = p->sites[i].size > 0;
        for (uint32_t k = 0; k < kept && useful; k++)
            useful = !repeats(p, &p->sites[i], &p->sites[k]);
        if (useful)
            p->sites[kept++] = p->sites[i];
    }
    p->site_count = kept;
}

static void fit_site(void *context, size_t index, sp_worker *worker)
{
    (void)worker;
    const placer *p = context;
    site *fitted = &p->sites[index];
    fitted->probe = sp_fit_probe(p->pack, site_position(fitted));
    fitted->probe.flags = index < p->placed_count ? SP_DISK_REFLECTION_PROBE_PLACED : 0;
}

/* ---- Scores ---- */

/* The score if the site is in plain sight. */
static float best_case(const site *of, sp_vec3 point)
{
    float far =
        sp_v3_distance(point, site_position(of)) / sp_max(MIN_RANGE, RANGE_IN_SIZES * of->size);
    return 1 / ((1 + far * far) * (1 + sp_reflection_box_distance(&of->probe, point)));
}

static void score_sites(void *context, size_t index, sp_worker *worker)
{
    (void)worker;
    const placer *p = context;
    sp_vec3 point = p->demand.items[index].position;
    score *scores = p->scores[index];
    for (uint32_t i = 0; i < p->site_count; i++) {
        float value = best_case(&p->sites[i], point);
        if (i < p->placed_count) {
            value *= (float)sp_reflection_reach(p->pack, &p->sites[i].probe, point, SP_NONE) / 2;
            p->served[index] = sp_max(p->served[index], value);
            continue;
        }
        uint32_t place = SITES_PER_POINT;
        for (; place > 0 && scores[place - 1].value < value; place--)
            if (place < SITES_PER_POINT)
                scores[place] = scores[place - 1];
        if (place < SITES_PER_POINT)
            scores[place] = (score){i, value};
    }
    for (score *s = scores; s < scores + SITES_PER_POINT && s->value > 0; s++)
        s->value *=
            (float)sp_reflection_reach(p->pack, &p->sites[s->site].probe, point, SP_NONE) / 2;
}

/* ---- Choosing ---- */

typedef struct tally {
    float gain;
    uint32_t taken;   /* the points that it would serve better */
    uint32_t rescued; /* those of them that nothing serves */
} tally;

/* SP_NONE if no site is worth a probe. */
static uint32_t best_site(const placer *p, tally *tallies)
{
    memset(tallies, 0, p->site_count * sizeof *tallies);
    for (size_t i = 0; i < p->demand.count; i++)
        for (const score *s = p->scores[i]; s < p->scores[i] + SITES_PER_POINT; s++)
            if (s->value > p->served[i]) {
                tallies[s->site].gain += s->value - p->served[i];
                tallies[s->site].taken++;
                tallies[s->site].rescued += p->served[i] == 0;
            }
    uint32_t best = SP_NONE;
    for (uint32_t i = 0; i < p->site_count; i++) {
        tally t = tallies[i];
        bool opens_a_room = 2 * t.rescued > t.taken;
        bool improves = t.gain > MIN_MEAN_GAIN * (float)t.taken &&
                        t.gain > MIN_TOTAL_GAIN * (float)p->demand.count;
        if ((opens_a_room || improves) && (best == SP_NONE || t.gain > tallies[best].gain))
            best = i;
    }
    return best;
}

static void take_site(placer *p, uint32_t taken)
{
    for (size_t i = 0; i < p->demand.count; i++)
        for (const score *s = p->scores[i]; s < p->scores[i] + SITES_PER_POINT; s++)
            if (s->site == taken)
                p->served[i] = sp_max(p->served[i], s->value);
}

static float scene_extent(const sp_pack *pack)
{
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++)
        bounds = sp_box_union(bounds, sp_box_load(&SP_ARRAY(pack, INSTANCES)[i].bounds));
    return sp_v3_largest(sp_box_extent(bounds));
}

static void prepare_sites(sp_build *build, placer *p)
{
    uint32_t found_count = (uint32_t)(p->demand.count + POINTS_PER_SITE - 1) / POINTS_PER_SITE;
    p->placed_count = SP_COUNT(p->pack, REFLECTION_PROBES);
    p->site_count = p->placed_count + found_count;
    p->min_size = sp_min(MIN_SIZE, MIN_SHARE_OF_SCENE * scene_extent(p->pack));
    p->sites = SP_NEW(&build->scratch, site, p->site_count);
    for (uint32_t i = 0; i < p->placed_count; i++) {
        p->sites[i].probe = SP_ARRAY(p->pack, REFLECTION_PROBES)[i];
        p->sites[i].size = sp_look_around(p->pack, site_position(&p->sites[i])).size;
    }
    sp_jobs_run(build, NULL, found_count, find_site, p, NULL);
    drop_useless_sites(p);
    sp_jobs_run(build, NULL, p->site_count, fit_site, p, NULL);
}

/* As many as the settings allow, if each is as small as can be and takes half of the bytes. */
static uint32_t probe_budget(const sp_reflection_settings *settings)
{
    size_t least_size = sizeof(uint32_t) * sp_reflection_texel_count(SP_DISK_REFLECTION_LAYER_SIDE);
    return (uint32_t)fmin(settings->max_probes,
                          settings->max_megabytes * 1e6 / 2 / (double)least_size);
}

void sp_place_probes(const sp_stage_call *call)
{
    sp_build *build = call->build;
    const sp_reflection_settings *settings = &call->settings->reflections;
    sp_pack pack;
    sp_model_view(call->model, &pack);
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    float point_count =
        sp_clamp((float)sp_lightmap_texel_count(&pack) / TEXELS_PER_POINT, MIN_POINTS, MAX_POINTS);
    placer p = {.pack = &pack,
                .demand = sp_sample_demand(&build->scratch, &pack, settings->everywhere,
                                           (uint32_t)point_count)};
    prepare_sites(build, &p);
    p.scores = sp_arena_alloc(&build->scratch, p.demand.count, sizeof *p.scores);
    p.served = SP_NEW(&build->scratch, float, p.demand.count);
    sp_jobs_run(build, NULL, p.demand.count, score_sites, &p, NULL);

    SP_LIST(sp_disk_reflection_probe) probes = {0};
    tally *tallies = SP_NEW(&build->scratch, tally, p.site_count);
    for (uint32_t i = 0; i < p.placed_count; i++)
        *SP_PUSH(&build->arena, probes) = p.sites[i].probe;
    while (probes.count < probe_budget(settings)) {
        uint32_t best = best_site(&p, tallies);
        if (best == SP_NONE)
            break;
        take_site(&p, best);
        *SP_PUSH(&build->arena, probes) = p.sites[best].probe;
    }
    sp_arena_rewind(&build->scratch, mark);
    SP_PUT(build, call->model, REFLECTION_PROBES, probes.items, probes.count);
}
