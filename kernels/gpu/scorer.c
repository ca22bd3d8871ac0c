/* Plans a batch and runs the scoring kernel over it, a short launch at a time. */
#include "kernels/base/array.h"
#include "kernels/gpu/state.h"

enum { TARGETS_PER_LAUNCH = 1 << 16 };

bool scorer_plan_targets(Gpu *gpu, Error *error) {
    LoadedTargets *loaded = gpu->targets;
    uint32_t first = search_first_target(gpu->search, gpu->batch.first), forced_mode = gpu->device.forced_mode;
    uint32_t present = loaded->planned && loaded->batches.targets.first == first ? loaded->batches.subwarps.lanes : 0;
    SubWarps subwarps = forced_mode
                            ? subwarps_of_size(gpu->subwarps, forced_mode == 1 ? gpu->subwarps.lanes : LARGE_SUBWARP)
                            : subwarps_choose(gpu->subwarps, present, gpu->search, gpu->batch);
    if (subwarps.lanes == present) return true;
    loaded->packed = false;
    loaded->planned = target_batches_plan(&loaded->batches, &gpu->search->targets, first, subwarps, error);
    return loaded->planned;
}

static bool pack_targets(Gpu *gpu, Error *error) {
    if (gpu->targets->packed) return true;
    const SequenceSet *targets = &gpu->search->targets;
    const TargetBatches *target_batches = &gpu->targets->batches;
    uint32_t first = target_batches->targets.first;
    if (!gpu_reserve(gpu, BUFFER_PLACES, targets->count * sizeof(TargetPlace), error) ||
        !gpu_upload(gpu, BUFFER_PLACES, target_batches->places + first, first * sizeof(TargetPlace),
                    gpu_row_size(gpu) * sizeof(TargetPlace), error) ||
        !gpu_send(gpu, BUFFER_CHUNK_COLUMNS, target_batches->chunk_columns,
                  (target_batches->count * target_batches->subwarps.per_group + 1) * sizeof(uint32_t), error) ||
        !gpu_reserve(gpu, BUFFER_STREAM, target_batches->stream_size, error) ||
        !gpu_fill(gpu, BUFFER_STREAM, 0, PADDING, target_batches->stream_size, error))
        return false;
    for (RowLaunch launch = {.first = first}; launch.first < targets->count; launch.first += TARGETS_PER_LAUNCH)
        if (!gpu_launch(gpu, KERNEL_PACK_TARGETS, MIN(targets->count - launch.first, TARGETS_PER_LAUNCH), &launch, NULL,
                        error))
            return false;
    gpu->targets->packed = true;
    return true;
}

static bool lay_out_queries(Gpu *gpu, Error *error) {
    SubWarps subwarps = gpu->targets->batches.subwarps;
    return panels_plan(&gpu->panels, &gpu->search->queries, queries_base(gpu->search), gpu->batch, subwarps,
                       gpu_row_size(gpu), error) &&
           gpu_send(gpu, BUFFER_PANELS, gpu->panels.lanes, sizeof(PanelLane) * subwarps.lanes * gpu->panels.count,
                    error);
}

static bool share_out(Gpu *gpu, Error *error) {
    LaunchPlan *plan = &gpu->plan;
    size_t group_state = (size_t)gpu->card.group_size * SCORE_STATE_WORDS * sizeof(uint32_t);
    if (!gpu_reserve(gpu, BUFFER_STATES, gpu->subwarps.groups * group_state, error)) return false;
    for (;;) {
        if (!launch_plan_make(plan, &gpu->targets->batches, &gpu->panels, gpu->scratch_limit, error)) return false;
        if (gpu_reserve(gpu, BUFFER_SCRATCH, plan->edge_bytes, error)) break;
        if (!gpu_halve_limit(&gpu->scratch_limit, plan->edge_bytes, error)) return false;
    }
    return gpu_send(gpu, BUFFER_PASSES, plan->passes, plan->pass_count * sizeof(Pass), error) &&
           gpu_send(gpu, BUFFER_GROUPS, plan->groups, plan->group_count * sizeof(GroupPlan), error);
}

bool scorer_run(Gpu *gpu, Error *error) {
    if (!scorer_plan_targets(gpu, error) || !pack_targets(gpu, error) || !lay_out_queries(gpu, error) ||
        !share_out(gpu, error) ||
        !gpu_fill(gpu, BUFFER_SCORES, 0, 0, sizeof(int32_t) * gpu_row_size(gpu) * range_size(gpu->batch), error))
        return false;
    const Scoring *scoring = &gpu->search->scoring;
    ScoreLaunch launch = {.subwarp_lanes = gpu->targets->batches.subwarps.lanes,
                          .gap_first = scoring->gap_open + scoring->gap_extend,
                          .gap_extend = scoring->gap_extend};
    uint32_t width = gpu->search->bound_columns;
    KernelId kernel = !width ? KERNEL_SCORE : width == 4 ? KERNEL_BOUND_4 : KERNEL_BOUND_8;
    LaunchPace *pace = &gpu->score_paces[kernel][launch.subwarp_lanes == LARGE_SUBWARP];
    gpu->scoring_seconds = 0;
    /* How fully a launch loads the device. However few groups run, each has at most a compute unit to itself. */
    double load = MAX(gpu->plan.shares / gpu->subwarps.groups, 1.0 / gpu->card.groups_per_unit);
    double step_seconds = 0; /* of the last launch */
    for (uint64_t done = 0; done < gpu->plan.longest; done += launch.steps, launch.resume = 1) {
        uint32_t paced = pace_steps(pace, 1);
        launch.steps = (uint32_t)MIN(paced, gpu->plan.longest - done);
        double seconds = MIN(step_seconds * launch.steps, PACE_SECONDS);
        if (!gpu_launch(gpu, kernel, (uint32_t)gpu->plan.group_count, &launch, &seconds, error)) return false;
        gpu->scoring_seconds += seconds;
        step_seconds = seconds / launch.steps;
        pace_learn(pace, launch.steps, load, seconds);
    }
    return true;
}
