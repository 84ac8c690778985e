/* A 3DS file is a tree of chunks, each a 16-bit kind and a 32-bit size. A camera's holds its
 * position, its target, and its roll in degrees about the line between them. */
#include "tools/scenec/import/cameras_3ds.h"

#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "tools/scenec/import/scan.h"

#include <string.h>

enum { MAIN = 0x4D4D, EDITOR = 0x3D3D, OBJECT = 0x4000, CAMERA = 0x4700, HEADER_SIZE = 6 };

/* Takes chunks off the front of `rest`, up to one of that kind. */
static bool find_chunk(sp_bytes *rest, uint32_t kind, sp_bytes *body)
{
    while (rest->size >= HEADER_SIZE) {
        uint8_t *header = rest->data;
        size_t size = (size_t)sp_little_endian(header + 2, 4);
        if (size < HEADER_SIZE || size > rest->size)
            return false;
        *rest = (sp_bytes){header + size, rest->size - size};
        *body = (sp_bytes){header + HEADER_SIZE, size - HEADER_SIZE};
        if (sp_little_endian(header, 2) == kind)
            return true;
    }
    return false;
}

static void aim(sp_source *scene, sp_disk_camera *camera, sp_bytes chunk)
{
    float values[7];
    sp_source_node *node = &scene->nodes.items[camera->node];
    if (chunk.size < sizeof values || node->parent != SP_NONE || node->part_count > 0)
        return;
    memcpy(values, chunk.data, sizeof values);
    sp_vec3 position = sp_v3_load(values);
    sp_vec3 forward = sp_v3_normalize(sp_v3_sub(sp_v3_load(values + 3), position));
    float roll = sp_radians(values[6]);
    if (!sp_v3_finite(position) || !(sp_v3_length(forward) > 0) || !(fabsf(roll) <= 4 * SP_PI))
        return;
    sp_vec3 right = sp_v3_normalize(sp_v3_cross(forward, sp_v3(0, 0, 1)));
    if (sp_v3_length(right) == 0)
        right = sp_v3(1, 0, 0);
    sp_vec3 level = sp_v3_cross(right, forward);
    node->local = sp_matrix_identity();
    for (int axis = 0; axis < 3; axis++)
        node->local.m[axis][3] = values[axis];
    sp_v3_store(camera->position, sp_v3_splat(0));
    sp_v3_store(camera->direction, forward);
    sp_v3_store(camera->up,
                sp_v3_add_scaled(sp_v3_scale(level, sp_cosf(roll)), right, sp_sinf(roll)));
}

void sp_aim_3ds_cameras(sp_source *scene, sp_bytes file)
{
    sp_bytes everything, editor, object, chunk;
    if (!find_chunk(&file, MAIN, &everything) || !find_chunk(&everything, EDITOR, &editor))
        return;
    for (size_t i = 0; i < scene->cameras.count && find_chunk(&editor, OBJECT, &object);) {
        size_t name_size = 0;
        while (name_size < object.size && object.data[name_size++])
            continue;
        object = (sp_bytes){object.data + name_size, object.size - name_size};
        if (find_chunk(&object, CAMERA, &chunk))
            aim(scene, &scene->cameras.items[i++].record, chunk);
    }
}
