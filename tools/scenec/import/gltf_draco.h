/* A C face for libdraco's mesh decoder. */
#ifndef SP_IMPORT_GLTF_DRACO_H
#define SP_IMPORT_GLTF_DRACO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sp_draco_mesh {
    void *decoded; /* libdraco's own mesh */
    uint32_t vertex_count;
    uint32_t triangle_count;
} sp_draco_mesh;

typedef enum sp_draco_status {
    SP_DRACO_DECODED,
    SP_DRACO_DAMAGED,
    SP_DRACO_OUT_OF_MEMORY
} sp_draco_status;

/* `mesh` starts as zero. Free it whatever the status. */
sp_draco_status sp_draco_decode(const uint8_t *data, size_t size, sp_draco_mesh *mesh);
void sp_draco_free(sp_draco_mesh *mesh);

/* Writes three indices for each triangle. They are not checked. */
void sp_draco_indices(const sp_draco_mesh *mesh, uint32_t *indices);

/* Writes `width` floats for each vertex. If `normalized`, integers become shares of their type's
 * range. False if no attribute has that unique id, or it is too narrow. */
bool sp_draco_attribute(const sp_draco_mesh *mesh, uint32_t id, uint32_t width, bool normalized,
                        float *values);

#ifdef __cplusplus
}
#endif

#endif
