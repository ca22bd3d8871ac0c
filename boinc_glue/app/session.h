/* One run of a BOINC application, under a client or without one.
 *
 * Without a client, which shows by the lack of init_data.xml, BOINC's library is never started: standard error stays
 * the user's, no marker files appear, and Ctrl-C takes the place of the client's request to quit.
 * Only session_proceed may be called from another thread than the one that started the session. */
#ifndef KINDRED_GLUE_SESSION_H
#define KINDRED_GLUE_SESSION_H

#include "boinc_glue/app/watch.h"
#include "kernels/base/files.h"

typedef struct {
    const InitData *client; /* NULL when there is none */
    InitData init_data;
    Watch watch;
    bool watching;
    double checkpointed_at;
} Session;

/* Call it before any other thread exists. Also after a failure, end with one of the last three functions. */
bool session_start(Session *session, bool uses_gpu, Error *error);

/* The real path of a logical file name. */
bool session_resolve(const Session *session, const char *name, Path *path, Error *error);

/* These take the session as `context`, to serve as callbacks. */

/* Blocks while the task is suspended; false means save and call session_leave. */
bool session_proceed(void *context);
void session_progress(void *context, double fraction);
/* After true, session_checkpoint_done must follow. */
bool session_checkpoint_due(void *context);
void session_checkpoint_done(void *context, bool saved);

/* Seconds since some fixed moment, not counting suspensions. */
double session_clock(Session *session);

/* Release every device and join every thread before these. */

/* Ends a run that was stopped. The task goes on at its next start. */
_Noreturn void session_leave(Session *session);

/* Asks the client to try again later, after a wait that doubles each time, and shows the volunteer the reason: one
 * line of under 250 characters. Returns if there is no client, or after SESSION_RETRIES tries without a checkpoint. */
enum { SESSION_RETRIES = 10 };
void session_postpone(Session *session, const char *reason);

/* Ends the task for good: 0 for success, else a code from 1 to 127, since BOINC has meanings for the rest. */
_Noreturn void session_finish(Session *session, int code);

#endif
