// Helpers for fragment shaders: sight lines, and the way from radiance to the framebuffer.

uniform samplerCube sky_map, haze_map;

out vec4 pixel;

// The direction from the eye to a point. Not of unit length.
vec3 view_ray(vec3 relative)
{
    return frame.orthographic != 0.0 ? frame.forward : relative;
}

// Where a direction falls in the sky's maps, which turn with time.
vec3 in_sky(vec3 direction)
{
    vec2 turn = frame.sky_rotation;
    direction.xz = mat2(turn.x, turn.y, -turn.y, turn.x) * direction.xz;
    return direction;
}

// Leaves colours below the knee alone. Above it the largest part approaches 1 along a hyperbola,
// which keeps the hue, and what is cut off whitens the colour, so that lamps read as bright.
vec3 tone_map(vec3 color)
{
    const float KNEE = 0.5, ROOM = 1.0 - KNEE, WHITENING = 0.12;
    float peak = max(max(color.r, color.g), max(color.b, KNEE));
    float shown = 1.0 - ROOM * ROOM / (peak - KNEE + ROOM);
    return mix(vec3(shown), color * (shown / peak), 1.0 / (1.0 + WHITENING * (peak - shown)));
}

vec3 encode(vec3 color)
{
#ifdef ENCODE_SRGB
    color = mix(1.055 * pow(max(color, 0.0), vec3(1.0 / 2.4)) - 0.055, 12.92 * color,
                lessThan(color, vec3(0.0031308)));
#endif
    return color;
}

vec3 expose(vec3 light)
{
    vec3 color = light * frame.exposure;
#ifdef TONE_MAP
    color = tone_map(color);
#endif
    return encode(color);
}
