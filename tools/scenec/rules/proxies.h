/* Finds the meshes that were exported for a game's physics or navigation, and not to be seen. */
#ifndef SP_RULES_PROXIES_H
#define SP_RULES_PROXIES_H

#include "tools/common/model/source.h"

typedef enum sp_proxy_kind {
    SP_PROXY_NONE,
    SP_PROXY_COLLIDER, /* solid, but not drawn */
    SP_PROXY_OTHER     /* a navigation mesh or an occluder, which is neither */
} sp_proxy_kind;

/* An sp_proxy_kind for each node. It is about the node's own triangles, and not its children's. */
const uint8_t *sp_find_proxies(sp_arena *arena, const sp_source *source);

#endif
