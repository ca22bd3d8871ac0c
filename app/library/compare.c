#include "app/library/compare.h"

#include "app/export/text.h"
#include "app/library/findings.h"
#include "app/scoring/statistics.h"
#include "kernels/base/array.h"

#include <stdlib.h>

typedef struct {
    const Comparison *comparison;
    bool mirrored; /* the sets are one, so each pair is computed once and serves both directions */
    Search search;
    size_t query_part, subject_part;
    Findings *lists; /* one for each part of the queries */
    Bytes cigar;
    double cells_done, cells_total;
} State;

static bool keep_direction(State *state, const Pair *pair, bool reverse, uint32_t query, uint32_t subject,
                           Error *error) {
    const Settings *settings = state->comparison->settings;
    Match match;
    if (!pair_match(&settings->rules, pair, reverse, state->comparison->subjects->residues, &match)) return true;
    match.query.protein = query;
    match.subject.protein = subject;
    state->cigar.size = 0;
    text_put_cigar(&state->cigar, pair, reverse);
    Findings *list = &state->lists[reverse ? state->subject_part : state->query_part];
    return findings_add(list, &match, &state->cigar, settings->max_targets, error);
}

static bool keep_hit(State *state, const Hit *hit, const Run *path, Error *error) {
    const Comparison *comparison = state->comparison;
    const SetPart *queries = &comparison->queries->parts[state->query_part];
    const SetPart *subjects = &comparison->subjects->parts[state->subject_part];
    uint32_t one = queries->inputs[hit->query], other = subjects->inputs[hit->target];
    bool is_self = state->mirrored && one == other;
    if (is_self && comparison->settings->no_self_hits) return true;
    Pair pair;
    pair_measure(&comparison->settings->rules, part_protein(queries, hit->query), part_protein(subjects, hit->target),
                 hit, path, &pair);
    return keep_direction(state, &pair, false, one, other, error) &&
           (!state->mirrored || is_self || keep_direction(state, &pair, true, other, one, error));
}

static bool take(void *context, uint32_t query, uint64_t digest, const HitList *list, size_t first, size_t count,
                 bool *enough, Error *error) {
    (void)digest, (void)enough;
    State *state = context;
    for (size_t i = first; i < first + count; i++)
        if (!keep_hit(state, &list->hits[i], hit_path(list, &list->hits[i]), error)) return false;
    state->cells_done += (double)search_cells(&state->search, (Range){query, query + 1});
    atomic_store(state->comparison->progress,
                 (unsigned)(MIN(state->cells_done / state->cells_total, 1) * PROGRESS_WHOLE));
    return true;
}

static KindredHit hit_of(const Scheme *scheme, const Finding *finding) {
    const Match *match = &finding->match;
    return (KindredHit){.query = match->query.protein,
                        .subject = match->subject.protein,
                        .evalue = match->evalue,
                        .bitscore = statistics_bits(scheme, match->score),
                        .score = match->score,
                        .qstart = match->query.first + 1,
                        .qend = match->query.end,
                        .sstart = match->subject.first + 1,
                        .send = match->subject.end,
                        .length = match->columns,
                        .nident = match->identities,
                        .positive = match->positives,
                        .mismatch = match_mismatches(match),
                        .gapopen = match->gap_runs,
                        .gaps = match->gaps,
                        .cigar = finding->cigar};
}

static bool report(const Comparison *comparison, Findings *list, const Gate *gate, Error *error) {
    findings_settle(list, comparison->settings->max_targets);
    for (size_t i = 0; i < list->count; i++) {
        KindredHit hit = hit_of(&comparison->settings->rules.scheme, &list->at[i]);
        if (!gate_pass(gate, error)) return false;
        if (comparison->callback(comparison->context, &hit)) return FAIL(error, ERROR_STOPPED, "stopped");
    }
    findings_free(list);
    return true;
}

static size_t first_subject_part(const State *state) {
    return state->mirrored ? state->query_part : 0;
}

/* Points the search at the current parts, and returns all of its queries. */
static Range aim(State *state) {
    Search *search = &state->search;
    search->queries = part_sequences(&state->comparison->queries->parts[state->query_part]);
    search->targets = part_sequences(&state->comparison->subjects->parts[state->subject_part]);
    search->triangle = state->mirrored && state->query_part == state->subject_part;
    return (Range){0, search->queries.count};
}

static void count_cells(State *state) {
    const Comparison *comparison = state->comparison;
    state->cells_total = (double)comparison->queries->residues * (double)comparison->subjects->residues;
    if (!state->mirrored) return;
    /* Half of the square, and the other half of each sequence against itself. */
    for (size_t i = 0; i < comparison->queries->part_count; i++) {
        const SetPart *part = &comparison->queries->parts[i];
        for (uint32_t k = 0; k < part->count; k++) {
            double length = part_protein(part, k).masked.length;
            state->cells_total += length * length;
        }
    }
    state->cells_total /= 2;
}

static bool compare_parts(State *state, Engine *engine, Error *error) {
    const Comparison *comparison = state->comparison;
    const MatchRules *rules = &comparison->settings->rules;
    state->search.scoring = rules->scheme.scoring;
    floors_compute(&rules->scheme, rules->cutoff, comparison->subjects->residues, &state->search.floors);
    count_cells(state);
    for (; state->query_part < comparison->queries->part_count; state->query_part++) {
        state->subject_part = first_subject_part(state);
        for (; state->subject_part < comparison->subjects->part_count; state->subject_part++)
            if (!engine_run(engine, &state->search, aim(state), &(Sink){.take = take, .context = state}, error))
                return false;
        if (!report(comparison, &state->lists[state->query_part], engine_gate(engine), error)) return false;
    }
    return true;
}

bool compare_sets(Engine *engine, const Comparison *comparison, Error *error) {
    size_t list_count = comparison->queries->part_count;
    atomic_store(comparison->progress, 0);
    bool ok = gate_pass(engine_gate(engine), error);
    if (ok && list_count && comparison->subjects->part_count) {
        State state = {.comparison = comparison,
                       .mirrored = comparison->queries == comparison->subjects,
                       .lists = calloc(list_count, sizeof(Findings))};
        if (!state.lists) return FAIL_MEMORY(error);
        ok = compare_parts(&state, engine, error);
        for (size_t i = 0; i < list_count; i++) findings_free(&state.lists[i]);
        free(state.lists);
        bytes_free(&state.cigar);
    }
    if (ok) atomic_store(comparison->progress, PROGRESS_WHOLE);
    return ok;
}
