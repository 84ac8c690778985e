/* Rays are dropped through the scene on a grid, and each floor with headroom is a place to stand.
 * A place is indoors if most rays from it meet something, and hardly any meet a hidden back.
 *
 * A hull or an attic passes that test too. So the scene is an interior only if enough of its detail
 * shows from the indoor places, beside what shows from outside. The best view is then a long, lit
 * one from the floor, with no wall close by and much of the detail in it. A grid would miss the
 * small furnished rooms of a large building, so places beside the detail are tried for that too. */
#include "tools/sceneview/interior.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

enum {
    GRID_SIDE = 12,
    MAX_LAYERS = 16, /* of surfaces that one dropped ray goes through */
    HEADINGS = 32,
    PITCHES = 4,
    FAN = 4,           /* headings on either side that are in the picture too */
    DETAIL_STRIDE = 3, /* one in so many of the detail's points gets a place beside it */
    PERCH_RAYS = 8,
    OUTSIDE_EYES = 24,
    MIN_OUTSIDE_EYES = 2 /* that see a point of the outside; one may be looking through a window */
};

#define EYE_HEIGHT 1.65f  /* metres */
#define MIN_HEADROOM 1.9f /* metres */
/* Metres. If the usual headroom is out of this range, the model is in some other unit, and that
 * headroom is taken for a storey. */
#define MAX_HEADROOM 40.0f
#define STOREY_HEIGHT 3.0f
#define FLOOR_SLOPE 0.85f    /* the least y of a floor's normal */
#define INDOOR_SHARE 0.85f   /* of a place's rays, that meet a surface that is drawn */
#define BACK_SHARE 0.1f      /* of them, that may meet the back of a one-sided one */
#define INTERIOR_SHARE 0.15f /* of the places, that must be indoors; roofs are places too */
/* How much detail must be inside, for each part outside. A bare hall has about half. A space
 * that was left dark, is too low to stand in, or is a mere slot in something tall such as an
 * engine, must hold far more. */
#define MIN_INSIDE_RATIO 0.4f
#define MIN_UNLIKELY_INSIDE_RATIO 2.0f
#define MIN_VAST_INSIDE_RATIO 1.1f /* a casing in millimetres has as much outside as inside */
#define SLOT_SHARE 0.25f           /* of the whole height */
/* Of the scene's size. A space that is lower than this, and than a room, is a hollow slab. */
#define SLAB_SHARE 0.01f
#define SKY_HEIGHT 4.0f /* in sizes of what is searched; a higher ceiling is a sky */
/* A place is a crevice, not a room, if walls on most sides are within this share of its headroom.
 */
#define MIN_WIDTH_SHARE 0.2f
#define DARK_SHARE 0.01f /* of the pack's typical light */
/* Below this share of the brightest place's light, a view's score falls with its light. */
#define DIM_SHARE 0.02f
#define MIN_DIM_FACTOR 0.01f
#define VIEW_COSINE 0.8f     /* of the angle from the middle of the picture to its side */
#define LEVEL_PITCH (-0.06f) /* radians */
#define MIN_PITCH (-0.25f)
#define MAX_RISE 0.5f    /* the sine of the angle from the middle of the picture to its top */
#define SEEN_FACTOR 0.2f /* on a point's worth, for each view that has shown it */
/* The top of a table or a wall is a perch: on half its sides, the ground is far below at a short
 * reach. */
#define PERCH_REACH 1.2f /* metres */
#define PERCH_DROP 0.4f  /* metres */
#define PERCH_FACTOR 0.2f
#define DETAIL_DISTANCE 3.5f /* metres, from a point to its place */
#define GOLDEN_ANGLE 2.399963f

static const sp_vec3 upward = {0, 1, 0};

typedef struct floor_point {
    sp_vec3 position;
    float headroom; /* infinite under the open sky */
} floor_point;

typedef struct place {
    sp_vec3 eye;
    float comfort; /* a factor on the score of any view from here; 0 if it is not indoors */
    float light;   /* as a multiple of the pack's typical light */
    float openness[HEADINGS];
    const bool *sees; /* each point of the detail */
} place;

