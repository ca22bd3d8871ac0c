/* The calling thread's side of a run. The devices' side is lane.c, and relay.c is where they meet. */
#include "app/engine/engine.h"

#include "app/engine/audit.h"
#include "app/engine/lane.h"
#include "kernels/base/clock.h"

#include <stdlib.h>

static const double TICK_SECONDS = 0.1;
/* After the gate has said stop, the time left to check and hand over the work that is finished. */
static const double WIND_DOWN_SECONDS = 0.3;
static const Error STOPPED = {ERROR_STOPPED, "stopped"};

struct Engine {
    Stopwatch watch;
    KnownAnswer test;
    Auditor auditor;
    EngineWork work[ENGINE_MAX_DEVICES];
    uint32_t retries;
    /* During a run: */
    Relay relay;
    const Search *search;
    const Sink *sink;
    Range left; /* the queries that the sink still wants */
    double next_tick;
    bool stopping;
    double stop_at;

    size_t count;
    Lane lanes[];
};

static void halt_lanes(Engine *engine) {
    relay_close(&engine->relay, &STOPPED);
    for (size_t i = 0; i < engine->count; i++) lane_halt(&engine->lanes[i]);
}

/* The gate of the calling thread. */
static bool caller_proceed(void *context) {
    Engine *engine = context;
    if (!engine->stopping && !stopwatch_proceed(&engine->watch)) {
        engine->stopping = true;
        engine->stop_at = clock_now() + WIND_DOWN_SECONDS;
        halt_lanes(engine);
    }
    return !engine->stopping || clock_now() < engine->stop_at;
}

bool engine_open(const DeviceChoice *choices, size_t count, Gate gate, Engine **engine, Error *error) {
    *engine = NULL;
    if (!count || count > ENGINE_MAX_DEVICES)
        return FAIL(error, ERROR_USAGE, "1 to %d devices can work together", ENGINE_MAX_DEVICES);
    Engine *made = calloc(1, sizeof *made + count * sizeof *made->lanes);
    if (!made) return FAIL_MEMORY(error);
    stopwatch_init(&made->watch, gate);
    known_answer_init(&made->test);
    made->auditor.gate = (Gate){caller_proceed, made};
    for (size_t i = 0; i < count; i++) {
        made->count++;
        if (lane_open(&made->lanes[i], i, &choices[i], gate, &made->test, error)) continue;
        engine_close(made);
        return false;
    }
    *engine = made;
    return true;
}

void engine_close(Engine *engine) {
    if (!engine) return;
    for (size_t i = 0; i < engine->count; i++) lane_close(&engine->lanes[i]);
    auditor_free(&engine->auditor);
    stopwatch_destroy(&engine->watch);
    free(engine);
}

size_t engine_device_count(const Engine *engine) {
    return engine->count;
}

const Device *engine_device(const Engine *engine, size_t index) {
    return engine->lanes[index].device;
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
    return (!sink->tick || sink->tick(sink->context, error)) && gate_pass(&engine->auditor.gate, error);
}

static void count_piece(EngineWork *work, const Piece *piece) {
    const Sample *sample = &piece->sample;
    work->cells += piece->work.cells;
    work->batches += piece->work.batches;
    work->hits += piece->hits.count;
    work->load_seconds += piece->work.load_seconds;
    work->score_seconds += piece->work.score_seconds;
    work->align_seconds += piece->work.align_seconds;
    work->sampled_scores += sample->targets.end - sample->targets.first;
    work->sampled_paths += sample->path_count;
}

static bool check_piece(Engine *engine, const Piece *piece, Error *error) {
    double start = stopwatch_now(&engine->watch);
    if (!audit_piece(&engine->auditor, engine->search, piece, error))
        return lane_blame(&engine->lanes[piece->device], error);
    EngineWork *work = &engine->work[piece->device];
    work->check_seconds += stopwatch_now(&engine->watch) - start;
    count_piece(work, piece);
    return true;
}

static bool feed_sink(Engine *engine, const Piece *piece, Error *error) {
    const Sink *sink = engine->sink;
    Range *left = &engine->left;
    for (size_t first = 0; left->first < piece->queries.end && left->first < left->end; left->first++) {
        Summary summary = piece->summaries[left->first - piece->queries.first];
        bool enough = false;
        if (!tick_if_due(engine, error) || !sink->take(sink->context, left->first, summary.digest, &piece->hits, first,
                                                       summary.hit_count, &enough, error))
            return false;
        first += summary.hit_count;
        if (enough) left->end = left->first + 1;
    }
    return true;
}

static bool take_pieces(Engine *engine, Error *error) {
    while (engine->left.first < engine->left.end) {
        Piece *piece = NULL;
        bool ok = tick_if_due(engine, error) &&
                  relay_take(&engine->relay, engine->left.first, engine->next_tick - clock_now(), &piece, error) &&
                  (!piece || (check_piece(engine, piece, error) && feed_sink(engine, piece, error)));
        piece_free(piece);
        if (!ok) return false;
    }
    return true;
}

/* Runs the queries that are left. Every device loads the search anew, in case its copy is what went wrong. */
static bool attempt(Engine *engine, Suspect suspect, Error *error) {
    Schedule schedule;
    schedule_start(&schedule, engine->search, engine->left);
    for (size_t i = 0; i < engine->count; i++) {
        if (!lane_recover(&engine->lanes[i], error)) return false;
        schedule_join(&schedule, engine->lanes[i].pace);
    }
    relay_init(&engine->relay, &schedule);
    size_t started = 0;
    while (started < engine->count &&
           lane_start(&engine->lanes[started], &engine->relay, engine->search, suspect, error))
        started++;
    bool ok = started == engine->count && take_pieces(engine, error);
    halt_lanes(engine);
    for (size_t i = 0; i < started; i++) lane_join(&engine->lanes[i]);
    relay_destroy(&engine->relay);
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
    engine->auditor.suspect.known = false;

    if (attempt(engine, engine->auditor.suspect, error)) return true;
    if (error->kind != ERROR_MISCALCULATION) return false;
    engine->retries++;
    return attempt(engine, engine->auditor.suspect, error) ||
           (error->kind == ERROR_MISCALCULATION && FAIL_IN(error, "wrong results twice"));
}
