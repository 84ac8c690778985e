/* Moving attributes through a collapse, and the cost of their deviation (Cohen, Olano and Manocha
 * 1998, "Appearance-Preserving Simplification").
 *
 * Each group of attributes is handled alone. A vanishing triangle shows which value at the target
 * continues a value at the collapsing point, so corners with that value take the target's: this is
 * how a collapse slides along a seam. A corner with any other value keeps it, and its island
 * stretches. No corner ever takes a value from another island, so nothing smears.
 *
 * The cost is the difference, at the old point, between the old value and the one that the moved
 * triangles interpolate there, turned into a length. */
#include "tools/lodgen/one_ring.h"

#include "runtime/core/base/triangle.h"
#include "tools/common/geometry/corners.h"

/* What a change counts for, as a share of the edge's length or of the distance slid. */
#define NORMAL_WEIGHT 0.1f       /* for a turn of one radian */
#define COLOR_WEIGHT 4.0f        /* for a change from black to white */
#define SECOND_UV_WEIGHT 0.125f  /* it mostly holds occlusion, which is soft and faint */
#define TEXEL_LIGHT_WEIGHT 0.25f /* baked light is smoother than a texture */
#define DRIFT_WEIGHT 0.15f       /* the same, at the corner where it slides furthest */
#define VERTEX_LIGHT_WEIGHT 0.1f /* the light that a vertex holds is not known here */

/* Texels by which a chart's outline may bulge, which allows for rounding along a straight one. */
#define CHART_SLACK 0.05f

static uint32_t source(const sp_collapse_log *log, const sp_ring_triangle *face, uint32_t corner,
                       sp_attribute_group group)
{
    return log->vertices.items[face->vertices[corner]].sources.of[group];
}

/* Equal texture coordinates under two materials are a coincidence. */
static bool same_island(const sp_collapse_log *log, const sp_ring_triangle *a,
                        const sp_ring_triangle *b, sp_attribute_group group)
{
    return source(log, a, 0, group) == source(log, b, 0, group) &&
           (group != SP_GROUP_PAINT || a->traits == b->traits);
}

/* The larger, the more `face` lies on the same side of the collapsing edge as `vanishing`. */
static float sidedness(const sp_ring_triangle *face, const sp_ring_triangle *vanishing)
{
    sp_vec3 origin = face->positions[0];
    sp_vec3 edge = sp_v3_sub(vanishing->positions[vanishing->target_at], origin);
    sp_vec3 apex = sp_v3_sub(vanishing->positions[3 - vanishing->target_at], origin);
    sp_vec3 side = sp_v3_normalize(sp_v3_cross(sp_v3_cross(edge, apex), edge));
    sp_vec3 middle = sp_v3_lerp(face->positions[1], face->positions[2], 0.5f);
    return sp_v3_dot(side, sp_v3_sub(middle, origin));
}

static uint32_t continued_source(const sp_collapse_log *log, const sp_ring_triangle *face,
                                 const sp_ring_triangle *const *vanishing, uint32_t vanishing_count,
                                 sp_attribute_group group)
{
    const sp_ring_triangle *nearest = NULL;
    uint32_t result = source(log, face, 0, group);
    for (uint32_t i = 0; i < vanishing_count; i++) {
        if (!same_island(log, face, vanishing[i], group))
            continue;
        /* Where a seam ends at the collapsing point, one value continues as two. */
        uint32_t offered = source(log, vanishing[i], vanishing[i]->target_at, group);
        if (!nearest ||
            (offered != result && sidedness(face, vanishing[i]) > sidedness(face, nearest))) {
            nearest = vanishing[i];
            result = offered;
        }
    }
    return result;
}

static sp_vec3 flat(const float xy[2])
{
    return sp_v3(xy[0], xy[1], 0);
}

static sp_vec3 texel_of(const sp_collapse_log *log, uint32_t vertex)
{
    return flat(SP_ARRAY(log->pack, LIGHT_VERTICES)[vertex].texel);
}

static uint32_t light_mode(const sp_collapse_log *log, const sp_ring_triangle *face)
{
    return SP_ARRAY(log->pack, LIGHT_VERTICES)[source(log, face, 0, SP_GROUP_LIGHT)].mode;
}

/* Whether the edge from the collapsing point to a face's corner `k` is on its chart's outline. */
static bool is_outline(const sp_collapse_log *log, const sp_one_ring *ring,
                       const sp_ring_triangle *face, uint32_t k)
{
    for (const sp_ring_triangle *other = ring->triangles; other < ring->triangles + ring->count;
         other++)
        if (same_island(log, face, other, SP_GROUP_LIGHT) &&
            source(log, other, 3 - k, SP_GROUP_LIGHT) == source(log, face, k, SP_GROUP_LIGHT))
            return false;
    return true;
}

