#include "app/export/protein_cache.h"

#include "kernels/base/array.h"

#include <stdlib.h>

/* Beyond some thousands of slots, touching fresh memory costs more than the reads that it saves. */
enum { MOST_SLOTS = 1 << 14, USUAL_BYTES_PER_SLOT = 4096 };

bool member_load(Member *member, const Store *store, uint32_t number, Error *error) {
    if (member->protein.letters && member->number == number) return true;
    member->protein.letters = NULL;
    StoredSequence *stored = &member->stored;
    if (!store_read(store, number, stored, error)) return false;
    member->number = number;
    member->protein = (Protein){stored->letters, {stored->residues, stored->length}};
    member->composition = composition_of(member->protein.masked);
    return true;
}

void protein_cache_free(ProteinCache *cache) {
    for (size_t i = 0; cache->slots && i < cache->slot_count; i++) stored_sequence_free(&cache->slots[i].stored);
    free(cache->slots);
    cache->slots = NULL;
    cache->used = 0;
}

bool protein_cache_get(ProteinCache *cache, uint32_t number, const Member **member, Error *error) {
    if (cache->used > cache->limit) protein_cache_free(cache);
    if (!cache->slots) {
        cache->slot_count = MAX(1, MIN(MOST_SLOTS, cache->limit / USUAL_BYTES_PER_SLOT));
        if (!(cache->slots = calloc(cache->slot_count, sizeof *cache->slots))) return FAIL_MEMORY(error);
    }
    Member *slot = &cache->slots[number % cache->slot_count];
    *member = slot;
    cache->used -= slot->stored.memory.capacity;
    bool ok = member_load(slot, cache->store, number, error);
    cache->used += slot->stored.memory.capacity;
    return ok;
}
