/* From a scientist's cut-off to the integer thresholds that a unit carries. */
#ifndef KINDRED_SCORING_THRESHOLDS_H
#define KINDRED_SCORING_THRESHOLDS_H

#include "app/scoring/scheme.h"

#define DEFAULT_EVALUE 1e-3

/* One or the other: a raw score of at least `min_score` if that is above 0, or else an E-value of at most `evalue`. */
typedef struct {
    double evalue;
    int32_t min_score;
} Cutoff;

/* Symmetric thresholds that keep every pair which meets the cut-off, in either direction, in a database of this many
 * residues (at least 1) or more. It takes a few milliseconds. */
void thresholds_compute(const Scheme *scheme, Cutoff cutoff, uint64_t database_residues, Thresholds *thresholds);

/* Whether a search with the thresholds `used` keeps every pair that one with the thresholds `needed` keeps. */
bool thresholds_cover(const Thresholds *used, const Thresholds *needed);

/* A pair counts if, with its masks on, it meets the cut-off or has at most this E-value. So a stricter cut-off only
 * takes rows out of the default table. */
#define MASKED_EVALUE DEFAULT_EVALUE

#define ALL_LENGTHS ((Range){1, MAX_SEQUENCE_LENGTH + 1})

/* Sets the two tables of a Search. `masked` says whether any residue may be masked. The tables hold only for queries of
 * these lengths; a narrow range takes far less time. */
void thresholds_for_search(const Scheme *scheme, Cutoff cutoff, uint64_t database_residues, bool masked,
                           Range query_lengths, Thresholds *of_hits, Thresholds *of_hsps);

#endif
