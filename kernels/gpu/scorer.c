/* Plans a batch and runs the scoring kernel over it, a short launch at a time. */
#include "kernels/base/array.h"
#include "kernels/gpu/state.h"

enum { TARGETS_PER_LAUNCH = 1 << 16 };

bool scorer_plan_shelves(Gpu *gpu, Error *error) {
    uint32_t way = gpu->device.way;
    Teams teams = way ? teams_of_size(gpu->teams, way == 1 ? SMALL_TEAM : LARGE_TEAM)
                      : teams_choose(gpu->teams, gpu->search, gpu->batch);
    uint32_t first = search_first_target(gpu->search, gpu->batch.first);
    if (gpu->planned && gpu->shelves.targets.first == first && gpu->shelves.teams.lanes == teams.lanes) return true;
    gpu->shelved = false;
    gpu->planned = shelves_plan(&gpu->shelves, &gpu->search->targets, first, gpu->target_base, teams, error);
    return gpu->planned;
}

static bool shelve_targets(Gpu *gpu, Error *error) {
    if (gpu->shelved) return true;
    const SequenceSet *targets = &gpu->search->targets;
    const Shelves *shelves = &gpu->shelves;
    uint32_t first = shelves->targets.first;
    if (!gpu_reserve(gpu, BUFFER_PLACES, targets->count * sizeof(TargetPlace), error) ||
        !gpu_upload(gpu, BUFFER_PLACES, shelves->places + first, first * sizeof(TargetPlace),
                    gpu_row_size(gpu) * sizeof(TargetPlace), error) ||
        !gpu_send(gpu, BUFFER_CHUNK_COLUMNS, shelves->chunk_columns,
                  shelves->count * shelves->teams.per_group * sizeof(uint32_t), error) ||
        !gpu_reserve(gpu, BUFFER_TEXT, shelves->text_size, error) ||
        !gpu_fill(gpu, BUFFER_TEXT, 0, FILLER, shelves->text_size, error))
        return false;
    for (RowLaunch launch = {.first = first}; launch.first < targets->count; launch.first += TARGETS_PER_LAUNCH)
        if (!gpu_launch(gpu, KERNEL_LAY_TEXT, MIN(targets->count - launch.first, TARGETS_PER_LAUNCH), &launch, NULL,
                        error))
            return false;
    gpu->shelved = true;
    return true;
}

static bool lay_out_queries(Gpu *gpu, Error *error) {
    Teams teams = gpu->shelves.teams;
    return panels_plan(&gpu->panels, &gpu->search->queries, gpu->batch, teams, gpu_row_size(gpu), error) &&
           gpu_send(gpu, BUFFER_PANELS, gpu->panels.lanes, sizeof(PanelLane) * teams.lanes * gpu->panels.count, error);
}

static bool share_out(Gpu *gpu, Error *error) {
    LaunchPlan *schedule = &gpu->schedule;
    size_t slot_state = (size_t)gpu->card.group_size * SCORE_STATE_WORDS * sizeof(uint32_t);
    if (!gpu_reserve(gpu, BUFFER_STATES, gpu->teams.groups * slot_state, error)) return false;
    for (;;) {
        if (!schedule_plan(schedule, &gpu->shelves, &gpu->panels, gpu->scratch_limit, error)) return false;
        if (gpu_reserve(gpu, BUFFER_SCRATCH, schedule->edge_bytes, error)) break;
        if (!gpu_halve_limit(&gpu->scratch_limit, schedule->edge_bytes, error)) return false;
    }
    return gpu_send(gpu, BUFFER_PASSES, schedule->passes, schedule->pass_count * sizeof(Pass), error) &&
           gpu_send(gpu, BUFFER_SLOTS, schedule->slots, schedule->slot_count * sizeof(Slot), error);
}

/* How fully a launch loaded the device. However few groups ran, each had at most a compute unit to itself. */
static double load_of(const Gpu *gpu, uint64_t done, uint32_t steps) {
    uint64_t all = 0;
    for (size_t i = 0; i < gpu->schedule.slot_count; i++)
        if (gpu->schedule.slot_steps[i] > done) all += MIN(gpu->schedule.slot_steps[i] - done, steps);
    return MAX((double)all / steps / gpu->teams.groups, 1.0 / gpu->card.groups_per_unit);
}

bool scorer_run(Gpu *gpu, Error *error) {
    if (!scorer_plan_shelves(gpu, error) || !shelve_targets(gpu, error) || !lay_out_queries(gpu, error) ||
        !share_out(gpu, error) ||
        !gpu_fill(gpu, BUFFER_SCORES, 0, 0, sizeof(int32_t) * gpu_row_size(gpu) * (gpu->batch.end - gpu->batch.first),
                  error))
        return false;
    const Scoring *scoring = &gpu->search->scoring;
    ScoreLaunch launch = {.team_lanes = gpu->shelves.teams.lanes,
                          .gap_first = scoring->gap_open + scoring->gap_extend,
                          .gap_extend = scoring->gap_extend};
    LaunchPace *pace = launch.team_lanes == SMALL_TEAM ? &gpu->small_pace : &gpu->large_pace;
    for (uint64_t done = 0; done < gpu->schedule.longest; done += launch.steps, launch.resume = 1) {
        uint32_t paced = pace_steps(pace, 1);
        launch.steps = (uint32_t)MIN(paced, gpu->schedule.longest - done);
        double seconds;
        if (!gpu_launch(gpu, KERNEL_SCORE, (uint32_t)gpu->schedule.slot_count, &launch, &seconds, error)) return false;
        pace_learn(pace, launch.steps, load_of(gpu, done, launch.steps), seconds);
    }
    return true;
}
