/* Writes panels of text into the window's corners. Each line is a label, a tab and a value. */
#include "tools/sceneview/hud.h"

#include "runtime/core/base/vec.h"
#include "tools/sceneview/keys.h"
#include "tools/sceneview/streaming.h"
#include "tools/sceneview/switches.h"

enum {
    LINE_POINTS = 17,
    MIN_LINE_PIXELS = 9,
    LINES_THAT_FIT = 37, /* the text shrinks in a window that is too low for the help */
    MAX_VALUE_LENGTH = 60,
    MAX_PROPERTIES = 12
};

typedef enum corner { TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, BOTTOM_RIGHT } corner;

static const sp_color panel_color = {0.004f, 0.005f, 0.008f, 0.9f};
static const sp_color label_color = {1.0f, 0.55f, 0.15f, 1};
static const sp_color value_color = {0.85f, 0.85f, 0.85f, 1};

/* ---- What is said ---- */

static void add_count(sp_arena *arena, sp_text *text, const char *label, uint64_t count)
{
    sp_text_format(arena, text, "%s\t%s\n", label, sp_text_count(arena, count));
}

static void add_position(sp_arena *arena, sp_text *text, const char *label, const sp_pack_set *set,
                         sp_vec3 p)
{
    sp_text_format(arena, text, "%s\t%.2f, %.2f, %.2f\n", label, set->origin[0] + p.x,
                   set->origin[1] + p.y, set->origin[2] + p.z);
}

static void describe_frame(sp_arena *arena, sp_text *text, const sp_viewer *viewer)
{
    const sp_pane *pane = viewer->active;
    const sp_frame *frame = &pane->frame;
    const sp_gl_stats *stats = &frame->stats;
    sp_text_format(arena, text, "frame\t%.1f ms, culling %.2f ms\n", 1000 * viewer->frame_seconds,
                   1000 * frame->cull_seconds);
    sp_text_format(arena, text, "camera\t%s\n",
                   sp_choice_name(arena, SP_RIG_NAMES, pane->rig.mode));
    add_position(arena, text, "eye", viewer->set, frame->view.eye);
    sp_text_format(arena, text, "showing\t%s, exposure %.3g\n",
                   sp_choice_name(arena, SP_MODE_NAMES, frame->settings.mode),
                   frame->settings.exposure);
    add_count(arena, text, "triangles", stats->triangles);
    add_count(arena, text, "  at level 0", stats->culled.kept);
    add_count(arena, text, "draw calls", stats->draws);
    sp_text_format(arena, text, "LOD error\t%.3g px%s\n", frame->settings.lod_error,
                   viewer->budget_kind == SP_BUDGET_NONE ? "" : ", on a budget");
    sp_text_format(arena, text, "culling\t%s%s\n",
                   sp_choice_name(arena, SP_CULLING_NAMES, frame->settings.culling),
                   pane->frozen ? ", frozen" : "");
    add_count(arena, text, "  frustum", stats->culled.frustum);
    add_count(arena, text, "  PVS", stats->culled.pvs);
    add_count(arena, text, "  portals", stats->culled.portals);
    add_count(arena, text, "  occlusion", stats->culled.occlusion);
    add_count(arena, text, "  cones", stats->culled.cones);
    add_count(arena, text, "  too small", stats->culled.tiny);
    if (!sp_pack_set_is_tiled(viewer->set))
        return;
    sp_stream_info tiles = sp_streaming_info(viewer->set);
    add_count(arena, text, "tiles", tiles.drawn_tile_count);
    add_count(arena, text, "stand-ins", tiles.drawn_stand_in_count);
    sp_text_format(arena, text, "loaded\t%.1f MB%s\n", (double)tiles.attached_size / 1e6,
                   tiles.over_budget ? ", on a budget" : "");
}

/* An artist's text may hold anything; it must not start a line or a column of its own. */
static const char *single_line(sp_arena *arena, const char *string)
{
    char *copy = sp_arena_format(arena, "%.*s", MAX_VALUE_LENGTH, string);
    for (char *c = copy; *c; c++)
        if (*c == '\n' || *c == '\t')
            *c = ' ';
    return copy;
}

static void describe_pick(sp_arena *arena, sp_text *text, const sp_viewer *viewer)
{
    const sp_loaded_pack *pack = viewer->picked.pack;
    const sp_hit *hit = &viewer->picked.hit;
    sp_text_format(arena, text, "node\t%s\n",
                   single_line(arena, sp_loaded_pack_node_name(pack, hit->node)));
    sp_material material;
    if (sp_material_get(pack->pack, hit->material, &material) == SP_OK)
        sp_text_format(arena, text, "material\t%s\n", single_line(arena, material.name));
    if (hit->surface && hit->surface[0])
        sp_text_format(arena, text, "surface\t%s\n", single_line(arena, hit->surface));
    if (viewer->set->named_count > 1)
        sp_text_format(arena, text, "pack\t%s\n", single_line(arena, pack->path));
    add_position(arena, text, "point", viewer->set, hit->position);

    sp_property property;
    for (uint32_t i = 0;
         i < MAX_PROPERTIES && sp_property_get(pack->pack, hit->node, i, &property) == SP_OK; i++) {
        const char *value = single_line(arena, property.text);
        if (property.type == SP_PROPERTY_BOOLEAN)
            value = property.number != 0 ? "true" : "false";
        else if (property.type == SP_PROPERTY_NUMBER)
            value = sp_arena_format(arena, "%.9g", property.number);
        sp_text_format(arena, text, "  %s\t%s\n", single_line(arena, property.name), value);
    }
}

