#include "app/engine/audit.h"

#include "cpu_fallback/cpu.h"
#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

static bool is_listed_well(const Search *search, uint32_t query, const Hit *hits, size_t count) {
    uint32_t lowest = search_first_target(search, query);
    for (const Hit *hit = hits; hit < hits + count; lowest = hit++->target + 1) {
        if (hit->query != query || hit->target < lowest || hit->target >= search->targets.count) return false;
        if (hit->score < search_floor(search, query, hit->target)) return false;
    }
    return true;
}

bool audit_listing(const Search *search, const Piece *piece, Error *error) {
    size_t first = 0;
    for (uint32_t query = piece->queries.first; query < piece->queries.end; query++) {
        size_t count = piece->summaries[query - piece->queries.first].hit_count, left = piece->hits.count - first;
        bool counted = query + 1 < piece->queries.end ? count <= left : count == left;
        if (!counted || (count && !is_listed_well(search, query, piece->hits.hits + first, count)))
            return FAIL(error, ERROR_MISCALCULATION, "the hits of query %u do not agree with its summary", query);
        first += count;
    }
    return true;
}

static bool mismatch(Auditor *auditor, uint32_t query, uint32_t target, const char *what, Error *error) {
    auditor->suspect = (Suspect){true, query, target};
    return FAIL(error, ERROR_MISCALCULATION, "%s (query %u, target %u)", what, query, target);
}

/* Walking every path of a fast GPU would take several per cent of a core, so it walks them itself. */
static bool check_paths(Auditor *auditor, const Search *search, const Piece *piece, Error *error) {
    enum { WALK_AGAIN_ONE_IN = 64 };
    const HitList *list = &piece->hits;
    for (size_t i = 0; i < list->count; i++) {
        const Hit *hit = &list->hits[i];
        Sequence query = sequence_at(&search->queries, hit->query), target = sequence_at(&search->targets, hit->target);
        bool walk = !piece->walked || i % WALK_AGAIN_ONE_IN == 0;
        if (!hit->run_count || (uint64_t)hit->first_run + hit->run_count > list->run_count ||
            !(walk ? hit_path_is_sound(&search->scoring, query, target, hit, hit_path(list, hit))
                   : hit_path_fits(query, target, hit, hit_path(list, hit))))
            return mismatch(auditor, hit->query, hit->target, "a path does not reach its score", error);
    }
    return true;
}

static bool set_part(Auditor *auditor, const Search *search, uint32_t query, Range targets, Error *error) {
    uint32_t count = targets.end - targets.first;
    if (!ARRAY_RESERVE(auditor->target_starts, auditor->starts_capacity, (size_t)count + 1) ||
        !ARRAY_RESERVE(auditor->scores, auditor->scores_capacity, count))
        return FAIL_MEMORY(error);
    const uint32_t *starts = search->targets.starts + targets.first;
    for (uint32_t i = 0; i <= count; i++) auditor->target_starts[i] = starts[i] - starts[0];
    Sequence sequence = sequence_at(&search->queries, query);
    auditor->query_starts[1] = sequence.length;
    auditor->part = *search;
    auditor->part.queries = (SequenceSet){sequence.residues, auditor->query_starts, 1};
    auditor->part.targets = (SequenceSet){search->targets.residues + starts[0], auditor->target_starts, count};
    auditor->part.triangle = false;
    return true;
}

/* Leaves the part loaded, and the scores of its targets in auditor->scores. */
static bool score_part(Auditor *auditor, const Search *search, uint32_t query, Range targets, Error *error) {
    Summary summary;
    return (auditor->cpu || cpu_backend.open(&(DeviceOptions){.gate = auditor->gate}, &auditor->cpu, error)) &&
           set_part(auditor, search, query, targets, error) && cpu_backend.load(auditor->cpu, &auditor->part, error) &&
           cpu_backend.score(auditor->cpu, (Range){0, 1}, &summary, error) &&
           cpu_backend.read_scores(auditor->cpu, 0, auditor->scores, error);
}

/* The row must be what the query's digest and hits were made from. */
static bool check_row_is_source(Auditor *auditor, const Search *search, const Piece *piece, Error *error) {
    const Sample *sample = &piece->sample;
    Summary claimed = piece->summaries[sample->query - piece->queries.first];
    Summary found = summary_of_scores(search, sample->query, sample->row);
    if (found.digest != claimed.digest || found.hit_count != claimed.hit_count)
        return mismatch(auditor, sample->query, sample->targets.first, "a summary does not fit its scores", error);
    size_t first = 0;
    for (uint32_t i = 0; i < sample->query - piece->queries.first; i++) first += piece->summaries[i].hit_count;
    for (size_t i = first; i < first + claimed.hit_count; i++) {
        const Hit *hit = &piece->hits.hits[i];
        if (hit->score != sample->row[hit->target])
            return mismatch(auditor, hit->query, hit->target, "a hit has another score than its pair", error);
    }
    return true;
}

static bool check_row(Auditor *auditor, const Search *search, const Piece *piece, Error *error) {
    const Sample *sample = &piece->sample;
    if (!check_row_is_source(auditor, search, piece, error) ||
        !score_part(auditor, search, sample->query, sample->targets, error))
        return false;
    for (uint32_t target = sample->targets.first; target < sample->targets.end; target++)
        if (sample->row[target] != auditor->scores[target - sample->targets.first])
            return mismatch(auditor, sample->query, target, "a score differs from the CPU's", error);
    return true;
}

static bool trace_again(Auditor *auditor, const Search *search, const HitList *list, const Hit *hit, Error *error) {
    if (!score_part(auditor, search, hit->query, (Range){hit->target, hit->target + 1}, error)) return false;
    if (hit->score != auditor->scores[0])
        return mismatch(auditor, hit->query, hit->target, "a score differs from the CPU's", error);
    HitList *traced = &auditor->traced;
    hit_list_clear(traced);
    if (!hit_list_add(traced, 0, 0, hit->score, error) || !cpu_backend.align(auditor->cpu, traced, error)) return false;
    const Hit *own = traced->hits;
    bool same = own->query_start == hit->query_start && own->target_start == hit->target_start &&
                own->run_count == hit->run_count &&
                memcmp(hit_path(traced, own), hit_path(list, hit), hit->run_count * sizeof(Run)) == 0;
    return same || mismatch(auditor, hit->query, hit->target, "a path differs from the CPU's", error);
}

static void close_cpu(Auditor *auditor) {
    cpu_backend.close(auditor->cpu);
    auditor->cpu = NULL;
}

bool audit_piece(Auditor *auditor, const Search *search, const Piece *piece, Error *error) {
    const Sample *sample = &piece->sample;
    bool ok = check_paths(auditor, search, piece, error) && (!sample->row || check_row(auditor, search, piece, error));
    for (size_t i = 0; ok && i < sample->path_count; i++)
        ok = trace_again(auditor, search, &piece->hits, &piece->hits.hits[sample->paths[i]], error);
    if (!ok) close_cpu(auditor); /* the failure may have been its own */
    return ok;
}

void auditor_free(Auditor *auditor) {
    close_cpu(auditor);
    free(auditor->target_starts);
    free(auditor->scores);
    hit_list_free(&auditor->traced);
    *auditor = (Auditor){0};
}
