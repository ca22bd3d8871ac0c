/* The question that a back end answers: two sets of sequences, a scoring scheme, and which scores count as hits. */
#ifndef KINDRED_KERNELS_SEARCH_H
#define KINDRED_KERNELS_SEARCH_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A residue's code is its place in this string, the order of NCBI's matrices. */
#define RESIDUE_LETTERS "ARNDCQEGHILKMFPSTWYVBJZX*"

enum {
    ALPHABET_SIZE = 25,
    RESIDUE_X = 23,
    LENGTH_CLASSES = 32,
    /* Every back end is exact within these limits, and the readers of blocks and units enforce them. */
    MAX_SEQUENCE_LENGTH = 100000,
    MAX_SET_SEQUENCES = 1 << 20,
    MAX_SET_RESIDUES = 1 << 26,
    MAX_MATRIX_MAGNITUDE = 31,
    MAX_GAP_OPEN = 48,
    MAX_GAP_EXTEND = 15,
    MAX_HSPS = 1000, /* of one pair */
    /* A score grows by one matrix entry at a time, so a signed 16-bit one that stayed below this has not overflowed. */
    NARROW_LIMIT = INT16_MAX - MAX_MATRIX_MAGNITUDE,
};

/* A gap of k residues costs gap_open + k * gap_extend. Both are at least 1, and the matrix is symmetric. */
typedef struct {
    int8_t matrix[ALPHABET_SIZE][ALPHABET_SIZE];
    int32_t gap_open, gap_extend;
} Scoring;

static inline bool scoring_equal(const Scoring *one, const Scoring *other) {
    return !memcmp(one->matrix, other->matrix, sizeof one->matrix) && one->gap_open == other->gap_open &&
           one->gap_extend == other->gap_extend;
}

typedef struct {
    const uint8_t *residues;
    uint32_t length; /* at least 1 */
} Sequence;

/* At least one sequence, the longest first. Sequence i is residues[starts[i]] up to residues[starts[i + 1]]. */
typedef struct {
    const uint8_t *residues;
    const uint32_t *starts; /* count + 1 of them, from 0 */
    uint32_t count;
    /* `residues` are what is scored, with X for each masked residue. If any is masked, `unmasked` has the real ones,
     * laid out alike, and `has_mask` says for each sequence whether the two differ. Otherwise both are NULL. */
    const uint8_t *unmasked;
    const bool *has_mask;
} SequenceSet;

/* A sequence as it is scored and as it is. The two have one length. */
typedef struct {
    Sequence masked, unmasked;
} MaskedSequence;

/* From `first` up to, but not including, `end`. */
typedef struct {
    uint32_t first, end;
} Range;

static inline uint32_t range_size(Range range) {
    return range.end - range.first;
}

/* A pair is a hit if its score is at least at[class of the query][class of the target]. No threshold is under 1. */
typedef struct {
    int32_t at[LENGTH_CLASSES][LENGTH_CLASSES];
} Thresholds;

typedef struct {
    Scoring scoring;
    Thresholds thresholds;
    SequenceSet queries, targets;
    bool triangle; /* the two sets are one, and query i meets only targets i and above */
    /* 0 scores every pair exactly. With 4 or 8, a pair first gets an upper bound in which so many columns share their
     * gaps (reference_bound). It is scored exactly only if that reaches search_bound_limit; otherwise the bound stands
     * in for its score. Either way, the hits are the same. */
    uint32_t bound_columns;
    bool bounds_only; /* CPU only, for counting the pairs that pass: they keep a score that reaches their limit */
    /* Targets that will be searched again are a part of a database, which a GPU then keeps in its memory. Within a
     * process, the two numbers must never stand for other sequences. Parts count from 0; database 0 is none. */
    uint64_t database;
    uint32_t database_part;
    /* For hsps.h; back ends do not read these. */
    Thresholds hsp_thresholds; /* the least score of an HSP, where that is above `thresholds`; may be all 0 */
    uint32_t max_hsps;         /* of each pair; 0 means 1 */
} Search;

/* No bound from here up has to be computed, so 8 bits can hold all that do. */
enum { BOUND_CEILING = 200 };

/* In a bound, a cell's score is raised by its column's potential: 0, 1 or 2, by the third of its group in which the
 * column's middle lies. */
enum { BOUND_POTENTIAL = 2 };

/* How much more that is than for the column before: 1, 0 or -2. */
static inline int32_t bound_potential_step(uint32_t column, uint32_t columns) {
    uint32_t j = column % columns;
    return j ? (int32_t)((6 * j + 3) / (2 * columns) - (6 * j - 3) / (2 * columns)) : -BOUND_POTENTIAL;
}

static inline Sequence sequence_at(const SequenceSet *set, uint32_t index) {
    return (Sequence){set->residues + set->starts[index], set->starts[index + 1] - set->starts[index]};
}

static inline bool sequence_equal(Sequence one, Sequence other) {
    return one.length == other.length && !memcmp(one.residues, other.residues, one.length);
}

static inline Sequence unmasked_at(const SequenceSet *set, uint32_t index) {
    Sequence sequence = sequence_at(set, index);
    if (set->unmasked) sequence.residues = set->unmasked + set->starts[index];
    return sequence;
}

static inline MaskedSequence masked_sequence_at(const SequenceSet *set, uint32_t index) {
    return (MaskedSequence){sequence_at(set, index), unmasked_at(set, index)};
}

/* Two classes to each doubling: lengths 1-2, 3, 4-5, 6-7, 8-11, 12-15 and so on. */
static inline uint32_t length_class(uint32_t length) {
    if (length < 2) return 0;
    uint32_t below_top = 30 - (uint32_t)__builtin_clz(length);
    return 2 * below_top + (length >> below_top & 1);
}

static inline uint32_t search_first_target(const Search *search, uint32_t query) {
    return search->triangle ? query : 0;
}

static inline int32_t search_threshold(const Search *search, uint32_t query, uint32_t target) {
    return search->thresholds.at[length_class(sequence_at(&search->queries, query).length)]
                                [length_class(sequence_at(&search->targets, target).length)];
}

static inline int32_t search_bound_limit(const Search *search, uint32_t query, uint32_t target) {
    int32_t threshold = search_threshold(search, query, target);
    return threshold < BOUND_CEILING ? threshold : BOUND_CEILING;
}

static inline int32_t search_hsp_threshold(const Search *search, uint32_t query, uint32_t target) {
    uint32_t row = length_class(sequence_at(&search->queries, query).length);
    uint32_t column = length_class(sequence_at(&search->targets, target).length);
    int32_t of_hit = search->thresholds.at[row][column], of_hsp = search->hsp_thresholds.at[row][column];
    return of_hsp > of_hit ? of_hsp : of_hit;
}

/* The matrix cells of these queries against all of their targets: the measure of work, progress and credit. */
uint64_t search_cells(const Search *search, Range queries);

#endif
