#include "kernels/gpu/trace_batch.h"

#include "kernels/base/array.h"

#include <stdlib.h>

/* The part of the scratch memory that is set aside for finished paths is at most one in this many. */
enum { PATH_SHARE = 3 };

enum { RANKS = 2 * LENGTH_CLASSES };

static uint32_t start_of(const SequenceSet *set, uint32_t index, bool unmasked) {
    return set->starts[index] + (unmasked && set->unmasked ? set->starts[set->count] : 0);
}

static TracePair pair_of_hit(const Search *search, const Hit *hit, uint32_t place) {
    Layout layout = layout_of_hit(search, hit);
    uint32_t query = queries_base(search) + start_of(&search->queries, hit->query, hit->unmasked);
    uint32_t target = start_of(&search->targets, hit->target, hit->unmasked);
    return (TracePair){.rows = (layout.query_is_rows ? query : target) + layout.first_row,
                       .row_count = layout.rows.length,
                       .columns = (layout.query_is_rows ? target : query) + layout.first_column,
                       .column_count = layout.columns.length,
                       .query_is_rows = layout.query_is_rows,
                       .least = hit->score ? hit->score : MAX(hit->least, 1),
                       .place = place};
}

static inline uint32_t rank_of(const TracePair *pair) {
    return 2 * (LENGTH_CLASSES - 1) - length_class(pair->row_count) - length_class(pair->column_count);
}

static uint64_t whole_cache_lines(uint64_t words) {
    return DIVIDE_UP(words, TRACE_LANES) * TRACE_LANES;
}

static uint32_t words_for(const TracePair *pair) {
    uint32_t edges = pair->row_count * ((pair->column_count - 1) / TRACE_COLUMNS);
    return (uint32_t)whole_cache_lines(TRACE_OPS + TRACE_MOST_OPS(pair->column_count) + edges);
}

/* starts[rank + 1] comes as the number of pairs of that rank. Returns the most words that a pair needs, among those
 * that are put at `from` or later. */
static uint32_t order_by_size(TraceBatch *batch, uint32_t starts[RANKS], uint32_t from) {
    for (size_t rank = 1; rank < RANKS; rank++) starts[rank] += starts[rank - 1];
    uint32_t words = 0;
    for (const TracePair *pair = batch->listed, *end = pair + batch->count; pair < end; pair++) {
        uint32_t at = starts[rank_of(pair)]++;
        array_prefetch(pair);
        batch->pairs[at] = *pair;
        if (at >= from) words = MAX(words, words_for(pair));
    }
    return words;
}

/* Places as many of the groups as fit. Each comes with the words that it needs in its `scratch`. */
static void place_groups(TraceBatch *batch, uint32_t groups, uint64_t limit) {
    uint64_t used = whole_cache_lines(TRACE_PATHS + batch->most_ops);
    for (batch->group_count = 0; batch->group_count < groups; batch->group_count++) {
        TraceProgress *group = &batch->groups[batch->group_count];
        uint64_t end = used + group->scratch;
        if (batch->group_count && end * sizeof(uint32_t) > limit) break;
        *group = (TraceProgress){.scratch = (uint32_t)used, .pair = batch->group_count, .phase = TRACE_FORWARD};
        used = end;
    }
    batch->bytes = used * sizeof(uint32_t);
}

bool trace_batch_plan(TraceBatch *batch, const Search *search, const HitList *hits, size_t first, TraceLimits limits,
                      Error *error) {
    size_t left = hits->count - first;
    if (!ARRAY_RESERVE(batch->listed, batch->listed_capacity, left) ||
        !ARRAY_RESERVE(batch->pairs, batch->pair_capacity, left) ||
        !ARRAY_RESERVE(batch->groups, batch->group_capacity, limits.groups))
        return FAIL_MEMORY(error);
    uint32_t count = 0, starts[RANKS] = {0};
    uint64_t ops = 0, ops_limit = limits.bytes / sizeof(uint32_t) / PATH_SHARE;
    for (; count < left; count++) {
        array_prefetch(&hits->hits[first + count]);
        array_prefetch(&batch->listed[count]);
        TracePair pair = pair_of_hit(search, &hits->hits[first + count], count);
        uint32_t own_ops = TRACE_MOST_OPS(pair.column_count);
        if (count && ops + own_ops > ops_limit) break;
        ops += own_ops;
        batch->listed[count] = pair;
        starts[rank_of(&pair) + 1]++;
    }
    batch->count = count;
    batch->most_ops = ops;

    /* A group needs room for the pair that it starts with, and for any later one. */
    uint32_t groups = MIN(count, limits.groups), room = order_by_size(batch, starts, groups);
    for (uint32_t i = groups; i-- > 0;) batch->groups[i].scratch = room = MAX(room, words_for(&batch->pairs[i]));
    place_groups(batch, groups, limits.bytes);
    return true;
}

bool trace_batch_plan_scores(TraceBatch *batch, uint32_t count, uint32_t most_rows, TraceLimits limits, Error *error) {
    uint32_t groups = MIN(count, limits.groups);
    if (!ARRAY_RESERVE(batch->groups, batch->group_capacity, groups)) return FAIL_MEMORY(error);
    batch->count = count;
    batch->most_ops = 0;
    for (uint32_t i = 0; i < groups; i++)
        batch->groups[i].scratch = (uint32_t)whole_cache_lines(TRACE_MOVES + most_rows);
    place_groups(batch, groups, limits.bytes);
    return true;
}

void trace_batch_free(TraceBatch *batch) {
    free(batch->pairs);
    free(batch->listed);
    free(batch->groups);
    *batch = (TraceBatch){0};
}
