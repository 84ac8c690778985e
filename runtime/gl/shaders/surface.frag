// Shades a surface as docs/lighting.md and docs/reflections.md describe, or shows one term of that.

uniform sampler2D color_map, normal_map, emission_map, metallic_roughness_map, occlusion_map;
uniform sampler2DArray directions;
uniform usamplerBuffer light_tiles;
uniform vec4 tint;

#if defined(TWO_SIDED) && defined(TERRAIN_RAYS)
#define FRONT ground.is_front
#elif defined(TWO_SIDED)
#define FRONT gl_FrontFacing
#else
#define FRONT true
#endif

// Neighbouring rays may meet different hills, so each brings its own footprint.
#ifdef TERRAIN_RAYS
#define SAMPLE(map, uv) textureGrad(map, uv, ground_change(material.map, 0), ground_change(material.map, 1))
#else
#define SAMPLE(map, uv) texture(map, uv)
#endif

struct Surface {
    vec4 color;
    float alpha_change; // from one pixel to the next
    vec3 emission;
    float occlusion;
    Shading shading;
};

// Only x and y are read, since BC5 has no z.
vec3 shading_normal(vec3 normal, vec2 tilt)
{
#ifdef NORMAL_MAP
    float height = sqrt(max(1.0 - dot(tilt, tilt), 0.0));
    tilt *= material.normal_map.scale;
    vec3 bitangent = cross(normal, v_tangent.xyz) * v_tangent.w;
    return normalize(v_tangent.xyz * tilt.x + bitangent * tilt.y + normal * height);
#else
    return normal;
#endif
}

// Everything that takes derivatives is here, and comes first: GLSL leaves them undefined in
// non-uniform control flow, which includes all that follows a discard.
Surface sample_material()
{
#ifdef TERRAIN_RAYS
    cast_ray(mat2(dFdx(v_screen), dFdy(v_screen)));
#endif
    Surface surface;
    surface.color = material.color;
    surface.alpha_change = 0.0;
    surface.emission = material.emission;
    surface.occlusion = 1.0;
    vec2 tilt = vec2(0.0);
    vec2 finish = vec2(material.roughness, material.metallic);
#ifdef VERTEX_COLOR
    surface.color *= v_color;
#endif
#ifdef COLOR_MAP
    surface.color *= SAMPLE(color_map, v_color_uv);
#endif
#ifdef COVERAGE
    surface.alpha_change = fwidth(surface.color.a);
#endif
#ifdef NORMAL_MAP
    tilt = SAMPLE(normal_map, v_normal_uv).xy * 2.0 - 1.0;
#endif
#ifdef EMISSION_MAP
    surface.emission *= SAMPLE(emission_map, v_emission_uv).rgb;
#endif
#ifdef METALLIC_ROUGHNESS_MAP
    finish *= SAMPLE(metallic_roughness_map, v_metallic_roughness_uv).gb;
#endif
#ifdef OCCLUSION_MAP
    surface.occlusion = mix(1.0, SAMPLE(occlusion_map, v_occlusion_uv).r, material.occlusion_map.scale);
#endif

    Shading s;
    float side = 2.0 * float(FRONT) - 1.0;
    s.smooth_normal = normalize(v_normal);
    s.normal = shading_normal(s.smooth_normal, tilt) * side;
    s.smooth_normal *= side;
    s.view = -normalize(view_ray(v_position));
    s.roughness = finish.x;
#ifdef GLOSSY
    s.roughness = filtered_roughness(finish.x, dFdx(s.normal), dFdy(s.normal));
#endif
#ifdef CLEARCOAT
    s.coat_roughness = filtered_roughness(material.clearcoat_roughness, dFdx(s.smooth_normal), dFdy(s.smooth_normal));
#endif
    split_light(s, surface.color.rgb, finish.y);
    surface.shading = s;
    return surface;
}

