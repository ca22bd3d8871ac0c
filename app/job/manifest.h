/* The manifest's format. A folder is a job once it has this file, so `plan` puts it there last. */
#ifndef KINDRED_JOB_MANIFEST_H
#define KINDRED_JOB_MANIFEST_H

#include "app/job/job.h"

#define MANIFEST_NAME "manifest"

enum { JOB_MAX_UNITS = 10000000 };

/* Makes job->manifest from the rest of the job, and sets the job's name. */
bool manifest_format(Job *job, Error *error);

/* The reverse. It checks every count and range, so that users of a job can index by them. */
bool manifest_parse(Job *job, Error *error);

/* Sets the sequences and residues of a side from its files. */
void manifest_total_side(const Job *job, JobSide *side);

#endif
