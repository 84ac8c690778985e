#version 330 core
// Lines, markers and text: coloured vertices, with a place in the font's atlas.

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

uniform mat4 clip_from_position;
uniform float opacity;

out vec2 v_uv;
out vec4 v_color;

void main()
{
    v_uv = uv;
    v_color = vec4(color.rgb, color.a * opacity);
    gl_Position = clip_from_position * vec4(position, 1.0);
}
