/* The compiler: a request goes in, and a model comes out. It reports through callbacks, can be
 * cancelled by one, and neither prints nor exits. Batches and watching are loops over requests.
 *
 * The program's main must call sp_import_serve when it is started as that worker. */
#ifndef SP_PIPELINE_COMPILE_H
#define SP_PIPELINE_COMPILE_H

#include "tools/common/settings/scene_file.h"
#include "tools/scenec/pipeline/stages.h"

/* Plain data, so that it can be sent to another process. Only `input` is required. */
typedef struct sp_request {
    const char *input; /* a model or a scene file */
    sp_overrides overrides;
    sp_names input_folders; /* that the user named, from which a model may take files */
    const char *cache_folder;
    sp_key tool;                 /* from sp_compiler_key, if there is a cache */
    uint32_t shard, shard_count; /* as in sp_work_store; a shard leaves the model unfinished */
    uint32_t thread_count;
    bool werror;
    bool force;       /* as in sp_build */
    bool only_import; /* stop once there is a source */
} sp_request;

/* What lasts from one request to the next. Start from zero, and fill in what is wanted. */
typedef struct sp_compiler {
    sp_listener listener;
    const sp_memory_policy *memory; /* for when memory runs out after sp_compile has returned */
    /* If not NULL, this is called between import and the stages, and may fail the request. */
    sp_result (*before_stages)(void *context, sp_build *build, const sp_settings *settings);
    void *context;
    /* Where a tiled build keeps its temporary files; by default in the cache, or else here. */
    const char *spill_folder;
    sp_process importer; /* private: started when it is first needed */
} sp_compiler;

/* A request's results. It must not be moved. */
typedef struct sp_compilation {
    sp_build build; /* its memory, its messages and the files that it read */
    sp_settings settings;
    sp_source source;
    sp_welded welded;
    sp_model model;
    struct sp_tiling *tiling; /* NULL unless the model is an index; see tiles/world.h */
    sp_timings timings;
    bool cached; /* as a whole */
    sp_memory_policy memory;
} sp_compilation;

/* Gives SP_CANCELLED if the progress callback returned false. After SP_DONE the model has passed
 * its budgets and `werror`. Whatever the result, free the compilation afterwards. */
sp_result sp_compile(sp_compiler *compiler, const sp_request *request, sp_compilation *compilation);

void sp_compilation_free(sp_compilation *compilation);

void sp_compiler_close(sp_compiler *compiler);

/* Tells this program's results in a cache from any other's. */
sp_key sp_compiler_key(void);

/* What a request's settings come to. With no input, they are those that every input would share. */
sp_result sp_request_settings(sp_build *build, const sp_request *request, sp_settings *settings);

#endif
