/* Vectors, boxes and transforms, for the runtime and the tools alike.
 *
 * Only plain IEEE operations in a fixed order, so that results are the same on every machine. */
#ifndef SP_CORE_VEC_H
#define SP_CORE_VEC_H

#include "formats/spk.h"
#include "scenepack/transform.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define SP_PI 3.14159265358979323846f

/* For a function that takes less code than a call to it. GCC misjudges these when it builds for
 * size. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__OPTIMIZE_SIZE__)
#define SP_TINY static inline __attribute__((always_inline))
#else
#define SP_TINY static inline
#endif

/* Unlike fminf and fmaxf these are one instruction. With a NaN they give `b`. */
static inline float sp_min(float a, float b)
{
    return a < b ? a : b;
}
static inline float sp_max(float a, float b)
{
    return a > b ? a : b;
}
/* A NaN becomes `low`. */
static inline float sp_clamp(float x, float low, float high)
{
    return sp_min(sp_max(x, low), high);
}
static inline uint32_t sp_min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}
static inline uint32_t sp_max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}
static inline float sp_radians(float degrees)
{
    return degrees * (SP_PI / 180);
}

static inline float sp_degrees(float radians)
{
    return radians * (180 / SP_PI);
}

/* ---- Vectors ---- */

SP_TINY sp_vec3 sp_v3(float x, float y, float z)
{
    return (sp_vec3){x, y, z};
}
SP_TINY sp_vec3 sp_v3_splat(float x)
{
    return sp_v3(x, x, x);
}
SP_TINY sp_vec3 sp_v3_load(const float xyz[3])
{
    return sp_v3(xyz[0], xyz[1], xyz[2]);
}

SP_TINY void sp_v3_store(float xyz[3], sp_vec3 v)
{
    xyz[0] = v.x;
    xyz[1] = v.y;
    xyz[2] = v.z;
}

SP_TINY float sp_v3_axis(sp_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}
SP_TINY sp_vec3 sp_v3_add(sp_vec3 a, sp_vec3 b)
{
    return sp_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}
SP_TINY sp_vec3 sp_v3_sub(sp_vec3 a, sp_vec3 b)
{
    return sp_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}
SP_TINY sp_vec3 sp_v3_mul(sp_vec3 a, sp_vec3 b)
{
    return sp_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}
