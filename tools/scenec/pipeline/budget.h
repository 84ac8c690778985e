/* Measures a finished model against the scene file's budgets. */
#ifndef SP_PIPELINE_BUDGET_H
#define SP_PIPELINE_BUDGET_H

#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"

/* At level 0, with instances expanded and switches as they start. */
uint64_t sp_drawn_triangle_count(const sp_model *model);

/* Reports every budget that is exceeded. */
sp_result sp_budget_check(sp_build *build, const sp_budget_settings *budgets,
                          const sp_model *model);

#endif
