/* A node is a sky dome if its painted triangles form a hollow shell that holds nearly all the other
 * nodes. They are *painted* if they are unlit, or if the node is named as a sky and they do not
 * glow. Real-time viewers draw it and never ask what it shades, but to a baker it is a sealed room.
 */
#include "tools/scenec/light/sky_dome.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/text.h"
#include "tools/common/model/world_matrices.h"

/* No vertex of a shell is nearer to the middle of its bounds than this, where 1 is a side of them.
 * A sphere gives 1, and a hemisphere 0.82. */
#define MIN_SHELL_RADIUS 0.75f

/* Its shortest side as a share of its longest. Anything flatter is a card or a floor. */
#define MIN_ASPECT 0.2f

#define MIN_SHARE_INSIDE 0.9f

/* Of its density. Nothing shades it, so its light hardly varies. */
#define DOME_LIGHTMAP_SCALE 0.0625f

typedef struct placed_node {
    sp_transform to_world;
    sp_box bounds;         /* of all that it draws */
    sp_box painted_bounds; /* of its painted parts that cast shadows */
} placed_node;

/* "Sky", "SkyDome.001" and "skybox_day" are, but "Skyscraper" is not. */
static bool is_named_sky(const char *name)
{
    static const char *const words[] = {"sky", "skybox", "skydome", "skysphere"};
    char first_word[16] = {0};
    for (size_t i = 0; i + 1 < sizeof first_word && (unsigned char)name[i] > '9' && name[i] != '_';
         i++)
        first_word[i] = name[i];
    for (size_t i = 0; i < SP_LENGTH(words); i++)
        if (sp_text_same(first_word, words[i]))
            return true;
    return false;
}

static bool is_painted_caster(const sp_source *source, const sp_source_node *node,
                              const sp_source_part *part)
{
    const sp_disk_material *material =
        &source->materials.items[source->meshes.items[part->mesh].material].record;
    return (part->flags & SP_DISK_TRAIT_SHADOW) && !(part->flags & SP_DISK_TRAIT_SKY) &&
           ((material->flags & SP_DISK_MATERIAL_UNLIT) ||
            (is_named_sky(node->name) && sp_v3_largest(sp_v3_load(material->emission)) == 0));
}

static const sp_box *bound_meshes(sp_arena *arena, const sp_source *source)
{
    sp_box *boxes = SP_NEW(arena, sp_box, source->meshes.count);
    for (size_t i = 0; i < source->meshes.count; i++) {
        const sp_source_mesh *mesh = &source->meshes.items[i];
        boxes[i] = mesh->terrain ? *mesh->terrain : sp_box_empty();
        for (size_t v = 0; v < mesh->vertex_count; v++)
            boxes[i] = sp_box_add_point(boxes[i], sp_v3_load(mesh->positions + 3 * v));
    }
    return boxes;
}

static const placed_node *place_nodes(sp_arena *arena, const sp_source *source)
{
    const sp_box *boxes = bound_meshes(arena, source);
    const sp_matrix *worlds = sp_source_world_matrices(arena, source);
    placed_node *placed = SP_NEW(arena, placed_node, source->nodes.count);
    for (size_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        float rows[12];
        for (int n = 0; n < 12; n++)
            rows[n] = (float)worlds[i].m[n / 4][n % 4];
        placed[i] = (placed_node){sp_transform_load(rows), sp_box_empty(), sp_box_empty()};
        for (uint32_t k = 0; k < node->part_count && !node->rules.skip; k++) {
            const sp_source_part *part = &node->parts[k];
            if (!(part->flags & SP_DISK_TRAIT_DRAW))
                continue;
            placed[i].bounds = sp_box_union(placed[i].bounds, boxes[part->mesh]);
            if (is_painted_caster(source, node, part))
                placed[i].painted_bounds =
                    sp_box_union(placed[i].painted_bounds, boxes[part->mesh]);
        }
    }
    return placed;
}

static bool is_shell(const sp_source *source, const sp_source_node *node, sp_box bounds)
{
    sp_vec3 half = sp_v3_scale(sp_box_extent(bounds), 0.5f);
    if (!(sp_min(half.x, sp_min(half.y, half.z)) > MIN_ASPECT * sp_v3_largest(half)))
        return false;
    sp_vec3 scale = sp_v3(1 / half.x, 1 / half.y, 1 / half.z);
    for (uint32_t k = 0; k < node->part_count; k++) {
        const sp_source_mesh *mesh = &source->meshes.items[node->parts[k].mesh];
        for (size_t v = 0;
             is_painted_caster(source, node, &node->parts[k]) && v < mesh->vertex_count; v++) {
            sp_vec3 offset = sp_v3_sub(sp_v3_load(mesh->positions + 3 * v), sp_box_center(bounds));
            if (sp_v3_length(sp_v3_mul(offset, scale)) < MIN_SHELL_RADIUS)
                return false;
        }
    }
    return true;
}

static bool holds_the_rest(const placed_node *placed, size_t count, size_t index)
{
    sp_box room = sp_transform_box(&placed[index].to_world, placed[index].painted_bounds);
    /* What stands on a hemisphere's floor lies on its bounds, or a little below. */
    room.low.y -= 0.1f * sp_box_extent(room).y;
    size_t other_count = 0;
    size_t inside_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == index || sp_box_is_empty(placed[i].bounds))
            continue;
        sp_vec3 center = sp_transform_point(&placed[i].to_world, sp_box_center(placed[i].bounds));
        other_count++;
        inside_count += sp_box_holds(room, center);
    }
    return other_count > 0 && (float)inside_count >= MIN_SHARE_INSIDE * (float)other_count;
}

/* The node whose painted parts span the most, or SP_NONE. Only it can hold the rest. */
static uint32_t widest_painted_node(const placed_node *placed, size_t count)
{
    uint32_t widest = SP_NONE;
    float widest_size = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (sp_box_is_empty(placed[i].painted_bounds))
            continue;
        sp_vec3 size =
            sp_box_extent(sp_transform_box(&placed[i].to_world, placed[i].painted_bounds));
        if (size.x * size.y * size.z > widest_size) {
            widest = i;
            widest_size = size.x * size.y * size.z;
        }
    }
    return widest;
}

static bool may_have_dome(const sp_source *source)
{
    for (size_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        for (uint32_t k = 0; k < node->part_count; k++)
            if (is_painted_caster(source, node, &node->parts[k]))
                return true;
    }
    return false;
}

void sp_open_sky_dome(sp_build *build, sp_source *source)
{
    if (!may_have_dome(source))
        return;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    const placed_node *placed = place_nodes(&build->scratch, source);
    uint32_t index = widest_painted_node(placed, source->nodes.count);
    sp_source_node *node = index == SP_NONE ? NULL : &source->nodes.items[index];
    if (node && is_shell(source, node, placed[index].painted_bounds) &&
        holds_the_rest(placed, source->nodes.count, index)) {
        for (sp_source_part *part = node->parts; part < node->parts + node->part_count; part++) {
            if (!is_painted_caster(source, node, part))
                continue;
            part->flags &= ~SP_DISK_TRAIT_SHADOW;
            part->lightmap_scale *= DOME_LIGHTMAP_SCALE;
        }
        sp_note(build, "sky-dome", "light: node '%s' is a painted sky, so it casts no shadow",
                node->name);
    }
    sp_arena_rewind(&build->scratch, mark);
}
