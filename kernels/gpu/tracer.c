/* Runs the pair kernel over a list of hits, in waves that fit the scratch memory, a short launch at a time. */
#include "kernels/base/array.h"
#include "kernels/gpu/state.h"

#include <stdlib.h>
#include <string.h>

/* About how many pairs keep a compute unit busy, and how many times that a wave holds at most. */
enum { PAIRS_PER_UNIT = 8, WAVE_DEPTH = 32 };

typedef struct {
    Gpu *gpu;
    HitList *hits;
    bool with_paths;
    uint32_t *order; /* the hits, the longest first, so that the pairs of a wave take about equally long */
    size_t first;    /* the wave's start in `order` */
    uint32_t count;
    TracePair *pairs;
    TraceProgress *progresses;
    uint32_t paths; /* where finished paths gather in the scratch memory */
    uint64_t bytes; /* of scratch memory in all */
    Run *runs;
    size_t run_capacity;
} Wave;

static uint32_t width_of(const Gpu *gpu) {
    return gpu->card.units * PAIRS_PER_UNIT;
}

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

/* Gives a pair its scratch memory from word `*used` on. */
static TracePair place_pair(const Wave *wave, const Hit *hit, uint64_t *used) {
    const Search *search = wave->gpu->search;
    Layout layout = layout_of_hit(search, hit);
    uint32_t query = search->queries.starts[hit->query];
    uint32_t target = wave->gpu->target_base + search->targets.starts[hit->target];
    TracePair pair = {
        .rows = layout.query_is_rows ? query : target,
        .row_count = layout.rows.length,
        .columns = layout.query_is_rows ? target : query,
        .column_count = layout.columns.length,
        .moves = (uint32_t)*used,
    };
    pair.state = pair.moves + (wave->with_paths ? (pair.row_count + TRACE_LANES) * TRACE_LANES : 0);
    pair.edges = pair.state + TRACE_STATE_WORDS * TRACE_LANES;
    pair.runs = pair.edges + pair.row_count * (wave->with_paths ? (pair.column_count - 1) / TRACE_COLUMNS : 1);
    /* A path has at most two runs for each column. The next pair's moves start on a cache line. */
    *used = DIVIDE_UP(pair.runs + (wave->with_paths ? 2 * pair.column_count : 0), TRACE_LANES) * TRACE_LANES;
    return pair;
}

/* Takes as many of the next pairs as fit the limit, and at least one. */
static void gather(Wave *wave, size_t most) {
    uint64_t used = 0, path_words = 1;
    for (wave->count = 0; wave->count < most; wave->count++) {
        TracePair pair = place_pair(wave, &wave->hits->hits[wave->order[wave->first + wave->count]], &used);
        path_words += wave->with_paths ? 2 * pair.column_count : 0;
        uint64_t bytes = (used + path_words) * sizeof(uint32_t);
        if (wave->count && bytes > wave->gpu->scratch_limit) return;
        wave->pairs[wave->count] = pair;
        wave->paths = (uint32_t)used;
        wave->bytes = bytes;
    }
}

static bool begin(Wave *wave, size_t most, Error *error) {
    Gpu *gpu = wave->gpu;
    for (;;) {
        gather(wave, MIN(most, wave->hits->count - wave->first));
        if (gpu_reserve(gpu, BUFFER_SCRATCH, wave->bytes, error)) break;
        if (!gpu_halve_limit(&gpu->scratch_limit, wave->bytes, error)) return false;
    }
    return gpu_send(gpu, BUFFER_PAIRS, wave->pairs, wave->count * sizeof(TracePair), error) &&
           gpu_reserve(gpu, BUFFER_PROGRESSES, wave->count * sizeof(TraceProgress), error) &&
           gpu_fill(gpu, BUFFER_PROGRESSES, 0, 0, wave->count * sizeof(TraceProgress), error) &&
           gpu_fill(gpu, BUFFER_SCRATCH, wave->paths * sizeof(uint32_t), 0, sizeof(uint32_t), error);
}

