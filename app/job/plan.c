#include "app/job/plan.h"

#include "app/hits/preset.h"
#include "app/job/check.h"
#include "app/job/copies.h"
#include "app/job/ingest.h"
#include "app/job/job.h"
#include "app/job/partition.h"
#include "app/job/repair.h"
#include "app/job/staging.h"
#include "app/job/units.h"
#include "kernels/base/array.h"
#include "kernels/base/threads.h"

#include <stdlib.h>

typedef struct {
    const PlanRequest *request;
    const Observer *observer;
    unsigned threads;
    Job *job;
    Inputs inputs;
    const Database *attached; /* that the job reads in place, or NULL */
    Path attached_folder;
    Job resident;   /* the job that the folder holds already, if it has this request */
    bool repairing; /* the plan follows the resident's manifest */
    Draft draft;
    Store *store;
    UnitRules rules;
    Cutting cutting;
    StoredSequence drawn;
} Planner;

/* A temporary job reads a database in place, if that is all of its targets and its blocks are as the request would make
 * them. Any other job copies the proteins, and so stands on its own. */
static const Database *database_to_attach(const Planner *planner) {
    const PlanRequest *request = planner->request;
    const Inputs *inputs = &planner->inputs;
    const Database *database = inputs->files[inputs->count - 1].database;
    bool fits = request->temporary && request->target_count == 1 && database && !request->block_size &&
                database->content.options.masking == request->masking &&
                !(request->keep_duplicates && database->content.has_copies);
    return fits ? database : NULL;
}

static bool take_as_dna(Inputs *inputs, Error *error) {
    if (inputs->query_count == inputs->count)
        return FAIL(error, ERROR_USAGE, "--translate searches DNA against proteins; name those with -d");
    return inputs_take_as_dna(inputs, "--translate", error);
}

/* Where a database is to be attached, the job is at first its queries alone. */
static bool describe_job(Planner *planner, Error *error) {
    const PlanRequest *request = planner->request;
    Inputs *inputs = &planner->inputs;
    bool translate = request->translation.genetic_code;
    planner->job->options =
        (JobOptions){request->scheme, request->cutoff, request->masking,
                     translate ? MAX_HSPS : MAX(request->max_hsps, 1), .translation = request->translation};
    if (!inputs_open(inputs, request->queries, request->query_count, request->targets, request->target_count, error) ||
        (translate && !take_as_dna(inputs, error)) ||
        !inputs_check_databases(inputs, request->remask_database ? NULL : &request->masking, request->fasta.dots,
                                error))
        return false;
    planner->attached = database_to_attach(planner);
    if (planner->attached) inputs->count = inputs->query_count;
    return inputs_list_in_job(inputs, planner->job, error);
}

static bool is_damaged(const Planner *planner) {
    Observer quiet = *planner->observer;
    quiet.note = NULL;
    Error damage;
    return !job_has_store(&planner->resident) ||
           !job_check_files(&planner->resident, planner->threads, &quiet, &damage);
}

/* A job that is planned again keeps its version. It is repaired if it is damaged, or if its old job has gone. */
static bool choose_course(Planner *planner, Error *error) {
    const PlanRequest *request = planner->request;
    bool again = staging_find_resident(request->folder, planner->job, &planner->resident);
    planner->job->version = again ? planner->resident.version : JOB_VERSION;
    planner->repairing = again && is_damaged(planner);
    if (planner->repairing || !request->reuse || reuse_open(request->reuse, &planner->rules.reuse, error)) return true;
    planner->repairing = again;
    return again;
}

/* The smallest database for which an export may ask E-values. A job inherits its old job's provision for growth. */
static uint64_t threshold_residues(const Planner *planner) {
    const Job *job = planner->job;
    const Reuse *reuse = planner->rules.reuse;
    if (planner->repairing) return planner->resident.options.threshold_residues;
    uint64_t least = job->targets.residues;
    for (uint32_t i = job->targets.files.first; i < job->targets.files.end && !planner->request->whole_database; i++)
        least = MIN(least, job->files[i].residues);
    if (planner->request->min_database) least = MIN(least, planner->request->min_database);
    return reuse ? MIN(least, reuse_old_job(reuse)->options.threshold_residues) : least;
}

