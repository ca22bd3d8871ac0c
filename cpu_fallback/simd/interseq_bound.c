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
 * even ones need raising to their least. With targets in the lanes, odd rows are stored one extension higher, so that a
 * gap goes down to them unchanged. */
#include "cpu_fallback/simd/interseq.h"

enum {
    STRIP = 2 * PASS_COLUMNS, /* at most; a cell needs one register here, where an exact one needs two */
    /* With targets in the lanes. Maxima taken aside need registers of their own, so a strip is then narrower, and goes
     * further between two visits to memory. */
    QUERY_STRIP = HAVE_MAX_ASIDE ? STRIP / 2 : STRIP,
    PASS_ROWS = HAVE_MAX_ASIDE ? 16 : 8,
    /* Taken aside, a highest source is raised in memory, and must not wait for its neighbour's store. */
    BESTS = HAVE_MAX_ASIDE ? 2 : 1,
    NARROWEST_GROUP = 4,
    /* With targets in the lanes, a letter has a row of the profile for each of the potential's steps. */
    POTENTIAL_STEPS = 3,
};

typedef struct {
    Vector zero, least, open, extend, crossing, least_plus_extend;
} BoundCosts;

/* The constants for which a loop is compiled. */
typedef struct {
    uint32_t columns;
    bool lanes_are_queries;
} BoundLoop;

INLINE uint32_t groups_in_strip(BoundLoop loop) {
    const uint32_t cells = loop.lanes_are_queries ? STRIP : QUERY_STRIP;
    return loop.columns == 4 ? cells / 4 : cells / 8;
}

/* The vectors that a strip keeps between two passes over its query: its cells, and then its groups' sources. */
INLINE size_t saved_size(BoundLoop loop) {
    return QUERY_STRIP + groups_in_strip(loop);
}

/* What the registers hold. */
typedef struct {
    Vector cells[STRIP], down[STRIP / NARROWEST_GROUP];
    Vector corner, along; /* as in a StripEdge, from a group to the next */
    Vector *bests;        /* the highest sources, of the groups in turn */
} Strip;

/* A group of a strip, in one of its steps. */
typedef struct {
    uint32_t row, group;
} Place;

INLINE Place place_of(uint32_t index, uint32_t groups) {
    return (Place){index / groups, index % groups};
}

INLINE bool ends_strip(BoundLoop loop, Place at) {
    return at.group + 1 == groups_in_strip(loop);
}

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

/* Takes a group's cells to their matches in the next row. `profile_rows` has a row for each residue of the side that is
 * not in the lanes. */
INLINE void match_group(BoundLoop loop, const Vector *const *profile_rows, StripEdge *edges, Strip *strip, Place at) {
    const uint32_t first = at.group * loop.columns, last = first + loop.columns - 1;
    Vector *cells = strip->cells, corner = at.group ? strip->corner : edges[at.row].corner;
    *(ends_strip(loop, at) ? &edges[at.row].corner : &strip->corner) = cells[last];
    UNROLLED for (uint32_t j = last + 1; j-- > first;) cells[j] =
        pin((j > first ? cells[j - 1] : corner) +
            (loop.lanes_are_queries ? profile_rows[at.row][j] : profile_rows[j][at.row]));
}

INLINE Vector top_of_four(const Vector *cells) {
    return pin(max_u8(pin(max_u8(cells[0], cells[1])), pin(max_u8(cells[2], cells[3]))));
}

INLINE Vector top_of_group(BoundLoop loop, const Strip *strip, Place at) {
    const Vector *cells = strip->cells + at.group * loop.columns;
    Vector top = top_of_four(cells + loop.columns - 4);
    return loop.columns == 8 ? pin(max_u8(top, top_of_four(cells))) : top;
}

/* Returns a group's gap, and leaves the sources for the groups after it and below it. */
INLINE Vector gap_of_group(BoundLoop loop, const BoundCosts *costs, StripEdge *edges, Strip *strip, Place at,
                           Vector top) {
    const bool odd = at.row % 2;
    Vector along = at.group ? strip->along : edges[at.row].along;
    Vector source = pin(max_u8(top, pin(max_u8(along, strip->down[at.group]))));
    *(ends_strip(loop, at) ? &edges[at.row].along : &strip->along) = pin(source - costs->crossing);
    Vector gap = pin(source - costs->open);
    Vector *down = &strip->down[at.group];
    if (odd) {
        Vector *best = &strip->bests[at.group % BESTS];
        raise_u8(best, source);
        if (!HAVE_MAX_ASIDE) pin(*best);
        *down = pin(lower_u8(source, costs->extend, costs->least, costs->least_plus_extend));
    } else {
        *down = loop.lanes_are_queries ? pin(source - costs->extend) : source;
    }
    return gap;
}

