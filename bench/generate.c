/* The generated scene: a closed hall with rough ground and boulders, all unique geometry, as one
 * mesh in a .glb. Half of the triangles are ground and half are boulders. */
#include "bench/harness.h"
#include "tools/common/base/os.h"

#define HALL_SIDE 100.0f
#define HALL_HEIGHT 12.0f
#define BOULDER_COUNT 200u

typedef struct sheet_mesh {
    sp_arena *arena;
    SP_LIST(sp_vec3) positions;
    SP_LIST(uint32_t) indices;
} sheet_mesh;

/* Adds a grid's triangles and gives its (rows + 1) * (columns + 1) positions to be filled in. */
static sp_vec3 *add_sheet(sheet_mesh *mesh, uint32_t rows, uint32_t columns)
{
    for (uint32_t i = 0; i < rows * columns; i++) {
        uint32_t near = (uint32_t)mesh->positions.count + i + i / columns;
        uint32_t far = near + columns + 1;
        const uint32_t quad[6] = {near, far, far + 1, near, far + 1, near + 1};
        memcpy(SP_EXTEND(mesh->arena, mesh->indices, 6), quad, sizeof quad);
    }
    return SP_EXTEND(mesh->arena, mesh->positions, (rows + 1) * (columns + 1));
}

static float ground_height(float x, float z)
{
    return 1.5f * sinf(x * 0.11f) * cosf(z * 0.13f) + 0.2f * sinf(x * 0.9f + z * 0.4f) +
           0.03f * sinf(x * 5.3f) * sinf(z * 4.7f);
}

static void add_ground(sheet_mesh *mesh, uint32_t cells)
{
    sp_vec3 *position = add_sheet(mesh, cells, cells);
    for (uint32_t row = 0; row <= cells; row++) {
        for (uint32_t column = 0; column <= cells; column++) {
            float x = HALL_SIDE * (float)column / (float)cells;
            float z = HALL_SIDE * (float)row / (float)cells;
            *position++ = sp_v3(x, ground_height(x, z), z);
        }
    }
}

static void add_boulder(bench *self, sheet_mesh *mesh, uint32_t rows)
{
    float x = bench_uniform(self, 3, HALL_SIDE - 3);
    float z = bench_uniform(self, 3, HALL_SIDE - 3);
    float width = bench_uniform(self, 0.4f, 2);
    float height = width * bench_uniform(self, 0.6f, 3);
    sp_vec3 grain = bench_direction(self);
    sp_vec3 center = sp_v3(x, ground_height(x, z) + height / 2, z);
    uint32_t columns = 2 * rows;
    sp_vec3 *position = add_sheet(mesh, rows, columns);
    for (uint32_t row = 0; row <= rows; row++) {
        for (uint32_t column = 0; column <= columns; column++) {
            float down = SP_PI * (float)row / (float)rows;
            float round = 2 * SP_PI * (float)(column % columns) / (float)columns;
            float ring = row % rows ? sinf(down) : 0;
            sp_vec3 out = sp_v3(ring * sinf(round), cosf(down), ring * cosf(round));
            float bumps = 1 + 0.12f * sinf(7 * sp_v3_dot(out, grain)) * sinf(5 * out.y + x);
            *position++ =
                sp_v3_add_scaled(center, sp_v3_mul(out, sp_v3(width, height, width)), bumps);
        }
    }
}

static void add_walls_and_roof(sheet_mesh *mesh)
{
    const float corners[5][2] = {{0, 0}, {HALL_SIDE, 0}, {HALL_SIDE, HALL_SIDE}, {0, HALL_SIDE}};
    sp_vec3 *walls = add_sheet(mesh, 1, 4);
    for (int i = 0; i < 10; i++)
        walls[i] = sp_v3(corners[i % 5][0], i < 5 ? HALL_HEIGHT : -2, corners[i % 5][1]);
    sp_vec3 *roof = add_sheet(mesh, 1, 1);
    for (int i = 0; i < 4; i++)
        roof[i] = sp_v3(i < 2 ? 0 : HALL_SIDE, HALL_HEIGHT, i % 2 ? HALL_SIDE : 0);
}

