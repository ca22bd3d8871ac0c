#include "app/library/compare.h"

#include "app/engine/forecast.h"
#include "app/scoring/statistics.h"
#include "kernels/base/array.h"
#include "kernels/base/threads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_TO_TRIM = 1024, HITS_AT_ONCE = 4096, HITS_A_TURN = 64, MOST_EXPANDERS = 4 };

typedef struct {
    Rank rank;
    KindredHit hit; /* it owns its CIGAR string */
} StoredHsp;

/* The HSPs of some queries, kept until all of their subjects are searched and they can be put in order. */
typedef struct {
    StoredHsp *at;
    size_t count, capacity;
    size_t sorted_count; /* what the last hsp_list_sort left */
} HspList;

static int by_query_then_rank(const void *a, const void *b) {
    const StoredHsp *one = a, *other = b;
    if (one->hit.query != other->hit.query) return one->hit.query < other->hit.query ? -1 : 1;
    return rank_compare(&one->rank, &other->rank);
}

/* Also drops the subjects past each query's limit. */
static void hsp_list_sort(HspList *list, uint32_t max_targets) {
    if (list->count) qsort(list->at, list->count, sizeof *list->at, by_query_then_rank);
    TopSubjects top = {.limit = max_targets};
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        StoredHsp stored = list->at[i];
        if (top_subjects_keep(&top, !kept || stored.hit.query != list->at[kept - 1].hit.query, &stored.rank))
            list->at[kept++] = stored;
        else
            free((char *)stored.hit.cigar);
    }
    list->count = list->sorted_count = kept;
}

static void hsp_list_free(HspList *list) {
    for (size_t i = 0; i < list->count; i++) free((char *)list->at[i].hit.cigar);
    free(list->at);
    *list = (HspList){0};
}

typedef struct {
    Range proteins;
    HspList list; /* of those, and of any copies that stand between them and the next block in the input */
} QueryBlock;

/* Hits of the query block in hand. */
typedef struct {
    HitList hits;
    const SetPart *targets;
} FoundHits;

typedef struct {
    const Comparison *comparison;
    bool mirrored; /* the sets are one, so each pair is computed once and serves both directions */
    Search search;
    QueryBlock *blocks;
    size_t block_count, block_capacity;
    SetPart queries, later_queries; /* copies of the block in hand and, if mirrored, of a later one */
    /* The hit stage works in the background, so that a device can go on to the next part of the subjects. */
    FoundHits arriving, expanding;
    Background expander;
    pthread_mutex_t visiting;
    Bytes cigar;
    double cells_done, cells_total;
} CompareState;

static HspList *list_of(const CompareState *state, uint32_t number) {
    size_t first = 0;
    for (size_t last = state->block_count - 1; first < last;) {
        size_t middle = first + (last - first) / 2;
        if (number < set_number_of(state->comparison->queries, state->blocks[middle].proteins.end))
            last = middle;
        else
            first = middle + 1;
    }
    return &state->blocks[first].list;
}

static KindredHit public_hit(const Scheme *scheme, const Hsp *hsp, const char *cigar) {
    return (KindredHit){.query = hsp->query.number,
                        .subject = hsp->subject.number,
                        .evalue = scheme->has_statistics ? hsp->evalue : (double)NAN,
                        .bitscore = scheme->has_statistics ? statistics_bits(scheme, hsp->score) : (double)NAN,
                        .score = hsp->score,
                        .qstart = hsp->query.first + 1,
                        .qend = hsp->query.end,
                        .sstart = hsp->subject.first + 1,
                        .send = hsp->subject.end,
                        .length = hsp->columns,
                        .nident = hsp->identities,
                        .positive = hsp->positives,
                        .mismatch = hsp_mismatches(hsp),
                        .gapopen = hsp->gap_opens,
                        .gaps = hsp->gaps,
                        .cigar = cigar};
}

/* An HspVisit. With a limit on subjects, the list now and then drops what can no longer be among a query's best. */
static bool keep_hsp(void *context, const Hsp *hsp, Error *error) {
    CompareState *state = context;
    const LibrarySettings *settings = state->comparison->settings;
    if (state->mirrored && settings->no_self_hits && hsp->query.number == hsp->subject.number) return true;
    HspList *list = list_of(state, hsp->query.number);
    if (settings->max_targets && list->count >= 2 * list->sorted_count + FEWEST_TO_TRIM)
        hsp_list_sort(list, settings->max_targets);
    state->cigar.size = 0;
    hsp_put_cigar(hsp, &state->cigar);
    bytes_put_u8(&state->cigar, 0);
    if (state->cigar.failed || !ARRAY_RESERVE(list->at, list->capacity, list->count + 1)) return FAIL_MEMORY(error);
    char *cigar = strdup((const char *)state->cigar.data);
    if (!cigar) return FAIL_MEMORY(error);
    list->at[list->count++] = (StoredHsp){hsp->rank, public_hit(&settings->rules.scheme, hsp, cigar)};
    return true;
}

