/* What shadows cost: the masks in a bake, and the shadow maps in a frame.
 *
 * The scene is a pillared hall with a row of lamps, a skylight for the sun, and four crates that
 * can move. Mesa's software driver is held to the calling thread. */
#define _POSIX_C_SOURCE 200809L

#include "bench/harness.h"

#include "scenepack_gl.h"
#include "tools/sceneview/offscreen.h"
#include "tools/sceneview/render_target.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 1280, HEIGHT = 720, ROUNDS = 5 };

static void write_block(FILE *file, const char *name, sp_vec3 low, sp_vec3 size)
{
    fprintf(file, "o %s\n", name);
    for (int i = 0; i < 8; i++)
        fprintf(file, "v %g %g %g\n", low.x + (i & 1 ? size.x : 0), low.y + (i & 2 ? size.y : 0),
                low.z + (i & 4 ? size.z : 0));
    fputs("f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\n"
          "f -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n",
          file);
}

static bool write_hall(const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    write_block(file, "Floor", sp_v3(0, -0.2f, 0), sp_v3(24, 0.2f, 10));
    for (int i = 0; i < 2; i++) {
        float side = (float)i;
        write_block(file, "End", sp_v3(24.2f * side - 0.2f, 0, 0), sp_v3(0.2f, 4, 10));
        write_block(file, "Side", sp_v3(0, 0, 10.2f * side - 0.2f), sp_v3(24, 4, 0.2f));
        write_block(file, "Roof", sp_v3(0, 4, 6 * side), sp_v3(24, 0.2f, 4));
    }
    for (int i = 0; i < 4; i++) {
        float x = 5 + 5 * (float)i;
        char name[16];
        snprintf(name, sizeof name, "Crate%d-dyn", i);
        write_block(file, "Pillar", sp_v3(x, 0, 2), sp_v3(0.5f, 4, 0.5f));
        write_block(file, name, sp_v3(x + 1, 0, 5.5f), sp_v3_splat(0.8f));
    }
    return fclose(file) == 0;
}

/* Gives the scene file's path, or NULL. */
static const char *write_scene(bench *self, const char *bake)
{
    const char *path = sp_arena_format(&self->arena, "%s/shadows-%s.json", self->folder, bake);
    if (!write_hall(sp_arena_format(&self->arena, "%s/shadows.obj", self->folder)))
        return NULL;
    FILE *file = fopen(path, "w");
    if (!file)
        return NULL;
    fputs("{\"inputs\": [\"shadows.obj\"], \"light\": {\"texels_per_metre\": 8, \"lights\": [",
          file);
    for (int i = 0; i < 3; i++)
        fprintf(file,
                "{\"type\": \"point\", \"position\": [%d, 3.5, 8], \"candela\": 900, "
                "\"radius\": 0.1, \"bake\": \"%s\"}, ",
                4 + 8 * i, bake);
    fprintf(file,
            "{\"type\": \"sun\", \"direction\": [0.3, -1, 0.2], \"lux\": 500, \"bake\": \"%s\"}]}}",
            bake);
    return fclose(file) == 0 ? path : NULL;
}

typedef struct frame_runner {
    const GladGLContext *gl;
    const sp_pack *pack;
    sp_gl_scene *scene;
    sp_state *state;
    bool moving;
    uint32_t frame_count;
    sp_status status;
} frame_runner;

static void draw_frame(void *context)
{
    frame_runner *self = context;
    if (self->moving) {
        sp_vec3 aside = sp_v3(0.01f * (float)++self->frame_count, 0, 0);
        sp_transform moved = sp_transform_make(aside, sp_v3(0, 1, 0), 0, 1);
        sp_state_set_transform(self->pack, self->state, sp_node_find(self->pack, "Crate0-dyn", 0),
                               &moved);
        sp_state_update(self->pack, self->state);
    }
    sp_view view =
        sp_view_perspective(sp_v3(1, 1.7f, 4), sp_v3(9, 1, 6), sp_v3(0, 1, 0), 60, WIDTH, HEIGHT);
    self->gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    if (self->status == SP_OK)
        self->status = sp_gl_prepare(self->scene, self->state, &view, NULL);
    if (self->status == SP_OK)
        self->status = sp_gl_draw(self->scene, &view, NULL);
    self->gl->Finish();
}

