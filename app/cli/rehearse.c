/* kindred rehearse */
#include "app/cli/command.h"
#include "app/cli/rehearse_rounds.h"
#include "kernels/base/parallel.h"
#include "kernels/base/quantity.h"
#include "kernels/base/unique_folder.h"

typedef struct {
    const char *worker;
    uint64_t threads;
} RehearseOptions;

typedef struct {
    const char *folder;
    RehearseOptions own;
} Settings;

static const Option OPTIONS[] = {
    {"worker", 0, "PATH", "the worker to run (default: the best one beside this program that has a device)",
     OPTION_TEXT, .offset = offsetof(RehearseOptions, worker)},
    {"threads", 0, "N", "the cores that the client may use (default: all)", OPTION_INTEGER,
     offsetof(RehearseOptions, threads), .least = 1, .most = MOST_THREADS_OPTION},
};

static const OptionGroup OWN_OPTIONS = {OPTIONS, COUNT_OF(OPTIONS), NULL, sizeof(RehearseOptions)};

static const OptionUse USES[] = {
    {&JOB_FOLDER_OPTION, offsetof(Settings, folder)}, {&OWN_OPTIONS, offsetof(Settings, own)}, {0}};

/* Not in the job's folder, which may be on a network file system: the client maps files and locks them. */
static bool make_scratch(Path *scratch, Error *error) {
    return folder_make_unique(folder_for_temporaries(), "kindred-rehearsal", scratch, error);
}

static bool rehearse_in(const char *scratch, const Job *job, const RehearseOptions *options, const Observer *observer,
                        Error *error) {
    RehearsalWorker worker;
    if (!rehearsal_worker_find(options->worker, scratch, &worker, error)) return false;
    observer_note(observer, "rehearsing with %s under a private BOINC client", worker.name);
    unsigned cores = options->threads ? (unsigned)options->threads : parallel_cores();
    RehearsalTotals totals;
    bool ok = rehearsal_run(&(Rehearsal){job, &worker, scratch, cores, observer}, &totals, error);
    if (totals.tasks)
        observer_note(observer, "%s checked and stored, with %s", quantity_of(totals.tasks, "result").text,
                      quantity_of(totals.hits, "hit").text);
    else if (ok)
        observer_note(observer, "nothing to do: every unit has its result");
    return ok;
}

static bool rehearse(const void *parsed, const Observer *observer, Error *error) {
    const Settings *settings = parsed;
    Job job = {0};
    Path scratch;
    bool ok = job_open(&job, settings->folder, error) && make_scratch(&scratch, error);
    if (ok) {
        Error untidy;
        ok = rehearse_in(scratch.text, &job, &settings->own, observer, error);
        if (!folder_remove(scratch.text, &untidy)) observer_note(observer, "%s", untidy.message);
    }
    job_close(&job);
    return ok;
}

const Command REHEARSE_COMMAND = {
    .name = "rehearse",
    .summary = "run a job's units as tasks of a private BOINC client",
    .usage = "--job DIR [OPTION]...",
    .description = "Runs the units that have no sound result as volunteers would: a real BOINC\n"
                   "client (the program 'boinc') starts a worker for each. That client lives in a\n"
                   "temporary folder, has no server and uses no network. Each result passes the\n"
                   "checks of a project's validator before it is stored in the job's folder.\n",
    .example = "kindred plan -q proteins.faa --job trial\n"
               "kindred rehearse --job trial\n"
               "kindred export --job trial -o hits.tsv\n",
    .options = USES,
    .settings_size = sizeof(Settings),
    .stops_at_gate = true,
    .run = rehearse,
};
