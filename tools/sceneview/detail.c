/* Picks points on the drawn triangles by systematic importance sampling.
 *
 * A triangle's weight is the root of its area. By area alone, the floor and walls would outweigh
 * all the furniture; by count alone, one scanned statue would outweigh the building around it. */
#include "tools/sceneview/detail.h"

#include "tools/common/base/cdf.h"
#include "tools/common/base/dedupe.h"
#include "tools/common/base/random.h"
#include "tools/common/base/union_find.h"

/* Of a larger scene's triangles, a random share of about this many is considered. */
#define MAX_CANDIDATES 20000.0
/* A triangle that spans this share of the scene may be a backdrop, such as a ground plane. */
#define BACKDROP_SHARE 0.08f
/* So may a plane of many triangles, if they cover this share of the square of the scene's size. */
#define BACKDROP_PLANE_SHARE 0.02f
/* Planes are the same if they round alike, to this many steps of a normal and of the size. */
#define PLANE_STEPS 64.0f
/* So may a sheet that is not flat, if it is too wide for a subject, lower than this share of its
 * width, has less than that share of steep faces, and has under half of the triangles. */
#define GROUND_SHARE 0.05f
#define MIN_GROUND_NORMAL 0.85f /* its y */
/* The rest is the subject if it spans less than this share. */
#define SUBJECT_SHARE 0.3f
/* Fewer than a box without its bottom are only the small faces of a coarse level. */
#define MIN_SUBJECT_TRIANGLES 10u
/* Unlit faces without shadows are a dome if all the rest spans less than this share of the scene.
 */
#define DOME_CONTENT_SHARE 0.9f
/* In mean deviations from the middle, beyond which a triangle is a stray. Even detail ends at 2. */
#define STRAY_DEVIATIONS 5.0f
/* Of the size of a point's coordinates: well beyond their rounding. */
#define SURFACE_OFFSET 1e-5f

typedef struct part {
    int32_t plane[4];
    sp_box bounds;
    float weight, area;
    uint32_t candidate;
} part;

typedef struct sampler {
    sp_arena *arena;
    sp_random random;
    double stride, next; /* in triangles */
    sp_vec3 center;      /* of the scene */
    float size;
    bool skips_dome;
    bool met_dome;
    sp_box content; /* the bounds of the candidates */
    SP_LIST(sp_detail_point) candidates;
    SP_LIST(sp_vec3) corners; /* of the candidates */
    SP_LIST(double) cdf;
    SP_LIST(part) parts; /* the candidates that are no backdrop */
} sampler;

static uint32_t triangle_range(const sp_pack *pack, uint32_t index, uint32_t *first)
{
    sp_instance instance;
    sp_mesh mesh;
    if (sp_instance_get(pack, index, &instance) != SP_OK || instance.lod_level > 0 ||
        sp_mesh_get(pack, instance.mesh, &mesh) != SP_OK)
        return 0;
    *first = mesh.first_triangle;
    return mesh.triangle_count;
}

/* Its height does not count, since a pillar is no backdrop. */
static bool is_large(const sampler *self, const sp_vec3 corners[3])
{
    sp_vec3 extent = sp_box_extent(sp_triangle_box(corners));
    return !(sp_max(extent.x, extent.z) < BACKDROP_SHARE * self->size);
}

static void add_part(sampler *self, const sp_vec3 corners[3], sp_vec3 normal, float weight)
{
    part added = {.bounds = sp_triangle_box(corners),
                  .weight = weight,
                  .area = weight * weight / 2,
                  .candidate = (uint32_t)self->candidates.count};
    if (is_large(self, corners))
        return;
    float offset = sp_v3_dot(normal, sp_v3_sub(corners[0], self->center)) / self->size;
    const float plane[4] = {normal.x, normal.y, normal.z, offset};
    for (int i = 0; i < 4; i++)
        added.plane[i] = (int32_t)roundf(sp_clamp(plane[i], -1, 1) * PLANE_STEPS);
    *SP_PUSH(self->arena, self->parts) = added;
}

