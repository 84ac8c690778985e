#version 330 core
// A negative u means that there is no glyph.

in vec2 v_uv;
in vec4 v_color;

uniform sampler2D atlas;

out vec4 pixel;

void main()
{
    float ink = v_uv.x < 0.0 ? 1.0 : texelFetch(atlas, ivec2(v_uv), 0).r;
    pixel = vec4(v_color.rgb, v_color.a * ink);
}
