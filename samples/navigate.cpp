/* Finding a way with Recast and Detour, and walking the character along it.
 *
 *     navigate level.spk FROM TO
 *
 * FROM and TO name nodes. The navigation mesh is built once, from what is solid and cannot move.
 * Each doorway gets polygons of its own, which a closed door takes out of the search. */
#include <scenepack.h>

#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

enum { DOORWAY_AREA = 1, PASSABLE = 1, MAX_PATH = 512, TICKS_A_SECOND = 60 };

static const float SEARCH_MARGIN = 20; /* metres around the two ends */
static const sp_character_options body = sp_character_defaults();

struct door {
    uint32_t node;
    sp_box doorway;
};

static void require(bool done, const char *what)
{
    if (done)
        return;
    std::fprintf(stderr, "navigate: %s\n", what);
    std::exit(1);
}

static sp_box grown(sp_box box, float by)
{
    return {{box.low.x - by, box.low.y - by, box.low.z - by},
            {box.high.x + by, box.high.y + by, box.high.z + by}};
}

/* ---- From a pack to a navigation mesh ---- */

/* Nine floats a triangle, in world space, terrain included. */
static std::vector<float> scenery_in(const sp_pack *pack, sp_box box)
{
    uint32_t count;
    sp_collect_triangles(pack, box, nullptr, nullptr, 0, &count);
    std::vector<sp_triangle> triangles(count);
    require(sp_collect_triangles(pack, box, nullptr, triangles.data(), count, &count) == SP_OK,
            "the pack is damaged");
    std::vector<float> corners;
    for (const sp_triangle &triangle : triangles) {
        sp_instance instance;
        if (sp_instance_get(pack, triangle.instance, &instance) == SP_OK &&
            (instance.flags & SP_INSTANCE_MOVABLE))
            continue;
        for (sp_vec3 corner : triangle.corners)
            corners.insert(corners.end(), {corner.x, corner.y, corner.z});
    }
    return corners;
}

static std::vector<door> doors_of(const sp_pack *pack)
{
    std::vector<door> doors;
    sp_node node;
    sp_pose pose;
    for (uint32_t i = 0; sp_node_get(pack, i, &node) == SP_OK; i++)
        if ((node.flags & SP_NODE_DOOR) && sp_state_get_pose(pack, nullptr, i, &pose) == SP_OK)
            doors.push_back({i, grown(pose.bounds, body.radius)});
    return doors;
}

/* Recast's usual steps, with the character's measures. */
static dtNavMesh *build_mesh(const sp_pack *pack, sp_box box, const std::vector<door> &doors)
{
    const int radius = 4; /* in cells */
    const float cell = body.radius / radius;
    const int height = static_cast<int>(std::ceil(body.height / cell));
    const int climb = static_cast<int>(body.step_height / cell);

    std::vector<float> corners = scenery_in(pack, box);
    const int count = static_cast<int>(corners.size() / 9);
    std::vector<int> indices(corners.size() / 3);
    std::iota(indices.begin(), indices.end(), 0);
    std::vector<unsigned char> areas(corners.size() / 9);
    rcContext context(false);
    rcMarkWalkableTriangles(&context, body.max_slope, corners.data(), 3 * count, indices.data(),
                            count, areas.data());

    rcHeightfield *solid = rcAllocHeightfield();
    rcCompactHeightfield *open = rcAllocCompactHeightfield();
    rcContourSet *contours = rcAllocContourSet();
    rcPolyMesh *polygons = rcAllocPolyMesh();
    int columns, rows;
    rcCalcGridSize(&box.low.x, &box.high.x, cell, &columns, &rows);
    require(
        rcCreateHeightfield(&context, *solid, columns, rows, &box.low.x, &box.high.x, cell, cell) &&
            rcRasterizeTriangles(&context, corners.data(), areas.data(), count, *solid, climb),
        "Recast cannot hold the level");
    rcFilterLowHangingWalkableObstacles(&context, climb, *solid);
    rcFilterLedgeSpans(&context, height, climb, *solid);
    rcFilterWalkableLowHeightSpans(&context, height, *solid);
    require(rcBuildCompactHeightfield(&context, height, climb, *solid, *open) &&
                rcErodeWalkableArea(&context, radius, *open),
            "Recast cannot hold the level");
    for (const door &one : doors)
        rcMarkBoxArea(&context, &one.doorway.low.x, &one.doorway.high.x, DOORWAY_AREA, *open);
    require(rcBuildDistanceField(&context, *open) && rcBuildRegions(&context, *open, 0, 8, 400) &&
                rcBuildContours(&context, *open, 1.3f, 128, *contours) &&
                rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons),
            "Recast cannot make polygons of the level");

    const std::vector<unsigned short> flags(static_cast<size_t>(polygons->npolys), PASSABLE);
    dtNavMeshCreateParams parts = {};
    parts.verts = polygons->verts;
    parts.vertCount = polygons->nverts;
    parts.polys = polygons->polys;
    parts.polyAreas = polygons->areas;
    parts.polyFlags = flags.data();
    parts.polyCount = polygons->npolys;
    parts.nvp = polygons->nvp;
    rcVcopy(parts.bmin, polygons->bmin);
    rcVcopy(parts.bmax, polygons->bmax);
    parts.walkableClimb = body.step_height;
    parts.cs = parts.ch = cell;
    unsigned char *data;
    int size;
    dtNavMesh *mesh = dtAllocNavMesh();
    require(dtCreateNavMeshData(&parts, &data, &size) &&
                dtStatusSucceed(mesh->init(data, size, DT_TILE_FREE_DATA)),
            "there is nowhere to walk");
    rcFreeHeightField(solid);
    rcFreeCompactHeightfield(open);
    rcFreeContourSet(contours);
    rcFreePolyMesh(polygons);
    return mesh;
}

