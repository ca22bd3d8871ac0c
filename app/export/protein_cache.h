/* One thread's recently used proteins. A family's members meet each other again and again, and this spares the store
 * most of those reads. */
#ifndef KINDRED_EXPORT_PROTEIN_CACHE_H
#define KINDRED_EXPORT_PROTEIN_CACHE_H

#include "app/export/match.h"
#include "app/job/store.h"

/* Starts as {0}, which holds no protein. */
typedef struct {
    uint32_t number;
    Protein protein;
    Composition composition;
    StoredSequence stored;
} Member;

/* Makes it that protein of the job, unless it already is. */
bool member_load(Member *member, const Store *store, uint32_t number, Error *error);

/* Starts as {0} but for the store and the limit. */
typedef struct {
    const Store *store;
    size_t limit, used; /* in bytes */
    Member *slots;
    size_t slot_count;
} ProteinCache;

/* The member lasts until the next call. */
bool protein_cache_get(ProteinCache *cache, uint32_t number, const Member **member, Error *error);

void protein_cache_free(ProteinCache *cache);

#endif
