#include "app/library/findings.h"

#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_TO_SETTLE = 1024 };

bool findings_add(Findings *list, const Match *match, const Bytes *cigar, uint32_t max_targets, Error *error) {
    if (max_targets && list->count >= 2 * list->settled_count + FEWEST_TO_SETTLE) findings_settle(list, max_targets);
    if (cigar->failed || !ARRAY_RESERVE(list->at, list->capacity, list->count + 1)) return FAIL_MEMORY(error);
    char *text = calloc(cigar->size + 1, 1);
    if (!text) return FAIL_MEMORY(error);
    memcpy(text, cigar->data, cigar->size);
    list->at[list->count++] = (Finding){*match, text};
    return true;
}

static int compare_findings(const void *one, const void *other) {
    return match_compare(&((const Finding *)one)->match, &((const Finding *)other)->match);
}

void findings_settle(Findings *list, uint32_t max_targets) {
    if (list->count) qsort(list->at, list->count, sizeof *list->at, compare_findings);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        Finding finding = list->at[i];
        bool has_enough = max_targets && kept >= max_targets &&
                          list->at[kept - max_targets].match.query.protein == finding.match.query.protein;
        if (has_enough)
            free(finding.cigar);
        else
            list->at[kept++] = finding;
    }
    list->count = list->settled_count = kept;
}

void findings_free(Findings *list) {
    for (size_t i = 0; i < list->count; i++) free(list->at[i].cigar);
    free(list->at);
    *list = (Findings){0};
}
