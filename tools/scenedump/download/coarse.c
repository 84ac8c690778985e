/* Makes the geometry of a download's first previews into sections. Meshes, chunks
 * and instances keep their numbers and their bounds, but for a chunk that takes a parent's.
 * Vertices keep their order, so that the levels cost next to nothing when their turn comes: they
 * are runs of repeats. */
#include "tools/scenedump/download/coarse.h"

#include "runtime/core/base/vec.h"
#include "runtime/core/scene/billboard.h"

enum { STREAM_COUNT = SP_SECTION_LIGHT_VERTICES - SP_SECTION_POSITIONS + 1 };

typedef struct coarse_builder {
    sp_arena *arena;
    const sp_pack *pack;
    SP_LIST(uint8_t) streams[STREAM_COUNT];
    SP_LIST(sp_disk_corners) corners;
    SP_LIST(sp_disk_triangle) triangles;
    SP_LIST(sp_disk_cluster) clusters;
    SP_LIST(sp_disk_span) spans;
    uint32_t vertex_count;
} coarse_builder;

/* ---- Chunks ---- */

static uint32_t stream_kind(sp_geometry_set set, uint32_t stream)
{
    return stream + (set == SP_GEOMETRY_LOD ? (uint32_t)SP_SECTION_LOD_POSITIONS
                                            : (uint32_t)SP_SECTION_POSITIONS);
}

static void add_vertex(coarse_builder *self, sp_geometry_set set, uint32_t vertex)
{
    for (uint32_t stream = 0; stream < STREAM_COUNT; stream++) {
        uint32_t kind = SP_SECTION_POSITIONS + stream;
        if (self->pack->private_count[kind] == 0)
            continue;
        size_t stride = sp_section_stride(kind);
        const void *record = sp_pack_record(self->pack, stream_kind(set, stream), vertex, stride);
        uint8_t *added = SP_EXTEND(self->arena, self->streams[stream], stride);
        if (record)
            memcpy(added, record, stride);
        else if (kind == SP_SECTION_COLORS)
            memset(added, 0xFF, stride); /* missing colours are white */
    }
    self->vertex_count++;
}

/* Copies the vertices that the triangles use, and renumbers their corners. */
static void add_vertices(coarse_builder *self, sp_arena *scratch, sp_detail_triangles *level)
{
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    for (size_t i = 0; i < 3 * (size_t)level->count; i++) {
        low = sp_min_u32(low, level->items[i / 3].vertex[i % 3]);
        high = sp_max_u32(high, level->items[i / 3].vertex[i % 3]);
    }
    if (level->count == 0)
        return;
    uint32_t *numbers = SP_NEW(scratch, uint32_t, high - low + 1);
    for (size_t i = 0; i < 3 * (size_t)level->count; i++)
        numbers[level->items[i / 3].vertex[i % 3] - low] = 1;
    for (uint32_t vertex = low; vertex <= high; vertex++) {
        if (numbers[vertex - low] == 0)
            continue;
        numbers[vertex - low] = self->vertex_count;
        add_vertex(self, level->geometry, vertex);
    }
    for (size_t i = 0; i < 3 * (size_t)level->count; i++) {
        uint32_t *vertex = &level->items[i / 3].vertex[i % 3];
        *vertex = numbers[*vertex - low];
    }
}

static void add_triangle(coarse_builder *self, uint32_t chunk, bool is_first,
                         const sp_detail_triangle *triangle)
{
    uint32_t index = (uint32_t)self->corners.count;
    if (is_first || self->spans.items[self->spans.count - 1].traits != triangle->traits)
        *SP_PUSH(self->arena, self->spans) =
            (sp_disk_span){.first_triangle = index,
                           .first_cluster = (uint32_t)self->clusters.count,
                           .traits = triangle->traits};
    sp_disk_span *span = &self->spans.items[self->spans.count - 1];
    if (span->triangle_count++ % SP_DISK_MAX_CLUSTER_TRIANGLES == 0) {
        span->cluster_count++;
        *SP_PUSH(self->arena, self->clusters) =
            (sp_disk_cluster){.bounds = sp_box_pack(sp_box_empty()),
                              .cone_axis = {0, 1, 0},
                              .cone_sine = 1,
                              .first_triangle = index,
                              .traits = triangle->traits,
                              .chunk = chunk};
    }
    sp_disk_cluster *cluster = &self->clusters.items[self->clusters.count - 1];
    cluster->triangle_count++;
    sp_disk_corners *corners = SP_PUSH(self->arena, self->corners);
    const float *positions = (const float *)self->streams[0].items;
    for (int k = 0; k < 3; k++) {
        corners->vertex[k] = triangle->vertex[k];
        sp_vec3 point = sp_v3_load(positions + 3 * (size_t)triangle->vertex[k]);
        cluster->bounds = sp_box_pack(sp_box_add_point(sp_box_load(&cluster->bounds), point));
    }
    *SP_PUSH(self->arena, self->triangles) =
        (sp_disk_triangle){triangle->node, (uint32_t)self->clusters.count - 1};
}