static bool may_be_dome(const sp_pack *pack, const sp_triangle *triangle)
{
    sp_material material;
    return !(triangle->traits & SP_TRAIT_SHADOW) &&
           sp_material_get(pack, triangle->material, &material) == SP_OK &&
           (material.flags & SP_MATERIAL_UNLIT);
}

static void add_candidate(sampler *self, const sp_loaded_pack *pack, sp_triangle_id id)
{
    sp_triangle triangle;
    if (sp_triangle_get(pack->pack, pack->state, id, &triangle) != SP_OK ||
        (triangle.traits & (SP_TRAIT_DRAW | SP_TRAIT_SKY)) != SP_TRAIT_DRAW)
        return;
    if (self->skips_dome && may_be_dome(pack->pack, &triangle)) {
        self->met_dome = true;
        return;
    }
    sp_vec3 *corners = triangle.corners;
    for (int i = 0; i < 3; i++)
        corners[i] = sp_v3_add(corners[i], pack->offset);
    sp_vec3 cross =
        sp_v3_cross(sp_v3_sub(corners[1], corners[0]), sp_v3_sub(corners[2], corners[0]));
    float weight = sqrtf(sp_v3_length(cross));
    if (!(weight > 0 && weight <= FLT_MAX))
        return;

    sp_vec3 normal = sp_v3_normalize(cross);
    self->content = sp_box_union(self->content, sp_triangle_box(corners));
    add_part(self, corners, normal, weight);
    for (int i = 0; i < 3; i++)
        *SP_PUSH(self->arena, self->corners) = corners[i];
    sp_vec3 centroid = sp_v3_lerp(sp_v3_lerp(corners[0], corners[1], 0.5f), corners[2], 1.0f / 3);
    float offset = SURFACE_OFFSET * (sp_v3_length(centroid) + weight);
    *SP_PUSH(self->arena, self->candidates) =
        (sp_detail_point){sp_v3_add_scaled(centroid, normal, offset), normal};
    double sum = weight + (self->cdf.count ? self->cdf.items[self->cdf.count - 1] : 0);
    *SP_PUSH(self->arena, self->cdf) = sum;
}

/* The steps are jittered, or they could fall on the same triangle of every instance. */
static void add_candidates(sampler *self, const sp_loaded_pack *pack)
{
    for (uint32_t instance = 0; instance < pack->info.instance_count; instance++) {
        uint32_t first = 0;
        uint32_t count = triangle_range(pack->pack, instance, &first);
        while (self->next < count) {
            add_candidate(self, pack, (sp_triangle_id){instance, first + (uint32_t)self->next});
            self->next += 1 + 2 * (self->stride - 1) * sp_random_unit(&self->random);
        }
        self->next -= count;
    }
}

/* Small faces that hang on to large ones are the bevels of a coarse model, and no subject. */
static size_t count_loose_parts(const sampler *self, sp_deduped places)
{
    const part *parts = self->parts.items;
    bool *is_on_backdrop = SP_NEW(self->arena, bool, places.count);
    for (size_t i = 0; i < self->corners.count; i++)
        is_on_backdrop[places.numbers[i]] |= is_large(self, self->corners.items + i - i % 3);
    size_t count = 0;
    for (size_t i = 0; i < self->parts.count; i++) {
        const uint32_t *at = places.numbers + 3 * (size_t)parts[i].candidate;
        count += !is_on_backdrop[at[0]] && !is_on_backdrop[at[1]] && !is_on_backdrop[at[2]];
    }
    return count;
}

/* A backdrop may have been subdivided, by the artist or for its lightmap. */
static void drop_backdrop_planes(sampler *self)
{
    part *parts = self->parts.items;
    sp_deduped planes =
        sp_dedupe(self->arena, parts, self->parts.count, sizeof parts->plane, sizeof *parts);
    double *areas = SP_NEW(self->arena, double, planes.count);
    for (size_t i = 0; i < self->parts.count; i++)
        areas[planes.numbers[i]] += parts[i].area * self->stride;
    size_t kept = 0;
    for (size_t i = 0; i < self->parts.count; i++)
        if (areas[planes.numbers[i]] < BACKDROP_PLANE_SHARE * self->size * self->size)
            parts[kept++] = parts[i];
    self->parts.count = kept;
}

