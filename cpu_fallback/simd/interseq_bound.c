/* The upper bound of reference_bound, with one pair in each 8-bit lane: where a search has a bound, this kernel does
 * nearly all of the work.
 *
 * A strip of query residues, which is a few whole groups, stays in registers and steps along the target. A pass makes
 * the profile of some residues of the lanes' sequences, and uses it on every sequence of the tile's other side:
 *  - With queries in the lanes, those residues are one strip, which steps along the whole of each target.
 *  - With targets in the lanes, each strip of each query takes a step for each of those residues.
 *
 * A group of C cells takes 3C + 5 operations. None of them saturates, because more of a core's units can do plain
 * additions. Instead, 0 is stored as a number high enough that nothing wraps below it. A gap is kept as its `source`,
 * which is higher by the cost of opening it.
 *
 * A gap is at most one extension lower in the next row. So only the odd rows are watched for the highest, and only the
 * even ones need raising to their least. */
#include "cpu_fallback/simd/interseq.h"

enum {
    STRIP = 2 * PASS_COLUMNS, /* a cell needs one register here, where an exact one needs two */
    NARROWEST_GROUP = 4,
    /* With targets in the lanes, a letter has a row of the profile for each of the potential's steps. */
    POTENTIAL_STEPS = 3,
    PASS_ROWS = 8,
};

typedef struct {
    Vector zero, least, open, extend, crossing;
} BoundCosts;

/* The constants for which a loop is compiled. */
typedef struct {
    uint32_t columns;
    bool lanes_are_queries;
} BoundLoop;

/* A strip between two steps. */
typedef struct {
    Vector cells[STRIP], down[STRIP / NARROWEST_GROUP];
} Strip;

/* What a strip leaves for the next strip's same step: its last cell before the step, and the gap along the query. */
typedef struct {
    Vector corner, along;
} StripEdge;

/* The start of the scratch memory. The state of each row sequence follows, and then each one's rows of the profile. */
typedef struct {
    union {
        Vector of_queries[PADDING + 1][STRIP];
        Vector of_targets[PADDING + 1][POTENTIAL_STEPS][PASS_ROWS];
    } profile;
    StripEdge edges[PASS_ROWS];
    BoundCosts costs;
    Vector odd_zero;
    LaneReader reader;
    int32_t margin; /* from the highest source, as stored, to the bound */
    int32_t limit;  /* no byte wraps before a bound has passed it */
} BoundKernel;

/* With targets in the lanes, odd rows are stored one extension higher. A gap then goes down to them unchanged. */
INLINE bool raises_odd_rows(BoundLoop loop) {
    return !loop.lanes_are_queries;
}

INLINE Vector top_of_four(const Vector *cells) {
    return pin(max_u8(pin(max_u8(cells[0], cells[1])), pin(max_u8(cells[2], cells[3]))));
}

/* Takes a group's cells to their matches in the next row. Residue j of the group scores scores[j][at]. */
INLINE void match_group(BoundLoop loop, const Vector *const *scores, size_t at, Vector *cells, Vector *corner) {
    Vector last = cells[loop.columns - 1];
    UNROLLED for (uint32_t j = loop.columns; j-- > 0;) cells[j] = pin((j ? cells[j - 1] : *corner) + scores[j][at]);
    *corner = last;
}

INLINE Vector top_of_group(BoundLoop loop, const Vector *cells) {
    Vector top = top_of_four(cells + loop.columns - 4);
    return loop.columns == 8 ? pin(max_u8(top, top_of_four(cells))) : top;
}

/* Returns a group's gap, and leaves the sources for the groups after it and below it. */
INLINE Vector gap_of_group(const BoundCosts *costs, BoundLoop loop, Vector top, Vector *along, Vector *down, bool odd,
                           Vector *best) {
    Vector source = pin(max_u8(top, pin(max_u8(*along, *down))));
    *along = pin(source - costs->crossing);
    Vector gap = pin(source - costs->open);
    if (odd) *best = pin(max_u8_aside(*best, source));
    if (odd || !raises_odd_rows(loop)) source = pin(source - costs->extend);
    *down = odd ? pin(max_u8_aside(source, costs->least)) : source;
    return gap;
}

