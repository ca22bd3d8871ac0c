/* The blocks of the unit in hand, while those of the next one are read in the background. */
#ifndef KINDRED_JOB_BLOCK_CACHE_H
#define KINDRED_JOB_BLOCK_CACHE_H

#include "app/job/job.h"
#include "kernels/base/background.h"

/* Starts as {.job = the job}. */
typedef struct {
    const Job *job;
    Block blocks[4];
    Hash needed[4]; /* the query and target block of the unit in hand, then of the next */
    Background reader;
} BlockCache;

/* The blocks hold until the next call. `next` may be NULL. */
bool block_cache_get(BlockCache *cache, const JobUnit *unit, const JobUnit *next, const Block **query,
                     const Block **target, Error *error);

void block_cache_free(BlockCache *cache);

#endif