/* Whether `moved` lies beyond a stretch of the outline that the face has. */
static bool crosses_outline(const sp_collapse_log *log, const sp_one_ring *ring,
                            const sp_ring_triangle *face, const sp_vec3 texels[3], sp_vec3 moved)
{
    float facing = sp_triangle_cross(texels).z < 0 ? -1 : 1;
    for (uint32_t k = 1; k < 3; k++) {
        sp_vec3 swung[3] = {texels[0], texels[1], texels[2]};
        swung[3 - k] = moved;
        float slack = CHART_SLACK * sp_v3_distance(texels[k], moved);
        if (facing * sp_triangle_cross(swung).z < -slack && is_outline(log, ring, face, k))
            return true;
    }
    return false;
}

/* Whether the moved triangles of the chart that `member` is in would cover texels that it does not
 * own: by cutting across a bay in its outline, or by folding over, which adds to their area. */
static bool leaves_chart(const sp_collapse_log *log, const sp_one_ring *ring,
                         const sp_ring_triangle *member)
{
    sp_vec3 moved = texel_of(log, source(log, member, member->target_at, SP_GROUP_LIGHT));
    float growth = 0;
    float slack = 0;
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++) {
        if (!same_island(log, face, member, SP_GROUP_LIGHT))
            continue;
        sp_vec3 texels[3];
        for (uint32_t k = 0; k < 3; k++)
            texels[k] = texel_of(log, source(log, face, k, SP_GROUP_LIGHT));
        if (crosses_outline(log, ring, face, texels, moved))
            return true;
        growth -= fabsf(sp_triangle_cross(texels).z);
        if (face->target_at) {
            slack = CHART_SLACK * sp_v3_distance(texels[0], texels[face->target_at]);
        } else {
            texels[0] = texel_of(log, face->moved.of[SP_GROUP_LIGHT]);
            growth += fabsf(sp_triangle_cross(texels).z);
        }
    }
    return growth > slack;
}

static void confine_to_charts(const sp_collapse_log *log, sp_one_ring *ring,
                              const sp_ring_triangle *const *vanishing, uint32_t vanishing_count)
{
    for (uint32_t i = 0; i < vanishing_count; i++) {
        bool seen = i > 0 && same_island(log, vanishing[i], vanishing[i - 1], SP_GROUP_LIGHT);
        if (seen || light_mode(log, vanishing[i]) != SP_DISK_LIT_BY_TEXEL ||
            !leaves_chart(log, ring, vanishing[i]))
            continue;
        for (sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count; face++)
            if (same_island(log, face, vanishing[i], SP_GROUP_LIGHT))
                face->moved.of[SP_GROUP_LIGHT] = source(log, face, 0, SP_GROUP_LIGHT);
    }
}

/* `values` are those of the old corners, then the moved one's. Exactly 0 if all are equal. */
static float difference(const sp_ring_triangle *face, const sp_vec3 values[4])
{
    sp_vec3 sum = sp_v3_scale(sp_v3_sub(values[3], values[0]), face->weights[0]);
    for (int k = 1; k < 3; k++)
        sum = sp_v3_add_scaled(sum, sp_v3_sub(values[k], values[0]), face->weights[k]);
    return sp_v3_length(sum);
}

/* How far an image slides over the surface when these coordinates change. */
static float slide(const sp_ring_triangle *face, const sp_vec3 coordinates[4], float length)
{
    float shift = difference(face, coordinates);
    if (shift == 0)
        return 0;
    return sp_min(shift * sp_triangle_perimeter(face->positions) /
                      sp_triangle_perimeter(coordinates),
                  length);
}

static float shading_cost(const sp_collapse_log *log, const sp_ring_triangle *face,
                          const uint32_t sources[4], float length)
{
    sp_vec3 normals[4];
    for (int k = 0; k < 4; k++)
        normals[k] = sp_direction_load(SP_ARRAY(log->pack, NORMALS) + sources[k]);
    return NORMAL_WEIGHT * sp_min(difference(face, normals), 1) * length;
}

