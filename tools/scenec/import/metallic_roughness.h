/* Metallic and roughness maps, for the formats that keep them in separate images. */
#ifndef SP_IMPORT_METALLIC_ROUGHNESS_H
#define SP_IMPORT_METALLIC_ROUGHNESS_H

#include "tools/scenec/import/files.h"

/* Either image may be absent or unusable. Each is grey, or packed as in glTF. */
typedef struct sp_surface_images {
    sp_found metallic, roughness;
    bool is_glossiness; /* white in `roughness` is smooth */
} sp_surface_images;

/* Each usable image replaces the material's factor, which must be set already. */
void sp_set_metallic_roughness_map(sp_importer *importer, sp_disk_material *material,
                                   const sp_surface_images *from);

#endif
