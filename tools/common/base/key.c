/* Cache keys. Each addition is hashed alone and then with the key so far, so that "ab", "c" and
 * "a", "bc" give different keys. */
#include "tools/common/base/key.h"

#include <string.h>
#include <xxhash.h>

void sp_key_add(sp_key *key, const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    uint64_t both[4] = {key->low, key->high, hash.low64, hash.high64};
    hash = XXH3_128bits(both, sizeof both);
    *key = (sp_key){hash.low64, hash.high64};
}

void sp_key_add_text(sp_key *key, const char *text)
{
    sp_key_add(key, text, text ? strlen(text) + 1 : 0);
}

void sp_key_add_number(sp_key *key, uint64_t number)
{
    sp_key_add(key, &number, sizeof number);
}
