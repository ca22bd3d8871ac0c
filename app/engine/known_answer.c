/* A search of few cells has to reach scores past 16 bits and keep others within 8. So the alphabet has two halves: the
 * heavy residues score near the limits of a matrix, the mild ones like a real one. Every sequence is a changed copy of
 * a stretch of one ancestor, which has a heavy part, a mild part and a repeat.
 *
 * The searches with a bound leave out the longest target, which would take most of their time. Their thresholds are
 * higher, so that some pairs keep their bounds, some pass and are no hits, and some are hits. The longest query
 * has no hits in them, which leaves its bounds to be seen up to the ceiling. */
#include "app/engine/known_answer.h"

#include "app/engine/crosscheck.h"
#include "app/unit/record.h"
#include "kernels/base/array.h"
#include "kernels/base/hash.h"
#include "kernels/base/random.h"

#include <string.h>

/* The hash of each search's records, as the plain C reference computes them. */
static const char *const ANSWERS[KNOWN_SEARCHES] = {
    "839a06367bb203c22721009536ef67cc",
    "29869832f29a4eb69c37c52780e076ff",
    "674cd94c54842d7746dafabd68cbae19",
};

enum {
    HEAVY_CODES = 12,
    /* Where the parts of the ancestor start: */
    MILD = 0,
    HEAVY = 900,
    REPEAT = 2200,
    ANCESTOR_LENGTH = 2400,
};

typedef struct {
    uint32_t from, length;
    uint32_t change_every; /* residues, on average; 0 for an exact copy */
    Range masked;
} Copy;

static const Copy QUERIES[] = {
    {HEAVY - 40, 2300, 0, {0}},  {MILD + 500, 333, 9, {100, 112}},
    {HEAVY + 100, 129, 12, {0}}, {REPEAT, 90, 0, {0}},
    {MILD + 600, 64, 5, {0}},    {HEAVY, 33, 0, {0}},
    {MILD + 620, 7, 0, {0}},     {HEAVY, 1, 0, {0}},
};

static const Copy TARGETS[] = {
    {HEAVY - 20, 1200, 60, {0}}, {MILD + 480, 380, 7, {0}},      {REPEAT - 10, 150, 25, {0}}, {HEAVY + 90, 129, 6, {0}},
    {REPEAT, 90, 0, {0, 90}},    {HEAVY + 110, 67, 0, {30, 35}}, {MILD + 590, 65, 4, {0}},    {REPEAT + 1, 41, 10, {0}},
    {MILD + 610, 31, 3, {0}},    {HEAVY + 5, 9, 0, {0}},         {MILD + 622, 2, 0, {0}},     {HEAVY, 1, 0, {0}},
};

static int draw_between(Random *random, int lowest, int highest) {
    return lowest + (int)random_below(random, (uint64_t)highest - (uint64_t)lowest + 1);
}

static uint8_t draw_residue(Random *random, bool heavy) {
    return (uint8_t)(heavy ? draw_between(random, 0, HEAVY_CODES - 1)
                           : draw_between(random, HEAVY_CODES, ALPHABET_SIZE - 1));
}

static int draw_score(Random *random, int a, int b) {
    const int most = MAX_MATRIX_MAGNITUDE;
    if (MIN(a, b) < HEAVY_CODES)
        return a == b ? draw_between(random, most - 2, most) : draw_between(random, -most, -20);
    return a == b ? draw_between(random, 4, 9) : draw_between(random, -4, 0);
}

static SequenceSet copy_set(Random *random, const uint8_t *ancestor, const Copy *copies, uint32_t count,
                            KnownSet *set) {
    set->starts[0] = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t start = set->starts[i], end = set->starts[i + 1] = start + copies[i].length;
        for (uint32_t at = start, from = copies[i].from; at < end; at++) {
            uint8_t code = ancestor[from % ANCESTOR_LENGTH];
            bool changed = copies[i].change_every && random_below(random, copies[i].change_every) == 0;
            set->residues[at] = set->unmasked[at] = changed ? draw_residue(random, code < HEAVY_CODES) : code;
            /* A change inserts, replaces, or replaces and deletes. */
            from += changed ? (uint32_t)random_below(random, 3) : 1;
        }
        memset(set->residues + start + copies[i].masked.first, RESIDUE_X, range_size(copies[i].masked));
        set->has_mask[i] = range_size(copies[i].masked) > 0;
    }
    return (SequenceSet){set->residues, set->starts, count, set->unmasked, set->has_mask};
}

static Thresholds sloping_thresholds(int32_t least, int32_t step) {
    Thresholds thresholds;
    for (int q = 0; q < LENGTH_CLASSES; q++)
        for (int t = 0; t < LENGTH_CLASSES; t++) thresholds.at[q][t] = least + step * (2 * q + t);
    return thresholds;
}

