#include "app/scoring/thresholds.h"

#include "app/scoring/statistics.h"
#include "kernels/base/array.h"

/* An E-value rises with the query's length, so a class's shortest query speaks for all of them. It does not follow
 * the subject's length in one direction, so the whole class of subjects is searched. */
typedef struct {
    const Scheme *scheme;
    double evalue;
    uint64_t database_residues;
    uint32_t query_length;
} Question;

static uint32_t shortest_in_class(uint32_t class) {
    return class ? (2 + class % 2) << class / 2 : 1;
}

static Range lengths_in_class(uint32_t class) {
    return (Range){shortest_in_class(class), MIN(shortest_in_class(class + 1), MAX_SEQUENCE_LENGTH + 1)};
}

/* The E-value if `length` gave the chance and `divisor` scaled it. With the two equal, it is the real one. */
static bool passes(const Question *question, int32_t score, uint32_t length, uint32_t divisor) {
    double pair_evalue = statistics_pair_evalue(question->scheme, score, question->query_length, length);
    return statistics_evalue(pair_evalue, divisor, question->database_residues) <= question->evalue;
}

/* Branch and bound: no subject has a lower chance than the shortest, or a larger divisor than the longest. */
static bool any_passes(const Question *question, int32_t score, Range subjects) {
    if (!passes(question, score, subjects.first, subjects.end - 1)) return false;
    if (range_size(subjects) == 1) return true;
    uint32_t middle = (subjects.first + subjects.end) / 2;
    return any_passes(question, score, (Range){subjects.first, middle}) ||
           any_passes(question, score, (Range){middle, subjects.end});
}

/* Gallops from a guess, such as a neighbouring class's answer, and then bisects. */
static int32_t lowest_passing_score(const Question *question, Range subjects, int32_t guess) {
    int32_t failing = guess - 1, passing = guess;
    for (int32_t step = 1; !any_passes(question, passing, subjects); step *= 2) failing = passing, passing += step;
    for (int32_t step = 1; passing <= guess && failing > 0 && any_passes(question, failing, subjects); step *= 2)
        passing = failing, failing = MAX(0, failing - step);
    while (passing - failing > 1) {
        int32_t middle = (failing + passing) / 2;
        *(any_passes(question, middle, subjects) ? &passing : &failing) = middle;
    }
    return passing;
}

/* Queries of other classes get the thresholds of the nearest class. */
static void compute_from_evalue(Question question, Range classes, Thresholds *thresholds) {
    Thresholds lowest;
    int32_t score = 1;
    for (uint32_t query = 0; query < LENGTH_CLASSES; query++) {
        question.query_length = shortest_in_class(query);
        Range subjects = query >= classes.first && query < classes.end ? (Range){0, LENGTH_CLASSES} : classes;
        for (uint32_t subject = subjects.first; subject < subjects.end; subject++)
            score = lowest.at[query][subject] = lowest_passing_score(&question, lengths_in_class(subject), score);
    }
    /* One below the minimum, so that the promise does not rest on the last bit of an E-value. */
    for (uint32_t query = 0; query < LENGTH_CLASSES; query++) {
        uint32_t nearest = MIN(MAX(query, classes.first), classes.end - 1);
        for (uint32_t subject = 0; subject < LENGTH_CLASSES; subject++)
            thresholds->at[query][subject] = MAX(1, MIN(lowest.at[nearest][subject], lowest.at[subject][nearest]) - 1);
    }
}

static void compute_for_queries(const Scheme *scheme, Cutoff cutoff, uint64_t database_residues, Range lengths,
                                Thresholds *thresholds) {
    if (cutoff.min_score <= 0) {
        compute_from_evalue((Question){scheme, cutoff.evalue > 0 ? cutoff.evalue : 0, database_residues, 0},
                            (Range){length_class(lengths.first), length_class(lengths.end - 1) + 1}, thresholds);
        return;
    }
    for (uint32_t query = 0; query < LENGTH_CLASSES; query++)
        for (uint32_t subject = 0; subject < LENGTH_CLASSES; subject++)
            thresholds->at[query][subject] = cutoff.min_score;
}

void thresholds_compute(const Scheme *scheme, Cutoff cutoff, uint64_t database_residues, Thresholds *thresholds) {
    compute_for_queries(scheme, cutoff, database_residues, ALL_LENGTHS, thresholds);
}

bool thresholds_cover(const Thresholds *used, const Thresholds *needed) {
    for (uint32_t query = 0; query < LENGTH_CLASSES; query++)
        for (uint32_t subject = 0; subject < LENGTH_CLASSES; subject++)
            if (used->at[query][subject] > needed->at[query][subject]) return false;
    return true;
}

void thresholds_for_search(const Scheme *scheme, Cutoff cutoff, uint64_t database_residues, bool masked,
                           Range query_lengths, Thresholds *of_hits, Thresholds *of_hsps) {
    compute_for_queries(scheme, cutoff, database_residues, query_lengths, of_hits);
    *of_hsps = (Thresholds){0};
    if (!masked || !scheme->has_statistics || (cutoff.min_score <= 0 && cutoff.evalue >= MASKED_EVALUE)) return;
    *of_hsps = *of_hits;
    compute_for_queries(scheme, (Cutoff){.evalue = MASKED_EVALUE}, database_residues, query_lengths, of_hits);
    for (uint32_t query = 0; query < LENGTH_CLASSES; query++)
        for (uint32_t subject = 0; subject < LENGTH_CLASSES; subject++)
            of_hits->at[query][subject] = MIN(of_hits->at[query][subject], of_hsps->at[query][subject]);
}
