/* Makes a district's stand-in from its children, which are tiles or finer stand-ins: hierarchical
 * levels of detail (Erikson, Manocha and Baxter 2001, "HLODs for Faster Display of Large Static and
 * Dynamic Environments").
 *
 * It is an ordinary pack with no BVH. Its colour texture is laid out as its lightmap is. */
#include "tools/scenec/pipeline/tiles/stand_in.h"

#include "scenepack/material.h"
#include "tools/common/base/serialise.h"
#include "tools/common/model/block_decode.h"
#include "tools/lodgen/collapse_log.h"
#include "tools/scenec/pipeline/tiles/surroundings.h"
#include "tools/scenec/pipeline/tiles/terrain.h"

/* A district is this many of its finest details, and of its texels, wide. */
#define DETAILS_ACROSS 256

/* Keeps the lightmap on one page, whatever is under it. */
#define MAX_COVERED_TEXELS 1e6f

/* In details: how far simplifying may have moved a surface. */
#define SEARCH_REACH 1.25f

/* Below the lightmap's rows the texture has a block of white, for what is coloured by vertex. */
#define WHITE_ROWS 8u

/* ---- The originals ---- */

static sp_result open_tile(sp_stand_in_job *job, const sp_tiling_tile *tile, sp_original *original)
{
    const sp_tiling *world = job->world;
    sp_arena *arena = &job->build->arena;
    sp_excerpt excerpt = sp_excerpt_of_tile(world, arena, tile);
    sp_model model;
    SP_TRY(sp_excerpt_weld(&excerpt, job->build, &original->welded, &model));
    original->pack = sp_tile_file_open(&tile->file);
    original->surfaces = sp_surfaces_make(job->build, arena, &original->pack, NULL);
    for (uint32_t i = 0; i < excerpt.source.materials.count; i++) {
        const sp_disk_map *maps = excerpt.source.materials.items[i].record.maps;
        const uint32_t shown[2] = {maps[SP_DISK_MAP_COLOR].texture,
                                   maps[SP_DISK_MAP_EMISSION].texture};
        for (int k = 0; k < 2; k++) {
            sp_image *image = shown[k] == SP_NONE ? NULL : &original->surfaces.images[shown[k]];
            if (image && i == excerpt.terrain_material)
                *image = world->terrain.image;
            if (image && !image->pixels)
                (void)sp_image_decode_texture(arena, &excerpt.source.textures.items[shown[k]],
                                              image);
        }
    }
    const sp_welded *welded = &original->welded;
    if (welded->terrain_node != SP_NONE &&
        (welded->traits[welded->terrain_traits].flags & SP_TRAIT_DRAW))
        original->terrain =
            sp_tiling_terrain_mesh(world, arena, &tile->terrain, job->district->origin);
    return SP_DONE;
}

static sp_result open_stand_in(sp_stand_in_job *job, const sp_district *child,
                               sp_original *original)
{
    sp_build *build = job->build;
    sp_pack_clear(&original->pack);
    if (child->file.bytes.size == 0) {
        original->bounds = sp_box_empty();
        return SP_DONE;
    }
    sp_model model = sp_tile_file_model(build, &child->file);
    sp_settings quick = *job->world->settings;
    quick.trees.spatial_splits = false;
    SP_TRY(sp_stage_run_plainly(&sp_stage_bvh,
                                (sp_stage_call){build, &quick, NULL, NULL, &model, NULL}));
    sp_model_view(&model, &original->pack);
    original->surfaces = sp_surfaces_make(build, &build->arena, &original->pack, NULL);
    sp_texture texture;
    (void)sp_texture_get(&original->pack, 0, &texture);
    sp_image *image = original->surfaces.images;
    *image = (sp_image){texture.width, texture.height, (uint8_t *)texture.mips[0].data};
    if (texture.format != SP_TEXTURE_RGBA8) {
        image->pixels = SP_NEW(&build->arena, uint8_t, 4 * (size_t)image->width * image->height);
        sp_decode_blocks(texture.format == SP_TEXTURE_BC3 ? SP_BLOCK_BC3 : SP_BLOCK_BC1_OPAQUE,
                         texture.mips[0].data, image->width, image->height, image->pixels);
    }
    return SP_DONE;
}

static sp_result open_originals(sp_stand_in_job *job)
{
    const sp_district *district = job->district;
    for (uint32_t i = 0; i < district->child_count; i++) {
        const sp_district *child = &district->children[i];
        sp_original *original = &job->originals[i];
        original->bounds = sp_dbox_about(&child->bounds, district->origin, 0);
        original->shift = sp_origin_shift(district->origin, child->origin);
        SP_TRY(child->level == 0
                   ? open_tile(job, &job->world->tiles.items[child->first_tile], original)
                   : open_stand_in(job, child, original));
    }
    return SP_DONE;
}

/* ---- The pack ---- */