/* ---- Laying it out ---- */

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static void add_panel(sp_viewer *viewer, sp_debug_list *list, corner where, const char *text)
{
    const GladGLContext *gl = &viewer->device->gl;
    sp_font *font = &viewer->font;
    sp_names lines = sp_text_split(list->arena, text, '\n');
    lines.count -= lines.count > 0 && lines.items[lines.count - 1][0] == '\0';
    if (lines.count == 0)
        return;

    int label_columns = 0;
    int value_columns = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const char *tab = strchr(lines.items[i], '\t');
        const char *value = tab ? tab + 1 : lines.items[i];
        if (tab)
            label_columns = larger(
                label_columns, sp_font_columns(lines.items[i], (size_t)(tab - lines.items[i])) + 2);
        value_columns = larger(value_columns, sp_font_columns(value, strlen(value)));
    }
    int margin = font->width;
    int width = (label_columns + value_columns) * font->width + 2 * margin;
    int height = (int)lines.count * font->height + 2 * margin;
    int x = where == TOP_LEFT || where == BOTTOM_LEFT ? margin : viewer->width - width - margin;
    int y = where == TOP_LEFT || where == TOP_RIGHT ? margin : viewer->height - height - margin;
    sp_debug_rectangle(list, (float)x, (float)y, (float)width, (float)height, NULL, panel_color);

    for (size_t i = 0; i < lines.count; i++) {
        const char *tab = strchr(lines.items[i], '\t');
        const char *value = tab ? tab + 1 : lines.items[i];
        int top = y + margin + (int)i * font->height;
        if (tab)
            sp_font_write(gl, font, list, x + margin, top, lines.items[i],
                          (size_t)(tab - lines.items[i]), label_color);
        sp_font_write(gl, font, list, x + margin + label_columns * font->width, top, value,
                      strlen(value), value_color);
    }
}

/* Lines between the panes, and a bar along the top of the active one. */
static void add_dividers(const sp_viewer *viewer, sp_debug_list *list)
{
    float thickness = 2 * viewer->scale;
    float width = (float)viewer->width;
    float height = (float)viewer->height;
    sp_debug_rectangle(list, (width - thickness) / 2, 0, thickness, height, NULL, panel_color);
    if (viewer->pane_count > 2)
        sp_debug_rectangle(list, 0, (height - thickness) / 2, width, thickness, NULL, panel_color);
    sp_area area = viewer->active->frame.area;
    sp_debug_rectangle(list, (float)area.x, height - (float)(area.y + area.height),
                       (float)area.width, thickness, NULL, label_color);
}

void sp_hud_draw(sp_viewer *viewer)
{
    const GladGLContext *gl = &viewer->device->gl;
    sp_arena *arena = &viewer->set->build->scratch;
    float line = sp_min(LINE_POINTS * viewer->scale, (float)viewer->height / LINES_THAT_FIT);
    sp_font_use(gl, &viewer->font, larger((int)line, MIN_LINE_PIXELS));

    sp_text help = {0};
    sp_text stats = {0};
    sp_text picked = {0};
    if (viewer->show_help)
        sp_keys_help(arena, &help);
    else if (viewer->show_groups)
        sp_switches_describe(arena, &help, viewer);
    if (viewer->show_stats)
        describe_frame(arena, &stats, viewer);
    if (viewer->picked.pack)
        describe_pick(arena, &picked, viewer);

    sp_debug_list list = {.arena = arena};
    if (viewer->pane_count > 1)
        add_dividers(viewer, &list);
    add_panel(viewer, &list, TOP_LEFT, sp_text_string(&help));
    add_panel(viewer, &list, TOP_RIGHT, sp_text_string(&stats));
    add_panel(viewer, &list, BOTTOM_RIGHT, sp_text_string(&picked));
    add_panel(viewer, &list, BOTTOM_LEFT, viewer->notice);

    /* From pixels, counted down from the top left corner. */
    const float matrix[16] = {[0] = 2 / (float)viewer->width,
                              [5] = -2 / (float)viewer->height,
                              [12] = -1,
                              [13] = 1,
                              [15] = 1};
    gl->Viewport(0, 0, viewer->width, viewer->height);
    gl->Disable(GL_SCISSOR_TEST);
    sp_debug_draw(gl, &viewer->device->debug, &list, GL_TRIANGLES, matrix, 1);
}
