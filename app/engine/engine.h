/* The unit engine: the one code path from a search to its records, under the workers, the commands and the library. */
#ifndef KINDRED_ENGINE_ENGINE_H
#define KINDRED_ENGINE_ENGINE_H

#include "kernels/backend.h"

enum { ENGINE_MAX_DEVICES = 32 };

typedef struct {
    const Backend *backend;
    DeviceOptions options; /* the engine sets the gate */
} DeviceChoice;

typedef struct Engine Engine;

/* Opens the devices and puts each through a known-answer test. Several devices share work by their speed. */
bool engine_open(const DeviceChoice *choices, size_t count, Gate gate, Engine **engine, Error *error);

/* Joins every thread and releases every device. NULL is allowed. */
void engine_close(Engine *engine);

size_t engine_device_count(const Engine *engine);
const Device *engine_device(const Engine *engine, size_t index);

/* Takes the finished queries, in order, on the thread that called engine_run. */
typedef struct {
    /* The query's hits are list->hits[first] and the `count` - 1 after it. Setting *enough ends the run, as a success.
     */
    bool (*take)(void *context, uint32_t query, uint64_t digest, const HitList *list, size_t first, size_t count,
                 bool *enough, Error *error);
    /* Called about ten times a second, also while no query finishes. May be NULL. */
    bool (*tick)(void *context, Error *error);
    void *context;
} Sink;

/* Scores and aligns the queries in bounded memory. Every path is checked against its score, and a random sample of a
 * GPU's work is recomputed on the CPU; a mismatch is retried once and is then ERROR_MISCALCULATION. No thread works
 * on after the return. */
bool engine_run(Engine *engine, const Search *search, Range queries, const Sink *sink, Error *error);

#endif
