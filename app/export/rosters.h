/* A place's roster is the numbers of its proteins in block order, which is how results name them. Many units share a
 * place, so rosters are kept for as long as they fit in memory. */
#ifndef KINDRED_EXPORT_ROSTERS_H
#define KINDRED_EXPORT_ROSTERS_H

#include "app/job/job.h"

#include <stdatomic.h>

typedef struct {
    const Job *job;
    _Atomic(uint32_t *) *of_place; /* NULL where it is not loaded */
    atomic_size_t bytes;
} Rosters;

/* rosters_close must follow, also after a failure. */
bool rosters_open(Rosters *rosters, const Job *job, Error *error);
void rosters_close(Rosters *rosters);

static inline size_t roster_size(const Job *job, uint32_t place) {
    return range_size(job->places[place].sequences) * sizeof(uint32_t);
}

/* Threads may call it at once. The roster lasts until the next trim. */
bool rosters_get(Rosters *rosters, uint32_t place, const uint32_t **roster, Error *error);

/* Drops them all if they are over the limit. No other thread may be using them. */
void rosters_trim(Rosters *rosters, size_t limit);

#endif
