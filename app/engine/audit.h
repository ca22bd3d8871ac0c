/* The checks that a device's work must pass before the sink sees it. A mismatch is ERROR_MISCALCULATION. */
#ifndef KINDRED_ENGINE_AUDIT_H
#define KINDRED_ENGINE_AUDIT_H

#include "app/engine/sampler.h"

/* Whether the piece lists as many hits as its summaries say, in order, each a pair of the search that reaches its
 * floor. Only then is it safe to look their sequences up. */
bool audit_listing(const Search *search, const Piece *piece, Error *error);

/* Starts as {0} with a gate. It opens the CPU when it first meets a sample. */
typedef struct {
    Gate gate;
    Suspect suspect; /* of the last mismatch */
    Device *cpu;
    Search part; /* one query against some neighbouring targets */
    uint32_t query_starts[2];
    uint32_t *target_starts;
    int32_t *scores;
    size_t starts_capacity, scores_capacity;
    HitList traced;
} Auditor;

/* Checks every path of a piece that passed audit_listing, and computes its sample again. */
bool audit_piece(Auditor *auditor, const Search *search, const Piece *piece, Error *error);

void auditor_free(Auditor *auditor);

#endif
