/* Says which nodes took the lightmap's texels, by the area of their triangles in the atlas. */
#include "tools/scenec/unwrap/unwrap.h"

#include "tools/common/base/dedupe.h"
#include "tools/common/base/text.h"
#include "tools/common/geometry/footprint.h"
#include "tools/scenec/unwrap/density.h"

#define MAX_NAMED_NODES 4

/* `corners` are the triangle's three. */
static double texels_of_triangle(const sp_welded *welded, const sp_welded_triangle *triangle,
                                 const sp_disk_light_vertex *corners)
{
    double side_count = welded->traits[triangle->traits].flags & SP_DISK_TRAIT_TWO_SIDED ? 2 : 1;
    if (corners->mode != SP_DISK_LIT_BY_TEXEL)
        return 0;
    sp_vec2 flat[3];
    for (int i = 0; i < 3; i++)
        flat[i] = (sp_vec2){corners[i].texel[0], corners[i].texel[1]};
    return side_count * fabsf(sp_flat_cross(flat[0], flat[1], flat[2])) / 2;
}

static double *texels_of_nodes(sp_arena *scratch, const sp_welded *welded, const sp_pack *pack)
{
    double *nodes = SP_NEW(scratch, double, SP_COUNT(pack, NODES));
    double *meshes = SP_NEW(scratch, double, welded->mesh_count);
    const sp_disk_light_vertex *corners = SP_ARRAY(pack, LIGHT_VERTICES);
    for (uint32_t m = 0; m < welded->mesh_count; m++) {
        for (uint32_t i = 0; i < welded->meshes[m].triangle_count; i++, corners += 3) {
            const sp_welded_triangle *triangle = &welded->meshes[m].triangles[i];
            *(m == 0 ? &nodes[triangle->node] : &meshes[m]) +=
                texels_of_triangle(welded, triangle, corners);
        }
    }
    for (uint32_t i = 1; i < welded->instance_count; i++) {
        const sp_disk_light_region *region = &SP_ARRAY(pack, LIGHT_REGIONS)[i];
        nodes[welded->instances[i].node] +=
            meshes[welded->instances[i].mesh] * region->scale * region->scale;
    }
    return nodes;
}

void sp_report_texel_shares(sp_build *build, const sp_welded *welded, const sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    if (SP_COUNT(&pack, LIGHT_VERTICES) == 0)
        return;
    sp_arena *scratch = &build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    double *texels = texels_of_nodes(scratch, welded, &pack);
    /* Copies of a prop often have one name, which is stored once. They count together. */
    uint32_t *names = SP_NEW(scratch, uint32_t, SP_COUNT(&pack, NODES));
    for (uint32_t i = 0; i < SP_COUNT(&pack, NODES); i++)
        names[i] = SP_ARRAY(&pack, NODES)[i].name;
    sp_deduped named = SP_DEDUPE(scratch, names, SP_COUNT(&pack, NODES));
    for (uint32_t i = 0; i < SP_COUNT(&pack, NODES); i++) {
        double own = texels[i];
        texels[i] = 0;
        texels[named.firsts[named.numbers[i]]] += own;
    }
    double total = 0;
    uint32_t lit_count = 0;
    for (uint32_t i = 0; i < SP_COUNT(&pack, NODES); i++) {
        total += texels[i];
        lit_count += texels[i] > 0;
    }
    const char *list = "";
    for (uint32_t n = 0; n < sp_min_u32(lit_count, MAX_NAMED_NODES); n++) {
        uint32_t largest = 0;
        for (uint32_t i = 1; i < SP_COUNT(&pack, NODES); i++)
            largest = texels[i] > texels[largest] ? i : largest;
        const char *name = sp_pack_string(&pack, SP_ARRAY(&pack, NODES)[largest].name);
        list = sp_arena_format(scratch, "%s%s'%s' %.2g%%", list, n > 0 ? ", " : "", name,
                               fmin(100 * texels[largest] / total, 99));
        texels[largest] = 0;
    }
    if (lit_count > 1)
        sp_note(build, "lightmap-shares", "lightmap: the largest shares of the texels: %s", list);
    sp_arena_rewind(scratch, mark);
}
