#include "cpu_fallback/cpu.h"

#include "cpu_fallback/reference.h"
#include "kernels/base/array.h"
#include "kernels/base/parallel.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_SCORES = 1 << 23, TURN_TARGETS = 16 };

typedef struct {
    Device device;
    Gate gate;
    unsigned threads;
    const Search *search;
    Range batch;
    int32_t *scores;
    size_t score_capacity;
    HitList *aligning;
    pthread_mutex_t lock;
} Cpu;

static bool cpu_count(uint32_t *count, Error *error) {
    (void)error;
    *count = 1;
    return true;
}

static bool cpu_describe(const DeviceOptions *options, DeviceInfo *info, Error *error) {
    *info = (DeviceInfo){.name = "CPU", .variant = "none"};
    if (options->index)
        return FAIL(error, ERROR_NO_DEVICE, "there is no CPU device %u; the only one is 0", options->index);
    if (options->variant && strcmp(options->variant, "none") != 0)
        return FAIL(error, ERROR_UNFIT_DEVICE, "this build has no SIMD level '%s'", options->variant);
    return true;
}

static bool cpu_open(const DeviceOptions *options, Device **device, Error *error) {
    DeviceInfo info;
    if (!cpu_describe(options, &info, error)) return false;
    Cpu *cpu = malloc(sizeof *cpu);
    if (!cpu) return FAIL_MEMORY(error);
    *cpu = (Cpu){.device = {.backend = &cpu_backend, .info = info},
                 .gate = options->gate,
                 .threads = MAX(options->threads, 1),
                 .lock = PTHREAD_MUTEX_INITIALIZER};
    *device = &cpu->device;
    return true;
}

static bool cpu_load(Device *device, const Search *search, Error *error) {
    (void)error;
    ((Cpu *)device)->search = search;
    device->batch_limit = BATCH_SCORES / search->targets.count;
    device->batch_grain = 1;
    return true;
}

static int32_t *scores_of(const Cpu *cpu, uint32_t query) {
    return cpu->scores + (size_t)(query - cpu->batch.first) * cpu->search->targets.count;
}

static bool score_turn(void *context, size_t index, unsigned thread, Error *error) {
    (void)thread;
    Cpu *cpu = context;
    const Search *search = cpu->search;
    uint32_t query = cpu->batch.first + (uint32_t)(index / search->targets.count);
    uint32_t target = (uint32_t)(index % search->targets.count);
    if (target < search_first_target(search, query)) return true;
    return gate_pass(&cpu->gate, error) &&
           reference_score(&search->scoring, sequence_at(&search->queries, query),
                           sequence_at(&search->targets, target), cpu->gate, &cpu->scores[index], error);
}

static bool cpu_score(Device *device, Range queries, Summary *summaries, Error *error) {
    Cpu *cpu = (Cpu *)device;
    size_t pairs = (size_t)(queries.end - queries.first) * cpu->search->targets.count;
    if (!ARRAY_RESERVE(cpu->scores, cpu->score_capacity, pairs)) return FAIL_MEMORY(error);
    cpu->batch = queries;
    if (!parallel_for(cpu->threads, pairs, score_turn, cpu, error)) return false;
    for (uint32_t query = queries.first; query < queries.end; query++)
        summaries[query - queries.first] = summary_of_scores(cpu->search, query, scores_of(cpu, query));
    return true;
}

static bool cpu_list_hits(Device *device, Range queries, HitList *hits, Error *error) {
    const Cpu *cpu = (const Cpu *)device;
    const Search *search = cpu->search;
    for (uint32_t query = queries.first; query < queries.end; query++) {
        const int32_t *scores = scores_of(cpu, query);
        for (uint32_t target = search_first_target(search, query); target < search->targets.count; target++)
            if (scores[target] >= search_floor(search, query, target) &&
                !hit_list_add(hits, query, target, scores[target], error))
                return false;
    }
    return true;
}

static bool cpu_read_scores(Device *device, uint32_t query, int32_t *scores, Error *error) {
    (void)error;
    const Cpu *cpu = (const Cpu *)device;
    uint32_t first = search_first_target(cpu->search, query);
    memcpy(scores + first, scores_of(cpu, query) + first, (cpu->search->targets.count - first) * sizeof *scores);
    return true;
}

static bool align_turn(void *context, size_t index, unsigned thread, Error *error) {
    (void)thread;
    Cpu *cpu = context;
    const Search *search = cpu->search;
    const Hit *hit = &cpu->aligning->hits[index];
    Layout layout = layout_of(sequence_at(&search->queries, hit->query), sequence_at(&search->targets, hit->target));
    Trail trail = {0};
    bool ok = gate_pass(&cpu->gate, error) && reference_align(&search->scoring, &layout, cpu->gate, &trail, error);
    if (ok) {
        Trace trace = trail_trace(&trail);
        pthread_mutex_lock(&cpu->lock);
        ok = hit_list_set_path(cpu->aligning, index, &layout, &trace, error);
        pthread_mutex_unlock(&cpu->lock);
    }
    trail_free(&trail);
    return ok;
}

static bool cpu_align(Device *device, HitList *hits, Error *error) {
    Cpu *cpu = (Cpu *)device;
    cpu->aligning = hits;
    return parallel_for(cpu->threads, hits->count, align_turn, cpu, error);
}

static void cpu_close(Device *device) {
    if (!device) return;
    free(((Cpu *)device)->scores);
    free(device);
}

const Backend cpu_backend = {
    .name = "cpu",
    .count = cpu_count,
    .describe = cpu_describe,
    .open = cpu_open,
    .load = cpu_load,
    .score = cpu_score,
    .list_hits = cpu_list_hits,
    .read_scores = cpu_read_scores,
    .align = cpu_align,
    .close = cpu_close,
};
