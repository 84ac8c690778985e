/* Metallic and roughness maps, for the formats that keep them in separate images. */
#ifndef SP_IMPORT_METALLIC_ROUGHNESS_H
#define SP_IMPORT_METALLIC_ROUGHNESS_H

#include "tools/scenec/import/files.h"

#include <math.h>

/* Either image may be absent or unusable. Each is grey, or packed as in glTF. */
typedef struct sp_surface_images {
    sp_found metallic, roughness;
    bool is_glossiness; /* white in `roughness` is smooth */
} sp_surface_images;

/* Each usable image replaces the material's factor, which must be set already. */
void sp_set_metallic_roughness_map(sp_importer *importer, sp_disk_material *material,
                                   const sp_surface_images *from);

/* The specular factor for the largest part of a Phong specular colour. Exporters write 0.5 for an
 * ordinary surface, and more for one that is no brighter in any physical model. */
static inline float sp_specular_of_phong(double strength)
{
    return strength < 0.5 ? (float)(2 * strength) : 1;
}

/* Blender's exporters turn a roughness into a Phong exponent in a way of their own, up to `top`. */
static inline double sp_roughness_from_blender(double exponent, double top)
{
    return 1 - sqrt(fmax(exponent, 0) / top);
}

#endif
