/* Elements: small runs of texel samples that share one value in a coarse solution of the light. */
#ifndef SP_LIGHT_ELEMENTS_H
#define SP_LIGHT_ELEMENTS_H

#include "tools/scenec/light/texel_samples.h"

#define SP_ELEMENT_TAPS 4u

typedef struct sp_tap {
    uint32_t element;
    float weight;
} sp_tap;

/* Together they interpolate the elements at a sample. Unused ones have a weight of 0. */
typedef struct sp_taps {
    sp_tap taps[SP_ELEMENT_TAPS];
} sp_taps;

/* The lightmap's elements come first. Each door then has two, behind it and before it, whose one
 * member is no sample of the lightmap. */
typedef struct sp_elements {
    const sp_texel_samples *samples;
    uint32_t count, first_door;
    uint32_t *of_samples;
    sp_taps *taps;           /* for each sample */
    uint32_t *member_starts; /* for each element, and one more */
    uint32_t *members;
    sp_texel_sample *door_faces;
    uint32_t *neighbour_starts;
    sp_tap *neighbours; /* itself among them; the weights total 1 */
} sp_elements;

/* No element spans two samples that have no path of links between them. */
sp_elements sp_elements_make(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                             const sp_doors *doors);

static inline uint32_t sp_element_size(const sp_elements *elements, uint32_t element)
{
    return elements->member_starts[element + 1] - elements->member_starts[element];
}

/* `member` may be any number, and counts round. */
static inline const sp_texel_sample *sp_element_member(const sp_elements *elements,
                                                       uint32_t element, uint32_t member)
{
    if (element >= elements->first_door)
        return &elements->door_faces[element - elements->first_door];
    uint32_t place = elements->member_starts[element] + member % sp_element_size(elements, element);
    return &elements->samples->list.items[elements->members[place]];
}

#endif
