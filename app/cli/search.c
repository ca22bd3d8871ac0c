/* kindred search: plan, run and export, through a job in a temporary folder. */
#include "app/cli/command.h"
#include "app/cli/device_options.h"
#include "app/cli/export_options.h"
#include "app/cli/input_options.h"
#include "kernels/base/background.h"
#include "kernels/base/unique_folder.h"

#include <stdatomic.h>

typedef struct {
    InputOptions input;
    ExportOptions output;
    DeviceRequest devices;
} Settings;

/* A GPU takes about as long to open as a large input takes to plan, so the two happen at once. */
typedef struct {
    const DeviceRequest *request;
    Gate gate;
    Background work;
    atomic_bool failed;
    Engine *engine;
    Error passed_over;
} Opening;

static bool open_devices(void *context, Error *error) {
    Opening *opening = context;
    bool ok = devices_open(opening->request, opening->gate, &opening->engine, &opening->passed_over, error);
    atomic_store(&opening->failed, !ok);
    return ok;
}

/* The gate of planning: there is no use in going on without a device. */
static bool planning_may_go_on(void *context) {
    Opening *opening = context;
    Error unused;
    return !atomic_load(&opening->failed) && gate_pass(&opening->gate, &unused);
}

static bool plan_and_open(const PlanRequest *request, Opening *opening, const Observer *observer, Job *job,
                          Error *error) {
    Observer planning = *observer;
    planning.gate = (Gate){planning_may_go_on, opening};
    PlanReport report;
    background_start(&opening->work, open_devices, opening);
    bool planned = plan_job(request, &planning, job, &report, error);
    if (!background_wait(&opening->work, error) || !planned) return false;
    input_describe(job, &report.masked, observer);
    devices_describe(opening->engine, &opening->passed_over, observer);
    return true;
}

static bool close_devices(void *context, Error *error) {
    (void)error;
    engine_close(context);
    return true;
}

static bool search_in(const PlanRequest *request, const DeviceRequest *devices, const ExportOptions *output,
                      const Observer *observer, Error *error) {
    Opening opening = {.request = devices, .gate = observer->gate};
    Job job = {0};
    RunReport report;
    bool ok = plan_and_open(request, &opening, observer, &job, error) &&
              run_job(&job, opening.engine, (Shard){0, 1}, false, observer, &report, error);
    if (ok) run_describe(&report, observer);
    job_close(&job);
    background_start(&opening.work, close_devices, opening.engine);
    ok = ok && export_and_tell(request->folder, output, observer, error);
    background_abandon(&opening.work);
    return ok;
}

static bool search(const void *context, const Observer *observer, Error *error) {
    const Settings *settings = context;
    ExportOptions output = settings->output;
    output.threads = settings->devices.threads;
    PlanRequest request;
    Path folder;
    const char *parent = output.temporary_folder ? output.temporary_folder : folder_for_temporaries();
    if (!input_options_to_request(&settings->input, &request, error) || !devices_check(&settings->devices, error) ||
        !export_check(&output,
                      &(ExportInputs){request.queries, request.targets, request.query_count, request.target_count},
                      error))
        return false;
    if (!folder_make_unique(parent, "kindred", &folder, error))
        return FAIL_IN(error, "no place for temporary files (--temp-dir names one)");
    request.folder = folder.text;
    request.threads = settings->devices.threads;
    request.result_limit = MIN(output.memory / EXPORT_RESULT_SHARE, UNIT_RESULT_LIMIT);
    request.fleeting = true;
    request.whole_database = !output.by_file;

    bool ok = search_in(&request, &settings->devices, &output, observer, error);
    Error leftover;
    if (!folder_remove(folder.text, &leftover)) observer_note(observer, "warning: %s", leftover.message);
    return ok;
}

static const OptionUse OPTIONS[] = {{&INPUT_OPTIONS, offsetof(Settings, input)},
                                    {&EXPORT_OPTIONS, offsetof(Settings, output)},
                                    {&DEVICE_OPTIONS, offsetof(Settings, devices)},
                                    {0}};

const Command SEARCH_COMMAND = {
    .name = "search",
    .summary = "find related proteins, from FASTA to hits in one step",
    .usage = "-q FILE [-d FILE] [-o FILE] [OPTION]...",
    .description = "Aligns every query with every database protein on this machine, and writes the\n"
                   "hits in BLAST's tabular form. Without -d the search is all-vs-all, with both\n"
                   "directions of each pair. For work that takes hours, 'plan', 'run' and 'export'\n"
                   "give the same bytes and can be stopped and resumed.\n",
    .example = "kindred search -q queries.faa -d database.faa.gz -o hits.tsv\n",
    .options = OPTIONS,
    .settings_size = sizeof(Settings),
    .stops_at_gate = true,
    .run = search,
};
