// Helpers for vertex shaders.

void place(vec3 relative)
{
    v_position = relative;
    gl_Position = frame.clip_from_relative * vec4(relative, 1.0);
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
}