typedef struct search {
    const sp_pack_set *set;
    const sp_detail *detail;
    sp_arena *arena;
    sp_box bounds;
    float unit;           /* the length that is taken for a metre */
    float usual_headroom; /* 0 if nothing has a ceiling */
    SP_LIST(floor_point) floors;
    SP_LIST(float) headrooms; /* the greatest under a ceiling, for each dropped ray */
    SP_LIST(place) indoors;
    size_t place_count, lit_count;
} search;

/* ---- Floors ---- */

static void drop_ray(search *self, float across, float along)
{
    sp_vec3 extent = sp_box_extent(self->bounds);
    float step = 1e-4f * sp_v3_largest(extent); /* past a surface, well beyond rounding */
    sp_ray ray = {sp_v3_add(self->bounds.low, sp_v3_mul(extent, sp_v3(across, 1.01f, along))),
                  sp_v3_negate(upward), INFINITY, 0};
    float greatest = 0;
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        sp_pack_set_hit below =
            sp_pack_set_raycast(self->set, ray, self->detail->solid, SP_QUERY_AS_DRAWN);
        if (!below.pack)
            break;
        ray.min_distance = below.hit.distance + step;
        if (fabsf(below.hit.normal.y) <= FLOOR_SLOPE || below.hit.traits & SP_TRAIT_SKY)
            continue;
        sp_ray up = {below.hit.position, upward, INFINITY, step};
        sp_pack_set_hit ceiling =
            sp_pack_set_raycast(self->set, up, self->detail->solid, SP_QUERY_BRIEF);
        *SP_PUSH(self->arena, self->floors) =
            (floor_point){below.hit.position, ceiling.pack ? ceiling.hit.distance : INFINITY};
        greatest = sp_max(greatest, ceiling.pack ? ceiling.hit.distance : 0);
    }
    if (greatest > 0)
        *SP_PUSH(self->arena, self->headrooms) = greatest;
}

static int compare_floats(const void *a, const void *b)
{
    return SP_COMPARE(*(const float *)a, *(const float *)b);
}

static void find_floors(search *self)
{
    for (int row = 0; row < GRID_SIDE; row++)
        for (int column = 0; column < GRID_SIDE; column++)
            drop_ray(self, ((float)column + 0.53f) / GRID_SIDE, ((float)row + 0.46f) / GRID_SIDE);
    self->unit = 1;
    if (self->headrooms.count == 0)
        return;
    qsort(self->headrooms.items, self->headrooms.count, sizeof(float), compare_floats);
    float usual = self->headrooms.items[self->headrooms.count * 2 / 3];
    self->usual_headroom = usual;
    if (usual < MIN_HEADROOM || usual > MAX_HEADROOM)
        self->unit = usual / STOREY_HEIGHT;
}

/* ---- The view from one place ---- */

static sp_vec3 direction_of(int heading, float pitch)
{
    /* Off the axes, along which a ray would slide down a wall or a row of doorways. */
    float angle = ((float)heading + 0.4f) * 2 * SP_PI / HEADINGS;
    return sp_v3(sinf(angle) * cosf(pitch), sinf(pitch), cosf(angle) * cosf(pitch));
}

/* Depth in the middle counts for a heading, and a pillar anywhere in the picture against it. */
static float score_heading(const float depths[HEADINGS], int heading)
{
    float length = 0;
    float nearness = 0;
    for (int side = -FAN; side <= FAN; side++) {
        float depth = depths[(heading + side + HEADINGS) % HEADINGS];
        length += abs(side) <= 1 ? sqrtf(depth) : 0;
        nearness += 1 / (1 + depth);
    }
    return length / nearness;
}

static bool is_perch(const search *self, sp_vec3 eye)
{
    int drop_count = 0;
    for (int i = 0; i < PERCH_RAYS; i++) {
        sp_vec3 aside = direction_of(i * HEADINGS / PERCH_RAYS, 0);
        sp_ray out = {eye, aside, PERCH_REACH * self->unit, 0};
        sp_ray down = {sp_v3_add_scaled(eye, aside, out.max_distance), sp_v3_negate(upward),
                       (EYE_HEIGHT + PERCH_DROP) * self->unit, 0};
        drop_count +=
            !sp_pack_set_raycast(self->set, out, self->detail->solid, SP_QUERY_BRIEF).pack &&
            !sp_pack_set_raycast(self->set, down, self->detail->solid, SP_QUERY_BRIEF).pack;
    }
    return 2 * drop_count >= PERCH_RAYS;
}

