/* What a cache entry depends on besides its inputs: the compiler's sources, and the versions of the
 * libraries that shape a pack. It is the same on every system, so they can share a cache. */
#include "tools/scenec/import/import.h"
#include "tools/scenec/pipeline/compile.h"

#include <libqhull_r/libqhull_r.h>
#include <meshoptimizer.h>
#include <tiffvers.h>
#include <webp/decode.h>

/* The Makefile hashes the sources, and the headers of the libraries that have no version. */
static const char source_hash[] = {
#include "source_hash.inc"
};

sp_key sp_compiler_key(void)
{
    const int versions[] = {(int)sp_assimp_version(), MESHOPTIMIZER_VERSION, TIFFLIB_VERSION,
                            WebPGetDecoderVersion()};
    sp_key key = {0};
    sp_key_add_text(&key, source_hash);
    sp_key_add_text(&key, qh_version);
    sp_key_add(&key, versions, sizeof versions);
    return key;
}
