/* Top-k selection by a heap, and a bottom-up merge sort, both on small keys. A contact is large,
 * and a dense mesh gives thousands, so each is moved only once, at the end.
 *
 * The runtime has no memory of its own, so the two arrays of keys lie in the contacts' reserved
 * words, which are cleared afterwards. Key i has nothing to do with the contact that it lies in. */
#include "runtime/core/collide/contact_list.h"

/* How many faces of an overlap can cover other contacts. */
#define MAX_COVERING_FACES 16u

/* ---- Keys ---- */

/* In ascending order, the deepest comes first, and of equals the lowest-numbered. */
typedef struct contact_key {
    uint64_t major; /* depth, then instance */
    uint64_t minor; /* triangle, then the contact's index */
} contact_key;

_Static_assert(sizeof(contact_key) <= sizeof((sp_contact *)0)->reserved &&
                   sizeof(contact_key) <= sizeof((sp_hit *)0)->reserved,
               "a key fits the reserved words");

static contact_key key_of_contact(const sp_contact *contact, uint32_t index)
{
    uint32_t depth; /* it is not negative, so its bits sort as it does */
    memcpy(&depth, &contact->depth, sizeof depth);
    return (contact_key){(uint64_t)(0x80000000u - (depth & INT32_MAX)) << 32 |
                             contact->hit.instance,
                         (uint64_t)contact->hit.triangle << 32 | index};
}

/* With no branch, which a sort would mispredict. */
static bool key_is_before(contact_key a, contact_key b)
{
    return a.major < b.major + (a.minor < b.minor);
}

/* An array of keys is the address of its first; the others follow a contact's size apart. */
static contact_key load_key(const char *keys, size_t index)
{
    contact_key key;
    memcpy(&key, keys + index * sizeof(sp_contact), sizeof key);
    return key;
}

static void store_key(char *keys, size_t index, contact_key key)
{
    memcpy(keys + index * sizeof(sp_contact), &key, sizeof key);
}

static char *main_keys(sp_contact *contacts)
{
    return (char *)contacts + offsetof(sp_contact, reserved);
}

static char *spare_keys(sp_contact *contacts)
{
    return (char *)contacts + offsetof(sp_contact, hit.reserved);
}

/* ---- Keeping the deepest ---- */

/* Puts `key` at `index` or below, in a heap with the shallowest on top. */
static void sift_key_down(char *keys, size_t count, size_t index, contact_key key)
{
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        child +=
            child + 1 < count && key_is_before(load_key(keys, child), load_key(keys, child + 1));
        if (!key_is_before(key, load_key(keys, child)))
            break;
        store_key(keys, index, load_key(keys, child));
    }
    store_key(keys, index, key);
}

void sp_contact_list_displace(sp_contact_list *list, const sp_contact *contact)
{
    if (list->capacity == 0) {
        list->min_depth = INFINITY;
        return;
    }
    char *keys = main_keys(list->items);
    if (list->count == list->capacity)
        for (uint32_t i = list->capacity; i-- > 0;)
            sift_key_down(keys, list->capacity, i, key_of_contact(&list->items[i], i));
    uint32_t index = (uint32_t)load_key(keys, 0).minor;
    contact_key key = key_of_contact(contact, index);
    if (key_is_before(key, load_key(keys, 0))) {
        memcpy(&list->items[index], contact, offsetof(sp_contact, reserved));
        sift_key_down(keys, list->capacity, 0, key);
    }
    list->min_depth = list->items[(uint32_t)load_key(keys, 0).minor].depth;
}

/* ---- Sorting ---- */

static void merge_keys(const char *from, char *to, size_t first, size_t middle, size_t end)
{
    const size_t stride = sizeof(sp_contact);
    const char *left = from + first * stride;
    const char *right = from + middle * stride;
    size_t left_count = middle - first;
    size_t right_count = end - middle;
    for (; left_count > 0 && right_count > 0; first++) {
        size_t takes_right = key_is_before(load_key(right, 0), load_key(left, 0));
        store_key(to, first, load_key(left + ((size_t)(right - left) & -takes_right), 0));
        right += stride & -takes_right;
        left += stride & (takes_right - 1);
        right_count -= takes_right;
        left_count -= !takes_right;
    }
    for (size_t i = 0; first < end; i++)
        store_key(to, first++, load_key(left_count > 0 ? left : right, i));
}

