#include "app/export/survey.h"

#include "kernels/base/array.h"
#include "kernels/base/parallel.h"
#include "kernels/base/quantity.h"

#include <stdlib.h>

enum { NAMES_SHOWN = 5 };

typedef struct {
    const Request *request;
    Survey *survey;
} Surveying;

static bool piece_of(const Job *job, const Link *link, Piece *piece, Error *error) {
    *piece = (Piece){.unit = link->planned, .name = link->name, .state = link->state};
    if (!piece_has_result(piece)) return true;
    piece->answered = link->result.answered;
    piece->hit_count = link->result.hit_count;
    Path path;
    return job_path(job->folder.text, JOB_RESULTS, link->name, &path, error) &&
           file_size(path.text, &piece->file_size, error);
}

static bool peek_at_unit(void *context, size_t index, unsigned thread, Error *error) {
    const Surveying *surveying = context;
    const Job *job = &surveying->request->job;
    Stage stage = {"finding results", "units", (double)index, (double)job->unit_count, 0};
    Link link;
    return request_step(surveying->request, thread, stage, error) &&
           chain_first(job, &job->units[index], &link, error) &&
           piece_of(job, &link, &surveying->survey->pieces[index], error);
}

static bool add_remainders(const Job *job, const JobUnit *unit, Survey *survey, Error *error) {
    Link link;
    if (!chain_first(job, unit, &link, error)) return false;
    while (link.state == LINK_CUT) {
        if (!ARRAY_RESERVE(survey->pieces, survey->capacity, survey->count + 1)) return FAIL_MEMORY(error);
        if (!chain_next(job, &link, error) || !piece_of(job, &link, &survey->pieces[survey->count++], error))
            return false;
    }
    return true;
}

bool survey_take(const Request *request, Survey *survey, Error *error) {
    const Job *job = &request->job;
    if (!ARRAY_RESERVE(survey->pieces, survey->capacity, job->unit_count)) return FAIL_MEMORY(error);
    survey->count = job->unit_count;
    if (!parallel_for(request->threads, job->unit_count, peek_at_unit, &(Surveying){request, survey}, error))
        return false;
    for (size_t i = 0; i < job->unit_count; i++)
        if (survey->pieces[i].state == LINK_CUT && !add_remainders(job, &job->units[i], survey, error)) return false;
    return true;
}

void survey_free(Survey *survey) {
    free(survey->pieces);
    *survey = (Survey){0};
}

/* The result that is lacking, with a word on why if it is not simply a planned unit's that never came. */
static void describe_gap(const Piece *piece, Bytes *text) {
    const char *why = piece->state == LINK_DAMAGED                  ? " (damaged)"
                      : !hash_equal(piece->name, piece->unit->name) ? " (the rest of a cut result)"
                                                                    : "";
    bytes_printf(text, "%s%s%s", text->size ? ", " : "", hash_name(piece->name).text, why);
}

bool survey_check_complete(const Survey *survey, const Job *job, Error *error) {
    Bytes names = {0};
    uint64_t lacking = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const Piece *piece = &survey->pieces[i];
        if (!piece_has_result(piece) && !piece->unit->repeat && lacking++ < NAMES_SHOWN) describe_gap(piece, &names);
    }
    if (!lacking) return true;
    error_set(error, ERROR_INPUT, "the job is incomplete: results are missing for %s of %s: %s%s",
              quantity_count(lacking).text, quantity_of(job_work(job).units, "unit").text,
              names.failed ? "" : (char *)names.data, lacking > NAMES_SHOWN ? " and more" : "");
    bytes_free(&names);
    return false;
}
