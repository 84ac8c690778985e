/* glTF's meshes. Each primitive becomes a mesh of the scene: a list of finite triangles over only
 * the vertices that they use, numbered in the order of their first use. */
#include "runtime/core/base/vec.h"
#include "tools/scenec/import/gltf_primitive.h"

enum { MODE_POINTS, MODE_LINES, MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };

/* ---- Attributes ---- */

static const float *read_draco_attribute(sp_gltf *gltf, const sp_gltf_primitive *primitive,
                                         const sp_gltf_item *accessor, const char *name,
                                         uint32_t width)
{
    float *values = SP_NEW(gltf->scratch, float, (size_t)width * primitive->stored_count);
    if (!sp_draco_attribute(&primitive->draco,
                            sp_gltf_uint(gltf, primitive->draco_ids, name, SP_NONE), width,
                            cJSON_IsTrue(sp_gltf_member(accessor->json, "normalized")), values))
        sp_gltf_fail(gltf, "bad-model",
                     "the Draco data of mesh '%s' lacks its %s; export the model again",
                     primitive->mesh_name, name);
    return values;
}

float *sp_gltf_attribute(sp_gltf *gltf, sp_arena *arena, const sp_gltf_primitive *primitive,
                         const cJSON *attributes, const char *name, uint32_t width, float fourth)
{
    sp_gltf_item *accessor = sp_gltf_link(gltf, attributes, name, SP_GLTF_ACCESSORS);
    if (!accessor)
        return NULL;
    uint32_t stored_width = width == 4 && sp_gltf_width(accessor) == 3 ? 3 : width;
    bool in_draco = attributes == sp_gltf_member(primitive->json, "attributes") &&
                    sp_gltf_member(primitive->draco_ids, name);
    const float *stored = in_draco
                              ? read_draco_attribute(gltf, primitive, accessor, name, stored_width)
                              : sp_gltf_read_floats(gltf, accessor, stored_width);
    if (!in_draco && accessor->count != primitive->stored_count)
        sp_gltf_fail(gltf, "bad-model",
                     "mesh '%s' has %u of %s for %u positions; export the model again",
                     primitive->mesh_name, accessor->count, name, primitive->stored_count);
    if (gltf->result != SP_DONE)
        return NULL;

    float *values = SP_NEW(arena, float, (size_t)width * primitive->mesh.vertex_count);
    for (size_t vertex = 0; vertex < primitive->mesh.vertex_count; vertex++) {
        const float *from = stored + (size_t)stored_width * primitive->origins[vertex];
        for (size_t i = 0; i < width; i++)
            values[width * vertex + i] = i < stored_width ? from[i] : fourth;
    }
    return values;
}

static void read_vertices(sp_gltf *gltf, sp_gltf_primitive *primitive)
{
    const cJSON *list = sp_gltf_member(primitive->json, "attributes");
    sp_source_mesh *mesh = &primitive->mesh;
    mesh->positions = sp_gltf_attribute(gltf, gltf->arena, primitive, list, "POSITION", 3, 0);
    mesh->normals = sp_gltf_attribute(gltf, gltf->arena, primitive, list, "NORMAL", 3, 0);
    if (mesh->normals)
        mesh->tangents = sp_gltf_attribute(gltf, gltf->arena, primitive, list, "TANGENT", 4, 1);
    mesh->uvs[0] = sp_gltf_attribute(gltf, gltf->arena, primitive, list, "TEXCOORD_0", 2, 0);
    mesh->uvs[1] = sp_gltf_attribute(gltf, gltf->arena, primitive, list, "TEXCOORD_1", 2, 0);
    mesh->colors = sp_gltf_attribute(gltf, gltf->arena, primitive, list, "COLOR_0", 4, 1);
}

/* ---- Triangles ---- */

