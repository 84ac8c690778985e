/* The scene file: its syntax, the option table, and how sources of settings combine. */
#include "tests/support/scene.h"
#include "tools/common/settings/scene_file.h"

#include <math.h>
#include <string.h>

static sp_result read_into(test_scene *scene, const char *text)
{
    return sp_settings_read_text(&scene->build, "art/level.json",
                                 (sp_bytes){(uint8_t *)text, strlen(text)}, false,
                                 &scene->settings);
}

static test_scene *read_new(const char *text)
{
    test_scene *scene = test_scene_new();
    assert_int_equal(read_into(scene, text), SP_DONE);
    return scene;
}

static void assert_says(const test_scene *scene, const char *words)
{
    assert_true(scene->build.messages.count > 0);
    if (!strstr(scene->build.messages.items[0].text, words))
        fail_msg("'%s' lacks '%s'", scene->build.messages.items[0].text, words);
}

static void mistakes_are_placed_and_explained(void **state)
{
    static const char *const cases[][2] = {
        {"", "line 1, column 1: expected a value"},
        {"[]", "the file must be an object"},
        {"{\r\n\"light\": {\r\n  \"sampels\": 4}}",
         "line 3, column 3: unknown key 'light.sampels'"},
        {"{\r\r/* é */\"terain\": {}}",
         "line 3, column 8: unknown key 'terain'; did you mean 'terrain'"},
        {"{\"bounces\": 1}", "'light.bounces'"},
        {"{\"light.bounces\": 1}", "nest one object"},
        {"{\"lod\": {},\n\"lod\": {}}", "already given on line 1"},
        {"{\"lod\": {} \"vis\": {}}", "column 12: expected a comma"},
        {"{\"lod\": {}", "the text ends here"},
        {"{} {}", "nothing more"},
        {"{,}", "a key in double quotes"},
        {"{/* never", "never closed"},
        {"{“lod”: {}}", "straight double quotes"},
        {"{\"lod\": {\"enabled\": True}}", "lower case"},
        {"{\"import\": {\"scale\": 0,01}}", "decimal comma"},
        {"{\"import\": {\"scale\": 1e999}}", "too large"},
        {"{\"import\": {\"scale\": 0}}", "must be a number above 0, not 0"},
        {"{\"import\": {\"up\": \"x\"}}", "import.up cannot be 'x'; use auto, y or z"},
        {"{\"light\": {\"samples\": 2.5}}", "a whole number from 1 to 65536, not 2.5"},
        {"{\"light\": {\"samples\": \"64\"}}", "not the string \"64\""},
        {"{\"light\": {\"sky\": [\"a\", \"b\"]}}", "6 paths"},
        {"{\"light\": {\"lights\": [{\"lux\": 1}]}}", "light.lights[0] needs 'type'"},
        {"{\"light\": {\"lights\": [{\"type\": \"sun\", \"candela\": 1}]}}", "in 'lux'"},
        {"{\"lod\": {\"ratios\": [0.2, 0.5]}}", "must fall"},
        {"{\"lod\": {\"ratios\": [0.5, 1]}}", "lod.ratios[1] must be a number above 0 and below 1"},
        {"{\"inputs\": [\"art\\crate.obj\"]}", "write / or"},
        {"{\"inputs\": [\"art\\tree.obj\"]}", "write / or"},
        {"{\"inputs\": [{\"path\": \"a\", \"rotation\": [0, 1, 0, 90]}]}", "not a quaternion"},
        {"{\"inputs\": [{\"path\": \"a\", \"scale\": [1, 0, 1]}]}", "flatten"},
        {"{\"rules\": [{\"skip\": true}]}", "needs a 'node' or a 'material'"},
        {"{\"rules\": [{\"node\": \"*\", \"layers\": [32]}]}", "from 0 to 31"},
    };
    (void)state;
    for (size_t i = 0; i < SP_LENGTH(cases); i++) {
        test_scene *scene = test_scene_new();
        assert_int_equal(read_into(scene, cases[i][0]), SP_BAD_USAGE);
        assert_says(scene, cases[i][1]);
        test_scene_free(scene);
    }
}

static void every_truncation_is_refused(void **state)
{
    static const char text[] = "{/*a*/\"inputs\": [\"a\\\\b\\u00e9\", {\"path\": \"c\", \"scale\": "
                               "-1.5e1},], // d\n\"lod\": {\"enabled\": false}}";
    (void)state;
    for (size_t length = 0; length <= strlen(text); length++) {
        test_scene *scene = test_scene_new();
        assert_int_equal(read_into(scene, sp_arena_string(&scene->build.arena, text, length)),
                         length == strlen(text) ? SP_DONE : SP_BAD_USAGE);
        test_scene_free(scene);
    }
}

static void deep_nesting_needs_no_stack(void **state)
{
    enum { DEPTH = 100000 };
    (void)state;
    test_scene *scene = test_scene_new();
    char *text = SP_NEW(&scene->build.arena, char, 2 * DEPTH + 1);
    memset(text, '[', DEPTH);
    memset(text + DEPTH, ']', DEPTH);
    assert_int_equal(read_into(scene, text), SP_BAD_USAGE);
    assert_says(scene, "must be an object");
    test_scene_free(scene);
}

