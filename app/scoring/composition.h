/* The composition correction. Two proteins that are rich in the same residues score well by chance, so a score is
 * scaled by the ungapped lambda of the pair's compositions over the matrix's own. */
#ifndef KINDRED_SCORING_COMPOSITION_H
#define KINDRED_SCORING_COMPOSITION_H

#include "app/scoring/scheme.h"

enum { STANDARD_RESIDUES = 20 }; /* the first codes; masked residues are not among them */

typedef struct {
    uint32_t counts[STANDARD_RESIDUES];
} Composition;

Composition composition_of(Sequence sequence);

/* From 0.5 to 1, and the same, to the bit, with the two swapped. */
double composition_scale(const Scheme *scheme, const Composition *one, const Composition *other);

/* The scaled score, rounded to the nearest integer: never above the raw one. */
int32_t composition_correct(const Scheme *scheme, const Composition *one, const Composition *other, int32_t score);

#endif