/* Renumbers the vertices in the order of their first use, and returns the old number of each. */
static uint32_t *renumber_vertices(sp_arena *scratch, sp_source_mesh *mesh, uint32_t old_count)
{
    uint32_t *numbers = SP_NEW(scratch, uint32_t, old_count); /* plus 1 */
    uint32_t *origins = SP_NEW(scratch, uint32_t, sp_min_u32(old_count, 3 * mesh->triangle_count));
    mesh->vertex_count = 0;
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t old = mesh->indices[i];
        if (numbers[old] == 0) {
            origins[mesh->vertex_count] = old;
            numbers[old] = ++mesh->vertex_count;
        }
        mesh->indices[i] = numbers[old] - 1;
    }
    return origins;
}

/* Makes vertex i a copy of what was vertex `origins[i]`. */
static void gather_vertices(sp_arena *arena, sp_source_mesh *mesh, const uint32_t *origins)
{
    const struct {
        float **values;
        size_t width;
    } streams[] = {{&mesh->positions, 3}, {&mesh->normals, 3}, {&mesh->tangents, 4},
                   {&mesh->uvs[0], 2},    {&mesh->uvs[1], 2},  {&mesh->colors, 4}};
    for (size_t i = 0; i < SP_LENGTH(streams); i++) {
        const float *from = *streams[i].values;
        if (!from)
            continue;
        size_t width = streams[i].width;
        float *to = SP_NEW(arena, float, width * mesh->vertex_count);
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            memcpy(to + width * vertex, from + width * origins[vertex], width * sizeof *to);
        *streams[i].values = to;
    }
}

static bool has_room_for_triangles(sp_gltf *gltf, const sp_gltf_primitive *primitive)
{
    if (primitive->mesh.triangle_count > SP_IMPORT_MAX_ELEMENTS ||
        primitive->stored_count > SP_IMPORT_MAX_ELEMENTS)
        sp_gltf_fail(gltf, "import-limit", "mesh '%s' has more than %u vertices or faces; split it",
                     primitive->mesh_name, SP_IMPORT_MAX_ELEMENTS);
    return gltf->result == SP_DONE;
}

static void decode_draco(sp_gltf *gltf, const cJSON *extension, sp_gltf_primitive *primitive)
{
    sp_bytes data = sp_gltf_view(gltf, sp_gltf_link(gltf, extension, "bufferView", SP_GLTF_VIEWS));
    sp_draco_status status = sp_draco_decode(data.data, data.size, &primitive->draco);
    if (status == SP_DRACO_OUT_OF_MEMORY)
        sp_arena_run_out(gltf->arena, data.size);
    if (status == SP_DRACO_DAMAGED)
        sp_gltf_fail(gltf, "bad-model",
                     "the Draco data of mesh '%s' is damaged; export the model again",
                     primitive->mesh_name);
    sp_source_mesh *mesh = &primitive->mesh;
    primitive->draco_ids = sp_gltf_member(extension, "attributes");
    primitive->stored_count = primitive->draco.vertex_count;
    mesh->triangle_count = primitive->draco.triangle_count;
    if (!has_room_for_triangles(gltf, primitive))
        return;
    mesh->indices = SP_NEW(gltf->arena, uint32_t, 3 * mesh->triangle_count);
    sp_draco_indices(&primitive->draco, mesh->indices);
}

/* Which element of a list, strip or fan is that corner of that triangle. */
static uint32_t element_of(uint32_t mode, uint32_t triangle, uint32_t corner)
{
    if (mode == MODE_STRIP) /* every second triangle is turned over, so that all face one way */
        return triangle + (corner < 2 ? corner ^ (triangle & 1) : corner);
    if (mode == MODE_FAN)
        return corner == 0 ? 0 : triangle + corner;
    return 3 * triangle + corner;
}

static void assemble_triangles(sp_gltf *gltf, sp_gltf_item *positions, uint32_t mode,
                               uint32_t element_count, sp_gltf_primitive *primitive)
{
    sp_gltf_item *accessor = sp_gltf_link(gltf, primitive->json, "indices", SP_GLTF_ACCESSORS);
    const uint32_t *elements = accessor ? sp_gltf_read_indices(gltf, accessor) : NULL;
    sp_gltf_read_floats(gltf, positions, 3); /* proves that the file holds that many */
    sp_source_mesh *mesh = &primitive->mesh;
    primitive->stored_count = positions->count;
    mesh->triangle_count = mode == MODE_TRIANGLES ? element_count / 3 : element_count - 2;
    if (!has_room_for_triangles(gltf, primitive))
        return;
    mesh->indices = SP_NEW(gltf->arena, uint32_t, 3 * mesh->triangle_count);
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t element = element_of(mode, i / 3, i % 3);
        mesh->indices[i] = elements ? elements[element] : element;
    }
}

