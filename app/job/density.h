/* How large a job's results will be, from a sample. */
#ifndef KINDRED_JOB_DENSITY_H
#define KINDRED_JOB_DENSITY_H

#include "app/job/store.h"
#include "kernels/backend.h"

/* Aligns pairs drawn by a fixed seed, a hundredth of the job's pairs or 65,536 at most, and gives the bytes that their
 * hits take in a result, for each pair. The answer is the same on every machine. */
bool density_sample(const Job *job, const Store *store, const Unit *model, unsigned threads, Gate gate,
                    double *bytes_a_pair, Error *error);

#endif
