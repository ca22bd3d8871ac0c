/* For row i and column j, with s the matrix's score of their residues:
 *
 *     along(i, j) = max(score(i, j - 1) - open, along(i, j - 1)) - extend        ends in a gap along the row
 *     down(i, j)  = max(score(i - 1, j) - open, down(i - 1, j)) - extend         ends in a gap down the column
 *     score(i, j) = max(0, score(i - 1, j - 1) + s, along(i, j), down(i, j))
 *
 * `score`, `along` and `down` are Gotoh's H, E and F.
 *
 * A row depends only on the row above it. So a path is traced in little memory by saving a few rows and computing the
 * rows between them again, which gives exactly the choices that the full matrix would. */
#include "cpu_fallback/reference.h"

#include "cpu_fallback/gate_poll.h"
#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

/* The most cells whose choices are kept at once. */
enum { TILE_CELLS = 1 << 22 };

/* What the next row needs of a cell. Zeros serve as the edge, since a gap that scores 0 or less never matters. */
typedef struct {
    int32_t score, down;
} Cell;

/* A cell's choices, in one byte: what explains its score, and whether opening each gap here explains that gap's. */
typedef enum { FROM_NOTHING, FROM_DIAGONAL, FROM_ALONG, FROM_DOWN } Source;
enum { SOURCE_BITS = 3, OPENS_ALONG = 4, OPENS_DOWN = 8 };

typedef struct {
    const Scoring *scoring;
    Sequence rows, columns;
    GatePoll poll;
} DpMatrix;

/* The first cell, in reading order, with the highest score. */
typedef struct {
    int32_t score;
    uint32_t row, column;
} Peak;

typedef struct {
    DpMatrix *matrix;
    Traceback *traceback;
    Source gap; /* the gap that the traceback is in, or FROM_NOTHING */
    bool finished;
} ReferenceWalk;

/* Turns the first `width` cells of row i into those of row i + 1. `peak` and `choices` may each be NULL. */
static inline void next_row(const DpMatrix *matrix, uint32_t i, uint32_t width, Cell *cells, Peak *peak,
                            uint8_t *choices) {
    const int8_t *scores = matrix->scoring->matrix[matrix->rows.residues[i]];
    const uint8_t *residues = matrix->columns.residues;
    const int32_t open = matrix->scoring->gap_open, extend = matrix->scoring->gap_extend;
    int32_t corner = 0, left = 0, along = 0;
    for (uint32_t j = 0; j < width; j++) {
        int32_t above = cells[j].score;
        int32_t diagonal = corner + scores[residues[j]];
        int32_t down = MAX(above - open, cells[j].down) - extend;
        along = MAX(left - open, along) - extend;
        int32_t score = MAX(diagonal, 0);
        score = MAX(score, down);
        score = MAX(score, along);

        if (peak && score > peak->score) *peak = (Peak){score, i + 1, j + 1};
        if (choices) {
            int source = !score              ? FROM_NOTHING
                         : score == diagonal ? FROM_DIAGONAL
                         : score == along    ? FROM_ALONG
                                             : FROM_DOWN;
            choices[j] = (uint8_t)(source | (along == left - open - extend ? OPENS_ALONG : 0) |
                                   (down == above - open - extend ? OPENS_DOWN : 0));
        }
        cells[j] = (Cell){score, down};
        corner = above;
        left = score;
    }
}

static bool find_peak(DpMatrix *matrix, Peak *found, Error *error) {
    uint32_t width = matrix->columns.length;
    Cell *cells = calloc(width, sizeof *cells);
    if (!cells) return FAIL_MEMORY(error);
    Peak peak = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < matrix->rows.length; i++) {
        next_row(matrix, i, width, cells, &peak, NULL);
        ok = gate_poll_step(&matrix->poll, width, error);
    }
    free(cells);
    *found = peak;
    return ok;
}

bool reference_score(const Scoring *scoring, Sequence a, Sequence b, Gate gate, int32_t *score, Error *error) {
    DpMatrix matrix = {scoring, a, b, {.gate = gate}};
    Peak peak;
    if (!find_peak(&matrix, &peak, error)) return false;
    *score = peak.score;
    return true;
}

/* Rules 2 to 4 of the tie rule, at one cell. */
static void step_back(ReferenceWalk *walk, uint8_t choices) {
    Source source = walk->gap != FROM_NOTHING ? walk->gap : (Source)(choices & SOURCE_BITS);
    switch (source) {
    case FROM_NOTHING:
        walk->finished = true;
        break;
    case FROM_DIAGONAL:
        traceback_step(walk->traceback, CIGAR_M, 1);
        break;
    case FROM_ALONG:
        traceback_step(walk->traceback, CIGAR_D, 1);
        walk->gap = choices & OPENS_ALONG ? FROM_NOTHING : FROM_ALONG;
        break;
    case FROM_DOWN:
        traceback_step(walk->traceback, CIGAR_I, 1);
        walk->gap = choices & OPENS_DOWN ? FROM_NOTHING : FROM_DOWN;
        break;
    }
    if (!walk->traceback->row || !walk->traceback->column) walk->finished = true;
}