/* Sets the mesh's indices, and which stored vertices it uses. False if it has no triangles. */
static bool read_triangles(sp_gltf *gltf, sp_gltf_primitive *primitive)
{
    const cJSON *json = primitive->json;
    sp_gltf_item *positions =
        sp_gltf_link(gltf, sp_gltf_member(json, "attributes"), "POSITION", SP_GLTF_ACCESSORS);
    const sp_gltf_item *indices = sp_gltf_link(gltf, json, "indices", SP_GLTF_ACCESSORS);
    if (!positions)
        return false;
    uint32_t element_count = sp_gltf_uint(gltf, (indices ? indices : positions)->json, "count", 0);
    uint32_t mode = sp_gltf_uint(gltf, json, "mode", MODE_TRIANGLES);
    const cJSON *draco = sp_gltf_extension(json, "KHR_draco_mesh_compression");
    if (mode > MODE_FAN || (mode == MODE_TRIANGLES && element_count % 3 != 0 && !draco))
        sp_gltf_fail(gltf, "bad-model",
                     "mesh '%s' has %u corners in mode %u, which makes no whole triangles; export "
                     "the model again",
                     primitive->mesh_name, element_count, mode);
    if (mode < MODE_TRIANGLES || element_count < 3) {
        gltf->importer->losses.lines_and_points += element_count >> (mode == MODE_LINES);
        return false;
    }
    if (draco)
        decode_draco(gltf, draco, primitive);
    else
        assemble_triangles(gltf, positions, mode, element_count, primitive);

    sp_source_mesh *mesh = &primitive->mesh;
    for (uint32_t i = 0; gltf->result == SP_DONE && i < 3 * mesh->triangle_count; i++)
        if (mesh->indices[i] >= primitive->stored_count)
            sp_gltf_fail(gltf, "bad-index",
                         "an index of triangle %u of mesh '%s' is %u, but it has %u vertices; "
                         "export the model again",
                         i / 3, primitive->mesh_name, mesh->indices[i], primitive->stored_count);
    if (gltf->result != SP_DONE)
        return false;
    primitive->origins = renumber_vertices(gltf->scratch, mesh, primitive->stored_count);
    return true;
}

/* ---- Numbers that cannot be used ---- */

static bool in_reach(const float xyz[3])
{
    const float limit = (float)SP_IMPORT_MAX_COORDINATE;
    return fabsf(xyz[0]) <= limit && fabsf(xyz[1]) <= limit && fabsf(xyz[2]) <= limit;
}

static void drop_infinite_triangles(sp_gltf *gltf, sp_source_mesh *mesh)
{
    uint32_t kept = 0;
    for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        const uint32_t *corners = mesh->indices + 3 * triangle;
        bool finite = true;
        for (int i = 0; i < 3; i++)
            finite &= in_reach(mesh->positions + 3 * corners[i]);
        if (finite)
            memmove(mesh->indices + 3 * kept++, corners, 3 * sizeof *corners);
    }
    if (kept == mesh->triangle_count)
        return;
    gltf->importer->losses.not_finite += mesh->triangle_count - kept;
    mesh->triangle_count = kept;
    gather_vertices(gltf->arena, mesh, renumber_vertices(gltf->scratch, mesh, mesh->vertex_count));
}