INLINE void raise_group(BoundLoop loop, Vector *cells, Vector gap) {
    UNROLLED for (uint32_t j = loop.columns; j-- > 0;) cells[j] =
        pin(j == 7 ? max_u8_aside(cells[j], gap) : max_u8(cells[j], gap));
}

/* Each part of a group's work waits for the part before, so two neighbouring groups take turns. */
INLINE void step(const BoundCosts *costs, BoundLoop loop, const Vector *const *scores, size_t at, Strip *strip,
                 StripEdge *edge, bool odd, Vector *best) {
    const uint32_t columns = loop.columns, groups = STRIP / columns;
    Vector corner = edge->corner, along = edge->along;
    edge->corner = strip->cells[STRIP - 1];
    match_group(loop, scores, at, strip->cells, &corner);
    Vector top = top_of_group(loop, strip->cells);
    UNROLLED for (uint32_t group = 0; group < groups; group++) {
        const uint32_t next = (group + 1) * columns;
        if (next < STRIP) match_group(loop, scores + next, at, strip->cells + next, &corner);
        Vector gap = gap_of_group(costs, loop, top, &along, &strip->down[group], odd, best);
        if (next < STRIP) top = top_of_group(loop, strip->cells + next);
        raise_group(loop, strip->cells + group * columns, gap);
    }
    edge->along = along;
}

/* One pass over one target. Its state is the highest source, and then an edge for each residue. */
INLINE void pass_over_target(const BoundKernel *kernel, BoundLoop loop, Vector *state,
                             const Vector *const *profile_rows, uint32_t rows) {
    const BoundCosts *costs = &kernel->costs; /* in registers, they would push a gap out to the stack */
    Vector best = state[0];
    StripEdge *edges = (StripEdge *)(state + 1);
    Strip strip;
    UNROLLED for (int j = 0; j < STRIP; j++) strip.cells[j] = costs->zero,
                                             strip.down[j / NARROWEST_GROUP] = costs->least;
    for (size_t row = 0; row < rows; row += 2) {
        UNROLLED for (size_t odd = 0; odd < 2; odd++) {
            const Vector *scores[STRIP];
            UNROLLED for (int j = 0; j < STRIP; j++) scores[j] = profile_rows[row + odd] + j;
            step(costs, loop, scores, 0, &strip, &edges[row + odd], odd, &best);
        }
    }
    state[0] = best;
}

/* One pass over one query. Its state is the highest source, and then the cells and the gaps of each strip. */
INLINE void pass_over_query(BoundKernel *kernel, BoundLoop loop, Vector *state, const Vector *const *profile_rows,
                            uint32_t rows) {
    const BoundCosts costs = kernel->costs;
    const uint32_t groups = STRIP / loop.columns;
    Vector best = state[0], *saved = state + 1;
    UNROLLED for (int at = 0; at < PASS_ROWS; at++) kernel->edges[at] =
        (StripEdge){at % 2 ? costs.zero : kernel->odd_zero, costs.zero};
    for (const Vector *const *end = profile_rows + rows; profile_rows < end; profile_rows += STRIP) {
        /* A compiler that knows where the edges are moves them to the stack, and copies them about there. */
        StripEdge *edges = kernel->edges;
        __asm__ volatile("" : "+r"(edges));
        Strip strip;
        const Vector *scores[STRIP];
        UNROLLED for (int j = 0; j < STRIP; j++) scores[j] = profile_rows[j];
        UNROLLED for (int j = 0; j < STRIP; j++) strip.cells[j] = saved[j];
        UNROLLED for (uint32_t group = 0; group < groups; group++) strip.down[group] = saved[STRIP + group];
        UNROLLED for (size_t at = 0; at < PASS_ROWS; at++)
            step(&costs, loop, scores, at, &strip, &edges[at], at % 2, &best);
        UNROLLED for (int j = 0; j < STRIP; j++) *saved++ = strip.cells[j];
        UNROLLED for (uint32_t group = 0; group < groups; group++) *saved++ = strip.down[group];
    }
    state[0] = best;
}

