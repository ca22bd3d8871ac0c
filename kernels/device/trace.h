/* The pair kernel: a group finds a pair's exact score and, if asked, the path of the tie rule (hits.h), and then takes
 * the next pair that is free.
 *
 * Seeking sweeps the matrix a panel of columns at a time (sweep.h), saves each panel's last column and finds the end
 * cell. Walking sweeps the panel that the walk is in again, down to its cell, and notes the moves of the last rows.
 * Lane 0 follows those as far as they reach. So a pair needs a word for every 256 cells, and the ties are those of the
 * full matrix. As in score.h, a launch runs a given number of steps, and the next one goes on from there. */

#define WALK_AHEAD 12U
#define UP_TO_GRAIN(steps) (((steps) + STEP_GRAIN - 1) / STEP_GRAIN * STEP_GRAIN)

FUNCTION uint32_t lane_of(uint32_t column) {
    return column % TRACE_COLUMNS / TRACE_LANE_COLUMNS;
}

/* The word that holds a cell's moves, counted from the panel's first step. */
FUNCTION uint32_t moves_of(uint32_t row, uint32_t column) {
    return (row + lane_of(column)) * TRACE_LANES + lane_of(column);
}

/* The first step whose moves a walk from this cell needs, if it takes the diagonal and some gaps to the panel's edge.
 */
FUNCTION uint32_t first_kept_step(uint32_t row, uint32_t column) {
    const uint32_t rise = column % TRACE_COLUMNS + TRACE_SLACK;
    return row > rise ? (row - rise) / STEP_GRAIN * STEP_GRAIN : 0;
}

/* Follows the moves from the walk's cell until it leaves them or reaches the path's start. */
FUNCTION void walk_panel(LOCAL TraceProgress *shared, GLOBAL const uint32_t *moves, uint32_t first_kept,
                         GLOBAL uint32_t *runs, uint32_t run_limit) {
    TraceResult at = shared->result;
    const uint32_t first_column = shared->panel * TRACE_COLUMNS, first_word = first_kept * TRACE_LANES;
    uint32_t gap = shared->gap, run = at.run_count ? runs[--at.run_count] : 0;
    while (at.column >= first_column && moves_of(at.row, at.column) >= first_word) {
        /* Most paths keep to the diagonal, and each step waits for its load. */
        if (min(at.row - min(at.row, first_kept), at.column - first_column) >= WALK_AHEAD)
            load_soon(moves + moves_of(at.row - WALK_AHEAD, at.column - WALK_AHEAD));
        const uint32_t move = moves[moves_of(at.row, at.column)] << at.column % TRACE_LANE_COLUMNS * 4 >> 28;
        const uint32_t from = move & gap ? FROM_GAP(gap) : move >> 2;
        gap = from == FROM_GAP(GAP_DOWN) ? GAP_DOWN : from == FROM_GAP(GAP_ALONG) ? GAP_ALONG : 0;
        if (run && (run & 3) != gap) runs[at.run_count++] = run, run = 0;
        run = (run | gap) + 4;

        const uint32_t up = gap != GAP_ALONG, back = gap != GAP_DOWN;
        /* Only faulty hardware reaches the limits; the host then finds the path unsound. */
        if (from == FROM_START || at.row < up || at.column < back || at.run_count + 1 >= run_limit) {
            shared->phase = TRACE_DONE;
            break;
        }
        at.row -= up, at.column -= back;
    }
    runs[at.run_count++] = run;
    shared->result = at;
    shared->gap = gap;
    shared->panel = at.column / TRACE_COLUMNS;
}

/* From what each lane saw: the best score, and the end cell with the lowest row and then the lowest column. */
FUNCTION void end_seeking(LOCAL TraceProgress *shared, LOCAL const uint32_t *bests, LOCAL const uint2 *ends) {
    TraceResult found = {0, 0, NO_ROW, 0, 0, 0};
    for (uint32_t i = 0; i < TRACE_LANES; i++) {
        found.score = max(found.score, (int32_t)bests[i]);
        if (ends[i].x < found.row || (ends[i].x == found.row && ends[i].y < found.column))
            found.row = ends[i].x, found.column = ends[i].y;
    }
    shared->result = found;
    shared->gap = 0;
    shared->panel = found.column / TRACE_COLUMNS;
    shared->phase = found.row == NO_ROW ? TRACE_DONE : TRACE_WALKING;
}

/* This lane's part of a finished path's score. It uses nothing of the matrix that was computed, so it is a check. */
FUNCTION int32_t score_path(const TraceLaunch launch, GLOBAL const int8_t *matrix, GLOBAL const uint8_t *residues,
                            const TracePair pair, const TraceResult path, GLOBAL const uint32_t *runs) {
    int32_t score = 0;
    uint32_t row = path.row, column = path.column;
    for (uint32_t i = path.run_count; i-- > 0;) {
        const uint32_t gap = runs[i] & 3, length = runs[i] >> 2;
        for (uint32_t k = THREAD; !gap && k < length && row + k < pair.row_count && column + k < pair.column_count;
             k += TRACE_LANES)
            score += matrix[residues[pair.rows + row + k] * MATRIX_STRIDE + residues[pair.columns + column + k]];
        if (gap && THREAD == 0) score -= launch.gap_first + (int32_t)(length - 1) * launch.gap_extend;
        if (gap != GAP_ALONG) row += length;
        if (gap != GAP_DOWN) column += length;
    }
    return score;
}