/* Sorts the first `count` main keys, and gives the array that they end up in. */
static char *sort_keys(sp_contact *contacts, size_t count)
{
    char *from = main_keys(contacts);
    char *to = spare_keys(contacts);
    for (size_t run = 1; run < count; run *= 2) {
        size_t first = 0;
        for (; first + run < count; first += 2 * run)
            merge_keys(from, to, first, first + run,
                       first + 2 * run < count ? first + 2 * run : count);
        for (; first < count; first++)
            store_key(to, first, load_key(from, first));
        char *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static void clear_keys(sp_contact *contact)
{
    memset(contact->reserved, 0, sizeof contact->reserved);
    memset(contact->hit.reserved, 0, sizeof contact->hit.reserved);
}

/* Moves each contact to the place of its key, a cycle of the permutation at a time. A place whose
 * key is cleared is done, since no real key is zero. */
static void follow_keys(sp_contact *contacts, const char *keys, size_t count)
{
    for (size_t start = 0; start < count; start++) {
        if (load_key(keys, start).major == 0)
            continue;
        sp_contact displaced = contacts[start];
        for (size_t place = start, source = SIZE_MAX; source != start; place = source) {
            source = (uint32_t)load_key(keys, place).minor;
            contacts[place] = source == start ? displaced : contacts[source];
            clear_keys(&contacts[place]);
        }
    }
}

/* ---- Inner edges ---- */

/* A contact on a face, which may cover shallower ones. */
typedef struct covering_face {
    contact_key key;
    sp_vec3 position, normal;
    float depth;
} covering_face;

static bool contact_is_on_face(const sp_contact *contact)
{
    return sp_v3_equal(contact->normal,
                       sp_v3_scale(contact->hit.normal, contact->hit.back ? -1 : 1));
}

/* The first of the faces that is deeper than the contact and covers it, or NULL. It does if the
 * contact is on an edge in its plane, or is buried behind the plane, as a module's hidden side is.
 */
static const covering_face *find_cover(const covering_face *faces, uint32_t count,
                                       const sp_contact *contact, contact_key key, float slop)
{
    float max_height = (contact_is_on_face(contact) ? -2.0f : 2.0f) * slop;
    for (const covering_face *face = faces; face < faces + count && key_is_before(face->key, key);
         face++)
        if (sp_v3_dot(sp_v3_sub(contact->hit.position, face->position), face->normal) <= max_height)
            return face;
    return NULL;
}

/* The deepest contacts on faces that nothing covers, one for each normal. Returns how many. */
static uint32_t find_covering_faces(sp_contact *contacts, uint32_t count, float slop,
                                    covering_face faces[MAX_COVERING_FACES])
{
    uint32_t on_faces = 0;
    for (uint32_t i = 0; i < count; i++)
        if (contact_is_on_face(&contacts[i]))
            store_key(main_keys(contacts), on_faces++, key_of_contact(&contacts[i], i));
    const char *keys = sort_keys(contacts, on_faces);
    uint32_t face_count = 0;
    for (uint32_t i = 0; i < on_faces && face_count < MAX_COVERING_FACES; i++) {
        contact_key key = load_key(keys, i);
        const sp_contact *contact = &contacts[(uint32_t)key.minor];
        bool is_new = !find_cover(faces, face_count, contact, key, slop);
        for (uint32_t k = 0; k < face_count; k++)
            is_new &= !sp_v3_equal(contact->normal, faces[k].normal);
        if (is_new)
            faces[face_count++] =
                (covering_face){key, contact->hit.position, contact->normal, contact->depth};
    }
    return face_count;
}

/* A shape sunk in a flat floor also reaches the triangles around the one under it, and at their
 * edges the normals lean. So a covered contact takes the normal and depth of its cover. */
void sp_contact_list_finish(sp_contact_list *list, float slop)
{
    sp_contact *contacts = list->items;
    uint32_t count = sp_min_u32(list->count, list->capacity);
    if (count == 0)
        return;
    covering_face faces[MAX_COVERING_FACES];
    uint32_t face_count = find_covering_faces(contacts, count, slop, faces);
    for (uint32_t i = 0; i < count; i++) {
        sp_contact *contact = &contacts[i];
        const covering_face *cover =
            find_cover(faces, face_count, contact, key_of_contact(contact, i), slop);
        if (cover) {
            contact->normal = cover->normal;
            contact->depth = cover->depth;
        }
        store_key(main_keys(contacts), i, key_of_contact(contact, i));
    }
    follow_keys(contacts, sort_keys(contacts, count), count);
}