static void race_frames(bench *self, const GladGLContext *gl, sp_gl_renderer *renderer,
                        const sp_pack *pack)
{
    enum { WITHOUT, STILL, MOVING, COUNT };
    frame_runner frames[COUNT];
    bench_runner runners[COUNT];
    for (int i = 0; i < COUNT; i++) {
        frames[i] = (frame_runner){.gl = gl, .pack = pack, .moving = i == MOVING};
        size_t size = sp_state_size(pack);
        sp_state_init(pack, sp_arena_alloc(&self->arena, size, 1), size, &frames[i].state);
        frames[i].status = sp_gl_scene_create(renderer, pack, &frames[i].scene);
        sp_gl_shadow_options options = sp_gl_shadow_defaults();
        options.side = i == WITHOUT ? 0 : options.side;
        sp_gl_scene_set_shadows(frames[i].scene, &options);
        draw_frame(&frames[i]);
        runners[i] = (bench_runner){.run = draw_frame, .context = &frames[i]};
    }
    bench_race(runners, COUNT, ROUNDS);
    bench_figure("frame without shadow maps", 1000 * runners[WITHOUT].seconds, "ms");
    bench_figure("with them, nothing moving", runners[STILL].seconds / runners[WITHOUT].seconds,
                 "times");
    bench_figure("with them, a crate moving", runners[MOVING].seconds / runners[WITHOUT].seconds,
                 "times");
    for (int i = 0; i < COUNT; i++) {
        if (frames[i].status != SP_OK)
            bench_fail(self, "%s", sp_status_text(frames[i].status));
        else if ((sp_gl_scene_stats(frames[i].scene).shadow_views > 0) != frames[i].moving)
            bench_fail(self, "shadow maps must be drawn again when something moves, and only then");
        sp_gl_scene_destroy(frames[i].scene);
    }
}

static void measure_frames(bench *self, const sp_pack *pack)
{
    sp_offscreen offscreen;
    const char *problem = sp_offscreen_open(&offscreen);
    if (problem) {
        bench_fail(self, "%s", problem);
        return;
    }
    GladGLContext gl;
    sp_render_target target = {0};
    sp_gl_renderer *renderer = NULL;
    if (sp_gl_load(&gl, sp_offscreen_function) &&
        sp_gl_renderer_create(sp_offscreen_function, &renderer) == SP_OK &&
        sp_target_begin(&gl, &target, (sp_target_format){WIDTH, HEIGHT, 1, false})) {
        gl.Viewport(0, 0, WIDTH, HEIGHT);
        bench_remark("%dx%d on %s", WIDTH, HEIGHT, (const char *)gl.GetString(GL_RENDERER));
        race_frames(self, &gl, renderer, pack);
        sp_target_free(&gl, &target);
    } else {
        bench_fail(self, "OpenGL 3.3 is not to be had");
    }
    sp_gl_renderer_destroy(renderer);
    sp_offscreen_close(&offscreen);
}

static void measure_live(bench *self, const char *scene)
{
    bench_pack live;
    if (!bench_compile(self, scene, "--no-vis --no-lod --preset draft", &live))
        return;
    measure_frames(self, &live.pack);
    sp_pack_unmap(&live.pack);
}

static void measure_baked(bench *self, const char *scene)
{
    bench_pack plain;
    bench_pack masked;
    if (!bench_compile(self, scene, "--no-vis --no-lod --set light.shadow_masks=false", &plain))
        return;
    sp_pack_unmap(&plain.pack);
    if (!bench_compile(self, scene, "--no-vis --no-lod", &masked))
        return;
    bench_figure("bake without masks", plain.seconds, "s");
    bench_figure("bake with masks", masked.seconds / plain.seconds, "times");
    measure_frames(self, &masked.pack);
    sp_pack_unmap(&masked.pack);
}

int main(int argc, char **argv)
{
    (void)argc;
    setenv("LP_NUM_THREADS", "0", 1);
    bench self = bench_begin(argv[0], "Shadows");
    static const char *const bakes[] = {"all", "indirect"};
    for (int i = 0; i < 2; i++) {
        const char *scene = write_scene(&self, bakes[i]);
        if (scene)
            bench_scene(&self, scene, i == 0 ? measure_baked : measure_live);
        else
            bench_fail(&self, "cannot write the scene in %s", self.folder);
    }
    return bench_end(&self);
}