static bool run_to_end(Wave *wave, Error *error) {
    Gpu *gpu = wave->gpu;
    const Scoring *scoring = &gpu->search->scoring;
    TraceLaunch launch = {0, wave->with_paths, wave->paths, scoring->gap_open + scoring->gap_extend,
                          scoring->gap_extend};
    for (uint32_t unfinished = wave->count, groups = wave->count; unfinished;) {
        launch.steps = pace_steps(&gpu->trace_pace, (double)unfinished / width_of(gpu));
        double seconds;
        if (!gpu_launch(gpu, KERNEL_TRACE_PAIRS, groups, &launch, &seconds, error) ||
            !gpu_download(gpu, BUFFER_PROGRESSES, wave->progresses, 0, groups * sizeof(TraceProgress), error))
            return false;
        double all = 0, most = 0;
        uint32_t launched = groups;
        unfinished = 0;
        for (uint32_t i = 0; i < launched; i++) {
            all += wave->progresses[i].steps_run;
            most = MAX(most, wave->progresses[i].steps_run);
            if (wave->progresses[i].phase != TRACE_DONE) unfinished++, groups = i + 1;
        }
        if (most == 0) return FAIL(error, ERROR_MISCALCULATION, "the GPU made no progress with its alignments");
        pace_learn(&gpu->trace_pace, MAX(most, all / width_of(gpu)), 1, seconds);
    }
    return true;
}

static bool collect_paths(Wave *wave, Error *error) {
    uint64_t run_count = 0, room = wave->bytes / sizeof(Run) - wave->paths - 1;
    for (uint32_t i = 0; i < wave->count; i++) run_count += wave->progresses[i].run_count;
    bool possible = run_count > 0 && run_count <= room;
    for (uint32_t i = 0; i < wave->count; i++)
        possible = possible && (uint64_t)wave->progresses[i].first_run + wave->progresses[i].run_count <= run_count;
    if (!possible) return FAIL(error, ERROR_MISCALCULATION, "the GPU returned impossible alignments");

    if (!ARRAY_RESERVE(wave->runs, wave->run_capacity, (size_t)run_count)) return FAIL_MEMORY(error);
    if (!gpu_download(wave->gpu, BUFFER_SCRATCH, wave->runs, ((size_t)wave->paths + 1) * sizeof(Run),
                      (size_t)run_count * sizeof(Run), error))
        return false;
    for (uint32_t i = 0; i < wave->count; i++) {
        const TraceProgress *progress = &wave->progresses[i];
        size_t index = wave->order[wave->first + i];
        Layout layout = layout_of_hit(wave->gpu->search, &wave->hits->hits[index]);
        Trace trace = {progress->row, progress->column, wave->runs + progress->first_run, progress->run_count};
        if (progress->path_score != wave->hits->hits[index].score) trace.run_count = 0;
        if (!hit_list_set_path(wave->hits, index, &layout, &trace, error)) return false;
    }
    return true;
}

bool tracer_run(Gpu *gpu, HitList *hits, bool with_paths, Error *error) {
    if (!hits->count) return true;
    size_t most = MIN(hits->count, (size_t)width_of(gpu) * WAVE_DEPTH);
    Wave wave = {
        .gpu = gpu,
        .hits = hits,
        .with_paths = with_paths,
        .order = calloc(hits->count, sizeof *wave.order),
        .pairs = calloc(most, sizeof *wave.pairs),
        .progresses = calloc(most, sizeof *wave.progresses),
    };
    bool ok = (wave.order && wave.pairs && wave.progresses) || FAIL_MEMORY(error);
    if (ok) order_by_size(gpu->search, hits, wave.order);
    for (; ok && wave.first < hits->count; wave.first += wave.count) {
        ok = begin(&wave, most, error) && run_to_end(&wave, error) && (!with_paths || collect_paths(&wave, error));
        for (uint32_t i = 0; ok && !with_paths && i < wave.count; i++)
            hits->hits[wave.order[wave.first + i]].score = wave.progresses[i].score;
    }
    free(wave.order);
    free(wave.pairs);
    free(wave.progresses);
    free(wave.runs);
    return ok;
}
