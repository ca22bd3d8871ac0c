#include "app/export/request.h"

#include "app/export/by_file.h"
#include "app/export/output.h"
#include "app/job/manifest.h"
#include "app/job/store_format.h"
#include "kernels/base/array.h"
#include "kernels/base/parallel.h"

#include <stdlib.h>

/* More threads than this gain nothing, and each needs some memory of its own. */
enum { MOST_THREADS = 64, MEMORY_PER_THREAD = 256 << 10 };

static bool check_combination(const ExportOptions *options, const ReportFormat *format, Error *error) {
    if (options->cutoff.evalue > 0 && options->cutoff.min_score > 0)
        return FAIL(error, ERROR_USAGE, "give --evalue or --min-score, not both");
    if (options->reciprocal_best && options->max_targets)
        return FAIL(error, ERROR_USAGE,
                    "--reciprocal-best keeps one hit in each file, so it takes no --max-target-seqs");
    if (!options->by_file) return true;
    if (options->output) return FAIL(error, ERROR_USAGE, "--by-file names its own files, so it takes no -o");
    if (options->reciprocal_best) return FAIL(error, ERROR_USAGE, "give --by-file or --reciprocal-best, not both");
    return format->style == &TABULAR_STYLE || FAIL(error, ERROR_USAGE, "--by-file writes only --outfmt 6");
}

static bool check_inputs(const ExportOptions *options, const ExportInputs *inputs, Error *error) {
    if (inputs->target_count && (options->by_file || options->reciprocal_best))
        return FAIL(error, ERROR_USAGE, "%s needs an all-vs-all job: give each proteome with its own -q, and no -d",
                    options->by_file ? "--by-file" : "--reciprocal-best");
    if (options->reciprocal_best && inputs->query_count < 2)
        return FAIL(error, ERROR_USAGE,
                    "--reciprocal-best compares files, so it needs two or more: give each "
                    "proteome with its own -q");
    if (options->by_file && inputs->query_count > BY_FILE_MOST_FILES)
        return FAIL(error, ERROR_USAGE, "--by-file takes at most %d files", BY_FILE_MOST_FILES);
    for (size_t i = 0; i < inputs->query_count + inputs->target_count; i++) {
        const char *input = i < inputs->query_count ? inputs->queries[i] : inputs->targets[i - inputs->query_count];
        if (options->by_file ? by_file_would_replace(options->by_file, inputs->query_count, input)
                             : output_would_replace(options->output, input))
            return FAIL(error, ERROR_USAGE, "the output would replace the input file %s", input);
    }
    return true;
}

bool export_check(const ExportOptions *options, const ExportInputs *inputs, Error *error) {
    ReportFormat format;
    if (!format_parse(options->outfmt, &format, error) || !check_combination(options, &format, error) ||
        !check_inputs(options, inputs, error))
        return false;
    Path probe;
    if (options->temporary_folder &&
        (!path_format(&probe, error, "%s/kindred-sort", options->temporary_folder) || !output_check(probe.text, error)))
        return FAIL_IN(error, "--temp-dir");
    return options->by_file ? by_file_check(options->by_file, error) : output_check(options->output, error);
}

/* Of a job's files, only these have names that someone might choose. */
static bool check_job_is_spared(const char *output, const Job *job, Error *error) {
    static const char *const NAMES[] = {MANIFEST_NAME, STORE_RECORDS_NAME, STORE_INDEX_NAME};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        Path path;
        if (!path_format(&path, error, "%s/%s", job->folder.text, NAMES[i])) return false;
        if (output_would_replace(output, path.text))
            return FAIL(error, ERROR_USAGE, "the output would replace the job's own file %s", path.text);
    }
    return true;
}

static bool check_against_job(const ExportOptions *options, const Job *job, Error *error) {
    const char **paths = calloc(job->file_count, sizeof *paths);
    if (!paths) return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < job->file_count; i++) paths[i] = job->files[i].path;
    size_t query_count = job->queries.files.end;
    ExportInputs inputs = {paths, paths + query_count, query_count, job->file_count - query_count};
    bool ok = export_check(options, &inputs, error) && check_job_is_spared(options->output, job, error);
    free(paths);
    return ok;
}

/* The smallest database that any E-value of this export is for. */
static uint64_t smallest_database(const Request *request) {
    const Job *job = &request->job;
    uint64_t residues = job->targets.residues;
    for (uint32_t i = 0; request->options->by_file && i < job->file_count; i++)
        residues = MIN(residues, job->files[i].residues);
    return residues;
}

typedef struct {
    char text[48];
} CutoffText;

static CutoffText cutoff_text(Cutoff cutoff) {
    CutoffText words;
    if (cutoff.min_score > 0)
        snprintf(words.text, sizeof words.text, "--min-score %d", cutoff.min_score);
    else
        snprintf(words.text, sizeof words.text, "--evalue %g", cutoff.evalue);
    return words;
}

static bool check_floors(const Request *request, Error *error) {
    const JobOptions *planned = &request->job.options;
    Floors used, needed;
    floors_compute(&request->rules.scheme, planned->cutoff, planned->floor_residues, &used);
    floors_compute(&request->rules.scheme, request->rules.cutoff, smallest_database(request), &needed);
    if (floors_cover(&used, &needed)) return true;
    return FAIL(
        error, ERROR_INPUT,
        "the job was planned with %s, so its results may lack pairs that meet %s; choose a stricter cut-off, or "
        "plan a job with this one",
        cutoff_text(planned->cutoff).text, cutoff_text(request->rules.cutoff).text);
}

static void share_out(Request *request) {
    const ExportOptions *options = request->options;
    size_t memory = (size_t)MIN(options->memory, SIZE_MAX / 4);
    unsigned wanted = options->threads ? options->threads : parallel_cores();
    request->threads = (unsigned)MAX(1, MIN(MIN(wanted, MOST_THREADS), memory / MEMORY_PER_THREAD));
    request->budget =
        (Budget){.rows = memory / 2, .results = memory / 16, .rosters = memory / 8, .proteins = memory / 16};
}

bool request_open(Request *request, const char *job_folder, const ExportOptions *options, const Observer *observer,
                  Error *error) {
    request->options = options;
    request->observer = observer;
    share_out(request);
    if (!format_parse(options->outfmt, &request->format, error) ||
        !check_combination(options, &request->format, error) || !job_open(&request->job, job_folder, error) ||
        !check_against_job(options, &request->job, error))
        return false;

    const JobOptions *planned = &request->job.options;
    bool own_cutoff = options->cutoff.evalue > 0 || options->cutoff.min_score > 0;
    request->rules = (MatchRules){.cutoff = own_cutoff ? options->cutoff : planned->cutoff,
                                  .correct_composition = options->correct_composition,
                                  .filters = options->filters};
    return job_scheme(&request->job, &request->rules.scheme, error) && check_floors(request, error) &&
           store_open(&request->job, &request->store, error);
}

void request_close(Request *request) {
    store_close(request->store);
    job_close(&request->job);
}

bool request_step(const Request *request, unsigned thread, Stage stage, Error *error) {
    if (thread == 0) observer_progress(request->observer, stage);
    return gate_pass(&request->observer->gate, error);
}
