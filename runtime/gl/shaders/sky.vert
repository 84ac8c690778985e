// One triangle that covers the picture at the far plane. Its positions are sight lines.

void main()
{
    vec2 across = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    vec2 slope = mix(frame.edges.xy, frame.edges.zw, across);
    v_position = frame.forward + frame.right * slope.x + frame.up * slope.y;
    gl_Position = vec4(across * 2.0 - 1.0, frame.far_depth, 1.0);
}
