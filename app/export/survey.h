/* Which results a job has, and what it still lacks. */
#ifndef KINDRED_EXPORT_SURVEY_H
#define KINDRED_EXPORT_SURVEY_H

#include "app/export/request.h"
#include "app/job/chain.h"

/* A result at the places of one planned unit. A result that serves several units makes a piece for each. */
typedef struct {
    const JobUnit *unit;
    Hash name;
    Range answered;
    uint64_t file_size, hit_count;
    LinkState state;
} Piece;

/* Starts as {0}. */
typedef struct {
    Piece *pieces; /* each unit's first link, in the job's order, then the links that follow cut results */
    size_t count, capacity;
} Survey;

static inline bool piece_has_result(const Piece *piece) {
    return piece->state == LINK_DONE || piece->state == LINK_CUT;
}

/* Only peeks at the results. */
bool survey_take(const Request *request, Survey *survey, Error *error);
void survey_free(Survey *survey);

/* Fails, saying what is missing, unless every piece has a result. */
bool survey_check_complete(const Survey *survey, const Job *job, Error *error);

#endif
