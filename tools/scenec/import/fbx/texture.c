/* Finds the image behind an FBX texture, in a file or embedded, and how it is placed. */
#include "tools/scenec/import/fbx/material.h"

#include <string.h>

/* Bounds the walk through a graph of textures, which may have loops. */
#define MAX_GRAPH_STEPS 256

static bool is_texture(const sp_fbx_object *object)
{
    return sp_fbx_is_class(object, "Texture") || sp_fbx_is_class(object, "LayeredTexture");
}

/* The file that a texture or a video names itself; empty if there is none. */
static sp_scan own_file_name(const sp_fbx_object *object)
{
    static const char *const records[] = {"RelativeFilename", "FileName", "Filename"};
    for (size_t i = 0; i < SP_LENGTH(records); i++)
        if (!sp_scan_is_empty(sp_fbx_child_string(object->record, records[i])))
            return sp_fbx_child_string(object->record, records[i]);
    /* The nodes of 3ds Max's shader graphs have a property such as "3dsMax|OSLBitmap|Filename". */
    const char suffix[] = "|filename";
    const ptrdiff_t length = sizeof suffix - 1;
    for (const sp_fbx_record *at = object->properties ? object->properties->children : NULL; at;
         at = at->next) {
        sp_scan name = sp_fbx_string(at, 0);
        if (name.end - name.at > length &&
            sp_scan_is((sp_scan){name.end - length, name.end}, suffix))
            return sp_fbx_property_string(at);
    }
    return sp_scan_of("");
}

static sp_scan file_name(const sp_fbx_object *texture)
{
    const sp_fbx_object *video = sp_fbx_linked(texture, "Video");
    sp_scan name = own_file_name(texture);
    return sp_scan_is_empty(name) && video ? own_file_name(video) : name;
}

/* The first texture under `top` that has an image, depth first; NULL if there is none. */
static const sp_fbx_object *find_image_texture(sp_fbx *fbx, const sp_fbx_object *top)
{
    const sp_fbx_object *stack[MAX_GRAPH_STEPS] = {top};
    const sp_fbx_object *first = NULL;
    bool has_others = false;
    for (size_t count = 1, steps = 1; count > 0;) {
        const sp_fbx_object *texture = stack[--count];
        if (!sp_scan_is_empty(file_name(texture))) {
            first = first ? first : texture;
            has_others |= texture != first;
            continue;
        }
        for (size_t i = texture->links.count; i-- > 0 && steps < MAX_GRAPH_STEPS;) {
            if (is_texture(texture->links.items[i].object)) {
                stack[count++] = texture->links.items[i].object;
                steps++;
            }
        }
    }
    if (has_others || !first)
        sp_warn(fbx->importer->build, "dropped-texture", "texture '%s' %s; bake it into one image",
                top->name,
                first ? "mixes several images, and only the first is kept"
                      : "has no image, and is left out");
    return first;
}

/* ---- Embedded images ---- */

/* Text has base64, in one string or several. */
static sp_bytes content_of(sp_fbx *fbx, const sp_fbx_object *video)
{
    const sp_fbx_record *content = sp_fbx_child(video->record, "Content");
    sp_text joined = {0};
    for (size_t i = 0; i < content->string_count; i++) {
        sp_scan part = content->strings[i];
        sp_bytes bytes = {(uint8_t *)part.at, (size_t)(part.end - part.at)};
        if (fbx->is_text && !sp_scan_base64(fbx->arena, part, &bytes))
            return (sp_bytes){0};
        if (content->string_count == 1)
            return bytes;
        sp_text_add(fbx->arena, &joined, (const char *)bytes.data, bytes.size);
    }
    return sp_text_bytes(&joined);
}

static bool has_content(const sp_fbx_object *video)
{
    return video && !sp_scan_is_empty(sp_fbx_child_string(video->record, "Content"));
}

/* Of the videos that name one file, only one holds it. */
void sp_fbx_index_videos(sp_fbx *fbx)
{
    for (uint32_t i = 0; i < fbx->objects.count; i++) {
        const sp_fbx_object *object = fbx->objects.items[i];
        if (sp_fbx_is_class(object, "Video") && has_content(object))
            sp_string_map_set(fbx->arena, &fbx->videos, sp_fbx_text(fbx, own_file_name(object)), i);
    }
}

static sp_result load_image(sp_fbx *fbx, const sp_fbx_object *texture, sp_found *image)
{
    const char *name = sp_fbx_text(fbx, file_name(texture));
    sp_fbx_object *video = sp_fbx_linked(texture, "Video");
    if (!has_content(video)) {
        uint32_t index =
            sp_string_map_get(&fbx->videos, video ? sp_fbx_text(fbx, own_file_name(video)) : name);
        if (index == SP_NONE)
            return sp_find_image(fbx->importer, NULL, name, image);
        video = fbx->objects.items[index];
    }
    if (!video->image.name)
        SP_TRY(sp_embedded_image(fbx->importer, name, content_of(fbx, video), &video->image));
    *image = video->image;
    return SP_DONE;
}

/* ---- Placement ---- */

sp_result sp_fbx_read_map(sp_fbx *fbx, const sp_fbx_object *texture, const sp_matrix *uv_transform,
                          sp_fbx_map *map)
{
    *map = (sp_fbx_map){.placement = {.texture = SP_NONE, .transform = {1, 0, 0, 0, 1, 0}}};
    texture = texture ? find_image_texture(fbx, texture) : NULL;
    if (!texture)
        return SP_DONE;
    map->uv_set = sp_fbx_property_string(sp_fbx_property(texture, "UVSet"));
    for (int axis = 0; axis < 2; axis++)
        if (sp_fbx_number(texture, axis ? "WrapModeV" : "WrapModeU", 0) != 0)
            map->placement.wrap[axis] = SP_DISK_WRAP_CLAMP;

    /* V runs up the image in FBX, and down it in a pack. */
    static const sp_matrix flip = {{{1, 0, 0, 0}, {0, -1, 0, 1}, {0, 0, 1, 0}}};
    sp_matrix own = sp_fbx_texture_transform(texture);
    sp_matrix whole = sp_matrix_multiply(uv_transform, &flip);
    whole = sp_matrix_multiply(&own, &whole);
    whole = sp_matrix_multiply(&flip, &whole);
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 3; column++)
            map->placement.transform[3 * row + column] =
                (float)whole.m[row][column < 2 ? column : 3] + 0.0f; /* never -0 */
    return load_image(fbx, texture, &map->image);
}
