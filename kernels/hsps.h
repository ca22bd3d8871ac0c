/* From the pairs that reach their thresholds to the alignments that a result holds, on any back end.
 *
 * Pairs are scored with masked residues as X, but aligned on their real residues. A pair is kept if that alignment
 * reaches its HSP threshold. Identical sequences are aligned however much of them is masked.
 *
 * A pair's entries stand side by side in a list, in this order:
 *  1. Its best alignment on the masked residues, as the proof that it is a hit. This is left out where no proof is
 *     needed: if the sequences are identical, or if the next entry covers no masked residue.
 *  2. Its best alignment on the real residues: its first HSP.
 *  3. Up to max_hsps - 1 further HSPs. Each is the best alignment that overlaps none before it. Two alignments overlap
 *     if they share residues of the query and also of the target, so one domain can match each of its copies. */
#ifndef KINDRED_KERNELS_HSPS_H
#define KINDRED_KERNELS_HSPS_H

#include "kernels/backend.h"

/* Replaces the hits that list_hits gave for `queries` with their pairs' entries. The device has the search loaded. */
bool hsps_find(Device *device, const Search *search, Range queries, HitList *hits, Error *error);

/* Adds the further HSPs of each pair in a list that has none yet. */
bool hsps_find_further(Device *device, const Search *search, HitList *hits, Error *error);

/* One pair's entries in a list. */
typedef struct {
    const HitList *list;
    const Hit *masked; /* the alignment on masked residues, or NULL */
    const Hit *hsps;
    uint32_t hsp_count;
} PairHits;

static inline bool hits_share_pair(const Hit *one, const Hit *other) {
    return one->query == other->query && one->target == other->target;
}

/* Reads the pair whose entries start at list->hits[*at], and moves *at past them. */
static inline PairHits pair_hits_next(const HitList *list, size_t *at) {
    const Hit *first = &list->hits[*at], *end = first + 1;
    while (end < list->hits + list->count && hits_share_pair(first, end)) end++;
    uint32_t count = (uint32_t)(end - first);
    *at += count;
    bool has_masked = count > 1 && !first->unmasked;
    return (PairHits){list, has_masked ? first : NULL, first + has_masked, count - has_masked};
}

/* Whether the entries are as described above, as far as that shows without aligning: every path gives its score, the
 * masked alignment is there just where it is needed, and the HSPs fall in score and do not overlap. It is safe on any
 * numbers. */
bool pair_hits_are_sound(const Scoring *scoring, MaskedSequence query, MaskedSequence target, const PairHits *pair);

#endif
