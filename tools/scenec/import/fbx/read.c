/* Reads an FBX file: its version, exporter, unit and axes, and then each step in turn. */
#include "tools/scenec/import/fbx/fbx.h"

#include <math.h>
#include <string.h>

#define OLDEST_VERSION 3000

static sp_result parse(sp_fbx *fbx, sp_bytes file)
{
    sp_build *build = fbx->importer->build;
    sp_fbx_parser parser = {.build = build, .parent = SP_NEW(fbx->arena, sp_fbx_record, 1)};
    fbx->root = parser.parent;
    sp_scan start = {(const char *)file.data, (const char *)file.data + file.size};
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    fbx->is_text = !sp_scan_take(&start, "Kaydara");
    sp_result result = fbx->is_text ? sp_fbx_parse_text(&parser, file, &fbx->version)
                                    : sp_fbx_parse_binary(&parser, file, &fbx->version);
    sp_arena_rewind(&build->scratch, mark);
    if (result == SP_DONE && fbx->version > 0 && fbx->version < OLDEST_VERSION)
        return sp_fail(build, SP_BAD_INPUT, "bad-model",
                       "FBX %u.%u is older than version 3; export it as a newer one",
                       fbx->version / 1000, fbx->version / 100 % 10);
    return result;
}

/* ---- Settings ---- */

static sp_fbx_object holder_of_properties(const sp_fbx_record *record)
{
    return (sp_fbx_object){.properties = sp_fbx_child(record, "Properties70"),
                           .defaults = sp_fbx_child(record, "Properties60")};
}

static sp_fbx_exporter find_exporter(sp_fbx *fbx)
{
    const sp_fbx_record *header = sp_fbx_child(fbx->root, "FBXHeaderExtension");
    const sp_fbx_record *creator = sp_fbx_child(fbx->root, "Creator");
    const char *text =
        sp_fbx_text(fbx, sp_fbx_string(creator ? creator : sp_fbx_child(header, "Creator"), 0));
    /* "Blender version 2.79 (sub 0)", or "Blender (stable FBX IO) - 3.4.1 - 4.37.1" */
    if (sp_text_starts_with(text, "Blender"))
        return strstr(text, "version") || strstr(text, ") - 2.7") ? SP_FBX_OLD_BLENDER
                                                                  : SP_FBX_BLENDER;
    const sp_fbx_record *info = sp_fbx_child(header, "SceneInfo");
    sp_fbx_object scene = holder_of_properties(
        info ? info : sp_fbx_child(sp_fbx_child(fbx->root, "Objects"), "SceneInfo"));
    sp_scan name = sp_fbx_property_string(sp_fbx_property(&scene, "Original|ApplicationName"));
    return sp_scan_take(&name, "Maya") ? SP_FBX_MAYA : SP_FBX_OTHER_EXPORTER;
}

/* From the axes that the file calls right, up and front, to X, Y and Z. */
static sp_matrix read_axes(const sp_fbx_object *settings)
{
    static const char *const names[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    sp_matrix axes = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            if (sp_fbx_number(settings, names[row][0], row) == column)
                axes.m[row][column] = sp_fbx_number(settings, names[row][1], 1) < 0 ? -1 : 1;
    if (sp_matrix_determinant(&axes) != 0)
        return axes;
    return sp_fbx_number(settings, "UpAxis", 1) == 2 ? sp_z_up_to_y_up : sp_matrix_identity();
}

static void read_settings(sp_fbx *fbx)
{
    sp_importer *importer = fbx->importer;
    const sp_fbx_record *record = sp_fbx_child(fbx->root, "GlobalSettings");
    sp_fbx_object settings = holder_of_properties(
        record ? record : sp_fbx_child(sp_fbx_child(fbx->root, "Objects"), "GlobalSettings"));
    double centimetres = sp_fbx_number(&settings, "UnitScaleFactor", 1);
    fbx->unit = (centimetres > 0 && isfinite(centimetres) ? centimetres : 1) / 100;
    fbx->exporter = find_exporter(fbx);

    bool is_overridden = importer->settings && importer->settings->up != SP_UP_AUTO;
    sp_matrix axes = is_overridden ? importer->conversion : read_axes(&settings);
    sp_matrix scale = sp_matrix_from_scale(fbx->unit);
    importer->conversion = sp_matrix_multiply(&axes, &scale);
    memcpy(fbx->up, axes.m[1], sizeof fbx->up);
}

/* ---- What is left out ---- */

/* Whether a record in the tree under `top` is a curve of several keys. */
static bool has_keys(const sp_fbx_record *top)
{
    const sp_fbx_record *at = top ? top->children : NULL;
    while (at) {
        if ((sp_fbx_is(at->name, "KeyCount") && sp_fbx_first_number(at, 0) > 1) ||
            (sp_fbx_is(at->name, "KeyTime") && at->numbers.count > 1))
            return true;
        if (at->children) {
            at = at->children;
            continue;
        }
        while (at != top && !at->next)
            at = at->parent;
        at = at == top ? NULL : at->next;
    }
    return false;
}

static void note_losses(sp_fbx *fbx)
{
    sp_importer *importer = fbx->importer;
    importer->losses.animation |= has_keys(fbx->root);
    bool is_warned = false;
    for (size_t i = 0; i < fbx->nodes.count; i++) {
        const sp_fbx_object *model = fbx->nodes.items[i].model;
        const sp_fbx_object *geometry = sp_fbx_linked(model, "Geometry");
        sp_scan type = geometry ? geometry->type : model->type;
        if (SP_SCAN_IS_ANY(type, "Line", "NurbsCurve")) {
            importer->losses.lines_and_points++;
        } else if (!is_warned &&
                   SP_SCAN_IS_ANY(type, "Nurb", "NurbsSurface", "TrimNurbsSurface", "Patch")) {
            is_warned = true;
            sp_warn(importer->build, "dropped-surface",
                    "'%s' and any other NURBS or patch surfaces are left out; convert them to "
                    "polygons",
                    model->name);
        }
    }
}

sp_result sp_read_fbx(sp_importer *importer, sp_bytes file)
{
    sp_fbx fbx = {.importer = importer, .arena = &importer->build->arena};
    SP_TRY(parse(&fbx, file));
    read_settings(&fbx);
    if (sp_fbx_is_legacy(&fbx))
        sp_fbx_read_legacy_objects(&fbx);
    else
        SP_TRY(sp_fbx_read_objects(&fbx));
    SP_TRY(sp_fbx_add_nodes(&fbx));
    SP_TRY(sp_fbx_add_meshes(&fbx));
    sp_fbx_add_lights_and_cameras(&fbx);
    note_losses(&fbx);
    return SP_DONE;
}
