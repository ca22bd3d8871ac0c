/* Draws the part of a GPU's work that the CPU computes again: a fixed small share of the cells, and in every run at
 * least one stretch of scores and one path. */
#ifndef KINDRED_ENGINE_SAMPLER_H
#define KINDRED_ENGINE_SAMPLER_H

#include "app/engine/piece.h"
#include "kernels/base/random.h"

/* The pair at which a mismatch showed. The retry is sampled there for certain. */
typedef struct {
    bool known;
    uint32_t query, target;
} Suspect;

typedef struct {
    const Search *search;
    Suspect suspect;
    Random random;
    double row_credit, path_credit; /* the cells that the CPU may yet spend */
    bool drew_row, drew_path;
} Sampler;

Sampler sampler_start(const Search *search, Suspect suspect, uint64_t seed);

/* Fills the piece's sample but for its row, and says whether the device is to supply that. */
bool sampler_draw(Sampler *sampler, Piece *piece);

#endif
