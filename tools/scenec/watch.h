/* --watch: builds again whenever something that a build read changes. */
#ifndef SP_SCENEC_WATCH_H
#define SP_SCENEC_WATCH_H

#include "tools/scenec/run.h"

/* Runs until the process is ended, unless the command line itself is at fault. */
sp_result sp_watch(const sp_run *run);

#endif
