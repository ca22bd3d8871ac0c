/* One set against another: each block of queries against each part of the subjects, through the engine, and the HSPs
 * to the callback. A GPU keeps the subjects for the next search. */
#ifndef KINDRED_LIBRARY_COMPARE_H
#define KINDRED_LIBRARY_COMPARE_H

#include "app/library/set.h"

#include <stdatomic.h>

enum { PROGRESS_WHOLE = 1 << 30 };

typedef struct {
    const LibrarySettings *settings;
    const KindredSet *queries, *subjects;
    KindredCallback callback; /* takes the hits in order; or else */
    HspVisit visit;           /* takes all HSPs as they are found, self-hits too: one at a time, on any thread */
    void *context;
    atomic_uint *progress; /* of PROGRESS_WHOLE */
    uint32_t max_hsps;     /* to find for each pair, which may be more than are reported */
} Comparison;

/* A callback that cancels is ERROR_STOPPED, like the engine's gate. */
bool compare_sets(Engine *engine, const Comparison *comparison, Error *error);

#endif
