/* One thread's recently used proteins. A family's members meet each other again and again, and this spares the store
 * most of those reads. */
#ifndef KINDRED_EXPORT_PROTEIN_CACHE_H
#define KINDRED_EXPORT_PROTEIN_CACHE_H

#include "app/job/store.h"

typedef struct CacheSlot CacheSlot;

/* Starts as {0} but for the store and the limit. */
typedef struct {
    const Store *store;
    size_t limit, used; /* in bytes */
    CacheSlot *slots;
    size_t slot_count;
} ProteinCache;

/* The protein lasts until the next call. */
bool protein_cache_get(ProteinCache *cache, uint32_t number, const StoredSequence **protein, Error *error);

void protein_cache_free(ProteinCache *cache);

#endif