// From the terrain's coarse map to the finest tile at the same place, as sp_light_tile_find has it.
vec2 refine(vec2 coarse_uv)
{
    const uint TILE = 0x80000000u, NONE = 0xFFFFFFFFu;
    const float CELLS = 16.0;
    ivec4 size = frame.terrain_light_size;
    vec2 point = (coarse_uv / frame.texel_size - frame.terrain_light_offset) / CELLS;
    vec2 cell = clamp(floor(point), vec2(0.0), vec2(size.xy - 1));
    uint node = texelFetch(light_tiles, int(cell.y) * size.x + int(cell.x)).r;
    point = clamp(point - cell, 0.0, 1.0);
    for (int level = 0; level < size.z && node < TILE; level++) {
        cell = step(0.5, point);
        point = 2.0 * point - cell;
        node = texelFetch(light_tiles, min(int(node) + int(cell.x + 2.0 * cell.y), size.w - 1)).r;
    }
    vec2 first = vec2(node & 4095u, (node >> 12) & 4095u) + frame.terrain_light_offset;
    return node < TILE || node == NONE ? coarse_uv : (first + point * CELLS) * frame.texel_size;
}

vec2 lightmap_uv()
{
    vec2 uv = (FRONT ? v_texel.xy : v_texel.zw) / v_one;
#ifdef LIGHT_TILES
    uv = refine(uv);
#endif
    return uv;
}

// Discards the pixel, or returns how much of it is covered.
float coverage(float alpha, float alpha_change)
{
#ifdef TERRAIN_RAYS
    if (!ground.is_met)
        discard;
#endif
#ifdef FADE
    // Interleaved gradient noise (Jimenez 2014).
    float dither = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    if (v_fade >= 0.0 ? dither >= v_fade : dither < -v_fade)
        discard;
#endif
#ifdef CLIP
    for (int i = 0; i < frame.clip_plane_count; i++)
        if (dot(frame.clip_planes[i], vec4(v_position, 1.0)) < 0.0)
            discard;
#endif
#if defined(COVERAGE)
    // An edge one pixel wide, however the map is scaled.
    return clamp((alpha - material.alpha_cutoff) / max(alpha_change, 1e-4) + 0.5, 0.0, 1.0);
#elif defined(CUT_OUT)
    if (alpha < material.alpha_cutoff)
        discard;
#elif defined(BLENDED)
    return alpha;
#endif
    return 1.0;
}

// A light at the eye, which gives any surface some shape.
float head_light(vec3 normal)
{
    return 0.25 + 0.75 * abs(dot(normalize(normal), normalize(view_ray(v_position))));
}

// Baked light is stored for the smooth normal. A normal map changes it to first order. Some is always
// left, since a bump that turns from the sun still has the sky: the more, the lower that sun is.
vec3 baked_light(vec3 normal, vec3 smooth_normal)
{
    vec3 light = vec3(0.0);
#if defined(VERTEX_LIGHTMAP) || defined(HARMONICS) || defined(VERTEX_PROBES)
    light = max((FRONT ? v_front_light : v_back_light) / v_one, 0.0);
#endif
#if defined(HARMONICS) && defined(NORMAL_MAP)
    float change = dot(v_light_slope, normal - smooth_normal) / max(dot(light, LUMINANCE), 1e-20);
    light *= clamp(1.0 + change, 0.25, 4.0);
#endif
#ifdef LIGHT_GRID
    if (v_grid.w > 0)
        light = grid_light(v_grid, v_grid_place, normal);
#endif
#ifdef LIGHTMAP
    vec4 coordinates = vec4(lightmap_uv(), FRONT ? v_page.xy : v_page.zw);
    vec3 baked = textureLod(lightmap, coordinates.xyz, 0.0).rgb * coordinates.w;
#ifdef DIRECTIONS
    vec3 light_direction = textureLod(directions, coordinates.xyz, 0.0).xyz;
    float cosine = max(dot(light_direction, smooth_normal), 0.25);
    float gain = dot(light_direction, normal - smooth_normal) / cosine;
    baked *= clamp(1.0 + gain, max(0.8 - cosine, 0.25), 4.0);
#endif
    light += baked;
#endif
    return light;
}

