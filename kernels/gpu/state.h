/* What the files of this folder share: a GPU's state, its video memory and the way that they launch kernels. */
#ifndef KINDRED_GPU_STATE_H
#define KINDRED_GPU_STATE_H

#include "kernels/gpu/driver.h"
#include "kernels/gpu/launch_plan.h"
#include "kernels/gpu/pace.h"
#include "kernels/gpu/trace_batch.h"

typedef enum {
    BUFFER_RESIDUES, /* the targets, then the queries unless they are the same */
    BUFFER_PLACES,
    BUFFER_STREAM,
    BUFFER_CHUNK_COLUMNS,
    BUFFER_MATRIX,
    BUFFER_THRESHOLDS,
    BUFFER_PANELS,
    BUFFER_PASSES,
    BUFFER_GROUPS,
    BUFFER_STATES,
    BUFFER_SCORES,
    BUFFER_REQUESTS,
    BUFFER_SUMMARIES,
    BUFFER_ENTRIES,
    BUFFER_PAIRS,
    BUFFER_RESULTS,
    BUFFER_PROGRESSES,
    BUFFER_SCRATCH, /* scoring's edges or tracing's matrices: never both at once */
    BUFFER_COUNT,
} BufferId;

/* The first buffers belong to a set of targets, and the others to the device. */
enum { TARGET_BUFFERS = BUFFER_CHUNK_COLUMNS + 1 };

typedef struct {
    void *memory;
    size_t size;
} Buffer;

/* What the device holds of one set of targets. Starts as {0}. */
typedef struct {
    Buffer buffers[TARGET_BUFFERS];
    TargetBatches batches;
    bool sent, planned, packed; /* it has their residues; `batches` are theirs; it has their stream */
} LoadedTargets;

/* The first parts of a database (see Search), as many as fit. They stay until another database is searched. */
typedef struct {
    uint64_t database;
    LoadedTargets **parts;
    size_t count, capacity;
    uint64_t bytes, limit;
} ResidentParts;

typedef struct {
    Device device;
    Card card;
    Gate gate;
    Buffer buffers[BUFFER_COUNT - TARGET_BUFFERS];
    uint64_t held;                              /* in all buffers, those of targets too */
    uint64_t scratch_limit, scores_limit;       /* in bytes */
    SubWarps subwarps;                          /* small ones */
    LaunchPace score_paces[SCORING_KERNELS][2]; /* with small sub-warps, and with large ones */
    LaunchPace settle_pace, trace_pace;

    const Search *search;
    LoadedTargets *targets;   /* the search's: a resident part, or else `transient` */
    LoadedTargets *transient; /* serves all targets that do not stay */
    ResidentParts resident;

    Range batch;
    Panels panels;
    LaunchPlan plan;
    double scoring_seconds; /* of the scoring kernel alone */
    uint32_t row_segments;  /* into which each query's row of scores is cut */
    RowRequest *requests;   /* for each segment of each row */
    RowSummary *summaries;  /* likewise */
    size_t request_capacity, summary_capacity;

    /* Kept from batch to batch: fresh memory for each would cost a fast card's host a part of a core. */
    TraceBatch trace_batch;
    int32_t *row;
    ScoreEntry *entries;
    TraceResult *results;
    size_t row_capacity, entry_capacity, result_capacity;
} Gpu;

/* gpu.c: changes the card's number. `load` must follow. */
void gpu_set_groups_per_unit(Gpu *gpu, uint32_t groups);

/* What a buffer gets when `size` is asked for. A little to spare saves most later growth, and allocating is slow. */
static inline uint64_t gpu_granted(uint64_t size) {
    return size + size / 16 + 4096;
}

static inline Buffer *gpu_buffer(Gpu *gpu, BufferId buffer) {
    return (int)buffer < TARGET_BUFFERS ? &gpu->targets->buffers[buffer] : &gpu->buffers[buffer - TARGET_BUFFERS];
}

void gpu_release(Gpu *gpu, Buffer *buffer);

/* Points `targets` at the search's own if they are resident, and otherwise at empty ones. */
bool gpu_find_targets(Gpu *gpu, Error *error);

/* Releases all targets, for `close`. */
void gpu_release_targets(Gpu *gpu);

/* Makes a buffer hold at least `size` bytes. One that has to grow loses its content. Where memory is short, the
 * resident parts give way. */
bool gpu_reserve(Gpu *gpu, BufferId id, uint64_t size, Error *error);

/* After a reserve of `size` bytes has failed: whether to try again, having halved `limit` from there. */
bool gpu_halve_limit(uint64_t *limit, uint64_t size, const Error *error);

bool gpu_fill(Gpu *gpu, BufferId buffer, size_t offset, uint8_t byte, size_t size, Error *error);
bool gpu_upload(Gpu *gpu, BufferId buffer, const void *data, size_t offset, size_t size, Error *error);
bool gpu_download(Gpu *gpu, BufferId buffer, void *data, size_t offset, size_t size, Error *error);

/* Reserve and upload in one. */
bool gpu_send(Gpu *gpu, BufferId buffer, const void *data, size_t size, Error *error);

/* Passes the gate, then runs a kernel to its end. Unless `seconds` is NULL, it comes as the time that the launch should
 * take, or 0, and leaves as the time that it took. */
bool gpu_launch(Gpu *gpu, KernelId kernel, uint32_t groups, const void *settings, double *seconds, Error *error);

/* The scores that the device holds for each query of the batch. */
static inline uint32_t gpu_row_size(const Gpu *gpu) {
    return range_size(gpu->targets->batches.targets);
}

/* scorer.c: plans the target batches for the batch, without using the device, unless they stand already; runs the
 * scoring kernel over the batch. Scores may be unsettled (shapes.h). */
bool scorer_plan_targets(Gpu *gpu, Error *error);
bool scorer_run(Gpu *gpu, Error *error);

/* rows.c: settles the batch's scores and gives each query's summary; lists hits as Backend.list_hits does. */
bool rows_settle(Gpu *gpu, Summary *summaries, Error *error);
bool rows_list_hits(Gpu *gpu, Range queries, HitList *hits, Error *error);

/* tracer.c: puts the exact scores of the pairs in BUFFER_PAIRS in their rows. None has more than `most_rows`. */
bool tracer_settle(Gpu *gpu, uint32_t pair_count, uint32_t most_rows, Error *error);

/* tracer.c: Backend.align. */
bool tracer_align(Gpu *gpu, HitList *hits, Error *error);

#endif
