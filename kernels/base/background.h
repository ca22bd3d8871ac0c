/* One piece of work on a thread of its own, while the caller does another. */
#ifndef KINDRED_BASE_BACKGROUND_H
#define KINDRED_BASE_BACKGROUND_H

#include "kernels/base/error.h"

#include <pthread.h>

typedef bool (*BackgroundWork)(void *context, Error *error);

/* Starts as {0}, and must not move between start and wait. */
typedef struct {
    BackgroundWork work;
    void *context;
    pthread_t thread;
    bool running, failed;
    Error error;
} Background;

/* If no thread can be had, the work is done before the call returns. */
void background_start(Background *background, BackgroundWork work, void *context);

/* Gives the work's outcome, once; with no work started it is true. */
bool background_wait(Background *background, Error *error);

/* Waits, where the caller has failed already or has no use for the outcome. */
void background_abandon(Background *background);

#endif
