/* The pair kernel: one group finds one pair's exact score in 32 bits and, if asked, the path of the tie rule (hits.h).
 *
 * Seeking sweeps the matrix a panel of columns at a time, saves each panel's last column and finds the end cell.
 * Walking then recomputes one panel at a time, from the end cell's leftwards, now noting each cell's moves, and lane 0
 * follows them. So a pair needs a word for every 256 cells, and the ties are those of the full matrix.
 * As in score.h, a launch runs a given number of steps, and the next one goes on from there. */

/* A cell's moves take four bits: where its score came from, and whether gaps that leave it open here. */
#define FROM_START 0
#define FROM_ABOVE 1 /* this and the next are also the steps of those gaps' runs */
#define FROM_LEFT 2
#define FROM_DIAGONAL 3
#define OPENS_DOWN (FROM_ABOVE << 2)
#define OPENS_ALONG (FROM_LEFT << 2)

#define WALK_AHEAD 12U

/* One lane's registers, which outlive a launch in the pair's scratch memory. */
typedef struct {
    int32_t h[TRACE_LANE_COLUMNS], down[TRACE_LANE_COLUMNS];
    int32_t along, corner;
    int32_t best;
    uint32_t best_row, best_column;
} TraceLane;

/* A lane's gains for a letter are the eight signed bytes of profile[letter][lane]. */
FUNCTION void build_trace_profile(LOCAL uint2 *profile, GLOBAL const int8_t *matrix, GLOBAL const uint8_t *columns,
                                  uint32_t column_count, uint32_t first_column) {
    uint32_t letters[TRACE_LANE_COLUMNS];
    UNROLL for (uint32_t j = 0; j < TRACE_LANE_COLUMNS; j++) {
        letters[j] = first_column + j < column_count ? columns[first_column + j] : FILLER;
    }
    for (uint32_t letter = 0; letter < FILLER; letter++) {
        uint32_t words[2] = {0, 0};
        UNROLL for (uint32_t j = 0; j < TRACE_LANE_COLUMNS; j++) {
            words[j / 4] |= (uint32_t)(uint8_t)matrix[letter * MATRIX_STRIDE + letters[j]] << j % 4 * 8;
        }
        profile[letter * TRACE_LANES + THREAD] = pair_of(words[0], words[1]);
    }
}

/* Computes the lane's cells of one row. Returns their moves or, if those are not wanted, the highest of
 * score * 8 + the number of columns to the cell's right. */
FUNCTION uint32_t trace_row(TraceLane *own, const TraceLaunch launch, uint2 gains, uint2 left, bool want_moves) {
    uint32_t outcome = 0;
    int32_t diagonal = own->corner;
    own->corner = (int32_t)left.x;
    own->along = (int32_t)left.y;
    UNROLL for (int j = 0; j < TRACE_LANE_COLUMNS; j++) {
        const int32_t match = diagonal + (int8_t)((j < 4 ? gains.x : gains.y) >> j % 4 * 8);
        const int32_t h = max(max(max(match, own->down[j]), 0), own->along);
        const int32_t opened = h - launch.gap_first;
        const int32_t along = own->along - launch.gap_extend, down = own->down[j] - launch.gap_extend;
        if (want_moves) {
            const uint32_t from = h == match        ? (diagonal ? FROM_DIAGONAL : FROM_START)
                                  : h == own->along ? FROM_LEFT
                                                    : FROM_ABOVE;
            outcome |= (from | (opened >= along ? OPENS_ALONG : 0) | (opened >= down ? OPENS_DOWN : 0)) << 4 * j;
        } else {
            outcome = max(outcome, (uint32_t)(h * TRACE_LANE_COLUMNS + TRACE_LANE_COLUMNS - 1 - j));
        }
        diagonal = own->h[j];
        own->h[j] = h;
        own->along = max(along, opened);
        own->down[j] = max(down, opened);
    }
    return outcome;
}

FUNCTION bool ends_before(int32_t score, uint32_t row, uint32_t column, int32_t other_score, uint32_t other_row,
                          uint32_t other_column) {
    return score != other_score ? score > other_score : row != other_row ? row < other_row : column < other_column;
}

/* The word that holds a cell's moves. They are stored by step, and each lane is a row behind the one before. */
FUNCTION uint32_t moves_of(uint32_t row, uint32_t column) {
    const uint32_t lane = column % TRACE_COLUMNS / TRACE_LANE_COLUMNS;
    return (row + lane) * TRACE_LANES + lane;
}