/* Candidates that hang together. */
typedef struct sheet {
    sp_box bounds;
    float area, steep_area;
    size_t count;
} sheet;

static bool is_ground(const sampler *self, const sheet *of)
{
    sp_vec3 extent = sp_box_extent(of->bounds);
    float width = sp_max(extent.x, extent.z);
    return width >= SUBJECT_SHARE * self->size && extent.y < GROUND_SHARE * width &&
           of->steep_area < GROUND_SHARE * of->area && 2 * of->count < self->candidates.count;
}

static void drop_rolling_ground(sampler *self, sp_deduped places)
{
    uint32_t *sets = SP_NEW(self->arena, uint32_t, places.count);
    sp_union_find_init(sets, places.count);
    for (size_t i = 0; i < self->corners.count; i++)
        sp_union_find_join(sets, places.numbers[i], places.numbers[i - i % 3]);
    sheet *sheets = SP_NEW(self->arena, sheet, places.count);
    for (size_t i = 0; i < self->candidates.count; i++) {
        const sp_vec3 *corners = &self->corners.items[3 * i];
        sheet *of = &sheets[sp_union_find_root(sets, places.numbers[3 * i])];
        float area = sp_v3_length(sp_triangle_cross(corners)) / 2;
        of->bounds =
            sp_box_union(of->count++ > 0 ? of->bounds : sp_box_empty(), sp_triangle_box(corners));
        of->area += area;
        of->steep_area += fabsf(self->candidates.items[i].normal.y) < MIN_GROUND_NORMAL ? area : 0;
    }
    part *parts = self->parts.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->parts.count; i++) {
        uint32_t place = places.numbers[3 * (size_t)parts[i].candidate];
        if (!is_ground(self, &sheets[sp_union_find_root(sets, place)]))
            parts[kept++] = parts[i];
    }
    self->parts.count = kept;
}

/* The bounds of the parts, less any strays. */
static sp_box find_subject(const sampler *self)
{
    const part *parts = self->parts.items;
    float total = 0;
    sp_vec3 middle = {0};
    for (size_t i = 0; i < self->parts.count; i++) {
        total += parts[i].weight;
        middle = sp_v3_lerp(middle, sp_box_center(parts[i].bounds), parts[i].weight / total);
    }
    float deviation = 0;
    for (size_t i = 0; i < self->parts.count; i++)
        deviation += parts[i].weight / total *
                     sp_v3_largest(sp_v3_abs(sp_v3_sub(sp_box_center(parts[i].bounds), middle)));
    sp_box subject = sp_box_empty();
    for (size_t i = 0; i < self->parts.count; i++)
        if (sp_box_distance(parts[i].bounds, middle) <= STRAY_DEVIATIONS * deviation)
            subject = sp_box_union(subject, parts[i].bounds);
    return subject;
}

/* Where the candidates fall short of the subject's bounds, as on a terrain or a thin spire that the
 * sample missed, its corners serve. */
static void find_outline(const sampler *self, sp_detail *detail)
{
    const float min_span = 0.9f; /* of each side of the bounds */
    sp_box subject = detail->subject, span = sp_box_empty();
    sp_random random = {0};
    for (size_t i = 0; i < SP_OUTLINE_POINT_COUNT; i++) {
        sp_vec3 direction = sp_random_direction(&random);
        float furthest = -INFINITY;
        detail->outline[i] = sp_box_center(subject);
        for (size_t k = 0; k < self->corners.count; k++) {
            sp_vec3 corner = self->corners.items[k];
            if (sp_v3_dot(corner, direction) > furthest &&
                sp_box_distance(subject, corner) <= SURFACE_OFFSET * self->size) {
                furthest = sp_v3_dot(corner, direction);
                detail->outline[i] = corner;
            }
        }
        span = sp_box_add_point(span, detail->outline[i]);
    }
    sp_vec3 short_by =
        sp_v3_sub(sp_v3_scale(sp_box_extent(subject), min_span), sp_box_extent(span));
    for (int i = 0; i < 8 && sp_v3_largest(short_by) > 0; i++)
        detail->outline[i] = sp_box_corner(subject, i);
}

