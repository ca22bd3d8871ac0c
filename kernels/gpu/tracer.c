/* Runs the pair kernel over a list of hits, in waves that fit the scratch memory, a short launch at a time. */
#include "kernels/base/array.h"
#include "kernels/gpu/state.h"

/* About how many groups load a compute unit fully. More slow each other down. */
enum { FULL_LOAD = 8 };

static bool begin(Gpu *gpu, Wave *wave, Error *error) {
    for (;;) {
        wave_plan(wave, gpu->scratch_limit);
        if (gpu_reserve(gpu, BUFFER_SCRATCH, wave->bytes, error)) break;
        if (!gpu_halve_limit(&gpu->scratch_limit, wave->bytes, error)) return false;
    }
    return gpu_send(gpu, BUFFER_PAIRS, wave->pairs + wave->first, wave->count * sizeof(TracePair), error) &&
           gpu_reserve(gpu, BUFFER_RESULTS, wave->count * sizeof(TraceResult), error) &&
           gpu_send(gpu, BUFFER_PROGRESSES, wave->groups, wave->group_count * sizeof(TraceProgress), error) &&
           gpu_fill(gpu, BUFFER_SCRATCH, 0, 0, TRACE_PATHS * sizeof(uint32_t), error);
}

static bool run_to_end(Gpu *gpu, Wave *wave, Error *error) {
    const Scoring *scoring = &gpu->search->scoring;
    TraceLaunch launch = {.first_free = wave->group_count,
                          .pair_count = wave->count,
                          .with_paths = wave->with_paths,
                          .gap_first = scoring->gap_open + scoring->gap_extend,
                          .gap_extend = scoring->gap_extend};
    double full = gpu->card.units * FULL_LOAD;
    for (uint32_t busy = wave->group_count, groups = busy; busy;) {
        launch.steps = pace_steps(&gpu->trace_pace, busy / full);
        double seconds;
        if (!gpu_launch(gpu, KERNEL_TRACE_PAIRS, groups, &launch, &seconds, error) ||
            !gpu_download(gpu, BUFFER_PROGRESSES, wave->groups, 0, groups * sizeof(TraceProgress), error))
            return false;
        double all = 0, most = 0;
        uint32_t launched = groups;
        busy = 0;
        for (uint32_t i = 0; i < launched; i++) {
            all += wave->groups[i].steps_run;
            most = MAX(most, wave->groups[i].steps_run);
            if (wave->groups[i].pair < wave->count) busy++, groups = i + 1;
        }
        if (most == 0) return FAIL(error, ERROR_MISCALCULATION, "the GPU made no progress with its alignments");
        pace_learn(&gpu->trace_pace, MAX(most, all / full), 1, seconds);
    }
    return true;
}

static bool collect_paths(Gpu *gpu, const Wave *wave, HitList *hits, Error *error) {
    const TraceResult *results = gpu->results;
    uint64_t run_count = 0;
    for (uint32_t i = 0; i < wave->count; i++) run_count += results[i].run_count;
    bool possible = run_count <= wave->most_runs;
    for (uint32_t i = 0; i < wave->count; i++)
        possible = possible && (uint64_t)results[i].first_run + results[i].run_count <= run_count;
    if (!possible) return FAIL(error, ERROR_MISCALCULATION, "the GPU returned impossible alignments");

    if (!ARRAY_RESERVE(gpu->runs, gpu->run_capacity, (size_t)run_count + 1) ||
        !ARRAY_RESERVE(hits->runs, hits->run_capacity, hits->run_count + (size_t)run_count))
        return FAIL_MEMORY(error);
    if (run_count && !gpu_download(gpu, BUFFER_SCRATCH, gpu->runs, TRACE_PATHS * sizeof(Run),
                                   (size_t)run_count * sizeof(Run), error))
        return false;
    for (uint32_t i = 0; i < wave->count; i++) {
        const TraceResult *result = &results[i];
        const TracePair *pair = &wave->pairs[wave->first + i];
        size_t index = wave->order[wave->first + i];
        bool sound = result->score == pair->score && result->path_score == pair->score;
        Layout layout = layout_of_hit(gpu->search, &hits->hits[index]);
        Trace trace = {result->row, result->column, gpu->runs + result->first_run, sound ? result->run_count : 0};
        if (!hit_list_set_path(hits, index, &layout, &trace, error)) return false;
    }
    return true;
}

static bool collect(Gpu *gpu, const Wave *wave, HitList *hits, Error *error) {
    if (!ARRAY_RESERVE(gpu->results, gpu->result_capacity, wave->count)) return FAIL_MEMORY(error);
    if (!gpu_download(gpu, BUFFER_RESULTS, gpu->results, 0, wave->count * sizeof(TraceResult), error)) return false;
    if (wave->with_paths) return collect_paths(gpu, wave, hits, error);
    for (uint32_t i = 0; i < wave->count; i++) hits->hits[wave->order[wave->first + i]].score = gpu->results[i].score;
    return true;
}

bool tracer_run(Gpu *gpu, HitList *hits, bool with_paths, Error *error) {
    if (!hits->count) return true;
    Wave *wave = &gpu->wave;
    bool ok = wave_start(wave, gpu->search, gpu->target_base, hits, with_paths, gpu->card.units * TRACE_GROUPS_PER_UNIT,
                         error);
    for (; ok && wave->first < hits->count; wave->first += wave->count)
        ok = begin(gpu, wave, error) && run_to_end(gpu, wave, error) && collect(gpu, wave, hits, error);
    return ok;
}
