// What a lamp sends to a pixel, and the shadow maps and masks that say how much of it arrives.

#if defined(BAKED_SUNS) || defined(BAKED_CUBES)
#define MOVER_SHADOWS
#endif

struct ShadowMap {
    float tile, level_tile; // the first with the movers, and without; negative if there is no map
    float light;            // of a baked lamp, its number in the pack
};

struct Sun {
    mat3 axes;
    vec4 cascades[6]; // each one's eye along those axes, and one over half its side
};

layout(std140) uniform Shadows {
    float texel_size; // as a share of a layer
    float lod_slack;  // metres that a drawn surface may stray, for each metre from the eye
    float cascade_scale, cascade_offset, last_cascade;
    int baked_count, baked_sun_count, added_sun_count; // suns come first among lamps
    int first_lamp_texel;
    vec4 masked_lights, masked_openness; // of the masks' only set
    mat3x4 masked_tints;
    Lamp masked_lamps[4];
    Lamp baked_lamps[4]; // each weight is the strength of its shadows
    ShadowMap baked_maps[4];
    ShadowMap lamp_maps[32];
    Sun suns[4]; // two added ones, and two baked
} shadows;

struct Incident {
    vec3 direction; // to the lamp
    vec3 lux;       // on a surface that faces it
    float angular_radius;
};

// As sp_light_incident has it.
Incident incident_from(Lamp lamp)
{
    vec3 to_lamp = lamp.position - v_position * lamp.is_local;
    float squared = dot(to_lamp, to_lamp);
    float nearness = inversesqrt(max(squared, 1e-20));
    to_lamp *= nearness;
    float share = clamp(lamp.cone.y - dot(to_lamp, lamp.direction) * lamp.cone.x, 0.0, 1.0);
    share *= mix(1.0, share, lamp.is_spot);
    float of_range = squared * lamp.inverse_range_squared;
    share *= max(1.0 - of_range * of_range, 0.0);
    return Incident(to_lamp, lamp.color * (share / max(squared, lamp.radius * lamp.radius)),
                    lamp.radius * nearness);
}

// The same for a sun, with less to read.
Incident sunlight_from(Lamp sun)
{
    return Incident(sun.position, sun.color, sun.radius);
}

// ---- Shadow maps ----

// From a distance along a cube's face. Sixteen bits of it are finer than a texel at any distance.
float cube_depth(float distance)
{
    return distance / (distance + 8.0);
}

#if defined(MOVER_SHADOWS) || defined(ADDED_SUNS) || defined(ADDED_CUBES)
uniform sampler2DArrayShadow shadow_maps;

// It takes no derivatives, so it may follow a discard. GLSL 3.30 has no textureLod for this type.
float compare_depth(vec4 at)
{
    return textureGrad(shadow_maps, at, vec2(0.0), vec2(0.0));
}

// Percentage-closer filtering (Reeves, Salesin and Cook 1987) with a tent three texels wide. Its
// faintest parts are cut off, since they reach furthest round corners.
float filtered_shadow(vec2 uv, float layer, float depth)
{
    const float FARTHEST = 0.9999; // what lies beyond a cascade's depths is shaded by all within
    vec4 at = vec4(uv, layer, min(depth, FARTHEST));
    vec2 aside = vec2(0.5 * shadows.texel_size, 0.0);
    float sum = compare_depth(at + aside.xxyy) + compare_depth(at - aside.xxyy) +
                compare_depth(at + aside.xyyy - aside.yxyy) +
                compare_depth(at - aside.xyyy + aside.yxyy);
    return clamp(sum * 0.3125 - 0.125, 0.0, 1.0);
}

// Each lookup is lifted off its surface by `lift.x` texels and `lift.y` metres along `normal`.

float cube_shadow(vec3 lamp, float first_tile, vec3 normal, vec2 lift)
{
    const float MARGIN = 2.0;
    vec3 p = v_position - lamp;
    vec3 size = abs(p);
    p += normal * (lift.x * 4.0 * shadows.texel_size * max(size.x, max(size.y, size.z)) + lift.y);
    size = abs(p);
    vec4 turned = size.x >= max(size.y, size.z) ? vec4(p.yzx, 0.0)
                  : size.y >= size.z            ? vec4(p.zxy, 2.0)
                                                : vec4(p, 4.0);
    float tile = first_tile + turned.w + float(turned.z < 0.0);
    float distance = max(abs(turned.z), 1e-6);
    vec2 within = vec2(-turned.x * sign(turned.z), turned.y) / distance;
    vec2 corner = fract(floor(tile * vec2(1.0, 0.5)) * 0.5);
    return filtered_shadow(corner + 0.25 + within * (0.25 - MARGIN * shadows.texel_size),
                           floor(tile * 0.25), cube_depth(distance));
}

