#include "app/engine/lane.h"

#include "app/engine/audit.h"
#include "kernels/base/clock.h"

#include <stdlib.h>
#include <string.h>

static bool lane_proceed(void *context) {
    Lane *lane = context;
    return !atomic_load(&lane->halted) && stopwatch_proceed(&lane->watch);
}

bool lane_blame(const Lane *lane, Error *error) {
    ErrorKind kind = error->kind;
    bool at_fault = kind == ERROR_NO_DEVICE || kind == ERROR_UNFIT_DEVICE || kind == ERROR_DEVICE_MEMORY ||
                    kind == ERROR_DEVICE_LOST || kind == ERROR_MISCALCULATION;
    if (!at_fault || !lane->device || strstr(error->message, lane->device->info.name)) return false;
    return FAIL_IN(error, "%s", lane->device->info.name);
}

/* Takes the outcome of a call to the back end, and remembers a failure that leaves the device unusable. */
static bool heed(Lane *lane, bool ok, Error *error) {
    if (ok) return true;
    lane_blame(lane, error);
    if (error->kind != ERROR_STOPPED) lane->failure = *error;
    return false;
}

/* Opening. */

static const char *keep_text(Bytes *copy, const char *text) {
    if (text) bytes_printf(copy, "%s", text);
    return (const char *)copy->data;
}

static bool open_device(Lane *lane, Error *error) {
    const Backend *backend = lane->choice.backend;
    Device *fresh = NULL;
    if (!backend->open(&lane->choice.options, &fresh, error)) return lane_blame(lane, error);
    if (lane->device) backend->close(lane->device);
    lane->device = fresh;
    lane->failure.kind = ERROR_NONE;
    return true;
}

bool lane_recover(Lane *lane, Error *error) {
    atomic_store(&lane->halted, false);
    if (lane->failure.kind == ERROR_NONE) return true;
    if (lane->failure.kind == ERROR_MISCALCULATION) return open_device(lane, error);
    *error = lane->failure;
    return false;
}

static bool take_test(Lane *lane, const KnownAnswer *test, Error *error) {
    return heed(lane, known_answer_check(test, lane->device, error), error);
}

bool lane_open(Lane *lane, size_t number, const DeviceChoice *choice, Gate gate, const KnownAnswer *test,
               Error *error) {
    *lane = (Lane){.number = number, .choice = *choice};
    stopwatch_init(&lane->watch, gate);
    DeviceOptions *options = &lane->choice.options;
    options->gate = (Gate){lane_proceed, lane};
    options->vendor = keep_text(&lane->vendor, options->vendor);
    options->variant = keep_text(&lane->variant, options->variant);
    if (lane->vendor.failed || lane->variant.failed) return FAIL_MEMORY(error);
    if (!gate_pass(&gate, error) || !open_device(lane, error)) return false;
    lane->pace = pace_guess(lane->device->info.is_gpu, options->threads);
    return take_test(lane, test, error) ||
           (error->kind == ERROR_MISCALCULATION && lane_recover(lane, error) && take_test(lane, test, error));
}

void lane_close(Lane *lane) {
    if (lane->device) lane->choice.backend->close(lane->device);
    stopwatch_destroy(&lane->watch);
    bytes_free(&lane->vendor);
    bytes_free(&lane->variant);
}

/* The thread. */

static bool draw_sample(Lane *lane, Piece *piece, Error *error) {
    if (!lane->device->info.is_gpu || !sampler_draw(&lane->sampler, piece)) return true;
    Sample *sample = &piece->sample;
    sample->row_bytes = lane->search->targets.count * sizeof *sample->row;
    sample->row = malloc(sample->row_bytes);
    if (!sample->row) return FAIL_MEMORY(error);
    return heed(lane, lane->choice.backend->read_scores(lane->device, sample->query, sample->row, error), error);
}

static bool fill_piece(Lane *lane, Piece *piece, Error *error) {
    const Backend *backend = lane->choice.backend;
    return heed(lane, backend->list_hits(lane->device, piece->queries, &piece->hits, error), error) &&
           heed(lane, audit_listing(lane->search, piece, error), error) && draw_sample(lane, piece, error) &&
           (!piece->hits.count || heed(lane, backend->align(lane->device, &piece->hits, error), error));
}

/* Adds the time that the device worked to *seconds: waiting for room in the relay is not its slowness. */
static bool align_batch(Lane *lane, Range batch, const Summary *summaries, double *seconds, Error *error) {
    for (Range left = batch; left.first < left.end;) {
        double start = stopwatch_now(&lane->watch);
        Piece *piece = piece_create(lane->search, left, summaries + (left.first - batch.first));
        if (!piece) return FAIL_MEMORY(error);
        if (!fill_piece(lane, piece, error)) {
            piece_free(piece);
            return false;
        }
        piece->device = lane->number;
        piece->walked = lane->device->walks_paths;
        piece->work = lane->unreported;
        lane->unreported = (EngineWork){0};
        piece->work.align_seconds = stopwatch_now(&lane->watch) - start;
        *seconds += piece->work.align_seconds;
        left.first = piece->queries.end;
        if (!relay_put(lane->relay, piece, error)) return false;
    }
    return true;
}

static bool run_batch(Lane *lane, Range batch, Error *error) {
    Summary *summaries = calloc(batch.end - batch.first, sizeof *summaries);
    if (!summaries) return FAIL_MEMORY(error);
    double start = stopwatch_now(&lane->watch);
    bool ok = heed(lane, lane->choice.backend->score(lane->device, batch, summaries, error), error);
    double seconds = stopwatch_now(&lane->watch) - start;
    uint64_t cells = search_cells(lane->search, batch);
    lane->unreported.score_seconds = seconds;
    lane->unreported.cells = cells;
    lane->unreported.batches = 1;
    ok = ok && align_batch(lane, batch, summaries, &seconds, error);
    if (ok) pace_add(&lane->pace, cells, seconds);
    free(summaries);
    return ok;
}

static bool run_batches(Lane *lane, Error *error) {
    Device *device = lane->device;
    double start = stopwatch_now(&lane->watch);
    if (!heed(lane, device->backend->load(device, lane->search, error), error)) return false;
    lane->unreported = (EngineWork){.load_seconds = stopwatch_now(&lane->watch) - start};
    for (;;) {
        Appetite appetite = {lane->pace, device->info.is_gpu, device->batch_limit, device->batch_grain};
        Range batch;
        if (!relay_claim(lane->relay, lane->number, &appetite, &batch)) return true;
        if (!gate_pass(&lane->choice.options.gate, error) || !run_batch(lane, batch, error)) return false;
    }
}

static void *thread_main(void *context) {
    Lane *lane = context;
    Error error;
    if (!run_batches(lane, &error)) relay_close(lane->relay, &error);
    return NULL;
}

bool lane_start(Lane *lane, Relay *relay, const Search *search, Suspect suspect, Error *error) {
    lane->relay = relay;
    lane->search = search;
    lane->sampler = sampler_start(search, suspect, (uint64_t)(clock_now() * 1e9) + lane->number);
    int refusal = pthread_create(&lane->thread, NULL, thread_main, lane);
    return !refusal || FAIL(error, ERROR_MEMORY, "cannot start a thread: %s", strerror(refusal));
}

void lane_halt(Lane *lane) {
    atomic_store(&lane->halted, true);
}

void lane_join(Lane *lane) {
    pthread_join(lane->thread, NULL);
}