static void mend_attributes(sp_source_mesh *mesh)
{
    size_t count = mesh->vertex_count;
    for (size_t i = 0; mesh->normals && i < count; i++)
        if (!in_reach(mesh->normals + 3 * i))
            sp_v3_store(mesh->normals + 3 * i, sp_v3_splat(0));
    for (size_t i = 0; mesh->tangents && i < count; i++) {
        float *tangent = mesh->tangents + 4 * i;
        sp_v3_store(tangent, sp_v3_normalize(sp_v3_load(tangent)));
        tangent[3] = tangent[3] < 0 ? -1 : 1;
    }
    for (int set = 0; set < 2; set++)
        for (size_t i = 0; mesh->uvs[set] && i < 2 * count; i++)
            mesh->uvs[set][i] = isfinite(mesh->uvs[set][i]) ? mesh->uvs[set][i] : 0;
    for (size_t i = 0; mesh->colors && i < 4 * count; i++)
        mesh->colors[i] = sp_clamp(mesh->colors[i], 0, 1);
}

/* ---- Meshes ---- */

/* Gives each triangle vertices of its own, with its own normal. Welding joins them again where the
 * surface is flat. */
static void make_flat_normals(sp_arena *arena, sp_source_mesh *mesh)
{
    mesh->vertex_count = 3 * mesh->triangle_count;
    gather_vertices(arena, mesh, mesh->indices);
    mesh->normals = SP_NEW(arena, float, (size_t)3 * mesh->vertex_count);
    for (uint32_t first = 0; first < mesh->vertex_count; first += 3) {
        sp_vec3 corners[3];
        for (uint32_t i = 0; i < 3; i++)
            corners[i] = sp_v3_load(mesh->positions + 3 * (first + i));
        sp_vec3 along = sp_v3_normalize(sp_v3_sub(corners[1], corners[0]));
        sp_vec3 across = sp_v3_normalize(sp_v3_sub(corners[2], corners[0]));
        sp_vec3 normal = sp_v3_normalize(sp_v3_cross(along, across));
        for (uint32_t i = first; i < first + 3; i++) {
            sp_v3_store(mesh->normals + 3 * i, normal);
            mesh->indices[i] = i;
        }
    }
}

static void add_primitive(sp_gltf *gltf, const sp_gltf_pose *pose, sp_gltf_primitive *primitive)
{
    sp_source *scene = &gltf->importer->scene;
    sp_source_mesh *mesh = &primitive->mesh;
    if (!read_triangles(gltf, primitive))
        return;
    mesh->material =
        sp_gltf_material(gltf, sp_gltf_link(gltf, primitive->json, "material", SP_GLTF_MATERIALS));
    read_vertices(gltf, primitive);
    if (gltf->result != SP_DONE)
        return;
    gltf->importer->losses.animation |= sp_gltf_member(primitive->json, "targets") != NULL;
    sp_gltf_morph(gltf, pose->weights, primitive);
    if (pose->joints.count > 0)
        sp_gltf_skin(gltf, &pose->joints, primitive);
    drop_infinite_triangles(gltf, mesh);
    mend_attributes(mesh);
    /* Unlit surfaces show no normals. They are often scans, whose vertices this would multiply. */
    bool unlit = scene->materials.items[mesh->material].record.flags & SP_DISK_MATERIAL_UNLIT;
    if (!mesh->normals && !unlit)
        make_flat_normals(gltf->arena, mesh);
    *SP_PUSH(gltf->arena, scene->meshes) = *mesh;
}

void sp_gltf_mesh(sp_gltf *gltf, sp_gltf_item *mesh, const sp_gltf_pose *pose)
{
    bool is_shared = !pose->weights && pose->joints.count == 0;
    if (is_shared && mesh->done)
        return;
    sp_gltf_pose whole = *pose;
    if (!whole.weights)
        whole.weights = sp_gltf_first(mesh->json, "weights");
    mesh->done = is_shared;
    mesh->result = (uint32_t)gltf->importer->scene.meshes.count;
    const char *name = sp_gltf_name(gltf, mesh, "mesh");
    for (const cJSON *json = sp_gltf_first(mesh->json, "primitives"); json; json = json->next) {
        sp_arena_mark mark = sp_arena_save(gltf->scratch);
        sp_gltf_primitive primitive = {.json = json, .mesh_name = name};
        add_primitive(gltf, &whole, &primitive);
        sp_draco_free(&primitive.draco);
        sp_arena_rewind(gltf->scratch, mark);
    }
    mesh->count = (uint32_t)gltf->importer->scene.meshes.count - mesh->result;
}