Masks sample_masks()
{
#ifdef MASKS
    vec4 values = vec4(0.0);
    int set = FRONT ? v_mask_sets.x : v_mask_sets.y;
#ifdef VERTEX_LIGHTMAP
    values = max((FRONT ? v_front_masks : v_back_masks) / v_one, 0.0);
#endif
#ifdef LIGHTMAP
    if (v_page.y > 0.0) {
        vec3 place = vec3(lightmap_uv(), FRONT ? v_page.x : v_page.z);
        values = textureLod(shadow_masks, place, 0.0);
        set = mask_set(place);
    }
#endif
    return name_masks(values, set);
#else
    return Masks(vec4(-1.0), vec4(0.0), mat3x4(0.0), false);
#endif
}

Light gather_light(Surface surface)
{
    Shading s = surface.shading;
    vec3 ambient = baked_light(s.normal, s.smooth_normal);
#if defined(NORMAL_MAP) && !defined(LIGHT_GRID)
    vec3 unmapped = baked_light(s.smooth_normal, s.smooth_normal);
#else
    vec3 unmapped = ambient;
#endif
#ifdef FILL
    ambient += frame.fill * head_light(s.normal);
#endif
    ambient *= surface.occlusion;
    Light light = Light(ambient, ambient, vec3(0.0));
#if defined(MOVER_SHADOWS) || defined(MASKS)
    apply_baked_lamps(s, unmapped, sample_masks(), light);
#endif
#ifdef LAMPS
    add_lamps(s, light);
#endif
    return light;
}

#ifdef REFLECTION_PROBES
// The sets of the four texels around the pixel, and their bilinear weights.
uvec4 nearby_sets(out vec4 weights)
{
    uvec4 sets = uvec4(FRONT ? v_sets.x : v_sets.y);
    weights = vec4(1.0, 0.0, 0.0, 0.0);
#if defined(REFLECTION_SETS) && defined(LIGHTMAP)
    if (v_page.y > 0.0) {
        ivec2 size = textureSize(reflection_sets, 0).xy;
        vec2 place = clamp(lightmap_uv() * vec2(size) - 0.5, vec2(0.0), vec2(size - 1));
        ivec2 low = ivec2(place), high = min(low + 1, size - 1);
        int page = int((FRONT ? v_page.x : v_page.z) + 0.5);
        sets = uvec4(texelFetch(reflection_sets, ivec3(low, page), 0).r,
                     texelFetch(reflection_sets, ivec3(high.x, low.y, page), 0).r,
                     texelFetch(reflection_sets, ivec3(low.x, high.y, page), 0).r,
                     texelFetch(reflection_sets, ivec3(high, page), 0).r);
        vec4 shares = vec4(1.0 - fract(place), fract(place));
        weights = shares.xzxz * shares.yyww;
    }
#endif
    return sets;
}

// Where the set changes, each is followed in turn, so that the change fades as the baked light does.
void blend_reflections(Shading s, Light light, out vec3 ambient, out vec3 base, out vec3 coat)
{
    vec4 left;
    uvec4 sets = nearby_sets(left);
    ambient = base = coat = vec3(0.0);
    do {
        uint set = left.x > 0.0 ? sets.x : left.y > 0.0 ? sets.y : left.z > 0.0 ? sets.z : sets.w;
        vec4 taken = left * vec4(equal(sets, uvec4(set)));
        left -= taken;
        vec3 its_ambient = light.ambient, its_base = its_ambient / PI, its_coat = its_base;
        find_reflections(s, set, max(light.irradiance - light.ambient, 0.0), its_ambient, its_base, its_coat);
        float share = dot(taken, vec4(1.0));
        ambient += share * its_ambient;
        base += share * its_base;
        coat += share * its_coat;
    } while (any(greaterThan(left, vec4(0.0))));
}
#endif

