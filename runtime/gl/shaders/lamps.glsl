// The light of single lamps at a pixel: those that are added at run time, and the baked ones whose
// highlights are drawn or from which movers cast shadows.
//
// Loops test at their ends, since a software rasteriser runs a body once more after a test fails.

struct Light {
    vec3 irradiance; // all of it
    vec3 ambient;    // the part of that which makes no highlight of its own
    vec3 highlights; // the specular radiance from the rest
};

#ifdef ONE_LAMP
#define MANY_LAMPS false
#else
#define MANY_LAMPS true
#endif

#ifdef ONE_SUN
#define MANY_SUNS false
#else
#define MANY_SUNS true
#endif

// As sp_gl_receiver.
const float KEEPS_LAMPS = 0.0, LACKS_LAMPS = 1.0, BILLBOARD = 2.0;

void add_incident(Shading s, Incident incident, float share, inout Light light)
{
    vec3 lux = incident.lux * share;
    light.irradiance += lux * max(dot(s.normal, incident.direction), 0.0);
    light.highlights += lux * highlight(s, incident.direction, incident.angular_radius);
}

void add_lamp(Shading s, int index, bool is_sun, inout Light light)
{
    Lamp lamp = frame.lamps[index];
    Incident incident = is_sun ? sunlight_from(lamp) : incident_from(lamp);
    float share = 1.0;
#if defined(ADDED_SUNS) || defined(ADDED_CUBES)
    ShadowMap map = shadows.lamp_maps[index];
    float tile = v_receiver == BILLBOARD ? map.level_tile : map.tile;
    if (tile >= 0.0)
        share = map_shadow(lamp, is_sun, min(index, 1), tile, s.smooth_normal, incident.direction, true);
#endif
    add_incident(s, incident, share, light);
}

void add_lamps(Shading s, inout Light light)
{
    int i = 0;
#ifdef ADDED_SUNS
    do
        add_lamp(s, i++, true, light);
    while (MANY_SUNS && i < shadows.added_sun_count);
#endif
#if defined(ADDED_CUBES) || !defined(ADDED_SUNS)
    do
        add_lamp(s, i++, false, light);
    while (MANY_LAMPS && i < frame.lamp_count);
#endif
}

// The direct light that a surface's baked light holds, for its smooth normal.
struct Direct {
    vec3 shaded;      // that movers take away
    vec3 highlighted; // that is left, and makes these:
    vec3 highlights;
};

void add_highlight(Shading s, Incident incident, vec3 share, inout Direct direct)
{
    vec3 lux = incident.lux * share;
    direct.highlighted += lux * max(dot(s.smooth_normal, incident.direction), 0.0);
    direct.highlights += lux * highlight(s, incident.direction, incident.angular_radius);
}

#ifdef MOVER_SHADOWS
// A mover takes only the light that the bake let through, so no shadow is darkened twice. The masks
// say how much that is; where there are none, a map of the level does.
void shade_baked_lamp(Shading s, int index, bool is_sun, inout Masks masks, inout Direct direct,
                      inout Light added)
{
    Lamp lamp = shadows.baked_lamps[index];
    ShadowMap map = shadows.baked_maps[index];
    Incident incident = is_sun ? sunlight_from(lamp) : incident_from(lamp);
    vec3 normal = s.smooth_normal;
    vec4 held = masks.shares * vec4(equal(masks.lights, vec4(map.light)));
    float arrived = dot(held, vec4(1.0));
    bool can_move = false;
#ifdef UNMASKED
    can_move = !masks.exist;
    if (!masks.exist)
        arrived = map_shadow(lamp, is_sun, 2 + index, map.level_tile, normal, incident.direction, true);
#endif
    float passed = 1.0;
    if (arrived > 0.0)
        passed = map_shadow(lamp, is_sun, 2 + index, map.tile, normal, incident.direction, can_move);
#ifdef UNMASKED
    passed = v_receiver == BILLBOARD ? 1.0 : passed;
    float left = masks.exist ? 0.0 : lamp.weight * arrived * passed;
    if (v_receiver == LACKS_LAMPS) {
        add_incident(s, incident, left, added);
        return;
    }
#ifdef GLOSSY
    add_highlight(s, incident, vec3(left), direct);
#endif
#endif
    float taken = lamp.weight * (1.0 - passed);
    masks.shares -= held * taken;
    vec3 share = masks.exist ? tinted(masks, held) : vec3(arrived);
    direct.shaded += incident.lux * share * (taken * max(dot(s.smooth_normal, incident.direction), 0.0));
}
#endif

// `light` holds the baked light, which for the smooth normal is `baked`.
void apply_baked_lamps(Shading s, vec3 baked, Masks masks, inout Light light)
{
    // A lightmap and its masks differ a little along the edges of shadows. This much is always left.
    const float LEAST_LEFT = 0.02;
    Direct direct = Direct(vec3(0.0), vec3(0.0), vec3(0.0));
    Light added = Light(vec3(0.0), vec3(0.0), vec3(0.0));
    int i = 0;
#ifdef BAKED_SUNS
    do
        shade_baked_lamp(s, i++, true, masks, direct, added);
    while (MANY_SUNS && i < shadows.baked_sun_count);
#endif
#ifdef BAKED_CUBES
    do
        shade_baked_lamp(s, i++, false, masks, direct, added);
    while (i < shadows.baked_count);
#endif
#if defined(MASKS) && defined(GLOSSY)
    // Only the channels that hold any light are visited.
    do {
        i = masks.shares.x > 0.0 ? 0 : masks.shares.y > 0.0 ? 1 : masks.shares.z > 0.0 ? 2 : 3;
        vec4 picked = vec4(equal(ivec4(i), ivec4(0, 1, 2, 3)));
        add_highlight(s, incident_from(masked_lamp(picked, masks)), tinted(masks, masks.shares * picked), direct);
        masks.shares *= 1.0 - picked;
    } while (any(greaterThan(masks.shares, vec4(0.0))));
#endif

    vec3 inverse = 1.0 / max(baked, 1e-20);
    vec3 left = max(1.0 - direct.shaded * inverse, LEAST_LEFT);
    light.ambient *= max(left - direct.highlighted * inverse, LEAST_LEFT);
    light.irradiance = light.irradiance * left + added.irradiance;
    // Where the bake stopped a leak that the masks have, its darkness wins.
    float excess = dot(direct.highlighted, LUMINANCE) / max(dot(baked, LUMINANCE), 1e-20);
    light.highlights += direct.highlights / max(0.8 * excess, 1.0) + added.highlights;
}