/* ---- Doors and paths ---- */

/* Tells the navigation mesh and the state alike. An open door is simply gone. */
static void set_door(const sp_pack *pack, sp_state *state, dtNavMesh *mesh, door which, bool open)
{
    const dtNavMesh &built = *mesh;
    const dtMeshTile *tile = built.getTile(0);
    for (int i = 0; i < tile->header->polyCount; i++) {
        const dtPoly &polygon = tile->polys[i];
        const float *corner = &tile->verts[3 * static_cast<size_t>(polygon.verts[0])];
        const sp_box around = grown(which.doorway, body.radius);
        if (polygon.getArea() == DOORWAY_AREA && corner[0] >= around.low.x &&
            corner[0] <= around.high.x && corner[1] >= around.low.y && corner[1] <= around.high.y &&
            corner[2] >= around.low.z && corner[2] <= around.high.z)
            mesh->setPolyFlags(mesh->getPolyRefBase(tile) | static_cast<dtPolyRef>(i),
                               open ? PASSABLE : 0);
    }
    sp_state_set_door(pack, state, which.node, open);
    sp_state_set_enabled(pack, state, which.node, !open);
    sp_state_update(pack, state);
}

/* The corners of the way, or none if there is no way. */
static std::vector<sp_vec3> find_path(const dtNavMesh *mesh, sp_vec3 from, sp_vec3 to)
{
    dtNavMeshQuery query;
    dtQueryFilter filter; /* it takes any polygon that has a flag */
    const float reach[3] = {1, 1, 1};
    dtPolyRef first = 0, last = 0, polygons[MAX_PATH];
    sp_vec3 start = from, end = to;
    int count = 0;
    query.init(mesh, 4096);
    query.findNearestPoly(&from.x, reach, &filter, &first, &start.x);
    query.findNearestPoly(&to.x, reach, &filter, &last, &end.x);
    query.findPath(first, last, &start.x, &end.x, &filter, polygons, &count, MAX_PATH);
    if (count == 0 || polygons[count - 1] != last)
        return {};
    std::vector<sp_vec3> corners(MAX_PATH);
    query.findStraightPath(&start.x, &end.x, polygons, count, &corners[0].x, nullptr, nullptr,
                           &count, MAX_PATH);
    corners.resize(static_cast<size_t>(count));
    return corners;
}

static void walk(const sp_pack *pack, const sp_state *state, const std::vector<sp_vec3> &path)
{
    const float speed = 3, tick = 1.0f / TICKS_A_SECOND;
    sp_query_options solid = sp_query_defaults();
    solid.state = state;
    sp_character_options options = body;
    options.query = &solid;
    sp_character walker = {};
    walker.position = path[0];
    int ticks = 0;
    for (size_t next = 1; next < path.size(); ticks++) {
        float x = path[next].x - walker.position.x;
        float z = path[next].z - walker.position.z;
        float distance = std::hypot(x, z);
        float rate = std::fmin(speed / distance, 1 / tick);
        require(sp_character_tick(pack, &walker, {x * rate, 0, z * rate}, tick, &options,
                                  nullptr) == SP_OK &&
                    ticks < 300 * TICKS_A_SECOND,
                "the character cannot follow the path");
        next += distance <= speed * tick;
    }
    std::printf("arrived at (%.1f, %.1f, %.1f) after %.0f s\n", walker.position.x,
                walker.position.y, walker.position.z, static_cast<float>(ticks) * tick);
}

static sp_vec3 place_of(const sp_pack *pack, const char *name)
{
    sp_node node;
    require(sp_node_get(pack, sp_node_find(pack, name, 0), &node) == SP_OK, "no such node");
    return sp_transform_apply(&node.world, {0, 0, 0});
}

int main(int argc, char **argv)
{
    sp_pack pack;
    require(argc == 4 && sp_pack_map(&pack, argv[1]) == SP_OK, "usage: navigate PACK FROM TO");
    std::vector<uint64_t> memory(sp_state_size(&pack) / sizeof(uint64_t) + 1);
    sp_state *state;
    sp_state_init(&pack, memory.data(), sp_state_size(&pack), &state);

    const sp_vec3 from = place_of(&pack, argv[2]), to = place_of(&pack, argv[3]);
    const sp_box ends = {
        {std::fmin(from.x, to.x), std::fmin(from.y, to.y), std::fmin(from.z, to.z)},
        {std::fmax(from.x, to.x), std::fmax(from.y, to.y), std::fmax(from.z, to.z)}};
    const std::vector<door> doors = doors_of(&pack);
    dtNavMesh *mesh = build_mesh(&pack, grown(ends, SEARCH_MARGIN), doors);
    for (bool open : {false, true}) {
        for (const door &one : doors)
            set_door(&pack, state, mesh, one, open);
        std::printf("doors %s: ", open ? "open" : "closed");
        const std::vector<sp_vec3> path = find_path(mesh, from, to);
        if (path.empty())
            std::printf("there is no way\n");
        else
            walk(&pack, state, path);
    }
    dtFreeNavMesh(mesh);
    sp_pack_unmap(&pack);
    return 0;
}