/* One of every eight cells is raised aside, which gives the two ports equal work. */
INLINE void raise_group(BoundLoop loop, Strip *strip, Place at, Vector gap) {
    Vector *cells = strip->cells + at.group * loop.columns;
    UNROLLED for (uint32_t j = loop.columns; j-- > 0;) cells[j] =
        pin((at.row + 1) * loop.columns % 8 + j == 7 ? max_u8_aside(cells[j], gap) : max_u8(cells[j], gap));
}

/* Takes a strip down an even number of rows. Each of a group's four stages waits for the one before, so this is a
 * software pipeline, through which the groups follow each other row after row. A group's matches must come after it was
 * raised in the row above, so a strip of few groups has a short pipeline. */
INLINE void take_steps(BoundLoop loop, const BoundCosts *costs, const Vector *const *profile_rows, StripEdge *edges,
                       Strip *strip, uint32_t rows) {
    const uint32_t groups = groups_in_strip(loop), count = rows * groups, lead = groups > 2 ? 2 : 1, lag = groups > 1;
    Vector top = {0}, gaps[2];
    UNROLLED for (uint32_t ahead = 0; ahead < lead + count + lag; ahead++) {
        const uint32_t own = ahead - lead, behind = own - lag; /* these wrap until the pipeline has filled */
        if (own < count) gaps[own % 2] = gap_of_group(loop, costs, edges, strip, place_of(own, groups), top);
        if (behind < count) raise_group(loop, strip, place_of(behind, groups), gaps[behind % 2]);
        if (ahead < count) match_group(loop, profile_rows, edges, strip, place_of(ahead, groups));
        if (own + 1 < count) top = top_of_group(loop, strip, place_of(own + 1, groups));
    }
}

INLINE Strip start_strip(Vector bests[BESTS], Vector best) {
    for (int i = 0; i < BESTS; i++) bests[i] = best;
    return (Strip){.bests = bests};
}

/* One pass over one target. Its state is the highest source, and then an edge for each residue. */
INLINE void pass_over_target(const BoundKernel *kernel, BoundLoop loop, Vector *state,
                             const Vector *const *profile_rows, uint32_t rows) {
    const BoundCosts *costs = &kernel->costs; /* in registers, they would push a gap out to the stack */
    StripEdge *edges = (StripEdge *)(state + 1);
    Vector bests[BESTS];
    Strip strip = start_strip(bests, state[0]);
    UNROLLED for (int j = 0; j < STRIP; j++) strip.cells[j] = costs->zero,
                                             strip.down[j / NARROWEST_GROUP] = costs->least;
    for (size_t row = 0; row < rows; row += 2) {
        const Vector *const scores[] = {profile_rows[row], profile_rows[row + 1]};
        take_steps(loop, costs, scores, edges + row, &strip, 2);
    }
    state[0] = max_u8(bests[0], bests[BESTS - 1]);
}

