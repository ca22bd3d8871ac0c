/* A finding: a match with all that a format may want to print of it. */
#ifndef KINDRED_EXPORT_FINDING_H
#define KINDRED_EXPORT_FINDING_H

#include "app/export/match.h"
#include "kernels/base/bytes.h"

typedef struct {
    const char *text;
    size_t length;
} Words;

/* The query or the subject. */
typedef struct {
    Words id, title;
    const Protein *protein;
} Party;

typedef struct {
    const Scheme *scheme;
    Match match;
    const Pair *pair;
    bool reverse; /* which of the pair's directions */
    Party query, subject;
} Finding;

/* Steps through an alignment's columns. */
typedef struct {
    const Finding *finding;
    uint32_t next_run, left_in_run;
    Step step;
    uint32_t query_end, subject_end; /* the residues used up so far, this column's included, from the protein's start */
    char query, subject;             /* this column's letters; `-` in a gap */
} Walk;

static inline Walk walk_start(const Finding *finding) {
    return (Walk){finding, .query_end = finding->match.query.first, .subject_end = finding->match.subject.first};
}

/* Moves to the next column, if there is one. */
static inline bool walk_next(Walk *walk) {
    const Finding *finding = walk->finding;
    if (!walk->left_in_run) {
        if (walk->next_run == finding->pair->run_count) return false;
        Run run = pair_run(finding->pair, finding->reverse, walk->next_run++);
        walk->step = run_step(run);
        walk->left_in_run = run_length(run);
    }
    walk->left_in_run--;
    walk->query = walk->subject = '-';
    if (walk->step != STEP_TARGET) walk->query = finding->query.protein->letters[walk->query_end++];
    if (walk->step != STEP_QUERY) walk->subject = finding->subject.protein->letters[walk->subject_end++];
    return true;
}

#endif
