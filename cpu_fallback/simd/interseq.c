/* Exact scores in bulk: the inter-sequence method of Rognes (2011, SWIPE), with one pair in each 8-bit lane.
 *
 * Each lane has a sequence of its own as the columns, and all lanes share the rows. A pass keeps a few columns in
 * registers and runs down the rows of every row sequence, so one profile of those columns serves thousands of rows.
 *
 * The textbook cell takes nine operations. Three changes bring it down to seven, none of which has to saturate:
 *  - A cell is stored on a slope, with one gap extension added for each step right or down: its level. A gap then keeps
 *    its stored value as it grows. Levels start again with each pass and each flight of rows, so that they stay small.
 *  - A cell hands its gaps to two neighbours. Raising these to 0 in the even columns keeps all cells at 0 or more.
 *  - A cell takes its gaps from two neighbours. Watching these in the odd columns sees each score, less a gap's cost.
 * The last two together hide scores that do not exceed that cost. */
#include "cpu_fallback/simd/interseq.h"

enum { MAX_FLIGHT = 32, MAX_LEVELS = MAX_FLIGHT + PASS_COLUMNS };

/* What a pass leaves for the next, in each row. */
typedef struct {
    Vector score, along;
} Edge;

/* The start of the scratch memory. Each row sequence's peaks (the highest gap seen on each level) and edges follow, and
 * then each one's rows of the profile. */
typedef struct {
    Vector profile[ALPHABET_SIZE + 1][PASS_COLUMNS];
    Vector zeros[MAX_LEVELS]; /* how 0 is stored on each level */
    Vector open, pass_rise, flight_rise;
    LaneReader reader;
    uint32_t flight, levels;
    int32_t extend, gap, limit; /* no byte wraps before a score has passed the limit */
} Kernel;

/* A pass's columns between two rows: the next row's scores by the diagonal, and its gaps from above. */
typedef struct {
    Vector diagonal[PASS_COLUMNS], down[PASS_COLUMNS];
} Columns;

/* Rows go two at a time. */
static uint32_t row_count(const TileSide *rows, uint32_t index) {
    return (sequence_at(rows->set, index).length + 1) & ~1U;
}

static void set_up(Kernel *kernel, const Scoring *scoring) {
    lane_reader_start(&kernel->reader, scoring);
    int32_t extend = scoring->gap_extend, gap = scoring->gap_open + extend;
    int32_t zero = MAX(gap, -kernel->reader.lowest);
    int32_t flight = MAX(MAX_FLIGHT / extend & ~1, 2), levels = flight + PASS_COLUMNS;
    for (int level = 0; level < levels; level++) kernel->zeros[level] = splat_u8(zero + level * extend);
    kernel->open = splat_u8(scoring->gap_open);
    kernel->pass_rise = splat_u8(PASS_COLUMNS * extend);
    kernel->flight_rise = splat_u8(flight * extend);
    kernel->flight = (uint32_t)flight;
    kernel->levels = (uint32_t)levels;
    kernel->extend = extend;
    kernel->gap = gap;
    kernel->limit = UINT8_MAX - zero - (levels - 1) * extend - kernel->reader.highest;
}

/* Sets the state of all row sequences to the matrix's left edge. A sequence's profile rows end with one to spare. */
static void start_rows(const Kernel *kernel, const TileSide *rows, Vector *state, const Vector **profile_rows) {
    for (uint32_t index = rows->range.first; index < rows->range.end; index++) {
        Sequence sequence = sequence_at(rows->set, index);
        uint32_t count = row_count(rows, index);
        for (uint32_t level = 0; level < kernel->levels; level++) *state++ = kernel->zeros[level];
        for (uint32_t row = 0, level = 0; row < count; row++, level = level + 1 < kernel->flight ? level + 1 : 0) {
            *state++ = kernel->zeros[level + PASS_COLUMNS - 1];
            *state++ = kernel->zeros[level];
        }
        for (uint32_t row = 0; row <= count; row++)
            *profile_rows++ = kernel->profile[row < sequence.length ? sequence.residues[row] : PADDING];
    }
}

/* A step on the diagonal rises two levels, but into the first column it also undoes the last pass's rise. */
static void fill_profile(Kernel *kernel, const Vector *codes) {
    Vector columns[PASS_COLUMNS];
    memcpy(columns, codes, sizeof columns);
    Vector rise = splat_u8(2 * kernel->extend), first_rise = rise - kernel->pass_rise;
    for (int letter = 0; letter <= PADDING; letter++) {
        uint8_t table[TABLE_SIZE];
        memcpy(table, kernel->reader.tables[letter], sizeof table);
        UNROLLED for (int j = 0; j < PASS_COLUMNS; j++) kernel->profile[letter][j] =
            look_up(table, columns[j]) + (j ? rise : first_rise);
    }
}

/* Column j of one row. `zeros` and `peaks` start at the row's level, and `next` is the profile of the row below. */
INLINE void next_cell(Columns *columns, int j, Edge *left, const Vector *next, Vector open, const Vector *zeros,
                      Vector *peaks) {
    Vector diagonal = columns->diagonal[j], opened;
    columns->diagonal[j] = pin(left->score + next[j]);
    if (j % 2) {
        Vector gaps = pin(max_u8(left->along, columns->down[j]));
        left->score = pin(max_u8(diagonal, gaps));
        opened = pin(left->score - open);
        raise_u8(&peaks[j], gaps);
    } else {
        /* No gap opens from the gap along the row: two gaps that touch score the same in the other order. */
        Vector above = pin(max_u8(diagonal, columns->down[j]));
        opened = pin(above - open);
        left->score = pin(max_u8(above, left->along));
        opened = pin(max_u8(opened, zeros[j + 1]));
    }
    left->along = pin(max_u8(left->along, opened));
    columns->down[j] = pin(j % 2 ? max_u8(columns->down[j], opened) : max_u8_aside(columns->down[j], opened));
}

