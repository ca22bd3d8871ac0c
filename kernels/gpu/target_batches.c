#include "kernels/gpu/target_batches.h"

#include "kernels/base/array.h"

#include <stdlib.h>

/* Every pass over a chunk costs a few idle steps and a new profile, which long chunks hide. Short ones divide a small
 * set into more batches, and need less scratch memory. */
enum { LONG_CHUNK = 3072, SHORT_CHUNK = 256 };

/* In steps; estimated from a profile of an H200. */
static const double TARGET_END_COST = 2.4;

/* The targets that are in no batch yet. The set is sorted, so the first that fits a gap is the longest that does. */
typedef struct {
    const SequenceSet *set;
    uint32_t *skip; /* from a target that is in a batch, towards the next that is not */
    uint64_t rows;  /* of all that are left */
} Unpacked;

/* A target starts in an even row, as the bound needs. Padding follows it, so that its separators do too. No lane then
 * takes the first of them as its cue, before the lane on its right has had all of the target. */
static uint32_t rows_of(const SequenceSet *set, uint32_t target) {
    return DIVIDE_UP(sequence_at(set, target).length, 2) * 2 + STEP_GRAIN;
}

static uint32_t next_unpacked(Unpacked *left, uint32_t target) {
    for (; left->skip[target] != target; target = left->skip[target])
        left->skip[target] = left->skip[left->skip[target]];
    return target;
}

/* The longest target left, from `first` on, that fits `room`; the set's count if there is none. */
static uint32_t next_fitting(Unpacked *left, uint32_t first, uint32_t room) {
    uint32_t end = left->set->count;
    first = next_unpacked(left, first);
    if (first == end || rows_of(left->set, first) <= room) return first;
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        if (rows_of(left->set, middle) <= room)
            end = middle;
        else
            first = middle + 1;
    }
    return next_unpacked(left, first);
}

static bool add_batch(TargetBatches *batches, Unpacked *left, uint32_t rows, uint32_t *column, Error *error) {
    uint32_t subwarps = batches->subwarps.per_group, lag = SUBWARP_DEPTH(batches->subwarps.lanes) - 1;
    if (!ARRAY_RESERVE(batches->at, batches->capacity, batches->count + 1) ||
        !ARRAY_RESERVE(batches->chunk_columns, batches->chunk_capacity, (batches->count + 1) * subwarps + 1))
        return FAIL_MEMORY(error);
    TargetBatch batch = {batches->stream_size, DIVIDE_UP(rows + lag, STEP_GRAIN) * STEP_GRAIN, 0};
    uint32_t room = batch.steps - lag, first_column = *column;
    for (uint32_t subwarp = 0; subwarp < subwarps; subwarp++) {
        batches->chunk_columns[batches->count * subwarps + subwarp] = *column;
        uint32_t used = 0, target = batches->targets.first;
        while ((target = next_fitting(left, target, room - used)) < batches->targets.end) {
            TargetPlace *place = &batches->places[target];
            place->stream = batch.stream + subwarp * batch.steps + used;
            used += rows_of(left->set, target);
            place->column = batches->columns[target] = (*column)++;
            left->skip[target] = target + 1;
        }
        left->rows -= used;
    }
    batch.cost = batch.steps + (uint32_t)(TARGET_END_COST * (*column - first_column) / subwarps);
    batches->at[batches->count++] = batch;
    batches->chunk_columns[batches->count * subwarps] = *column;
    batches->stream_size += subwarps * batch.steps;
    batches->cost += batch.cost;
    return true;
}

bool target_batches_plan(TargetBatches *batches, const SequenceSet *targets, uint32_t first, SubWarps subwarps,
                         Error *error) {
    Unpacked left = {targets, calloc((size_t)targets->count + 1, sizeof *left.skip), 0};
    bool ok = (left.skip && ARRAY_RESERVE(batches->places, batches->place_capacity, targets->count) &&
               ARRAY_RESERVE(batches->columns, batches->column_capacity, targets->count)) ||
              FAIL_MEMORY(error);
    for (uint32_t target = first; ok && target < targets->count; target++) {
        uint32_t length = sequence_at(targets, target).length;
        batches->places[target] = (TargetPlace){targets->starts[target], length, 0, 0, length_class(length)};
        left.skip[target + 1] = target + 1;
        left.rows += rows_of(targets, target);
    }
    if (ok) left.skip[first] = first;

    batches->targets = (Range){first, targets->count};
    batches->subwarps = subwarps;
    batches->count = 0;
    batches->cost = 0;
    batches->stream_size = SUBWARP_DEPTH(subwarps.lanes); /* lanes that lag read padding before the first chunk */
    /* Enough chunks for every sub-warp of the device, where the set is large enough for that. */
    uint64_t chunks = (uint64_t)subwarps.per_group * subwarps.groups,
             rounds = DIVIDE_UP(left.rows, chunks * LONG_CHUNK);
    uint64_t usual = ok ? MAX(DIVIDE_UP(left.rows, chunks * MAX(rounds, 1)), SHORT_CHUNK) : 0;
    for (uint32_t column = 0; ok && left.rows;) {
        uint32_t longest = rows_of(targets, next_unpacked(&left, first));
        uint32_t rows = (uint32_t)MIN(usual, DIVIDE_UP(left.rows, subwarps.per_group));
        /* A whole number of the longest target wastes little, even when no shorter one is left to fill the gaps. */
        ok = add_batch(batches, &left, DIVIDE_UP(rows, longest) * longest, &column, error);
    }
    batches->stream_size += SUBWARP_DEPTH(subwarps.lanes); /* and all lanes read ahead */
    free(left.skip);
    return ok;
}

void target_batches_free(TargetBatches *batches) {
    free(batches->at);
    free(batches->chunk_columns);
    free(batches->places);
    free(batches->columns);
    *batches = (TargetBatches){0};
}
