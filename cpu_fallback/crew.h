/* Scoring and aligning, spread over threads. Between calls nothing is held and no thread is left. */
#ifndef KINDRED_CPU_FALLBACK_CREW_H
#define KINDRED_CPU_FALLBACK_CREW_H

#include "cpu_fallback/simd.h"

typedef struct {
    const Simd *simd; /* NULL for the reference */
    unsigned threads; /* fewer are used where all together would take over CREW_MEMORY */
    Gate gate;
} Crew;

enum { CREW_MEMORY = 256 << 20 };

/* Fills a summary for each query, and its row of `scores`, which has a place for every target. */
bool crew_score(const Crew *crew, const Search *search, Range queries, int32_t *scores, Summary *summaries,
                Error *error);

bool crew_align(const Crew *crew, const Search *search, HitList *hits, Error *error);

#endif
