/* Rooms are often exported without their lamps, because a real-time viewer lights them through
 * their walls. To a baker such a room is black.
 *
 * Random walks from points on the surfaces look for a way out. If most find none, each of those
 * points proposes a site in the air before it. Sites are taken greedily, the roomiest first,
 * unless a lamp is already near and in sight. Those points favour detail, so more are then
 * spread by area, to find the bare rooms and corridors.
 *
 * A bare level may have no more inside than outside, as an empty hull has. But its floors show from
 * above, through its one-sided ceilings. If those are dark, they propose the sites. */
#include "tools/scenec/light/default_lamps.h"

#include "tools/common/base/sort.h"
#include "tools/common/geometry/source_survey.h"
#include "tools/common/geometry/warps.h"

enum {
    POINT_COUNT = 512,
    SCOUT_COUNT = 1536, /* the points by area */
    /* A point is dark if this many rays stay indoors. Enough points are so in a room whose
     * openings are a three-hundredth of its surface. */
    WALK_RAYS = 160,
    WALK_LENGTH = 4,
    FIRST_RAYS = 8, /* of the walks; a point is buried in a solid if half of these meet backs */
    SITE_RAYS = 32,
    MAX_SITE_BACKS = 2,
    MAX_LAMPS = 128
};

#define MIN_DARK_SHARE 0.6f   /* of the points that are not buried; a bare shell has under half */
#define MIN_FLOOR_SHARE 0.04f /* of all the points, that are on such floors */
/* The y of a normal. From the underside of what stands on a floor, a ray starts below that floor.
 */
#define UNDERSIDE -0.99f
/* Of the scene's size. The back of a two-sided face is the inside of something if it is this near,
 * and otherwise a wall. */
#define SOLID_DEPTH 0.03f
/* A room is this many metres high, or else half as high as the highest and one of these shares of
 * the scene's size and height. The space under a table is neither, nor is a gap in a machine. */
#define ROOM_HEIGHT 1.9f
#define MIN_SIZE_SHARE 0.05f
#define MIN_HEIGHT_SHARE 0.25f
/* In metres. If the highest room is higher, the scene is in some other unit. */
#define MAX_ROOM_HEIGHT 40.0f
/* A lower place may be a passage, if it is this share of a room's height and this many heights from
 * every room's lamp. A nearer one is furniture, and so is a somewhat further one that its light
 * reaches. */
#define MIN_PASSAGE_SHARE 0.3f
#define MIN_PASSAGE_DISTANCE 1.0f
#define MAX_FURNITURE_DISTANCE 2.0f
/* Of a lamp's room. A place under it that is open to its light is furniture too, in any unit. */
#define FURNITURE_HEIGHT 0.5f
#define MIN_LIT_RAYS 3u

/* In heights of a lamp's room. */
#define LAMP_HEIGHT 0.62f
#define LAMP_RADIUS 0.12f
#define LAMP_SPACING 1.4f
#define MAX_LAMP_SPACING 8.0f /* where there would be too many */
#define MIN_CLEARANCE 0.15f
/* At one height from a lamp. It is near that of open shade, so one exposure suits both. */
#define LAMP_LUX 2000.0f

typedef enum exposure { BURIED, DARK, REACHED } exposure;

typedef struct site {
    sp_vec3 position;
    float height;    /* of the room there */
    float clearance; /* to the nearest surface */
} site;

static bool is_inside(const sp_survey *survey, const sp_survey_hit *hit)
{
    return hit->back && (!(survey->parts.items[hit->point.part].flags & SP_DISK_TRAIT_TWO_SIDED) ||
                         hit->distance < SOLID_DEPTH * survey->size);
}

static sp_survey_point side_met(sp_survey_hit hit)
{
    hit.point.normal = hit.back ? sp_v3_negate(hit.point.normal) : hit.point.normal;
    return hit.point;
}