/* The lower row runs one column behind, which gives the processor two chains of work that do not wait for each other.
 */
INLINE void next_two_rows(const Kernel *kernel, Columns *columns, Edge *edges, const Vector *const *profile_rows,
                          Vector open, const Vector *zeros, Vector *peaks) {
    Edge upper = edges[0], lower = edges[1];
    const Vector *below_upper = profile_rows[1], *below_lower = profile_rows[2];
    next_cell(columns, 0, &upper, below_upper, open, zeros, peaks);
    UNROLLED for (int j = 1; j < PASS_COLUMNS; j++) {
        next_cell(columns, j, &upper, below_upper, open, zeros, peaks);
        next_cell(columns, j - 1, &lower, below_lower, open, zeros + 1, peaks + 1);
    }
    edges[0] = (Edge){upper.score, upper.along - kernel->pass_rise};
    next_cell(columns, PASS_COLUMNS - 1, &lower, below_lower, open, zeros + 1, peaks + 1);
    edges[1] = (Edge){lower.score, lower.along - kernel->pass_rise};
}

/* One pass over one row sequence. It has the registers to itself. */
__attribute__((noinline)) static void run_pass(const Kernel *kernel, Vector *peaks, const Vector *const *profile_rows,
                                               uint32_t rows) {
    Edge *edges = (Edge *)(peaks + kernel->levels);
    Vector open = kernel->open, corner = kernel->zeros[0] - (kernel->zeros[2] - kernel->zeros[0]);
    Columns columns;
    UNROLLED for (int j = 0; j < PASS_COLUMNS; j++) {
        columns.diagonal[j] = corner + (kernel->zeros[j ? j : PASS_COLUMNS] - kernel->zeros[0]) + profile_rows[0][j];
        columns.down[j] = kernel->zeros[j];
    }
    const size_t flight = kernel->flight;
    size_t level = 0;
    for (const Edge *end = edges + rows; edges < end; edges += 2, profile_rows += 2, level += 2) {
        if (RARELY(level == flight)) {
            level = 0;
            Vector rise = kernel->flight_rise;
            UNROLLED for (int j = 0; j < PASS_COLUMNS; j++) {
                columns.diagonal[j] -= rise;
                columns.down[j] -= rise;
            }
        }
        next_two_rows(kernel, &columns, edges, profile_rows, open, kernel->zeros + level, peaks + level);
    }
    /* The last row has no neighbour below to watch it. */
    UNROLLED for (size_t j = 1; j < PASS_COLUMNS; j += 2) peaks[level + j] = max_u8(peaks[level + j], columns.down[j]);
}

static void write_scores(const Kernel *kernel, const Vector *peaks, const TileSide *lanes, int32_t *scores) {
    Vector best = {0};
    for (uint32_t level = 0; level < kernel->levels; level++) best = max_u8(best, peaks[level] - kernel->zeros[level]);
    for (uint32_t lane = 0; lane < range_size(lanes->range); lane++) {
        int32_t score = best[lane] + kernel->gap;
        scores[tile_side_offset(lanes, lane)] = score > kernel->gap && score <= kernel->limit ? score : SCORE_UNKNOWN;
    }
}

bool SIMD_NAME(score_interseq)(const Scoring *scoring, const Tile *tile, Scratch *scratch, GatePoll *poll,
                               Error *error) {
    const TileSide *rows = &tile->rows;
    size_t sequences = range_size(rows->range);
    size_t most_rows = rows->set->starts[rows->range.end] - rows->set->starts[rows->range.first] + sequences;
    size_t vectors = sequences * MAX_LEVELS + 2 * most_rows;
    Kernel *kernel = scratch_take(
        scratch, sizeof *kernel + vectors * VECTOR_BYTES + (most_rows + sequences) * sizeof(void *), error);
    if (!kernel) return false;
    Vector *const first_state = (Vector *)(kernel + 1);
    const Vector **const first_profile_rows = (const Vector **)(first_state + vectors);
    set_up(kernel, scoring);
    start_rows(kernel, rows, first_state, first_profile_rows);

    uint32_t width = tile_side_sequence(&tile->lanes, 0).length;
    for (uint32_t column = 0; column < width; column += PASS_COLUMNS) {
        fill_profile(kernel, lane_reader_codes(&kernel->reader, &tile->lanes, column, 1));
        Vector *state = first_state;
        const Vector **profile_rows = first_profile_rows;
        for (uint32_t i = 0; i < sequences; i++) {
            uint32_t count = row_count(rows, rows->range.first + i);
            run_pass(kernel, state, profile_rows, count);
            if (column + PASS_COLUMNS >= width)
                write_scores(kernel, state, &tile->lanes, tile->scores + i * rows->stride);
            state += kernel->levels + 2 * count;
            profile_rows += count + 1;
        }
        if (!gate_poll_step(poll, (uint32_t)(most_rows + VECTOR_BYTES) * PASS_COLUMNS, error)) return false;
    }
    return true;
}
