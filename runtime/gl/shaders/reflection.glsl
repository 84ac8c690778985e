// What a glossy surface reflects, as docs/reflections.md describes: its reflection probes, or in a
// pack that has none, the sky.

// The way from which a lobe gathers most, which leans toward the normal as the surface gets rougher.
vec3 lobe_direction(vec3 normal, vec3 view, float roughness)
{
    float alpha = roughness * roughness;
    return mix(normal, reflect(-view, normal), 1.0 - alpha * alpha);
}

// Dims a reflection where the surface gets less light than the place that the reflection was seen
// from. A sharp lobe looks at only a little of what lights the surface, so it is given more slack.
float shade(float here, float there, float roughness)
{
    float expected = there * clamp(3.0 * roughness * roughness, 0.0625, 1.0);
    return here >= expected ? 1.0 : here / expected;
}

#ifdef REFLECTION_PROBES

const uint MAX_PROBES = 192u;

struct Probe {
    vec3 position;
    float scale;
    vec3 axis_x;
    float bias;
    vec3 axis_y, low, high;
};

layout(std140) uniform Reflections {
    float side, last_level;
    Probe probes[MAX_PROBES];
} reflections;

uniform sampler2DArray reflection_probes;

vec2 octahedral(vec3 direction)
{
    vec3 d = direction / max(dot(abs(direction), vec3(1.0)), 1e-20);
    return d.y >= 0.0 ? d.xz : (1.0 - abs(d.zx)) * (step(0.0, d.xz) * 2.0 - 1.0);
}

// The outermost texels lie on the map's edges, so each level has coordinates of its own.
vec3 probe_level(vec2 place, float probe, float level)
{
    vec2 uv = place * (0.5 - 0.5 * exp2(level) / reflections.side) + 0.5;
    return textureLod(reflection_probes, vec3(uv, probe), level).rgb;
}

// Follows a ray from `point` to the box, and looks there from the probe. All three are along `axes`.
vec3 probe_radiance(float probe, mat3 axes, vec3 low, vec3 high, vec3 point, vec3 direction, float roughness)
{
    vec3 d = direction * axes;
    vec3 exits = mix(point - low, high - point, greaterThan(d, vec3(0.0))) / max(abs(d), 1e-6);
    float t = min(exits.x, min(exits.y, exits.z));
    vec3 hit = point + d * t;
    // The lobe's footprint there looks wider or narrower from the probe than from the surface.
    float squared = roughness * roughness * t * length(d) * inversesqrt(max(dot(hit, hit), 1e-12));
    float level = clamp(reflections.last_level + log2(max(squared, 1e-6)) / 1.5, 0.0, reflections.last_level);
    vec2 place = octahedral(axes * hit);
    return mix(probe_level(place, probe, floor(level)), probe_level(place, probe, ceil(level)), fract(level));
}

// The radiance that the base and the coat reflect. They stay as they are if `set` is empty.
//
// `ambient` is what is left of the baked light once `direct` is taken out, which along the edges of
// shadows is far from exact. So it is drawn toward the probes' own, the more so the more was taken.
void find_reflections(Shading s, uint set, vec3 direct, inout vec3 ambient, inout vec3 base, inout vec3 coat)
{
    if ((set & 255u) >= MAX_PROBES)
        return;
    vec3 base_direction = lobe_direction(s.normal, s.view, s.roughness);
    vec2 normal_place = octahedral(s.normal);
    vec3 base_sum = vec3(0.0), coat_sum = vec3(0.0), there = vec3(0.0);
    float total = 0.0, first_cost = 0.0;
    do {
        float index = float(set & 255u);
        Probe probe = reflections.probes[set & 255u];
        mat3 axes = mat3(probe.axis_x, probe.axis_y, cross(probe.axis_x, probe.axis_y));
        vec3 point = (v_position + (frame.eye - probe.position)) * axes;
        float outside = distance(point, clamp(point, probe.low, probe.high));
        float cost = probe.bias + 20.0 * outside + 8.0 * log2(1.0 + length(point));
        first_cost = total == 0.0 ? cost : first_cost;
        float weight = exp2(min(first_cost - cost, 40.0));
        total += weight;
        weight *= probe.scale;

        vec3 low = min(probe.low, point - 2.0 * outside), high = max(probe.high, point + 2.0 * outside);
        base_sum += weight * probe_radiance(index, axes, low, high, point, base_direction, s.roughness);
#ifdef CLEARCOAT
        vec3 coat_direction = lobe_direction(s.smooth_normal, s.view, s.coat_roughness);
        coat_sum += weight * probe_radiance(index, axes, low, high, point, coat_direction, s.coat_roughness);
#endif
        there += weight * probe_level(normal_place, index, reflections.last_level);
        set = set >> 8 | 0xFF000000u;
    } while ((set & 255u) < MAX_PROBES);
    there *= PI / total;
    ambient = clamp(there, ambient - 0.5 * direct, ambient + 0.5 * direct);
    vec2 lux = LUMINANCE * mat2x3(ambient, there);
    // A probe that is a hundred times brighter than the surface was seen through a crack.
    float trust = lux.y > 64.0 * lux.x ? clamp(128.0 * lux.x / lux.y - 1.0, 0.0, 1.0) : 1.0;
    base = mix(base, base_sum * (shade(lux.x, lux.y, s.roughness) / total), trust);
#ifdef CLEARCOAT
    coat = mix(coat, coat_sum * (shade(lux.x, lux.y, s.coat_roughness) / total), trust);
#endif
}

#endif

#ifdef SKY_REFLECTION

uniform samplerCube sky_reflection;

vec3 blurred_sky(vec3 direction, float roughness)
{
#ifdef SKY_MAP
    float texels = 1.5 * roughness * roughness * float(textureSize(sky_reflection, 0).x);
    return textureLod(sky_reflection, in_sky(direction), log2(max(texels, 1.0))).rgb * frame.sky_color;
#else
    return frame.sky_color;
#endif
}

// `openness` is the share of sky in sight above the horizon, and below it. `rest` stands for whatever
// hides the sky.
vec3 reflected_sky(vec3 normal, vec3 view, float roughness, vec2 openness, float irradiance, vec3 rest)
{
    vec3 direction = normalize(lobe_direction(normal, view, roughness));
    float blur = 0.02 + roughness * roughness;
    float open = mix(openness.y, openness.x, smoothstep(-blur, blur, direction.y));
    float there = PI * dot(blurred_sky(normal, 1.0), LUMINANCE);
    return mix(rest, blurred_sky(direction, roughness) * shade(irradiance, there, roughness), open);
}

#endif