static exposure walk_from(const sp_survey *survey, sp_survey_point start, sp_random *random)
{
    sp_survey_point at = start;
    uint32_t back_count = 0;
    for (uint32_t i = 0; i < WALK_RAYS; i++) {
        sp_frame frame = sp_frame_around(at.normal);
        float radial = sp_random_unit(random);
        sp_survey_hit hit = sp_survey_cast(
            survey, at.position,
            sp_on_hemisphere(&frame, (sp_vec2){0.98f * radial, sp_random_unit(random)}));
        if (hit.distance == INFINITY)
            return i == 0 && start.normal.y < UNDERSIDE ? BURIED : REACHED;
        bool ends = is_inside(survey, &hit);
        back_count += ends;
        if (i < FIRST_RAYS && 2 * back_count >= FIRST_RAYS)
            return BURIED;
        at = side_met(hit);
        if (ends || i < FIRST_RAYS || i % WALK_LENGTH == 0)
            at = start;
    }
    return DARK;
}

/* Moves to this share of the way across the air along an axis, by no more than `limit`. Returns the
 * width of that air, which is infinite if it is open. */
static float move_across(const sp_survey *survey, sp_vec3 *position, sp_vec3 axis, float share,
                         float limit)
{
    float behind = sp_survey_cast(survey, *position, sp_v3_negate(axis)).distance;
    float width = behind + sp_survey_cast(survey, *position, axis).distance;
    if (width < INFINITY)
        *position =
            sp_v3_add_scaled(*position, axis, sp_clamp(share * width - behind, -limit, limit));
    return width;
}

/* Its clearance is 0 if there is no room there. */
static site propose_site(const sp_survey *survey, sp_survey_point from)
{
    const sp_vec3 up = {0, 1, 0};
    float depth = sp_survey_cast(survey, from.position, from.normal).distance;
    if (depth == INFINITY)
        return (site){0};
    site found = {sp_v3_add_scaled(from.position, from.normal, depth / 4), .clearance = INFINITY};
    float height = move_across(survey, &found.position, up, LAMP_HEIGHT, INFINITY);
    move_across(survey, &found.position, sp_v3(1, 0, 0), 0.5f, height / 2);
    move_across(survey, &found.position, sp_v3(0, 0, 1), 0.5f, height / 2);
    found.height = move_across(survey, &found.position, up, LAMP_HEIGHT, INFINITY);
    uint32_t back_count = 0;
    for (uint32_t i = 0; i < SITE_RAYS; i++) {
        sp_survey_hit hit =
            sp_survey_cast(survey, found.position, sp_on_sphere(sp_fibonacci_point(i, SITE_RAYS)));
        /* A lid that faces up is still a ceiling. */
        back_count += is_inside(survey, &hit) && hit.point.normal.y < -UNDERSIDE;
        found.clearance = sp_min(found.clearance, hit.distance);
    }
    bool is_roomy = back_count <= MAX_SITE_BACKS && found.clearance > MIN_CLEARANCE * found.height;
    return is_roomy ? found : (site){0};
}

static int roomier_first(const void *a, const void *b)
{
    return SP_COMPARE(((const site *)b)->clearance, ((const site *)a)->clearance);
}

typedef struct lamp_plan {
    const sp_survey *survey;
    float room_height; /* the least */
    float spacing;
    site lamps[MAX_LAMPS];
    uint32_t count;
} lamp_plan;

static bool is_in_sight(const sp_survey *survey, sp_vec3 from, sp_vec3 to)
{
    return sp_survey_cast(survey, from, sp_v3_normalize(sp_v3_sub(to, from))).distance >=
           sp_v3_distance(from, to);
}

static bool is_lit_by(const sp_survey *survey, const site *lamp, sp_survey_point point)
{
    return sp_v3_dot(sp_v3_sub(lamp->position, point.position), point.normal) > 0 &&
           is_in_sight(survey, point.position, lamp->position);
}

static bool is_open_to(const sp_survey *survey, const site *lamp, sp_vec3 position,
                       uint32_t min_rays)
{
    uint32_t lit_count = 0;
    for (uint32_t i = 0; i < SITE_RAYS && lit_count < min_rays; i++) {
        sp_survey_hit hit =
            sp_survey_cast(survey, position, sp_on_sphere(sp_fibonacci_point(i, SITE_RAYS)));
        lit_count += hit.distance < INFINITY && is_lit_by(survey, lamp, side_met(hit));
    }
    return lit_count == min_rays;
}

