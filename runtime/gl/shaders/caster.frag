// Writes a caster's depth, unless it has a hole there.

uniform sampler2D color_map;

flat in vec2 v_tile;

void main()
{
    // Metres. The inside of something this near to a lamp is that of its bulb.
    const float BULB_RADIUS = 0.15;
    // Glass casts no shadow, but leaves that are blended do.
    const float BLENDED_CUTOFF = 0.7;
    // Texels of depth. A face that is nearly edge on would otherwise reach far toward the lamp.
    const float MAX_PULL = 4.0;

    float z = v_position.z;
    float slope = length(vec2(dFdx(z), dFdy(z)));
    float alpha = material.color.a;
#ifdef COLOR_MAP
    alpha *= texture(color_map, v_color_uv).a;
#endif
#ifdef VERTEX_COLOR
    alpha *= v_color.a;
#endif

    // A caster is pulled toward the lamp by its slope over one texel. Lookups are lifted by as much
    // more, so nothing shades itself; but no filter reaches round the foot of a wall, however thin.
    bool is_sun = v_tile.x > 0.0;
    float texel = (is_sun ? 0.25 / v_tile.x : 2.0 * z) / v_tile.y;
    z -= min(slope, MAX_PULL * texel);
    gl_FragDepth = is_sun ? z * v_tile.x : cube_depth(z);

#if defined(CUT_OUT)
    if (alpha < material.alpha_cutoff)
        discard;
#elif defined(BLENDED)
    if (alpha < BLENDED_CUTOFF)
        discard;
#endif
    if (!is_sun && !gl_FrontFacing && length(v_position) < BULB_RADIUS)
        discard;
}
