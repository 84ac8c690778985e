/* A name alone does not make a proxy, since "Wall_collider" may be a wall that is drawn and
 * collides. So the node or its group must have a word such as "collision" in its name, and one more
 * thing must agree:
 *
 * - Its materials have such names too, or it has none though other meshes do.
 * - It has no texture, and the word is its whole name.
 * - It lies on the mesh that the rest of its name is the name of, or on its parent's.
 *
 * A scene that has nothing else to draw has no proxies. */
#include "tools/scenec/rules/proxies.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/string_map.h"
#include "tools/common/base/text.h"
#include "tools/common/model/affine.h"
#include "tools/common/model/world_matrices.h"

/* Of a mesh's size: how far outside its bounds its proxy's centre may be, and how large that is. */
#define MAX_OFFSET 0.05
#define MAX_GROWTH 2.0

static const struct {
    const char *spelling;
    sp_proxy_kind kind;
} proxy_words[] = {{"collision", SP_PROXY_COLLIDER}, {"collisions", SP_PROXY_COLLIDER},
                   {"collider", SP_PROXY_COLLIDER},  {"colliders", SP_PROXY_COLLIDER},
                   {"hitbox", SP_PROXY_COLLIDER},    {"ubx", SP_PROXY_COLLIDER},
                   {"ucp", SP_PROXY_COLLIDER},       {"navmesh", SP_PROXY_OTHER},
                   {"occluder", SP_PROXY_OTHER},     {"occluders", SP_PROXY_OTHER}};

/* What exporters call the material of a mesh that has none. */
static const char *const placeholders[] = {"",       "default",  "DefaultMaterial", "None",
                                           "(null)", "lambert1", "No Name"};

typedef struct parsed_name {
    sp_proxy_kind kind;
    const char *rest; /* its other words and numbers, run together in lower case */
    bool is_bare;     /* no other word names a thing */
} parsed_name;

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return (c >= 'a' && c <= 'z') || (unsigned char)c >= 0x80;
}

/* Words end at anything but a letter, and where a capital follows a small letter. */
static size_t word_length(const char *at)
{
    size_t length = 0;
    while (is_upper(at[length]))
        length++;
    while (is_lower(at[length]))
        length++;
    bool is_nav = length == strlen("nav") && sp_text_starts_with(at, "nav");
    return is_nav && sp_text_starts_with(at + length, "mesh")    ? strlen("navmesh")
           : is_nav && sp_text_starts_with(at + length, "_mesh") ? strlen("nav_mesh")
                                                                 : length;
}

static bool is_among(const char *word, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (sp_text_same(word, words[i]))
            return true;
    return false;
}

static sp_proxy_kind kind_of_word(const char *word)
{
    for (size_t i = 0; i < SP_LENGTH(proxy_words); i++)
        if (strcmp(word, proxy_words[i].spelling) == 0)
            return proxy_words[i].kind;
    return SP_PROXY_NONE;
}

static parsed_name parse_name(sp_arena *arena, const char *name)
{
    static const char *const negations[] = {"no", "non", "not", "without", "with"};
    static const char *const shapes[] = {"mesh", "shape", "box", "hull", "geo", "geometry"};
    char *rest = SP_NEW(arena, char, strlen(name) + 1);
    parsed_name parsed = {.rest = rest, .is_bare = true};
    bool is_negated = false;
    while (*name) {
        if (!is_upper(*name) && !is_lower(*name)) {
            if (*name >= '0' && *name <= '9')
                *rest++ = *name;
            name++;
            continue;
        }
        char *word = rest;
        for (const char *end = name + word_length(name); name < end; name++)
            if (*name != '_')
                *rest++ = (char)(is_upper(*name) ? *name - 'A' + 'a' : *name);
        *rest = 0;
        sp_proxy_kind kind = is_negated ? SP_PROXY_NONE : kind_of_word(word);
        is_negated = is_among(word, negations, SP_LENGTH(negations));
        parsed.kind = kind ? kind : parsed.kind;
        if (kind || (parsed.kind && is_among(word, shapes, SP_LENGTH(shapes))))
            rest = word;
        else
            parsed.is_bare = false;
    }
    *rest = 0;
    return parsed;
}

typedef struct finder {
    sp_arena *arena;
    const sp_source *source;
    parsed_name *names;   /* of the nodes; one without a word of its own has its parent's kind */
    sp_string_map drawn;  /* the other nodes with triangles, by name, and by parent and name */
    sp_matrix *worlds;    /* of the nodes */
    sp_box *mesh_bounds;  /* each is found when it is first needed */
    bool *is_proxy_paint; /* for each material: its name has such a word */
    bool others_are_painted;
} finder;

static uint32_t material_of(const finder *self, const sp_source_node *node, uint32_t part)
{
    return self->source->meshes.items[node->parts[part].mesh].material;
}

static bool is_textured(const sp_source_material *material)
{
    return material->record.maps[SP_DISK_MAP_COLOR].texture != SP_DISK_NONE;
}

static bool is_placeholder(const sp_source_material *material)
{
    return !is_textured(material) &&
           is_among(material->name, placeholders, SP_LENGTH(placeholders));
}