static sp_excerpt make_scene(const sp_stand_in_job *job, const sp_stand_in_mesh *mesh)
{
    sp_arena *arena = &job->build->arena;
    sp_excerpt scene = sp_excerpt_begin(job->world, arena, job->district->origin);
    *SP_PUSH(arena, scene.source.textures) =
        (sp_source_texture){.name = "Stand-in", .embedded = true};
    for (uint32_t kind = 0; kind < SP_STAND_IN_KINDS; kind++) {
        sp_source_mesh part = mesh->parts[kind];
        bool two_sided = kind & SP_STAND_IN_TWO_SIDED;
        if (part.triangle_count == 0)
            continue;
        part.material = (uint32_t)scene.source.materials.count;
        sp_source_material *material = SP_PUSH(arena, scene.source.materials);
        *material = sp_source_default_material("Stand-in");
        material->record.flags = two_sided ? SP_DISK_MATERIAL_TWO_SIDED : 0;
        if (kind & SP_STAND_IN_CUT_OUT)
            material->record.alpha = SP_DISK_ALPHA_MASK;
        sp_disk_map *map = &material->record.maps[SP_DISK_MAP_COLOR];
        map->texture = 0;
        map->wrap[0] = map->wrap[1] = SP_DISK_WRAP_CLAMP;
        sp_excerpt_add_mesh(&scene, &part,
                            SP_TRAIT_DRAW | SP_TRAIT_LIGHTMAP | SP_TRAIT_SHADOW |
                                (two_sided ? SP_TRAIT_TWO_SIDED : 0));
    }
    sp_excerpt_add_suns(&scene);
    return scene;
}

static sp_image make_texture(sp_arena *arena, const sp_disk_light_atlas *atlas,
                             const sp_stand_in_paint *paint)
{
    sp_image image = {.width = (atlas->width + 3) / 4 * 4,
                      .height = (atlas->height + 3) / 4 * 4 + WHITE_ROWS};
    size_t count = (size_t)image.width * image.height;
    image.pixels = memset(SP_NEW(arena, uint32_t, count), 0xFF, 4 * count);
    for (size_t i = 0; i < count - (size_t)image.width * WHITE_ROWS; i++) {
        uint32_t x = sp_min_u32((uint32_t)(i % image.width), atlas->width - 1);
        uint32_t y = sp_min_u32((uint32_t)(i / image.width), atlas->height - 1);
        size_t texel = (size_t)y * atlas->width + x;
        image.pixels[4 * i + 3] = paint->holes[texel] ? 0 : 255;
        for (int k = 0; k < 3; k++)
            image.pixels[4 * i + (size_t)k] =
                (uint8_t)(255 * sp_linear_to_srgb(sp_v3_axis(paint->albedos[texel], k)) + 0.5f);
    }
    return image;
}

/* Details that are lit by vertex have no place in the texture, and are coloured by vertex too. */
static void put_colors(sp_build *build, const sp_pack *pack, const sp_image *image,
                       const sp_stand_in_paint *paint, sp_model *model)
{
    uint32_t count = SP_COUNT(pack, POSITIONS);
    sp_disk_uv *uvs = SP_NEW(&build->arena, sp_disk_uv, count);
    sp_disk_color *colors =
        memset(SP_NEW(&build->arena, sp_disk_color, count), 0xFF, count * sizeof *colors);
    bool any_by_vertex = false;
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_light_vertex *light = &SP_ARRAY(pack, LIGHT_VERTICES)[i];
        uvs[i] = (sp_disk_uv){
            {light->texel[0] / (float)image->width, light->texel[1] / (float)image->height}};
        if (light->mode != SP_DISK_LIT_BY_VERTEX)
            continue;
        any_by_vertex = true;
        uvs[i] = (sp_disk_uv){{0.5f, 1}};
        size_t texel =
            (size_t)light->texel[1] * SP_ARRAY(pack, LIGHT_ATLAS)->width + (size_t)light->texel[0];
        for (int k = 0; k < 3; k++)
            colors[i].rgba[k] = (uint16_t)(UINT16_MAX * sp_v3_axis(paint->albedos[texel], k));
        colors[i].rgba[3] = paint->holes[texel] ? 0 : UINT16_MAX;
    }
    SP_PUT(build, model, UVS0, uvs, count);
    SP_PUT(build, model, COLORS, colors, any_by_vertex ? count : 0);
}

