#include "app/server/posting.h"

#include "app/server/intake.h"
#include "boinc_glue/server/application.h"
#include "boinc_glue/server/download.h"
#include "kernels/base/quantity.h"

#include <stdlib.h>

static bool check_deployed(const Project *project, Error *error) {
    uint64_t app;
    return application_find(project, SERVER_APP, &app, error) &&
           (app || FAIL(error, ERROR_INPUT, "Kindred is not on the project %s; run `kindred deploy` first",
                        project->folder.text));
}

bool posting_open(Posting *posting, const char *job_folder, const char *project_folder, bool is_new, Error *error) {
    Project *project = &posting->project;
    *posting = (Posting){.batch = {.project = project, .app = SERVER_APP}, .lock = -1};
    if (!project_open(project, project_folder, error) || !job_open(&posting->job, job_folder, error)) return false;
    posting->tag = names_tag(posting->job.name);
    snprintf(posting->batch.name, sizeof posting->batch.name, "%.63s", names_batch(posting->tag).text);
    if (!is_new && !home_knows(project, posting->tag))
        return FAIL(error, ERROR_INPUT, "%s was never submitted to %s", job_folder, project_folder);
    return check_deployed(project, error) && home_lock(project, &posting->lock, error) &&
           home_register(project, &posting->job, error) && ledger_create(job_folder, error);
}

void posting_close(Posting *posting) {
    project_unlock(posting->lock);
    ledger_free(&posting->ledger);
    job_close(&posting->job);
    project_close(&posting->project);
}

typedef struct {
    const Ledger *ledger;
    bool *in_database; /* for each of its entries */
    Bytes news;
} Survey;

static bool survey_workunit(void *context, const Workunit *workunit, Error *error) {
    Survey *survey = context;
    TaskName task;
    if (!names_parse_task(workunit->name, &task, error)) return false;
    LedgerEntry entry = {task.unit, task.attempt, LEDGER_SENT, 0};
    if (workunit->error_mask && !workunit->has_result)
        entry = (LedgerEntry){task.unit, task.attempt, LEDGER_FAILED, workunit->error_mask};
    else if (workunit->assimilated)
        entry.event = LEDGER_STORED;
    const LedgerEntry *known = ledger_find(survey->ledger, task.unit);
    if (known && known->attempt == task.attempt) survey->in_database[known - survey->ledger->entries] = true;
    if (!known || ledger_entry_is_later(&entry, known)) ledger_put(&survey->news, &entry);
    return true;
}

static void note_lost(Survey *survey) {
    for (size_t i = 0; i < survey->ledger->count; i++) {
        const LedgerEntry *entry = &survey->ledger->entries[i];
        if (entry->event == LEDGER_SENT && !survey->in_database[i])
            ledger_put(&survey->news, &(LedgerEntry){entry->unit, entry->attempt, LEDGER_FAILED, 0});
    }
}

bool posting_survey(Posting *posting, const Observer *observer, Error *error) {
    const char *folder = posting->job.folder.text;
    uint64_t held = 0;
    if (!ledger_read(&posting->ledger, folder, error)) return false;
    Survey survey = {.ledger = &posting->ledger, .in_database = calloc(posting->ledger.count + 1, sizeof(bool))};
    bool ok =
        (survey.in_database || FAIL_MEMORY(error)) && batch_visit(&posting->batch, survey_workunit, &survey, error);
    if (ok) note_lost(&survey);
    /* Last, so that each task that the ledger calls stored has by then had its result put in the job's folder. */
    ok = ok && ledger_append(folder, &survey.news, error) && ledger_read(&posting->ledger, folder, error) &&
         intake_collect_held(&posting->project, posting->tag, observer, &held, error);
    if (ok && held) observer_note(observer, "collected %s", quantity_of(held, "held result").text);
    free(survey.in_database);
    bytes_free(&survey.news);
    return ok;
}

bool posting_cancel(Posting *posting, const Observer *observer, uint64_t *count, Error *error) {
    return batch_cancel(&posting->batch, count, error) && posting_survey(posting, observer, error);
}

bool posting_retire(Posting *posting, const Observer *observer, uint64_t *bytes, Error *error) {
    const Project *project = &posting->project;
    Path verdicts;
    *bytes = 0;
    if (!posting_survey(posting, observer, error)) return false;
    uint64_t open = ledger_count_open(&posting->ledger);
    if (open)
        return FAIL(error, ERROR_INPUT, "the server is still at work on %s; wait, or run `kindred cancel` first",
                    quantity_of(open, "unit").text);
    return download_recall(project, names_block_prefix(posting->tag).text, true, error) &&
           download_remove(project, names_block_prefix(posting->tag).text, bytes, error) &&
           home_verdicts(project, posting->tag, &verdicts, error) && folder_remove(verdicts.text, error) &&
           batch_set_state(&posting->batch, BATCH_RETIRED, error);
}
