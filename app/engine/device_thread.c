#include "app/engine/device_thread.h"

#include "app/engine/crosscheck.h"
#include "kernels/base/clock.h"
#include "kernels/hsps.h"

#include <stdlib.h>
#include <string.h>

static bool device_thread_proceed(void *context) {
    DeviceThread *thread = context;
    return !atomic_load(&thread->halted) && stopwatch_proceed(&thread->watch);
}

bool device_thread_blame(const DeviceThread *thread, Error *error) {
    ErrorKind kind = error->kind;
    bool at_fault = kind == ERROR_NO_DEVICE || kind == ERROR_UNFIT_DEVICE || kind == ERROR_DEVICE_MEMORY ||
                    kind == ERROR_DEVICE_LOST || kind == ERROR_MISCALCULATION;
    if (!at_fault || !thread->device || strstr(error->message, thread->device->info.name)) return false;
    return FAIL_IN(error, "%s", thread->device->info.name);
}

/* Takes the outcome of a call to the back end, and remembers a failure that leaves the device unusable. */
static bool heed(DeviceThread *thread, bool ok, Error *error) {
    if (ok) return true;
    device_thread_blame(thread, error);
    if (error->kind != ERROR_STOPPED) thread->failure = *error;
    return false;
}

/* Opening. */

static const char *keep_text(Bytes *copy, const char *text) {
    if (text) bytes_printf(copy, "%s", text);
    return (const char *)copy->data;
}

static bool open_device(DeviceThread *thread, Error *error) {
    const Backend *backend = thread->choice.backend;
    Device *fresh = NULL;
    if (!backend->open(&thread->choice.options, &fresh, error)) return device_thread_blame(thread, error);
    if (thread->device) backend->close(thread->device);
    thread->device = fresh;
    thread->failure.kind = ERROR_NONE;
    return true;
}

bool device_thread_recover(DeviceThread *thread, Error *error) {
    atomic_store(&thread->halted, false);
    if (thread->failure.kind == ERROR_NONE) return true;
    if (thread->failure.kind == ERROR_MISCALCULATION) return open_device(thread, error);
    *error = thread->failure;
    return false;
}

static bool take_test(DeviceThread *thread, const KnownAnswer *test, Error *error) {
    return heed(thread, known_answer_check(test, thread->device, error), error);
}

bool device_thread_open(DeviceThread *thread, size_t number, const DeviceChoice *choice, Gate gate,
                        const KnownAnswer *test, Error *error) {
    *thread = (DeviceThread){.number = number, .choice = *choice};
    stopwatch_init(&thread->watch, gate);
    DeviceOptions *options = &thread->choice.options;
    options->gate = (Gate){device_thread_proceed, thread};
    options->vendor = keep_text(&thread->vendor, options->vendor);
    options->variant = keep_text(&thread->variant, options->variant);
    if (thread->vendor.failed || thread->variant.failed) return FAIL_MEMORY(error);
    if (!gate_pass(&gate, error) || !open_device(thread, error)) return false;
    thread->throughput = throughput_guess(thread->device->info.is_gpu, options->threads, thread->device->timed_speed);
    return take_test(thread, test, error) || (error->kind == ERROR_MISCALCULATION &&
                                              device_thread_recover(thread, error) && take_test(thread, test, error));
}

void device_thread_close(DeviceThread *thread) {
    if (thread->device) thread->choice.backend->close(thread->device);
    stopwatch_destroy(&thread->watch);
    bytes_free(&thread->vendor);
    bytes_free(&thread->variant);
}

/* The thread. */

/* The sample's query is drawn before its hits give way to their alignments, and the sample's paths after that. */
static bool sample_row(DeviceThread *thread, HitChunk *chunk, Error *error) {
    if (!thread->device->info.is_gpu || !sampler_draw_row(&thread->sampler, chunk)) return true;
    CrosscheckSample *sample = &chunk->sample;
    size_t first = 0;
    const Summary *summary = chunk->summaries;
    for (uint32_t query = chunk->queries.first; query < sample->query; query++) first += summary++->hit_count;
    for (size_t i = first; i < first + summary->hit_count; i++)
        if (!hit_list_add(&sample->listed, sample->query, chunk->hits.hits[i].target, chunk->hits.hits[i].score, error))
            return false;
    sample->row_bytes = thread->search->targets.count * sizeof *sample->row;
    sample->row = malloc(sample->row_bytes);
    if (!sample->row) return FAIL_MEMORY(error);
    return heed(thread, thread->choice.backend->read_scores(thread->device, sample->query, sample->row, error), error);
}

