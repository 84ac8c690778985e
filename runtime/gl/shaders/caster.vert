// Places a vertex in a tile of a shadow map.
//
// The first texel of `instances` describes the tile. Three for each instance follow, which take it
// to the tile's axes; or with PATCHES, one for each vertex of each patch of terrain, already there.

layout(location = 0) in vec3 position;
layout(location = 3) in vec2 uv0;
layout(location = 4) in vec2 uv1;
layout(location = 5) in vec4 color;

flat out vec2 v_tile; // a cascade's depth for each metre, or 0 for a cube's face; and its texels

void main()
{
#ifdef PATCHES
    v_position = texelFetch(instances, 1 + 17 * 17 * gl_InstanceID + gl_VertexID).xyz;
#else
    int first = 1 + 3 * gl_InstanceID;
    v_position = vec4(position, 1.0) * mat3x4(texelFetch(instances, first), texelFetch(instances, first + 1),
                                              texelFetch(instances, first + 2));
#endif
    vec4 tile = texelFetch(instances, 0);
    v_tile = tile.xz;
    // The fragment shader gives the depth, so z only clips: a face at its near distance.
    gl_Position = vec4(v_position.xy, tile.x > 0.0 ? vec2(0.0, 1.0) : v_position.zz - vec2(2.0 * tile.y, 0.0));
#ifdef COLOR_MAP
    v_color_uv = map_uv(material.color_map, uv0, uv1);
#endif
#ifdef VERTEX_COLOR
    v_color = color;
#endif
}