/* The mean of the faces round each vertex. Without normals, glTF would make every face flat. */
static const sp_vec3 *smooth_normals(const sheet_mesh *mesh)
{
    sp_vec3 *normals = SP_NEW(mesh->arena, sp_vec3, mesh->positions.count);
    const sp_vec3 *positions = mesh->positions.items;
    for (size_t i = 0; i < mesh->indices.count; i += 3) {
        const uint32_t *at = mesh->indices.items + i;
        sp_vec3 cross = sp_v3_cross(sp_v3_sub(positions[at[1]], positions[at[0]]),
                                    sp_v3_sub(positions[at[2]], positions[at[0]]));
        for (int corner = 0; corner < 3; corner++)
            normals[at[corner]] = sp_v3_add(normals[at[corner]], cross);
    }
    for (size_t i = 0; i < mesh->positions.count; i++)
        normals[i] = sp_v3_normalize(normals[i]);
    return normals;
}

static void write_glb(const sheet_mesh *mesh, FILE *stream)
{
    sp_box box = sp_box_empty();
    for (size_t i = 0; i < mesh->positions.count; i++)
        box = sp_box_add_point(box, mesh->positions.items[i]);
    size_t position_size = mesh->positions.count * sizeof(sp_vec3);
    size_t index_size = mesh->indices.count * sizeof(uint32_t);
    const char *json = sp_arena_format(
        mesh->arena,
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
        "\"nodes\":[{\"name\":\"Hall\",\"mesh\":0}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"NORMAL\":2},\"indices\":1}]"
        "}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":%zu,\"type\":\"VEC3\","
        "\"min\":[%.9g,%.9g,%.9g],\"max\":[%.9g,%.9g,%.9g]},"
        "{\"bufferView\":1,\"componentType\":5125,\"count\":%zu,\"type\":\"SCALAR\"},"
        "{\"bufferView\":2,\"componentType\":5126,\"count\":%zu,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":%zu},"
        "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu},"
        "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}],"
        "\"buffers\":[{\"byteLength\":%zu}]}   ",
        mesh->positions.count, box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z,
        mesh->indices.count, mesh->positions.count, position_size, position_size, index_size,
        position_size + index_size, position_size, 2 * position_size + index_size);
    uint32_t json_size = (uint32_t)strlen(json) / 4 * 4; /* the spaces pad it */
    uint32_t data_size = (uint32_t)(2 * position_size + index_size);
    const uint32_t head[5] = {0x46546C67, 2, 28 + json_size + data_size, json_size, 0x4E4F534A};
    const uint32_t data_head[2] = {data_size, 0x004E4942};
    fwrite(head, sizeof head, 1, stream);
    fwrite(json, json_size, 1, stream);
    fwrite(data_head, sizeof data_head, 1, stream);
    fwrite(mesh->positions.items, position_size, 1, stream);
    fwrite(mesh->indices.items, index_size, 1, stream);
    fwrite(smooth_normals(mesh), position_size, 1, stream);
}

const char *bench_generate(bench *self, uint32_t triangle_count)
{
    const char *path =
        sp_arena_format(&self->arena, "%s/hall_%u.glb", self->folder, triangle_count);
    sp_arena arena = {0};
    sheet_mesh mesh = {.arena = &arena};
    /* A boulder of n rows has 4 n (n - 1) triangles that have an area. */
    uint32_t rows = sp_max_u32(2, (uint32_t)(1 + sqrt(triangle_count / (8.0 * BOULDER_COUNT))));
    double left = triangle_count - 4.0 * rows * (rows - 1) * BOULDER_COUNT;
    self->random = 0;
    add_ground(&mesh, (uint32_t)ceil(sqrt(fmax(left, 2) / 2)));
    for (uint32_t i = 0; i < BOULDER_COUNT; i++)
        add_boulder(self, &mesh, rows);
    add_walls_and_roof(&mesh);

    sp_output output;
    const char *error = sp_os_output_open(&arena, path, &output);
    if (!error) {
        write_glb(&mesh, output.stream);
        error = sp_os_output_commit(&output);
    }
    if (error)
        bench_fail(self, "cannot write %s: %s", path, error);
    sp_arena_free(&arena);
    return path;
}
