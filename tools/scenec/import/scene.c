/* Small steps in building one file's scene, shared by all the readers. */
#include "runtime/core/base/vec.h"
#include "tools/scenec/import/importer.h"

const char sp_default_material_name[] = "default";

uint32_t sp_add_node(sp_importer *importer, const char *name, uint32_t parent)
{
    *SP_PUSH(&importer->build->arena, importer->scene.nodes) =
        (sp_source_node){.name = name, .parent = parent, .local = sp_matrix_identity()};
    return (uint32_t)importer->scene.nodes.count - 1;
}

uint32_t sp_add_grey_material(sp_importer *importer, const char *name)
{
    sp_source_material material = sp_source_default_material(name);
    sp_v3_store(material.record.color, sp_v3_splat(SP_IMPORT_GREY));
    material.record.metallic = 0;
    material.record.roughness = 1;
    *SP_PUSH(&importer->build->arena, importer->scene.materials) = material;
    return (uint32_t)importer->scene.materials.count - 1;
}

uint32_t sp_add_empty_mesh(sp_importer *importer, uint32_t material)
{
    *SP_PUSH(&importer->build->arena, importer->scene.meshes) =
        (sp_source_mesh){.material = material};
    return (uint32_t)importer->scene.meshes.count - 1;
}

sp_result sp_room_for_nodes(sp_importer *importer, size_t count)
{
    if (importer->scene.nodes.count + count > SP_IMPORT_MAX_NODES)
        return sp_fail(importer->build, SP_BAD_INPUT, "import-limit",
                       "it has more than %u nodes and instances; join or split them",
                       SP_IMPORT_MAX_NODES);
    return SP_DONE;
}

void sp_set_parts(sp_importer *importer, uint32_t node, uint32_t first, uint32_t count)
{
    sp_source_part *parts = SP_NEW(&importer->build->arena, sp_source_part, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = sp_source_default_part(first + i);
    importer->scene.nodes.items[node].parts = parts;
    importer->scene.nodes.items[node].part_count = count;
}

void sp_add_light(sp_importer *importer, sp_source_light light)
{
    sp_disk_light *record = &light.record;
    sp_vec3 color = sp_v3_max(sp_v3_load(record->color), sp_v3_splat(0));
    float peak = sp_v3_largest(color);
    record->intensity *= peak;
    if (!isfinite(record->intensity) || record->intensity < 0) {
        sp_warn(importer->build, "dropped-light",
                "light '%s' is left out because its strength is %g; make it positive", light.name,
                (double)record->intensity);
    } else if (record->intensity > 0) {
        sp_v3_store(record->color, sp_v3(color.x / peak, color.y / peak, color.z / peak));
        record->outer = sp_clamp(record->outer, 0, 90);
        record->inner = sp_clamp(record->inner, 0, record->outer);
        *SP_PUSH(&importer->build->arena, importer->scene.lights) = light;
    }
}

void sp_adopt_properties(sp_importer *importer, uint32_t node, const sp_source_property *properties,
                         uint32_t count)
{
    if (count == 0)
        return;
    sp_arena *arena = &importer->build->arena;
    sp_source_node *owner = &importer->scene.nodes.items[node];
    SP_LIST(sp_source_property) all = {0};
    sp_string_map own = {0};
    for (uint32_t i = 0; i < owner->property_count; i++) {
        *SP_PUSH(arena, all) = owner->properties[i];
        sp_string_map_set(arena, &own, owner->properties[i].name, i);
    }
    for (uint32_t i = 0; i < count; i++)
        if (sp_string_map_get(&own, properties[i].name) == SP_NONE)
            *SP_PUSH(arena, all) = properties[i];
    owner->properties = all.items;
    owner->property_count = (uint32_t)all.count;
}

/* A strength is read as Blender writes it, in watts for a lamp and watts a square metre for a sun,
 * and converted as Blender's glTF exporter converts it. */
float sp_intensity_of_unit_strength(uint32_t type)
{
    const float lumens_per_watt = 683;
    if (type == SP_DISK_LIGHT_SUN)
        return lumens_per_watt;
    return lumens_per_watt / (type == SP_DISK_LIGHT_AREA ? SP_PI : 4 * SP_PI);
}

float sp_roughness_of_phong(float exponent)
{
    return sqrtf(sqrtf(2 / (sp_max(exponent, 0) + 2)));
}

/* ---- Transforms ---- */

const sp_matrix sp_z_up_to_y_up = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}};

void sp_suggest_unit(sp_importer *importer, double metres)
{
    if (importer->settings && importer->settings->scale == 1 && !importer->resized) {
        sp_matrix scale = sp_matrix_from_scale(metres);
        importer->conversion = sp_matrix_multiply(&scale, &importer->conversion);
    }
}

void sp_transform_roots(sp_source *scene, const sp_matrix *matrix)
{
    for (size_t i = 0; i < scene->nodes.count; i++) {
        sp_source_node *node = &scene->nodes.items[i];
        if (node->parent == SP_NONE)
            node->local = sp_matrix_multiply(matrix, &node->local);
    }
}

sp_matrix sp_matrix_from_pose(const double position[3], const double rotation[4],
                              const double scale[3])
{
    double x = rotation[0];
    double y = rotation[1];
    double z = rotation[2];
    double w = rotation[3];
    double square = x * x + y * y + z * z + w * w;
    double s = square > 0 ? 2 / square : 0;
    sp_matrix matrix = {{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0},
                         {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0},
                         {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0}}};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            matrix.m[row][column] *= scale[column];
        matrix.m[row][3] = position[row];
    }
    return matrix;
}

sp_matrix sp_matrix_from_scale(double scale)
{
    return (sp_matrix){{{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}}};
}

/* ---- Extents ---- */

bool sp_within_reach(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(numbers[i]) <= SP_IMPORT_MAX_COORDINATE))
            return false;
    return true;
}

void sp_extent_add(sp_extent *extent, const double point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (!extent->any || point[axis] < extent->low[axis])
            extent->low[axis] = point[axis];
        if (!extent->any || point[axis] > extent->high[axis])
            extent->high[axis] = point[axis];
    }
    extent->any = true;
}

double sp_extent_width(const sp_extent *extent)
{
    double width = 0;
    for (int axis = 0; axis < 3; axis++)
        width = fmax(width, extent->high[axis] - extent->low[axis]);
    return width;
}
