/* A scribe turns the records of results into rows. Each thread has one. */
#ifndef KINDRED_EXPORT_SCRIBE_H
#define KINDRED_EXPORT_SCRIBE_H

#include "app/export/protein_cache.h"
#include "app/export/request.h"
#include "app/export/sorter.h"

/* The numbers of a place's proteins, in block order. */
typedef struct {
    uint32_t place, count; /* a count of 0 while there is none */
    uint32_t *numbers;
    size_t capacity;
} Roster;

typedef struct {
    const Request *request;
    Sorter *sorter;
    unsigned thread;

    Roster queries, targets;
    HitList hits;
    StoredSequence query;
    ProteinCache target_cache;
    Bytes text;
} Scribe;

Scribe scribe_start(const Request *request, Sorter *sorter, unsigned thread);
void scribe_free(Scribe *scribe);

/* Takes the records of these queries, which are all that `records` holds. Records that do not fit the unit's proteins
 * are ERROR_DAMAGED. */
bool scribe_take(Scribe *scribe, const JobUnit *unit, Range queries, Cursor records, Error *error);

#endif
