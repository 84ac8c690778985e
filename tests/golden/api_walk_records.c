/* The accessors: each record of the pack, and each array that one points to. */
#include "tests/golden/api_walk.h"

static void visit_section(api_walk *t, uint32_t index)
{
    sp_section section;
    if (DID(t, sp_section_get, t->pack, index, &section))
        EXACT(t, "section", section.kind, (double)section.count, section.stride,
              api_walk_bytes(t, section.data, (size_t)section.count * section.stride));
}

static void visit_geometry(api_walk *t, uint32_t set)
{
    sp_geometry g;
    if (!DID(t, sp_geometry_get, t->pack, (sp_geometry_set)set, &g))
        return;
    size_t count = g.vertex_count;
    EXACT(t, "geometry", g.triangle_count, g.vertex_count,
          api_walk_bytes(t, g.indices, (size_t)g.triangle_count * 3 * sizeof *g.indices),
          api_walk_bytes(t, g.positions, count * 3 * sizeof *g.positions),
          api_walk_bytes(t, g.normals, count * 4 * sizeof *g.normals),
          api_walk_bytes(t, g.tangents, count * 4 * sizeof *g.tangents),
          api_walk_bytes(t, g.uvs[0], count * 2 * sizeof *g.uvs[0]),
          api_walk_bytes(t, g.uvs[1], count * 2 * sizeof *g.uvs[1]),
          api_walk_bytes(t, g.colors, count * 4 * sizeof *g.colors),
          api_walk_bytes(t, g.light, count * sizeof *g.light));
}

static void visit_instance(api_walk *t, uint32_t index)
{
    sp_instance instance;
    if (DID(t, sp_instance_get, t->pack, index, &instance))
        EXACT(t, "instance", instance.mesh, instance.node, instance.flags, instance.lod_level,
              ROWS(instance.transform), BOX(instance.bounds));
}

static void visit_mesh(api_walk *t, uint32_t index)
{
    sp_mesh mesh;
    if (DID(t, sp_mesh_get, t->pack, index, &mesh))
        EXACT(t, "mesh", mesh.first_chunk, mesh.chunk_count, mesh.first_triangle,
              mesh.triangle_count, mesh.traits, BOX(mesh.bounds));
}

static void visit_chunk(api_walk *t, uint32_t index)
{
    sp_chunk chunk;
    if (DID(t, sp_chunk_get, t->pack, index, &chunk))
        EXACT(t, "chunk", chunk.first_span, chunk.span_count, chunk.first_triangle,
              chunk.triangle_count, chunk.first_vertex, chunk.vertex_count, BOX(chunk.bounds));
}

static void visit_span(api_walk *t, uint32_t index)
{
    sp_span span;
    if (DID(t, sp_span_get, t->pack, index, &span))
        EXACT(t, "span", span.first_cluster, span.cluster_count, span.first_triangle,
              span.triangle_count, span.traits.material, span.traits.flags, span.traits.layers,
              api_walk_text(span.traits.surface));
}

static void visit_cluster(api_walk *t, uint32_t index)
{
    sp_cluster cluster;
    if (DID(t, sp_cluster_get, t->pack, index, &cluster))
        EXACT(t, "cluster", cluster.first_triangle, cluster.triangle_count, XYZ(cluster.cone_axis),
              cluster.cone_sine, BOX(cluster.bounds));
}

static void visit_material(api_walk *t, uint32_t index)
{
    sp_material m;
    if (!DID(t, sp_material_get, t->pack, index, &m))
        return;
    EXACT(t, "material", api_walk_text(m.name), RGB(m.color), m.color[3], RGB(m.emission), m.alpha,
          m.alpha_cutoff, m.metallic, m.roughness, m.normal_scale, m.occlusion_strength, m.flags);
    for (const sp_map *map = m.maps; map < m.maps + SP_MAP_COUNT; map++)
        if (map->texture != SP_NONE)
            EXACT(t, "map", map->texture, map->uv_set, map->wrap[0], map->wrap[1], map->nearest,
                  RGB(map->transform[0]), RGB(map->transform[1]));
}

