// Fog, and the sky behind it. The share of light that arrives is sp_fog_transmittance's.

#if defined(FOG_TABLE) || defined(FOG_VOLUMES)
// In the axes of the pack that has the fog, relative to the eye.
struct FogVolume {
    vec3 low;
    float density;
    vec3 extent;
    float mean_density;
    vec3 color;
    float has_color;
    vec4 texels, light; // its part of each 3D texture: a size, which is 0 for none, and a first layer
};

layout(std140) uniform Fog {
    mat3 axes; // from the host's
    int row_count, volume_count;
    vec4 rows[64];
    FogVolume volumes[32];
} fog;
#endif

const int LINEAR_FOG = 1, HEIGHT_FOG = 3;

// The density of height fog at the eye, or `climb` falloffs above it.
float fog_density(float climb)
{
    return frame.fog_density * exp(min(frame.fog_depth - climb, 60.0));
}

// The share of a point's light that would reach the eye if there were no volumes.
float air_transmittance(vec3 relative)
{
#if defined(FOG_TABLE)
    float distance = length(relative), share = fog.rows[0].y;
    for (int i = 1; i < fog.row_count; i++) {
        vec2 last = fog.rows[i - 1].xy, change = fog.rows[i].xy - last;
        share += change.y * clamp((distance - last.x) / change.x, 0.0, 1.0);
    }
    return clamp(share, 0.0, 1.0);
#elif defined(FOG)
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

#ifdef FOG_VOLUMES
uniform sampler3D fog_texels, fog_light;

const int FOG_STEPS = 32; // SP_FOG_STEPS

// The points start + t * step, for t from 0 to `reach`.
struct FogRay {
    vec3 start, step;
    float reach;
};

// The t at which it enters and leaves a volume. They are equal if it misses.
vec2 fog_span(FogRay ray, int index)
{
    vec3 step = mix(ray.step, vec3(1e-20), lessThan(abs(ray.step), vec3(1e-20)));
    vec3 at_low = (fog.volumes[index].low - ray.start) / step;
    vec3 at_high = (fog.volumes[index].low + fog.volumes[index].extent - ray.start) / step;
    vec3 enters = min(at_low, at_high), leaves = max(at_low, at_high);
    float enter = max(max(enters.x, enters.y), max(enters.z, 0.0));
    return vec2(enter, max(enter, min(min(leaves.x, leaves.y), min(leaves.z, ray.reach))));
}

// `place` runs from 0 to 1 across the volume.
vec3 sample_volume(sampler3D atlas, vec4 part, vec3 place)
{
    vec3 texel = clamp(place * part.xyz, vec3(0.5), part.xyz - 0.5) + vec3(0.0, part.w, 0.0);
    return textureLod(atlas, texel.xzy / vec3(textureSize(atlas, 0)), 0.0).rgb;
}

// What one volume does to a ray, by itself.
struct Scattering {
    float depth; // optical
    float t;     // the mean place from which it sends light to the eye
    vec3 light;  // the mean factor on its colour
};

Scattering scatter(FogRay ray, FogVolume volume, vec2 span)
{
    float depth = volume.density * length(ray.step) * (span.y - span.x);
    Scattering even = Scattering(depth, mix(span.x, span.y, 1.0 / (2.0 + depth)), vec3(1.0));
#if defined(FOG_TEXELS) || defined(FOG_LIGHT)
    if (volume.texels.x + volume.light.x == 0.0)
        return even;
    Scattering sum = Scattering(0.0, 0.0, vec3(0.0));
    float passed = 1.0;
    for (int i = 0; i < FOG_STEPS; i++) {
        float t = mix(span.x, span.y, (float(i) + 0.5) / float(FOG_STEPS));
        vec3 place = (ray.start + t * ray.step - volume.low) / volume.extent;
        float piece = depth / float(FOG_STEPS);
        vec3 light = vec3(1.0);
#ifdef FOG_TEXELS
        if (volume.texels.x > 0.0)
            piece *= sample_volume(fog_texels, volume.texels, place).r;
#endif
#ifdef FOG_LIGHT
        if (volume.light.x > 0.0)
            light = sample_volume(fog_light, volume.light, place);
#endif
        float stopped = passed * (1.0 - exp(-piece));
        passed -= stopped;
        sum = Scattering(sum.depth + piece, sum.t + stopped * t, sum.light + stopped * light);
    }
    float stopped = max(1.0 - passed, 1e-5);
    return Scattering(sum.depth, sum.t / stopped, sum.light / stopped);
#else
    return even;
#endif
}

// The share of light from `t` that gets through the volumes other than `own`, taken as even.
float through_other_volumes(FogRay ray, int own, float t)
{
    ray.reach = t;
    float depth = 0.0;
    for (int i = 0; i < fog.volume_count; i++) {
        vec2 span = fog_span(ray, i);
        depth += i == own ? 0.0 : fog.volumes[i].mean_density * (span.y - span.x);
    }
    return exp(-min(depth * length(ray.step), 30.0));
}

// The radiance that the volumes add, and the share that they let through, up to `reach` times as
// far as a point. Their colours are weighted by what lies before each, so they need no sorting and
// may overlap.
vec4 fog_volumes(vec3 relative, float reach)
{
    vec3 step = relative;
    if (frame.orthographic != 0.0)
        step = frame.forward * dot(relative, frame.forward) / dot(frame.forward, frame.forward);
    FogRay ray = FogRay(fog.axes * (relative - step), fog.axes * step, reach);
    vec3 air = fog_color(view_ray(relative));
    vec4 sum = vec4(0.0);
    float depth = 0.0;
    for (int i = 0; i < fog.volume_count; i++) {
        vec2 span = fog_span(ray, i);
        if (span.y > span.x) {
            FogVolume volume = fog.volumes[i];
            Scattering own = scatter(ray, volume, span);
            vec3 color = volume.has_color != 0.0 ? volume.color * own.light : air;
            color = mix(air, color, air_transmittance(relative - step + own.t * step));
            sum += vec4(color, 1.0) * (1.0 - exp(-own.depth)) * through_other_volumes(ray, i, own.t);
            depth += own.depth;
        }
    }
    float passed = exp(-depth);
    return vec4(sum.rgb / max(sum.a, 1e-30) * (1.0 - passed), passed);
}
#endif

// The share of a point's light that reaches the eye.
float transmittance(vec3 relative)
{
    float share = air_transmittance(relative);
#ifdef FOG_VOLUMES
    share *= fog_volumes(relative, 1.0).a;
#endif
    return share;
}

vec3 fogged(vec3 radiance, vec3 relative)
{
#ifdef FOG
    radiance = mix(fog_color(view_ray(relative)), radiance, air_transmittance(relative));
#endif
#ifdef FOG_VOLUMES
    vec4 volumes = fog_volumes(relative, 1.0);
    radiance = radiance * volumes.a + volumes.rgb;
#endif
    return radiance;
}

// Fog that is the same at every height would hide all of the sky, so it is given only a band along
// the horizon, in which distant things can be lost. Height fog thins out upward by itself.
vec3 sky_radiance(vec3 relative)
{
    vec3 direction = view_ray(relative);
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
#ifdef FOG_VOLUMES
    vec4 volumes = fog_volumes(relative, 1e30);
    radiance = radiance * volumes.a + volumes.rgb;
#endif
    return radiance;
}