/* An HspVisit for any thread. */
static bool visit_alone(void *context, const Hsp *hsp, Error *error) {
    CompareState *state = context;
    const Comparison *comparison = state->comparison;
    pthread_mutex_lock(&state->visiting);
    bool ok = comparison->visit ? comparison->visit(comparison->context, hsp, error) : keep_hsp(state, hsp, error);
    pthread_mutex_unlock(&state->visiting);
    return ok;
}

static bool expand_pair(CompareState *state, PairHits pair, Error *error) {
    const Comparison *comparison = state->comparison;
    HitSide query = set_side(comparison->queries, state->queries.members[pair.hsps->query]);
    HitSide target = set_side(comparison->subjects, state->expanding.targets->members[pair.hsps->target]);
    return hit_expand(&comparison->settings->rules, query, target, &pair,
                      state->mirrored && query.protein != target.protein, visit_alone, state, error);
}

/* A turn has the pairs that start among its hits. */
static bool expand_turn(void *context, size_t turn, unsigned thread, Error *error) {
    (void)thread;
    CompareState *state = context;
    const HitList *list = &state->expanding.hits;
    size_t at = turn * HITS_A_TURN, end = MIN(at + HITS_A_TURN, list->count);
    if (turn) { /* past the pair that has the hit before */
        at--;
        pair_hits_next(list, &at);
    }
    while (at < end)
        if (!expand_pair(state, pair_hits_next(list, &at), error)) return false;
    return true;
}

static bool expand_hits(void *context, Error *error) {
    CompareState *state = context;
    return parallel_for(MIN(state->comparison->settings->threads, MOST_EXPANDERS),
                        DIVIDE_UP(state->expanding.hits.count, HITS_A_TURN), expand_turn, state, error);
}

static bool hand_on(CompareState *state, Error *error) {
    if (!state->arriving.hits.count) return true;
    if (!background_wait(&state->expander, error)) return false;
    HitList spare = state->expanding.hits;
    state->expanding = state->arriving;
    state->arriving.hits = spare;
    hit_list_clear(&state->arriving.hits);
    background_start(&state->expander, expand_hits, state);
    return true;
}

static bool take(void *context, uint32_t query, uint64_t digest, const HitList *list, size_t first, size_t count,
                 bool *enough, Error *error) {
    (void)digest, (void)enough;
    CompareState *state = context;
    for (size_t at = first; at < first + count; at++)
        if (!hit_list_copy(&state->arriving.hits, list, &list->hits[at], error)) return false;
    if (state->arriving.hits.count >= HITS_AT_ONCE && !hand_on(state, error)) return false;
    state->cells_done += (double)search_cells(&state->search, (Range){query, query + 1});
    atomic_store(state->comparison->progress,
                 (unsigned)(MIN(state->cells_done / state->cells_total, 1) * PROGRESS_WHOLE));
    return true;
}

static bool report(const Comparison *comparison, HspList *list, const Gate *gate, Error *error) {
    hsp_list_sort(list, comparison->settings->max_targets);
    for (size_t i = 0; i < list->count; i++) {
        if (!gate_pass(gate, error)) return false;
        if (comparison->callback(comparison->context, &list->at[i].hit)) return FAIL(error, ERROR_STOPPED, "stopped");
    }
    hsp_list_free(list);
    return true;
}

static double residues_in_parts(const KindredSet *set) {
    double residues = 0;
    for (const SetPart *part = set->parts; part < set->parts + set->part_count; part++)
        residues += part->starts[part->sequences.count];
    return residues;
}

static void count_cells(CompareState *state) {
    const KindredSet *queries = state->comparison->queries;
    state->cells_total = residues_in_parts(queries) * residues_in_parts(state->comparison->subjects);
    if (!state->mirrored) return;
    /* Half of the square, and the other half of each sequence against itself. */
    for (uint32_t i = 0; i < queries->distinct; i++) {
        double length = queries->proteins[i].residues.masked.length;
        state->cells_total += length * length;
    }
    state->cells_total /= 2;
}

/* For a PairSource. */
static bool draw_sequence(void *context, bool target, Random *random, MaskedSequence *sequence, Error *error) {
    (void)error;
    const Comparison *comparison = ((const CompareState *)context)->comparison;
    const KindredSet *set = target ? comparison->subjects : comparison->queries;
    *sequence = set->proteins[random_below(random, set->distinct)].residues;
    return true;
}

static bool has_masks(const KindredSet *set) {
    for (size_t i = 0; i < set->part_count; i++)
        if (set->parts[i].sequences.unmasked) return true;
    return false;
}