static void add_chunk(coarse_builder *self, sp_arena *scratch, uint32_t index,
                      const sp_coarseness *how, sp_disk_chunk *chunk)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_detail_triangles triangles = sp_gather_coarse(self->pack, how, index, scratch);
    uint32_t chain = how->picks[index].chain;
    if (chain != index && chain != SP_NONE)
        chunk->bounds = SP_ARRAY(self->pack, LOD_CHAINS)[chain].bounds;
    chunk->first_span = (uint32_t)self->spans.count;
    chunk->first_cluster = (uint32_t)self->clusters.count;
    chunk->first_triangle = (uint32_t)self->corners.count;
    chunk->first_vertex = self->vertex_count;
    add_vertices(self, scratch, &triangles);
    for (uint32_t i = 0; i < triangles.count; i++)
        add_triangle(self, index, i == 0, &triangles.items[i]);
    chunk->span_count = (uint32_t)self->spans.count - chunk->first_span;
    chunk->cluster_count = (uint32_t)self->clusters.count - chunk->first_cluster;
    chunk->triangle_count = triangles.count;
    chunk->vertex_count = self->vertex_count - chunk->first_vertex;
    sp_arena_rewind(scratch, mark);
}

/* ---- Instances ---- */

/* The octree is a single node: a preview is shown for seconds, and has few items. */
static void put_instances(sp_build *build, const coarse_builder *self, const sp_disk_mesh *meshes,
                          sp_model *coarse)
{
    const sp_pack *pack = self->pack;
    uint32_t count = SP_COUNT(pack, INSTANCES);
    sp_disk_instance *instances =
        sp_arena_copy(self->arena, SP_ARRAY(pack, INSTANCES), count, sizeof *instances);
    SP_LIST(sp_disk_octree_entry) entries = {0};
    uint32_t item = 0;
    for (; item < meshes[0].cluster_count; item++) {
        const sp_disk_cluster *cluster = &self->clusters.items[item];
        *SP_PUSH(self->arena, entries) =
            (sp_disk_octree_entry){cluster->bounds, 0, item, 0, cluster->triangle_count};
    }
    for (uint32_t i = 1; i < count; i++) {
        const sp_disk_mesh *mesh = &meshes[instances[i].mesh];
        uint32_t flags =
            (mesh->chunk_count > 1 ? SP_DISK_ENTRY_MANY_ITEMS : 0) |
            (instances[i].flags & SP_DISK_INSTANCE_MOVABLE ? SP_DISK_ENTRY_MOVABLE : 0);
        sp_disk_box reach = sp_box_pack(sp_billboard_reach(pack, NULL, &instances[i]));
        if (instances[i].lod_level == 0 && mesh->triangle_count > 0)
            *SP_PUSH(self->arena, entries) =
                (sp_disk_octree_entry){reach, i, item, flags, mesh->triangle_count};
        instances[i].first_item = item;
        item += mesh->chunk_count;
    }

    sp_disk_octree_node *root = SP_NEW(self->arena, sp_disk_octree_node, 1);
    *root = (sp_disk_octree_node){.end = 1, .entry_count = (uint32_t)entries.count};
    sp_box bounds = sp_box_empty();
    for (const sp_disk_octree_entry *at = entries.items; at != entries.items + entries.count;
         at++) {
        bounds = sp_box_union(bounds, sp_box_load(&at->bounds));
        if (sp_instance_is_shown(&instances[at->instance]))
            root->triangle_count += at->triangle_count;
    }
    root->bounds = sp_box_pack(bounds);
    SP_PUT(build, coarse, INSTANCES, instances, count);
    SP_PUT(build, coarse, OCTREE, root, 1);
    SP_PUT(build, coarse, OCTREE_ENTRIES, entries.items, entries.count);
}

/* Blended triangles are drawn only through a sorted tree. Each mesh gets a single leaf, which
 * leaves them unsorted, over the very streams of level 0. */
