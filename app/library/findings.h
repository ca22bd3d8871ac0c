/* The matches of some queries, kept until all of their subjects are searched and they can be put in order. */
#ifndef KINDRED_LIBRARY_FINDINGS_H
#define KINDRED_LIBRARY_FINDINGS_H

#include "app/export/match.h"
#include "kernels/base/bytes.h"

typedef struct {
    Match match;
    char *cigar;
} Finding;

/* Starts as {0}. */
typedef struct {
    Finding *at;
    size_t count, capacity;
    size_t settled_count; /* what the last findings_settle left */
} Findings;

/* With `max_targets` above 0, the list now and then drops what can no longer be among a query's best. */
bool findings_add(Findings *list, const Match *match, const Bytes *cigar, uint32_t max_targets, Error *error);

/* Puts the findings in the order of a report, and keeps each query's best `max_targets`, or all for 0. */
void findings_settle(Findings *list, uint32_t max_targets);

void findings_free(Findings *list);

#endif
