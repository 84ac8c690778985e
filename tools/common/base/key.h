/* Content hashes (XXH3, 128 bits), for cache keys and for telling whether a file has changed. */
#ifndef SP_COMMON_KEY_H
#define SP_COMMON_KEY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A hash of everything that has been added to it, in order. Zero is a valid start. */
typedef struct sp_key {
    uint64_t low, high;
} sp_key;

void sp_key_add(sp_key *key, const void *bytes, size_t size);
void sp_key_add_text(sp_key *key, const char *text); /* NULL differs from "" */
void sp_key_add_number(sp_key *key, uint64_t number);

static inline bool sp_key_equals(sp_key a, sp_key b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
