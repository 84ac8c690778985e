// Places a vertex of an instance, and finds its baked light.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv0;
layout(location = 4) in vec2 uv1;
layout(location = 5) in vec4 color;
layout(location = 6) in vec2 texel;
layout(location = 7) in vec2 back_shift;
layout(location = 8) in vec3 pages; // the front's, the back's, and the mode
layout(location = 9) in vec3 probe_front;
layout(location = 10) in vec3 probe_back;
layout(location = 11) in vec4 choices;

const float BY_PROBES = 0.0, BY_TEXEL = 1.0, BY_VERTEX = 2.0;

// Returns how the vertex is lit.
float light_from_lightmap(vec4 region)
{
    float mode = region.w < 0.0 ? BY_PROBES : pages.z;
    v_texel = (vec4(texel, texel + back_shift) * region.x + region.yzyz) * frame.texel_size.xyxy;
    vec2 page = pages.xy + region.w;
    vec2 scale = vec2(page_scale(page.x), page_scale(page.y));
    v_page = vec4(page, mode == BY_TEXEL ? scale : vec2(0.0)).xzyw;
#ifdef VERTEX_LIGHTMAP
    if (mode == BY_VERTEX) {
        v_front_light = textureLod(lightmap, vec3(v_texel.xy, page.x), 0.0).rgb * scale.x;
        v_back_light = textureLod(lightmap, vec3(v_texel.zw, page.y), 0.0).rgb * scale.y;
    }
#endif
    return mode;
}

void find_masks(float mode)
{
    v_front_masks = v_back_masks = vec4(0.0);
    v_mask_sets = ivec2(mode == BY_PROBES ? -1 : 0);
#if defined(MASKS) && defined(VERTEX_LIGHTMAP)
    if (mode == BY_VERTEX) {
        vec3 front = vec3(v_texel.xy, v_page.x), back = vec3(v_texel.zw, v_page.z);
        v_front_masks = textureLod(shadow_masks, front, 0.0);
        v_back_masks = textureLod(shadow_masks, back, 0.0);
        v_mask_sets = ivec2(mask_set(front), mask_set(back));
    }
#endif
}

void choose_reflections(vec4 halves, float mode)
{
#ifdef VERTEX_CHOICES
    halves = choices;
#endif
    v_openness = halves / 65535.0;
    v_sets = uvec2(halves.xz) | uvec2(halves.yw) << 16;
#if defined(REFLECTION_SETS) && defined(VERTEX_LIGHTMAP)
    if (mode == BY_VERTEX)
        v_sets = uvec2(textureLod(reflection_sets, vec3(v_texel.xy, v_page.x), 0.0).r,
                       textureLod(reflection_sets, vec3(v_texel.zw, v_page.z), 0.0).r);
#endif
}

void main()
{
    Instance instance = fetch_instance(first_instance + gl_InstanceID);
    mat4x3 model = instance.model;
    emit_position(mat3(model) * position + (model[3] - frame.eye));

    // The cofactors carry normals as the inverse transpose does, but for a mirror's sign.
    mat3 cofactors = mat3(cross(model[1], model[2]), cross(model[2], model[0]),
                          cross(model[0], model[1]));
    float handedness = dot(model[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    v_normal = normalize(cofactors * normal) * handedness;
    v_tangent = vec4(normalize(mat3(model) * tangent.xyz), tangent.w * handedness);
    v_color = color;
    set_uvs(uv0, uv1);

    v_fade = instance.fade;
    v_front_light = v_back_light = v_light_slope = vec3(0.0);
    float mode = BY_PROBES;
#if defined(LIGHTMAP) || defined(VERTEX_LIGHTMAP)
    mode = light_from_lightmap(instance.region);
#endif
    find_masks(mode);
    v_receiver = instance.receiver;
    choose_reflections(instance.choice.xyxy, mode);
#if defined(VERTEX_PROBES)
    v_front_light += probe_front;
    v_back_light += probe_back;
#elif defined(HARMONICS)
    if (mode == BY_PROBES)
        light_from_harmonics(instance.harmonics, v_normal);
#endif
#ifdef LIGHT_GRID
    v_grid = ivec4(0);
    v_grid_place = vec3(0.0);
    if (instance.grid > 0) {
        v_grid = ivec4(texelFetch(instances, instance.grid + 2).xyz, instance.grid + 3);
        v_grid_place = position * texelFetch(instances, instance.grid).xyz +
                       texelFetch(instances, instance.grid + 1).xyz;
    }
#endif
}