SP_TINY sp_vec3 sp_v3_scale(sp_vec3 v, float s)
{
    return sp_v3(v.x * s, v.y * s, v.z * s);
}
SP_TINY sp_vec3 sp_v3_negate(sp_vec3 v)
{
    return sp_v3(-v.x, -v.y, -v.z);
}
SP_TINY sp_vec3 sp_v3_abs(sp_vec3 v)
{
    return sp_v3(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}
SP_TINY sp_vec3 sp_v3_min(sp_vec3 a, sp_vec3 b)
{
    return sp_v3(sp_min(a.x, b.x), sp_min(a.y, b.y), sp_min(a.z, b.z));
}
SP_TINY sp_vec3 sp_v3_max(sp_vec3 a, sp_vec3 b)
{
    return sp_v3(sp_max(a.x, b.x), sp_max(a.y, b.y), sp_max(a.z, b.z));
}
/* a + b * s */
SP_TINY sp_vec3 sp_v3_add_scaled(sp_vec3 a, sp_vec3 b, float s)
{
    return sp_v3_add(a, sp_v3_scale(b, s));
}
static inline sp_vec3 sp_v3_lerp(sp_vec3 a, sp_vec3 b, float t)
{
    return sp_v3_add_scaled(a, sp_v3_sub(b, a), t);
}
static inline float sp_v3_dot(sp_vec3 a, sp_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline sp_vec3 sp_v3_cross(sp_vec3 a, sp_vec3 b)
{
    return sp_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline float sp_v3_length(sp_vec3 v)
{
    return sqrtf(sp_v3_dot(v, v));
}
static inline float sp_v3_distance(sp_vec3 a, sp_vec3 b)
{
    return sp_v3_length(sp_v3_sub(a, b));
}
SP_TINY float sp_v3_largest(sp_vec3 v)
{
    return sp_max(v.x, sp_max(v.y, v.z));
}
static inline int sp_v3_largest_axis(sp_vec3 v)
{
    return v.x >= v.y && v.x >= v.z ? 0 : v.y >= v.z ? 1 : 2;
}
static inline bool sp_v3_equal(sp_vec3 a, sp_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}
static inline bool sp_v3_finite(sp_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

/* The zero vector if `v` is too short or too long to have a direction. */
static inline sp_vec3 sp_v3_normalize(sp_vec3 v)
{
    float length = sp_v3_length(v);
    return length > FLT_MIN && length <= FLT_MAX ? sp_v3_scale(v, 1 / length) : sp_v3_splat(0);
}

/* Some unit vector at right angles to the unit vector `v`. */
static inline sp_vec3 sp_v3_perpendicular(sp_vec3 v)
{
    return sp_v3_normalize(sp_v3_cross(v, fabsf(v.x) < 0.5f ? sp_v3(1, 0, 0) : sp_v3(0, 1, 0)));
}

/* Points out of the front, and is as long as twice the area. */
static inline sp_vec3 sp_triangle_cross(const sp_vec3 corners[3])
{
    return sp_v3_cross(sp_v3_sub(corners[1], corners[0]), sp_v3_sub(corners[2], corners[0]));
}

/* Within rounding of unit length. */
static inline sp_vec3 sp_direction_load(const sp_disk_direction *d)
{
    return sp_v3_scale(sp_v3(d->xyzw[0], d->xyzw[1], d->xyzw[2]), 1.0f / 32767);
}

/* `w` is 0 for a normal, and 1 or -1 for a tangent. */
static inline sp_disk_direction sp_direction_pack(sp_vec3 unit, float w)
{
    const float parts[4] = {unit.x, unit.y, unit.z, w};
    sp_disk_direction packed;
    for (int i = 0; i < 4; i++)
        packed.xyzw[i] =
            (int16_t)(sp_clamp(parts[i], -1, 1) * 32767 + (parts[i] < 0 ? -0.5f : 0.5f));
    return packed;
}

/* ---- Boxes ---- */

SP_TINY sp_box sp_box_empty(void)
{
    return (sp_box){sp_v3_splat(FLT_MAX), sp_v3_splat(-FLT_MAX)};
}
static inline bool sp_box_is_empty(sp_box b)
{
    return !(b.low.x <= b.high.x && b.low.y <= b.high.y && b.low.z <= b.high.z);
}
SP_TINY sp_box sp_box_load(const sp_disk_box *b)
{
    return (sp_box){sp_v3_load(b->low), sp_v3_load(b->high)};
}
static inline sp_disk_box sp_box_pack(sp_box b)
{
    return (sp_disk_box){{b.low.x, b.low.y, b.low.z}, {b.high.x, b.high.y, b.high.z}};
}
static inline sp_box sp_box_add_point(sp_box b, sp_vec3 p)
{
    return (sp_box){sp_v3_min(b.low, p), sp_v3_max(b.high, p)};
}
static inline sp_box sp_box_union(sp_box a, sp_box b)
{
    return (sp_box){sp_v3_min(a.low, b.low), sp_v3_max(a.high, b.high)};
}
static inline sp_box sp_box_grow(sp_box b, float by)
{
    return (sp_box){sp_v3_sub(b.low, sp_v3_splat(by)), sp_v3_add(b.high, sp_v3_splat(by))};
}
static inline sp_vec3 sp_box_center(sp_box b)
{
    return sp_v3_scale(sp_v3_add(b.low, b.high), 0.5f);
}
SP_TINY sp_vec3 sp_box_extent(sp_box b)
{
    return sp_v3_sub(b.high, b.low);
}

/* Touching counts. */
static inline bool sp_box_overlaps(sp_box a, sp_box b)
{
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
           b.low.y <= a.high.y && a.low.z <= b.high.z && b.low.z <= a.high.z;
}

static inline bool sp_box_holds(sp_box b, sp_vec3 p)
{
    return sp_box_overlaps(b, (sp_box){p, p});
}

/* 0 within the box. */
static inline float sp_box_distance(sp_box b, sp_vec3 p)
{
    return sp_v3_distance(p, sp_v3_min(sp_v3_max(p, b.low), b.high));
}

static inline sp_box sp_triangle_box(const sp_vec3 corners[3])
{
    return sp_box_add_point(sp_box_add_point((sp_box){corners[0], corners[0]}, corners[1]),
                            corners[2]);
}

/* ---- Transforms ---- */

SP_TINY sp_transform sp_transform_identity(void)
{
    return (sp_transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

static inline sp_transform sp_transform_load(const float rows[12])
{
    sp_transform t;
    memcpy(t.m, rows, sizeof t.m);
    return t;
}

/* Columns 0 to 2 are the axes, and column 3 the position. */
SP_TINY sp_vec3 sp_transform_column(const sp_transform *t, int column)
{
    return sp_v3(t->m[0][column], t->m[1][column], t->m[2][column]);
}

static inline sp_vec3 sp_transform_vector(const sp_transform *t, sp_vec3 v)
{
    return sp_v3(sp_v3_dot(sp_v3_load(t->m[0]), v), sp_v3_dot(sp_v3_load(t->m[1]), v),
                 sp_v3_dot(sp_v3_load(t->m[2]), v));
}

static inline sp_vec3 sp_transform_point(const sp_transform *t, sp_vec3 p)
{
    return sp_v3_add(sp_transform_vector(t, p), sp_transform_column(t, 3));
}

/* Carries a normal through the transform whose inverse is given. Not of unit length. */
static inline sp_vec3 sp_transform_normal(const sp_transform *inverse, sp_vec3 n)
{
    return sp_v3(sp_v3_dot(sp_transform_column(inverse, 0), n),
                 sp_v3_dot(sp_transform_column(inverse, 1), n),
                 sp_v3_dot(sp_transform_column(inverse, 2), n));
}

/* Negative for a mirror. */
static inline float sp_transform_determinant(const sp_transform *t)
{
    return sp_v3_dot(sp_v3_load(t->m[0]), sp_v3_cross(sp_v3_load(t->m[1]), sp_v3_load(t->m[2])));
}

/* No less than the most that `t` lengthens any vector; exact unless `t` shears. */
float sp_transform_stretch(const sp_transform *t);

#endif
