/* A scribe turns the records of results into rows. Each thread has one. */
#ifndef KINDRED_EXPORT_SCRIBE_H
#define KINDRED_EXPORT_SCRIBE_H

#include "app/export/protein_cache.h"
#include "app/export/request.h"
#include "app/export/rosters.h"
#include "app/export/sorter.h"

typedef struct {
    const Request *request;
    Rosters *rosters;
    Sorter *sorter;
    unsigned thread;

    HitList hits;
    Member query;
    ProteinCache target_cache;
    Bytes text;
    char padding[64]; /* keeps neighbouring threads out of each other's cache lines */
} Scribe;

Scribe scribe_start(const Request *request, Rosters *rosters, Sorter *sorter, unsigned thread);
void scribe_free(Scribe *scribe);

/* Takes the records of these queries, which are all that `records` holds. Records that do not fit the unit's proteins
 * are ERROR_DAMAGED. */
bool scribe_take(Scribe *scribe, const JobUnit *unit, Range queries, Cursor records, Error *error);

#endif
