/* Lays targets out as the text that streams through the scoring kernel.
 *
 * A chunk is one team's run of targets, each followed by closers. A shelf is a chunk for each team of a group, all
 * of one length, because a group's teams go in step. Scores are stored in the order of the text. */
#ifndef KINDRED_GPU_SHELVES_H
#define KINDRED_GPU_SHELVES_H

#include "kernels/base/error.h"
#include "kernels/gpu/teams.h"

typedef struct {
    uint32_t text, steps; /* where its first chunk starts, and the length of each */
} Shelf;

/* Starts as {0}. */
typedef struct {
    Range targets;
    Teams teams;
    Shelf *shelves;
    uint32_t *chunk_columns; /* [shelf][team]: the column of the chunk's first target */
    TargetPlace *places;     /* for every target of the set; set for those in the range */
    size_t count, capacity, chunk_capacity, place_capacity;
    uint32_t text_size;
    uint32_t longest; /* the most steps of a shelf */
    uint64_t steps;   /* of all shelves */
} Shelves;

/* Shelves the targets from `first` on. The set starts at `base` on the device. */
bool shelves_plan(Shelves *shelves, const SequenceSet *targets, uint32_t first, uint32_t base, Teams teams,
                  Error *error);
void shelves_free(Shelves *shelves);

#endif
