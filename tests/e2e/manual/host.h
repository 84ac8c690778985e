/* The game that the manual's C fragments are parts of: the variables that they take for granted.
 *
 * test_docs.py puts a fragment in the body of example(), where it may shadow any of these. It first
 * wraps every call that returns a status in checked(), so a fragment fails if any call does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROOM 256

static sp_status checked(sp_status status, const char *call)
{
    if (status != SP_OK && !(status == SP_ERR_FULL && EXPECTS_FULL)) {
        fprintf(stderr, "%s: %s\n", call, sp_status_text(status));
        exit(1);
    }
    return status;
}

/* Stands for any of the game's own functions. */
static void game_call(int first, ...)
{
    (void)first;
}

#define bind(...) game_call(0, __VA_ARGS__)
#define draw_instanced(...) game_call(0, __VA_ARGS__)
#define draw_lit(...) game_call(0, __VA_ARGS__)
#define draw_players(...) game_call(0, __VA_ARGS__)
#define play_footsteps(...) game_call(0, __VA_ARGS__)
#define send(...) game_call(0, __VA_ARGS__)
#define spawn_impact(...) game_call(0, __VA_ARGS__)

static sp_pack pack;
static uint64_t bytes[1 << 20];
static size_t byte_count;
static sp_state *state;
static void *scratch;
static size_t scratch_size;

static sp_vec3 eye = {0, 1.7f, 3}, target = {0, 1, 0}, up = {0, 1, 0};
static sp_vec3 position = {0, 1, 2}, spawn = {0, 0, 2}, muzzle = {0, 1, 2}, aim = {0, -1, 0};
static sp_vec3 move = {0, -2, 0}, wanted_velocity = {1, 0, 0};
static sp_box bounds = {{-0.3f, 0, 1.7f}, {0.3f, 1.8f, 2.3f}};
static float width = 64, height = 36, seconds = 1 / 60.0f;
static bool jump_pressed;
static sp_view view;

static struct entity {
    sp_vec3 eye;
    sp_box bounds;
} entities[] = {{{0, 1.7f, 3}, {{-0.3f, 0, 2.7f}, {0.3f, 1.8f, 3.3f}}}}, *client = entities;
static int entity_count = 1;
static sp_vec3 guard_eye = {2, 1.7f, -2};
static sp_box character_bounds, player_bounds;

static sp_batch batches[ROOM];
static sp_draw_range ranges[ROOM];
static sp_draw_instance instances[ROOM];
static uint32_t batch_capacity = ROOM, range_capacity = ROOM, instance_capacity = ROOM;
static sp_draw_list list = {batches, ranges, instances, ROOM, ROOM, ROOM};
static sp_cull_options options;
static sp_lod_choice choice;
static uint32_t chunk;

static uint32_t nodes[2], node_count = 2;
static sp_box boxes[2];
static sp_pair close[ROOM], pairs[ROOM];
static uint32_t close_capacity = ROOM, close_count, capacity = ROOM, count;

#ifdef GLFW_TRUE
static sp_gl_renderer *renderer;
static sp_gl_scene *scene;
#endif

static void example(void);

int main(void)
{
    FILE *file = fopen("level.spk", "rb");
    byte_count = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    sp_pack_map(&pack, "level.spk");
    sp_state_init(&pack, malloc(sp_state_size(&pack)), sp_state_size(&pack), &state);
    scratch_size = sp_cull_scratch_size(&pack) + sp_broad_phase_scratch_size(node_count);
    scratch = malloc(scratch_size);
    view = sp_view_perspective(eye, target, up, 60, width, height);
    options = sp_cull_defaults();
    sp_cull(&pack, state, &view, &options, scratch, scratch_size, &list);
    nodes[0] = sp_node_find(&pack, "Lift", 0);
    nodes[1] = sp_node_find(&pack, "Crate", 0);
#ifdef GLFW_TRUE
    glfwInit();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwMakeContextCurrent(glfwCreateWindow((int)width, (int)height, "example", NULL, NULL));
    sp_gl_renderer_create(glfwGetProcAddress, &renderer);
    sp_gl_scene_create(renderer, &pack, &scene);
#endif
    example();
    return 0;
}