static void put_sorted_trees(sp_build *build, const coarse_builder *self,
                             const sp_disk_mesh *meshes, sp_model *coarse)
{
    uint32_t mesh_count = SP_COUNT(self->pack, MESHES);
    sp_disk_sorted_tree *trees = SP_NEW(self->arena, sp_disk_sorted_tree, mesh_count);
    SP_LIST(sp_disk_sorted_node) nodes = {0};
    SP_LIST(sp_disk_sorted_run) runs = {0};
    for (uint32_t i = 0; i < mesh_count; i++) {
        uint32_t first_run = (uint32_t)runs.count;
        sp_box bounds = sp_box_empty();
        for (uint32_t k = 0; k < meshes[i].cluster_count; k++) {
            uint32_t index = meshes[i].first_cluster + k;
            const sp_disk_cluster *cluster = &self->clusters.items[index];
            if (!(SP_ARRAY(self->pack, TRAITS)[cluster->traits].flags & SP_DISK_TRAIT_BLENDED))
                continue;
            *SP_PUSH(self->arena, runs) =
                (sp_disk_sorted_run){cluster->first_triangle, cluster->triangle_count, index};
            bounds = sp_box_union(bounds, sp_box_load(&cluster->bounds));
        }
        if (runs.count == first_run)
            continue;
        trees[i] = (sp_disk_sorted_tree){(uint32_t)nodes.count, 1};
        *SP_PUSH(self->arena, nodes) =
            (sp_disk_sorted_node){.bounds = sp_box_pack(bounds),
                                  .child = {SP_DISK_NONE, SP_DISK_NONE},
                                  .first_run = first_run,
                                  .run_count = (uint32_t)runs.count - first_run};
    }
    if (runs.count == 0)
        return;
    SP_PUT(build, coarse, SORTED_TREES, trees, mesh_count);
    SP_PUT(build, coarse, SORTED_NODES, nodes.items, nodes.count);
    SP_PUT(build, coarse, SORTED_RUNS, runs.items, runs.count);
    for (uint32_t stream = 0; stream <= STREAM_COUNT; stream++) {
        const sp_model_section *same = sp_model_find(coarse, SP_SECTION_CORNERS + stream);
        if (same)
            sp_model_put(build, coarse, SP_SECTION_SORTED_CORNERS + stream, same->data,
                         (size_t)same->entry.count);
    }
}

/* Billboards turn by these. The objects that they name come with the real geometry. */
static void put_subtrees(sp_build *build, const sp_pack *pack, sp_model *coarse)
{
    uint32_t count = SP_COUNT(pack, SUBTREES);
    sp_disk_subtree *subtrees = SP_NEW(&build->arena, sp_disk_subtree, count);
    for (uint32_t i = 0; i < count; i++) {
        subtrees[i] = SP_ARRAY(pack, SUBTREES)[i];
        subtrees[i].object = SP_DISK_NONE;
    }
    SP_PUT(build, coarse, SUBTREES, subtrees, count);
}

size_t sp_put_coarse_geometry(sp_build *build, const sp_pack *pack, const sp_coarseness *how,
                              sp_model *coarse)
{
    sp_arena *arena = &build->arena;
    if (SP_COUNT(pack, INSTANCES) == 0)
        return 0;
    coarse_builder self = {.arena = arena, .pack = pack};
    sp_disk_chunk *chunks =
        sp_arena_copy(arena, SP_ARRAY(pack, CHUNKS), SP_COUNT(pack, CHUNKS), sizeof *chunks);
    sp_disk_mesh *meshes =
        sp_arena_copy(arena, SP_ARRAY(pack, MESHES), SP_COUNT(pack, MESHES), sizeof *meshes);
    for (sp_disk_mesh *mesh = meshes; mesh < meshes + SP_COUNT(pack, MESHES); mesh++) {
        mesh->first_cluster = (uint32_t)self.clusters.count;
        mesh->first_triangle = (uint32_t)self.corners.count;
        for (uint32_t i = mesh->first_chunk; i < mesh->first_chunk + mesh->chunk_count; i++)
            add_chunk(&self, &build->scratch, i, how, &chunks[i]);
        mesh->cluster_count = (uint32_t)self.clusters.count - mesh->first_cluster;
        mesh->triangle_count = (uint32_t)self.corners.count - mesh->first_triangle;
    }
    if (self.corners.count == 0)
        return 0;

    SP_PUT(build, coarse, MESHES, meshes, SP_COUNT(pack, MESHES));
    SP_PUT(build, coarse, CHUNKS, chunks, SP_COUNT(pack, CHUNKS));
    SP_PUT(build, coarse, SPANS, self.spans.items, self.spans.count);
    SP_PUT(build, coarse, CLUSTERS, self.clusters.items, self.clusters.count);
    SP_PUT(build, coarse, TRIANGLES, self.triangles.items, self.triangles.count);
    SP_PUT(build, coarse, CORNERS, self.corners.items, self.corners.count);
    for (uint32_t stream = 0; stream < STREAM_COUNT; stream++)
        sp_model_put(build, coarse, SP_SECTION_POSITIONS + stream, self.streams[stream].items,
                     self.streams[stream].count > 0 ? self.vertex_count : 0);
    put_instances(build, &self, meshes, coarse);
    put_sorted_trees(build, &self, meshes, coarse);
    put_subtrees(build, pack, coarse);
    return self.corners.count;
}
