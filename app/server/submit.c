#include "app/server/submit.h"

#include "app/job/chain.h"
#include "app/server/terms.h"
#include "boinc_glue/server/download.h"
#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

/* Tasks are made a round at a time, in the job's order, in which neighbours share a block. Within a round they are
 * grouped by size, so a larger round means fewer calls of the server's tools and a looser order. */
enum { ROUND_TASKS = 4000, ROUND_BLOCK_BYTES = 1 << 30, UNIT_FILE_LIMIT = 1 << 20 };

typedef struct {
    TaskName name;
    const JobUnit *planned;
    int size_class;
} Task;

typedef struct {
    Posting *posting;
    const SubmitOptions *options;
    Delivery delivery;
    Hash *staged; /* the blocks that the server had at the start, sorted */
    size_t staged_count, staged_capacity;
    bool out_of_memory;
    bool *place_staged;
    Task *tasks; /* of this round */
    size_t task_count;
    uint64_t block_bytes; /* staged in this round */
    Bytes file, lines, news;
} Submission;

static int compare_hashes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Hash));
}

static void note_staged(void *context, const char *name) {
    Submission *submission = context;
    const char *digits = strrchr(name, '_') + 1;
    if (!ARRAY_RESERVE(submission->staged, submission->staged_capacity, submission->staged_count + 1))
        submission->out_of_memory = true;
    else if (strlen(digits) == HASH_DIGITS && hash_parse(digits, &submission->staged[submission->staged_count]))
        submission->staged_count++;
}

/* Delivering a block again would rewrite its compressed copy under a volunteer's download. */
static bool find_staged_blocks(Submission *submission, Error *error) {
    const Posting *posting = submission->posting;
    if (!download_visit_compressed(&posting->project, names_block_prefix(posting->tag).text, note_staged, submission,
                                   error))
        return false;
    if (submission->out_of_memory) return FAIL_MEMORY(error);
    if (!submission->staged_count) return true;
    qsort(submission->staged, submission->staged_count, sizeof(Hash), compare_hashes);
    for (uint32_t place = 0; place < posting->job.place_count; place++)
        submission->place_staged[place] = bsearch(&posting->job.places[place].block, submission->staged,
                                                  submission->staged_count, sizeof(Hash), compare_hashes) != NULL;
    return true;
}

static bool add_block(Submission *submission, uint32_t place, Error *error) {
    const Job *job = &submission->posting->job;
    Hash name = job->places[place].block;
    Block block = {0};
    if (submission->place_staged[place]) return true;
    bool ok = job_read_block(job->folder.text, name, &block, error) &&
              delivery_add(&submission->delivery, names_block(submission->posting->tag, name).text, &block.file, error);
    block_free(&block);
    submission->block_bytes += job->places[place].block_bytes;
    for (uint32_t other = 0; other < job->place_count; other++)
        submission->place_staged[other] |= hash_equal(job->places[other].block, name);
    return ok;
}

static bool stage_units(Submission *submission, Error *error) {
    const char *folder = submission->posting->job.folder.text;
    for (const Task *task = submission->tasks; task < submission->tasks + submission->task_count; task++) {
        Path path;
        Unit unit;
        Bytes *file = &submission->file;
        if (!job_path(folder, JOB_UNITS, task->name.unit, &path, error) ||
            !file_read(path.text, UNIT_FILE_LIMIT, file, error))
            return false;
        if (!unit_parse(&unit, file->data, file->size, error)) return FAIL_IN(error, "%s", path.text);
        if (!hash_equal(unit.name, task->name.unit))
            return FAIL(error, ERROR_DAMAGED, "%s is not the unit of that name", path.text);
        if (!delivery_add(&submission->delivery, names_task(&task->name).text, file, error)) return false;
    }
    return delivery_commit(&submission->delivery, false, error);
}

/* The largest first, as they take longest; then the job's order. */
static int compare_tasks(const void *a, const void *b) {
    const Task *x = a, *y = b;
    if (x->size_class != y->size_class) return y->size_class - x->size_class;
    return (x->planned > y->planned) - (x->planned < y->planned);
}

static bool create_tasks(Submission *submission, Error *error) {
    const Posting *posting = submission->posting;
    const JobPlace *places = posting->job.places;
    const Task *end = submission->tasks + submission->task_count;
    qsort(submission->tasks, submission->task_count, sizeof(Task), compare_tasks);
    for (const Task *task = submission->tasks; task < end; task++) {
        ServerName name = names_task(&task->name);
        bytes_printf(&submission->lines, "--wu_name %s %s %s %s\n", name.text, name.text,
                     names_block(posting->tag, places[task->planned->query_place].block).text,
                     names_block(posting->tag, places[task->planned->target_place].block).text);
        ledger_put(&submission->news, &(LedgerEntry){task->name.unit, task->name.attempt, LEDGER_SENT, 0});
        if (task + 1 < end && task[1].size_class == task->size_class) continue;
        WorkTerms terms =
            terms_of_class(task->size_class, submission->options->deadline_days, (int)submission->options->priority);
        if (!batch_add_work(&posting->batch, &terms, &submission->lines, error)) return false;
        submission->lines.size = 0;
    }
    return true;
}

