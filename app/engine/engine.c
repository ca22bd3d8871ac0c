/* The calling thread's side of a run. The devices' side is device_thread.c, and work_queue.c is where they meet. */
#include "app/engine/engine.h"

#include "app/engine/crosscheck.h"
#include "app/engine/device_thread.h"
#include "kernels/base/clock.h"

#include <stdlib.h>

static const double TICK_SECONDS = 0.1;
/* After the gate has said stop, the time left to check and hand over the work that is finished. */
static const double WIND_DOWN_SECONDS = 0.3;
static const Error STOPPED = {ERROR_STOPPED, "stopped"};

struct Engine {
    Stopwatch watch;
    KnownAnswer test;
    Crosscheck crosscheck;
    EngineWork work[ENGINE_MAX_DEVICES];
    uint32_t retries;
    Error left_out;
    /* During a run: */
    WorkQueue queue;
    const Search *search;
    const Sink *sink;
    Range left; /* the queries that the sink still wants */
    double next_tick;
    bool stopping;
    double stop_at;

    size_t count;
    DeviceThread threads[];
};

static void halt_threads(Engine *engine) {
    work_queue_close(&engine->queue, &STOPPED);
    for (size_t i = 0; i < engine->count; i++) device_thread_halt(&engine->threads[i]);
}

/* The gate of the calling thread. */
static bool caller_proceed(void *context) {
    Engine *engine = context;
    if (!engine->stopping && !stopwatch_proceed(&engine->watch)) {
        engine->stopping = true;
        engine->stop_at = clock_now() + WIND_DOWN_SECONDS;
        halt_threads(engine);
    }
    return !engine->stopping || clock_now() < engine->stop_at;
}

static bool add_device(Engine *engine, const DeviceChoice *choice, Gate gate, Error *error) {
    DeviceThread *thread = &engine->threads[engine->count];
    if (device_thread_open(thread, engine->count, choice, gate, &engine->test, error)) {
        engine->count++;
        return true;
    }
    device_thread_close(thread);
    if (!choice->options.optional || error->kind == ERROR_STOPPED || error->kind == ERROR_USAGE) return false;
    if (engine->left_out.kind == ERROR_NONE) engine->left_out = *error;
    return true;
}

bool engine_open(const DeviceChoice *choices, size_t count, Gate gate, Engine **engine, Error *error) {
    *engine = NULL;
    if (!count || count > ENGINE_MAX_DEVICES)
        return FAIL(error, ERROR_USAGE, "1 to %d devices can work together", ENGINE_MAX_DEVICES);
    Engine *made = calloc(1, sizeof *made + count * sizeof *made->threads);
    if (!made) return FAIL_MEMORY(error);
    stopwatch_init(&made->watch, gate);
    known_answer_init(&made->test);
    made->crosscheck.gate = (Gate){caller_proceed, made};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) ok = add_device(made, &choices[i], gate, error);
    if (ok && made->count) {
        *engine = made;
        return true;
    }
    if (ok) *error = made->left_out;
    engine_close(made);
    return false;
}

const Error *engine_left_out(const Engine *engine) {
    return &engine->left_out;
}

void engine_close(Engine *engine) {
    if (!engine) return;
    for (size_t i = 0; i < engine->count; i++) device_thread_close(&engine->threads[i]);
    crosscheck_free(&engine->crosscheck);
    stopwatch_destroy(&engine->watch);
    free(engine);
}

size_t engine_device_count(const Engine *engine) {
    return engine->count;
}

const Device *engine_device(const Engine *engine, size_t index) {
    return engine->threads[index].device;
}

EngineWork engine_work(const Engine *engine, size_t index) {
    return engine->work[index];
}

uint32_t engine_retries(const Engine *engine) {
    return engine->retries;
}

const Gate *engine_gate(const Engine *engine) {
    return &engine->watch.gate;
}

const char *engine_gpu_variant(void) {
    const char *variant = getenv("KINDRED_GPU_VARIANT");
    return variant && *variant ? variant : NULL;
}

static bool tick_if_due(Engine *engine, Error *error) {
    double now = clock_now();
    if (now < engine->next_tick) return true;
    engine->next_tick = now + TICK_SECONDS;
    const Sink *sink = engine->sink;
    return (!sink->tick || sink->tick(sink->context, error)) && gate_pass(&engine->crosscheck.gate, error);
}

