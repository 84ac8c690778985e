/* XXH32, which the format uses for its checksums. It is written out here because the runtime links
 * only libc; a test holds it to the xxHash library. */
#include "runtime/core/pack/pack.h"

#include <string.h>

static const uint32_t hash_primes[5] = {2654435761u, 2246822519u, 3266489917u, 668265263u,
                                        374761393u};

static uint32_t hash_rotate(uint32_t x, unsigned bits)
{
    return x << bits | x >> (32 - bits);
}

static uint32_t hash_word(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint32_t hash_round(uint32_t lane, const uint8_t *bytes)
{
    lane = hash_rotate(lane + hash_word(bytes) * hash_primes[1], 13) * hash_primes[0];
#if defined(__GNUC__) && defined(__SSE2__)
    /* Keeps the lanes out of one vector: SSE2 cannot multiply it, and takes four times as long. */
    __asm__("" : "+r"(lane));
#endif
    return lane;
}

uint32_t sp_checksum(const void *bytes, size_t size)
{
    const uint32_t *prime = hash_primes;
    const uint8_t *data = (const uint8_t *)bytes;
    size_t at = 0;
    uint32_t hash = prime[4];
    if (size >= 16) {
        uint32_t lanes[4] = {prime[0] + prime[1], prime[1], 0, 0 - prime[0]};
        for (; size - at >= 16; at += 16) {
            lanes[0] = hash_round(lanes[0], data + at);
            lanes[1] = hash_round(lanes[1], data + at + 4);
            lanes[2] = hash_round(lanes[2], data + at + 8);
            lanes[3] = hash_round(lanes[3], data + at + 12);
        }
        hash = hash_rotate(lanes[0], 1) + hash_rotate(lanes[1], 7) + hash_rotate(lanes[2], 12) +
               hash_rotate(lanes[3], 18);
    }
    hash += (uint32_t)size;
    for (; size - at >= 4; at += 4)
        hash = hash_rotate(hash + hash_word(data + at) * prime[2], 17) * prime[3];
    for (; at < size; at++)
        hash = hash_rotate(hash + data[at] * prime[4], 11) * prime[0];
    hash = (hash ^ hash >> 15) * prime[1];
    hash = (hash ^ hash >> 13) * prime[2];
    return hash ^ hash >> 16;
}

uint32_t sp_head_checksum(const sp_disk_header *header)
{
    size_t start = offsetof(sp_disk_header, file_size);
    size_t end = sizeof *header + header->section_count * sizeof(sp_disk_section);
    return sp_checksum((const uint8_t *)header + start, end - start);
}
