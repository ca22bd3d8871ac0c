/* Where `plan` builds a job: a folder inside the job's own, whose content moves up once it is complete and on the disk.
 * So files can be written there plainly, without a sync and a rename for each, and a failed plan leaves nothing. */
#ifndef KINDRED_JOB_STAGING_H
#define KINDRED_JOB_STAGING_H

#include "app/job/job.h"

/* In a job's folder. Lock 0 is held while a plan moves in; `run` takes the others. */
#define LOCK_FILE_NAME "lock"

/* Starts as {0}. */
typedef struct {
    const char *home; /* the job's folder */
    bool made_home;
    Path folder;
} Staging;

/* `job` has its options and its files' paths. It fails if `home` plainly holds something else. staging_close must
 * follow either way. */
bool staging_open(Staging *staging, const char *home, const Job *job, Error *error);

/* Writes a file of the staged job. */
bool staging_write(const char *path, const void *data, size_t size, Error *error);

/* Moves the finished job, whose manifest is formatted, into its home. If the very same job is there already, its
 * results stay and its other files are renewed; any other job there is an error. Without `durable` nothing waits for
 * the disk. */
bool staging_publish(Staging *staging, const Job *job, bool durable, Error *error);

/* Removes what was not published. */
void staging_close(Staging *staging);

#endif