static bool is_furniture(const lamp_plan *plan, const site *lamp, site place)
{
    float distance = sp_v3_distance(lamp->position, place.position) / lamp->height;
    if (lamp->height < plan->room_height || distance >= MAX_FURNITURE_DISTANCE)
        return false;
    if (place.height < plan->room_height)
        return distance < MIN_PASSAGE_DISTANCE || is_open_to(plan->survey, lamp, place.position, 1);
    return place.height < FURNITURE_HEIGHT * lamp->height &&
           is_open_to(plan->survey, lamp, place.position, MIN_LIT_RAYS);
}

static bool serves(const lamp_plan *plan, const site *lamp, site place)
{
    float distance = sp_v3_distance(lamp->position, place.position);
    return distance < lamp->clearance ||
           (distance < plan->spacing * lamp->height &&
            is_in_sight(plan->survey, place.position, lamp->position)) ||
           is_furniture(plan, lamp, place);
}

static bool needs_lamp(const lamp_plan *plan, site place, float min_height)
{
    if (plan->count == MAX_LAMPS || place.height < min_height)
        return false;
    for (const site *lamp = plan->lamps; lamp < plan->lamps + plan->count; lamp++)
        if (serves(plan, lamp, place))
            return false;
    return true;
}

static float least_room_height(const sp_survey *survey, float highest)
{
    if (highest > MAX_ROOM_HEIGHT)
        return highest / 2;
    float least =
        sp_min(MIN_SIZE_SHARE * survey->size, MIN_HEIGHT_SHARE * sp_box_extent(survey->bounds).y);
    return sp_min(ROOM_HEIGHT, sp_max(highest / 2, least));
}

/* Rooms come first, and passages only if there is a room. */
static void choose_sites(lamp_plan *plan, site *sites, uint32_t count)
{
    sp_sort(sites, count, sizeof *sites, roomier_first);
    plan->room_height = least_room_height(plan->survey, sites->height);
    plan->spacing = LAMP_SPACING;
    do {
        plan->count = 0;
        for (uint32_t i = 0; i < count; i++)
            if (needs_lamp(plan, sites[i], plan->room_height))
                plan->lamps[plan->count++] = sites[i];
        for (uint32_t i = 0; i < count && plan->count > 0; i++)
            if (needs_lamp(plan, sites[i], MIN_PASSAGE_SHARE * plan->room_height))
                plan->lamps[plan->count++] = sites[i];
        plan->spacing *= 1.25f;
    } while (plan->count == MAX_LAMPS && plan->spacing < MAX_LAMP_SPACING);
}

/* Returns how many sites it has added. */
static uint32_t scout_for_sites(const sp_survey *survey, site *sites)
{
    sp_survey_point *points = SP_NEW(survey->arena, sp_survey_point, SCOUT_COUNT);
    uint32_t count = sp_survey_sample(survey, SP_SPREAD_BY_AREA, points, SCOUT_COUNT);
    sp_random random = {0};
    uint32_t added = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i % 2 && (survey->parts.items[points[i].part].flags & SP_DISK_TRAIT_TWO_SIDED))
            points[i].normal = sp_v3_negate(points[i].normal);
        sites[added] = propose_site(survey, points[i]);
        added += sites[added].clearance > 0 && walk_from(survey, points[i], &random) == DARK;
    }
    return added;
}

/* Moves the dark points to the front and returns how many they are, or 0 if they are too few. */
static uint32_t keep_dark_points(const sp_survey *survey, sp_survey_point *points, uint32_t count,
                                 uint32_t *reached_count)
{
    sp_random random = {0};
    uint32_t counts[REACHED + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        exposure found = walk_from(survey, points[i], &random);
        if (found == DARK)
            points[counts[DARK]] = points[i];
        counts[found]++;
        if ((float)counts[REACHED] > (1 - MIN_DARK_SHARE) * (float)(count - counts[BURIED]))
            return 0;
    }
    *reached_count = counts[REACHED];
    return counts[DARK];
}

