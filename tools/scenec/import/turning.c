/* Each mesh is judged where it is first placed. */
#include "tools/scenec/import/turning.h"

#include "tools/common/model/ink.h"
#include "tools/scenec/import/flipped_faces.h"
#include "tools/scenec/import/inside_out.h"

/* Flipped faces come first, since a solid may be inside out but for a few of them. */
static bool turn_mesh(sp_arena *arena, sp_arena *work, const sp_survey *survey, uint32_t part,
                      sp_source_mesh *mesh)
{
    sp_winding winding = sp_winding_make(work, mesh);
    bool *marks = SP_NEW(work, bool, mesh->triangle_count);
    bool any_flipped = sp_mark_flipped_faces(work, survey, part, &winding, marks);
    if (any_flipped) {
        sp_turn_faces(arena, work, mesh, marks);
        winding = sp_winding_make(work, mesh);
        marks = SP_NEW(work, bool, mesh->triangle_count);
    }
    if (!sp_mark_inside_out(work, survey, part, &winding, marks))
        return any_flipped;
    sp_turn_faces(arena, work, mesh, marks);
    return true;
}

const bool *sp_turn_meshes(sp_build *build, const sp_survey *survey, const bool *may_turn,
                           sp_source *scene)
{
    bool *judged = SP_NEW(&build->scratch, bool, scene->meshes.count);
    bool *turned = SP_NEW(&build->scratch, bool, scene->meshes.count);
    sp_arena work = {.policy = build->scratch.policy}; /* the survey grows in the other */
    const char *first_name = NULL;
    uint32_t count = 0;
    for (uint32_t part = 0; part < survey->parts.count; part++) {
        uint32_t index = survey->parts.items[part].mesh;
        sp_source_mesh *mesh = &scene->meshes.items[index];
        const sp_source_material *material = &scene->materials.items[mesh->material];
        if (judged[index] || !may_turn[index] || sp_may_be_ink(material->name, &material->record))
            continue;
        judged[index] = true;
        sp_arena_mark mark = sp_arena_save(&work);
        turned[index] = turn_mesh(&build->arena, &work, survey, part, mesh);
        sp_arena_rewind(&work, mark);
        if (turned[index] && count++ == 0)
            first_name = material->name;
    }
    sp_arena_free(&work);
    if (count > 0)
        sp_note(
            build, "inside-out",
            "import: part of a mesh of '%s'%s was inside out, and has been turned the right way",
            first_name,
            count > 1 ? sp_arena_format(&build->arena, " (and of %u more)", count - 1) : "");
    return turned;
}