static void objects_merge_rules_add_up_and_lists_replace(void **state)
{
    (void)state;
    test_scene *scene =
        read_new("{\"light\": {\"samples\": 5, \"bounces\": 1}, \"lod\": {\"ratios\": "
                 "[0.6, 0.3]}, \"rules\": [{\"node\": \"A\"}]}");
    assert_int_equal(read_into(scene, "{\"light\": {\"bounces\": 0}, \"lod\": {\"ratios\": 0.2}, "
                                      "\"rules\": [{\"node\": \"B\"}]}"),
                     SP_DONE);
    assert_int_equal(scene->settings.light.samples, 5);
    assert_int_equal(scene->settings.light.bounces, 0);
    assert_int_equal(scene->settings.lod.ratios.count, 1);
    assert_int_equal(scene->settings.rules.count, 2);
    assert_string_equal(scene->settings.rules.items[1].node, "B");
    test_scene_free(scene);
}

static void paths_are_relative_to_their_file(void **state)
{
    (void)state;
    test_scene *scene =
        read_new("{\"inputs\": [\"props\\\\a.obj\", \"/b.obj\"], \"light\": {\"sky\": \"c.hdr\"}}");
    assert_string_equal(scene->settings.inputs.items[0].path, "art/props/a.obj");
    assert_string_equal(scene->settings.inputs.items[1].path, "/b.obj");
    assert_string_equal(scene->settings.light.sky.images.items[0], "art/c.hdr");
    assert_true(scene->settings.light.sky.given && scene->settings.light.sky.intensity == 1);
    test_scene_free(scene);
}

static void angles_turn_about_x_then_y_then_z(void **state)
{
    (void)state;
    test_scene *scene =
        read_new("{\"inputs\": {\"path\": \"a\", \"rotation\": [90, 90, 0], \"scale\": 2}}");
    const double wanted[4] = {0.5, 0.5, -0.5, 0.5}; /* takes +Y to +X, and +X to -Z */
    for (int i = 0; i < 4; i++)
        assert_true(fabs(scene->settings.inputs.items[0].rotation[i] - wanted[i]) < 1e-12);
    assert_true(scene->settings.inputs.items[0].scale[2] == 2);
    test_scene_free(scene);
}

static void set_takes_json_or_else_a_string(void **state)
{
    (void)state;
    test_scene *scene = test_scene_new();
    const char *good[] = {"import.up=z", "lod.ratios=[0.5,0.1]", "light={\"samples\":7}",
                          "light.texels_per_metre=3", "light.texels_per_metre=auto"};
    for (size_t i = 0; i < SP_LENGTH(good); i++)
        assert_int_equal(sp_settings_assign(&scene->build, "", good[i], &scene->settings), SP_DONE);
    assert_int_equal(scene->settings.import.up, SP_UP_Z);
    assert_int_equal(scene->settings.lod.ratios.count, 2);
    assert_int_equal(scene->settings.light.samples, 7);
    assert_true(scene->settings.light.texels_per_metre == SP_AUTO);
    const char *bad[] = {"light", "=1", "light..x=1", "lod.ratios=[0.5", "lod.ratios.0=0.5",
                         "a.b=c"};
    for (size_t i = 0; i < SP_LENGTH(bad); i++)
        assert_int_equal(sp_settings_assign(&scene->build, "", bad[i], &scene->settings),
                         SP_BAD_USAGE);
    test_scene_free(scene);
}

static void stored_settings_read_back_exactly_and_hold_no_path(void **state)
{
    (void)state;
    test_scene *scene =
        read_new("{\"inputs\": \"a.obj\", \"import\": {\"scale\": 0.30000000000000004, "
                 "\"texture_paths\": \"t\"}, \"light\": {\"sky\": \"s.hdr\"}, \"vis\": "
                 "{\"view_volumes\": [{\"low\": [0, 0, 0], \"high\": [1, 2, 3]}]}}");
    const char *stored = sp_option_write(&scene->build.arena, &sp_option_root, &scene->settings);
    assert_null(strstr(stored, "art/"));
    test_scene *again = read_new(stored);
    assert_true(again->settings.import.scale == 0.30000000000000004);
    assert_true(again->settings.vis.view_volumes.items[0].high[2] == 3);
    assert_string_equal(sp_option_write(&again->build.arena, &sp_option_root, &again->settings),
                        stored);
    test_scene_free(again);
    test_scene_free(scene);
}

static void terrain_must_be_complete(void **state)
{
    (void)state;
    test_scene *scene = read_new("{\"terrain\": {\"heightmap\": \"a.png\", \"size\": [1, 1]}}");
    assert_int_equal(sp_settings_check(&scene->build, &scene->settings), SP_BAD_USAGE);
    assert_says(scene, "'height'");
    assert_int_equal(read_into(scene, "{\"terrain\": {\"height\": [0, 0]}}"), SP_DONE);
    assert_int_equal(sp_settings_check(&scene->build, &scene->settings), SP_DONE);
    test_scene_free(scene);
}

static void presets_are_valid_and_in_the_order_of_their_names(void **state)
{
    (void)state;
    const char *names = SP_PRESET_NAMES;
    for (size_t i = 0; i < SP_LENGTH(sp_presets); i++) {
        test_scene_free(read_new(sp_presets[i].json));
        assert_memory_equal(names, sp_presets[i].name, strlen(sp_presets[i].name));
        names += strlen(sp_presets[i].name) + 1;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_placed_and_explained),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(deep_nesting_needs_no_stack),
        cmocka_unit_test(objects_merge_rules_add_up_and_lists_replace),
        cmocka_unit_test(paths_are_relative_to_their_file),
        cmocka_unit_test(angles_turn_about_x_then_y_then_z),
        cmocka_unit_test(set_takes_json_or_else_a_string),
        cmocka_unit_test(stored_settings_read_back_exactly_and_hold_no_path),
        cmocka_unit_test(terrain_must_be_complete),
        cmocka_unit_test(presets_are_valid_and_in_the_order_of_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
