/* Between the reading of glTF's materials and their conversion. */
#ifndef SP_IMPORT_GLTF_MATERIAL_H
#define SP_IMPORT_GLTF_MATERIAL_H

#include "tools/scenec/import/gltf.h"

/* An image, and how a material lays it on the surface. */
typedef struct sp_gltf_map {
    sp_found image; /* zero if there is none; without a file if it is unusable */
    sp_disk_map placement;
} sp_gltf_map;

typedef struct sp_gltf_specular_glossiness {
    float diffuse[4];
    float specular_glossiness[4];
    sp_gltf_map diffuse_map, specular_glossiness_map;
} sp_gltf_specular_glossiness;

/* The linear mean of each of its channels. White if there is no usable map. */
void sp_gltf_map_mean(sp_gltf *gltf, const sp_gltf_map *map, sp_texture_use use, float rgba[4]);

/* Sets the colour, metallic and roughness factors of `material`, and gives the maps for them. */
void sp_gltf_convert_specular_glossiness(sp_gltf *gltf, const sp_gltf_specular_glossiness *from,
                                         sp_disk_material *material, sp_gltf_map *color,
                                         sp_gltf_map *metallic_roughness);

/* Makes `material` blend, and lowers its alpha where it transmits. `color` is its colour map. */
void sp_gltf_convert_transmission(sp_gltf *gltf, float factor, const sp_gltf_map *transmission,
                                  const sp_gltf_map *color, sp_disk_material *material);

#endif