/* The old job's blocks are found first, as they decide which of identical sequences count as the copies. */
static bool find_old_blocks_and_copies(Planner *planner, bool merge, Error *error) {
    Reuse *reuse = planner->rules.reuse;
    Cutting *cutting = &planner->cutting;
    bool reclaim = planner->repairing && merge;
    uint8_t *claims = reuse || reclaim ? malloc(planner->job->targets.sequences.end) : NULL;
    if ((reuse || reclaim) && !claims) return FAIL_MEMORY(error);
    bool ok = (!reuse || reuse_find_blocks(reuse, planner->job, planner->observer, &cutting->fixed,
                                           &cutting->fixed_count, claims, error)) &&
              (!reclaim || repair_claims(&planner->resident, planner->job, claims, error)) &&
              (!merge || copies_find(planner->job, claims, planner->observer, error));
    free(claims);
    return ok;
}

static bool make_store(Planner *planner, InputReport *input, Error *error) {
    const PlanRequest *request = planner->request;
    Job *job = planner->job;
    if (!staging_open(&planner->draft, request->folder, job, error)) return false;
    job->folder = planner->draft.folder.path;
    bool merge = planner->repairing ? planner->resident.has_copies : !request->keep_duplicates && job->version > 1;
    if (!ingest_files(job, &planner->inputs, request->fasta, merge, planner->threads, planner->observer, input, error))
        return false;
    if (planner->repairing && (job->store != planner->resident.store ||
                               job->targets.sequences.end != planner->resident.targets.sequences.end))
        return staging_fail_different(request->folder, error);
    if (request->suggest_peptides && input->short_queries > range_size(job->queries.sequences) / 2)
        observer_note(planner->observer,
                      "hint: most queries have under %d residues; --preset peptides is made for those", PEPTIDE_LENGTH);
    job->has_copies = planner->attached && planner->attached->content.has_copies;
    return find_old_blocks_and_copies(planner, merge, error) && store_open(job, &planner->store, error);
}

static bool make_blocks(Planner *planner, Error *error) {
    const PlanRequest *request = planner->request;
    planner->cutting.block_size =
        (uint32_t)MIN(request->block_size ? request->block_size : PLAN_BLOCK_SIZE, MAX_SET_RESIDUES);
    planner->cutting.files_apart = !request->temporary;
    return (planner->repairing ? repair_partition(&planner->resident, planner->job, planner->store, error)
                               : partition_job(planner->job, planner->store, &planner->cutting, error)) &&
           partition_write_blocks(planner->job, planner->store, planner->threads, planner->observer, error);
}

static bool attach_database(Planner *planner, InputReport *input, Error *error) {
    if (!planner->attached) return true;
    input_report_add_targets(input, &planner->attached->input);
    store_close(planner->store);
    planner->store = NULL;
    return database_attach(planner->attached, planner->job, &planner->attached_folder, error) &&
           (store_open(planner->job, &planner->store, error) || job_fail_with_hint(DATABASE_REPAIR_HINT, error));
}

/* For a PairSource. It draws again on meeting a copy, but not for ever. */
static bool draw_sequence(void *context, bool target, Random *random, MaskedSequence *sequence, Error *error) {
    enum { MOST_TRIES = 1000 };
    Planner *planner = context;
    Range from = (target ? planner->job->targets : planner->job->queries).sequences;
    uint32_t number = 0, link = DUPLICATE_IS_COPY;
    for (int tries = 0; tries < MOST_TRIES && link & DUPLICATE_IS_COPY; tries++) {
        number = from.first + (uint32_t)random_below(random, range_size(from));
        if (!store_read_link(planner->store, number, &link, error)) return false;
    }
    if (!store_read(planner->store, number, &planner->drawn, error)) return false;
    *sequence = planner->drawn.residues;
    if (planner->job->version == 1) sequence->unmasked = sequence->masked;
    return true;
}

