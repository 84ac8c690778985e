/* Carrying attributes through a collapse, and pricing the damage.
 *
 * Each group of attributes is handled alone. A vanishing triangle shows which value at the target
 * continues a value at the collapsing point, so corners with that value take the target's: this is
 * how a collapse slides along a seam. A corner with any other value keeps it, and its island
 * stretches. No corner ever takes a value from another island, so nothing smears.
 *
 * The price is the difference, at the old point, between the old value and the one that the moved
 * triangles interpolate there, turned into a length. */
#include "tools/lodgen/fan.h"

#include "tools/common/geometry/corners.h"

/* What a change counts for, as a share of the edge's length or of the distance slid. */
#define NORMAL_WEIGHT 0.25f      /* for a turn of one radian */
#define COLOR_WEIGHT 4.0f        /* for a change from black to white */
#define TEXEL_LIGHT_WEIGHT 0.3f  /* baked light is smoother than a texture */
#define VERTEX_LIGHT_WEIGHT 0.1f /* the light that a vertex holds is not known here */

/* Texels by which a chart's outline may bulge, which allows for rounding along a straight one. */
#define CHART_SLACK 0.05f

static uint32_t source(const sp_patch *patch, const sp_blade *blade, uint32_t corner,
                       sp_attribute_group group)
{
    return patch->vertices.items[blade->vertices[corner]].sources.of[group];
}

/* Equal texture coordinates under two materials are a coincidence. */
static bool same_island(const sp_patch *patch, const sp_blade *a, const sp_blade *b,
                        sp_attribute_group group)
{
    return source(patch, a, 0, group) == source(patch, b, 0, group) &&
           (group != SP_GROUP_PAINT || a->traits == b->traits);
}

/* The larger, the more `blade` lies on the same side of the collapsing edge as `vanishing`. */
static float sidedness(const sp_blade *blade, const sp_blade *vanishing)
{
    sp_vec3 origin = blade->positions[0];
    sp_vec3 edge = sp_v3_sub(vanishing->positions[vanishing->target_at], origin);
    sp_vec3 apex = sp_v3_sub(vanishing->positions[3 - vanishing->target_at], origin);
    sp_vec3 side = sp_v3_normalize(sp_v3_cross(sp_v3_cross(edge, apex), edge));
    sp_vec3 middle = sp_v3_lerp(blade->positions[1], blade->positions[2], 0.5f);
    return sp_v3_dot(side, sp_v3_sub(middle, origin));
}

static uint32_t continued_source(const sp_patch *patch, const sp_blade *blade,
                                 const sp_blade *const *vanishing, uint32_t vanishing_count,
                                 sp_attribute_group group)
{
    const sp_blade *guide = NULL;
    uint32_t result = source(patch, blade, 0, group);
    for (uint32_t i = 0; i < vanishing_count; i++) {
        if (!same_island(patch, blade, vanishing[i], group))
            continue;
        /* Where a seam ends at the collapsing point, one value continues as two. */
        uint32_t offered = source(patch, vanishing[i], vanishing[i]->target_at, group);
        if (!guide ||
            (offered != result && sidedness(blade, vanishing[i]) > sidedness(blade, guide))) {
            guide = vanishing[i];
            result = offered;
        }
    }
    return result;
}

static sp_vec3 flat(const float xy[2])
{
    return sp_v3(xy[0], xy[1], 0);
}

static sp_vec3 texel_of(const sp_patch *patch, uint32_t vertex)
{
    return flat(SP_ARRAY(patch->pack, LIGHT_VERTICES)[vertex].texel);
}

static uint32_t light_mode(const sp_patch *patch, const sp_blade *blade)
{
    return SP_ARRAY(patch->pack, LIGHT_VERTICES)[source(patch, blade, 0, SP_GROUP_LIGHT)].mode;
}

/* Whether the moved triangles of `member`'s chart would cover texels that it does not own, by
 * cutting across a bay in its outline or by folding over. Either adds to their area. */
static bool leaves_chart(const sp_patch *patch, const sp_fan *fan, const sp_blade *member)
{
    float growth = 0;
    float slack = 0;
    for (const sp_blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        if (!same_island(patch, blade, member, SP_GROUP_LIGHT))
            continue;
        sp_vec3 texels[3];
        for (uint32_t k = 0; k < 3; k++)
            texels[k] = texel_of(patch, source(patch, blade, k, SP_GROUP_LIGHT));
        growth -= fabsf(sp_triangle_cross(texels).z);
        if (blade->target_at) {
            slack = CHART_SLACK * sp_v3_distance(texels[0], texels[blade->target_at]);
        } else {
            texels[0] = texel_of(patch, blade->moved.of[SP_GROUP_LIGHT]);
            growth += fabsf(sp_triangle_cross(texels).z);
        }
    }
    return growth > slack;
}

static void confine_to_charts(const sp_patch *patch, sp_fan *fan, const sp_blade *const *vanishing,
                              uint32_t vanishing_count)
{
    for (uint32_t i = 0; i < vanishing_count; i++) {
        bool seen = i > 0 && same_island(patch, vanishing[i], vanishing[i - 1], SP_GROUP_LIGHT);
        if (seen || light_mode(patch, vanishing[i]) != SP_DISK_LIT_BY_TEXEL ||
            !leaves_chart(patch, fan, vanishing[i]))
            continue;
        for (sp_blade *blade = fan->blades; blade < fan->blades + fan->count; blade++)
            if (same_island(patch, blade, vanishing[i], SP_GROUP_LIGHT))
                blade->moved.of[SP_GROUP_LIGHT] = source(patch, blade, 0, SP_GROUP_LIGHT);
    }
}

