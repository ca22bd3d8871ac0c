/* Lays the targets out as the stream of rows that the scoring kernel reads.
 *
 * A chunk is one sub-warp's run of targets, each followed by separators. A target batch has a chunk for each sub-warp
 * of a group. Its chunks have one length, because a group's sub-warps work in step. Scores are stored in the order of
 * the stream. */
#ifndef KINDRED_GPU_TARGET_BATCHES_H
#define KINDRED_GPU_TARGET_BATCHES_H

#include "kernels/base/error.h"
#include "kernels/gpu/subwarps.h"

typedef struct {
    uint32_t stream, steps; /* where its first chunk starts, and the length of each */
    uint32_t cost;          /* the time of a pass, in steps: ending a target takes a few more */
} TargetBatch;

/* Starts as {0}. */
typedef struct {
    Range targets;
    SubWarps subwarps;
    TargetBatch *at;
    uint32_t *chunk_columns; /* [batch][sub-warp]: the column of the chunk's first target; then where the last ends */
    TargetPlace *places;     /* for every target of the set; set for those in the range */
    uint32_t *columns;       /* their `column` again, which is quicker to go through */
    size_t count, capacity, chunk_capacity, place_capacity, column_capacity;
    uint32_t stream_size;
    uint64_t cost; /* of all batches */
} TargetBatches;

/* Lays out the targets from `first` on. */
bool target_batches_plan(TargetBatches *batches, const SequenceSet *targets, uint32_t first, SubWarps subwarps,
                         Error *error);
void target_batches_free(TargetBatches *batches);

#endif
