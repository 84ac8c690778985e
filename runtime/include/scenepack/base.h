/* The version, statuses, vectors and transforms. */
#ifndef SCENEPACK_BASE_H
#define SCENEPACK_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SP_VERSION "1.1.0"

#ifndef SP_API
#if defined(__GNUC__) && !defined(_WIN32)
#define SP_API __attribute__((visibility("default")))
#else
#define SP_API
#endif
#endif

/* The index of nothing. */
#define SP_NONE 0xFFFFFFFFu

typedef enum sp_status {
    SP_OK = 0,
    SP_ERR_ARGUMENT = 1,     /* an index or a number out of range, or unsuitable memory */
    SP_ERR_IO = 2,           /* the file cannot be opened or mapped */
    SP_ERR_NOT_A_PACK = 3,   /* the signature is wrong */
    SP_ERR_TEXT_MODE = 4,    /* a pack whose line ends were converted in a copy */
    SP_ERR_TRUNCATED = 5,    /* shorter than its header says */
    SP_ERR_CORRUPT = 6,      /* a checksum, an index or a size is wrong */
    SP_ERR_UNSUPPORTED = 7,  /* a sound pack that needs a newer runtime */
    SP_ERR_FULL = 8,         /* your array is too short for the list of results */
    SP_ERR_MISSING = 9,      /* the pack does not have what this call asks for */
    SP_ERR_GRAPHICS = 10,    /* the OpenGL context cannot do what the renderer needs */
    SP_ERR_WRONG_STATE = 11, /* the state was made for another pack */
    SP_ERR_NOT_UPDATED = 12, /* the state has changed since its last update */
    SP_ERR_NOT_LOADED = 13,  /* the answer depends on a placement that has no pack yet */
    SP_ERR_WORLD_FULL = 14,  /* the world has no room for another placement */
    /* With these a world's calls say which argument was wrong. */
    SP_ERR_PLACEMENT = 15,    /* an id that is stale, or was never set */
    SP_ERR_NODE = 16,         /* a node that is merged, or is not there */
    SP_ERR_TRANSFORM = 17,    /* not finite, or it flattens space */
    SP_ERR_OPTIONS = 18,      /* out of range, or not begun from their defaults */
    SP_ERR_RAY = 19,          /* not finite, or without a direction */
    SP_ERR_MAX_DISTANCE = 20, /* not above 0 */
    SP_ERR_SHAPE = 21,        /* a shape, point or move that is not finite, or a negative size */
    SP_ERR_VIEW = 22,         /* not finite, or without a direction */
    SP_ERR_MEMORY = 23        /* your memory is NULL, too small or misaligned */
} sp_status;

/* A sentence for a person. Never NULL. */
SP_API const char *sp_status_text(sp_status status);

/* The SP_VERSION of the library that is running. */
SP_API const char *sp_version(void);

typedef struct sp_vec3 {
    float x, y, z;
} sp_vec3;

/* Empty when `low` is above `high`. */
typedef struct sp_box {
    sp_vec3 low, high;
} sp_box;

/* Three rows that multiply a column (x, y, z, 1). */
typedef struct sp_transform {
    float m[3][4];
} sp_transform;

/* Many packs, placed at run time; see sp_world_init. */
typedef struct sp_world sp_world;

/* The handle of a placement in a world; see sp_world_place. All zero, it names nothing. */
typedef struct sp_placement_id {
    uint32_t index;      /* below the world's capacity, so it can index arrays of your own */
    uint32_t generation; /* tells it from the others that have had that index */
} sp_placement_id;

#ifdef __cplusplus
}
#endif

#endif