static float paint_cost(const sp_collapse_log *log, const sp_ring_triangle *face,
                        const uint32_t sources[4], float length)
{
    const sp_pack *pack = log->pack;
    const sp_disk_uv *sets[2] = {SP_AT(pack, UVS0, 0), SP_AT(pack, UVS1, 0)};
    float cost = 0;
    sp_vec3 values[4];
    for (int set = 0; set < 2; set++) {
        if (!sets[set])
            continue;
        for (int k = 0; k < 4; k++)
            values[k] = flat(sets[set][sources[k]].uv);
        cost =
            sp_max((set ? SECOND_UV_WEIGHT : SP_VISIBLE_SHARE) * slide(face, values, length), cost);
    }
    /* Once for red, green and blue, and once more with alpha in place of red. */
    for (int first = 0; first < 2 && SP_COUNT(pack, COLORS) > 0; first++) {
        for (int k = 0; k < 4; k++) {
            const uint16_t *parts = SP_ARRAY(pack, COLORS)[sources[k]].rgba + first;
            values[k] = sp_v3_scale(sp_v3(parts[0], parts[1], parts[2]), 1.0f / UINT16_MAX);
        }
        cost = sp_max(sp_min(COLOR_WEIGHT * difference(face, values), 1) * length, cost);
    }
    return cost;
}

static float light_cost(const sp_collapse_log *log, const sp_ring_triangle *face,
                        const uint32_t sources[4], float length)
{
    uint32_t mode = light_mode(log, face);
    if (mode != SP_DISK_LIT_BY_TEXEL)
        return mode == SP_DISK_LIT_BY_VERTEX ? VERTEX_LIGHT_WEIGHT * length : 0;
    sp_vec3 texels[4];
    for (int k = 0; k < 4; k++)
        texels[k] = texel_of(log, sources[k]);
    /* A lightmap has no detail finer than a texel, so a smaller shift changes it only in part. */
    return TEXEL_LIGHT_WEIGHT * sp_min(difference(face, texels), 1) * slide(face, texels, length);
}

/* The larger, the more nearly the moved triangle covers the old point. */
static float cover(const sp_ring_triangle *face)
{
    return sp_min(face->weights[0], sp_min(face->weights[1], face->weights[2]));
}

/* Each island is evaluated once, on the triangle that best covers the old point. */
static float group_cost(const sp_collapse_log *log, const sp_one_ring *ring,
                        sp_attribute_group group, float length)
{
    float cost = 0;
    uint64_t evaluated = 0;
    for (uint32_t i = 0; i < ring->count; i++) {
        const sp_ring_triangle *best = &ring->triangles[i];
        if (best->target_at || (evaluated >> i & 1))
            continue;
        for (uint32_t j = i + 1; j < ring->count; j++) {
            const sp_ring_triangle *other = &ring->triangles[j];
            if (!other->target_at && same_island(log, best, other, group)) {
                evaluated |= (uint64_t)1 << j;
                best = cover(other) > cover(best) ? other : best;
            }
        }
        const uint32_t sources[4] = {source(log, best, 0, group), source(log, best, 1, group),
                                     source(log, best, 2, group), best->moved.of[group]};
        float island = group == SP_GROUP_SHADING ? shading_cost(log, best, sources, length)
                       : group == SP_GROUP_PAINT ? paint_cost(log, best, sources, length)
                                                 : light_cost(log, best, sources, length);
        cost = sp_max(island, cost);
    }
    return cost;
}

static float color_part(const sp_collapse_log *log, uint32_t vertex, int part)
{
    return SP_ARRAY(log->pack, COLORS)[vertex].rgba[part] / (float)UINT16_MAX;
}

static bool is_one_color(const sp_collapse_log *log, const sp_one_ring *ring)
{
    const sp_disk_color *colors = SP_ARRAY(log->pack, COLORS);
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++)
        for (uint32_t k = 1; k < 3; k++)
            if (memcmp(&colors[source(log, face, 0, SP_GROUP_PAINT)],
                       &colors[source(log, face, k, SP_GROUP_PAINT)], sizeof *colors) != 0)
                return false;
    return true;
}

/* The largest change in any part of the colour at the middle of a staying triangle's new edge. */
static float color_change_on_edge(const sp_collapse_log *log, const sp_one_ring *ring,
                                  const sp_ring_triangle *moved, sp_vec3 target)
{
    sp_vec3 middle = sp_v3_lerp(target, moved->positions[1], 0.5f);
    const sp_ring_triangle *old = moved;
    float weights[3] = {0.5f, 0.5f, 0};
    float nearest = INFINITY;
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++) {
        if (!same_island(log, face, moved, SP_GROUP_PAINT))
            continue;
        float distance = sp_v3_distance(middle, sp_triangle_closest(face->positions, middle, NULL));
        old = distance < nearest ? face : old;
        nearest = sp_min(distance, nearest);
    }
    sp_nearest_weights(old->positions, middle, weights);
    float largest = 0;
    for (int part = 0; part < 4; part++) {
        float change = (color_part(log, moved->moved.of[SP_GROUP_PAINT], part) +
                        color_part(log, source(log, moved, 1, SP_GROUP_PAINT), part)) /
                       2;
        for (uint32_t k = 0; k < 3; k++)
            change -= weights[k] * color_part(log, source(log, old, k, SP_GROUP_PAINT), part);
        largest = sp_max(fabsf(change), largest);
    }
    return largest;
}

