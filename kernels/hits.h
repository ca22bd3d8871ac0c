/* Hits and their edit paths.
 *
 * The tie rule, which every back end follows. Content, never role, lays the pair out: the longer sequence is the
 * rows; at equal length the one whose codes sort first; for identical sequences the query.
 *   1. The path ends in the best cell with the lowest row and, among those, the lowest column.
 *   2. Going backwards from a cell, it takes the first of these that explains the cell's score: the diagonal, a gap
 *      along the row (which uses up column residues), a gap down the column.
 *   3. Going backwards through a gap, it leaves the gap as soon as opening it there explains the score.
 *   4. It starts after the first cell on its way back whose score is 0.
 * So swapping query and target mirrors the path, except for identical sequences, where nothing changes. */
#ifndef KINDRED_KERNELS_HITS_H
#define KINDRED_KERNELS_HITS_H

#include "kernels/base/array.h"
#include "kernels/base/error.h"
#include "kernels/search.h"

#include <stddef.h>

/* A path is a list of CIGAR operations, as in SAM with the target as the reference. It starts and ends with CIGAR_M,
 * and neighbouring operations differ in their kind. */
typedef enum {
    CIGAR_M, /* a query residue against a target residue */
    CIGAR_I, /* a query residue against a gap */
    CIGAR_D, /* a target residue against a gap */
} CigarKind;

typedef uint32_t CigarOp;

static inline CigarOp cigar_op(CigarKind kind, uint32_t length) {
    return length << 2 | (uint32_t)kind;
}

static inline CigarKind cigar_kind(CigarOp op) {
    return (CigarKind)(op & 3);
}

static inline uint32_t cigar_length(CigarOp op) {
    return op >> 2;
}

/* The same operation with query and target swapped. */
static inline CigarOp cigar_mirror(CigarOp op) {
    return cigar_kind(op) == CIGAR_M ? op : op ^ (CIGAR_I | CIGAR_D);
}

/* A pair, and one alignment of it. A pair with several alignments has several of these, side by side (hsps.h). */
typedef struct {
    uint32_t query, target; /* indices in the search's sets */
    int32_t score;
    uint32_t query_start, target_start; /* from 0 */
    uint32_t first_op, op_count;        /* the path, in the list's `ops` */
    /* What to align: */
    bool unmasked;                     /* the real residues, not those that were scored */
    Range query_window, target_window; /* only these parts; {0} for the whole sequences */
    int32_t least;                     /* if the score is not known, and so 0: the least that is worth a path */
} Hit;

/* Starts as {0}. */
typedef struct {
    Hit *hits;
    size_t count, capacity;
    CigarOp *ops;
    size_t op_count, op_capacity;
} HitList;

/* Appends a hit that has no path yet. */
bool hit_list_add(HitList *list, uint32_t query, uint32_t target, int32_t score, Error *error);
/* Appends a hit of another list, with its path. */
bool hit_list_copy(HitList *list, const HitList *from, const Hit *hit, Error *error);

void hit_list_clear(HitList *list);
void hit_list_free(HitList *list);

static inline const CigarOp *hit_path(const HitList *list, const Hit *hit) {
    return list->ops + hit->first_op;
}

/* For a loop over a list's paths, which a GPU leaves in no order: starts to load that of a later hit. */
static inline void hit_list_prefetch(const HitList *list, size_t index) {
    enum { AHEAD = 16, LINE_OPS = 16 };
    array_prefetch(&list->hits[index]);
    if (index + AHEAD >= list->count) return;
    const Hit *later = &list->hits[index + AHEAD];
    if ((uint64_t)later->first_op + later->op_count > list->op_count) return;
    __builtin_prefetch(hit_path(list, later));
    __builtin_prefetch(hit_path(list, later) + MIN(later->op_count, LINE_OPS));
}

/* A pair as the tie rule lays it out. */
typedef struct {
    Sequence rows, columns;
    bool query_is_rows;
    uint32_t first_row, first_column; /* where a window starts in the whole sequences */
} Layout;

static inline Layout layout_of(Sequence query, Sequence target) {
    bool query_is_rows = query.length != target.length ? query.length > target.length
                                                       : memcmp(query.residues, target.residues, query.length) <= 0;
    return query_is_rows ? (Layout){query, target, true, 0, 0} : (Layout){target, query, false, 0, 0};
}

/* The two sequences that a hit's positions are in. */
static inline Sequence hit_query(const Search *search, const Hit *hit) {
    return hit->unmasked ? unmasked_at(&search->queries, hit->query) : sequence_at(&search->queries, hit->query);
}

static inline Sequence hit_target(const Search *search, const Hit *hit) {
    return hit->unmasked ? unmasked_at(&search->targets, hit->target) : sequence_at(&search->targets, hit->target);
}

/* What the hit asks to align. A window keeps the layout of its whole pair, so it may be wider than it is tall. */
static inline Layout layout_of_hit(const Search *search, const Hit *hit) {
    Layout layout = layout_of(hit_query(search, hit), hit_target(search, hit));
    if (!hit->query_window.end) return layout;
    Range rows = layout.query_is_rows ? hit->query_window : hit->target_window;
    Range columns = layout.query_is_rows ? hit->target_window : hit->query_window;
    return (Layout){{layout.rows.residues + rows.first, range_size(rows)},
                    {layout.columns.residues + columns.first, range_size(columns)},
                    layout.query_is_rows,
                    rows.first,
                    columns.first};
}

/* A path as a traceback finds it: with its last operation first, and in the layout's terms, where CIGAR_I uses up a row
 * and CIGAR_D a column. */
typedef struct {
    uint32_t row_start, column_start;
    const CigarOp *ops;
    uint32_t op_count;
} TracedPath;

/* Gives hit number `index` the traced path, turned into the terms of query and target. */
bool hit_list_set_path(HitList *list, size_t index, const Layout *layout, const TracedPath *trace, Error *error);

/* The residues that a path covers. */
void hit_spans(const Hit *hit, const CigarOp *path, Range *query, Range *target);

/* Whether the path is well formed and stays inside both sequences. It reads no residue and is safe on any numbers. */
bool hit_path_fits(Sequence query, Sequence target, const Hit *hit, const CigarOp *path);

/* Whether the path fits and also adds up to the hit's score. It takes time linear
 * in the path's length and is safe on any numbers. */
bool hit_path_is_sound(const Scoring *scoring, Sequence query, Sequence target, const Hit *hit, const CigarOp *path);

#endif