static void visit_texture(api_walk *t, uint32_t index)
{
    sp_texture texture;
    if (!DID(t, sp_texture_get, t->pack, index, &texture))
        return;
    EXACT(t, "texture", api_walk_text(texture.name), texture.format, texture.flags, texture.width,
          texture.height, texture.mip_count);
    for (uint32_t i = 0; i < texture.mip_count; i++) {
        sp_mip mip = texture.mips[i];
        EXACT(t, "mip", mip.width, mip.height, (double)mip.size,
              api_walk_bytes(t, mip.data, mip.size));
    }
}

static void visit_node(api_walk *t, uint32_t index)
{
    sp_node node;
    if (!DID(t, sp_node_get, t->pack, index, &node))
        return;
    EXACT(t, "node", api_walk_text(node.name), sp_node_find(t->pack, node.name, 0),
          sp_node_find(t->pack, node.name, index + 1), node.kind, node.flags, node.parent,
          node.first_child, node.next_sibling, node.instance, ROWS(node.local), ROWS(node.world));
    for (uint32_t i = 0; i < api_walk_min(node.property_count, API_WALK_MAX_RECORDS); i++) {
        sp_property listed, found;
        if (DID(t, sp_property_get, t->pack, index, i, &listed) &&
            DID(t, sp_property_find, t->pack, index, listed.name, &found))
            EXACT(t, "property", api_walk_text(found.name), found.type, found.number,
                  api_walk_text(found.text));
    }
}

static void visit_light(api_walk *t, uint32_t index)
{
    sp_light light;
    if (!DID(t, sp_light_get, t->pack, index, &light))
        return;
    EXACT(t, "light", api_walk_text(light.name), light.node, light.type, light.bake,
          XYZ(light.position), XYZ(light.direction), XYZ(light.right), RGB(light.color),
          light.intensity, light.inner, light.outer, light.radius, light.size[0], light.size[1]);
    sp_incident incident = sp_light_incident(&light, api_walk_point(t));
    CLOSE(t, "incident", XYZ(incident.direction), incident.distance, RGB(incident.irradiance));
}

static void visit_camera(api_walk *t, uint32_t index)
{
    sp_camera camera;
    if (DID(t, sp_camera_get, t->pack, index, &camera))
        EXACT(t, "camera", api_walk_text(camera.name), camera.node, XYZ(camera.position),
              XYZ(camera.direction), XYZ(camera.up), camera.fov, camera.height, camera.aspect,
              camera.near_distance, camera.far_distance);
}

/* The index after the last is asked for too. */
static void visit_each(api_walk *t, uint32_t count, void (*visit)(api_walk *, uint32_t))
{
    for (uint32_t i = 0; i < api_walk_min(count, API_WALK_MAX_RECORDS); i++)
        visit(t, i);
    visit(t, count);
}

static void open_what_is_no_pack(api_walk *t)
{
    static const uint64_t zeros[16] = {0};
    sp_pack pack;
    DID(t, sp_pack_open, &pack, zeros, sizeof zeros);
}

void api_walk_records(api_walk *t)
{
    open_what_is_no_pack(t);
    const sp_pack_info *info = &t->info;
    EXACT(t, "pack", RGB(info->origin), (double)info->size, info->version, info->section_count,
          info->triangle_count, BOX(info->bounds));
    EXACT(t, "texts", *sp_version() != '\0', *sp_status_text(SP_ERR_CORRUPT) != '\0');
    visit_each(t, info->section_count, visit_section);
    visit_each(t, SP_GEOMETRY_SORTED + 1, visit_geometry);
    visit_each(t, info->instance_count, visit_instance);
    visit_each(t, info->mesh_count, visit_mesh);
    visit_each(t, info->chunk_count, visit_chunk);
    visit_each(t, info->span_count, visit_span);
    visit_each(t, info->cluster_count, visit_cluster);
    visit_each(t, info->material_count, visit_material);
    visit_each(t, info->texture_count, visit_texture);
    visit_each(t, info->node_count, visit_node);
    visit_each(t, info->light_count, visit_light);
    visit_each(t, info->camera_count, visit_camera);
}
