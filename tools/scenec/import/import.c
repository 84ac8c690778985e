/* Appends an input's scene to the source, sharing what earlier inputs brought. */
#include "tools/scenec/import/import.h"

#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/worker.h"

#include <string.h>

static bool same_array(const void *a, const void *b, size_t size)
{
    return size == 0 || a == b || (a && b && memcmp(a, b, size) == 0);
}

static bool same_file(sp_bytes a, sp_bytes b)
{
    return a.size == b.size && same_array(a.data, b.data, a.size);
}

static bool same_texture(const void *first, const void *second)
{
    const sp_source_texture *a = first;
    const sp_source_texture *b = second;
    return a->use == b->use && strcmp(a->name, b->name) == 0 && same_file(a->file, b->file) &&
           same_file(a->alpha_file, b->alpha_file);
}

static bool same_material(const void *first, const void *second)
{
    const sp_source_material *a = first;
    const sp_source_material *b = second;
    bool same = strcmp(a->name, b->name) == 0 && a->property_count == b->property_count &&
                same_array(&a->record, &b->record, sizeof a->record);
    for (uint32_t i = 0; same && i < a->property_count; i++) {
        const sp_source_property *p = &a->properties[i];
        const sp_source_property *q = &b->properties[i];
        same = p->type == q->type && p->number == q->number && strcmp(p->name, q->name) == 0 &&
               strcmp(p->text, q->text) == 0;
    }
    return same;
}

static bool same_mesh(const void *first, const void *second)
{
    const sp_source_mesh *a = first;
    const sp_source_mesh *b = second;
    size_t size = a->vertex_count * sizeof(float);
    return a->material == b->material && a->vertex_count == b->vertex_count &&
           a->triangle_count == b->triangle_count &&
           same_array(a->positions, b->positions, 3 * size) &&
           same_array(a->indices, b->indices, 3 * sizeof(uint32_t) * a->triangle_count) &&
           same_array(a->normals, b->normals, 3 * size) &&
           same_array(a->tangents, b->tangents, 4 * size) &&
           same_array(a->uvs[0], b->uvs[0], 2 * size) &&
           same_array(a->uvs[1], b->uvs[1], 2 * size) && same_array(a->colors, b->colors, 4 * size);
}

/* The items that earlier inputs left in one of the source's lists. */
typedef struct earlier {
    size_t count;
    size_t size; /* of an item */
    bool (*same)(const void *, const void *);
    size_t next; /* after the last match, which is where a repeated file's next item is */
} earlier;

static uint32_t find_earlier(earlier *search, const void *items, const void *item)
{
    for (size_t i = 0; i < search->count; i++) {
        size_t at = (search->next + i) % search->count;
        if (search->same((const char *)items + at * search->size, item)) {
            search->next = at + 1;
            return (uint32_t)at;
        }
    }
    return SP_NONE;
}

/* Sets `index` to the place of `item` in `list`, adding it unless it is there. */
#define SHARE(arena, list, search, item, index)                                                    \
    do {                                                                                           \
        (index) = find_earlier(search, (list).items, &(item));                                     \
        if ((index) == SP_NONE) {                                                                  \
            (index) = (uint32_t)(list).count;                                                      \
            *SP_PUSH(arena, list) = (item);                                                        \
        }                                                                                          \
    } while (0)

/* Adds the textures, materials and meshes, and returns the index that each mesh now has. */
static uint32_t *append_meshes(sp_build *build, sp_source *scene, bool repeated, sp_source *source)
{
    uint32_t *textures = SP_NEW(&build->scratch, uint32_t, scene->textures.count);
    earlier search = {source->textures.count, sizeof(sp_source_texture), same_texture, 0};
    for (size_t i = 0; i < scene->textures.count; i++)
        SHARE(&build->arena, source->textures, &search, scene->textures.items[i], textures[i]);

    uint32_t *materials = SP_NEW(&build->scratch, uint32_t, scene->materials.count);
    search = (earlier){source->materials.count, sizeof(sp_source_material), same_material, 0};
    for (size_t i = 0; i < scene->materials.count; i++) {
        sp_disk_map *maps = scene->materials.items[i].record.maps;
        for (uint32_t map = 0; map < SP_DISK_MAP_COUNT; map++)
            if (maps[map].texture != SP_NONE)
                maps[map].texture = textures[maps[map].texture];
        SHARE(&build->arena, source->materials, &search, scene->materials.items[i], materials[i]);
    }

    uint32_t *meshes = SP_NEW(&build->scratch, uint32_t, scene->meshes.count);
    search = (earlier){repeated ? source->meshes.count : 0, sizeof(sp_source_mesh), same_mesh, 0};
    for (size_t i = 0; i < scene->meshes.count; i++) {
        scene->meshes.items[i].material = materials[scene->meshes.items[i].material];
        SHARE(&build->arena, source->meshes, &search, scene->meshes.items[i], meshes[i]);
    }
    return meshes;
}

static void append_nodes(sp_arena *arena, const sp_input_settings *input, sp_source *scene,
                         const uint32_t *meshes, sp_source *source)
{
    sp_matrix place = sp_matrix_from_pose(input->position, input->rotation, input->scale);
    uint32_t holder = input->name ? (uint32_t)source->nodes.count : SP_NONE;
    if (input->name)
        *SP_PUSH(arena, source->nodes) =
            (sp_source_node){.name = input->name, .parent = SP_NONE, .local = place};
    else
        sp_transform_roots(scene, &place);

    uint32_t first = (uint32_t)source->nodes.count;
    for (size_t i = 0; i < scene->nodes.count; i++) {
        sp_source_node node = scene->nodes.items[i];
        node.parent = node.parent == SP_NONE ? holder : first + node.parent;
        for (uint32_t part = 0; part < node.part_count; part++)
            node.parts[part].mesh = meshes[node.parts[part].mesh];
        *SP_PUSH(arena, source->nodes) = node;
    }
    for (size_t i = 0; i < scene->lights.count; i++) {
        scene->lights.items[i].record.node += first;
        *SP_PUSH(arena, source->lights) = scene->lights.items[i];
    }
    for (size_t i = 0; i < scene->cameras.count; i++) {
        scene->cameras.items[i].record.node += first;
        *SP_PUSH(arena, source->cameras) = scene->cameras.items[i];
    }
}

void sp_import_append(sp_build *build, const sp_input_settings *input, sp_source *scene,
                      bool repeated, sp_source *source)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    const uint32_t *meshes = append_meshes(build, scene, repeated, source);
    append_nodes(&build->arena, input, scene, meshes, source);
    sp_arena_rewind(&build->scratch, mark);
}

sp_result sp_import(sp_build *build, sp_process *worker, const sp_input_settings *input,
                    const sp_import_settings *settings, sp_source *source)
{
    const sp_input_file *known = sp_find_input(build, input->path);
    bool repeated = known && known->state == SP_INPUT_READ;
    const char *outer_file = build->file;
    sp_source scene = {0};
    build->file = input->path;
    sp_result result = sp_import_in_worker(build, worker, input, settings, &scene);
    build->file = outer_file;
    sp_record_input(build, input->path); /* a worker that died has not listed it */
    SP_TRY(result);
    sp_import_append(build, input, &scene, repeated, source);
    return SP_DONE;
}