void known_answer_init(KnownAnswer *test) {
    Random random = {1};
    Search search = {.scoring = {.gap_open = 11, .gap_extend = 1}}; /* the usual costs have code of their own */
    for (int a = 0; a < ALPHABET_SIZE; a++)
        for (int b = 0; b <= a; b++)
            search.scoring.matrix[a][b] = search.scoring.matrix[b][a] = (int8_t)draw_score(&random, a, b);
    uint8_t ancestor[ANCESTOR_LENGTH];
    for (uint32_t i = 0; i < ANCESTOR_LENGTH; i++)
        ancestor[i] = i < REPEAT + 3 ? draw_residue(&random, i >= HEAVY && i < REPEAT) : ancestor[i - 3];

    search.queries = copy_set(&random, ancestor, QUERIES, COUNT_OF(QUERIES), &test->queries);
    search.targets = copy_set(&random, ancestor, TARGETS, COUNT_OF(TARGETS), &test->targets);
    search.thresholds = sloping_thresholds(10, 1);
    test->searches[0] = search;

    search.targets = copy_set(&random, ancestor, TARGETS + 1, COUNT_OF(TARGETS) - 1, &test->short_targets);
    search.thresholds = sloping_thresholds(30, 4);
    for (int t = 0; t < LENGTH_CLASSES; t++) search.thresholds.at[length_class(QUERIES[0].length)][t] = INT32_MAX;
    search.bound_columns = 4;
    test->searches[1] = search;
    search.bound_columns = 8;
    search.max_hsps = 2;
    test->searches[2] = search;
}

static bool put_chunk(const Search *search, Device *device, HitChunk *chunk, Bytes *records, Error *error) {
    const Backend *backend = device->backend;
    if (!backend->list_hits(device, chunk->queries, &chunk->hits, error) || !crosscheck_listing(search, chunk, error) ||
        !hsps_find(device, search, chunk->queries, &chunk->hits, error))
        return false;
    const HitList *list = &chunk->hits;
    size_t end = 0;
    for (uint32_t query = chunk->queries.first; query < chunk->queries.end; query++) {
        size_t first = end;
        while (end < list->count && list->hits[end].query == query) end++;
        record_put(records, chunk->summaries[query - chunk->queries.first].digest, list, first, end - first);
    }
    return !records->failed || FAIL_MEMORY(error);
}

/* So small a search would otherwise never reach the mode that real work takes. Mode 1 comes last, and leaves its scores
 * on the device. A CPU's modes differ only for short sequences, so there the others leave out the longest query. */
static bool score_in_every_mode(Device *device, Range batch, Summary *summaries, Error *error) {
    Summary earlier[COUNT_OF(QUERIES)] = {{0}};
    Range shared = {MAX(batch.first, device->info.is_gpu || batch.end == 1 ? 0U : 1U), batch.end};
    bool ok = true;
    for (device->forced_mode = device->mode_count; ok; device->forced_mode--) {
        Range scored = device->forced_mode > 1 ? shared : batch;
        ok = device->backend->score(device, scored, summaries + (scored.first - batch.first), error);
        for (uint32_t i = shared.first - batch.first; ok && i < range_size(batch); i++) {
            ok = device->forced_mode == device->mode_count || summaries[i].digest == earlier[i].digest ||
                 FAIL(error, ERROR_MISCALCULATION, "its modes of scoring disagree");
            earlier[i] = summaries[i];
        }
        if (device->forced_mode <= 1) break;
    }
    device->forced_mode = 0;
    return ok;
}

/* A batch of this search is always one chunk. */
static bool put_batch(const Search *search, Device *device, Range batch, Bytes *records, Error *error) {
    Summary summaries[COUNT_OF(QUERIES)];
    if (!score_in_every_mode(device, batch, summaries, error)) return false;
    HitChunk *chunk = chunk_create(search, batch, summaries);
    bool ok = chunk ? put_chunk(search, device, chunk, records, error) : FAIL_MEMORY(error);
    chunk_free(chunk);
    return ok;
}

static bool check_search(const Search *search, const char *answer, Device *device, Error *error) {
    Bytes records = {0};
    bool ok = device->backend->load(device, search, error);
    for (Range batch = {0, 0}; ok && batch.end < search->queries.count; batch.first = batch.end) {
        batch.end += MIN(device->batch_limit, search->queries.count - batch.first);
        ok = put_batch(search, device, batch, &records, error);
    }
    ok = ok && (strcmp(hash_name(hash_of(records.data, records.size)).text, answer) == 0 ||
                FAIL(error, ERROR_MISCALCULATION, "the records are not the known ones"));
    bytes_free(&records);
    return ok;
}

bool known_answer_check(const KnownAnswer *test, Device *device, Error *error) {
    for (size_t i = 0; i < KNOWN_SEARCHES; i++) {
        const Search *search = &test->searches[i];
        if (check_search(search, ANSWERS[i], device, error)) continue;
        if (error->kind != ERROR_MISCALCULATION) return false;
        return search->bound_columns
                   ? FAIL_IN(error, "the known-answer test failed with a bound of %u columns", search->bound_columns)
                   : FAIL_IN(error, "the known-answer test failed");
    }
    return true;
}
