/* How many texels a scene gets: the rules that the cutting of faces and the unwrapper share. */
#ifndef SP_UNWRAP_DENSITY_H
#define SP_UNWRAP_DENSITY_H

#include "runtime/core/base/vec.h"
#include "tools/common/settings/settings.h"

/* The most texels that a bake can be asked for; it needs about 300 bytes of memory for each. */
#define SP_MAX_TEXELS 100e6

/* The share of the atlas that triangles are expected to cover. */
#define SP_EXPECTED_COVERAGE 0.72

/* In square metres. A scene this large spends the whole budget. A smaller one is seen from nearer,
 * so it gets finer texels, but fewer of them: its share goes with its area to the power 3/8. */
#define SP_FULL_BUDGET_AREA 3.5e6

/* The texels a metre that an automatic setting gives to `area`, within `max_texels`. */
static inline float sp_automatic_density(const sp_light_settings *settings, double area,
                                         double max_texels)
{
    double root = sqrt(sqrt(fmin(area / SP_FULL_BUDGET_AREA, 1)));
    double texels = settings->texel_budget * root * sqrt(root);
    return (float)sqrt(fmin(texels, max_texels) * SP_EXPECTED_COVERAGE / area);
}

/* The nearest power of two. */
static inline float sp_round_scale(float scale)
{
    int exponent;
    (void)frexpf(scale * 1.41421356f, &exponent);
    return ldexpf(0.5f, exponent);
}

/* A mesh that several tiles share is laid out at a round scale, and at a density that is a round
 * multiple of the one asked for, if any. Tiles that want much the same thus get the very same. */
static inline float sp_round_density(const sp_light_settings *settings, float density)
{
    float unit = settings->texels_per_metre == SP_AUTO ? 1 : (float)settings->texels_per_metre;
    return unit * sp_round_scale(density / unit);
}

static inline sp_transform sp_even_scale(float scale)
{
    return (sp_transform){{{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}}};
}

static inline bool sp_wants_lightmap(const sp_disk_traits *traits)
{
    uint32_t wanted = SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_LIGHTMAP;
    return (traits->flags & (wanted | SP_DISK_TRAIT_SKY)) == wanted && traits->lightmap_scale > 0;
}

/* The texels that a square metre with these traits takes, at one texel a metre. */
static inline float sp_texels_per_area(const sp_disk_traits *traits)
{
    if (!sp_wants_lightmap(traits))
        return 0;
    float side_count = traits->flags & SP_DISK_TRAIT_TWO_SIDED ? 2 : 1;
    return side_count * traits->lightmap_scale * traits->lightmap_scale;
}

/* How much an instance lengthens its mesh, on average over the area of a cube. */
static inline float sp_instance_scale(const sp_disk_instance *instance)
{
    sp_transform transform = sp_transform_load(instance->transform);
    float area = 0;
    for (int axis = 0; axis < 3; axis++)
        area += sp_v3_length(sp_v3_cross(sp_transform_column(&transform, axis),
                                         sp_transform_column(&transform, (axis + 1) % 3)));
    return sqrtf(area / 3);
}

#endif