static void count_chunk(EngineWork *work, const HitChunk *chunk) {
    const CrosscheckSample *sample = &chunk->sample;
    work->cells += chunk->work.cells;
    work->batches += chunk->work.batches;
    work->hits += chunk->hits.count;
    work->load_seconds += chunk->work.load_seconds;
    work->score_seconds += chunk->work.score_seconds;
    work->align_seconds += chunk->work.align_seconds;
    work->sampled_scores += range_size(sample->targets);
    work->sampled_paths += sample->path_count;
}

static bool check_chunk(Engine *engine, const HitChunk *chunk, Error *error) {
    double start = stopwatch_now(&engine->watch);
    if (!crosscheck_chunk(&engine->crosscheck, engine->search, chunk, error))
        return device_thread_blame(&engine->threads[chunk->device], error);
    EngineWork *work = &engine->work[chunk->device];
    work->check_seconds += stopwatch_now(&engine->watch) - start;
    count_chunk(work, chunk);
    return true;
}

static bool feed_sink(Engine *engine, const HitChunk *chunk, Error *error) {
    const Sink *sink = engine->sink;
    Range *left = &engine->left;
    for (size_t first = 0; left->first < chunk->queries.end && left->first < left->end; left->first++) {
        Summary summary = chunk->summaries[left->first - chunk->queries.first];
        size_t end = first;
        while (end < chunk->hits.count && chunk->hits.hits[end].query == left->first)
            hit_list_prefetch(&chunk->hits, end++);
        bool enough = false;
        if (!tick_if_due(engine, error) ||
            !sink->take(sink->context, left->first, summary.digest, &chunk->hits, first, end - first, &enough, error))
            return false;
        first = end;
        if (enough) left->end = left->first + 1;
    }
    return true;
}

static bool take_chunks(Engine *engine, Error *error) {
    while (engine->left.first < engine->left.end) {
        HitChunk *chunk = NULL;
        bool ok = tick_if_due(engine, error) &&
                  work_queue_take(&engine->queue, engine->left.first, engine->next_tick - clock_now(), &chunk, error) &&
                  (!chunk || (check_chunk(engine, chunk, error) && feed_sink(engine, chunk, error)));
        chunk_free(chunk);
        if (!ok) return false;
    }
    return true;
}

/* Runs the queries that are left. */
static bool attempt(Engine *engine, Suspect suspect, Error *error) {
    Balancer balancer;
    balancer_start(&balancer, engine->search, engine->left);
    for (size_t i = 0; i < engine->count; i++) {
        if (!device_thread_recover(&engine->threads[i], error)) return false;
        balancer_join(&balancer, engine->threads[i].throughput);
    }
    work_queue_init(&engine->queue, &balancer);
    size_t started = 0;
    while (started < engine->count &&
           device_thread_start(&engine->threads[started], &engine->queue, engine->search, suspect, error))
        started++;
    bool ok = started == engine->count && take_chunks(engine, error);
    halt_threads(engine);
    for (size_t i = 0; i < started; i++) device_thread_join(&engine->threads[i]);
    work_queue_destroy(&engine->queue);
    return ok;
}

bool engine_run(Engine *engine, const Search *search, Range queries, const Sink *sink, Error *error) {
    if (queries.first > queries.end || queries.end > search->queries.count)
        return FAIL(error, ERROR_USAGE, "the search has no queries %u to %u", queries.first, queries.end);
    if (queries.first == queries.end) return true;
    engine->search = search;
    engine->sink = sink;
    engine->left = queries;
    engine->next_tick = clock_now() + TICK_SECONDS;
    engine->stopping = false;
    engine->crosscheck.suspect.known = false;

    if (attempt(engine, engine->crosscheck.suspect, error)) return true;
    if (error->kind != ERROR_MISCALCULATION) return false;
    engine->retries++;
    /* A device's copy of the sequences may be what went wrong. */
    for (size_t i = 0; i < engine->count; i++) engine->threads[i].device->must_reload = true;
    return attempt(engine, engine->crosscheck.suspect, error) ||
           (error->kind == ERROR_MISCALCULATION && FAIL_IN(error, "wrong results twice"));
}
