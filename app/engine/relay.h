/* All that the threads of a run share: devices claim batches and put pieces, and the caller takes the pieces in the
 * order of their queries. Every wait sleeps. */
#ifndef KINDRED_ENGINE_RELAY_H
#define KINDRED_ENGINE_RELAY_H

#include "app/engine/piece.h"
#include "app/engine/schedule.h"

#include <pthread.h>

typedef struct {
    Piece *head, *tail;
    size_t bytes;
} PieceQueue;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t arrival, room;
    Schedule schedule;
    PieceQueue queues[ENGINE_MAX_DEVICES];
    bool closed;
    Error failure; /* the first */
} Relay;

/* Takes a schedule that all devices have joined. */
void relay_init(Relay *relay, const Schedule *schedule);

/* Frees the pieces that nobody took. */
void relay_destroy(Relay *relay);

/* False when the device has no more to do. */
bool relay_claim(Relay *relay, size_t device, const Appetite *appetite, Range *batch);

/* Takes over the piece, then waits while too much of this device's work is queued, which bounds the memory of a run.
 * Once the relay is closed it fails with ERROR_STOPPED. */
bool relay_put(Relay *relay, Piece *piece, Error *error);

/* Gives the piece that starts at `query`, or NULL if it does not come within `seconds`. Once the relay is closed, a
 * piece that is not there is a failure. */
bool relay_take(Relay *relay, uint32_t query, double seconds, Piece **piece, Error *error);

/* Ends all claims and waits. The first reason is the one that relay_take reports. */
void relay_close(Relay *relay, const Error *reason);

#endif
