/* Runs the pair kernel, a short launch at a time: over hits in batches that fit the scratch memory, and over the
 * unsettled pairs that the device has listed. */
#include "kernels/base/array.h"
#include "kernels/gpu/state.h"

/* About how many groups load a compute unit fully. More slow each other down. */
enum { FULL_LOAD = 8 };

static bool run_to_end(Gpu *gpu, TraceBatch *batch, bool with_paths, Error *error) {
    if (!gpu_send(gpu, BUFFER_PROGRESSES, batch->groups, batch->group_count * sizeof(TraceProgress), error) ||
        !gpu_fill(gpu, BUFFER_SCRATCH, 0, 0, TRACE_PATHS * sizeof(uint32_t), error))
        return false;
    LaunchPace *pace = with_paths ? &gpu->trace_pace : &gpu->settle_pace;
    const Scoring *scoring = &gpu->search->scoring;
    TraceLaunch launch = {.first_free = batch->group_count,
                          .pair_count = batch->count,
                          .with_paths = with_paths,
                          .gap_first = scoring->gap_open + scoring->gap_extend,
                          .gap_extend = scoring->gap_extend,
                          .grain_cells = GRAIN_CELLS};
    double full = gpu->card.units * FULL_LOAD;
    for (uint32_t busy = batch->group_count, groups = busy; busy;) {
        launch.steps = pace_steps(pace, busy / full);
        double seconds = 0;
        if (!gpu_launch(gpu, KERNEL_TRACE_PAIRS, groups, &launch, &seconds, error) ||
            !gpu_download(gpu, BUFFER_PROGRESSES, batch->groups, 0, groups * sizeof(TraceProgress), error))
            return false;
        double all = 0, most = 0;
        uint32_t launched = groups;
        busy = 0;
        for (uint32_t i = 0; i < launched; i++) {
            all += batch->groups[i].steps_run;
            most = MAX(most, batch->groups[i].steps_run);
            if (batch->groups[i].pair < batch->count) busy++, groups = i + 1;
        }
        if (most == 0) return FAIL(error, ERROR_MISCALCULATION, "the GPU made no progress with its alignments");
        pace_learn(pace, MAX(most, all / full), 1, seconds);
    }
    return true;
}

static TraceLimits limits_of(const Gpu *gpu) {
    return (TraceLimits){gpu->card.units * TRACE_GROUPS_PER_UNIT, gpu->scratch_limit};
}

bool tracer_settle(Gpu *gpu, uint32_t pair_count, uint32_t most_rows, Error *error) {
    TraceBatch *batch = &gpu->trace_batch;
    do {
        if (!trace_batch_plan_scores(batch, pair_count, most_rows, limits_of(gpu), error)) return false;
        if (gpu_reserve(gpu, BUFFER_SCRATCH, batch->bytes, error)) return run_to_end(gpu, batch, false, error);
    } while (gpu_halve_limit(&gpu->scratch_limit, batch->bytes, error));
    return false;
}

static bool begin(Gpu *gpu, TraceBatch *batch, const HitList *hits, size_t first, Error *error) {
    do {
        if (!trace_batch_plan(batch, gpu->search, hits, first, limits_of(gpu), error)) return false;
        if (gpu_reserve(gpu, BUFFER_SCRATCH, batch->bytes, error))
            return gpu_send(gpu, BUFFER_PAIRS, batch->pairs, batch->count * sizeof(TracePair), error) &&
                   gpu_reserve(gpu, BUFFER_RESULTS, batch->count * sizeof(TraceResult), error);
    } while (gpu_halve_limit(&gpu->scratch_limit, batch->bytes, error));
    return false;
}

/* The paths stay in the order in which they were finished. */
static bool collect(Gpu *gpu, const TraceBatch *batch, HitList *hits, size_t first, Error *error) {
    if (!ARRAY_RESERVE(gpu->results, gpu->result_capacity, batch->count)) return FAIL_MEMORY(error);
    if (!gpu_download(gpu, BUFFER_RESULTS, gpu->results, 0, batch->count * sizeof(TraceResult), error)) return false;
    const TraceResult *results = gpu->results;
    uint64_t op_count = 0, end = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        array_prefetch(&results[i]);
        op_count += results[i].op_count;
        end = MAX(end, (uint64_t)results[i].first_op + results[i].op_count);
    }
    if (op_count > batch->most_ops || end > op_count)
        return FAIL(error, ERROR_MISCALCULATION, "the GPU returned impossible alignments");

    if (hits->op_count + op_count > UINT32_MAX ||
        !ARRAY_RESERVE(hits->ops, hits->op_capacity, hits->op_count + (size_t)op_count + 1))
        return FAIL_MEMORY(error);
    if (op_count && !gpu_download(gpu, BUFFER_SCRATCH, hits->ops + hits->op_count, TRACE_PATHS * sizeof(CigarOp),
                                  (size_t)op_count * sizeof(CigarOp), error))
        return false;
    for (uint32_t i = 0; i < batch->count; i++) {
        const TraceResult *result = &results[i];
        Hit *hit = &hits->hits[first + i];
        array_prefetch(hit);
        if (!hit->score) hit->score = result->score;
        hit->query_start = hit->query_window.first + result->row;
        hit->target_start = hit->target_window.first + result->column;
        hit->first_op = (uint32_t)hits->op_count + result->first_op;
        hit->op_count = result->score == hit->score && result->path_score == hit->score ? result->op_count : 0;
    }
    hits->op_count += (size_t)op_count;
    return true;
}

bool tracer_align(Gpu *gpu, HitList *hits, Error *error) {
    TraceBatch *batch = &gpu->trace_batch;
    for (size_t first = 0; first < hits->count; first += batch->count)
        if (!begin(gpu, batch, hits, first, error) || !run_to_end(gpu, batch, true, error) ||
            !collect(gpu, batch, hits, first, error))
            return false;
    return true;
}
