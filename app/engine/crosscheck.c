#include "app/engine/crosscheck.h"

#include "cpu_fallback/cpu.h"
#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

/* The shares of a device's cells that the CPU scores and traces. Beside the fastest GPU they take well under 1% of a
 * core.
 */
static const double ROW_SHARE = 5e-6, PATH_SHARE = 2e-7;

/* All in cells. A sample that costs more than the credit is skipped and the credit kept, so that costly pairs get their
 * turn later. */
enum {
    FIRST_ROW_CREDIT = 10000000,
    FIRST_PATH_CREDIT = 1000000,
    LARGEST_FORCED = 100000000, /* the pair that a run's first sample may take beyond its credit */
    ROW_COST_PER_TARGET = 100,  /* copying the row, and its digest */
    PATH_COST = 20000,          /* setting the pair up */
    LANES = 32,                 /* fewer targets than a vector holds take as long */
};

Sampler sampler_start(const Search *search, Suspect suspect, uint64_t seed) {
    return (Sampler){search, suspect, {seed}, .row_credit = FIRST_ROW_CREDIT, .path_credit = FIRST_PATH_CREDIT};
}

/* The credit never falls below 0: one large sample that had to be taken would otherwise stop all later ones. */
static void spend(double *credit, double cost) {
    *credit = MAX(*credit - cost, 0);
}

static uint32_t draw_from(Sampler *sampler, Range range) {
    return range.first + (uint32_t)random_below(&sampler->random, range_size(range));
}

static double pair_cells(const Search *search, uint32_t query, uint32_t target) {
    return (double)sequence_at(&search->queries, query).length * sequence_at(&search->targets, target).length;
}

static double row_cost(const Search *search, uint32_t query, Range targets) {
    const uint32_t *starts = search->targets.starts;
    uint32_t longest = sequence_at(&search->targets, targets.first).length;
    return (double)sequence_at(&search->queries, query).length *
               MAX(starts[targets.end] - starts[targets.first], LANES * longest) +
           (double)ROW_COST_PER_TARGET * search->targets.count;
}

/* Neighbours in a block are alike in length, which is what the CPU's kernel is fastest on. */
static void take_row(Sampler *sampler, uint32_t query, uint32_t target, CrosscheckSample *sample) {
    const Search *search = sampler->search;
    Range targets = {target, target + 1};
    double allowed = MAX(sampler->row_credit, row_cost(search, query, targets));
    while (targets.end < search->targets.count &&
           row_cost(search, query, (Range){targets.first, targets.end + 1}) <= allowed)
        targets.end++;
    while (targets.first > search_first_target(search, query) &&
           row_cost(search, query, (Range){targets.first - 1, targets.end}) <= allowed)
        targets.first--;
    sample->query = query;
    sample->targets = targets;
    spend(&sampler->row_credit, row_cost(search, query, targets));
    sampler->drew_row = true;
}

bool sampler_draw_row(Sampler *sampler, HitChunk *chunk) {
    const Search *search = sampler->search;
    double cells = (double)search_cells(search, chunk->queries);
    sampler->row_credit += cells * ROW_SHARE;
    sampler->path_credit += cells * PATH_SHARE;
    Suspect suspect = sampler->suspect;
    if (suspect.known && suspect.query >= chunk->queries.first && suspect.query < chunk->queries.end) {
        take_row(sampler, suspect.query, suspect.target, &chunk->sample);
        return true;
    }
    uint32_t query = draw_from(sampler, chunk->queries);
    uint32_t target = draw_from(sampler, (Range){search_first_target(search, query), search->targets.count});
    if (row_cost(search, query, (Range){target, target + 1}) > sampler->row_credit) {
        target = search->targets.count - 1; /* the shortest */
        if (sampler->drew_row || pair_cells(search, query, target) > LARGEST_FORCED) return false;
    }
    take_row(sampler, query, target, &chunk->sample);
    return true;
}

static double path_cost(const Search *search, const Hit *hit) {
    return pair_cells(search, hit->query, hit->target) + PATH_COST;
}

static void take_path(Sampler *sampler, HitChunk *chunk, size_t index) {
    chunk->sample.paths[chunk->sample.path_count++] = index;
    spend(&sampler->path_credit, path_cost(sampler->search, &chunk->hits.hits[index]));
    sampler->drew_path = true;
}

