#include "kernels/gpu/gpu.h"

#include "kernels/base/array.h"
#include "kernels/base/threads.h"
#include "kernels/gpu/state.h"

#include <stdlib.h>
#include <string.h>

/* With the largest blocks and their stream, these keep a device without resident parts under 1 GB. Small cards get
 * less. */
enum { SCRATCH_LIMIT = 384 << 20, SCORES_LIMIT = 192 << 20, MOST_QUERIES = 1 << 16, LARGEST_GRAIN = 1 << 20 };

_Static_assert(GROUP_FILLER == RESIDUE_X, "the kernels must fill groups as the reference does");

void gpu_set_groups_per_unit(Gpu *gpu, uint32_t groups) {
    Card *card = &gpu->card;
    card->groups_per_unit = groups;
    gpu->subwarps = (SubWarps){card->small_lanes, card->group_size / card->small_lanes, card->units * groups,
                               card->variant->halves};
    for (int i = 0; i < SCORING_KERNELS; i++) gpu->score_paces[i][0] = gpu->score_paces[i][1] = pace_start();
}

bool gpu_create(const Backend *backend, const Card *card, const DeviceInfo *info, Gate gate, Device **device,
                Error *error) {
    Gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        card->driver->close(card->context);
        return FAIL_MEMORY(error);
    }
    gpu->device = (Device){
        .backend = backend, .info = *info, .walks_paths = true, .mode_count = 2 /* small and large sub-warps */};
    gpu->card = *card;
    gpu->gate = gate;
    gpu_set_groups_per_unit(gpu, card->groups_per_unit);
    gpu->scratch_limit = MIN(MIN(info->memory_bytes / 4, card->largest_buffer), SCRATCH_LIMIT);
    gpu->scores_limit = MIN(info->memory_bytes / 16, SCORES_LIMIT);
    gpu->resident.limit = info->memory_bytes / 2;
    gpu->settle_pace = gpu->trace_pace = pace_start();
    *device = &gpu->device;
    return true;
}

static bool send_scheme(Gpu *gpu, Error *error) {
    int8_t matrix[DEVICE_LETTERS][MATRIX_STRIDE];
    memset(matrix, -MAX_MATRIX_MAGNITUDE, sizeof matrix);
    for (int letter = 0; letter < ALPHABET_SIZE; letter++)
        memcpy(matrix[letter], gpu->search->scoring.matrix[letter], ALPHABET_SIZE);
    return gpu_send(gpu, BUFFER_MATRIX, matrix, sizeof matrix, error) &&
           gpu_send(gpu, BUFFER_THRESHOLDS, &gpu->search->thresholds, sizeof(Thresholds), error);
}

static bool send_set(Gpu *gpu, const SequenceSet *set, uint32_t base, Error *error) {
    uint32_t size = set->starts[set->count];
    return gpu_upload(gpu, BUFFER_RESIDUES, set->residues, base, size, error) &&
           (!set->unmasked || gpu_upload(gpu, BUFFER_RESIDUES, set->unmasked, base + size, size, error));
}

/* Resident targets are sent again only if the queries outgrow the room that is spare behind them. */
static bool send_residues(Gpu *gpu, Error *error) {
    const SequenceSet *queries = &gpu->search->queries, *targets = &gpu->search->targets;
    uint32_t base = queries_base(gpu->search);
    uint64_t size = (uint64_t)base + residues_size(queries);
    /* The unmasked residues take their room from the scratch memory. */
    uint64_t unmasked = size - queries->starts[queries->count] - (base ? targets->starts[targets->count] : 0);
    Buffer *scratch = gpu_buffer(gpu, BUFFER_SCRATCH);
    gpu->scratch_limit = MIN(gpu->scratch_limit, SCRATCH_LIMIT - unmasked);
    if (scratch->size > gpu_granted(SCRATCH_LIMIT - unmasked)) gpu_release(gpu, scratch);

    bool *sent = &gpu->targets->sent;
    *sent = *sent && size <= gpu_buffer(gpu, BUFFER_RESIDUES)->size;
    *sent = *sent || (gpu_reserve(gpu, BUFFER_RESIDUES, size, error) && send_set(gpu, targets, 0, error));
    return *sent && (!base || send_set(gpu, queries, base, error));
}