/* Each loop is compiled for each of its constants, and has the registers to itself. */
__attribute__((noinline)) static void run_bound_pass(BoundKernel *kernel, BoundLoop loop, Vector *state,
                                                     const Vector *const *profile_rows, uint32_t rows) {
    if (loop.lanes_are_queries && loop.columns == 4)
        pass_over_target(kernel, (BoundLoop){4, true}, state, profile_rows, rows);
    else if (loop.lanes_are_queries)
        pass_over_target(kernel, (BoundLoop){8, true}, state, profile_rows, rows);
    else if (loop.columns == 4)
        pass_over_query(kernel, (BoundLoop){4, false}, state, profile_rows, rows);
    else
        pass_over_query(kernel, (BoundLoop){8, false}, state, profile_rows, rows);
}

static void set_up(BoundKernel *kernel, const Scoring *scoring, BoundLoop loop) {
    LaneReader *reader = &kernel->reader;
    const int32_t extend = scoring->gap_extend, raise = raises_odd_rows(loop) ? extend : 0;
    lane_reader_start(reader, scoring);
    /* Padding must lose an extension even where the potential rises. */
    const int32_t padding = -extend - 1, zero = BOUND_POTENTIAL - MIN(reader->lowest, padding);
    for (int letter = 0; letter <= PADDING; letter++)
        reader->tables[letter][PADDING] = reader->tables[PADDING][letter] = (uint8_t)padding;
    kernel->costs =
        (BoundCosts){splat_u8(zero), splat_u8(zero + scoring->gap_open + extend), splat_u8(scoring->gap_open),
                     splat_u8(extend + raise), splat_u8(extend + BOUND_POTENTIAL)};
    kernel->odd_zero = splat_u8(zero + raise);
    kernel->margin = extend + BOUND_POTENTIAL - zero - raise;
    kernel->limit = UINT8_MAX - (reader->highest + 1) - extend + kernel->margin;
}

/* A target's rows go two at a time, and a query's a strip at a time. */
static uint32_t row_count(const Tile *tile, uint32_t index) {
    uint32_t length = tile_side_sequence(&tile->rows, index).length;
    return tile->lanes_are_queries ? DIVIDE_UP(length, 2) * 2 : DIVIDE_UP(length, STRIP) * STRIP;
}

static size_t state_size(const Tile *tile, uint32_t columns, uint32_t rows) {
    return 1 + (size_t)rows + (tile->lanes_are_queries ? rows : columns == 4 ? rows / 4 : rows / 8);
}

static void find_profile_rows(const BoundKernel *kernel, const Tile *tile, uint32_t columns,
                              const Vector **profile_rows) {
    uint32_t steps[STRIP];
    for (uint32_t j = 0; j < STRIP; j++) steps[j] = (uint32_t)MAX(bound_potential_step(j, columns) + 1, 0);
    for (uint32_t i = 0; i < range_size(tile->rows.range); i++) {
        Sequence sequence = tile_side_sequence(&tile->rows, i);
        uint32_t filled = tile->lanes_are_queries ? 0 : DIVIDE_UP(sequence.length, columns) * columns;
        for (uint32_t row = 0, rows = row_count(tile, i); row < rows; row++) {
            uint8_t letter = row < sequence.length ? sequence.residues[row] : row < filled ? RESIDUE_X : PADDING;
            *profile_rows++ = tile->lanes_are_queries ? kernel->profile.of_queries[letter]
                                                      : kernel->profile.of_targets[letter][steps[row % STRIP]];
        }
    }
}

/* The sources start lower than they would be after a row, except those that go down to the first row. */
static void start_states(const BoundKernel *kernel, const Tile *tile, uint32_t columns, Vector *state, size_t size) {
    for (size_t i = 0; i < size; i++) state[i] = kernel->odd_zero;
    for (uint32_t i = 0; !tile->lanes_are_queries && i < range_size(tile->rows.range); i++) {
        state++;
        for (uint32_t strips = row_count(tile, i) / STRIP; strips; strips--) {
            state += STRIP;
            for (uint32_t group = 0; group < STRIP / columns; group++) *state++ = kernel->costs.least;
        }
    }
}

