// Helpers for vertex shaders, and for terrain rays, which do a vertex shader's work at each pixel.

uniform int first_instance;

struct Instance {
    mat4x3 model;
    vec4 region; // of the lightmap: a scale, an offset, and a page, which is negative for none
    float fade;
    int harmonics; // their first texel
    int grid;      // its first texel, or 0
    float receiver;
    vec2 choice;   // of what it reflects
};

Instance fetch_instance(int index)
{
    vec4 t[6];
    for (int i = 0; i < 6; i++)
        t[i] = texelFetch(instances, 6 * index + i);
    return Instance(transpose(mat3x4(t[0], t[1], t[2])), t[3], t[4].x, int(t[4].y), int(t[4].z), t[4].w,
                    t[5].xy);
}

void emit_position(vec3 relative)
{
    v_position = relative;
    v_one = step(-1e37, relative.x); // a constant would be folded away
#ifndef IN_FRAGMENT
    gl_Position = frame.clip_from_relative * vec4(relative, 1.0);
#endif
}

vec2 map_uv(Map map, vec2 uv0, vec2 uv1)
{
    vec3 uv = vec3(map.uv_set == 0.0 ? uv0 : uv1, 1.0);
    return vec2(dot(map.u_row, uv), dot(map.v_row, uv));
}

void set_uvs(vec2 uv0, vec2 uv1)
{
    v_color_uv = map_uv(material.color_map, uv0, uv1);
    v_normal_uv = map_uv(material.normal_map, uv0, uv1);
    v_emission_uv = map_uv(material.emission_map, uv0, uv1);
    v_metallic_roughness_uv = map_uv(material.metallic_roughness_map, uv0, uv1);
    v_occlusion_uv = map_uv(material.occlusion_map, uv0, uv1);
}

float page_scale(float page)
{
    int index = clamp(int(page), 0, 255);
    return frame.page_scales[index >> 2][index & 3];
}

void light_from_harmonics(int first, vec3 n)
{
    mat3 linear;
    vec3 even = even_harmonics(first, n, linear);
    v_front_light = max(even + linear * n, 0.0);
    v_back_light = max(even - linear * n, 0.0);
    v_light_slope = LUMINANCE * linear;
}
