#ifndef SP_FUZZ_PACK_MUTATOR_H
#define SP_FUZZ_PACK_MUTATOR_H

#include "scenepack.h"

/* Shows the mutator an input that opened, so that it can keep the seeds among them. */
void pack_mutator_notice(const sp_pack *pack);

#endif
