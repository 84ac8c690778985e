// Takes the place of three.js's lights_fragment_maps. An environment map is left out, since the baked
// light already holds the sky's.
{
    vec4 place = spLightmapPlace();
    vec3 n = spToPack(geometryNormal), smoothNormal = spToPack(nonPerturbedNormal);
    vec3 baked = spBakedLight(place, n, smoothNormal);
    baked += spFill / spExposure * (0.25 + 0.75 * abs(dot(geometryNormal, geometryViewDir)));
    irradiance += baked * spExposure;

#ifdef RE_IndirectSpecular
    vec3 position = (spPackFromView * vec4(geometryPosition, 1.0)).xyz - spOffset;
#ifdef SP_MASKS
    baked *= spAddHighlights(place, position, spBakedLight(place, smoothNormal, smoothNormal), geometryNormal,
                             nonPerturbedNormal, geometryViewDir, material, reflectedLight);
#endif
    // With nothing better to reflect, a surface takes its own light as its surroundings.
    vec3 even = baked / PI, base = even, coat = even;
#ifdef SP_REFLECTIONS
    vec4 left;
    uvec4 sets = spNearbySets(place, left);
    vec3 view = spToPack(geometryViewDir);
    float here = dot(baked, SP_LUMINANCE);
    base = coat = vec3(0.0);
    // Where the set changes, each is followed in turn, so that the change fades as the baked light does.
    do {
        uint set = left.x > 0.0 ? sets.x : left.y > 0.0 ? sets.y : left.z > 0.0 ? sets.z : sets.w;
        vec4 taken = left * vec4(equal(sets, uvec4(set)));
        left -= taken;
        float share = dot(taken, vec4(1.0));
        base += share * spReflected(set, position, n, view, material.roughness, here, even);
#ifdef USE_CLEARCOAT
        coat += share * spReflected(set, position, smoothNormal, view, material.clearcoatRoughness, here, even);
#endif
    } while (any(greaterThan(left, vec4(0.0))));
#endif
    radiance += mix(base, even, smoothstep(0.6, 0.9, material.roughness)) * spExposure;
    clearcoatRadiance += coat * spExposure;
#endif
}
