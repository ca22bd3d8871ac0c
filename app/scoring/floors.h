/* From a scientist's cut-off to the integer floors that a unit carries. */
#ifndef KINDRED_SCORING_FLOORS_H
#define KINDRED_SCORING_FLOORS_H

#include "app/scoring/scheme.h"

#define DEFAULT_EVALUE 1e-3

/* One or the other: a raw score of at least `min_score` if that is above 0, or else an E-value of at most `evalue`. */
typedef struct {
    double evalue;
    int32_t min_score;
} Cutoff;

/* Symmetric floors that keep every pair which meets the cut-off, in either direction, in a database of this many
 * residues (at least 1) or more. It takes a few milliseconds. */
void floors_compute(const Scheme *scheme, Cutoff cutoff, uint64_t database_residues, Floors *floors);

/* Whether a search with the floors `used` keeps every pair that one with the floors `needed` keeps. */
bool floors_cover(const Floors *used, const Floors *needed);

#endif