/* One pass over one query. Its state is the highest source, and then the cells and the gaps of each strip. */
INLINE void pass_over_query(BoundKernel *kernel, BoundLoop loop, Vector *state, const Vector *const *profile_rows,
                            uint32_t rows) {
    const BoundCosts costs = kernel->costs;
    const uint32_t groups = groups_in_strip(loop);
    Vector bests[BESTS];
    Strip strip = start_strip(bests, state[0]);
    Vector *saved = state + 1;
    UNROLLED for (int at = 0; at < PASS_ROWS; at++) kernel->edges[at] =
        (StripEdge){at % 2 ? costs.zero : kernel->odd_zero, costs.zero};
    for (const Vector *const *end = profile_rows + rows; profile_rows < end; profile_rows += QUERY_STRIP) {
        /* A compiler that knows where the edges are moves them to the stack, and copies them about there. */
        StripEdge *edges = kernel->edges;
        __asm__ volatile("" : "+r"(edges));
        const Vector *scores[QUERY_STRIP];
        UNROLLED for (int j = 0; j < QUERY_STRIP; j++) scores[j] = profile_rows[j];
        UNROLLED for (int j = 0; j < QUERY_STRIP; j++) strip.cells[j] = saved[j];
        UNROLLED for (uint32_t group = 0; group < groups; group++) strip.down[group] = saved[QUERY_STRIP + group];
        take_steps(loop, &costs, scores, edges, &strip, PASS_ROWS);
        UNROLLED for (int j = 0; j < QUERY_STRIP; j++) *saved++ = strip.cells[j];
        UNROLLED for (uint32_t group = 0; group < groups; group++) *saved++ = strip.down[group];
    }
    state[0] = max_u8(bests[0], bests[BESTS - 1]);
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
    const int32_t extend = scoring->gap_extend, raise = loop.lanes_are_queries ? 0 : extend;
    lane_reader_start(reader, scoring);
    /* Padding must lose an extension even where the potential rises. */
    const int32_t padding = -extend - 1, zero = BOUND_POTENTIAL - MIN(reader->lowest, padding);
    for (int letter = 0; letter <= PADDING; letter++)
        reader->tables[letter][PADDING] = reader->tables[PADDING][letter] = (uint8_t)padding;
    const int32_t least = zero + scoring->gap_open + extend, fall = extend + raise;
    kernel->costs = (BoundCosts){.zero = splat_u8(zero),
                                 .least = splat_u8(least),
                                 .open = splat_u8(scoring->gap_open),
                                 .extend = splat_u8(fall),
                                 .crossing = splat_u8(extend + BOUND_POTENTIAL),
                                 .least_plus_extend = splat_u8(least + fall)};
    kernel->odd_zero = splat_u8(zero + raise);
    kernel->margin = extend + BOUND_POTENTIAL - zero - raise;
    kernel->limit = UINT8_MAX - (reader->highest + 1) - extend + kernel->margin;
}

/* A target's rows go two at a time, and a query's a strip at a time. */
static uint32_t row_count(const Tile *tile, uint32_t index) {
    uint32_t length = tile_side_sequence(&tile->rows, index).length;
    return tile->lanes_are_queries ? DIVIDE_UP(length, 2) * 2 : DIVIDE_UP(length, QUERY_STRIP) * QUERY_STRIP;
}

static size_t state_size(BoundLoop loop, size_t rows) {
    return 1 + (loop.lanes_are_queries ? 2 * rows : rows / QUERY_STRIP * saved_size(loop));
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
static void start_state(const BoundKernel *kernel, BoundLoop loop, Vector *state, size_t size) {
    const size_t saved = saved_size(loop);
    for (size_t i = 0; i < size; i++) state[i] = kernel->odd_zero;
    for (Vector *strip = state + 1; !loop.lanes_are_queries && strip < state + size; strip += saved)
        for (size_t i = QUERY_STRIP; i < saved; i++) strip[i] = kernel->costs.least;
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
    const BoundLoop loop = {columns, tile->lanes_are_queries};
    uint32_t sequences = range_size(tile->rows.range);
    size_t all_rows = 0, vectors = 0;
    for (uint32_t i = 0; i < sequences; i++) {
        all_rows += row_count(tile, i);
        vectors += state_size(loop, row_count(tile, i));
    }
    BoundKernel *kernel =
        scratch_take(scratch, sizeof *kernel + vectors * VECTOR_BYTES + all_rows * sizeof(void *), error);
    if (!kernel) return false;
    Vector *const first_state = (Vector *)(kernel + 1);
    const Vector **const first_profile_rows = (const Vector **)(first_state + vectors);
    set_up(kernel, scoring, loop);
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
            size_t size = state_size(loop, rows);
            if (!place) start_state(kernel, loop, state, size);
            run_bound_pass(kernel, loop, state, profile_rows, rows);
            if (place + stride >= length)
                write_bounds(kernel, *state, &tile->lanes, tile->scores + tile_side_offset(&tile->rows, i));
            state += size;
            profile_rows += rows;
        }
        if (!gate_poll_step(poll, (uint32_t)(all_rows + VECTOR_BYTES) * stride, error)) return false;
    }
    return true;
}
