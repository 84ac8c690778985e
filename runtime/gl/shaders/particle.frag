// A particle. `v_fade` is 1 if it hides what is behind it, and 0 if it only adds light, which fog
// dims but does not colour.

uniform sampler2D color_map;

void main()
{
#ifdef COLOR_MAP
    vec4 color = v_color * texture(color_map, v_color_uv);
#else
    vec2 offset = 2.0 * v_color_uv - 1.0;
    float disc = max(1.0 - dot(offset, offset), 0.0);
    vec4 color = vec4(v_color.rgb, v_color.a * disc * disc);
#endif
    if (v_fade > 0.0)
        pixel = vec4(expose(fogged(color.rgb, v_position)), 1.0) * color.a;
    else
        pixel = vec4(expose(color.rgb * color.a * transmittance(v_position)), 0.0);
}
