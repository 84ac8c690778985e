/* The compiler as a library: requests, cancelling, and a worker that serves many models. */
#define _POSIX_C_SOURCE 200809L
#include "tests/support/scene.h"
#include "tools/scenec/import/import.h"
#include "tools/scenec/pipeline/compile.h"

#include <signal.h>
#include <string.h>

static const sp_request prop = {.input = "tests/golden/scenes/prop.json", .thread_count = 2};

static sp_key compile_to_hash(sp_compiler *compiler, const sp_request *request)
{
    sp_compilation compilation;
    sp_key hash = {0};
    assert_int_equal(sp_compile(compiler, request, &compilation), SP_DONE);
    sp_bytes pack = sp_model_encode(&compilation.model, &compilation.build.arena);
    sp_key_add(&hash, pack.data, pack.size);
    sp_compilation_free(&compilation);
    return hash;
}

static void one_importer_serves_many_requests_and_is_replaced_if_it_dies(void **unused)
{
    (void)unused;
    sp_compiler compiler = {0};
    sp_key wanted = compile_to_hash(&compiler, &prop);
    pid_t first = (pid_t)compiler.importer.id;
    assert_true(sp_key_equals(compile_to_hash(&compiler, &prop), wanted));
    assert_int_equal(compiler.importer.id, first);

    assert_int_equal(kill(first, SIGKILL), 0);
    assert_true(sp_key_equals(compile_to_hash(&compiler, &prop), wanted));
    assert_int_not_equal(compiler.importer.id, first);
    sp_compiler_close(&compiler);
}

static void a_hung_importer_costs_only_its_model(void **unused)
{
    (void)unused;
    const char *limit = "import.time_limit=1";
    sp_request hurried = prop;
    hurried.overrides.assignments = (sp_names){&limit, 1, 1};
    sp_compiler compiler = {0};
    sp_key wanted = compile_to_hash(&compiler, &prop);
    assert_int_equal(kill((pid_t)compiler.importer.id, SIGSTOP), 0);

    sp_compilation compilation;
    assert_int_equal(sp_compile(&compiler, &hurried, &compilation), SP_BAD_INPUT);
    assert_string_equal(compilation.build.messages.items[0].code, "import-time");
    sp_compilation_free(&compilation);
    assert_true(sp_key_equals(compile_to_hash(&compiler, &prop), wanted));
    sp_compiler_close(&compiler);
}

typedef struct canceller {
    const char *task; /* the first that starts so is cancelled */
    bool has_cancelled;
} canceller;

static bool cancel_task(void *context, const char *task, size_t done, size_t total)
{
    canceller *self = context;
    (void)done;
    (void)total;
    assert_false(self->has_cancelled);
    self->has_cancelled = task && strncmp(task, self->task, strlen(self->task)) == 0;
    return !self->has_cancelled;
}

static void a_cancelled_compile_leaves_the_compiler_usable(void **unused)
{
    (void)unused;
    static const char *const tasks[] = {"import", "weld", "bvh", "trees"};
    sp_compiler compiler = {0};
    sp_key wanted = compile_to_hash(&compiler, &prop);
    for (size_t i = 0; i < SP_LENGTH(tasks); i++) {
        canceller at = {tasks[i], false};
        compiler.listener = (sp_listener){.progress = cancel_task, .context = &at};
        sp_compilation compilation;
        assert_int_equal(sp_compile(&compiler, &prop, &compilation), SP_CANCELLED);
        assert_int_equal(compilation.model.sections.count, 0);
        sp_compilation_free(&compilation);
    }
    compiler.listener = (sp_listener){0};
    assert_true(sp_key_equals(compile_to_hash(&compiler, &prop), wanted));
    sp_compiler_close(&compiler);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], SP_WORKER_FLAG) == 0)
        sp_import_serve();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_importer_serves_many_requests_and_is_replaced_if_it_dies),
        cmocka_unit_test(a_hung_importer_costs_only_its_model),
        cmocka_unit_test(a_cancelled_compile_leaves_the_compiler_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