static bool finish_round(Submission *submission, Error *error) {
    const Posting *posting = submission->posting;
    uint64_t mark, created;
    if (!submission->task_count) return true;
    if (!download_recall(&posting->project, names_block_prefix(posting->tag).text, false, error) ||
        !delivery_commit(&submission->delivery, true, error) || !stage_units(submission, error) ||
        !batch_mark(&posting->batch, &mark, error) || !create_tasks(submission, error) ||
        !batch_count(&posting->batch, mark, &created, error))
        return false;
    if (created != submission->task_count)
        return FAIL(error, ERROR_SYSTEM,
                    "bin/create_work made %llu of %zu tasks without saying why; `kindred deploy` repairs the templates",
                    (unsigned long long)created, submission->task_count);
    bool ok = ledger_append(posting->job.folder.text, &submission->news, error);
    submission->task_count = submission->block_bytes = submission->news.size = 0;
    return ok;
}

static bool count_remainder_cells(const Job *job, const Link *link, uint64_t *cells, Error *error) {
    Block query = {0}, target = {0};
    Unit unit;
    Search search;
    bool ok = chain_unit(job, link, &unit, error) &&
              job_read_block(job->folder.text, unit.query_block, &query, error) &&
              job_read_block(job->folder.text, unit.target_block, &target, error) &&
              unit_search(&unit, &query, &target, &search, error);
    if (ok) *cells = search_cells(&search, link->queries);
    block_free(&query);
    block_free(&target);
    return ok;
}

static bool add_task(Submission *submission, const Link *link, uint32_t attempt, SubmitTotals *totals, Error *error) {
    const Posting *posting = submission->posting;
    const JobUnit *planned = link->planned;
    uint64_t cells = planned->cells;
    bool remainder = !hash_equal(link->name, planned->name);
    if (remainder &&
        !(chain_write_unit(&posting->job, link, error) && count_remainder_cells(&posting->job, link, &cells, error)))
        return false;
    if (!add_block(submission, planned->query_place, error) || !add_block(submission, planned->target_place, error))
        return false;
    submission->tasks[submission->task_count++] =
        (Task){{posting->tag, link->name, attempt}, planned, terms_size_class(cells)};
    totals->sent++;
    totals->sent_again += attempt > 1;
    totals->remainders += remainder;
    return true;
}

static uint64_t room_under_limit(const Ledger *ledger, uint64_t limit) {
    uint64_t open = ledger_count_open(ledger);
    return limit ? limit - MIN(limit, open) : UINT64_MAX;
}

static bool send_units(Submission *submission, const Observer *observer, SubmitTotals *totals, Error *error) {
    const Job *job = &submission->posting->job;
    const Ledger *ledger = &submission->posting->ledger;
    uint64_t room = room_under_limit(ledger, submission->options->limit);
    for (size_t i = 0; i < job->unit_count; i++) {
        Link link;
        if (job->units[i].repeat) continue;
        if (!chain_last(job, &job->units[i], &link, error)) return false;
        const LedgerEntry *entry = ledger_find(ledger, link.name);
        if (link.state == LINK_DONE)
            totals->done++;
        else if (entry && entry->event == LEDGER_SENT)
            totals->running++;
        else if (totals->sent == room)
            totals->waiting++;
        else if (!add_task(submission, &link, entry ? entry->attempt + 1 : 1, totals, error))
            return false;
        if (submission->task_count < ROUND_TASKS && submission->block_bytes < ROUND_BLOCK_BYTES) continue;
        if (!finish_round(submission, error)) return false;
        observer_progress(observer, (Stage){"submitting", "units", (double)i + 1, (double)job->unit_count, 0});
    }
    return finish_round(submission, error);
}

bool submit_job(Posting *posting, const SubmitOptions *options, const Observer *observer, SubmitTotals *totals,
                Error *error) {
    Submission submission = {.posting = posting,
                             .options = options,
                             .place_staged = calloc(posting->job.place_count, sizeof(bool)),
                             .tasks = calloc(ROUND_TASKS, sizeof(Task))};
    *totals = (SubmitTotals){0};
    home_warn_of_user(&posting->project, observer);
    bool ok = ((submission.place_staged && submission.tasks) || FAIL_MEMORY(error)) &&
              batch_create(&posting->batch, options->owner, error) && posting_survey(posting, observer, error) &&
              delivery_open(&submission.delivery, &posting->project, SERVER_APP "_staging", error) &&
              find_staged_blocks(&submission, error) && send_units(&submission, observer, totals, error) &&
              (!(totals->sent + totals->running) || batch_set_state(&posting->batch, BATCH_IN_PROGRESS, error));
    free(submission.staged);
    free(submission.place_staged);
    free(submission.tasks);
    bytes_free(&submission.file);
    bytes_free(&submission.lines);
    bytes_free(&submission.news);
    return ok;
}
