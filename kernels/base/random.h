/* Reproducible pseudo-random numbers (SplitMix64). Whoever knows the seed knows them all. */
#ifndef KINDRED_BASE_RANDOM_H
#define KINDRED_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state; /* starts as the seed */
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t x = random->state += 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

/* From 0 to limit - 1; the limit is at least 1. */
static inline uint64_t random_below(Random *random, uint64_t limit) {
    return random_next(random) % limit;
}

#endif