void sampler_draw_paths(Sampler *sampler, HitChunk *chunk) {
    const HitList *list = &chunk->hits;
    if (!list->count) return;
    Suspect suspect = sampler->suspect;
    for (size_t i = 0; suspect.known && i < list->count && chunk->sample.path_count < MAX_SAMPLED_PATHS; i++)
        if (list->hits[i].query == suspect.query && list->hits[i].target == suspect.target)
            take_path(sampler, chunk, i);
    while (chunk->sample.path_count < MIN(list->count, MAX_SAMPLED_PATHS)) {
        size_t index = (size_t)random_below(&sampler->random, list->count);
        if (path_cost(sampler->search, &list->hits[index]) > sampler->path_credit) break;
        take_path(sampler, chunk, index);
    }
    size_t last = list->count - 1; /* the shortest query's shortest target */
    if (!sampler->drew_path && path_cost(sampler->search, &list->hits[last]) <= LARGEST_FORCED)
        take_path(sampler, chunk, last);
}

static bool is_listed_well(const Search *search, uint32_t query, const Hit *hits, size_t count) {
    uint32_t lowest = search_first_target(search, query);
    for (const Hit *hit = hits; hit < hits + count; lowest = hit++->target + 1) {
        array_prefetch(hit);
        if (hit->query != query || hit->target < lowest || hit->target >= search->targets.count) return false;
        if (hit->score < search_threshold(search, query, hit->target)) return false;
    }
    return true;
}

bool crosscheck_listing(const Search *search, const HitChunk *chunk, Error *error) {
    size_t first = 0;
    for (uint32_t query = chunk->queries.first; query < chunk->queries.end; query++) {
        size_t count = chunk->summaries[query - chunk->queries.first].hit_count, left = chunk->hits.count - first;
        bool counted = query + 1 < chunk->queries.end ? count <= left : count == left;
        if (!counted || (count && !is_listed_well(search, query, chunk->hits.hits + first, count)))
            return FAIL(error, ERROR_MISCALCULATION, "the hits of query %u do not agree with its summary", query);
        first += count;
    }
    return true;
}

static bool mismatch(Crosscheck *crosscheck, uint32_t query, uint32_t target, const char *what, Error *error) {
    crosscheck->suspect = (Suspect){true, query, target};
    return FAIL(error, ERROR_MISCALCULATION, "%s (query %u, target %u)", what, query, target);
}

/* Walking every path of a fast GPU would take several per cent of a core, so it walks them itself. */
static bool check_paths(Crosscheck *crosscheck, const Search *search, const HitChunk *chunk, Error *error) {
    enum { WALK_AGAIN_ONE_IN = 64 };
    const HitList *list = &chunk->hits;
    for (size_t i = 0; i < list->count; i++) {
        const Hit *hit = &list->hits[i];
        hit_list_prefetch(list, i);
        Sequence query = hit_query(search, hit), target = hit_target(search, hit);
        bool walk = !chunk->walked || i % WALK_AGAIN_ONE_IN == 0;
        if (!hit->op_count || (uint64_t)hit->first_op + hit->op_count > list->op_count ||
            !(walk ? hit_path_is_sound(&search->scoring, query, target, hit, hit_path(list, hit))
                   : hit_path_fits(query, target, hit, hit_path(list, hit))))
            return mismatch(crosscheck, hit->query, hit->target, "a path does not reach its score", error);
    }
    return true;
}

static SequenceSet part_of(const SequenceSet *set, uint32_t first, const uint32_t *starts, uint32_t count) {
    return (SequenceSet){sequence_at(set, first).residues, starts, count,
                         set->unmasked ? unmasked_at(set, first).residues : NULL,
                         set->unmasked ? set->has_mask + first : NULL};
}

/* Has the CPU load one query against some neighbouring targets. */
static bool load_part(Crosscheck *crosscheck, const Search *search, uint32_t query, Range targets, Error *error) {
    uint32_t count = range_size(targets);
    if (!ARRAY_RESERVE(crosscheck->target_starts, crosscheck->starts_capacity, (size_t)count + 1) ||
        !ARRAY_RESERVE(crosscheck->scores, crosscheck->scores_capacity, count))
        return FAIL_MEMORY(error);
    const uint32_t *starts = search->targets.starts + targets.first;
    for (uint32_t i = 0; i <= count; i++) crosscheck->target_starts[i] = starts[i] - starts[0];
    Sequence sequence = sequence_at(&search->queries, query);
    crosscheck->query_starts[1] = sequence.length;
    crosscheck->part = *search;
    crosscheck->part.queries = part_of(&search->queries, query, crosscheck->query_starts, 1);
    crosscheck->part.targets = part_of(&search->targets, targets.first, crosscheck->target_starts, count);
    crosscheck->part.triangle = false;
    return (crosscheck->cpu || cpu_backend.open(&(DeviceOptions){.gate = crosscheck->gate}, &crosscheck->cpu, error)) &&
           cpu_backend.load(crosscheck->cpu, &crosscheck->part, error);
}

