#include "app/job/plan.h"

#include "app/job/density.h"
#include "app/job/ingest.h"
#include "app/job/manifest.h"
#include "app/job/places.h"
#include "app/job/schedule.h"
#include "app/job/staging.h"
#include "kernels/base/array.h"
#include "kernels/base/parallel.h"

#include <stdlib.h>

/* More threads than this would only wait for the one that reads, each with its scratch memory. */
enum { MOST_THREADS = 32 };

typedef struct {
    const PlanRequest *request;
    const Observer *observer;
    unsigned threads;
    Job *job;
    Draft draft;
    Store *store;
    Scheduling scheduling;
} Planner;

static bool describe_job(const PlanRequest *request, Job *job, Error *error) {
    const Scoring *scoring = &request->scheme.scoring;
    job->options = (JobOptions){.gap_open = scoring->gap_open,
                                .gap_extend = scoring->gap_extend,
                                .cutoff = request->cutoff,
                                .masking = request->masking};
    snprintf(job->options.matrix, sizeof job->options.matrix, "%s", request->scheme.matrix);

    uint32_t queries = (uint32_t)request->query_count;
    job->all_vs_all = !request->target_count;
    job->file_count = queries + (uint32_t)request->target_count;
    job->queries.files = (Range){0, queries};
    job->targets.files = (Range){job->all_vs_all ? 0 : queries, job->file_count};
    job->files = calloc(job->file_count, sizeof *job->files);
    if (!job->files) return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < job->file_count; i++)
        job->files[i].path = i < queries ? request->queries[i] : request->targets[i - queries];
    return true;
}

/* The smallest database for which an export may ask E-values. A job inherits its old job's provision for growth. */
static uint64_t floor_residues(const Planner *planner) {
    const Job *job = planner->job;
    const Reuse *reuse = planner->scheduling.reuse;
    uint64_t least = job->targets.residues;
    for (uint32_t i = job->targets.files.first; i < job->targets.files.end && !planner->request->whole_database; i++)
        least = MIN(least, job->files[i].residues);
    if (planner->request->min_database) least = MIN(least, planner->request->min_database);
    return reuse ? MIN(least, reuse_old_job(reuse)->options.floor_residues) : least;
}

static bool make_store(Planner *planner, MaskTally *masked, Error *error) {
    Job *job = planner->job;
    if (!staging_open(&planner->draft, planner->request->folder, job, error)) return false;
    job->folder = planner->draft.folder;
    return ingest_files(job, planner->request->fasta, planner->threads, planner->observer, masked, error) &&
           store_open(job, &planner->store, error);
}

static bool make_blocks(Planner *planner, Error *error) {
    const PlanRequest *request = planner->request;
    Reuse *reuse = planner->scheduling.reuse;
    Cutting cutting = {.block_size =
                           (uint32_t)MIN(request->block_size ? request->block_size : PLAN_BLOCK_SIZE, MAX_SET_RESIDUES),
                       .files_apart = !request->fleeting};
    if (reuse &&
        !reuse_find_places(reuse, planner->job, planner->observer, &cutting.fixed, &cutting.fixed_count, error))
        return false;
    return places_cut(planner->job, planner->store, &cutting, error) &&
           places_write_blocks(planner->job, planner->store, planner->threads, planner->observer, error);
}

static bool make_units(Planner *planner, Error *error) {
    const PlanRequest *request = planner->request;
    Job *job = planner->job;
    Scheduling *scheduling = &planner->scheduling;
    job->options.floor_residues = floor_residues(planner);
    scheduling->unit_cells = request->unit_cells ? request->unit_cells : PLAN_UNIT_CELLS;
    scheduling->model.result_limit = request->result_limit ? request->result_limit : UNIT_RESULT_LIMIT;
    scheduling->model.scoring = request->scheme.scoring;
    floors_compute(&request->scheme, request->cutoff, job->options.floor_residues, &scheduling->model.floors);
    return (request->fleeting || density_sample(job, planner->store, &scheduling->model, planner->threads,
                                                planner->observer->gate, &scheduling->bytes_a_pair, error)) &&
           schedule_units(job, planner->store, scheduling, planner->threads, planner->observer, error);
}

static bool publish(Planner *planner, Error *error) {
    store_close(planner->store); /* Windows cannot move an open file */
    planner->store = NULL;
    return manifest_format(planner->job, error) && gate_pass(&planner->observer->gate, error) &&
           staging_publish(&planner->draft, planner->job, !planner->request->fleeting, error) &&
           path_format(&planner->job->folder, error, "%s", planner->request->folder);
}

static void complete_report(const Planner *planner, PlanReport *report) {
    const Job *job = planner->job;
    for (const JobUnit *unit = job->units; unit < job->units + job->unit_count; unit++)
        if (!unit->repeat) report->result_bytes += schedule_result_bytes(job, unit, planner->scheduling.bytes_a_pair);
    if (!planner->scheduling.reuse) return;
    report->kept = reuse_kept(planner->scheduling.reuse);
    reuse_report(planner->scheduling.reuse, job, planner->observer);
}

bool plan_job(const PlanRequest *request, const Observer *observer, Job *job, PlanReport *report, Error *error) {
    *job = (Job){0};
    *report = (PlanReport){0};
    unsigned threads = request->threads ? request->threads : parallel_cores();
    Planner planner = {.request = request, .observer = observer, .threads = MIN(threads, MOST_THREADS), .job = job};
    bool ok = describe_job(request, job, error) &&
              (!request->reuse || reuse_open(request->reuse, &planner.scheduling.reuse, error)) &&
              make_store(&planner, &report->masked, error) && make_blocks(&planner, error) &&
              make_units(&planner, error) && publish(&planner, error);
    if (ok) complete_report(&planner, report);
    store_close(planner.store);
    reuse_close(planner.scheduling.reuse);
    draft_close(&planner.draft);
    if (!ok) job_close(job);
    return ok;
}