/* Follows the moves from the walk's cell until it leaves the panel or reaches the path's start. */
FUNCTION void walk_panel(LOCAL TraceProgress *shared, GLOBAL const uint32_t *moves, GLOBAL uint32_t *runs,
                         uint32_t run_limit) {
    TraceProgress walk = *shared;
    uint32_t run = walk.run_count ? runs[--walk.run_count] : 0;
    while (walk.phase != TRACE_DONE && walk.column / TRACE_COLUMNS == walk.panel) {
        /* Most paths keep to the diagonal, and each step waits for its load. */
        if (min(walk.row, walk.column % TRACE_COLUMNS) >= WALK_AHEAD)
            load_soon(moves + moves_of(walk.row - WALK_AHEAD, walk.column - WALK_AHEAD));
        const uint32_t move = moves[moves_of(walk.row, walk.column)] >> walk.column % TRACE_LANE_COLUMNS * 4;
        const uint32_t from = walk.gap && !(move & walk.gap << 2) ? walk.gap : move & 3;
        walk.gap = from == FROM_ABOVE || from == FROM_LEFT ? from : 0;
        if (run && (run & 3) != walk.gap) runs[walk.run_count++] = run, run = 0;
        run = (run | walk.gap) + 4;

        const uint32_t up = from != FROM_LEFT, back = from != FROM_ABOVE;
        /* Only faulty hardware reaches the limits; the host then finds the path unsound. */
        if (from == FROM_START || walk.row < up || walk.column < back || walk.run_count + 1 >= run_limit)
            walk.phase = TRACE_DONE;
        else
            walk.row -= up, walk.column -= back;
    }
    runs[walk.run_count++] = run;
    walk.panel = walk.column / TRACE_COLUMNS;
    *shared = walk;
}

/* This lane's part of a finished path's score. It uses nothing of the matrix that was computed, so it is a check. */
FUNCTION int32_t score_path(const TraceLaunch launch, GLOBAL const int8_t *matrix, GLOBAL const uint8_t *residues,
                            const TracePair pair, const TraceProgress path, GLOBAL const uint32_t *runs) {
    int32_t score = 0;
    uint32_t row = path.row, column = path.column;
    for (uint32_t i = path.run_count; i-- > 0;) {
        const uint32_t gap = runs[i] & 3, length = runs[i] >> 2;
        for (uint32_t k = THREAD; !gap && k < length && row + k < pair.row_count && column + k < pair.column_count;
             k += TRACE_LANES)
            score += matrix[residues[pair.rows + row + k] * MATRIX_STRIDE + residues[pair.columns + column + k]];
        if (gap && THREAD == 0) score -= launch.gap_first + (int32_t)(length - 1) * launch.gap_extend;
        if (gap != FROM_LEFT) row += length;
        if (gap != FROM_ABOVE) column += length;
    }
    return score;
}

