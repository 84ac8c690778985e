/* Everything that the window shows and that the keys and the mouse change. It knows nothing of the
 * window system. */
#ifndef SP_SCENEVIEW_VIEWER_H
#define SP_SCENEVIEW_VIEWER_H

#include "tools/sceneview/camera_rig.h"
#include "tools/sceneview/device.h"
#include "tools/sceneview/font.h"
#include "tools/sceneview/shot.h"

/* One of the views that the window is split into. */
typedef struct sp_pane {
    sp_rig rig;
    sp_frame frame;  /* as it was last drawn */
    bool frozen;     /* its culling stays where it was */
    bool was_frozen; /* at the last frame */
    double exposure; /* on its way to `metered`; 0 before the first frame */
    double metered;
    double metered_at; /* by the viewer's clock */
    bool meter_stale;
} sp_pane;

/* What the level of detail is steered by. */
typedef enum sp_budget_kind {
    SP_BUDGET_NONE,
    SP_BUDGET_TRIANGLES,
    SP_BUDGET_MILLISECONDS
} sp_budget_kind;

typedef struct sp_viewer {
    sp_command *command;
    sp_pack_set *set;
    sp_device *device;
    sp_font font;

    int width, height; /* in pixels */
    float scale;       /* pixels for each point of text */
    sp_pane panes[SP_MAX_PANES];
    int pane_count;
    sp_pane *active; /* the one under the mouse */

    sp_render_settings settings;
    sp_viewpoint home;
    uint32_t camera;  /* the pack's camera that was visited last, or SP_NONE */
    float brightness; /* in stops, on top of the exposure */
    sp_budget_kind budget_kind;
    sp_lod_budget budget;
    sp_pack_set_hit picked;

    size_t chosen_group; /* in the list of light groups */

    bool show_help, show_stats, show_groups;
    bool paused; /* the clock that effects follow */
    char notice[160];
    double notice_until;

    double clock; /* seconds since the start */
    double frame_seconds;
    double files_checked_at;
    bool dirty;   /* something has changed since the last frame */
    bool resting; /* the last update left nothing to draw */
    bool wants_screenshot, wants_full_screen, wants_to_quit;
} sp_viewer;

/* The packs must be on the GPU. Stop the viewer even after a failure. */
sp_result sp_viewer_start(sp_viewer *viewer, sp_command *command, sp_pack_set *set,
                          sp_device *device, const sp_shot *shot);
void sp_viewer_stop(sp_viewer *viewer);

/* One update for all the panes: moves the cameras and reloads what has changed on disk. */
void sp_viewer_advance(sp_viewer *viewer, sp_move_input input, double seconds);

/* Draws the panes and the text into the device's render target. */
sp_result sp_viewer_draw(sp_viewer *viewer);

/* Takes note of how long the last frame took, all told. */
void sp_viewer_account(sp_viewer *viewer, double frame_seconds);

/* Makes the pane at a pixel, counted from the top left, the active one. */
void sp_viewer_point(sp_viewer *viewer, double x, double y);

/* Picks what is at a pixel of the active pane, and prints a line of JSON about it. If
 * `switches`, a lamp or a door there is switched too. */
void sp_viewer_pick(sp_viewer *viewer, double x, double y, bool switches);

void sp_viewer_split(sp_viewer *viewer, int pane_count);
void sp_viewer_set_budget(sp_viewer *viewer, sp_budget_kind kind, float target);
void sp_viewer_reload(sp_viewer *viewer, sp_loaded_pack *pack);

/* Shows a line of text for a moment. */
SP_PRINTF(2, 3) void sp_viewer_notice(sp_viewer *viewer, const char *format, ...);

#endif
