// What a glossy surface reflects: its reflection probes, and the lamps that its shadow masks name.
// docs/reflections.md and docs/shadows.md give the methods.

#ifdef SP_REFLECTIONS

uniform highp sampler2DArray spReflections; // a layer holds a probe's levels side by side
uniform vec2 spReflectionSize;              // the side of level 0, and the last level

vec2 spOctahedral(vec3 direction)
{
    vec3 d = direction / max(dot(abs(direction), vec3(1.0)), 1e-20);
    return d.y >= 0.0 ? d.xz : (1.0 - abs(d.zx)) * (step(0.0, d.xz) * 2.0 - 1.0);
}

// A map's outermost texels lie on its edges, so filtering never reaches the level beside it.
vec3 spProbeLevel(vec2 place, float probe, float level)
{
    float full = spReflectionSize.x, side = full * exp2(-level);
    vec2 corner = level == 0.0 ? vec2(0.0) : vec2(full, full - 2.0 * side);
    vec2 texel = corner + 0.5 + (0.5 * place + 0.5) * (side - 1.0);
    return textureLod(spReflections, vec3(texel / vec2(1.5 * full, full), probe), 0.0).rgb;
}

// Blends the probes of `set`, each corrected for parallax by its room's box. `here` is the luminance
// of the surface's own light, which dims the result where that is less than the probes'.
vec3 spReflected(uint set, vec3 position, vec3 n, vec3 view, float roughness, float here, vec3 otherwise)
{
    float alpha = roughness * roughness, last = spReflectionSize.y;
    vec3 direction = mix(n, reflect(-view, n), (1.0 - alpha) * (sqrt(1.0 - alpha) + alpha));
    vec3 sum = vec3(0.0);
    float total = 0.0, there = 0.0, firstCost = 0.0;
    for (; int(set & 255u) < SP_MAX_REFLECTION_PROBES; set = set >> 8 | 0xFF000000u) {
        float probe = float(set & 255u);
        int first = SP_TABLE_PROBES + 5 * int(probe); // an sp_reflection_probe
        vec4 centre = spFetch(spTable, first), across = spFetch(spTable, first + 1);
        vec3 up = spFetch(spTable, first + 2).xyz;
        vec3 low = spFetch(spTable, first + 3).xyz, high = spFetch(spTable, first + 4).xyz;
        mat3 axes = mat3(across.xyz, up, cross(across.xyz, up));
        vec3 point = (position - centre.xyz) * axes;
        float outside = distance(point, clamp(point, low, high));
        float cost = across.w + 20.0 * outside + 8.0 * log2(1.0 + length(point));
        firstCost = total == 0.0 ? cost : firstCost;
        float weight = exp2(min(firstCost - cost, 40.0));
        total += weight;
        weight *= centre.w;

        vec3 d = direction * axes;
        vec3 room = mix(max(point - low, 2.0 * outside), max(high - point, 2.0 * outside), greaterThan(d, vec3(0.0)));
        vec3 exits = room / max(abs(d), 1e-6);
        float t = min(exits.x, min(exits.y, exits.z));
        vec3 hit = point + d * t;
        float seen = alpha * t * length(d) * inversesqrt(max(dot(hit, hit), 1e-12));
        float level = clamp(last + log2(max(seen, 1e-6)) / 1.5, 0.0, last);
        vec2 place = spOctahedral(axes * hit);
        sum += weight * mix(spProbeLevel(place, probe, floor(level)), spProbeLevel(place, probe, ceil(level)), fract(level));
        there += weight * dot(spProbeLevel(spOctahedral(n), probe, last), SP_LUMINANCE);
    }
    if (total == 0.0)
        return otherwise;
    float expected = PI * there / total * clamp(3.0 * alpha, 0.0625, 1.0);
    // A probe that is a hundred times brighter than the surface was seen through a crack.
    float trust = PI * there > 64.0 * here * total ? max(128.0 * here * total / (PI * there) - 1.0, 0.0) : 1.0;
    return mix(otherwise, sum / total * (here >= expected ? 1.0 : here / expected), trust);
}

#endif

#ifdef SP_MASKS

uniform highp sampler2DArray spMasks;
uniform highp usampler2DArray spMaskSets;

// Adds the highlights of the baked lamps, and returns the share of `baked` that is not theirs.
vec3 spAddHighlights(vec4 place, vec3 position, vec3 baked, vec3 n, vec3 smoothNormal, vec3 view,
                     PhysicalMaterial material, inout ReflectedLight reflected)
{
    vec4 shares = place.w > 0.0 ? textureLod(spMasks, place.xyz, 0.0) : vec4(0.0);
    int set = int(textureLod(spMaskSets, place.xyz, 0.0).r);
    float alpha = pow2(material.roughness);
    ReflectedLight lamps = ReflectedLight(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));
    vec3 direct = vec3(0.0);
    for (int i = 0; i < SP_MAX_SHADOW_CHANNELS; i++) {
        if (shares[i] == 0.0)
            continue;
        int first = SP_TABLE_LAMPS + 4 * (SP_MAX_SHADOW_CHANNELS * set + i); // as lamps.ts writes it
        vec4 source = spFetch(spTable, first), color = spFetch(spTable, first + 1);
        vec4 axis = spFetch(spTable, first + 2), shape = spFetch(spTable, first + 3);
        vec3 toLamp = source.xyz - position * source.w;
        float squared = max(dot(toLamp, toLamp), 1e-20);
        toLamp *= inversesqrt(squared);
        float share = saturate(shape.y - dot(toLamp, axis.xyz) * shape.x);
        share *= mix(1.0, share, axis.w) * max(1.0 - pow2(squared * shape.z), 0.0);
        vec3 lux = color.rgb * (shares[i] * share / max(squared, pow2(color.w)));

        // A lamp's size widens the lobe.
        material.roughness = sqrt(sqrt(min(pow2(alpha) + 0.125 * pow2(color.w) / squared, 1.0)));
        vec3 direction = normalize(toLamp * mat3(spPackFromView));
        RE_Direct(IncidentLight(lux * spExposure, direction, true), vec3(0.0), n, view, smoothNormal, material, lamps);
        direct += lux * max(dot(smoothNormal, direction), 0.0);
    }
    // Where the bake stopped a leak that the masks have, its darkness wins.
    float excess = dot(direct, SP_LUMINANCE) / max(dot(baked, SP_LUMINANCE), 1e-20);
    reflected.directSpecular += lamps.directSpecular / max(0.8 * excess, 1.0);
    return max(1.0 - direct / max(baked, 1e-20), 0.0);
}

#endif
