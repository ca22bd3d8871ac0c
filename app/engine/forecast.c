#include "app/engine/forecast.h"

#include "app/engine/engine.h"
#include "app/unit/block.h"
#include "app/unit/record.h"
#include "cpu_fallback/cpu.h"
#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

/* The time of one cell, where exact scoring takes 1. docs/performance.md has the measurements; a GPU's bounds are
 * put a little higher, since only one kind of card has been measured. */
typedef struct {
    double bound_4, bound_8, rescoring, aligning;
} CellCosts;

static const CellCosts GPU_COSTS = {0.63, 0.60, 3.3, 20}, CPU_COSTS = {0.57, 0.52, 1.5, 11};

double forecast_cost(const Forecast *forecast, bool on_gpu) {
    const CellCosts *costs = on_gpu ? &GPU_COSTS : &CPU_COSTS;
    double scoring = !forecast->bound_columns ? 1 : forecast->bound_columns == 4 ? costs->bound_4 : costs->bound_8;
    return scoring + forecast->passing_share * costs->rescoring + forecast->aligned_share * costs->aligning;
}

/* Drawing. Each round draws afresh, since relatives come in families and one draw would be lucky or not as a whole. */

enum { MOST_TARGETS = 256 };

typedef struct {
    const PairSource *source;
    Random random;
    uint32_t longest; /* a sequence is cut to this, which bounds the time */
    /* Unless this is NULL, a query that is drawn several times, as one of few must be, stands once, and this says how
     * many times it counts. */
    uint32_t *repeats;
    Bytes residues;
    Block queries, targets;
} Drawing;

static int longest_first(const void *a, const void *b) {
    const MaskedSequence *x = a, *y = b;
    uint32_t length = x->masked.length;
    if (length != y->masked.length) return length < y->masked.length ? 1 : -1;
    int order = memcmp(x->masked.residues, y->masked.residues, length);
    return order ? order : memcmp(x->unmasked.residues, y->unmasked.residues, length);
}

/* Keeps one of each run of equal sequences, notes how long each run was, and returns how many are left. */
static uint32_t merge_repeats(MaskedSequence *sequences, uint32_t count, uint32_t *repeats) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!kept || longest_first(&sequences[kept - 1], &sequences[i]) != 0) {
            sequences[kept] = sequences[i];
            repeats[kept++] = 0;
        }
        repeats[kept - 1]++;
    }
    return kept;
}

static bool draw_block(Drawing *drawing, bool target, uint32_t count, Block *block, Error *error) {
    MaskedSequence sequences[MOST_TARGETS];
    drawing->residues.size = 0;
    uint8_t *room = bytes_extend(&drawing->residues, (size_t)2 * count * drawing->longest);
    if (!room) return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < count; i++, room += (size_t)2 * drawing->longest) {
        MaskedSequence drawn;
        if (!drawing->source->draw(drawing->source->context, target, &drawing->random, &drawn, error)) return false;
        uint32_t length = MIN(drawn.masked.length, drawing->longest);
        sequences[i] = (MaskedSequence){{memcpy(room, drawn.masked.residues, length), length},
                                        {memcpy(room + length, drawn.unmasked.residues, length), length}};
    }
    qsort(sequences, count, sizeof *sequences, longest_first);
    if (!target && drawing->repeats) count = merge_repeats(sequences, count, drawing->repeats);
    block_free(block);
    return block_create(block, sequences, count, error);
}

static bool draw_search(Drawing *drawing, uint32_t queries, uint32_t targets, Search *search, Error *error) {
    if (!draw_block(drawing, false, queries, &drawing->queries, error) ||
        !draw_block(drawing, true, targets, &drawing->targets, error))
        return false;
    search->queries = drawing->queries.set;
    search->targets = drawing->targets.set;
    search->triangle = false;
    return true;
}

static void drawing_free(Drawing *drawing) {
    bytes_free(&drawing->residues);
    block_free(&drawing->queries);
    block_free(&drawing->targets);
}

static double pair_cells(const Search *search, uint32_t query, uint32_t target) {
    return (double)sequence_at(&search->queries, query).length * sequence_at(&search->targets, target).length;
}

/* The bound. */

enum { BOUND_QUERIES = 16, BOUND_ROUNDS = 8, BOUND_SHARE_OF_PAIRS = 400, BOUND_LONGEST = 4000, FEWEST_TARGETS = 4 };

enum { TARGETS_A_THREAD = 32 }; /* fewer would not repay starting it */

/* A sample is only a sample, so a bound must promise this much less time than none. */
static const double WORTHWHILE = 0.9;

static bool add_passing_cells(Device *cpu, const Search *search, const uint32_t *repeats, uint32_t columns,
                              double *cells, Error *error) {
    Search bounded = *search;
    bounded.bound_columns = columns;
    bounded.bounds_only = true;
    Summary summaries[BOUND_QUERIES];
    int32_t scores[MOST_TARGETS];
    if (!cpu_backend.load(cpu, &bounded, error) ||
        !cpu_backend.score(cpu, (Range){0, search->queries.count}, summaries, error))
        return false;
    for (uint32_t query = 0; query < search->queries.count; query++) {
        if (!cpu_backend.read_scores(cpu, query, scores, error)) return false;
        for (uint32_t target = 0; target < search->targets.count; target++)
            if (scores[target] >= search_bound_limit(search, query, target))
                *cells += repeats[query] * pair_cells(search, query, target);
    }
    return true;
}

