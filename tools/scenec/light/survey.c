/* Looks around each site before any light is traced.
 *
 * A texel that is partly under a crate or a wall is still seen, so its site must not stay in the
 * dark there: it moves to the nearest way out. A site under a decal or a coincident face moves on
 * top of that. Last, the distance to whatever stands near says how widely paths may start. */
#include "tools/scenec/light/atlas.h"

#include "tools/common/base/jobs.h"

/* In texels. High enough to see over the ridges of a curved chart. */
#define LOOKOUT_HEIGHT 0.2f

/* A parallel face within this many texels, and this many metres, is lying on the surface. */
#define COVER_TEXELS 0.15f
#define COVER_METRES 0.03f
#define PARALLEL_COSINE 0.98f
#define MAX_COVERS 4

/* In steps. A diamond of this radius has the area of a texel. */
#define FULL_SPREAD 0.7f

/* In steps: how far beyond a solid's side a site is put. */
#define EXIT_MARGIN 0.08f

static bool is_parallel(const sp_tracer *tracer, const sp_hit *hit, sp_vec3 normal)
{
    sp_vec3 corners[3];
    sp_vec3 cross = sp_hit_corners(&tracer->surfaces, hit, corners);
    return fabsf(sp_v3_dot(sp_v3_normalize(cross), normal)) > PARALLEL_COSINE;
}

/* Climbs on to any covers, and keeps the rise and the lookout below whatever else is overhead. */
static void settle_height(const sp_tracer *tracer, sp_site *site)
{
    float size = sp_site_size(site);
    float standoff = sp_standoff(&tracer->surfaces, site->position);
    float depth = sp_min(COVER_TEXELS * size, COVER_METRES);
    site->lookout = sp_max(LOOKOUT_HEIGHT * size, site->rise);
    for (int i = 0; i < MAX_COVERS; i++) {
        sp_vec3 start = sp_v3_add_scaled(site->position, site->face, standoff);
        sp_hit hit = sp_find_solid(tracer, start, site->face, 2 * site->lookout);
        if (hit.triangle == SP_NONE)
            break;
        if (i + 1 == MAX_COVERS || hit.distance > depth || !is_parallel(tracer, &hit, site->face)) {
            site->lookout = hit.distance / 2;
            break;
        }
        site->position = sp_v3_add_scaled(start, site->face, hit.distance);
        depth -= hit.distance;
    }
    site->rise = sp_min(site->rise, site->lookout) + standoff;
    site->lookout += standoff;
}

static bool is_clear(const sp_tracer *tracer, const sp_site *site)
{
    sp_vec3 eye = sp_site_lookout(site);
    for (int axis = 0; axis < 2; axis++) {
        if (!sp_is_in_sight(tracer, sp_v3_add_scaled(eye, site->steps[axis], -SP_SITE_REACH),
                            sp_v3_add_scaled(eye, site->steps[axis], SP_SITE_REACH)))
            return false;
    }
    return true;
}

/* Whether the site's own surface goes on at `point`. Beyond the end of a floor may lie daylight
 * that no part of the floor sees. */
static bool has_own_ground(const sp_sites *sites, uint32_t index, sp_vec3 point)
{
    const sp_site *site = &sites->list.items[index];
    sp_atlas_spot spot;
    return (site->flags & (SP_SITE_LONE | SP_SITE_GROUND)) ||
           sp_atlas_drop(sites->tracer, point, site->face, sp_site_size(site) / 2, &spot);
}

/* A back is a way out, unless a front lies in the same place: that is a wall of no thickness. */
static bool is_way_out(const sp_tracer *tracer, sp_vec3 eye, sp_vec3 way, const sp_hit *hit)
{
    sp_query_options fronts = tracer->solids;
    fronts.flags |= SP_QUERY_SKIP_BACKS;
    sp_ray ray = {eye, way, hit->distance + sp_standoff(&tracer->surfaces, eye), 0};
    bool blocked = false;
    return hit->back && sp_raycast_any(tracer->pack, &ray, &fronts, &blocked) == SP_OK && !blocked;
}

/* What lies around a site, at the height of its lookout. */
typedef struct surroundings {
    float nearest;    /* in steps */
    sp_vec3 exits[8]; /* just beyond each back that it sees, the nearest first */
    uint32_t exit_count;
} surroundings;

static surroundings look_around(const sp_tracer *tracer, const sp_site *site)
{
    surroundings around = {.nearest = SP_SITE_REACH};
    sp_vec3 eye = sp_site_lookout(site);
    float distances[8];
    for (uint32_t i = 0; i < 8; i++) {
        /* The diagonals matter only for finding a way out. */
        if (i == 4 && around.exit_count == 0)
            break;
        sp_vec3 step = sp_site_step(site, i % 4);
        if (i >= 4)
            step = sp_v3_scale(sp_v3_add(step, sp_site_step(site, (i + 1) % 4)), FULL_SPREAD);
        float length = sp_v3_length(step);
        sp_hit hit = sp_find_solid(tracer, eye, sp_v3_normalize(step), SP_SITE_REACH * length);
        if (hit.triangle == SP_NONE)
            continue;
        float distance = hit.distance / length;
        around.nearest = sp_min(around.nearest, distance);
        if (!is_way_out(tracer, eye, sp_v3_normalize(step), &hit))
            continue;
        uint32_t place = around.exit_count++;
        for (; place > 0 && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            around.exits[place] = around.exits[place - 1];
        }
        distances[place] = distance;
        around.exits[place] = sp_v3_add_scaled(site->position, step, distance + EXIT_MARGIN);
    }
    return around;
}

static void move_out(const sp_sites *sites, uint32_t index, const surroundings *around)
{
    sp_site *site = &sites->list.items[index];
    for (uint32_t i = 0; i < around->exit_count; i++) {
        sp_site moved = *site;
        moved.position = around->exits[i];
        if (has_own_ground(sites, index, moved.position) &&
            !sp_is_buried(sites->tracer, sp_site_lookout(&moved), site->face)) {
            /* The way out was found at this height; lower down the solid may be wider. */
            moved.rise = moved.lookout;
            moved.flags |= SP_SITE_MOVED;
            moved.spread = 0;
            *site = moved;
            return;
        }
    }
}

static void survey_block(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const sp_sites *sites = context;
    const sp_tracer *tracer = sites->tracer;
    sp_interval range = sp_sites_block(sites, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        sp_site *site = &sites->list.items[i];
        if (site->flags & SP_SITE_CLEAR) {
            site->rise += sp_standoff(&tracer->surfaces, site->position);
            site->spread = FULL_SPREAD;
            continue;
        }
        settle_height(tracer, site);
        float spread = site->flags & SP_SITE_LONE ? 0 : FULL_SPREAD;
        if (is_clear(tracer, site)) {
            site->flags |= SP_SITE_CLEAR;
            site->spread = spread;
            continue;
        }
        surroundings around = look_around(tracer, site);
        site->spread = sp_min(spread, FULL_SPREAD * around.nearest);
        if (around.exit_count > 0 && sp_is_buried(tracer, sp_site_lookout(site), site->face))
            move_out(sites, i, &around);
    }
}

void sp_sites_survey(sp_build *build, sp_sites *sites)
{
    sp_jobs_run(build, "placing samples", sp_sites_block_count(sites), survey_block, sites, NULL);
}
