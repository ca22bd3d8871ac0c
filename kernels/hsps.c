#include "kernels/hsps.h"

#include "kernels/base/array.h"
#include "kernels/base/hash.h"

#include <stdlib.h>
#include <string.h>

/* Checking a pair's entries. */

/* A part of a pair's matrix. */
typedef struct {
    Range query, target;
} Window;

static Window window_covered_by(const HitList *list, const Hit *hit) {
    Window window;
    hit_spans(hit, hit_path(list, hit), &window.query, &window.target);
    return window;
}

static bool ranges_overlap(Range one, Range other) {
    return one.first < other.end && other.first < one.end;
}

static bool windows_overlap(Window one, Window other) {
    return ranges_overlap(one.query, other.query) && ranges_overlap(one.target, other.target);
}

static bool is_masked_in(MaskedSequence sequence, Range range) {
    const uint8_t *masked = sequence.masked.residues, *real = sequence.unmasked.residues;
    return masked != real && memcmp(masked + range.first, real + range.first, range_size(range)) != 0;
}

static bool needs_masked_alignment(MaskedSequence query, MaskedSequence target, const HitList *list, const Hit *best) {
    Window covered = window_covered_by(list, best);
    return (is_masked_in(query, covered.query) || is_masked_in(target, covered.target)) &&
           !sequence_equal(query.unmasked, target.unmasked);
}

bool pair_hits_are_sound(const Scoring *scoring, MaskedSequence query, MaskedSequence target, const PairHits *pair) {
    const HitList *list = pair->list;
    Window covered[MAX_HSPS];
    if (pair->hsp_count > MAX_HSPS) return false;
    for (uint32_t i = 0; i < pair->hsp_count; i++) {
        const Hit *hsp = &pair->hsps[i];
        if (!hit_path_is_sound(scoring, query.unmasked, target.unmasked, hsp, hit_path(list, hsp)) ||
            (i && hsp->score > hsp[-1].score))
            return false;
        covered[i] = window_covered_by(list, hsp);
        for (uint32_t k = 0; k < i; k++)
            if (windows_overlap(covered[k], covered[i])) return false;
    }
    if (!needs_masked_alignment(query, target, list, pair->hsps)) return !pair->masked;
    return pair->masked &&
           hit_path_is_sound(scoring, query.masked, target.masked, pair->masked, hit_path(list, pair->masked));
}

/* Aligning. */

static bool append(HitList *list, Hit hit, Error *error) {
    if (!ARRAY_RESERVE(list->hits, list->capacity, list->count + 1)) return FAIL_MEMORY(error);
    list->hits[list->count++] = hit;
    return true;
}

/* Aligns the list's hits from `first` on. */
static bool align_from(Device *device, HitList *list, size_t first, Error *error) {
    if (first == list->count) return true;
    HitList part = *list;
    part.hits += first;
    part.count = part.capacity = list->count - first;
    bool ok = device->backend->align(device, &part, error);
    list->ops = part.ops;
    list->op_count = part.op_count;
    list->op_capacity = part.op_capacity;
    return ok;
}

/* A faulty device may return any numbers, so nothing is read from a path before this. */
static bool check_path(const Search *search, const HitList *list, const Hit *hit, Error *error) {
    return ((uint64_t)hit->first_op + hit->op_count <= list->op_count &&
            hit_path_fits(hit_query(search, hit), hit_target(search, hit), hit, hit_path(list, hit))) ||
           FAIL(error, ERROR_MISCALCULATION, "a path does not reach its score (query %u, target %u)", hit->query,
                hit->target);
}

/* Identical sequences. */

typedef struct {
    Hash hash;
    uint32_t target;
} HashedTarget;

/* The targets of one length, by hash. Queries come by falling length, so each length is indexed once. */
typedef struct {
    uint32_t length;
    HashedTarget *at;
    size_t count, capacity;
} SameLength;

static int by_hash_then_target(const void *a, const void *b) {
    const HashedTarget *one = a, *other = b;
    int order = memcmp(&one->hash, &other->hash, sizeof one->hash);
    return order ? order : (one->target > other->target) - (one->target < other->target);
}

