/* Finding an old job's places among the sequences of a new one, by the content of their files. */
#ifndef KINDRED_JOB_OLD_PLACES_H
#define KINDRED_JOB_OLD_PLACES_H

#include "app/job/job.h"
#include "app/job/observer.h"

/* `ranges` has room for all of the old places, and gets the new sequences of those that are found, in ascending order.
 * The new job's files are read. It fails if the jobs have no file in common. */
bool old_places_find(const Job *old, const Job *job, const Observer *observer, Range *ranges, size_t *count,
                     Error *error);

#endif
