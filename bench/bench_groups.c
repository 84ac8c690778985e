/* What light groups cost: in the bake and the pack, at each switching, and in a second bake. The
 * scene is a row of painted rooms with a lamp in each, at the default density. */
#include "bench/harness.h"
#include "scenepack/lighting.h"
#include "tools/common/base/text.h"

#include <stdio.h>
#include <string.h>

#define ROOM_COUNT 32u
#define EDITED_ROOM_COUNT 24u
#define SWITCHINGS 10000u

/* A box as six quads that face out of it, or into it if its x runs backward. */
static void write_box(FILE *file, const char *material, sp_vec3 low, sp_vec3 high)
{
    static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    fprintf(file, "usemtl %s\n", material);
    for (int i = 0; i < 8; i++)
        fprintf(file, "v %g %g %g\n", i & 1 ? high.x : low.x, i & 2 ? high.y : low.y,
                i & 4 ? high.z : low.z);
    for (int i = 0; i < 6; i++)
        fprintf(file, "f %d %d %d %d\n", faces[i][0] - 8, faces[i][1] - 8, faces[i][2] - 8,
                faces[i][3] - 8);
}

/* Rooms of 4 x 3 x 4 m along +x, joined by doorways. NULL if it cannot be written. */
static const char *write_rooms(bench *self, uint32_t count)
{
    const char *path = sp_arena_format(&self->arena, "%s/rooms%u.obj", self->folder, count);
    FILE *paints = fopen(sp_arena_format(&self->arena, "%s/rooms.mtl", self->folder), "w");
    if (!paints)
        return NULL;
    fputs("newmtl plaster\nKd 0.7 0.7 0.7\nnewmtl paint\nKd 0.7 0.55 0.4\n", paints);
    FILE *file = fclose(paints) == 0 ? fopen(path, "w") : NULL;
    if (!file)
        return NULL;
    fputs("mtllib rooms.mtl\ns off\n", file);
    write_box(file, "plaster", sp_v3(4 * (float)count, 0, -2), sp_v3(0, 3, 2));
    for (uint32_t i = 1; i < count; i++) {
        float x = 4 * (float)i;
        write_box(file, "paint", sp_v3(x - 0.15f, 0, -2.1f), sp_v3(x + 0.15f, 3.1f, -0.6f));
        write_box(file, "paint", sp_v3(x - 0.15f, 0, 0.6f), sp_v3(x + 0.15f, 3.1f, 2.1f));
        write_box(file, "paint", sp_v3(x - 0.15f, 2.2f, -0.6f), sp_v3(x + 0.15f, 3.1f, 0.6f));
    }
    return fclose(file) == 0 ? path : NULL;
}

typedef struct hotel {
    uint32_t room_count;
    bool is_grouped;
    float shift;       /* of the fourth lamp, in metres */
    const char *flags; /* more, each after a space */
} hotel;

static bool compile_hotel(bench *self, hotel plan, bench_pack *out)
{
    const char *scene = write_rooms(self, plan.room_count);
    if (!scene) {
        bench_fail(self, "cannot write the rooms in %s", self->folder);
        return false;
    }
    sp_text flags = {0};
    sp_text_format(&self->arena, &flags, "--no-vis --no-lod%s --set light.lights=[", plan.flags);
    for (uint32_t i = 0; i < plan.room_count; i++)
        sp_text_format(&self->arena, &flags,
                       "{\"type\":\"point\",\"position\":[%g,2.4,1.2],\"candela\":50%s},",
                       4 * (float)i + 2 + (i == 3 ? plan.shift : 0),
                       plan.is_grouped ? sp_arena_format(&self->arena, ",\"group\":\"%u\"", i)
                                       : "");
    sp_text_format(&self->arena, &flags, "]");
    return bench_compile(self, scene, sp_text_string(&flags), out);
}

