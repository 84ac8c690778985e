/* Rays are dropped through the scene on a grid, and each floor with headroom is a place to stand.
 * A place is indoors if most rays from it meet something, and hardly any meet a hidden back.
 *
 * A hull or an attic passes that test too. So the scene is an interior only if enough of its detail
 * shows from the indoor places, beside what shows from outside. The best view is then a long, lit
 * one, with no wall close by and much of the detail in it. */
#include "tools/sceneview/interior.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

enum {
    GRID_SIDE = 12,
    MAX_LAYERS = 16, /* of surfaces that one dropped ray goes through */
    HEADINGS = 32,
    PITCHES = 4,
    FAN = 4,        /* headings on either side that are in the picture too */
    SHORTLIST = 32, /* of the places, which are scored for the detail that they show */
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
#define INDOOR_SHARE 0.7f    /* of a place's rays, that meet a surface that is drawn */
#define BACK_SHARE 0.1f      /* of them, that may meet the back of a one-sided one */
#define INTERIOR_SHARE 0.15f /* of the places, that must be indoors; roofs are places too */
/* How much detail must be inside, for each part outside. A bare hall has about half. A space
 * that was left dark, is too low to stand in, or is a mere slot in something tall such as an
 * engine, must hold far more. */
#define MIN_INSIDE_RATIO 0.4f
#define MIN_UNLIKELY_INSIDE_RATIO 2.0f
#define SLOT_SHARE 0.25f /* of the whole height */
/* Of the scene's size. A space that is lower than this, and than a room, is a hollow slab. */
#define SLAB_SHARE 0.01f
/* A place is a crevice, not a room, if walls on most sides are within this share of its headroom.
 */
#define MIN_WIDTH_SHARE 0.2f
#define DARK_SHARE 0.01f /* of the pack's typical light */
/* Below this share of the brightest place's light, a view's score falls with its light. */
#define DIM_SHARE 0.02f
#define MIN_DIM_FACTOR 0.01f
#define VIEW_COSINE 0.75f /* of the angle from the middle of the picture to its side */
#define GOLDEN_ANGLE 2.399963f

static const sp_vec3 upward = {0, 1, 0};

typedef struct floor_point {
    sp_vec3 position;
    float headroom; /* infinite under the open sky */
} floor_point;

typedef struct search {
    const sp_pack_set *set;
    const sp_detail *detail;
    sp_arena *arena;
    sp_box bounds;
    float unit;           /* the length that is taken for a metre */
    float usual_headroom; /* 0 if nothing has a ceiling */
    SP_LIST(floor_point) floors;
    SP_LIST(float) headrooms; /* the greatest under a ceiling, for each dropped ray */
    SP_LIST(sp_standpoint) indoors;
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

static sp_standpoint look_around(const search *self, const floor_point *floor)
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
            bool behind = seen.hit.back && !(seen.hit.traits & SP_TRAIT_TWO_SIDED);
            if (fabsf(pitches[i]) < 0.5f && isfinite(floor->headroom) &&
                seen.hit.distance < MIN_WIDTH_SHARE * floor->headroom)
                close += 2.0f / (HEADINGS * PITCHES);
            *(behind ? &backs : &drawn) += 1.0f / (HEADINGS * PITCHES);
            if (fabsf(pitches[i]) < 0.5f && !behind && !(seen.hit.traits & SP_TRAIT_SKY))
                depths[heading] += seen.hit.distance / self->unit;
        }

    sp_standpoint best = {.eye = eye};
    if (drawn < INDOOR_SHARE || backs > BACK_SHARE || close > 0.5f)
        return best;
    float clearance = sp_pack_set_clearance(self->set, eye, self->unit) / self->unit;
    for (int heading = 0; heading < HEADINGS; heading++) {
        float score = score_heading(depths, heading) * drawn * clearance;
        if (score > best.score)
            best = (sp_standpoint){eye, direction_of(heading, -0.06f), .score = score};
    }
    return best;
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

static void find_indoor_places(search *self)
{
    float brightest = FLT_MIN;
    for (size_t i = 0; i < self->floors.count; i++) {
        const floor_point *floor = &self->floors.items[i];
        if (floor->headroom < MIN_HEADROOM * self->unit)
            continue;
        self->place_count++;
        sp_standpoint place = look_around(self, floor);
        if (place.score == 0)
            continue;
        place.light = light_at(self->set, place.eye);
        brightest = sp_max(brightest, place.light);
        self->lit_count += place.light >= DARK_SHARE;
        *SP_PUSH(self->arena, self->indoors) = place;
    }
    for (size_t i = 0; i < self->indoors.count; i++) {
        sp_standpoint *place = &self->indoors.items[i];
        place->score *= sp_clamp(place->light / brightest / DIM_SHARE, MIN_DIM_FACTOR, 1);
    }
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
    if (self->unit < 1 &&
        self->usual_headroom < SLAB_SHARE * sp_v3_largest(sp_box_extent(self->bounds)))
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
    return inside >= outside * (unlikely ? MIN_UNLIKELY_INSIDE_RATIO : MIN_INSIDE_RATIO);
}

/* ---- Choosing ---- */

static int better_first(const void *a, const void *b)
{
    const sp_standpoint *first = a;
    const sp_standpoint *second = b;
    int order = SP_COMPARE(second->score, first->score);
    return order ? order : memcmp(a, b, sizeof *first);
}

/* Each choice lowers the score of the places that are near it and face the same way. */
static size_t choose(const search *self, sp_standpoint *chosen, size_t capacity)
{
    sp_standpoint *places = self->indoors.items;
    size_t count = self->indoors.count;
    qsort(places, count, sizeof *places, better_first);
    count = count < SHORTLIST ? count : SHORTLIST;
    for (size_t i = 0; i < count; i++)
        places[i].score *= sqrtf(1 + sp_detail_count_in_view(self->set, self->detail, places[i].eye,
                                                             places[i].forward, VIEW_COSINE));

    float size = sp_v3_length(sp_box_extent(self->bounds));
    size_t taken = 0;
    for (; taken < capacity && taken < count; taken++) {
        qsort(places + taken, count - taken, sizeof *places, better_first);
        if (places[taken].score == 0)
            break;
        chosen[taken] = places[taken];
        for (size_t i = taken + 1; i < count; i++) {
            float apart = 2 * sp_v3_distance(places[i].eye, places[taken].eye) / size +
                          sp_v3_distance(places[i].forward, places[taken].forward) / 2;
            places[i].score *= sp_clamp(apart * apart - 0.05f, 0, 1);
        }
    }
    return taken;
}

size_t sp_interior_standpoints(const sp_pack_set *set, const sp_detail *detail, sp_box bounds,
                               sp_standpoint *standpoints, size_t capacity)
{
    search self = {.set = set, .detail = detail, .arena = &set->build->scratch, .bounds = bounds};
    sp_arena_mark mark = sp_arena_save(self.arena);
    find_floors(&self);
    find_indoor_places(&self);
    size_t count = is_interior(&self) ? choose(&self, standpoints, capacity) : 0;
    sp_arena_rewind(self.arena, mark);
    return count;
}
