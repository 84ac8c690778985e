// Six vertices for each particle: a square in the plane of the picture. A particle is three texels:
// its place and width; its radiance and alpha; and its angle and whether it hides things.

const vec2 CORNERS[6] = vec2[](vec2(0, 0), vec2(0, 1), vec2(1, 1), vec2(0, 0), vec2(1, 1), vec2(1, 0));

void main()
{
    int first = 3 * (gl_VertexID / 6);
    vec4 center = texelFetch(instances, first);
    vec4 extra = texelFetch(instances, first + 2);
    v_color = texelFetch(instances, first + 1);
    v_fade = extra.y;
    v_color_uv = CORNERS[gl_VertexID % 6];

    vec2 turn = vec2(cos(extra.x), sin(extra.x));
    vec2 offset = mat2(turn.x, turn.y, turn.y, -turn.x) * (v_color_uv - 0.5) * center.w;
    emit_position(center.xyz + frame.right * offset.x + frame.up * offset.y);
}