static sampler sample_triangles(const sp_pack_set *set, sp_box bounds, bool skips_dome)
{
    double triangle_count = 0;
    for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++)
        for (uint32_t instance = 0, first = 0; instance < pack->info.instance_count; instance++)
            triangle_count += triangle_range(pack->pack, instance, &first);

    sampler self = {.arena = &set->build->scratch,
                    .stride = fmax(triangle_count / MAX_CANDIDATES, 1),
                    .center = sp_box_center(bounds),
                    .size = sp_v3_largest(sp_box_extent(bounds)),
                    .skips_dome = skips_dome,
                    .content = sp_box_empty()};
    for (size_t i = 0; i < set->pack_count; i++)
        add_candidates(&self, &set->packs[i]);
    return self;
}

void sp_detail_sample(const sp_pack_set *set, sp_detail *detail)
{
    sp_arena_mark mark = sp_arena_save(&set->build->scratch);
    sampler self = sample_triangles(set, set->bounds, true);
    detail->has_dome = self.met_dome && !sp_box_is_empty(self.content) &&
                       sp_v3_largest(sp_box_extent(self.content)) < DOME_CONTENT_SHARE * self.size;
    detail->solid = SP_TRAIT_DRAW | (detail->has_dome ? SP_TRAIT_SHADOW : 0);
    sp_box whole = detail->has_dome ? self.content : set->bounds;
    if (self.met_dome)
        self = sample_triangles(set, whole, detail->has_dome);

    sp_deduped places = SP_DEDUPE(self.arena, self.corners.items, self.corners.count);
    drop_backdrop_planes(&self);
    drop_rolling_ground(&self, places);
    sp_box subject = find_subject(&self);
    bool is_dwarfed = !sp_box_is_empty(subject) &&
                      count_loose_parts(&self, places) >= MIN_SUBJECT_TRIANGLES &&
                      sp_v3_largest(sp_box_extent(subject)) < SUBJECT_SHARE * self.size;
    detail->has_backdrop = is_dwarfed || detail->has_dome;
    detail->subject = is_dwarfed ? subject : whole;
    find_outline(&self, detail);
    detail->point_count = self.cdf.count > 0 ? SP_DETAIL_POINT_COUNT : 0;
    for (size_t i = 0; i < detail->point_count; i++) {
        double share = ((double)i + 0.5) / SP_DETAIL_POINT_COUNT;
        detail->points[i] = self.candidates.items[sp_cdf_search(
            self.cdf.items, self.cdf.count, share * self.cdf.items[self.cdf.count - 1])];
    }
    sp_arena_rewind(self.arena, mark);
}

bool sp_detail_is_visible(const sp_pack_set *set, const sp_detail *detail,
                          const sp_detail_point *point, sp_vec3 eye)
{
    sp_vec3 to_eye = sp_v3_sub(eye, point->position);
    sp_ray ray = {point->position, sp_v3_normalize(to_eye), sp_v3_length(to_eye), 0};
    return sp_v3_dot(to_eye, point->normal) > 0 &&
           !sp_pack_set_raycast(set, ray, detail->solid, SP_QUERY_BRIEF).pack;
}

float sp_detail_count_in_view(const sp_pack_set *set, const sp_detail *detail, sp_vec3 eye,
                              sp_vec3 forward, float min_cosine)
{
    float count = 0;
    for (size_t i = 0; i < detail->point_count; i++) {
        const sp_detail_point *point = &detail->points[i];
        sp_vec3 direction = sp_v3_normalize(sp_v3_sub(point->position, eye));
        if (sp_v3_dot(direction, forward) > min_cosine &&
            sp_detail_is_visible(set, detail, point, eye))
            count++;
    }
    return count;
}
