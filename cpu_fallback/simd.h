/* What the vector kernels offer. Each is written once, and rules.mk compiles it for every instruction set. Nothing else
 * is compiled with those sets' flags, so the program starts on any processor. */
#ifndef KINDRED_CPU_FALLBACK_SIMD_H
#define KINDRED_CPU_FALLBACK_SIMD_H

#include "cpu_fallback/gate_poll.h"
#include "cpu_fallback/scratch.h"

/* A score that 8 bits could not settle. */
enum { SCORE_UNKNOWN = -1 };

/* Some sequences of a set, the longest first, and how far apart neighbours' scores lie in the table of scores. */
typedef struct {
    const SequenceSet *set;
    Range range; /* of the set, or of `picks` if there are any */
    size_t stride;
    const uint32_t *picks; /* rising indices in the set; may be NULL */
} TileSide;

static inline uint32_t tile_side_index(const TileSide *side, uint32_t number) {
    return side->picks ? side->picks[side->range.first + number] : side->range.first + number;
}

static inline Sequence tile_side_sequence(const TileSide *side, uint32_t number) {
    return sequence_at(side->set, tile_side_index(side, number));
}

/* From the scores of the side's first sequence to those of another. */
static inline size_t tile_side_offset(const TileSide *side, uint32_t number) {
    return (tile_side_index(side, number) - tile_side_index(side, 0)) * side->stride;
}

/* The pairs of two sides. Only `lanes` may have picks. */
typedef struct {
    TileSide lanes, rows;
    bool lanes_are_queries;
    int32_t *scores; /* the first pair's */
} Tile;

/* Scores a tile with one sequence to each 8-bit lane, so `lanes` has at most a vector's bytes of them. A score is exact
 * or SCORE_UNKNOWN, which stands for those from about 200 up, and those that do not exceed the cost of one gap. The
 * scratch holds two vectors for each residue of `rows`, and some forty for each sequence. */
typedef bool ScoreInterseq(const Scoring *scoring, const Tile *tile, Scratch *scratch, GatePoll *poll, Error *error);

/* The same for the bound of reference_bound, in no more scratch memory. Any bound from BOUND_CEILING up may be given as
 * another such. Under extreme scorings, SCORE_UNKNOWN stands for some from 170 up. */
typedef bool BoundInterseq(const Scoring *scoring, uint32_t columns, const Tile *tile, Scratch *scratch, GatePoll *poll,
                           Error *error);

/* One pair's columns, striped as in Farrar (2007): lane k of vector v is column k * segments + v. A row of scores is
 * `segments` vectors and then one more, the carry: for each lane, the gap along the row that enters it from the lanes
 * before. The score in vector v is the greater of what is stored and the carry less v extensions. */
typedef struct {
    const Scoring *scoring;
    bool wide; /* 32-bit cells, not 16-bit ones */
    uint32_t segments;
    /* 0, or the rows are those of a bound: then the columns are the query, `segments` is a multiple of this, cells are
     * narrow, and what a row holds is the kernel's own affair. */
    uint32_t bound_columns;
    void *profile; /* ALPHABET_SIZE * segments vectors */
} StripedProfile;

typedef void FillProfile(const StripedProfile *striped, Sequence columns);

/* Where a run of rows has got to. Memory that is all zeros is the matrix's edge. */
typedef struct {
    uint8_t *row;
    size_t stride;            /* from each row to the next in bytes; 0 overwrites the one row */
    void *gaps;               /* `segments` vectors: the gaps down the columns */
    int32_t best, limit;      /* the highest score so far, and one that ends the run */
    uint32_t rows_after_best; /* since the first row that reached `best`; not kept for a bound */
    uint32_t bound_rows;      /* all that a bound has done */
} StripedState;

/* Computes a row for each of at most INT16_MAX residues, but none after the first that reaches the limit. Returns how
 * many it computed. */
typedef uint32_t SweepRows(const StripedProfile *striped, Sequence residues, StripedState *sweep);

typedef struct {
    uint32_t vector_bytes;
    ScoreInterseq *score_interseq;
    BoundInterseq *bound_interseq;
    FillProfile *fill_profile;
    SweepRows *sweep_rows;
} Simd;

extern const Simd simd_sse2, simd_avx2, simd_avx512, simd_avx512_intel, simd_neon;

#endif
