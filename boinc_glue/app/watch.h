/* A thread that turns the client's wishes, and Ctrl-C, into a gate for the working threads.
 *
 * Left to itself, BOINC's library suspends a program by sleeping in a signal handler, which stops one thread of many,
 * and quits by calling exit while kernels run. So it is told only to set flags, and work obeys them at safe points.
 * Where work cannot reach one in time, as inside a driver's compiler, the watch ends the process. */
#ifndef KINDRED_GLUE_WATCH_H
#define KINDRED_GLUE_WATCH_H

#include "boinc_glue/app/bridge.h"
#include "boinc_glue/app/system.h"
#include "kernels/base/error.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum { ORDER_WORK, ORDER_PAUSE, ORDER_STOP } Order;

typedef struct {
    bool has_client;
    Parent client;
    pthread_t thread;
    pthread_mutex_t lock; /* guards all below; `order` may be read without it */
    pthread_cond_t changed;
    _Atomic Order order;
    double ordered_at;
    double paused_for; /* in seconds, all finished pauses together */
    unsigned waiting;  /* threads that are held at the gate */
    bool has_work;     /* leaving now would lose something */
    bool closing;
    const char *why_stop;
    int signal_number; /* if a signal is why */
} Watch;

/* Call signals_block first. `client` is NULL when there is none. */
bool watch_start(Watch *watch, const InitData *client, Error *error);

/* Blocks while the task is suspended; false means stop. Any thread may call it, as often as it likes. */
bool watch_proceed(Watch *watch);

/* Until this is called, a suspension that no thread obeys in time ends the process, for the client to start again. */
void watch_note_work(Watch *watch);

/* Like clock_now, but it stands still while the task is suspended. */
double watch_clock(Watch *watch);

/* Ends the thread. No other may be at the gate. */
void watch_close(Watch *watch);

/* Says why, and ends the process in the way that has the client start it again later. */
_Noreturn void watch_leave(const Watch *watch);

#endif
