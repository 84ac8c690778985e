// glTF's metallic-roughness BRDF: a GGX lobe with height-correlated Smith masking (Heitz 2014) and
// Schlick's Fresnel, over a Lambert base, under an optional clear coat. What single scattering
// loses is given back by scaling the lobe (Turquin 2019), so a white surface reflects everything.

// A point of a surface as the eye sees it. Without SPECULAR only the normals, `view` and `diffuse`
// are set.
struct Shading {
    vec3 normal;        // after the normal map; both normals are turned to the side that is seen
    vec3 smooth_normal; // which the coat has
    vec3 view;          // to the eye
    vec3 diffuse;       // the albedo that the lobes leave
    vec3 f0;            // Fresnel head on
    float f90;          // and at a grazing angle
    float roughness;
    vec3 gain;        // on the base lobe: multiple scattering, less what the coat takes
    vec3 reflectance; // the share of even light that the base lobe sends to the eye
    float coat_roughness;
    float coat_reflectance;
};

const float COAT_F0 = 0.04;

// A lobe's directional albedo is f0 * x + f90 * y. These rational fits to the integrals are within
// 2% and 4% RMS, for cosines from 0.04 up.
vec2 lobe_albedo(float cosine, float roughness)
{
    float c = cosine, a = roughness * roughness;
    vec4 fit = vec4(0.876, 0.804, 1.0, 1.0) + vec4(0.716, 0.103, 0.034, 7.093) * a +
               vec4(3.432, -0.109, 4.376, 25.936) * (a * a) +
               (vec4(13.892, -1.879, 13.977, -1.036) + vec4(-15.792, 0.0, -6.079, 1.896) * a +
                vec4(0.757, 1.084, -0.159, 13.412) * c) * c;
    vec2 parts = clamp(fit.xy / fit.zw, 0.0, 1.0);
    return vec2(parts.x - parts.y, parts.y);
}

// Widens a lobe by how much the normal turns within a pixel, so that bumps and curves too small to
// see do not sparkle (Tokuyoshi and Kaplanyan 2019).
float filtered_roughness(float roughness, vec3 dx, vec3 dy)
{
    const float MAX_WIDENING = 0.18;
    float alpha = roughness * roughness;
    float widening = min(0.3 * (dot(dx, dx) + dot(dy, dy)), MAX_WIDENING);
    return sqrt(sqrt(min(alpha * alpha + widening, 1.0)));
}

// Fills in the rest of `s`, whose directions and roughnesses are set.
void split_light(inout Shading s, vec3 color, float metallic)
{
    s.diffuse = color * (1.0 - metallic);
#ifdef SPECULAR
    vec2 albedo = lobe_albedo(clamp(dot(s.normal, s.view), 0.0, 1.0), s.roughness);
    s.f0 = mix(material.dielectric_f0, color, metallic);
    s.f90 = mix(material.specular, 1.0, metallic);
    vec3 twice = mix(material.dielectric_f0 * material.dielectric_f0, color * color, metallic);
    s.gain = 1.0 + twice / max(s.f0, 1e-4) * (1.0 / (albedo.x + albedo.y) - 1.0);
    s.diffuse *= 1.0 - dot(material.dielectric_f0, LUMINANCE) * albedo.x - material.specular * albedo.y;
#ifdef CLEARCOAT
    vec2 coat = lobe_albedo(clamp(dot(s.smooth_normal, s.view), 0.0, 1.0), s.coat_roughness);
    s.coat_reflectance = material.clearcoat * (COAT_F0 * coat.x + coat.y);
    s.gain *= 1.0 - s.coat_reflectance;
    s.diffuse *= 1.0 - s.coat_reflectance;
#endif
    s.reflectance = (s.f0 * albedo.x + s.f90 * albedo.y) * s.gain;
#endif
}

// D times V times the light's cosine. A lamp's size widens the lobe, which keeps its energy.
float lobe(vec3 normal, vec3 view, vec3 to_lamp, vec3 halfway, float roughness, float angular_radius)
{
    const float MIN_ALPHA_SQUARED = 4e-6; // below it a highlight is lost to rounding
    float alpha = roughness * roughness;
    float a2 = clamp(alpha * alpha + 0.125 * angular_radius * angular_radius, MIN_ALPHA_SQUARED, 1.0);
    float v = max(dot(normal, view), 1e-4), l = max(dot(normal, to_lamp), 0.0);
    float h = dot(normal, halfway);
    float d = max(1.0 - h * h, 0.0) + h * h * a2;
    float masking = l * sqrt(mix(v * v, 1.0, a2)) + v * sqrt(mix(l * l, 1.0, a2));
    return a2 * l / (2.0 * PI * d * d * masking);
}

// The specular radiance that the eye gets from a lamp which gives 1 lux to a surface that faces it.
// `to_lamp` is of unit length, and `angular_radius` is in radians.
vec3 highlight(Shading s, vec3 to_lamp, float angular_radius)
{
    vec3 radiance = vec3(0.0);
#ifdef SPECULAR
    vec3 halfway = s.view + to_lamp;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
    float grazing = 1.0 - clamp(dot(halfway, s.view), 0.0, 1.0);
    grazing *= (grazing * grazing) * (grazing * grazing);
    radiance = mix(s.f0, vec3(s.f90), grazing) * s.gain *
               lobe(s.normal, s.view, to_lamp, halfway, s.roughness, angular_radius);
#ifdef CLEARCOAT
    radiance += material.clearcoat * mix(COAT_F0, 1.0, grazing) *
                lobe(s.smooth_normal, s.view, to_lamp, halfway, s.coat_roughness, angular_radius);
#endif
#endif
    return radiance;
}