static bool reserve_scores(Gpu *gpu, Error *error) {
    uint64_t row_bytes = gpu->search->targets.count * sizeof(int32_t);
    for (;;) {
        uint64_t rows = MIN(gpu->scores_limit / row_bytes, MIN(gpu->search->queries.count, MOST_QUERIES));
        gpu->device.batch_limit = (uint32_t)MAX(rows, 1);
        if (gpu_reserve(gpu, BUFFER_SCORES, gpu->device.batch_limit * row_bytes, error)) return true;
        if (!gpu_halve_limit(&gpu->scores_limit, gpu->device.batch_limit * row_bytes, error)) return false;
    }
}

/* One sub-warp takes the longest query past the longest target. A batch should give every other small sub-warp as much
 * to do, and have enough panels that the last, part-filled one does not matter. */
static uint32_t batch_grain(const Gpu *gpu) {
    const SequenceSet *queries = &gpu->search->queries, *targets = &gpu->search->targets;
    uint64_t halves = gpu->subwarps.halves, subwarps = (uint64_t)gpu->subwarps.groups * gpu->subwarps.per_group;
    uint64_t longest_pair = (uint64_t)sequence_at(queries, 0).length * sequence_at(targets, 0).length;
    uint64_t grain =
        MAX(longest_pair * subwarps / targets->starts[targets->count], (uint64_t)16 * PANEL_COLUMNS) * halves;
    return (uint32_t)MIN(grain, LARGEST_GRAIN);
}

static bool plan_targets(void *gpu, Error *error) {
    return scorer_plan_targets(gpu, error);
}

bool gpu_load(Device *device, const Search *search, Error *error) {
    Gpu *gpu = (Gpu *)device;
    gpu->search = search;
    device->batch_grain = batch_grain(gpu);
    if (!gate_pass(&gpu->gate, error) || !gpu_find_targets(gpu, error)) return false;

    /* Planning target batches takes as long as the upload. Those for all queries at once suit most batches. */
    gpu->batch = (Range){0, search->queries.count};
    Background planner = {0};
    background_start(&planner, plan_targets, gpu);
    if (send_scheme(gpu, error) && send_residues(gpu, error) && reserve_scores(gpu, error))
        return background_wait(&planner, error);
    background_abandon(&planner);
    return false;
}

bool gpu_score(Device *device, Range queries, Summary *summaries, Error *error) {
    Gpu *gpu = (Gpu *)device;
    gpu->batch = queries;
    return scorer_run(gpu, error) && rows_settle(gpu, summaries, error);
}

bool gpu_list_hits(Device *device, Range queries, HitList *hits, Error *error) {
    return rows_list_hits((Gpu *)device, queries, hits, error);
}

bool gpu_read_scores(Device *device, uint32_t query, int32_t *scores, Error *error) {
    Gpu *gpu = (Gpu *)device;
    const RowRequest *request = &gpu->requests[(size_t)(query - gpu->batch.first) * gpu->row_segments];
    size_t size = gpu_row_size(gpu);
    if (!ARRAY_RESERVE(gpu->row, gpu->row_capacity, size)) return FAIL_MEMORY(error);
    if (!gpu_download(gpu, BUFFER_SCORES, gpu->row, request->scores * sizeof *gpu->row, size * sizeof *gpu->row, error))
        return false;
    const TargetBatches *batches = &gpu->targets->batches;
    for (uint32_t target = request->first_target; target < batches->targets.end; target++)
        scores[target] = gpu->row[batches->columns[target]];
    return true;
}

bool gpu_align(Device *device, HitList *hits, Error *error) {
    return tracer_align((Gpu *)device, hits, error);
}

void gpu_close(Device *device) {
    Gpu *gpu = (Gpu *)device;
    if (!gpu) return;
    for (size_t i = 0; i < COUNT_OF(gpu->buffers); i++) gpu_release(gpu, &gpu->buffers[i]);
    gpu_release_targets(gpu);
    gpu->card.driver->close(gpu->card.context);
    panels_free(&gpu->panels);
    launch_plan_free(&gpu->plan);
    trace_batch_free(&gpu->trace_batch);
    free(gpu->row);
    free(gpu->entries);
    free(gpu->results);
    free(gpu->requests);
    free(gpu->summaries);
    free(gpu);
}
