// Writes a caster's depth, unless it has a hole there.

uniform sampler2D color_map;

flat in vec2 v_tile;

void main()
{
    // Metres. The inside of something this near to a lamp is that of its bulb.
    const float BULB_RADIUS = 0.15;
    // Glass casts no shadow, but leaves that are blended do.
    const float BLENDED_CUTOFF = 0.7;
    // Texels of depth. A face that is nearly edge on would otherwise move far.
    const float MAX_SHIFT = 4.0;

    float z = v_position.z;
    float slope = length(vec2(dFdx(z), dFdy(z)));
    float alpha = material.color.a;
#ifdef COLOR_MAP
    alpha *= texture(color_map, v_color_uv).a;
#endif
#ifdef VERTEX_COLOR
    alpha *= v_color.a;
#endif

    // A face moves by its slope over about a texel. Toward the lamp it is lit, and gives way, so that
    // the walls of a corner do not shade each other. A back comes nearer, so that no filter reaches
    // round the foot of a wall, however thin. Lookups are lifted clear of both.
    bool is_sun = v_tile.x > 0.0;
    float texel = (is_sun ? 0.25 / v_tile.x : 2.0 * z) / v_tile.y;
    z += min(slope, MAX_SHIFT * texel) * (gl_FrontFacing ? 1.0 : -1.2);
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