static place look_around(const search *self, const floor_point *floor)
{
    sp_vec3 eye = sp_v3_add_scaled(floor->position, upward, EYE_HEIGHT * self->unit);
    static const float pitches[PITCHES] = {-0.05f, 0.1f, -0.9f, 0.9f}; /* radians */
    float depths[HEADINGS] = {0};
    float drawn = 0;
    float backs = 0;
    float close = 0;
    for (int heading = 0; heading < HEADINGS; heading++)
        for (int i = 0; i < PITCHES; i++) {
            sp_ray ray = {eye, direction_of(heading, pitches[i]), INFINITY, 0};
            sp_pack_set_hit seen =
                sp_pack_set_raycast(self->set, ray, self->detail->solid, SP_QUERY_BRIEF);
            if (!seen.pack)
                continue;
            /* A lid that faces up is still a ceiling. */
            bool behind =
                seen.hit.back && !(seen.hit.traits & SP_TRAIT_TWO_SIDED) && pitches[i] < 0.5f;
            if (fabsf(pitches[i]) < 0.5f && isfinite(floor->headroom) &&
                seen.hit.distance < MIN_WIDTH_SHARE * floor->headroom)
                close += 2.0f / (HEADINGS * PITCHES);
            *(behind ? &backs : &drawn) += 1.0f / (HEADINGS * PITCHES);
            if (fabsf(pitches[i]) < 0.5f && !behind && !(seen.hit.traits & SP_TRAIT_SKY))
                depths[heading] += seen.hit.distance / self->unit;
        }

    place found = {.eye = eye};
    if (drawn < INDOOR_SHARE || backs > BACK_SHARE || close > 0.5f)
        return found;
    float clearance = sp_pack_set_clearance(self->set, eye, self->unit) / self->unit;
    found.comfort = drawn * clearance * (is_perch(self, eye) ? PERCH_FACTOR : 1);
    for (int heading = 0; heading < HEADINGS; heading++)
        found.openness[heading] = score_heading(depths, heading);
    return found;
}

/* As a multiple of the pack's typical light; 1 if nothing was baked. */
static float light_at(const sp_pack_set *set, sp_vec3 point)
{
    const sp_loaded_pack *pack = set->packs;
    sp_lightmap map;
    sp_harmonics light;
    if (sp_lightmap_get(pack->pack, &map) != SP_OK || !(map.typical > 0) ||
        sp_light_at_point(pack->pack, sp_v3_sub(point, pack->offset), SP_NONE, &light) != SP_OK)
        return 1;
    return sp_v3_largest(sp_v3_load(light.terms[0])) / map.typical;
}

static void try_place(search *self, const floor_point *floor)
{
    if (floor->headroom < MIN_HEADROOM * self->unit)
        return;
    self->place_count++;
    place found = look_around(self, floor);
    if (found.comfort == 0)
        return;
    found.light = light_at(self->set, found.eye);
    self->lit_count += found.light >= DARK_SHARE;
    *SP_PUSH(self->arena, self->indoors) = found;
}

/* Steps back from the point at eye height, as far as the room lets it, and finds the floor there.
 */