KERNEL(trace_pairs, TRACE_LANES, 1)
(const TraceLaunch launch, GLOBAL const int8_t *RESTRICT matrix, GLOBAL const uint8_t *RESTRICT residues,
 GLOBAL const TracePair *RESTRICT pairs, GLOBAL TraceProgress *progresses, GLOBAL uint32_t *scratch) {
    SHARED uint2 profile[FILLER * TRACE_LANES];
    SHARED uint32_t ends[3][TRACE_LANES];
    SHARED TraceProgress progress; /* only lane 0 writes it, between barriers */
    DECLARE_EXCHANGE(TRACE_LANES);
    const TracePair pair = pairs[GROUP];
    GLOBAL TraceLane *saved = (GLOBAL TraceLane *)(scratch + pair.state) + THREAD;
    GLOBAL uint32_t *moves = scratch + pair.moves;
    const uint32_t panel_count = (pair.column_count + TRACE_COLUMNS - 1) / TRACE_COLUMNS;

    if (THREAD == 0) progress = progresses[GROUP], progress.steps_run = 0;
    BARRIER();
    TraceLane own = {{0}, {0}, 0, 0, 0, 0, 0};
    if (progress.phase == TRACE_SEEKING || progress.phase == TRACE_WALKING) own = *saved;

    while (progress.phase != TRACE_DONE && progress.steps_run < launch.steps) {
        const bool walking = progress.phase == TRACE_WALKING;
        const uint32_t panel = progress.panel, first_step = progress.step;
        const uint32_t first_column = panel * TRACE_COLUMNS + THREAD * TRACE_LANE_COLUMNS;
        const uint32_t row_count = walking ? progress.row + 1 : pair.row_count;
        const uint32_t panel_steps = row_count + TRACE_LANES - 1;
        const uint32_t end_step = min(panel_steps, first_step + (launch.steps - progress.steps_run));
        /* An edge holds a cell's score and, in the low byte, how far the gap that leaves it is below that. Without
         * paths, all panels share one column of edges. */
        const uint32_t edge_stride = launch.with_paths ? pair.row_count : 0;
        const bool reads_edge = THREAD == 0 && panel > 0;
        const bool writes_edge = THREAD == TRACE_LANES - 1 && !walking && panel + 1 < panel_count;
        const uint32_t edge_in = pair.edges + (panel - 1) * edge_stride, edge_out = edge_in + edge_stride;

        build_trace_profile(profile, matrix, residues + pair.columns, pair.column_count, first_column);
        if (first_step == 0) {
            UNROLL for (int j = 0; j < TRACE_LANE_COLUMNS; j++) own.h[j] = own.down[j] = 0;
            own.along = own.corner = 0;
        }
        /* Rows above the first wrap around and so fail the test for rows below the last. Loads run a step ahead. */
        uint32_t row = first_step - THREAD;
        uint32_t next_letter = row < row_count ? residues[pair.rows + row] : 0;
        uint32_t next_edge = reads_edge && row < row_count ? scratch[edge_in + row] : 0;
        for (uint32_t step = first_step; step < end_step; step++, row++) {
            uint2 left = from_left_lane((uint32_t)own.h[TRACE_LANE_COLUMNS - 1], (uint32_t)own.along, step);
            if (THREAD == 0) left = pair_of(next_edge >> 8, (next_edge >> 8) - (next_edge & 255));
            const uint2 gains = profile[next_letter * TRACE_LANES + THREAD];
            if (row + 1 < row_count) {
                next_letter = residues[pair.rows + row + 1];
                if (reads_edge) next_edge = scratch[edge_in + row + 1];
            }
            if (row < row_count && walking) {
                moves[step * TRACE_LANES + THREAD] = trace_row(&own, launch, gains, left, true);
            } else if (row < row_count) {
                const uint32_t top = trace_row(&own, launch, gains, left, false);
                const int32_t score = (int32_t)(top / TRACE_LANE_COLUMNS), h = own.h[TRACE_LANE_COLUMNS - 1];
                if (score > own.best || (score == own.best && row < own.best_row)) {
                    own.best = score, own.best_row = row;
                    own.best_column = first_column + TRACE_LANE_COLUMNS - 1 - top % TRACE_LANE_COLUMNS;
                }
                if (writes_edge) scratch[edge_out + row] = (uint32_t)(h << 8 | (h - own.along));
            }
        }

        ends[0][THREAD] = (uint32_t)own.best, ends[1][THREAD] = own.best_row, ends[2][THREAD] = own.best_column;
        BARRIER();
        if (THREAD == 0) {
            progress.steps_run += end_step - first_step;
            progress.step = end_step % panel_steps;
            if (!walking) progress.phase = TRACE_SEEKING;
            if (end_step == panel_steps && walking) {
                walk_panel(&progress, moves, scratch + pair.runs, 2 * pair.column_count);
                progress.steps_run += TRACE_COLUMNS; /* about what the walk costs */
            } else if (end_step == panel_steps && ++progress.panel == panel_count) {
                for (uint32_t i = 0; i < TRACE_LANES; i++)
                    if (ends_before((int32_t)ends[0][i], ends[1][i], ends[2][i], progress.score, progress.row,
                                    progress.column))
                        progress.score = (int32_t)ends[0][i], progress.row = ends[1][i], progress.column = ends[2][i];
                progress.panel = progress.column / TRACE_COLUMNS;
                progress.phase = launch.with_paths ? TRACE_WALKING : TRACE_DONE;
            }
            if (progress.phase == TRACE_DONE && launch.with_paths) {
                progress.first_run = atomic_add(scratch + launch.paths, progress.run_count);
                for (uint32_t i = 0; i < progress.run_count; i++)
                    scratch[launch.paths + 1 + progress.first_run + i] = scratch[pair.runs + i];
            }
        }
        BARRIER();
    }
    if (progress.phase != TRACE_DONE) *saved = own;

    const bool has_new_path = launch.with_paths && progress.phase == TRACE_DONE && progress.steps_run;
    GLOBAL const uint32_t *path = scratch + launch.paths + 1 + progress.first_run;
    ends[0][THREAD] = has_new_path ? (uint32_t)score_path(launch, matrix, residues, pair, progress, path) : 0;
    BARRIER();
    if (THREAD != 0) return;
    for (uint32_t i = 0; i < TRACE_LANES; i++) progress.path_score += (int32_t)ends[0][i];
    progresses[GROUP] = progress;
}