/* Paint can keep its value at the old point and still streak, where a new edge crosses an old one
 * of another colour. */
static float streak_cost(const sp_collapse_log *log, const sp_one_ring *ring, sp_vec3 target,
                         float length)
{
    if (SP_COUNT(log->pack, COLORS) == 0 || is_one_color(log, ring))
        return 0;
    float change = 0;
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++)
        if (!face->target_at)
            change = sp_max(color_change_on_edge(log, ring, face, target), change);
    return sp_min(COLOR_WEIGHT * change, 1) * length;
}

float sp_one_ring_strip_width(const sp_one_ring *ring, float area)
{
    if (!(area > 0))
        return 0;
    float longest = 0;
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++)
        for (int k = 1; k < 3; k++)
            longest = sp_max(sp_v3_distance(face->positions[0], face->positions[k]), longest);
    return 2 * area / longest;
}

/* Light that is kept at vertices suits small triangles. Where they spread over a lightmapped
 * surface, they smear whatever shadow they started in. */
static float spread_cost(const sp_collapse_log *log, const sp_one_ring *ring)
{
    float lost_area = 0;   /* by the triangles that are lit by texel */
    float gained_area = 0; /* by the rest */
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++) {
        float gain = (face->target_at ? 0 : face->moved_area) - face->area;
        if (light_mode(log, face) == SP_DISK_LIT_BY_TEXEL)
            lost_area -= gain;
        else
            gained_area += gain;
    }
    return sp_one_ring_strip_width(ring, sp_min(lost_area, gained_area));
}

/* Texels for each unit of length, as the triangle had them at level 0. */
static float texel_density(const sp_collapse_log *log, const sp_ring_triangle *face)
{
    const uint32_t *vertices =
        SP_ARRAY(log->pack, CORNERS)[log->triangles[face->corner / 3]].vertex;
    sp_vec3 positions[3];
    sp_vec3 texels[3];
    for (int k = 0; k < 3; k++) {
        positions[k] = sp_v3_load(SP_ARRAY(log->pack, POSITIONS)[vertices[k]].xyz);
        texels[k] = texel_of(log, vertices[k]);
    }
    return sp_triangle_perimeter(texels) / sp_triangle_perimeter(positions);
}

float sp_one_ring_light_drift(const sp_collapse_log *log, const sp_one_ring *ring, sp_vec3 target)
{
    if (SP_COUNT(log->pack, LIGHT_VERTICES) == 0)
        return 0;
    sp_vec3 position = sp_v3_add(target, log->vertices.items[0].position);
    float furthest = 0;
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++) {
        if (face->target_at || light_mode(log, face) != SP_DISK_LIT_BY_TEXEL)
            continue;
        const float *baked = SP_ARRAY(log->pack, POSITIONS)[face->moved.of[SP_GROUP_LIGHT]].xyz;
        float drift = sp_v3_distance(position, sp_v3_load(baked));
        if (drift > furthest)
            furthest = sp_max(drift * sp_min(drift * texel_density(log, face), 1), furthest);
    }
    return DRIFT_WEIGHT * furthest;
}

static bool has_group(const sp_pack *pack, sp_attribute_group group)
{
    if (group == SP_GROUP_PAINT)
        return SP_COUNT(pack, UVS0) || SP_COUNT(pack, UVS1) || SP_COUNT(pack, COLORS);
    return group == SP_GROUP_SHADING || SP_COUNT(pack, LIGHT_VERTICES);
}

float sp_one_ring_move_attributes(const sp_collapse_log *log, sp_one_ring *ring, sp_vec3 target,
                                  float length)
{
    const sp_ring_triangle *vanishing[SP_MAX_VALENCE];
    uint32_t vanishing_count = 0;
    for (sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count; face++) {
        face->moved = log->vertices.items[face->vertices[0]].sources;
        if (face->target_at)
            vanishing[vanishing_count++] = face;
    }

    float cost = 0;
    for (sp_attribute_group group = 0; group < SP_GROUP_COUNT; group++) {
        if (!has_group(log->pack, group))
            continue;
        for (sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count; face++)
            if (!face->target_at)
                face->moved.of[group] =
                    continued_source(log, face, vanishing, vanishing_count, group);
        if (group == SP_GROUP_LIGHT) {
            confine_to_charts(log, ring, vanishing, vanishing_count);
            cost = sp_max(spread_cost(log, ring), cost);
        }
        cost = sp_max(group_cost(log, ring, group, length), cost);
    }

    return sp_max(streak_cost(log, ring, target, length), cost);
}