static double worst_cost(const Forecast *forecast) {
    return MAX(forecast_cost(forecast, true), forecast_cost(forecast, false));
}

bool forecast_bound(const PairSource *source, const Search *model, Forecast *forecast, Error *error) {
    uint32_t targets = (uint32_t)MIN(source->pairs / BOUND_SHARE_OF_PAIRS / BOUND_QUERIES, BOUND_ROUNDS * MOST_TARGETS);
    if (targets < FEWEST_TARGETS) return true;
    uint32_t repeats[BOUND_QUERIES];
    Drawing drawing = {source, .longest = BOUND_LONGEST, .repeats = repeats};
    Search search = *model;
    Forecast widths[] = {{.bound_columns = 4}, {.bound_columns = 8}};
    /* The wider bound saves little, and less than a round cannot show that it would. */
    size_t width_count = targets < MOST_TARGETS ? 1 : COUNT_OF(widths);
    Device *cpu = NULL;
    double cells = 0;
    unsigned threads = MIN(source->threads, DIVIDE_UP(targets, TARGETS_A_THREAD));
    bool ok = cpu_backend.open(&(DeviceOptions){.threads = threads, .gate = source->gate}, &cpu, error);
    for (; ok && targets; targets -= MIN(targets, MOST_TARGETS)) {
        ok = draw_search(&drawing, BOUND_QUERIES, MIN(targets, MOST_TARGETS), &search, error);
        for (size_t i = 0; ok && i < width_count; i++)
            ok = add_passing_cells(cpu, &search, repeats, widths[i].bound_columns, &widths[i].passing_share, error);
        for (uint32_t query = 0; ok && query < search.queries.count; query++)
            cells += repeats[query] * (double)search_cells(&search, (Range){query, query + 1});
    }
    cpu_backend.close(cpu);
    drawing_free(&drawing);
    double best = WORTHWHILE;
    for (Forecast *width = widths; ok && width < widths + width_count; width++) {
        width->passing_share /= cells;
        if (worst_cost(width) >= best) continue;
        best = worst_cost(width);
        forecast->bound_columns = width->bound_columns;
        forecast->passing_share = width->passing_share;
    }
    return ok;
}

/* The hits. These numbers decide where units are cut, so changing them changes a job's name. */

enum { HIT_QUERIES = 16, HIT_ROUNDS = 16, HIT_SHARE_OF_PAIRS = 100, ENOUGH_HITS = 500, HIT_LONGEST = 1000 };

typedef struct {
    Search search;
    Bytes record;
    uint64_t pairs, hits, bytes;
    double cells, aligned_cells;
} HitTally;

static bool tally_record(void *context, uint32_t query, uint64_t digest, const HitList *list, size_t first,
                         size_t count, bool *enough, Error *error) {
    (void)enough;
    HitTally *tally = context;
    tally->record.size = 0;
    record_put(&tally->record, digest, list, first, count);
    if (tally->record.failed) return FAIL_MEMORY(error);
    tally->bytes += tally->record.size - EMPTY_RECORD_SIZE;
    tally->hits += count;
    tally->pairs += tally->search.targets.count;
    tally->cells += (double)search_cells(&tally->search, (Range){query, query + 1});
    for (size_t i = first; i < first + count; i++)
        tally->aligned_cells += pair_cells(&tally->search, query, list->hits[i].target);
    return true;
}

bool forecast_hits(const PairSource *source, const Search *model, Forecast *forecast, Error *error) {
    uint64_t wanted = MIN(source->pairs / HIT_SHARE_OF_PAIRS, HIT_ROUNDS * HIT_QUERIES * MOST_TARGETS);
    if (wanted < HIT_QUERIES) return true;
    Drawing drawing = {source, .longest = HIT_LONGEST};
    HitTally tally = {.search = *model};
    Engine *engine = NULL;
    bool ok = engine_open(&(DeviceChoice){&cpu_backend, {.threads = source->threads}}, 1, source->gate, &engine, error);
    while (ok && tally.pairs + HIT_QUERIES <= wanted && tally.hits < ENOUGH_HITS)
        ok = draw_search(&drawing, HIT_QUERIES, (uint32_t)MIN((wanted - tally.pairs) / HIT_QUERIES, MOST_TARGETS),
                         &tally.search, error) &&
             engine_run(engine, &tally.search, (Range){0, HIT_QUERIES}, &(Sink){tally_record, NULL, &tally}, error);
    if (ok) {
        forecast->bytes_a_pair = (double)tally.bytes / (double)tally.pairs;
        forecast->aligned_share = tally.aligned_cells / tally.cells;
    }
    engine_close(engine);
    drawing_free(&drawing);
    bytes_free(&tally.record);
    return ok;
}
