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
layout(location = 9) in vec3 stored_front;
layout(location = 10) in vec3 stored_back;

const float BY_PROBES = 0.0, BY_TEXEL = 1.0, BY_VERTEX = 2.0;

// Five texels an instance: three rows of its transform; its lightmap region; its fade and the place
// of its harmonics.
uniform samplerBuffer instances;
uniform int first_instance;

float page_scale(float page)
{
    int index = clamp(int(page), 0, 255);
    return frame.page_scales[index >> 2][index & 3];
}

// Returns how the vertex is lit.
float light_from_lightmap(vec4 region)
{
    float mode = region.w < 0.0 ? BY_PROBES : pages.z;
    v_texel = (vec4(texel, texel + back_shift) * region.x + region.yzyz) * frame.texel_size.xyxy;
    vec2 page = pages.xy + region.w;
    vec2 scale = vec2(page_scale(page.x), page_scale(page.y));
    v_page = vec4(page, mode == BY_TEXEL ? scale : vec2(0.0)).xzyw;
#ifdef CORNER_LIGHT
    if (mode == BY_VERTEX) {
        v_front_light = textureLod(lightmap, vec3(v_texel.xy, page.x), 0.0).rgb * scale.x;
        v_back_light = textureLod(lightmap, vec3(v_texel.zw, page.y), 0.0).rgb * scale.y;
    }
#endif
    return mode;
}

// Nine RGB terms lie in seven texels. The odd ones change sign for the back.
void light_from_harmonics(int first, vec3 n)
{
    vec4 t[7];
    for (int i = 0; i < 7; i++)
        t[i] = texelFetch(instances, first + i);
    mat3 linear = mat3(t[0].w, t[1], t[2]);
    vec3 even = t[0].rgb + t[3].xyz * n.x * n.y + vec3(t[3].w, t[4].xy) * n.y * n.z +
                vec3(t[4].zw, t[5].x) * n.z * n.x + t[5].yzw * (n.x * n.x - n.z * n.z) +
                t[6].xyz * (3.0 * n.y * n.y - 1.0);
    v_front_light = max(even + linear * n, 0.0);
    v_back_light = max(even - linear * n, 0.0);
    v_light_slope = LUMINANCE * linear;
}

void main()
{
    int record = 5 * (first_instance + gl_InstanceID);
    mat4x3 model = transpose(mat3x4(texelFetch(instances, record), texelFetch(instances, record + 1),
                                    texelFetch(instances, record + 2)));
    place(mat3(model) * position + (model[3] - frame.eye));

    // The cofactors carry normals as the inverse transpose does, but for a mirror's sign.
    mat3 cofactors = mat3(cross(model[1], model[2]), cross(model[2], model[0]),
                          cross(model[0], model[1]));
    float handedness = dot(model[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    v_normal = normalize(cofactors * normal) * handedness;
    v_tangent = vec4(normalize(mat3(model) * tangent.xyz), tangent.w * handedness);
    v_color = color;
    set_uvs(uv0, uv1);

    vec4 extra = texelFetch(instances, record + 4);
    v_fade = extra.x;
    v_front_light = v_back_light = v_light_slope = vec3(0.0);
    float mode = BY_PROBES;
#if defined(TEXEL_LIGHT) || defined(CORNER_LIGHT)
    mode = light_from_lightmap(texelFetch(instances, record + 3));
#endif
#if defined(STORED_LIGHT)
    v_front_light += stored_front;
    v_back_light += stored_back;
#elif defined(HARMONICS)
    if (mode == BY_PROBES)
        light_from_harmonics(int(extra.y), v_normal);
#endif
}
