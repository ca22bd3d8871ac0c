#include "app/job/id_set.h"

#include "app/unit/frame.h"
#include "kernels/base/array.h"

#include <stdlib.h>

enum { FIRST_SLOTS = 1024 };

/* The top bits of a key decide the sample, the bottom ones its slot. */
static bool is_sampled(const IdSet *set, uint64_t key) {
    return key <= UINT64_MAX >> set->halvings;
}

/* Returns whether the key, which is never 0, was there already. */
static bool insert(IdSet *set, uint64_t key) {
    size_t at = (size_t)key & (set->slot_count - 1);
    while (set->slots[at] && set->slots[at] != key) at = (at + 1) & (set->slot_count - 1);
    if (set->slots[at]) return true;
    set->slots[at] = key;
    set->used++;
    return false;
}

static bool make_room(IdSet *set, Error *error) {
    uint64_t *old = set->slots;
    size_t old_count = set->slot_count, count = MIN(MAX(2 * old_count, FIRST_SLOTS), set->most_slots);
    uint64_t *slots = calloc(count, sizeof *slots);
    if (!slots) return FAIL_MEMORY(error);
    set->slots = slots;
    set->slot_count = count;
    set->used = 0;
    set->halvings += count == old_count;
    for (size_t i = 0; i < old_count; i++)
        if (old[i] && is_sampled(set, old[i])) insert(set, old[i]);
    free(old);
    return true;
}

bool id_set_add(IdSet *set, const char *id, size_t length, bool *seen, Error *error) {
    if (set->used >= set->slot_count / 4 * 3 && !make_room(set, error)) return false;
    Hash hash = hash_of(id, length);
    uint64_t key = cursor_u64(&(Cursor){hash.bytes, HASH_SIZE, false});
    *seen = key && is_sampled(set, key) && insert(set, key);
    return true;
}

void id_set_free(IdSet *set) {
    free(set->slots);
    *set = (IdSet){.most_slots = set->most_slots};
}