/* Whether the only face over the point is one that is not drawn from above. */
static bool shows_from_above(const sp_survey *survey, sp_vec3 position)
{
    const sp_vec3 up = {0, 1, 0};
    sp_survey_hit ceiling = sp_survey_cast(survey, position, up);
    return ceiling.distance < INFINITY && !ceiling.back &&
           !(survey->parts.items[ceiling.point.part].flags & SP_DISK_TRAIT_TWO_SIDED) &&
           sp_survey_cast(survey, ceiling.point.position, up).distance == INFINITY;
}

/* As keep_dark_points, for the points on floors that show from above. */
static uint32_t keep_dark_floors(const sp_survey *survey, sp_survey_point *points, uint32_t count)
{
    sp_random random = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        sp_survey_point point = points[i];
        if (point.normal.y < 0 && (survey->parts.items[point.part].flags & SP_DISK_TRAIT_TWO_SIDED))
            point.normal = sp_v3_negate(point.normal);
        if (point.normal.y > -UNDERSIDE && shows_from_above(survey, point.position) &&
            walk_from(survey, point, &random) == DARK)
            points[kept++] = point;
    }
    return (float)kept > MIN_FLOOR_SHARE * (float)count ? kept : 0;
}

static bool sees_a_lamp(const lamp_plan *plan, sp_survey_point point)
{
    for (const site *lamp = plan->lamps; lamp < plan->lamps + plan->count; lamp++)
        if (is_lit_by(plan->survey, lamp, point))
            return true;
    return false;
}

static sp_source_light lamp_at(sp_arena *arena, const sp_survey *survey, site at, uint32_t number)
{
    sp_source_light lamp = {.name = sp_arena_format(arena, "Default lamp %u", number),
                            .record = {.node = SP_DISK_NONE,
                                       .type = SP_DISK_LIGHT_POINT,
                                       .direction = {0, -1, 0},
                                       .right = {1, 0, 0},
                                       .color = {1, 1, 1},
                                       .intensity = LAMP_LUX * at.height * at.height,
                                       .radius = LAMP_RADIUS * at.height}};
    for (int i = 0; i < 3; i++)
        lamp.position[i] = survey->origin[i] + sp_v3_axis(at.position, i);
    return lamp;
}

bool sp_add_default_lamps(sp_build *build, sp_source *source)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_survey survey = sp_survey_make(&build->scratch, source);
    sp_survey_point *points = SP_NEW(&build->scratch, sp_survey_point, POINT_COUNT);
    site *sites = SP_NEW(&build->scratch, site, POINT_COUNT + SCOUT_COUNT);
    uint32_t reached_count = 0;
    uint32_t count = keep_dark_points(
        &survey, points, sp_survey_sample(&survey, SP_SPREAD_BY_DETAIL, points, POINT_COUNT),
        &reached_count);
    if (count == 0) {
        count = keep_dark_floors(
            &survey, points, sp_survey_sample(&survey, SP_SPREAD_BY_DETAIL, points, POINT_COUNT));
        reached_count = 0;
    }
    uint32_t site_count = count > 0 ? scout_for_sites(&survey, sites) : 0;
    for (uint32_t i = 0; i < count; i++) {
        sites[site_count] = propose_site(&survey, points[i]);
        site_count += sites[site_count].clearance > 0;
    }
    lamp_plan plan = {.survey = &survey};
    choose_sites(&plan, sites, site_count);
    /* A diorama has many dark faces too, but they are in crannies that no lamp would light. */
    uint32_t lit_count = 0;
    for (uint32_t i = 0; i < count; i++)
        lit_count += sees_a_lamp(&plan, points[i]);
    if (2 * lit_count <= reached_count)
        plan.count = 0;
    for (uint32_t i = 0; i < plan.count; i++)
        *SP_PUSH(&build->arena, source->lights) =
            lamp_at(&build->arena, &survey, plan.lamps[i], i + 1);
    if (plan.count > 0)
        sp_note(build, "default-light",
                "light: daylight cannot get into most of the scene, so it gets %u lamp%s too; add "
                "your own, or set light.daylight to true for daylight alone",
                plan.count, plan.count == 1 ? "" : "s");
    sp_arena_rewind(&build->scratch, mark);
    return plan.count > 0;
}