static sp_result compile(sp_stand_in_job *job, const sp_stand_in_mesh *mesh, float detail,
                         sp_model *model)
{
    sp_build *build = job->build;
    sp_settings settings = *job->world->settings;
    settings.light.enabled = true; /* the texture needs the layout even if there is no light */
    settings.light.texels_per_metre = 1 / job->district->texel_size;
    settings.textures = (sp_texture_settings){.storage = SP_STORE_COMPRESSED};
    sp_excerpt scene = make_scene(job, mesh);
    sp_welded welded;
    sp_stage_call call = {build, &settings, &scene.source, &welded, model, NULL};
    SP_TRY(sp_excerpt_weld(&scene, build, &welded, model));
    sp_drop_sky(build, model);
    SP_TRY(sp_stage_run_plainly(&sp_stage_unwrap, call));
    SP_TRY(sp_stage_run_plainly(&sp_stage_cluster, call));

    sp_pack pack;
    sp_model_view(model, &pack);
    const sp_disk_light_atlas *atlas = SP_AT(&pack, LIGHT_ATLAS, 0);
    if (!atlas) {
        *model = (sp_model){0};
        return SP_DONE;
    }
    sp_stand_in_paint paint = sp_stand_in_light(job, &pack, SEARCH_REACH * detail, model);
    sp_image image = make_texture(&build->arena, atlas, &paint);
    scene.source.textures.items[0].file = sp_image_encode_tga(&build->arena, &image);
    put_colors(build, &pack, &image, &paint, model);
    if (!job->world->settings->light.enabled) {
        SP_PUT(build, model, LIGHT_ATLAS, NULL, 0);
        SP_PUT(build, model, LIGHT_REGIONS, NULL, 0);
        SP_PUT(build, model, LIGHT_VERTICES, NULL, 0);
    }
    SP_TRY(sp_stage_run_plainly(&sp_stage_textures, call));
    SP_TRY(sp_stage_run_plainly(&sp_stage_trees, call));
    return sp_stage_run_plainly(&sp_stage_light_groups, call);
}

/* Its texels are twice as wide as its finest child's, but no finer than its details need. */
static sp_result make(sp_stand_in_job *job, sp_bytes *bytes)
{
    sp_district *district = job->district;
    float finest = INFINITY;
    float detail = (float)ldexp(job->world->side, (int)district->level) / DETAILS_ACROSS;
    for (uint32_t i = 0; i < district->child_count; i++) {
        const sp_district *child = &district->children[i];
        finest = child->texel_size > 0 ? sp_min(finest, child->texel_size) : finest;
        district->error = sp_max(district->error, child->error);
    }
    district->texel_size = sp_max(detail, finest < INFINITY ? 2 * finest : 0);
    detail = sp_max(sp_max(detail, district->texel_size / 2), district->error / SP_VISIBLE_SHARE);

    sp_stand_in_mesh mesh;
    SP_TRY(open_originals(job));
    SP_TRY(sp_stand_in_simplify(job, &detail, &mesh));
    district->error = SP_VISIBLE_SHARE * detail;
    district->texel_size = sp_max(district->texel_size, sqrtf(mesh.area / MAX_COVERED_TEXELS));
    sp_model model = {0};
    if (mesh.area > 0)
        SP_TRY(compile(job, &mesh, detail, &model));
    if (model.sections.count > 0)
        *bytes = sp_model_encode(&model, &job->build->arena);
    return SP_DONE;
}

/* ---- Through the cache ---- */

static sp_key key_of(const sp_stand_in_job *job)
{
    const sp_district *district = job->district;
    sp_key key = job->world->common_key;
    sp_key_add_number(&key, district->level);
    sp_key_add(&key, district->origin, sizeof district->origin);
    sp_key_add(&key, &district->bounds, sizeof district->bounds);
    for (const sp_district *child = district->children;
         child < district->children + district->child_count; child++) {
        sp_key_add(&key, &child->file.hash, sizeof child->file.hash);
        sp_key_add(&key, (const float[2]){child->error, child->texel_size}, 2 * sizeof(float));
    }
    for (size_t i = 0; i < job->outside.count; i++)
        sp_key_add(&key, &job->world->tiles.items[job->outside.items[i]].file.hash, sizeof(sp_key));
    return key;
}

sp_result sp_stand_in_make(const sp_tiling *world, sp_build *build, sp_district *district,
                           bool *was_cached)
{
    sp_stand_in_job *job = SP_NEW(&build->arena, sp_stand_in_job, 1);
    *job = (sp_stand_in_job){.world = world, .build = build, .district = district};
    sp_indices near =
        sp_tiling_find(&build->arena, &world->tile_tree, &district->bounds, SP_TOUCH_DISTANCE);
    for (size_t i = 0; i < near.count; i++)
        if (near.items[i] < district->first_tile || near.items[i] >= district->end_tile)
            *SP_PUSH(&build->arena, job->outside) = near.items[i];

    sp_cache *cache = world->cache.cache;
    sp_key key = key_of(job);
    sp_deserialiser reader = {0};
    sp_bytes bytes = {0};
    *was_cached = cache && sp_cache_get(cache, key, &build->arena, &reader.rest);
    if (*was_cached) {
        sp_deserialise_into(&reader, &district->error, sizeof district->error);
        sp_deserialise_into(&reader, &district->texel_size, sizeof district->texel_size);
        bytes = sp_deserialise(&reader);
    } else {
        SP_TRY(make(job, &bytes));
    }
    if (cache && !*was_cached) {
        sp_serialiser writer = {.arena = &build->arena};
        sp_serialise(&writer, &district->error, sizeof district->error);
        sp_serialise(&writer, &district->texel_size, sizeof district->texel_size);
        sp_serialise(&writer, bytes.data, bytes.size);
        sp_cache_put(cache, key, &build->scratch, sp_serialised_bytes(&writer));
    }
    return sp_tile_file_keep(world, build, bytes, &district->file);
}
