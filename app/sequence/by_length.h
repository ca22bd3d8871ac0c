/* The order of a SequenceSet: the longest sequence first, and equal lengths in input order. */
#ifndef KINDRED_SEQUENCE_BY_LENGTH_H
#define KINDRED_SEQUENCE_BY_LENGTH_H

#include "kernels/search.h"

/* Sets inputs[i] to the index of the sequence that stands i-th, and the count + 1 `starts` as a SequenceSet has them.
 * No length is over MAX_SEQUENCE_LENGTH. */
void sort_by_length(const uint32_t *lengths, uint32_t count, uint32_t *inputs, uint32_t *starts);

#endif
