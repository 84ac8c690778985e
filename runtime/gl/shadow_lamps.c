/* Chooses the baked lamps from which movers cast shadows.
 *
 * Suns come first. The other lamps are scored by their share of the light on the movers that loom
 * largest, as the probes have it. Every term changes smoothly as the eye and the movers move, and a
 * lamp fades out as it nears the best of those that were not chosen, so no shadow pops. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

enum {
    MAX_MOVERS = 12,
    MAX_TRIED =
        10, /* lamps for each mover: those that would be brightest with nothing in the way */
    MAX_RANKED = MAX_MOVERS * MAX_TRIED
};

/* A mover's lamps count for less once they give under this share of all its light. */
#define MIN_LAMPLIGHT 0.05f
/* A lamp with less than this share of the movers' lamplight casts no shadow. */
#define MIN_SHARE 0.01f
/* A lamp's shadows are whole once its score is this many times that of the best without any. */
#define CLEAR_LEAD 1.2f
/* Strengths are multiples of one over this, since each change costs the movers their probe light.
 */
#define STRENGTH_STEPS 32.0f

/* The highest scores so far, in descending order. */
typedef struct ranking {
    uint32_t count, limit;
    uint32_t ids[MAX_RANKED];
    float scores[MAX_RANKED];
} ranking;

/* Adds to the score of `id`. */
static void rank(ranking *list, uint32_t id, float score)
{
    if (!(score > 0 && score <= FLT_MAX))
        return;
    uint32_t place = 0;
    while (place < list->count && list->ids[place] != id)
        place++;
    if (place < list->count)
        score += list->scores[place];
    else if (list->count < list->limit)
        list->count++;
    else if (score <= list->scores[--place])
        return;
    for (; place > 0 && list->scores[place - 1] < score; place--) {
        list->ids[place] = list->ids[place - 1];
        list->scores[place] = list->scores[place - 1];
    }
    list->ids[place] = id;
    list->scores[place] = score;
}

static float score_at(const ranking *list, uint32_t place)
{
    return place < list->count ? list->scores[place] : 0;
}

static bool get_baked_light(const sp_pack *pack, uint32_t index, bool sun, sp_light *light)
{
    return sp_light_get(pack, index, light) == SP_OK && light->bake == SP_BAKE_ALL &&
           (light->type == SP_LIGHT_SUN) == sun;
}

static float brightest_part(const float color[3])
{
    return sp_v3_largest(sp_v3_load(color));
}

static void score_lamps_at(const sp_gl_scene *scene, sp_vec3 point, float weight, ranking *lamps)
{
    ranking tried = {.limit = MAX_TRIED};
    sp_light light;
    for (uint32_t i = 0; i < scene->info.light_count; i++) {
        if (!get_baked_light(scene->pack, i, false, &light))
            continue;
        sp_incident incident = sp_light_incident(&light, point);
        rank(&tried, i, brightest_part(incident.irradiance));
    }
    sp_harmonics all;
    sp_harmonics direct[MAX_TRIED];
    if (tried.count == 0 || sp_light_at_point(scene->pack, point, SP_NONE, &all) != SP_OK ||
        sp_direct_light_at_point(scene->pack, point, SP_NONE, tried.ids, tried.count, direct) !=
            SP_OK)
        return;
    float total = MIN_LAMPLIGHT * brightest_part(all.terms[0]);
    for (uint32_t i = 0; i < tried.count; i++)
        total += brightest_part(direct[i].terms[0]);
    for (uint32_t i = 0; i < tried.count; i++)
        rank(lamps, tried.ids[i], weight * brightest_part(direct[i].terms[0]) / total);
}

/* Returns the sum of the movers' weights. */
static float score_lamps(const sp_gl_scene *scene, sp_vec3 eye, ranking *lamps)
{
    const sp_gl_movers *movers = &scene->shadows.movers;
    ranking nearest = {.limit = MAX_MOVERS + 1};
    for (uint32_t i = 0; i < movers->count; i++) {
        sp_box bounds = movers->items[i].bounds;
        float size = sp_v3_length(sp_box_extent(bounds));
        float looming = size / (size + sp_v3_distance(sp_box_center(bounds), eye));
        rank(&nearest, i, looming * looming * looming);
    }
    float total = 0;
    for (uint32_t i = 0; i < sp_min_u32(nearest.count, MAX_MOVERS); i++) {
        float weight = nearest.scores[i] - score_at(&nearest, MAX_MOVERS);
        score_lamps_at(scene, sp_box_center(movers->items[nearest.ids[i]].bounds), weight, lamps);
        total += weight;
    }
    return total;
}

static void add_choice(sp_gl_baked_shadows *chosen, uint32_t light, float strength)
{
    strength = roundf(sp_min(strength, 1) * STRENGTH_STEPS) / STRENGTH_STEPS;
    if (!(strength > 0))
        return;
    uint32_t place = chosen->count++;
    for (; place > 0 && chosen->lights[place - 1] > light; place--) {
        chosen->lights[place] = chosen->lights[place - 1];
        chosen->strengths[place] = chosen->strengths[place - 1];
    }
    chosen->lights[place] = light;
    chosen->strengths[place] = strength;
}

void sp_gl_choose_baked_shadows(sp_gl_scene *scene, sp_vec3 eye)
{
    sp_gl_shadows *shadows = &scene->shadows;
    shadows->baked = (sp_gl_baked_shadows){0};
    uint32_t room = shadows->options.max_baked_lights;
    if (room == 0 || shadows->options.side == 0 || shadows->movers.count == 0 ||
        !scene->lighting.baked)
        return;

    ranking suns = {.limit = sp_min_u32(room, SP_GL_MAX_SHADOWED_SUNS)};
    sp_light light;
    for (uint32_t i = 0; i < scene->info.light_count; i++)
        if (get_baked_light(scene->pack, i, true, &light))
            rank(&suns, i, light.intensity * brightest_part(light.color));
    for (uint32_t i = 0; i < suns.count; i++)
        add_choice(&shadows->baked, suns.ids[i], 1);
    room -= suns.count;

    ranking lamps = {.limit = MAX_RANKED};
    float least = room > 0 ? MIN_SHARE * score_lamps(scene, eye, &lamps) : 0;
    least = sp_max(least, score_at(&lamps, room));
    for (uint32_t i = 0; i < sp_min_u32(lamps.count, room); i++)
        add_choice(&shadows->baked, lamps.ids[i], (lamps.scores[i] / least - 1) / (CLEAR_LEAD - 1));
}