/* Walks up to row `top` through a tile small enough to keep every choice. It uses up `cells`, which are row `top`. */
static bool walk_tile(ReferenceWalk *walk, uint32_t top, Cell *cells, Error *error) {
    const Traceback *traceback = walk->traceback;
    uint32_t height = traceback->row - top, width = traceback->column;
    uint8_t *choices = calloc(height, width);
    if (!choices) return FAIL_MEMORY(error);
    bool ok = true;
    for (uint32_t i = 0; ok && i < height; i++) {
        next_row(walk->matrix, top + i, width, cells, NULL, choices + (size_t)i * width);
        ok = gate_poll_step(&walk->matrix->poll, width, error);
    }
    while (ok && !walk->finished && traceback->row > top)
        step_back(walk, choices[(size_t)(traceback->row - top - 1) * width + traceback->column - 1]);
    free(choices);
    return ok;
}

/* The same for any height: while the rows are too many, it computes the middle one and walks the lower half first. */
static bool walk_up(ReferenceWalk *walk, uint32_t top, Cell *cells, Error *error) {
    while (!walk->finished) {
        uint32_t height = walk->traceback->row - top, width = walk->traceback->column;
        if ((uint64_t)height * width <= TILE_CELLS) return walk_tile(walk, top, cells, error);

        Cell *middle = malloc(width * sizeof *middle);
        if (!middle) return FAIL_MEMORY(error);
        memcpy(middle, cells, width * sizeof *middle);
        bool ok = true;
        for (uint32_t i = 0; ok && i < height / 2; i++) {
            next_row(walk->matrix, top + i, width, middle, NULL, NULL);
            ok = gate_poll_step(&walk->matrix->poll, width, error);
        }
        ok = ok && walk_up(walk, top + height / 2, middle, error);
        free(middle);
        if (!ok) return false;
    }
    return true;
}

bool reference_align(const Scoring *scoring, const Layout *layout, Gate gate, Traceback *traceback, Error *error) {
    DpMatrix matrix = {scoring, layout->rows, layout->columns, {.gate = gate}};
    Peak peak;
    if (!find_peak(&matrix, &peak, error) || !traceback_start(traceback, peak.row, peak.column, error)) return false;
    if (!peak.score) return true;

    Cell *edge = calloc(peak.column, sizeof *edge);
    if (!edge) return FAIL_MEMORY(error);
    ReferenceWalk walk = {.matrix = &matrix, .traceback = traceback};
    bool ok = walk_up(&walk, 0, edge, error);
    free(edge);
    return ok;
}

/* The query is the columns, filled up to whole groups with X, and the target is the rows. */
bool reference_bound(const Scoring *scoring, Sequence query, Sequence target, uint32_t columns, Gate gate,
                     int32_t *bound, Error *error) {
    const uint32_t groups = DIVIDE_UP(query.length, columns);
    const int32_t open = scoring->gap_open, extend = scoring->gap_extend, crossing = extend + BOUND_POTENTIAL;
    int32_t *cells = calloc((size_t)groups * (columns + 1), sizeof *cells);
    if (!cells) return FAIL_MEMORY(error);
    int32_t *gaps = cells + (size_t)groups * columns, best = 0;
    GatePoll poll = {.gate = gate};
    bool ok = true;
    for (uint32_t i = 0; ok && i < target.length; i++) {
        const int8_t *scores = scoring->matrix[target.residues[i]];
        const int32_t lift = i % 2 ? 0 : extend;
        int32_t corner = 0, gap = 0;
        for (uint32_t group = 0; group < groups; group++) {
            uint32_t start = group * columns;
            gap = MAX(lift, MAX(gap - crossing, gaps[group] - extend));
            for (uint32_t j = start; j < start + columns; j++) {
                int32_t match = corner + scores[j < query.length ? query.residues[j] : RESIDUE_X] +
                                bound_potential_step(j, columns);
                corner = cells[j];
                cells[j] = match;
                gap = MAX(gap, match - open);
            }
            for (uint32_t j = start; j < start + columns; j++) cells[j] = MAX(cells[j], gap);
            gaps[group] = gap;
            best = MAX(best, gap - lift);
        }
        ok = gate_poll_step(&poll, query.length, error);
    }
    free(cells);
    *bound = best + open + extend + BOUND_POTENTIAL;
    return ok;
}
