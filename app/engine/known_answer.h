/* The test that every device takes before real work: a small, hard search whose records are known. */
#ifndef KINDRED_ENGINE_KNOWN_ANSWER_H
#define KINDRED_ENGINE_KNOWN_ANSWER_H

#include "kernels/backend.h"

enum { KNOWN_QUERIES = 8, KNOWN_TARGETS = 12, KNOWN_MAX_RESIDUES = 4096 };

/* The search points into the rest, so this must not move. */
typedef struct {
    Search search;
    uint32_t query_starts[KNOWN_QUERIES + 1], target_starts[KNOWN_TARGETS + 1];
    uint8_t query_residues[KNOWN_MAX_RESIDUES], target_residues[KNOWN_MAX_RESIDUES];
} KnownAnswer;

void known_answer_init(KnownAnswer *test);

/* A wrong answer is ERROR_MISCALCULATION. The device is left with the test's search loaded. */
bool known_answer_check(const KnownAnswer *test, Device *device, Error *error);

#endif
