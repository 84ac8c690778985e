/* Reads models in a worker process, so that a crash or a hang in a parser is only an error. */
#ifndef SP_IMPORT_WORKER_H
#define SP_IMPORT_WORKER_H

#include "tools/common/base/os.h"
#include "tools/common/settings/settings.h"

/* Reads one input into `scene`, in build->arena. `worker` is started if it is not running. */
sp_result sp_import_in_worker(sp_build *build, sp_process *worker, const sp_input_settings *input,
                              const sp_import_settings *settings, sp_source *scene);

#endif