static Range lengths_in(const KindredSet *set) {
    Range lengths = {UINT32_MAX, 0};
    for (const SetPart *part = set->parts; part < set->parts + set->part_count; part++) {
        lengths.first = MIN(lengths.first, sequence_at(&part->sequences, part->sequences.count - 1).length);
        lengths.end = MAX(lengths.end, sequence_at(&part->sequences, 0).length + 1);
    }
    return lengths;
}

static bool prepare_search(CompareState *state, Gate gate, Error *error) {
    const Comparison *comparison = state->comparison;
    const LibrarySettings *settings = comparison->settings;
    const KindredSet *queries = comparison->queries, *subjects = comparison->subjects;
    Search *search = &state->search;
    *search = (Search){settings->rules.scheme.scoring, .max_hsps = comparison->max_hsps};
    thresholds_for_search(&settings->rules.scheme, settings->rules.cutoff, subjects->residues,
                          has_masks(queries) || has_masks(subjects), lengths_in(queries), &search->thresholds,
                          &search->hsp_thresholds);
    PairSource source = {draw_sequence, state, (uint64_t)queries->distinct * subjects->distinct, settings->threads,
                         gate};
    Forecast forecast = {0};
    if (!settings->no_bound && !forecast_bound(&source, search, &forecast, error)) return false;
    search->bound_columns = forecast.bound_columns;
    return true;
}

static bool cut_queries(CompareState *state, Error *error) {
    const Comparison *comparison = state->comparison;
    for (Range proteins = {0, 0}; proteins.end < comparison->queries->distinct;) {
        proteins = set_next_block(comparison->queries, proteins.end, comparison->settings->block_residues);
        if (!ARRAY_RESERVE(state->blocks, state->block_capacity, state->block_count + 1)) return FAIL_MEMORY(error);
        state->blocks[state->block_count++] = (QueryBlock){.proteins = proteins};
    }
    return true;
}

static bool run_against(CompareState *state, Engine *engine, const SetPart *targets, Error *error) {
    Search *search = &state->search;
    state->arriving.targets = targets;
    search->queries = state->queries.sequences;
    search->targets = targets->sequences;
    search->triangle = targets == &state->queries;
    return engine_run(engine, search, (Range){0, search->queries.count}, &(Sink){.take = take, .context = state},
                      error) &&
           hand_on(state, error);
}

static bool run_against_subjects(CompareState *state, Engine *engine, Error *error) {
    const KindredSet *subjects = state->comparison->subjects;
    Search *search = &state->search;
    search->database = subjects->serial;
    for (search->database_part = 0; search->database_part < subjects->part_count; search->database_part++)
        if (!run_against(state, engine, &subjects->parts[search->database_part], error)) return false;
    return true;
}

/* The earlier blocks have met this one already. */
static bool run_mirrored(CompareState *state, Engine *engine, size_t block, Error *error) {
    bool ok = run_against(state, engine, &state->queries, error);
    while (ok && ++block < state->block_count)
        ok = background_wait(&state->expander, error) &&
             set_copy_block(state->comparison->queries, state->blocks[block].proteins, &state->later_queries, error) &&
             run_against(state, engine, &state->later_queries, error);
    return ok;
}

static bool compare_blocks(CompareState *state, Engine *engine, Error *error) {
    const Comparison *comparison = state->comparison;
    if (!cut_queries(state, error) || !prepare_search(state, *engine_gate(engine), error)) return false;
    count_cells(state);
    for (size_t i = 0; i < state->block_count; i++)
        if (!set_copy_block(comparison->queries, state->blocks[i].proteins, &state->queries, error) ||
            !(state->mirrored ? run_mirrored(state, engine, i, error) : run_against_subjects(state, engine, error)) ||
            !background_wait(&state->expander, error) ||
            !report(comparison, &state->blocks[i].list, engine_gate(engine), error))
            return false;
    return true;
}

bool compare_sets(Engine *engine, const Comparison *comparison, Error *error) {
    atomic_store(comparison->progress, 0);
    bool ok = gate_pass(engine_gate(engine), error);
    if (ok && comparison->queries->distinct && comparison->subjects->distinct) {
        CompareState state = {.comparison = comparison,
                              .mirrored = comparison->queries == comparison->subjects,
                              .visiting = PTHREAD_MUTEX_INITIALIZER};
        ok = compare_blocks(&state, engine, error);
        background_abandon(&state.expander);
        pthread_mutex_destroy(&state.visiting);
        hit_list_free(&state.arriving.hits);
        hit_list_free(&state.expanding.hits);
        for (size_t i = 0; i < state.block_count; i++) hsp_list_free(&state.blocks[i].list);
        free(state.blocks);
        set_part_free(&state.queries);
        set_part_free(&state.later_queries);
        bytes_free(&state.cigar);
    }
    if (ok) atomic_store(comparison->progress, PROGRESS_WHOLE);
    return ok;
}
