#include "app/export/protein_cache.h"

#include "kernels/base/array.h"

#include <stdlib.h>

/* Beyond some thousands of slots, touching fresh memory costs more than the reads that it saves. */
enum { MOST_SLOTS = 1 << 14, USUAL_BYTES_PER_SLOT = 4096 };

struct CacheSlot {
    uint32_t number;
    bool filled;
    StoredSequence protein;
};

void protein_cache_free(ProteinCache *cache) {
    for (size_t i = 0; cache->slots && i < cache->slot_count; i++) stored_sequence_free(&cache->slots[i].protein);
    free(cache->slots);
    cache->slots = NULL;
    cache->used = 0;
}

bool protein_cache_get(ProteinCache *cache, uint32_t number, const StoredSequence **protein, Error *error) {
    if (cache->used > cache->limit) protein_cache_free(cache);
    if (!cache->slots) {
        cache->slot_count = MAX(1, MIN(MOST_SLOTS, cache->limit / USUAL_BYTES_PER_SLOT));
        if (!(cache->slots = calloc(cache->slot_count, sizeof *cache->slots))) return FAIL_MEMORY(error);
    }
    CacheSlot *slot = &cache->slots[number % cache->slot_count];
    *protein = &slot->protein;
    if (slot->filled && slot->number == number) return true;
    cache->used -= slot->protein.memory.capacity;
    slot->number = number;
    slot->filled = store_read(cache->store, number, &slot->protein, error);
    cache->used += slot->protein.memory.capacity;
    return slot->filled;
}