static bool make_model(Planner *planner, Unit *model, Forecast *forecast, Error *error) {
    const PlanRequest *request = planner->request;
    const Job *job = planner->job;
    *model = (Unit){.version = job->version,
                    .result_limit = request->result_limit ? request->result_limit : UNIT_RESULT_LIMIT,
                    .scoring = request->scheme.scoring,
                    .max_hsps = job->options.max_hsps};
    thresholds_for_search(&request->scheme, request->cutoff, job->options.threshold_residues,
                          job->version > 1 && request->masking != MASKING_NONE, ALL_LENGTHS, &model->thresholds,
                          &model->hsp_thresholds);
    PairSource source = {draw_sequence, planner,
                         (uint64_t)job_distinct(job, &job->queries) * job_distinct(job, &job->targets),
                         planner->threads, planner->observer->gate};
    Search search = unit_search_of(model, (SequenceSet){0}, (SequenceSet){0});
    if (!request->no_bound && job->version > 1 && !forecast_bound(&source, &search, forecast, error)) return false;
    search.bound_columns = model->bound_columns = forecast->bound_columns;
    return request->temporary || forecast_hits(&source, &search, forecast, error);
}

static bool make_units(Planner *planner, Forecast *forecast, Error *error) {
    UnitRules *rules = &planner->rules;
    planner->job->options.threshold_residues = threshold_residues(planner);
    if (!make_model(planner, &rules->model, forecast, error)) return false;
    rules->unit_cells = planner->request->unit_cells ? planner->request->unit_cells : PLAN_UNIT_CELLS;
    rules->bytes_a_pair = forecast->bytes_a_pair;
    if (planner->repairing)
        return repair_units(&planner->resident, planner->job, &rules->model, planner->observer, error);
    return units_cut(planner->job, planner->store, rules, planner->threads, planner->observer, error);
}

/* The job is then opened where it has moved to, so that it no longer points into the inputs. */
static bool publish(Planner *planner, Error *error) {
    store_close(planner->store); /* Windows cannot move an open file */
    planner->store = NULL;
    if (!manifest_format(planner->job, error) || !gate_pass(&planner->observer->gate, error) ||
        !staging_publish(&planner->draft, planner->job, !planner->request->temporary, error))
        return false;
    job_close(planner->job);
    return job_open(planner->job, planner->request->folder, error);
}

static void complete_report(const Planner *planner, PlanReport *report) {
    const Job *job = planner->job;
    for (const JobUnit *unit = job->units; unit < job->units + job->unit_count; unit++)
        if (!unit->repeat) report->result_bytes += units_result_bytes(job, unit, planner->rules.bytes_a_pair);
    if (planner->repairing)
        observer_note(planner->observer, "%s is made again as it was first planned, and keeps its results",
                      job->folder.text);
    if (!planner->rules.reuse) return;
    report->kept = reuse_kept(planner->rules.reuse);
    reuse_report(planner->rules.reuse, job, planner->observer);
}

bool plan_job(const PlanRequest *request, const Observer *observer, Job *job, PlanReport *report, Error *error) {
    *job = (Job){0};
    *report = (PlanReport){0};
    unsigned threads = request->threads ? request->threads : parallel_cores();
    Planner planner = {
        .request = request, .observer = observer, .threads = MIN(threads, PLAN_MOST_THREADS), .job = job};
    bool ok = describe_job(&planner, error) && choose_course(&planner, error) &&
              make_store(&planner, &report->input, error) && make_blocks(&planner, error) &&
              attach_database(&planner, &report->input, error) && make_units(&planner, &report->forecast, error) &&
              publish(&planner, error);
    if (ok) complete_report(&planner, report);
    store_close(planner.store);
    stored_sequence_free(&planner.drawn);
    reuse_close(planner.rules.reuse);
    inputs_close(&planner.inputs);
    job_close(&planner.resident);
    draft_close(&planner.draft);
    if (!ok) job_close(job);
    return ok;
}
