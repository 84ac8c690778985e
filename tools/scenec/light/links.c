/* Links each site to its four neighbours on the surface. A link never passes through a wall. At
 * the edge of a chart a short ray finds the surface that carries on, whichever chart or instance it
 * belongs to, so whatever follows the links sees no seams. */
#include "tools/scenec/light/atlas.h"

#include "tools/common/base/jobs.h"

/* In texels. How far above or below its own plane a site looks for the next chart. */
#define DROP_HEIGHT 0.5f

static bool sees(const sp_sites *sites, const sp_site *a, const sp_site *b)
{
    return sp_is_in_sight(sites->tracer, sp_site_lookout(a), sp_site_lookout(b));
}

static uint32_t link_across_seam(const sp_sites *sites, uint32_t index, uint32_t way)
{
    const sp_site *site = &sites->list.items[index];
    sp_vec3 step = sp_site_step(site, way);
    sp_atlas_spot spot;
    if (!sp_atlas_drop(sites->tracer, sp_v3_add(site->position, step), site->face,
                       DROP_HEIGHT * sp_site_size(site), &spot))
        return SP_NONE;
    uint32_t found = sp_atlas_site(sites, sp_atlas_place(sites->tracer->pack, &spot));
    if (found == SP_NONE || found == index)
        return SP_NONE;
    const sp_site *other = &sites->list.items[found];
    if (sp_v3_dot(site->normal, other->normal) < SP_SAME_SURFACE_COSINE ||
        !sees(sites, site, other))
        return SP_NONE;

    uint32_t onward = 0;
    for (uint32_t i = 1; i < 4; i++) {
        if (sp_v3_dot(sp_site_step(other, i), step) > sp_v3_dot(sp_site_step(other, onward), step))
            onward = i;
    }
    return 4 * found + onward;
}

static uint32_t link_from(const sp_sites *sites, uint32_t x, size_t row, uint32_t way)
{
    size_t texel = row * sites->width + x;
    size_t y = row % sites->height;
    const bool inside[4] = {x + 1 < sites->width, y + 1 < sites->height, x > 0, y > 0};
    const size_t beside[4] = {texel + 1, texel + sites->width, texel - 1, texel - sites->width};
    uint32_t index = sites->texels[texel];
    uint32_t next = inside[way] ? sites->texels[beside[way]] : SP_NONE;

    const sp_site *site = &sites->list.items[index];
    if (next == SP_NONE || (site->flags & SP_SITE_LONE))
        return link_across_seam(sites, index, way);
    const sp_site *other = &sites->list.items[next];
    bool open = (site->flags & other->flags & SP_SITE_CLEAR) || sees(sites, site, other);
    return open ? 4 * next + way : SP_NONE;
}

static void link_row(void *context, size_t row, sp_worker *worker)
{
    (void)worker;
    const sp_sites *sites = context;
    for (uint32_t x = 0; x < sites->width; x++) {
        uint32_t index = sites->texels[row * sites->width + x];
        for (uint32_t way = 0; index != SP_NONE && way < 4; way++) {
            uint32_t link = link_from(sites, x, row, way);
            sites->links[index].next[way] = link != SP_NONE ? link : 4 * index + (way + 2) % 4;
        }
    }
}

void sp_sites_link(sp_build *build, sp_arena *arena, sp_sites *sites)
{
    sites->links = SP_NEW(arena, sp_links, sites->list.count);
    sp_jobs_run(build, NULL, sp_sites_row_count(sites), link_row, sites, NULL);
}