float sun_shadow(int sun, float first_layer, vec3 normal, vec2 lift)
{
    const float BLENDED_SHARE = 0.2; // of a cascade, over which it gives way to the next
    mat3 axes = shadows.suns[sun].axes;
    vec3 p = (v_position + normal * lift.y) * axes;
    vec3 up = normal * axes * (lift.x * 2.0 * shadows.texel_size);
    float place = clamp(log2(dot(v_position, v_position)) * shadows.cascade_scale + shadows.cascade_offset,
                        0.0, shadows.last_cascade);
    float cascade = floor(place);
    float weight = min((1.0 - fract(place)) / BLENDED_SHARE, 1.0);
    float left = 1.0, lit = 0.0;
    do {
        vec4 square = shadows.suns[sun].cascades[int(cascade)];
        vec3 at = (p - square.xyz) * square.w + up;
        float found = filtered_shadow(at.xy * 0.5 + 0.5, first_layer + cascade, at.z * 0.125);
        lit += weight * (max(abs(at.x), abs(at.y)) < 1.0 ? found : 1.0);
        weight = left -= weight;
        cascade += 1.0;
    } while (left > 0.0);
    return lit;
}

// `sun` is an index of shadows.suns if `is_sun`, which is a constant in every call. `can_shade_itself`
// is false where the surface is not in the map.
float map_shadow(Lamp lamp, bool is_sun, int sun, float first_tile, vec3 normal, vec3 to_lamp,
                 bool can_shade_itself)
{
    float cosine = dot(normal, to_lamp);
    float sine = sqrt(max(1.0 - cosine * cosine, 0.0));
    vec2 lift = can_shade_itself ? vec2(0.6 + 1.7 * sine, shadows.lod_slack * length(v_position))
                                 : vec2(sine, 0.0);
    return is_sun ? sun_shadow(sun, first_tile, normal, lift) : cube_shadow(lamp.position, first_tile, normal, lift);
}
#endif

// ---- Shadow masks ----

// The baked lamps at a pixel: for each channel, the pack's light and the share of it that arrives.
struct Masks {
    vec4 lights, shares;
    mat3x4 tints; // a column each for red, green and blue
    bool exist;
};

// The sum of some shares of the channels, each in its colour.
vec3 tinted(Masks masks, vec4 shares)
{
#ifdef MASK_TINTS
    return shares * masks.tints;
#else
    return vec3(dot(shares, vec4(1.0)));
#endif
}

#ifdef MASKS
uniform samplerBuffer mask_table;

// The lamp of the channel that is 1 in `picked`.
Lamp masked_lamp(vec4 picked, Masks masks)
{
#ifdef MASK_SETS
    int first = shadows.first_lamp_texel + 4 * int(max(dot(masks.lights, picked), 0.0));
    vec4 t[4];
    for (int i = 0; i < 4; i++)
        t[i] = texelFetch(mask_table, first + i);
    return Lamp(t[0].xyz - frame.eye * t[0].w, t[0].w, t[1].rgb, t[1].w, t[2].xyz, t[2].w, t[3].xy, t[3].z, t[3].w);
#else
    Lamp lamp = shadows.masked_lamps[0];
    for (int i = 1; i < 4; i++)
        if (picked[i] != 0.0)
            lamp = shadows.masked_lamps[i];
    return lamp;
#endif
}

// From the masks' values at a pixel, and their set, which is negative where there are none.
Masks name_masks(vec4 values, int set)
{
#ifdef MASK_SETS
    int first = min(5 * clamp(set, 0, 0xFFFFFF), shadows.first_lamp_texel - 5);
    vec4 t[5];
    for (int i = 0; i < 5; i++)
        t[i] = texelFetch(mask_table, first + i);
    return Masks(t[0], values * t[1], mat3x4(t[2], t[3], t[4]), set >= 0);
#else
    return Masks(shadows.masked_lights, values * shadows.masked_openness, shadows.masked_tints, set >= 0);
#endif
}
#endif
