/* A gate with a clock that stands still while any thread waits at it, so that a pause does not count as work. */
#ifndef KINDRED_ENGINE_STOPWATCH_H
#define KINDRED_ENGINE_STOPWATCH_H

#include "kernels/backend.h"

#include <pthread.h>

typedef struct {
    Gate gate;
    pthread_mutex_t lock;
    double paused_seconds, paused_until;
} Stopwatch;

void stopwatch_init(Stopwatch *watch, Gate gate);
void stopwatch_destroy(Stopwatch *watch);

/* Asks the gate. Any thread may. */
bool stopwatch_proceed(Stopwatch *watch);

/* Seconds since some fixed moment, without the pauses that have ended. */
double stopwatch_now(Stopwatch *watch);

#endif