/* `values` are those of the old corners, then the moved one's. Exactly 0 if all are equal. */
static float difference(const sp_blade *blade, const sp_vec3 values[4])
{
    sp_vec3 sum = sp_v3_scale(sp_v3_sub(values[3], values[0]), blade->weights[0]);
    for (int k = 1; k < 3; k++)
        sum = sp_v3_add_scaled(sum, sp_v3_sub(values[k], values[0]), blade->weights[k]);
    return sp_v3_length(sum);
}

/* How far an image slides over the surface when these coordinates change. */
static float slide(const sp_blade *blade, const sp_vec3 coordinates[4], float length)
{
    float shift = difference(blade, coordinates);
    if (shift == 0)
        return 0;
    return sp_min(shift * sp_triangle_perimeter(blade->positions) /
                      sp_triangle_perimeter(coordinates),
                  length);
}

static float shading_price(const sp_patch *patch, const sp_blade *blade, const uint32_t sources[4],
                           float length)
{
    sp_vec3 normals[4];
    for (int k = 0; k < 4; k++)
        normals[k] = sp_direction_load(SP_ARRAY(patch->pack, NORMALS) + sources[k]);
    return NORMAL_WEIGHT * sp_min(difference(blade, normals), 1) * length;
}

static float paint_price(const sp_patch *patch, const sp_blade *blade, const uint32_t sources[4],
                         float length)
{
    const sp_pack *pack = patch->pack;
    const sp_disk_uv *sets[2] = {SP_AT(pack, UVS0, 0), SP_AT(pack, UVS1, 0)};
    float price = 0;
    sp_vec3 values[4];
    for (int set = 0; set < 2; set++) {
        if (!sets[set])
            continue;
        for (int k = 0; k < 4; k++)
            values[k] = flat(sets[set][sources[k]].uv);
        price = sp_max(slide(blade, values, length), price);
    }
    /* Once for red, green and blue, and once more with alpha in place of red. */
    for (int first = 0; first < 2 && SP_COUNT(pack, COLORS) > 0; first++) {
        for (int k = 0; k < 4; k++) {
            const uint16_t *parts = SP_ARRAY(pack, COLORS)[sources[k]].rgba + first;
            values[k] = sp_v3_scale(sp_v3(parts[0], parts[1], parts[2]), 1.0f / UINT16_MAX);
        }
        price = sp_max(sp_min(COLOR_WEIGHT * difference(blade, values), 1) * length, price);
    }
    return price;
}

static float light_price(const sp_patch *patch, const sp_blade *blade, const uint32_t sources[4],
                         float length)
{
    uint32_t mode = light_mode(patch, blade);
    if (mode != SP_DISK_LIT_BY_TEXEL)
        return mode == SP_DISK_LIT_BY_VERTEX ? VERTEX_LIGHT_WEIGHT * length : 0;
    sp_vec3 texels[4];
    for (int k = 0; k < 4; k++)
        texels[k] = texel_of(patch, sources[k]);
    return TEXEL_LIGHT_WEIGHT * slide(blade, texels, length);
}

/* The larger, the more nearly the moved triangle covers the old point. */
static float cover(const sp_blade *blade)
{
    return sp_min(blade->weights[0], sp_min(blade->weights[1], blade->weights[2]));
}

/* Each island is priced once, on the triangle that best covers the old point. */
static float group_price(const sp_patch *patch, const sp_fan *fan, sp_attribute_group group,
                         float length)
{
    float price = 0;
    uint64_t priced = 0;
    for (uint32_t i = 0; i < fan->count; i++) {
        const sp_blade *best = &fan->blades[i];
        if (best->target_at || (priced >> i & 1))
            continue;
        for (uint32_t j = i + 1; j < fan->count; j++) {
            const sp_blade *other = &fan->blades[j];
            if (!other->target_at && same_island(patch, best, other, group)) {
                priced |= (uint64_t)1 << j;
                best = cover(other) > cover(best) ? other : best;
            }
        }
        const uint32_t sources[4] = {source(patch, best, 0, group), source(patch, best, 1, group),
                                     source(patch, best, 2, group), best->moved.of[group]};
        float island = group == SP_GROUP_SHADING ? shading_price(patch, best, sources, length)
                       : group == SP_GROUP_PAINT ? paint_price(patch, best, sources, length)
                                                 : light_price(patch, best, sources, length);
        price = sp_max(island, price);
    }
    return price;
}

static bool has_group(const sp_pack *pack, sp_attribute_group group)
{
    if (group == SP_GROUP_PAINT)
        return SP_COUNT(pack, UVS0) || SP_COUNT(pack, UVS1) || SP_COUNT(pack, COLORS);
    return group == SP_GROUP_SHADING || SP_COUNT(pack, LIGHT_VERTICES);
}

float sp_fan_carry_attributes(const sp_patch *patch, sp_fan *fan, float length)
{
    const sp_blade *vanishing[SP_MAX_BLADES];
    uint32_t vanishing_count = 0;
    for (sp_blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        blade->moved = patch->vertices.items[blade->vertices[0]].sources;
        if (blade->target_at)
            vanishing[vanishing_count++] = blade;
    }

    float price = 0;
    for (sp_attribute_group group = 0; group < SP_GROUP_COUNT; group++) {
        if (!has_group(patch->pack, group))
            continue;
        for (sp_blade *blade = fan->blades; blade < fan->blades + fan->count; blade++)
            if (!blade->target_at)
                blade->moved.of[group] =
                    continued_source(patch, blade, vanishing, vanishing_count, group);
        if (group == SP_GROUP_LIGHT)
            confine_to_charts(patch, fan, vanishing, vanishing_count);
        price = sp_max(group_price(patch, fan, group, length), price);
    }
    return price;
}
