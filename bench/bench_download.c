/* The size of a download beside xz's and gltfpack's, when it first shows, and how fast it unpacks.
 */
#define _DEFAULT_SOURCE
#include "bench/harness.h"
#include "scenepack_download.h"
#include "tools/common/base/output.h"
#include "tools/common/base/text.h"
#include "tools/scenedump/download/encode.h"

#include <spawn.h>
#include <sys/wait.h>

extern char **environ;

enum { ROUNDS = 7, PIECE_SIZE = 4096 };

typedef struct unpacking {
    sp_bytes file;
    void *memory;
    size_t memory_size;
    size_t first_preview_at; /* bytes received; 0 if there is none */
    const void *pack;
    size_t pack_size;
} unpacking;

/* In pieces, as from a network, and with every checksum. */
static void unpack(void *context)
{
    unpacking *self = context;
    sp_download *download;
    size_t at = SP_DOWNLOAD_HEADER_SIZE;
    if (sp_download_init(self->file.data, at, self->memory, self->memory_size, &download) != SP_OK)
        return;
    while (at < self->file.size) {
        size_t size = self->file.size - at < PIECE_SIZE ? self->file.size - at : PIECE_SIZE;
        sp_download_feed(download, self->file.data + at, size);
        at += size;
        sp_download_info info = sp_download_get_info(download);
        if (info.preview_count > 0 && self->first_preview_at == 0)
            self->first_preview_at = at;
    }
    sp_download_finish(download, &self->pack, &self->pack_size);
}

/* Runs a peer, and gives the size of the file that it makes, or 0. */
static double size_by(const char *const *words, const char *made)
{
    pid_t child;
    int status;
    if (posix_spawnp(&child, words[0], NULL, NULL, (char *const *)words, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        bench_remark("%s is missing, or failed", words[0]);
        return 0;
    }
    double size = (double)sp_os_file_facts(made).size;
    sp_os_remove(made);
    return size;
}

static void compare_with_peers(bench *self, sp_build *build, const char *scene, sp_bytes pack,
                               double size)
{
    const char *copy = sp_arena_format(&self->arena, "%s/sent.spk", self->folder);
    build->force = true;
    if (sp_write_output(build, copy, SP_TYPE_PACK, pack) != SP_DONE)
        bench_fail(self, "cannot write %s", copy);
    double xz = size_by((const char *[]){"xz", "-6", "-T1", "--force", copy, NULL},
                        sp_arena_format(&self->arena, "%s.xz", copy));
    if (xz > 0)
        bench_at_most("  of what xz -6 makes of the pack", 100 * size / xz, "%", 80);

    if (!sp_text_ends_with(scene, ".glb") && !sp_text_ends_with(scene, ".gltf") &&
        !sp_text_ends_with(scene, ".obj"))
        return;
    const char *glb = sp_arena_format(&self->arena, "%s/sent.glb", self->folder);
    double packed = size_by((const char *[]){"gltfpack", "-cc", "-i", scene, "-o", glb, NULL}, glb);
    if (packed > 0)
        bench_figure("gltfpack -cc: lossy, and with nothing baked", packed / 1e6, "MB");
}

static void measure_file(bench *self, sp_build *build, const char *scene, sp_bytes pack,
                         sp_bytes file)
{
    unpacking task = {.file = file};
    sp_download_size(file.data, file.size, &task.memory_size);
    task.memory = sp_arena_alloc(&self->arena, task.memory_size, 1);
    bench_runner runner = {.run = unpack, .context = &task};
    bench_race(&runner, 1, ROUNDS);
    if (task.pack_size != pack.size || memcmp(task.pack, pack.data, pack.size) != 0)
        bench_fail(self, "the pack came back changed");
    bench_at_least("unpacking", (double)pack.size / runner.seconds / 1e6, "MB/s", 200);
    if (task.first_preview_at > 0)
        bench_figure("arrived before the first preview",
                     100.0 * (double)task.first_preview_at / (double)file.size, "%");
    bench_figure("the pack", (double)pack.size / 1e6, "MB");
    bench_figure("the download", (double)file.size / 1e6, "MB");
    compare_with_peers(self, build, scene, pack, (double)file.size);
}

static void measure(bench *self, const char *scene)
{
    bench_pack compiled;
    if (!bench_compile(self, scene, "--preset draft", &compiled))
        return;
    const sp_disk_header *header = sp_pack_header(&compiled.pack);
    sp_bytes pack = {(uint8_t *)header, (size_t)header->file_size};
    sp_build build = {0};
    sp_bytes file;
    double start = bench_seconds();
    if (sp_pack_verify(&compiled.pack, NULL) == SP_OK &&
        sp_encode_download(&build, &compiled.pack, &file) == SP_DONE) {
        bench_figure("packing", (double)pack.size / (bench_seconds() - start) / 1e6, "MB/s");
        measure_file(self, &build, scene, pack, file);
    } else {
        bench_fail(self, "no download could be made of it");
    }
    sp_build_free(&build);
    sp_pack_unmap(&compiled.pack);
}

int main(int argc, char **argv)
{
    return bench_main(argc, argv, "Downloads", measure);
}