static bool have_same_section(const sp_pack *a, const sp_pack *b, uint32_t kind)
{
    return a->private_count[kind] == b->private_count[kind] &&
           memcmp(a->private_data[kind], b->private_data[kind],
                  a->private_count[kind] * sp_section_stride(kind)) == 0;
}

static bool have_same_light(const sp_pack *a, const sp_pack *b)
{
    return have_same_section(a, b, SP_SECTION_LIGHT_TEXELS) &&
           have_same_section(a, b, SP_SECTION_PACKED_PROBES);
}

static void measure_switching(bench *self, const sp_pack *pack)
{
    size_t size = sp_lighting_size(pack);
    sp_lighting *lighting;
    sp_lightmap map;
    if (sp_lightmap_get(pack, &map) != SP_OK ||
        sp_lighting_init(pack, sp_arena_alloc(&self->arena, size, 1), size, &lighting) != SP_OK) {
        bench_fail(self, "the pack gives no lighting");
        return;
    }
    double started = bench_seconds();
    for (uint32_t i = 0; i < SWITCHINGS; i += 2) {
        uint32_t group = (uint32_t)bench_uniform(self, 0, ROOM_COUNT) % ROOM_COUNT;
        for (int on = 0; on < 2; on++) {
            float factor = on ? 1 : bench_uniform(self, 0, 0.9f);
            sp_lighting_set_group(lighting, group, (float[]){factor, factor, factor});
            sp_lighting_update(lighting, NULL);
        }
    }
    bench_at_most("switching one group", (bench_seconds() - started) / SWITCHINGS * 1e3, "ms", 1);
    bench_figure("  the density", map.texels_per_metre, "texels/m");
    bench_figure("  the lighting's memory", (double)size / 1e6, "MB");
    if (!have_same_light(sp_lighting_pack(lighting), pack))
        bench_fail(self, "%u switchings do not return to the same bytes", SWITCHINGS);
}

static void measure_groups(bench *self)
{
    bench_pack plain;
    bench_pack grouped;
    if (!compile_hotel(self, (hotel){ROOM_COUNT, false, 0, ""}, &plain))
        return;
    double plain_size = (double)plain.pack.private_size;
    sp_pack_unmap(&plain.pack);
    if (!compile_hotel(self, (hotel){ROOM_COUNT, true, 0, ""}, &grouped))
        return;
    bench_figure("32 rooms without groups", plain.seconds, "s");
    bench_at_most("with a group each: time", grouped.seconds / plain.seconds, "times", 2.5);
    bench_at_most("  size", (double)grouped.pack.private_size / plain_size, "times", 4);
    bench_figure("  memory", grouped.memory / plain.memory, "times");
    measure_switching(self, &grouped.pack);
    sp_pack_unmap(&grouped.pack);
}

/* Any earlier run's cache is emptied by a first, tiny build that may keep next to nothing. */
static void measure_second_bake(bench *self)
{
    const char *cached = sp_arena_format(&self->arena, " --cache %s/groups-cache", self->folder);
    const char *emptied = sp_arena_format(&self->arena, "%s --cache-size 0.001 --no-light", cached);
    const hotel plans[] = {{1, false, 0, emptied},
                           {EDITED_ROOM_COUNT, true, 0, cached},
                           {EDITED_ROOM_COUNT, true, 0.7f, cached}};
    bench_pack packs[SP_LENGTH(plans)];
    for (size_t i = 0; i < SP_LENGTH(plans); i++) {
        if (!compile_hotel(self, plans[i], &packs[i]))
            return;
        sp_pack_unmap(&packs[i].pack);
    }
    bench_at_most("moving one lamp of 24", 100 * packs[2].seconds / packs[1].seconds, "% of a bake",
                  25);
}

int main(int argc, char **argv)
{
    (void)argc;
    bench self = bench_begin(argv[0], "Light groups");
    measure_groups(&self);
    measure_second_bake(&self);
    return bench_end(&self);
}