INLINE void fill_profile(BoundKernel *kernel, BoundLoop loop, int32_t extend, const Vector *codes) {
    for (uint32_t first = 0; first < (loop.lanes_are_queries ? STRIP : PASS_ROWS); first += 4) {
        Vector residues[4], shifts[4];
        memcpy(residues, codes + first, sizeof residues);
        UNROLLED for (uint32_t j = 0; j < 4; j++) shifts[j] = splat_u8(
            loop.lanes_are_queries ? bound_potential_step(first + j, loop.columns) : (j % 2 ? extend : -extend));
        for (int letter = 0; letter <= PADDING; letter++) {
            uint8_t table[TABLE_SIZE];
            memcpy(table, kernel->reader.tables[letter], sizeof table);
            UNROLLED for (uint32_t j = 0; j < 4; j++) {
                Vector scores = look_up(table, residues[j]) + shifts[j];
                if (loop.lanes_are_queries) {
                    kernel->profile.of_queries[letter][first + j] = scores;
                    continue;
                }
                kernel->profile.of_targets[letter][0][first + j] = scores - splat_u8(BOUND_POTENTIAL);
                kernel->profile.of_targets[letter][1][first + j] = scores;
                kernel->profile.of_targets[letter][2][first + j] = scores + splat_u8(1);
            }
        }
    }
}

static void write_bounds(const BoundKernel *kernel, Vector best, const TileSide *lanes, int32_t *scores) {
    int32_t too_high = kernel->limit >= BOUND_CEILING ? BOUND_CEILING : SCORE_UNKNOWN;
    for (uint32_t lane = 0; lane < range_size(lanes->range); lane++) {
        int32_t bound = best[lane] + kernel->margin;
        scores[tile_side_offset(lanes, lane)] = bound > kernel->limit ? too_high : bound;
    }
}

bool SIMD_NAME(bound_interseq)(const Scoring *scoring, uint32_t columns, const Tile *tile, Scratch *scratch,
                               GatePoll *poll, Error *error) {
    uint32_t sequences = range_size(tile->rows.range);
    size_t all_rows = 0, vectors = 0;
    for (uint32_t i = 0; i < sequences; i++) {
        all_rows += row_count(tile, i);
        vectors += state_size(tile, columns, row_count(tile, i));
    }
    BoundKernel *kernel =
        scratch_take(scratch, sizeof *kernel + vectors * VECTOR_BYTES + all_rows * sizeof(void *), error);
    if (!kernel) return false;
    Vector *const first_state = (Vector *)(kernel + 1);
    const Vector **const first_profile_rows = (const Vector **)(first_state + vectors);
    const BoundLoop loop = {columns, tile->lanes_are_queries};
    set_up(kernel, scoring, loop);
    start_states(kernel, tile, columns, first_state, vectors);
    find_profile_rows(kernel, tile, columns, first_profile_rows);

    const uint32_t length = tile_side_sequence(&tile->lanes, 0).length;
    const uint32_t group = tile->lanes_are_queries ? columns : 1, stride = tile->lanes_are_queries ? STRIP : PASS_ROWS;
    for (uint32_t place = 0; place < length; place += stride) {
        const Vector *codes = lane_reader_codes(&kernel->reader, &tile->lanes, place, group);
        if (tile->lanes_are_queries)
            fill_profile(kernel, (BoundLoop){columns, true}, scoring->gap_extend, codes);
        else
            fill_profile(kernel, (BoundLoop){columns, false}, scoring->gap_extend, codes);
        Vector *state = first_state;
        const Vector **profile_rows = first_profile_rows;
        for (uint32_t i = 0; i < sequences; i++) {
            uint32_t rows = row_count(tile, i);
            run_bound_pass(kernel, loop, state, profile_rows, rows);
            if (place + stride >= length)
                write_bounds(kernel, *state, &tile->lanes, tile->scores + tile_side_offset(&tile->rows, i));
            state += state_size(tile, columns, rows);
            profile_rows += rows;
        }
        if (!gate_poll_step(poll, (uint32_t)(all_rows + VECTOR_BYTES) * stride, error)) return false;
    }
    return true;
}