static bool fill_chunk(DeviceThread *thread, HitChunk *chunk, Error *error) {
    Device *device = thread->device;
    if (!heed(thread, device->backend->list_hits(device, chunk->queries, &chunk->hits, error), error) ||
        !heed(thread, crosscheck_listing(thread->search, chunk, error), error) || !sample_row(thread, chunk, error) ||
        !heed(thread, hsps_find(device, thread->search, chunk->queries, &chunk->hits, error), error))
        return false;
    if (device->info.is_gpu) sampler_draw_paths(&thread->sampler, chunk);
    return true;
}

/* Adds the time that the device worked to *seconds: waiting for room in the work queue is not its slowness. */
static bool align_batch(DeviceThread *thread, Range batch, const Summary *summaries, double *seconds, Error *error) {
    for (Range left = batch; left.first < left.end;) {
        double start = stopwatch_now(&thread->watch);
        HitChunk *chunk = chunk_create(thread->search, left, summaries + (left.first - batch.first));
        if (!chunk) return FAIL_MEMORY(error);
        if (!fill_chunk(thread, chunk, error)) {
            chunk_free(chunk);
            return false;
        }
        chunk->device = thread->number;
        chunk->walked = thread->device->walks_paths;
        chunk->work = thread->unreported;
        thread->unreported = (EngineWork){0};
        chunk->work.align_seconds = stopwatch_now(&thread->watch) - start;
        *seconds += chunk->work.align_seconds;
        left.first = chunk->queries.end;
        if (!work_queue_put(thread->queue, chunk, error)) return false;
    }
    return true;
}

static bool run_batch(DeviceThread *thread, Range batch, Error *error) {
    Summary *summaries = calloc(range_size(batch), sizeof *summaries);
    if (!summaries) return FAIL_MEMORY(error);
    double start = stopwatch_now(&thread->watch);
    bool ok = heed(thread, thread->choice.backend->score(thread->device, batch, summaries, error), error);
    double seconds = stopwatch_now(&thread->watch) - start;
    uint64_t cells = search_cells(thread->search, batch);
    thread->unreported.score_seconds = seconds;
    thread->unreported.cells = cells;
    thread->unreported.batches = 1;
    ok = ok && align_batch(thread, batch, summaries, &seconds, error);
    if (ok) throughput_add(&thread->throughput, cells, seconds);
    free(summaries);
    return ok;
}

static bool run_batches(DeviceThread *thread, Error *error) {
    Device *device = thread->device;
    double start = stopwatch_now(&thread->watch);
    if (!heed(thread, device->backend->load(device, thread->search, error), error)) return false;
    thread->unreported = (EngineWork){.load_seconds = stopwatch_now(&thread->watch) - start};
    for (;;) {
        BatchLimits limits = {thread->throughput, device->info.is_gpu, device->batch_limit, device->batch_grain};
        Range batch;
        if (!work_queue_claim(thread->queue, thread->number, &limits, &batch)) return true;
        if (!gate_pass(&thread->choice.options.gate, error) || !run_batch(thread, batch, error)) return false;
    }
}

static void *thread_main(void *context) {
    DeviceThread *thread = context;
    Error error;
    if (!run_batches(thread, &error)) work_queue_close(thread->queue, &error);
    return NULL;
}

bool device_thread_start(DeviceThread *thread, WorkQueue *queue, const Search *search, Suspect suspect, Error *error) {
    thread->queue = queue;
    thread->search = search;
    thread->sampler = sampler_start(search, suspect, (uint64_t)(clock_now() * 1e9) + thread->number);
    int refusal = pthread_create(&thread->handle, NULL, thread_main, thread);
    return !refusal || FAIL(error, ERROR_MEMORY, "cannot start a thread: %s", strerror(refusal));
}

void device_thread_halt(DeviceThread *thread) {
    atomic_store(&thread->halted, true);
}

void device_thread_join(DeviceThread *thread) {
    pthread_join(thread->handle, NULL);
}
