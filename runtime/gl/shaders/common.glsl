// What every shader starts with: the uniform blocks, and the values that pass from vertex to pixel.
// Positions are in world axes, relative to the eye.

const float PI = 3.14159265;
const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

struct Lamp {
    vec3 position; // for a sun, the direction to it
    float is_local;
    vec3 color;
    float radius; // metres; for a sun, radians
    vec3 direction;
    float is_spot;
    vec2 cone; // the scale and offset from a cosine to a share of the intensity
    float weight;
    float inverse_range_squared;
};

layout(std140) uniform Frame {
    mat4 clip_from_relative;
    vec3 eye;
    float exposure;
    vec3 forward;
    float orthographic;
    vec3 right;
    float far_depth;
    vec3 up;
    int lamp_count;
    vec4 edges; // left, bottom, right, top
    vec3 sky_color;
    int clip_plane_count;
    vec2 sky_rotation; // a cosine and a sine
    vec2 texel_size;
    vec3 fog_color;
    int fog_kind;
    float fog_start, fog_end;
    float fog_density;
    float fog_thinning; // one over the falloff; 0 unless it is height fog
    float fog_depth;    // of the eye under the fog's stated height, in falloffs
    float fill;
    vec2 terrain_light_offset; // that of its coarse map
    ivec4 terrain_light_size;  // columns, rows, depth, nodes
    vec4 clip_planes[8];
    vec4 page_scales[64];
    Lamp lamps[32];
} frame;

struct Map {
    vec3 u_row;
    float uv_set;
    vec3 v_row;
    float scale;
};

layout(std140) uniform Material {
    vec4 color;
    vec3 emission;
    float alpha_cutoff;
    vec3 dielectric_f0; // times `specular`
    float specular;
    float metallic, roughness;
    float clearcoat, clearcoat_roughness;
    Map color_map, normal_map, emission_map, metallic_roughness_map, occlusion_map;
} material;

uniform sampler2DArray lightmap, shadow_masks;
uniform usampler2DArray mask_sets;

uniform usampler2DArray reflection_sets;

// A vertex shader sets those that its features call for. The linker drops the ones left unread.
VARYING vec3 v_position;
VARYING vec3 v_normal;
VARYING vec4 v_tangent;       // NORMAL_MAP
VARYING vec4 v_color;         // VERTEX_COLOR
VARYING vec2 v_color_uv, v_normal_uv, v_emission_uv, v_metallic_roughness_uv, v_occlusion_uv;
centroid VARYING vec4 v_texel; // LIGHTMAP: lightmap coordinates of the front, then of the back
flat VARYING vec4 v_page;      // LIGHTMAP: for each side, the page and the lux of a texel of 1
centroid VARYING vec3 v_front_light, v_back_light; // light that was found at the vertices
// Always 1 at the vertices. Mesa's llvmpipe corrects a centroid's perspective with the depth at the
// pixel's centre, which scales every centroid value alike; dividing by this one undoes it.
centroid VARYING float v_one;
VARYING vec3 v_light_slope;    // HARMONICS: how that light changes as the normal tilts
flat VARYING float v_fade;     // FADE
flat VARYING float v_receiver; // an sp_gl_receiver
centroid VARYING vec4 v_front_masks, v_back_masks; // MASKS that were found at the vertices
flat VARYING ivec2 v_mask_sets;                    // their sets; negative where probes give the light

// The set of the masks at a place in the lightmap.
int mask_set(vec3 place)
{
#ifdef MASK_SETS
    return int(textureLod(mask_sets, place, 0.0).r & 0xFFFFFFFu);
#else
    return 0;
#endif
}
flat VARYING uvec2 v_sets;     // REFLECTION_PROBES: the front's and the back's, a byte a probe
VARYING vec4 v_openness;       // SKY_REFLECTION: above and below the horizon, for each side