/* A lane's part of the panel that the group is at. Without paths, all panels share one column of edges. */
FUNCTION Sweep plan_sweep(const TraceLaunch launch, const TracePair pair, LOCAL const TraceProgress *progress,
                          LOCAL const uint2 *profile, GLOBAL const uint8_t *residues, GLOBAL uint32_t *own_scratch,
                          uint32_t first_kept) {
    const uint32_t panel = progress->panel, stride = launch.with_paths ? pair.row_count : 0;
    const bool saves_edge = progress->phase == TRACE_SEEKING && (panel + 1) * TRACE_COLUMNS < pair.column_count;
    GLOBAL uint32_t *edge = own_scratch + (TRACE_RUNS + TRACE_MOST_RUNS(pair.column_count) + panel * stride);
    const Sweep sweep = {profile + THREAD,
                         residues + pair.rows,
                         edge - stride,
                         edge,
                         own_scratch + (TRACE_MOVES + THREAD) - first_kept * TRACE_LANES,
                         pair.row_count,
                         THREAD == 0 && panel > 0 ? pair.row_count : 0,
                         THREAD == TRACE_LANES - 1 && saves_edge ? pair.row_count : 0,
                         panel * TRACE_COLUMNS + THREAD * TRACE_LANE_COLUMNS,
                         launch.with_paths ? pair.score : 0x7fffffff,
                         launch.gap_first,
                         launch.gap_extend};
    return sweep;
}

KERNEL(trace_pairs, TRACE_LANES, TRACE_GROUPS_PER_UNIT)
(const TraceLaunch launch, GLOBAL const int8_t *RESTRICT matrix, GLOBAL const uint8_t *RESTRICT residues,
 GLOBAL const TracePair *RESTRICT pairs, GLOBAL TraceResult *RESTRICT results, GLOBAL TraceProgress *progresses,
 GLOBAL uint32_t *scratch) {
    SHARED uint2 profile[(FILLER + 1) * TRACE_LANES];
    SHARED uint32_t scores[TRACE_LANES];
    SHARED uint2 ends[TRACE_LANES];
    SHARED TraceProgress progress; /* only lane 0 writes it, between barriers */
    DECLARE_EXCHANGE(exchange, TRACE_LANES);
    if (THREAD == 0) progress = progresses[GROUP], progress.steps_run = 0;
    BARRIER();
    GLOBAL uint32_t *own_scratch = scratch + progress.scratch, *runs = own_scratch + TRACE_RUNS;
    GLOBAL TraceLane *saved = (GLOBAL TraceLane *)own_scratch + THREAD;
    TraceLane own = *saved;

    while (progress.pair < launch.pair_count && progress.steps_run < launch.steps) {
        const TracePair pair = pairs[progress.pair];
        const bool walking = progress.phase == TRACE_WALKING;
        const uint32_t row = walking ? progress.result.row : pair.row_count - 1;
        const uint32_t column = walking ? progress.result.column : TRACE_COLUMNS - 1;
        const uint32_t panel_steps = UP_TO_GRAIN(row + lane_of(column) + 1);
        const uint32_t first_kept = walking ? first_kept_step(row, column) : panel_steps;
        const uint32_t step = progress.step, end_step = min(panel_steps, step + (launch.steps - progress.steps_run));
        const Sweep sweep = plan_sweep(launch, pair, &progress, profile, residues, own_scratch, first_kept);

        if (step == 0) {
            UNROLL for (int j = 0; j < TRACE_LANE_COLUMNS; j++) own.h[j] = own.down[j] = 0;
            own.along = own.corner = 0;
            if (progress.panel == 0) own.best = 0, own.end_row = NO_ROW, own.end_column = 0;
        }
        build_trace_profile(profile, matrix, residues + pair.columns, pair.column_count, sweep.first_column);
        sweep_steps(&own, sweep, exchange, step, min(first_kept, end_step), false);
        sweep_steps(&own, sweep, exchange, max(first_kept, step), end_step, true);
        scores[THREAD] = (uint32_t)own.best, ends[THREAD] = pair_of(own.end_row, own.end_column);
        BARRIER();

        if (THREAD == 0) {
            progress.steps_run += end_step - step;
            progress.step = end_step % panel_steps;
            if (end_step == panel_steps && walking) {
                walk_panel(&progress, sweep.moves, first_kept, runs, TRACE_MOST_RUNS(pair.column_count));
                progress.steps_run += 2 * TRACE_COLUMNS; /* about what the moves and the walk cost */
            } else if (end_step == panel_steps && ++progress.panel * TRACE_COLUMNS >= pair.column_count) {
                end_seeking(&progress, scores, ends);
            }
            if (progress.phase == TRACE_DONE)
                progress.result.first_run = atomic_add(scratch + TRACE_RUNS_GIVEN, progress.result.run_count);
        }
        BARRIER();

        const bool done = progress.phase == TRACE_DONE;
        TraceResult result = progress.result;
        for (uint32_t i = THREAD; done && i < result.run_count; i += TRACE_LANES)
            scratch[TRACE_PATHS + result.first_run + i] = runs[i];
        scores[THREAD] = done ? (uint32_t)score_path(launch, matrix, residues, pair, result, runs) : 0;
        BARRIER();

        if (done && THREAD == 0) {
            for (uint32_t i = 0; i < TRACE_LANES; i++) result.path_score += (int32_t)scores[i];
            results[progress.pair] = result;
            progress.pair = launch.first_free + atomic_add(scratch + TRACE_PAIRS_TAKEN, 1U);
            progress.phase = TRACE_SEEKING, progress.panel = 0;
        }
        BARRIER();
    }
    *saved = own;
    if (THREAD == 0) progresses[GROUP] = progress;
}
