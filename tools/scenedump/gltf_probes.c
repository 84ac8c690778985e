/* The light probes, in the extras of a glTF document. */
#include "tools/scenedump/gltf.h"

#include "runtime/core/light/light.h"

static void add_vectors(sp_gltf_out *gltf, cJSON *user, const char *key, sp_vec3 *vectors,
                        size_t count)
{
    uint32_t view =
        sp_gltf_out_view(gltf, (sp_bytes){(uint8_t *)vectors, count * sizeof *vectors}, 0, 0);
    sp_gltf_out_accessor(gltf, user, key, view, 3, count);
}

static void add_lattice(sp_gltf_out *gltf, cJSON *extras)
{
    const sp_dump *dump = gltf->export->dump;
    size_t capacity = sp_probe_count(dump->pack);
    sp_vec3 *positions = SP_NEW(gltf->arena, sp_vec3, capacity);
    sp_vec3 *terms = SP_NEW(gltf->arena, sp_vec3, SP_HARMONIC_TERMS * capacity);
    size_t count = 0;
    sp_probe probe;
    for (uint32_t i = 0; i < capacity; i++) {
        if (sp_probe_get(dump->pack, i, &probe) != SP_OK || probe.buried)
            continue;
        positions[count] = probe.position;
        memcpy(terms + SP_HARMONIC_TERMS * count++, probe.light.terms, sizeof probe.light.terms);
    }
    if (count == 0)
        return;
    cJSON *probes = cJSON_AddObjectToObject(extras, "probes");
    sp_json_add(probes, "origin", cJSON_CreateDoubleArray(dump->info.origin, 3));
    add_vectors(gltf, probes, "positions", positions, count);
    add_vectors(gltf, probes, "harmonics", terms, SP_HARMONIC_TERMS * count);
}

static void add_probe_lit(sp_gltf_out *gltf, cJSON *extras)
{
    const sp_pack *pack = gltf->export->dump->pack;
    for (uint32_t i = 1; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        sp_harmonics light;
        if (!sp_instance_is_shown(instance) || sp_light_region_of(pack, i) ||
            !(SP_ARRAY(pack, MESHES)[instance->mesh].flags & SP_TRAIT_DRAW) ||
            sp_light_at_point(pack, sp_box_center(sp_box_load(&instance->bounds)), i, &light) !=
                SP_OK)
            continue;
        cJSON *entry = sp_json_add(sp_gltf_out_member(extras, "probe_lit", cJSON_CreateArray), NULL,
                                   cJSON_CreateObject());
        cJSON_AddNumberToObject(entry, "node", instance->node);
        cJSON *terms = cJSON_AddArrayToObject(entry, "harmonics");
        for (int term = 0; term < SP_HARMONIC_TERMS; term++)
            sp_json_add_floats(terms, NULL, light.terms[term], 3);
    }
}

void sp_gltf_out_probes(sp_gltf_out *gltf)
{
    if (sp_probe_count(gltf->export->dump->pack) == 0)
        return;
    cJSON *extras = sp_gltf_out_member(gltf->root, "extras", cJSON_CreateObject);
    add_lattice(gltf, extras);
    add_probe_lit(gltf, extras);
}
