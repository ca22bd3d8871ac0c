/* A job's missing units as tasks of a private BOINC client. A client's tasks are fixed when it starts, so a large job,
 * or one whose results are cut, takes several rounds, each with a new client. */
#ifndef KINDRED_CLI_REHEARSE_ROUNDS_H
#define KINDRED_CLI_REHEARSE_ROUNDS_H

#include "app/cli/rehearse_worker.h"
#include "app/job/job.h"
#include "app/job/observer.h"

typedef struct {
    const Job *job;
    const RehearsalWorker *worker;
    const char *scratch; /* a folder for the clients */
    unsigned cores;
    const Observer *observer;
} Rehearsal;

typedef struct {
    uint64_t tasks, hits;
} RehearsalTotals;

/* Stores each result once it has passed the checks of a project's validator. The first task that fails ends the
 * rehearsal, after its standard error has gone to the observer. */
bool rehearsal_run(const Rehearsal *rehearsal, RehearsalTotals *totals, Error *error);

#endif