static const char *sibling_key(const finder *self, uint32_t node)
{
    return sp_arena_format(self->arena, "%u/%s", self->source->nodes.items[node].parent,
                           self->names[node].rest);
}

/* In world space, relative to the origin of `reference`. */
static sp_box bounds_of(finder *self, uint32_t index, uint32_t reference)
{
    const sp_source_node *node = &self->source->nodes.items[index];
    sp_dvec3 origin = sp_matrix_column(&self->worlds[reference], 3);
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < node->part_count; i++) {
        const sp_source_mesh *mesh = &self->source->meshes.items[node->parts[i].mesh];
        sp_box *local = &self->mesh_bounds[node->parts[i].mesh];
        for (size_t k = sp_box_is_empty(*local) ? 0 : mesh->vertex_count; k < mesh->vertex_count;
             k++)
            *local = sp_box_add_point(*local, sp_v3_load(mesh->positions + 3 * k));
        for (int k = 0; k < 8 && mesh->vertex_count > 0; k++) {
            sp_dvec3 corner = {k & 1 ? local->high.x : local->low.x,
                               k & 2 ? local->high.y : local->low.y,
                               k & 4 ? local->high.z : local->low.z};
            bounds = sp_box_add_point(
                bounds,
                sp_v3_from_dv3(sp_dv3_sub(sp_matrix_point(&self->worlds[index], corner), origin)));
        }
    }
    return bounds;
}

static bool lies_on(finder *self, uint32_t node, uint32_t other)
{
    if (other == SP_NONE || self->names[other].kind)
        return false;
    sp_box own = bounds_of(self, node, node), theirs = bounds_of(self, other, node);
    if (sp_box_is_empty(own) || sp_box_is_empty(theirs))
        return false;
    float size = sp_v3_largest(sp_box_extent(theirs));
    return sp_box_distance(theirs, sp_box_center(own)) <= MAX_OFFSET * size &&
           sp_v3_largest(sp_box_extent(own)) <= MAX_GROWTH * size;
}

static bool is_proxy(finder *self, uint32_t index)
{
    const sp_source_node *node = &self->source->nodes.items[index];
    bool is_bare = self->names[index].is_bare;
    bool looks_it = true;
    bool is_plain = true;
    for (uint32_t i = 0; i < node->part_count; i++) {
        uint32_t number = material_of(self, node, i);
        const sp_source_material *material = &self->source->materials.items[number];
        is_plain &= !is_textured(material);
        looks_it &=
            self->is_proxy_paint[number] || (self->others_are_painted && is_placeholder(material));
    }
    return looks_it || (is_plain && is_bare) ||
           ((is_plain || is_bare) && lies_on(self, index, node->parent)) ||
           lies_on(self, index, sp_string_map_get(&self->drawn, sibling_key(self, index))) ||
           lies_on(self, index, sp_string_map_get(&self->drawn, self->names[index].rest));
}

/* False if no node is left to draw. */
static bool index_others(finder *self)
{
    bool any = false;
    for (uint32_t i = 0; i < self->source->nodes.count; i++) {
        const sp_source_node *node = &self->source->nodes.items[i];
        if (self->names[i].kind || node->part_count == 0)
            continue;
        any = true;
        sp_string_map_set(self->arena, &self->drawn, self->names[i].rest, i);
        sp_string_map_set(self->arena, &self->drawn, sibling_key(self, i), i);
        for (uint32_t k = 0; k < node->part_count; k++)
            self->others_are_painted |=
                !is_placeholder(&self->source->materials.items[material_of(self, node, k)]);
    }
    return any;
}

const uint8_t *sp_find_proxies(sp_arena *arena, const sp_source *source)
{
    uint8_t *kinds = SP_NEW(arena, uint8_t, source->nodes.count);
    finder self = {arena, source, .names = SP_NEW(arena, parsed_name, source->nodes.count)};
    bool any = false;
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        parsed_name name = parse_name(arena, node->name);
        name.is_bare &= name.kind != SP_PROXY_NONE;
        if (!name.kind && node->parent != SP_NONE &&
            source->nodes.items[node->parent].part_count == 0)
            name.kind = self.names[node->parent].kind;
        self.names[i] = name;
        any |= name.kind != SP_PROXY_NONE;
    }
    if (!any || !index_others(&self))
        return kinds;

    self.worlds = sp_source_world_matrices(arena, source);
    self.mesh_bounds = SP_NEW(arena, sp_box, source->meshes.count);
    for (size_t i = 0; i < source->meshes.count; i++)
        self.mesh_bounds[i] = sp_box_empty();
    self.is_proxy_paint = SP_NEW(arena, bool, source->materials.count);
    for (size_t i = 0; i < source->materials.count; i++)
        self.is_proxy_paint[i] =
            parse_name(arena, source->materials.items[i].name).kind != SP_PROXY_NONE;
    for (uint32_t i = 0; i < source->nodes.count; i++)
        if (self.names[i].kind && source->nodes.items[i].part_count > 0 && is_proxy(&self, i))
            kinds[i] = (uint8_t)self.names[i].kind;
    return kinds;
}
