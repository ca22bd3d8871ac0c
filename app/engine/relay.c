#include "app/engine/relay.h"

#include "kernels/base/clock.h"

#include <time.h>

/* Shared evenly among the devices. Each has its own queue, so the one whose piece is due can always deliver it. */
enum { MAX_QUEUED_BYTES = 64 << 20 };

void relay_init(Relay *relay, const Schedule *schedule) {
    *relay = (Relay){.lock = PTHREAD_MUTEX_INITIALIZER,
                     .arrival = PTHREAD_COND_INITIALIZER,
                     .room = PTHREAD_COND_INITIALIZER,
                     .schedule = *schedule};
}

static Piece *dequeue(PieceQueue *queue) {
    Piece *piece = queue->head;
    queue->head = piece->next;
    queue->bytes -= piece_bytes(piece);
    return piece;
}

void relay_destroy(Relay *relay) {
    for (size_t i = 0; i < relay->schedule.count; i++)
        while (relay->queues[i].head) piece_free(dequeue(&relay->queues[i]));
    pthread_cond_destroy(&relay->room);
    pthread_cond_destroy(&relay->arrival);
    pthread_mutex_destroy(&relay->lock);
}

bool relay_claim(Relay *relay, size_t device, const Appetite *appetite, Range *batch) {
    pthread_mutex_lock(&relay->lock);
    bool claimed = !relay->closed && schedule_next(&relay->schedule, device, appetite, clock_now(), batch);
    pthread_mutex_unlock(&relay->lock);
    return claimed;
}

bool relay_put(Relay *relay, Piece *piece, Error *error) {
    PieceQueue *queue = &relay->queues[piece->device];
    pthread_mutex_lock(&relay->lock);
    *(queue->head ? &queue->tail->next : &queue->head) = piece;
    queue->tail = piece;
    queue->bytes += piece_bytes(piece);
    pthread_cond_signal(&relay->arrival);
    while (!relay->closed && queue->bytes > MAX_QUEUED_BYTES / relay->schedule.count)
        pthread_cond_wait(&relay->room, &relay->lock);
    bool open = !relay->closed;
    pthread_mutex_unlock(&relay->lock);
    return open || FAIL(error, ERROR_STOPPED, "stopped");
}

static Piece *dequeue_query(Relay *relay, uint32_t query) {
    for (size_t i = 0; i < relay->schedule.count; i++) {
        PieceQueue *queue = &relay->queues[i];
        if (!queue->head || queue->head->queries.first != query) continue;
        pthread_cond_broadcast(&relay->room);
        return dequeue(queue);
    }
    return NULL;
}

/* On the calendar's clock, the only one that every platform's waits take. If it is set back, the wait still ends with
 * the next piece or stop. */
static struct timespec deadline_in(double seconds) {
    struct timespec at;
    clock_gettime(CLOCK_REALTIME, &at);
    int64_t nanoseconds = at.tv_nsec + (int64_t)(seconds > 0 ? seconds * 1e9 : 0);
    at.tv_sec += (time_t)(nanoseconds / 1000000000);
    at.tv_nsec = (long)(nanoseconds % 1000000000);
    return at;
}

bool relay_take(Relay *relay, uint32_t query, double seconds, Piece **piece, Error *error) {
    struct timespec deadline = deadline_in(seconds);
    pthread_mutex_lock(&relay->lock);
    for (bool late = false; !(*piece = dequeue_query(relay, query)) && !relay->closed && !late;)
        late = pthread_cond_timedwait(&relay->arrival, &relay->lock, &deadline) != 0;
    bool ok = *piece || !relay->closed;
    if (!ok) *error = relay->failure;
    pthread_mutex_unlock(&relay->lock);
    return ok;
}

void relay_close(Relay *relay, const Error *reason) {
    pthread_mutex_lock(&relay->lock);
    if (!relay->closed) relay->failure = *reason;
    relay->closed = true;
    pthread_cond_signal(&relay->arrival);
    pthread_cond_broadcast(&relay->room);
    pthread_mutex_unlock(&relay->lock);
}