/* Leaves the scores of the targets in crosscheck->scores. */
static bool score_part(Crosscheck *crosscheck, const Search *search, uint32_t query, Range targets, Error *error) {
    Summary summary;
    return load_part(crosscheck, search, query, targets, error) &&
           cpu_backend.score(crosscheck->cpu, (Range){0, 1}, &summary, error) &&
           cpu_backend.read_scores(crosscheck->cpu, 0, crosscheck->scores, error);
}

/* The row must be what the query's digest and hits were made from. */
static bool check_row_is_source(Crosscheck *crosscheck, const Search *search, const HitChunk *chunk, Error *error) {
    const CrosscheckSample *sample = &chunk->sample;
    Summary claimed = chunk->summaries[sample->query - chunk->queries.first];
    Summary found = summary_of_scores(search, sample->query, sample->row);
    if (found.digest != claimed.digest || found.hit_count != claimed.hit_count)
        return mismatch(crosscheck, sample->query, sample->targets.first, "a summary does not fit its scores", error);
    for (size_t i = 0; i < sample->listed.count; i++) {
        const Hit *hit = &sample->listed.hits[i];
        if (hit->score != sample->row[hit->target])
            return mismatch(crosscheck, hit->query, hit->target, "a hit has another score than its pair", error);
    }
    return true;
}

static bool check_row(Crosscheck *crosscheck, const Search *search, const HitChunk *chunk, Error *error) {
    const CrosscheckSample *sample = &chunk->sample;
    if (!check_row_is_source(crosscheck, search, chunk, error) ||
        !score_part(crosscheck, search, sample->query, sample->targets, error))
        return false;
    for (uint32_t target = sample->targets.first; target < sample->targets.end; target++)
        if (sample->row[target] != crosscheck->scores[target - sample->targets.first])
            return mismatch(crosscheck, sample->query, target, "a score differs from the CPU's", error);
    return true;
}

static bool trace_again(Crosscheck *crosscheck, const Search *search, const HitList *list, const Hit *hit,
                        Error *error) {
    HitList *traced = &crosscheck->traced;
    hit_list_clear(traced);
    if (!load_part(crosscheck, search, hit->query, (Range){hit->target, hit->target + 1}, error) ||
        !hit_list_add(traced, 0, 0, 0, error))
        return false;
    Hit *own = traced->hits;
    *own = (Hit){.unmasked = hit->unmasked,
                 .query_window = hit->query_window,
                 .target_window = hit->target_window,
                 .least = hit->score};
    if (!cpu_backend.align(crosscheck->cpu, traced, error)) return false;
    if (hit->score != own->score)
        return mismatch(crosscheck, hit->query, hit->target, "a score differs from the CPU's", error);
    bool same = own->query_start == hit->query_start && own->target_start == hit->target_start &&
                own->op_count == hit->op_count &&
                memcmp(hit_path(traced, own), hit_path(list, hit), hit->op_count * sizeof(CigarOp)) == 0;
    return same || mismatch(crosscheck, hit->query, hit->target, "a path differs from the CPU's", error);
}

static void close_cpu(Crosscheck *crosscheck) {
    cpu_backend.close(crosscheck->cpu);
    crosscheck->cpu = NULL;
}

bool crosscheck_chunk(Crosscheck *crosscheck, const Search *search, const HitChunk *chunk, Error *error) {
    const CrosscheckSample *sample = &chunk->sample;
    bool ok =
        check_paths(crosscheck, search, chunk, error) && (!sample->row || check_row(crosscheck, search, chunk, error));
    for (size_t i = 0; ok && i < sample->path_count; i++)
        ok = trace_again(crosscheck, search, &chunk->hits, &chunk->hits.hits[sample->paths[i]], error);
    if (!ok) close_cpu(crosscheck); /* the failure may have been its own */
    return ok;
}

void crosscheck_free(Crosscheck *crosscheck) {
    close_cpu(crosscheck);
    free(crosscheck->target_starts);
    free(crosscheck->scores);
    hit_list_free(&crosscheck->traced);
    *crosscheck = (Crosscheck){0};
}
