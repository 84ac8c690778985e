// The pack's sky and fog, as docs/outdoors.md describes them. Directions are in the pack's space.

uniform samplerCube spSky, spHaze;
uniform float spSkyScale, spHazeScale;
uniform vec2 spSkyTurn; // a cosine and a sine
uniform int spFogKind;
uniform vec2 spFogSpan;    // where linear fog starts and ends
uniform vec3 spFogDensity; // per metre; one over the falloff, or 0; and the height that it is stated for
uniform vec4 spFogRows[32]; // a table's distances and shares, two rows in each
uniform int spFogRowCount;

vec3 spInSky(vec3 direction)
{
    direction.xz = mat2(spSkyTurn.x, spSkyTurn.y, -spSkyTurn.y, spSkyTurn.x) * direction.xz;
    return direction;
}

// At the eye, or `climb` falloffs above it.
float spDensity(float climb)
{
    return spFogDensity.x * exp(min((spFogDensity.z - spPackFromView[3].y) * spFogDensity.y - climb, 60.0));
}

float spTabled(float reach)
{
    vec2 before = spFogRows[0].xy;
    float share = before.y;
    for (int i = 1; i < spFogRowCount; i++) {
        vec2 row = i % 2 == 0 ? spFogRows[i / 2].xy : spFogRows[i / 2].zw;
        share = mix(share, row.y, clamp((reach - before.x) / max(row.x - before.x, 1e-6), 0.0, 1.0));
        before = row;
    }
    return share;
}

// As sp_fog_transmittance, for a point that is given relative to the eye.
float spTransmittance(vec3 relative)
{
    float reach = length(relative);
    if (spFogKind == SP_FOG_TABLE)
        return spTabled(reach);
    if (spFogKind == SP_FOG_LINEAR)
        return clamp((spFogSpan.y - reach) / (spFogSpan.y - spFogSpan.x), 0.0, 1.0);
    float climb = relative.y * spFogDensity.y;
    float mean = abs(climb) > 0.001 ? (1.0 - exp(-abs(climb))) / abs(climb) : 1.0;
    return exp(-spDensity(min(climb, 0.0)) * mean * reach);
}

vec3 spFogColor(vec3 direction)
{
    return textureLod(spHaze, spInSky(direction), 0.0).rgb * spHazeScale;
}

vec3 spFogged(vec3 exposed, vec3 viewPosition)
{
    if (spFogKind == SP_FOG_NONE)
        return exposed;
    vec3 relative = mat3(spPackFromView) * viewPosition;
    return mix(spFogColor(relative) * spExposure, exposed, spTransmittance(relative));
}

// Fog that is the same at every height would hide all of the sky, so it gets only a band along the horizon.
vec3 spSkyRadiance(vec3 direction)
{
    vec3 radiance = textureLod(spSky, spInSky(direction), 0.0).rgb * spSkyScale;
    if (spFogKind == SP_FOG_NONE)
        return radiance;
    float rise = max(direction.y, 1e-6);
    float clear = smoothstep(0.0, spFogKind == SP_FOG_HEIGHT ? 0.05 : 0.25, rise);
    if (spFogKind == SP_FOG_HEIGHT)
        clear *= exp(-spDensity(0.0) / (spFogDensity.y * rise));
    return mix(spFogColor(direction), radiance, clear);
}