static bool index_length(SameLength *index, const SequenceSet *targets, uint32_t length, Error *error) {
    if (index->length == length) return true;
    uint32_t target = 0;
    for (uint32_t end = targets->count; target < end;) {
        uint32_t middle = target + (end - target) / 2;
        if (sequence_at(targets, middle).length > length)
            target = middle + 1;
        else
            end = middle;
    }
    index->length = length;
    for (index->count = 0; target < targets->count && sequence_at(targets, target).length == length; target++) {
        if (!ARRAY_RESERVE(index->at, index->capacity, index->count + 1)) return FAIL_MEMORY(error);
        index->at[index->count++] = (HashedTarget){hash_of(unmasked_at(targets, target).residues, length), target};
    }
    if (index->count) qsort(index->at, index->count, sizeof *index->at, by_hash_then_target);
    return true;
}

/* Where the key stands in the index, or would. */
static size_t index_find(const SameLength *index, HashedTarget key) {
    size_t first = 0;
    for (size_t end = index->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (by_hash_then_target(&index->at[middle], &key) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* The first HSP. */

static bool has_masks(const Search *search) {
    return search->queries.unmasked || search->targets.unmasked;
}

static bool has_mask(const SequenceSet *set, uint32_t index) {
    return set->has_mask && set->has_mask[index];
}

/* A listed hit, or an identical pair with a score of 0, becomes a request for the pair's first HSP. */
static bool request_first(const Search *search, uint32_t query, uint32_t target, int32_t score, HitList *requests,
                          Error *error) {
    int32_t least = search_hsp_threshold(search, query, target);
    bool masked = has_mask(&search->queries, query) || has_mask(&search->targets, target);
    if (!masked && score < least) return true;
    if (!ARRAY_RESERVE(requests->hits, requests->capacity, requests->count + 1)) return FAIL_MEMORY(error);
    requests->hits[requests->count++] = (Hit){query, target, masked ? 0 : score, .unmasked = true, .least = least};
    return true;
}

/* Merges the query's identical targets into its listed hits, which start at listed->hits[*at]. */
static bool request_query(const Search *search, uint32_t query, const HitList *listed, size_t *at, SameLength *index,
                          HitList *requests, Error *error) {
    Sequence sequence = unmasked_at(&search->queries, query);
    HashedTarget key = {.target = search_first_target(search, query)};
    if (has_masks(search)) {
        if (!index_length(index, &search->targets, sequence.length, error)) return false;
        if (index->count) key.hash = hash_of(sequence.residues, sequence.length);
    }
    for (size_t next = index_find(index, key);;) {
        uint32_t copy =
            next < index->count && hash_equal(index->at[next].hash, key.hash) ? index->at[next].target : UINT32_MAX;
        const Hit *hit = *at < listed->count && listed->hits[*at].query == query ? &listed->hits[*at] : NULL;
        if (hit && hit->target <= copy) {
            array_prefetch(hit);
            next += hit->target == copy;
            ++*at;
            if (!request_first(search, query, hit->target, hit->score, requests, error)) return false;
        } else if (copy != UINT32_MAX) {
            next++;
            if (sequence_equal(sequence, unmasked_at(&search->targets, copy)) &&
                !request_first(search, query, copy, 0, requests, error))
                return false;
        } else {
            return true;
        }
    }
}

static bool find_first(Device *device, const Search *search, Range queries, const HitList *listed, HitList *found,
                       Error *error) {
    SameLength index = {0};
    bool ok = true;
    size_t at = 0;
    for (uint32_t query = queries.first; ok && query < queries.end; query++)
        ok = request_query(search, query, listed, &at, &index, found, error);
    free(index.at);
    return ok && align_from(device, found, 0, error);
}

/* Where a pair has masks, its real letters may score too little after all, and otherwise it may need its masked
 * alignment too. Those are found at the end of the list, and then each moves to before its pair's first HSP. */
static bool find_masked(Device *device, const Search *search, const HitList *listed, HitList *found, Error *error) {
    size_t pairs = 0;
    for (size_t i = 0; i < found->count; i++)
        if (found->hits[i].score >= found->hits[i].least && pairs++ < i) found->hits[pairs - 1] = found->hits[i];
    found->count = pairs;
    for (size_t i = 0, at = 0; i < pairs; i++) {
        const Hit *best = &found->hits[i];
        if (!has_mask(&search->queries, best->query) && !has_mask(&search->targets, best->target)) continue;
        if (!check_path(search, found, best, error)) return false;
        if (!needs_masked_alignment(masked_sequence_at(&search->queries, best->query),
                                    masked_sequence_at(&search->targets, best->target), found, best))
            continue;
        while (!hits_share_pair(&listed->hits[at], best)) at++; /* only identical pairs are not listed */
        if (!append(found, listed->hits[at], error)) return false;
    }
    size_t count = found->count - pairs;
    if (!count) return true;
    if (!align_from(device, found, pairs, error)) return false;
    Hit *masked = malloc(count * sizeof *masked), *hits = found->hits;
    if (!masked) return FAIL_MEMORY(error);
    memcpy(masked, hits + pairs, count * sizeof *masked);
    for (size_t from = pairs; count; from--) {
        Hit best = hits[from - 1 + count] = hits[from - 1];
        if (!hits_share_pair(&masked[count - 1], &best)) continue;
        count--;
        hits[from - 1 + count] = masked[count];
    }
    free(masked);
    return true;
}

bool hsps_find(Device *device, const Search *search, Range queries, HitList *hits, Error *error) {
    /* Without masks, no request comes before its listed hit, and nothing reads that again. */
    bool in_place = !has_masks(search);
    HitList listed = *hits;
    if (!in_place) *hits = (HitList){0};
    hit_list_clear(hits);
    bool ok = (ARRAY_RESERVE(hits->hits, hits->capacity, listed.count) || FAIL_MEMORY(error)) &&
              find_first(device, search, queries, &listed, hits, error) &&
              (in_place || find_masked(device, search, &listed, hits, error)) &&
              hsps_find_further(device, search, hits, error);
    if (!in_place) hit_list_free(&listed);
    return ok;
}

/* Further HSPs, by a best-first search over windows of the pair's matrix.
 *
 * Every alignment that does not overlap an HSP lies wholly to its left, its right, above or below it. So a window whose
 * best alignment overlaps an HSP gives way to up to four smaller ones. The window with the best alignment is always
 * taken next, and that alignment is the next HSP unless it overlaps an earlier one. All pairs take a step together, so
 * that a GPU gets many windows at once. */

enum { PAIRS_AT_ONCE = 1 << 14, MOST_STEPS = 4 * MAX_HSPS };

/* Both lists hold indices of the hits in a pool. */
typedef struct {
    uint32_t *at;
    size_t count, capacity;
} Indices;

typedef struct {
    Indices open, hsps;
} PairSearch;

static bool indices_add(Indices *indices, size_t index, Error *error) {
    if (!ARRAY_RESERVE(indices->at, indices->capacity, indices->count + 1)) return FAIL_MEMORY(error);
    indices->at[indices->count++] = (uint32_t)index;
    return true;
}

static bool range_holds_range(Range outer, Range inner) {
    return outer.first <= inner.first && inner.end <= outer.end;
}

/* Equal scores go by the window's place in the layout, so that swapping query and target changes nothing. */
static bool comes_before(const Search *search, const Hit *one, const Hit *other) {
    if (one->score != other->score) return one->score > other->score;
    Layout a = layout_of_hit(search, one), b = layout_of_hit(search, other);
    if (a.first_row != b.first_row) return a.first_row < b.first_row;
    if (a.first_column != b.first_column) return a.first_column < b.first_column;
    return a.rows.length != b.rows.length ? a.rows.length < b.rows.length : a.columns.length < b.columns.length;
}

/* Takes the best of the open windows off their list, and drops those that hold no HSP. False if none is left. */
static bool take_best(const Search *search, const HitList *pool, Indices *open, uint32_t *best) {
    size_t kept = 0, at = 0;
    for (size_t i = 0; i < open->count; i++) {
        const Hit *hit = &pool->hits[open->at[i]];
        if (hit->score < hit->least) continue;
        if (kept && comes_before(search, hit, &pool->hits[open->at[at]])) at = kept;
        open->at[kept++] = open->at[i];
    }
    open->count = kept;
    if (!kept) return false;
    *best = open->at[at];
    open->at[at] = open->at[--open->count];
    return true;
}

/* A window inside an open one adds nothing. */
static bool open_window(HitList *pool, Indices *open, Hit request, Window window, Error *error) {
    if (window.query.first >= window.query.end || window.target.first >= window.target.end) return true;
    for (size_t i = 0; i < open->count; i++) {
        const Hit *other = &pool->hits[open->at[i]];
        if (range_holds_range(other->query_window, window.query) &&
            range_holds_range(other->target_window, window.target))
            return true;
    }
    request.query_window = window.query;
    request.target_window = window.target;
    return indices_add(open, pool->count, error) && append(pool, request, error);
}

/* One step of one pair's search. Its new windows go to the end of the pool, not yet aligned. */
static bool step_pair(const Search *search, HitList *pool, PairSearch *pair, Error *error) {
    uint32_t best;
    if (!take_best(search, pool, &pair->open, &best)) return true;
    const Hit hit = pool->hits[best];
    if (!check_path(search, pool, &hit, error)) return false;
    Window covered = window_covered_by(pool, &hit), obstacle = covered;
    bool is_new = true;
    for (size_t i = 0; is_new && i < pair->hsps.count; i++) {
        Window earlier = window_covered_by(pool, &pool->hits[pair->hsps.at[i]]);
        is_new = !windows_overlap(earlier, covered);
        if (!is_new) obstacle = earlier;
    }
    if (is_new && !indices_add(&pair->hsps, best, error)) return false;
    if (pair->hsps.count == search->max_hsps) {
        pair->open.count = 0;
        return true;
    }
    Range query = hit.query_window, target = hit.target_window;
    const Window around[] = {{{query.first, obstacle.query.first}, target},
                             {{obstacle.query.end, query.end}, target},
                             {query, {target.first, obstacle.target.first}},
                             {query, {obstacle.target.end, target.end}}};
    Hit request = {hit.query, hit.target, .unmasked = true, .least = hit.least};
    for (size_t i = 0; i < COUNT_OF(around); i++)
        if (!open_window(pool, &pair->open, request, around[i], error)) return false;
    return true;
}

static bool start_pair(const Search *search, const PairHits *found, HitList *pool, PairSearch *pair, Error *error) {
    pair->open.count = pair->hsps.count = 0;
    if (!check_path(search, found->list, found->hsps, error) || !indices_add(&pair->open, pool->count, error) ||
        !hit_list_copy(pool, found->list, found->hsps, error))
        return false;
    Hit *best = &pool->hits[pool->count - 1];
    best->query_window = (Range){0, hit_query(search, best).length};
    best->target_window = (Range){0, hit_target(search, best).length};
    best->least = MIN(best->score, search_hsp_threshold(search, best->query, best->target));
    return true;
}

/* Searches the pairs that start at hits->hits[*at], or as many as go at once, and appends their entries to `all`. */
static bool search_pairs(Device *device, const Search *search, const HitList *hits, size_t *at, PairSearch *pairs,
                         HitList *all, Error *error) {
    HitList pool = {0};
    size_t first = *at, count = 0;
    bool ok = true, busy = true;
    while (ok && *at < hits->count && count < PAIRS_AT_ONCE) {
        PairHits found = pair_hits_next(hits, at);
        ok = start_pair(search, &found, &pool, &pairs[count++], error);
    }
    for (uint32_t step = 0; ok && busy && step < MOST_STEPS; step++) {
        size_t aligned = pool.count;
        busy = false;
        for (size_t i = 0; ok && i < count; i++) {
            ok = step_pair(search, &pool, &pairs[i], error);
            busy |= pairs[i].open.count > 0;
        }
        ok = ok && align_from(device, &pool, aligned, error);
    }
    for (size_t i = 0; ok && i < count; i++) {
        const Hit *masked = pair_hits_next(hits, &first).masked;
        ok = !masked || check_path(search, hits, masked, error);
        ok = ok && (!masked || hit_list_copy(all, hits, masked, error));
        for (size_t k = 0; ok && k < pairs[i].hsps.count; k++)
            ok = hit_list_copy(all, &pool, &pool.hits[pairs[i].hsps.at[k]], error);
    }
    hit_list_free(&pool);
    return ok;
}

bool hsps_find_further(Device *device, const Search *search, HitList *hits, Error *error) {
    if (search->max_hsps <= 1 || !hits->count) return true;
    size_t most = MIN(hits->count, PAIRS_AT_ONCE);
    PairSearch *pairs = calloc(most, sizeof *pairs);
    if (!pairs) return FAIL_MEMORY(error);
    HitList all = {0};
    bool ok = true;
    for (size_t at = 0; ok && at < hits->count;) ok = search_pairs(device, search, hits, &at, pairs, &all, error);
    for (size_t i = 0; i < most; i++) {
        free(pairs[i].open.at);
        free(pairs[i].hsps.at);
    }
    free(pairs);
    hit_list_free(hits);
    *hits = all;
    return ok;
}