static void try_place_beside(search *self, const sp_detail_point *point, float angle)
{
    const float wall_margin = 0.75f; /* metres */
    sp_vec3 away = sp_v3_add(sp_v3(point->normal.x, 0, point->normal.z),
                             sp_v3(0.7f * cosf(angle), 0, 0.7f * sinf(angle)));
    sp_ray ray = {point->position,
                  sp_v3_normalize(sp_v3_add_scaled(sp_v3_normalize(away), upward, 0.1f)),
                  (DETAIL_DISTANCE + wall_margin) * self->unit, 0};
    sp_pack_set_hit wall = sp_pack_set_raycast(self->set, ray, self->detail->solid, SP_QUERY_BRIEF);
    float reach = (wall.pack ? wall.hit.distance : ray.max_distance) - wall_margin * self->unit;
    ray = (sp_ray){sp_v3_add_scaled(ray.origin, ray.direction, reach), sp_v3_negate(upward),
                   INFINITY, 0};
    sp_pack_set_hit below =
        sp_pack_set_raycast(self->set, ray, self->detail->solid, SP_QUERY_AS_DRAWN);
    if (reach <= 0 || !below.pack || fabsf(below.hit.normal.y) <= FLOOR_SLOPE ||
        !sp_box_holds(sp_box_grow(self->bounds, self->unit), below.hit.position))
        return;
    ray.direction = upward;
    sp_pack_set_hit ceiling =
        sp_pack_set_raycast(self->set, ray, self->detail->solid, SP_QUERY_BRIEF);
    try_place(self,
              &(floor_point){below.hit.position,
                             ceiling.pack ? below.hit.distance + ceiling.hit.distance : INFINITY});
}

/* ---- Inside against outside ---- */

/* From eyes that are spread evenly over the sky, down to a little below the horizon. */
static bool shows_from_outside(const search *self, const sp_detail_point *point)
{
    float distance = 2 * sp_v3_length(sp_box_extent(self->set->bounds));
    int seen_count = 0;
    for (int i = 0; i < OUTSIDE_EYES && seen_count < MIN_OUTSIDE_EYES; i++) {
        float y = 1 - 1.2f * ((float)i + 0.5f) / OUTSIDE_EYES;
        float radius = sqrtf(1 - y * y);
        float angle = GOLDEN_ANGLE * (float)i;
        sp_vec3 direction = sp_v3(radius * cosf(angle), y, radius * sinf(angle));
        seen_count += sp_detail_is_visible(self->set, self->detail, point,
                                           sp_v3_add_scaled(point->position, direction, distance));
    }
    return seen_count == MIN_OUTSIDE_EYES;
}

static bool shows_from_indoors(const search *self, const sp_detail_point *point)
{
    for (size_t i = 0; i < self->indoors.count; i++)
        if (sp_detail_is_visible(self->set, self->detail, point, self->indoors.items[i].eye))
            return true;
    return false;
}

static bool is_interior(const search *self)
{
    if ((float)self->indoors.count <= INTERIOR_SHARE * (float)self->place_count)
        return false;
    float size = sp_v3_largest(sp_box_extent(self->bounds));
    if ((self->unit < 1 && self->usual_headroom < SLAB_SHARE * size) ||
        (self->unit > 1 && self->usual_headroom > SKY_HEIGHT * size))
        return false;
    float inside = 0;
    float outside = 0;
    for (size_t i = 0; i < self->detail->point_count; i++) {
        const sp_detail_point *point = &self->detail->points[i];
        if (!sp_box_holds(sp_box_grow(self->bounds, self->unit), point->position))
            continue;
        if (shows_from_outside(self, point))
            outside++;
        else if (shows_from_indoors(self, point))
            inside++;
    }
    bool unlikely = self->lit_count == 0 || self->unit < 1 ||
                    self->usual_headroom < SLOT_SHARE * sp_box_extent(self->bounds).y;
    float least = self->unit > 1 ? MIN_VAST_INSIDE_RATIO : MIN_INSIDE_RATIO;
    return inside >= outside * (unlikely ? MIN_UNLIKELY_INSIDE_RATIO : least);
}

/* ---- Choosing ---- */

static void survey_places(search *self)
{
    const sp_detail *detail = self->detail;
    float brightest = FLT_MIN;
    for (size_t i = 0; i < self->indoors.count; i++)
        brightest = sp_max(brightest, self->indoors.items[i].light);
    for (place *at = self->indoors.items; at < self->indoors.items + self->indoors.count; at++) {
        at->comfort *= sp_clamp(at->light / brightest / DIM_SHARE, MIN_DIM_FACTOR, 1);
        bool *sees = SP_NEW(self->arena, bool, detail->point_count);
        for (size_t i = 0; i < detail->point_count; i++)
            sees[i] = sp_detail_is_visible(self->set, detail, &detail->points[i], at->eye);
        at->sees = sees;
    }
}

