/* Whether a point of a surface is one that anybody sees, judged by the backs of faces around it. */
#ifndef SP_LIGHT_BACKFACE_TEST_H
#define SP_LIGHT_BACKFACE_TEST_H

#include "tools/scenec/light/tracer.h"

/* What a few rays over the hemisphere meet. */
typedef struct sp_backface_view {
    uint32_t back_count; /* of one-sided faces, out of 16 */
    bool in_shell;       /* it sees many backs, counting those of two-sided faces */
    bool is_cramped;     /* it sees next to nothing further off than the size of a room */
    bool buried;         /* it lies in a solid */
} sp_backface_view;

/* A point that sees more backs than this is behind the scenes. Fewer may be stray faces. */
#define SP_MAX_STRAY_BACKS 2u

sp_backface_view sp_backface_test(const sp_tracer *tracer, sp_vec3 eye, sp_vec3 normal);

typedef struct sp_viewpoint {
    sp_vec3 eye, normal;
} sp_viewpoint;

/* Of some places that could each stand for the rest, the first, unless it is hidden and a face
 * parts it from one that is not. Returns an index. */
size_t sp_choose_unhidden(const sp_tracer *tracer, const sp_viewpoint *places, size_t count);

#endif
