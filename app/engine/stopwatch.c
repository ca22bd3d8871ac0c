#include "app/engine/stopwatch.h"

#include "kernels/base/array.h"
#include "kernels/base/clock.h"

/* A gate that answers sooner did not pause, and its callers need not meet at the lock. */
static const double SHORTEST_PAUSE = 0.02;

void stopwatch_init(Stopwatch *watch, Gate gate) {
    *watch = (Stopwatch){.gate = gate, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void stopwatch_destroy(Stopwatch *watch) {
    pthread_mutex_destroy(&watch->lock);
}

bool stopwatch_proceed(Stopwatch *watch) {
    if (!watch->gate.proceed) return true;
    double from = clock_now();
    bool proceed = watch->gate.proceed(watch->gate.context);
    double until = clock_now();
    if (until - from < SHORTEST_PAUSE) return proceed;
    pthread_mutex_lock(&watch->lock);
    if (until > watch->paused_until) {
        watch->paused_seconds += until - MAX(from, watch->paused_until);
        watch->paused_until = until;
    }
    pthread_mutex_unlock(&watch->lock);
    return proceed;
}

double stopwatch_now(Stopwatch *watch) {
    pthread_mutex_lock(&watch->lock);
    double now = clock_now() - watch->paused_seconds;
    pthread_mutex_unlock(&watch->lock);
    return now;
}