/* The views so far, and what each point of the detail is still worth showing. */
typedef struct tour {
    sp_standpoint *views;
    size_t count;
    float worths[SP_DETAIL_POINT_COUNT];
} tour;

/* How much a point in that direction counts, from 1 in the middle of the picture to 0 outside it.
 */
static float prominence(sp_vec3 direction, sp_vec3 forward)
{
    float centrality = (sp_v3_dot(direction, forward) - VIEW_COSINE) / (1 - VIEW_COSINE);
    return fabsf(direction.y - forward.y) < MAX_RISE ? sp_clamp(2 * centrality, 0, 1) : 0;
}

static sp_vec3 direction_to(const search *self, const place *from, size_t point)
{
    return sp_v3_normalize(sp_v3_sub(self->detail->points[point].position, from->eye));
}

/* It looks down towards detail that is low, as furniture is. Being near an earlier view, and facing
 * the same way, counts against it. */
static sp_standpoint view_from(const search *self, const tour *so_far, const place *from,
                               int heading)
{
    sp_vec3 lowered = direction_of(heading, (LEVEL_PITCH + MIN_PITCH) / 2);
    float shown = 1;
    float rise = 0;
    for (size_t i = 0; i < self->detail->point_count; i++) {
        if (!from->sees[i])
            continue;
        sp_vec3 direction = direction_to(self, from, i);
        float worth = so_far->worths[i] * prominence(direction, lowered);
        shown += worth;
        rise += worth * direction.y;
    }
    sp_standpoint view = {from->eye,
                          direction_of(heading, sp_clamp(rise / shown, MIN_PITCH, LEVEL_PITCH)),
                          from->comfort * sqrtf(from->openness[heading]) * shown};
    float size = sp_min(sp_v3_length(sp_box_extent(self->bounds)), MAX_HEADROOM * self->unit);
    for (const sp_standpoint *other = so_far->views; other < so_far->views + so_far->count;
         other++) {
        float apart = 2 * sp_v3_distance(view.eye, other->eye) / size +
                      sp_v3_distance(view.forward, other->forward) / 2;
        view.score *= sp_clamp(apart * apart - 0.05f, 0, 1);
    }
    return view;
}

/* False if no view is left. */
static bool extend_tour(const search *self, tour *so_far)
{
    sp_standpoint best = {0};
    const place *best_place = NULL;
    for (const place *at = self->indoors.items; at < self->indoors.items + self->indoors.count;
         at++)
        for (int heading = 0; heading < HEADINGS; heading++) {
            sp_standpoint view = view_from(self, so_far, at, heading);
            if (view.score > best.score) {
                best = view;
                best_place = at;
            }
        }
    if (!best_place)
        return false;
    for (size_t i = 0; i < self->detail->point_count; i++)
        if (best_place->sees[i] && prominence(direction_to(self, best_place, i), best.forward) > 0)
            so_far->worths[i] *= SEEN_FACTOR;
    so_far->views[so_far->count++] = best;
    return true;
}

static size_t choose(search *self, sp_standpoint *chosen, size_t capacity)
{
    for (size_t i = 0; i < self->detail->point_count; i += DETAIL_STRIDE)
        try_place_beside(self, &self->detail->points[i], GOLDEN_ANGLE * (float)i);
    survey_places(self);
    tour so_far = {.views = chosen};
    for (size_t i = 0; i < self->detail->point_count; i++)
        so_far.worths[i] = 1;
    while (so_far.count < capacity && extend_tour(self, &so_far))
        continue;
    return so_far.count;
}

size_t sp_interior_standpoints(const sp_pack_set *set, const sp_detail *detail, sp_box bounds,
                               sp_standpoint *standpoints, size_t capacity)
{
    search self = {.set = set, .detail = detail, .arena = &set->build->scratch, .bounds = bounds};
    sp_arena_mark mark = sp_arena_save(self.arena);
    find_floors(&self);
    for (size_t i = 0; i < self.floors.count; i++)
        try_place(&self, &self.floors.items[i]);
    size_t count = is_interior(&self) ? choose(&self, standpoints, capacity) : 0;
    sp_arena_rewind(self.arena, mark);
    return count;
}
