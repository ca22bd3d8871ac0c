/* A job at a project: what submit, cancel and retire all start from. */
#ifndef KINDRED_SERVER_POSTING_H
#define KINDRED_SERVER_POSTING_H

#include "app/audit/ledger.h"
#include "app/job/observer.h"
#include "app/server/home.h"
#include "boinc_glue/server/batch.h"

typedef struct {
    Project project;
    Job job;
    JobTag tag;
    WorkBatch batch;
    Ledger ledger; /* as of the last posting_survey */
    int lock;
} Posting;

/* Opens both, takes the project's lock and registers the job; unless `is_new` allows it, the job must have been
 * submitted before. posting_close must follow, also after a failure. The posting may not be moved. */
bool posting_open(Posting *posting, const char *job_folder, const char *project_folder, bool is_new, Error *error);
void posting_close(Posting *posting);

/* Brings the ledger up to the database and stores held results. Afterwards a unit's entry is LEDGER_SENT just if the
 * server is at work on it, whatever crashed or was lost before. */
bool posting_survey(Posting *posting, const Observer *observer, Error *error);

/* Withdraws the job's open tasks, and counts them. Stored results stay. */
bool posting_cancel(Posting *posting, const Observer *observer, uint64_t *count, Error *error);

/* Deletes the job's blocks from the server and has clients delete theirs. It refuses while tasks are open. */
bool posting_retire(Posting *posting, const Observer *observer, uint64_t *bytes, Error *error);

#endif
