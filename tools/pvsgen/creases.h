/* Keeps open the lines of sight that run along concave creases. */
#ifndef SP_PVSGEN_CREASES_H
#define SP_PVSGEN_CREASES_H

#include "tools/pvsgen/repair.h"

/* Widens the portals that the wedges in one leaf reach beyond. */
void sp_widen_at_creases(sp_repairs *repairs, const sp_vis_leaf *leaf);

#endif
