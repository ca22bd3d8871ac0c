/* A piece: neighbouring queries of one batch, scored and aligned, on their way from a device to the sink. */
#ifndef KINDRED_ENGINE_PIECE_H
#define KINDRED_ENGINE_PIECE_H

#include "app/engine/engine.h"

enum { MAX_SAMPLED_PATHS = 32 };

/* The part of a piece that the CPU is to compute again. */
typedef struct {
    int32_t *row; /* all the scores of `query`, as the device has them; NULL for none */
    size_t row_bytes;
    uint32_t query;
    Range targets;                   /* those of the row to recompute */
    size_t paths[MAX_SAMPLED_PATHS]; /* places in the piece's hits */
    size_t path_count;
} Sample;

typedef struct Piece {
    struct Piece *next; /* in the relay's queue */
    size_t device;
    Range queries;
    bool walked; /* the device has checked each path against its score */
    HitList hits;
    Sample sample;
    EngineWork work;     /* what the device did since its last piece */
    Summary summaries[]; /* one for each query */
} Piece;

/* The next piece of a batch, still without hits: as many of `queries` as the memory of their paths allows, and at least
 * one. `summaries` are theirs. NULL when out of memory. */
Piece *piece_create(const Search *search, Range queries, const Summary *summaries);

size_t piece_bytes(const Piece *piece);

/* NULL is allowed. */
void piece_free(Piece *piece);

#endif
