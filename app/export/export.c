/* The stages of an export: survey the results, gather their hits as rows of finished text, sort those, and write. */
#include "app/export/export.h"

#include "app/export/by_file.h"
#include "app/export/gather.h"
#include "app/export/reciprocal.h"
#include "app/export/report.h"

typedef struct {
    Request request;
    Survey survey;
    Report report;
    Sorter *sorter, *pair_sorter;
} Export;

static bool create_sorters(Export *export, Error *error) {
    const Request *request = &export->request;
    const ExportOptions *options = request->options;
    SorterOptions sorting = {.memory = request->budget.rows,
                             .threads = request->threads,
                             .folder = options->temporary_folder ? options->temporary_folder : request->job.folder.text,
                             .group_limit = options->max_targets ? options->max_targets : UINT64_MAX};
    if (options->reciprocal_best) {
        sorting.memory /= 2;
        sorting.group_limit = UINT64_MAX;
        if (!sorter_create(&sorting, &export->pair_sorter, error)) return false;
        sorting.group_limit = 1;
    }
    return sorter_create(&sorting, &export->sorter, error);
}

static bool refuse_if_incomplete(const Export *export, Error *error) {
    if (export->request.options->partial || survey_check_complete(&export->survey, &export->request.job, error))
        return true;
    Error gap = *error;
    return FAIL(error, ERROR_INPUT,
                "%.800s; finish it with 'kindred run' or 'kindred submit', or export what there is "
                "with --partial",
                gap.message);
}

static bool write_report(Export *export, ExportSummary *summary, Error *error) {
    Report *report = &export->report;
    bool ok = report_open(report, &export->request, export->request.options->output, error) &&
              (export->pair_sorter ? reciprocal_drain(export->sorter, export->pair_sorter, report_add, report, error)
                                   : sorter_drain(export->sorter, report_add, report, error)) &&
              report_commit(report, error);
    summary->matches = report->matches;
    summary->reader_left = report->output.reader_left;
    return ok || summary->reader_left;
}

static bool run_stages(Export *export, ExportSummary *summary, Error *error) {
    const Request *request = &export->request;
    if (!survey_take(request, &export->survey, error) || !refuse_if_incomplete(export, error) ||
        !create_sorters(export, error) || !gather_rows(request, &export->survey, export->sorter, error))
        return false;
    Error gap;
    if (!survey_check_complete(&export->survey, &request->job, &gap))
        observer_note(request->observer, "warning: the output is partial, as %s", gap.message);
    survey_free(&export->survey);

    bool ok = request->options->by_file ? by_file_write(request, export->sorter, &summary->matches, error)
                                        : write_report(export, summary, error);
    summary->spilled_bytes = sorter_spilled_bytes(export->sorter);
    if (export->pair_sorter) summary->spilled_bytes += sorter_spilled_bytes(export->pair_sorter);
    return ok;
}

bool export_job(const char *job_folder, const ExportOptions *options, const Observer *observer, ExportSummary *summary,
                Error *error) {
    *summary = (ExportSummary){0};
    Export export = {0};
    bool ok =
        request_open(&export.request, job_folder, options, observer, error) && run_stages(&export, summary, error);
    report_close(&export.report);
    sorter_destroy(export.sorter);
    sorter_destroy(export.pair_sorter);
    survey_free(&export.survey);
    request_close(&export.request);
    return ok;
}
