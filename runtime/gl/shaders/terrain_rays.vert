// One triangle that covers the picture, for terrain_rays.glsl.

out vec2 v_screen;
flat out mat3 v_unproject; // from clip x and y, and depth along the view's axis, to a position

void main()
{
    mat4 rows = transpose(frame.clip_from_relative);
    v_unproject = inverse(transpose(mat3(rows[0].xyz, rows[1].xyz, frame.forward)));
    v_screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    gl_Position = vec4(v_screen, 0.0, 1.0);
}