// A surface that has nothing better to reflect takes its own ambient light as its surroundings. That
// light was measured on the spot, so the wider a lobe is, the more it counts beside the probes.
vec3 specular_radiance(Shading s, Light light)
{
    vec3 radiance = light.highlights;
#ifdef SPECULAR
    vec3 ambient = light.ambient;
    vec3 base = ambient / PI, coat = base;
#if defined(REFLECTION_PROBES)
    blend_reflections(s, light, ambient, base, coat);
#elif defined(SKY_REFLECTION)
    float irradiance = dot(light.irradiance, LUMINANCE);
    vec2 openness = FRONT ? v_openness.xy : v_openness.zw;
    base = reflected_sky(s.normal, s.view, s.roughness, openness, irradiance, base);
#ifdef CLEARCOAT
    coat = reflected_sky(s.smooth_normal, s.view, s.coat_roughness, openness, irradiance, coat);
#endif
#endif
    radiance += s.reflectance * mix(base, ambient / PI, smoothstep(0.2, 1.0, s.roughness));
#ifdef CLEARCOAT
    radiance += s.coat_reflectance * coat;
#endif
#endif
    return radiance;
}

// Adds the specular radiance to `body`. Glass reflects in full whatever its alpha, and lets that
// much less through, so its alpha rises. The result is yet to be multiplied by alpha.
vec3 add_specular(vec3 body, Shading s, Light light, inout float alpha)
{
    vec3 specular = specular_radiance(s, light);
#ifdef GLASS
    float clear = 1.0 - alpha;
    body *= alpha;
    alpha = max(1.0 - clear * (1.0 - dot(s.reflectance, LUMINANCE)), 1e-3);
    return (body + specular) / alpha;
#else
    return body + specular;
#endif
}

vec3 texel_squares()
{
#ifdef LIGHTMAP
    if (v_page.y > 0.0) {
        vec2 size = vec2(textureSize(lightmap, 0));
        ivec2 texel = ivec2(floor(lightmap_uv() * size));
        return ((texel.x + texel.y) & 1) == 0 ? vec3(0.8) : vec3(0.25);
    }
#endif
    return vec3(0.1, 0.25, 0.8);
}

void main()
{
    Surface surface = sample_material();
    float alpha = coverage(surface.color.a, surface.alpha_change);

#if defined(SHOW_ALBEDO)
    vec3 color = encode(surface.color.rgb);
#elif defined(SHOW_LIGHT)
    vec3 color = expose(gather_light(surface).irradiance);
#elif defined(SHOW_SPECULAR)
    vec3 color = expose(add_specular(vec3(0.0), surface.shading, gather_light(surface), alpha));
#elif defined(SHOW_DEPTH)
    vec3 color = expose(vec3(dot(v_position, frame.forward)));
#elif defined(SHOW_NORMALS)
    vec3 color = encode(surface.shading.normal * 0.5 + 0.5);
#elif defined(SHOW_TEXELS)
    vec3 color = encode(texel_squares() * head_light(v_normal));
#elif defined(SHOW_TINT) && defined(FILL)
    vec3 color = encode(tint.rgb * head_light(v_normal));
#elif defined(SHOW_TINT)
    alpha = tint.a;
    vec3 color = tint.rgb * alpha;
#elif defined(SHOW_SKY)
    vec3 color = expose(sky_radiance(v_position));
#else
    Light light = gather_light(surface);
    vec3 body = surface.shading.diffuse * light.irradiance / PI + surface.emission;
    vec3 radiance = add_specular(body, surface.shading, light, alpha);
    vec3 color = expose(fogged(radiance, v_position));
#endif

#ifdef BLENDED
    color *= alpha;
#endif
    pixel = vec4(color, alpha);
}
