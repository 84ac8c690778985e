// Helpers for fragment shaders: the sky, fog, and the way from radiance to the framebuffer.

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

const int LINEAR_FOG = 1, HEIGHT_FOG = 3;

// The density of height fog at the eye, or `climb` falloffs above it.
float fog_density(float climb)
{
    return frame.fog_density * exp(min(frame.fog_depth - climb, 60.0));
}

// The share of a point's light that reaches the eye, as sp_fog_transmittance has it.
float transmittance(vec3 relative)
{
#ifdef FOG
    float distance = length(relative);
    if (frame.fog_kind == LINEAR_FOG)
        return clamp((frame.fog_end - distance) / (frame.fog_end - frame.fog_start), 0.0, 1.0);
    float climb = relative.y * frame.fog_thinning;
    float mean = abs(climb) > 0.001 ? (1.0 - exp(-abs(climb))) / abs(climb) : 1.0;
    return exp(-fog_density(min(climb, 0.0)) * mean * distance);
#else
    return 1.0;
#endif
}

vec3 fog_color(vec3 direction)
{
#ifdef HAZE_MAP
    return textureLod(haze_map, in_sky(direction), 0.0).rgb;
#else
    return frame.fog_color;
#endif
}

vec3 fogged(vec3 radiance, vec3 relative)
{
#ifdef FOG
    radiance = mix(fog_color(view_ray(relative)), radiance, transmittance(relative));
#endif
    return radiance;
}

// Fog that is the same at every height would hide all of the sky, so it is given only a band along
// the horizon, in which distant things can be lost. Height fog thins out upward by itself.
vec3 sky_radiance(vec3 direction)
{
    vec3 radiance = frame.sky_color;
#ifdef SKY_MAP
    radiance *= textureLod(sky_map, in_sky(direction), 0.0).rgb;
#endif
#ifdef FOG
    const float BAND = 0.25, THIN_BAND = 0.05; // the sines of their tops
    float rise = max(normalize(direction).y, 1e-6);
    float clear = smoothstep(0.0, frame.fog_kind == HEIGHT_FOG ? THIN_BAND : BAND, rise);
    if (frame.fog_kind == HEIGHT_FOG)
        clear *= exp(-fog_density(0.0) / (frame.fog_thinning * rise));
    radiance = mix(fog_color(direction), radiance, clear);
#endif
    return radiance;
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
