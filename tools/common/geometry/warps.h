/* Even points of the unit square, and the warps from there to discs, spheres and triangles. */
#ifndef SP_COMMON_WARPS_H
#define SP_COMMON_WARPS_H

#include "tools/common/base/random.h"
#include "tools/common/geometry/footprint.h"

/* From 0 up to but not including 1. */
static inline float sp_fraction(uint32_t bits)
{
    return (float)(bits >> 8) * 0x1p-24f;
}

/* The cosine and sine of `turns` from 0 to 1 of a full circle, to about 1e-5. */
static inline sp_vec2 sp_on_circle(float turns)
{
    float half = (turns - 0.5f) * SP_PI;
    float q = half * half;
    float sine = half * (1 - q * (1 / 6.0f - q * (1 / 120.0f - q * (1 / 5040.0f - q / 362880))));
    float cosine = 1 - q * (0.5f - q * (1 / 24.0f - q * (1 / 720.0f - q * (1 / 41440.0f))));
    return (sp_vec2){2 * sine * sine - 1, -2 * sine * cosine};
}

/* Two unit vectors at right angles to a third and to each other. */
typedef struct sp_frame {
    sp_vec3 across, along, normal;
} sp_frame;

static inline sp_frame sp_frame_around(sp_vec3 normal)
{
    sp_vec3 across = sp_v3_perpendicular(normal);
    return (sp_frame){across, sp_v3_cross(normal, across), normal};
}

static inline sp_vec3 sp_on_disc(const sp_frame *frame, sp_vec2 choice)
{
    sp_vec2 circle = sp_on_circle(choice.y);
    float radius = sqrtf(choice.x);
    return sp_v3_add_scaled(sp_v3_scale(frame->across, circle.x * radius), frame->along,
                            circle.y * radius);
}

/* With a pdf of the cosine over pi. */
static inline sp_vec3 sp_on_hemisphere(const sp_frame *frame, sp_vec2 choice)
{
    return sp_v3_add_scaled(sp_on_disc(frame, choice), frame->normal, sqrtf(1 - choice.x));
}

static inline sp_vec3 sp_on_sphere(sp_vec2 choice)
{
    sp_vec2 circle = sp_on_circle(choice.y);
    float radius = 2 * sqrtf(choice.x * (1 - choice.x));
    return sp_v3(circle.x * radius, 1 - 2 * choice.x, circle.y * radius);
}

/* The weights of the second and third corners. */
static inline sp_vec2 sp_on_triangle(sp_vec2 choice)
{
    float root = sqrtf(choice.x);
    return (sp_vec2){root * (1 - choice.y), root * choice.y};
}

/* Point `index` of `count` that cover the unit square evenly. */
static inline sp_vec2 sp_fibonacci_point(uint32_t index, uint32_t count)
{
    return (sp_vec2){((float)index + 0.5f) / (float)count, sp_fraction(index * 2654435769u)};
}

/* The same points, moved by a `shift` in the unit square so that each is uniform. */
static inline sp_vec2 sp_shifted_fibonacci_point(uint32_t index, uint32_t count, sp_vec2 shift)
{
    float around = sp_fraction(index * 2654435769u) + shift.y;
    /* The sum may round up to `count`, and callers index tables by the result. */
    float along = sp_min(((float)index + shift.x) / (float)count, sp_fraction(UINT32_MAX));
    return (sp_vec2){along, around < 1 ? around : around - 1};
}

#endif
