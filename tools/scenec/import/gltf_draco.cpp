/* libdraco has only a C++ interface. No exception leaves this file. */
#include "tools/scenec/import/gltf_draco.h"

#include <draco/compression/decode.h>

sp_draco_status sp_draco_decode(const uint8_t *data, size_t size, sp_draco_mesh *mesh)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (!result.ok())
            return SP_DRACO_DAMAGED;
        draco::Mesh *decoded = std::move(result).value().release();
        *mesh = {decoded, decoded->num_points(), decoded->num_faces()};
        return SP_DRACO_DECODED;
    } catch (const std::bad_alloc &) {
        return SP_DRACO_OUT_OF_MEMORY;
    } catch (const std::exception &) {
        return SP_DRACO_DAMAGED;
    }
}

void sp_draco_free(sp_draco_mesh *mesh)
{
    delete static_cast<draco::Mesh *>(mesh->decoded);
    *mesh = {};
}

void sp_draco_indices(const sp_draco_mesh *mesh, uint32_t *indices)
{
    const auto *decoded = static_cast<const draco::Mesh *>(mesh->decoded);
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++)
        for (const draco::PointIndex &corner : decoded->face(draco::FaceIndex(triangle)))
            *indices++ = corner.value();
}

bool sp_draco_attribute(const sp_draco_mesh *mesh, uint32_t id, uint32_t width, bool normalized,
                        float *values)
{
    auto *decoded = static_cast<draco::Mesh *>(mesh->decoded);
    int32_t index = decoded->GetAttributeIdByUniqueId(id);
    if (index < 0 || decoded->attribute(index)->num_components() < width)
        return false;
    /* glTF takes this from the accessor, and encoders often leave Draco's own flag unset. */
    draco::PointAttribute *attribute = decoded->attribute(index);
    attribute->set_normalized(normalized);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++, values += width) {
        draco::AttributeValueIndex at = attribute->mapped_index(draco::PointIndex(vertex));
        if (at.value() >= attribute->size() ||
            !attribute->ConvertValue(at, static_cast<int8_t>(width), values))
            return false;
    }
    return true;
}
