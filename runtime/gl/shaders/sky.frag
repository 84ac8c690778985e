// The sky, wherever nothing else was drawn.

void main()
{
    pixel = vec4(expose(sky_radiance(v_position)), 1.0);
}
