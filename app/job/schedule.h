/* The last step of planning: every pair of places is cut into units. */
#ifndef KINDRED_JOB_SCHEDULE_H
#define KINDRED_JOB_SCHEDULE_H

#include "app/job/reuse.h"
#include "app/job/store.h"

typedef struct {
    Unit model;          /* the scoring, floors and result limit of every new unit */
    uint64_t unit_cells; /* the most; only a unit of one query has more */
    double bytes_a_pair; /* expected in a result (density.h) */
    Reuse *reuse;        /* or NULL */
} Scheduling;

/* Makes the job's units and writes their files into the staged job. */
bool schedule_units(Job *job, const Store *store, const Scheduling *scheduling, unsigned threads,
                    const Observer *observer, Error *error);

/* The expected size of a unit's result. */
double schedule_result_bytes(const Job *job, const JobUnit *unit, double bytes_a_pair);

#endif
