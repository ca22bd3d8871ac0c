#include "kernels/gpu/wave.h"

#include "kernels/base/array.h"

#include <stdlib.h>

/* The part of the scratch memory that is set aside for finished paths is at most one in this many. */
enum { PATH_SHARE = 3 };

static uint32_t rank_of(const Search *search, const Hit *hit) {
    uint32_t query = sequence_at(&search->queries, hit->query).length;
    uint32_t target = sequence_at(&search->targets, hit->target).length;
    return 2 * (LENGTH_CLASSES - 1) - length_class(query) - length_class(target);
}

static void order_by_size(const Search *search, const HitList *hits, uint32_t *order) {
    uint32_t starts[2 * LENGTH_CLASSES] = {0};
    for (size_t i = 0; i < hits->count; i++) starts[rank_of(search, &hits->hits[i]) + 1]++;
    for (size_t rank = 1; rank < COUNT_OF(starts); rank++) starts[rank] += starts[rank - 1];
    for (uint32_t i = 0; i < hits->count; i++) order[starts[rank_of(search, &hits->hits[i])]++] = i;
}

static TracePair pair_of_hit(const Search *search, uint32_t target_base, const Hit *hit) {
    Layout layout = layout_of_hit(search, hit);
    uint32_t query = search->queries.starts[hit->query], target = target_base + search->targets.starts[hit->target];
    return (TracePair){layout.query_is_rows ? query : target, layout.rows.length, layout.query_is_rows ? target : query,
                       layout.columns.length, hit->score};
}

bool wave_start(Wave *wave, const Search *search, uint32_t target_base, const HitList *hits, bool with_paths,
                uint32_t most_groups, Error *error) {
    if (!ARRAY_RESERVE(wave->pairs, wave->pair_capacity, hits->count) ||
        !ARRAY_RESERVE(wave->order, wave->order_capacity, hits->count) ||
        !ARRAY_RESERVE(wave->groups, wave->group_capacity, most_groups))
        return FAIL_MEMORY(error);
    wave->with_paths = with_paths;
    wave->pair_count = hits->count;
    wave->most_groups = most_groups;
    wave->first = 0;
    order_by_size(search, hits, wave->order);
    for (size_t i = 0; i < hits->count; i++)
        wave->pairs[i] = pair_of_hit(search, target_base, &hits->hits[wave->order[i]]);
    return true;
}

/* In whole cache lines. */
static uint32_t words_for(const Wave *wave, const TracePair *pair) {
    uint32_t edges = pair->row_count * (wave->with_paths ? (pair->column_count - 1) / TRACE_COLUMNS : 1);
    return DIVIDE_UP(TRACE_RUNS + TRACE_MOST_RUNS(pair->column_count) + edges, TRACE_LANES) * TRACE_LANES;
}

static void take_pairs(Wave *wave, uint64_t most_runs) {
    wave->most_runs = 0;
    for (wave->count = 0; wave->first + wave->count < wave->pair_count; wave->count++) {
        uint32_t runs = wave->with_paths ? TRACE_MOST_RUNS(wave->pairs[wave->first + wave->count].column_count) : 0;
        if (wave->count && wave->most_runs + runs > most_runs) return;
        wave->most_runs += runs;
    }
}

void wave_plan(Wave *wave, uint64_t limit) {
    take_pairs(wave, limit / sizeof(uint32_t) / PATH_SHARE);
    /* A group needs room for the pair that it starts with, and for any later one. */
    uint32_t groups = MIN(wave->count, wave->most_groups), room = 0;
    for (uint32_t i = wave->count; i-- > 0;) {
        room = MAX(room, words_for(wave, &wave->pairs[wave->first + i]));
        if (i < groups) wave->groups[i].scratch = room;
    }
    uint64_t used = DIVIDE_UP(TRACE_PATHS + wave->most_runs, TRACE_LANES) * TRACE_LANES;
    for (wave->group_count = 0; wave->group_count < groups; wave->group_count++) {
        TraceProgress *group = &wave->groups[wave->group_count];
        uint64_t end = used + group->scratch;
        if (wave->group_count && end * sizeof(uint32_t) > limit) break;
        *group = (TraceProgress){.scratch = (uint32_t)used, .pair = wave->group_count, .phase = TRACE_SEEKING};
        used = end;
    }
    wave->bytes = used * sizeof(uint32_t);
}

void wave_free(Wave *wave) {
    free(wave->pairs);
    free(wave->order);
    free(wave->groups);
    *wave = (Wave){0};
}
