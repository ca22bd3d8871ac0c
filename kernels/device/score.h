/* The scoring kernels, written once: the exact one, and one for each width of the upper bound (reference_bound). Before
 * this file come a dialect and a cell_*.h.
 *
 * The method is an anti-diagonal wavefront with warp shuffles. The queries lie end to end as the matrix's columns, cut
 * into panels. A sub-warp holds one row of a panel in registers, and a chunk of targets streams past it as the rows.
 * Each lane works two rows behind the lane on its left, which passes it its last column by a shuffle. The panel's last
 * column goes to scratch memory, where the next panel reads it, so a query can have any length.
 *
 * In the exact kernel each cell waits for the one on its left. A lane's columns therefore form two half-lanes, one row
 * apart: two independent chains of instructions, which hide each other's latency.
 *
 * A group works through its passes for its share of a launch's steps, and then saves its registers. The next launch
 * goes on from there, so launches stay short however long a pair is.
 *
 * STEP_GRAIN separators follow each target, and a lane looks for one only every STEP_GRAIN steps. Whatever its delay, a
 * lane therefore sees each target's separators exactly once, and no earlier than the lane on its left. It then reports
 * its best score and clears its state for the next target.
 *
 * A cell_*.h gives the arithmetic. Either its cell_match or its cell_gap_down must keep exact cells from going
 * below zero.
 * Every function is inlined, and `lanes` and `width` are always constants, so that arrays become registers. `width` is
 * the bound's, or 0 for exact scores. */

/* Unless the cell_*.h has quicker ways, a bound uses the arithmetic of exact scores. */
#ifndef BOUND_BYTE_COLUMNS
#define BOUND_BYTE_COLUMNS 0
#define BOUND_ZERO 0
#define byte_gains_of(low, high) ((void)(high), 0)
#define fold_byte_gains(low, high) 0U
#define add_byte_gains(cell, gains, second) 0U
#define source_cost(cost) cell_of(-(cost), -(cost))
#define source_add cell_add
#endif

#define FOLDED SUBWARP_IS_FOLDED(lanes, HALVES)
#define DEPTH SUBWARP_DEPTH(lanes)
#define LANE_COLUMNS (PANEL_COLUMNS / lanes)
#define HALF_LANE_COLUMNS (FOLDED ? LANE_COLUMNS : LANE_COLUMNS / 2)
#define LANE_GAPS (width ? LANE_COLUMNS / width : LANE_COLUMNS)
#define PROFILE_ROW_BYTES (gain_bytes_before(LANE_COLUMNS, width) * lanes)
#define EDGE_STRIDE (GROUP_SIZE / lanes)

/* Some compilers unroll before they inline, so the loop's own limit must be a literal. */
#define FOR_EACH(i, count, most) UNROLL for (uint32_t i = 0; i < (most); i++) if (i < (count))

/* What a lane carries from row to row. */
typedef struct {
    uint32_t cells[MOST_LANE_COLUMNS]; /* exact: what the next row's cells score by a match; bound: this row's cells */
    uint32_t down[MOST_LANE_COLUMNS];  /* exact: the gap down each column; bound: each group's source */
    uint2 middle, right;               /* a cell and the gap along the row, two steps and one before the next lane */
    uint32_t best;
    uint32_t column; /* of the present target, in each row of scores */
} ScoreLane;

/* What passes from one column to the next. `before` is the last cell minus the cost of opening a gap, which both gaps
 * need. The next column's match is computed from it too, so the profile adds that cost back. */
typedef struct {
    uint32_t cell, before, along;
} Flow;

/* The costs are negative, to be added. A bound keeps each gap as its source, which is higher by the cost of opening it.
 */
typedef struct {
    uint32_t first, extend;         /* exact: of a gap's first residue, and of each further one */
    uint32_t open, down, crossing;  /* bound: from a source to its gap, to the next row and to the next group */
    uint32_t zero;                  /* a cell whose score is 0 */
    uint32_t even_least, odd_least; /* bound: the lowest source of an even step, and of an odd one */
    int32_t margin;                 /* from a lane's best to the score that it reports */
} GapCosts;

/* What a lane works on during one run of steps. */
typedef struct {
    LOCAL const uint4 *profile; /* [letter][load][lane] */
    LOCAL const PanelLane *part;
    GLOBAL const uint32_t *row; /* the word of the stream that holds the lane's letter */
    GLOBAL uint4 *edge;         /* [pair of steps][sub-warp]: the last lane's `right` as each step starts */
    GLOBAL int32_t *scores;
    uint32_t left_select, grains;
    bool is_tight; /* a constant: with its gap costs in registers, the exact kernel has one too few */
} LaneWork;

FUNCTION bool has_byte_gain(uint32_t column, const uint32_t width) {
    return width && (int32_t)column < BOUND_BYTE_COLUMNS;
}

/* A lane loads its columns' substitution scores 16 bytes at a time: first those that are bytes, then those that are
 * cells. */
FUNCTION uint32_t gain_bytes_before(uint32_t column, const uint32_t width) {
    return has_byte_gain(column, width) ? 2 * column : 4 * column - (width ? 2 * BOUND_BYTE_COLUMNS : 0);
}

FUNCTION GapCosts gap_costs(int32_t first, int32_t extend, const uint32_t lanes, const uint32_t width) {
    const int32_t zero = width ? BOUND_ZERO : 0, even = zero + first, odd = even - extend;
    const GapCosts costs = {cell_of(-first, -first),
                            cell_of(-extend, -extend),
                            cell_of(extend - first, extend - first),
                            source_cost(extend),
                            source_cost(extend + 2),
                            cell_of(zero, zero),
                            cell_of(even, FOLDED ? odd : even),
                            cell_of(odd, FOLDED ? even : odd),
                            width ? extend + 2 - zero : 0};
    return costs;
}

/* As bound_potential_step of search.h. A group's potential rises by 2 in all. */
FUNCTION int32_t potential_step(uint32_t column, const uint32_t width) {
    const uint32_t j = column % width;
    return j ? (int32_t)((6 * j + 3) / (2 * width) - (6 * j - 3) / (2 * width)) : -2;
}

/* What the profile adds to the substitution scores of a lane's column j. */
FUNCTION int32_t gain_shift(const PanelLane part, uint32_t j, int half_index, int32_t gap_first, const uint32_t lanes,
                            const uint32_t width) {
    if (!width) return j % HALF_LANE_COLUMNS ? gap_first : 0;
    /* Where a query starts, select_left gives a plain 0 for the cell on the left. */
    const bool starts = j == 0 && !(part.continues >> 16 * half_index & 1) && !(FOLDED && half_index);
    return potential_step(j, width) + (starts ? BOUND_ZERO : 0);
}

FUNCTION void build_profile(LOCAL uint4 *profile, LOCAL const PanelLane *parts, GLOBAL const int8_t *matrix,
                            GLOBAL const uint8_t *residues, int32_t gap_first, const uint32_t lanes,
                            const uint32_t width) {
    for (uint32_t i = THREAD; i < PANEL_COLUMNS; i += GROUP_SIZE) {
        const uint32_t lane = i / 4 % lanes, j = i / (4 * lanes) * 4 + i % 4, before = gain_bytes_before(j, width);
        const PanelLane part = parts[lane];
        LOCAL uint8_t *gain = (LOCAL uint8_t *)(profile + before / 16 * lanes + lane) + before % 16;
        GLOBAL const int8_t *against[HALVES];
        int32_t shifts[HALVES];
        UNROLL for (int half_index = 0; half_index < HALVES; half_index++) {
            const uint32_t columns = part.columns[half_index];
            const uint32_t filler = width && (j & ~(width - 1)) < columns ? GROUP_FILLER : PADDING;
            against[half_index] = matrix + (j < columns ? residues[part.start[half_index] + j] : filler);
            shifts[half_index] = gain_shift(part, j, half_index, gap_first, lanes, width);
        }
        for (uint32_t letter = 0; letter < DEVICE_LETTERS; letter++, gain += PROFILE_ROW_BYTES) {
            const int32_t low = against[0][letter * MATRIX_STRIDE] + shifts[0];
            const int32_t high = against[HALVES - 1][letter * MATRIX_STRIDE] + shifts[HALVES - 1];
            if (has_byte_gain(j, width))
                *(LOCAL uint16_t *)gain = byte_gains_of(low, high);
            else
                *(LOCAL uint32_t *)gain = cell_of(low, high);
        }
    }
}

FUNCTION void clear_lane(ScoreLane *own, const GapCosts costs) {
    UNROLL for (uint32_t j = 0; j < MOST_LANE_COLUMNS; j++) own->cells[j] = own->down[j] = costs.zero;
    own->middle = own->right = pair_of(costs.zero, 0);
    own->best = 0;
}

/* Four words of substitution scores. `rows` has the profile's row for this step and for the one before. */
FUNCTION void load_gains(uint32_t *gains, LOCAL const uint4 *const *rows, uint32_t load, bool lagging,
                         const uint32_t lanes, const uint32_t width) {
    const uint4 a = rows[lagging][load * lanes], b = FOLDED ? rows[1][load * lanes] : a;
#define FOLD(word)                                                                                                     \
    (!FOLDED ? a.word : has_byte_gain(0, width) ? fold_byte_gains(a.word, b.word) : halves_of(a.word, b.word))
    gains[0] = FOLD(x), gains[1] = FOLD(y), gains[2] = FOLD(z), gains[3] = FOLD(w);
#undef FOLD
}

/* Finishes cell j of this row, and computes the match of the cell below it, whose substitution score is `gain`. */
FUNCTION void score_cell(ScoreLane *own, Flow *flow, const uint32_t j, uint32_t gain, const GapCosts costs) {
    flow->cell = cell_max3(own->cells[j], own->down[j], flow->along);
    own->cells[j] = cell_match(flow->before, gain);
    /* The best cell is always a match, so only matches are compared. Because a match is then used twice, the compiler
     * does not fuse its addition into a maximum, and the unit for maxima is the busiest. */
    if (j % 2) own->best = cell_max3(own->best, own->cells[j - 1], own->cells[j]);
    flow->before = cell_add(flow->cell, costs.first);
    flow->along = cell_gap_along(flow->along, costs.extend, flow->before);
    own->down[j] = cell_gap_down(own->down[j], costs.extend, flow->before);
}

/* Takes both half-lanes one row further. */
FUNCTION void exact_step(ScoreLane *own, uint2 left, LOCAL const uint4 *const *rows, const GapCosts costs,
                         const uint32_t lanes) {
    Flow first = {0, left.x, left.y}, second = {0, own->middle.x, own->middle.y};
    FOR_EACH(quad, HALF_LANE_COLUMNS / 4, MOST_LANE_COLUMNS / 8) {
        uint32_t gains[2][4];
        load_gains(gains[0], rows, quad, false, lanes, 0);
        if (!FOLDED) load_gains(gains[1], rows, quad + HALF_LANE_COLUMNS / 4, true, lanes, 0);
        UNROLL for (uint32_t i = 0; i < 4; i++) {
            score_cell(own, &first, 4 * quad + i, gains[0][i], costs);
            if (!FOLDED) score_cell(own, &second, 4 * quad + i + HALF_LANE_COLUMNS, gains[1][i], costs);
        }
    }
    own->middle = pair_of(first.cell, first.along);
    own->right = FOLDED ? own->middle : pair_of(second.cell, second.along);
}

/* Takes the bound one row further, and returns the highest of `best` and the row's sources. The cell that it takes and
 * passes on is that of the row above. In an odd row, the source from above is never under the least. */
FUNCTION uint32_t bound_step(ScoreLane *own, uint2 left, LOCAL const uint4 *const *rows, const GapCosts costs, bool odd,
                             uint32_t best, const uint32_t lanes, const uint32_t width) {
    uint32_t corner = left.x, along = left.y, gains[4];
    FOR_EACH(group, LANE_COLUMNS / width, MOST_LANE_COLUMNS / 4) {
        uint32_t match[8];
        FOR_EACH(i, width, 8) {
            const uint32_t j = group * width + i;
            const uint32_t before = gain_bytes_before(j, width);
            if (before % 16 == 0) load_gains(gains, rows, before / 16, false, lanes, width);
            const uint32_t gain = gains[before % 16 / 4];
            match[i] = has_byte_gain(j, width) ? add_byte_gains(corner, gain, j % 2) : cell_add(corner, gain);
            corner = own->cells[j];
        }
        const uint32_t down = source_add(own->down[group], costs.down);
        uint32_t source = match[0];
        FOR_EACH(i, width / 2 - 1, 3) source = cell_max3(source, match[2 * i + 1], match[2 * i + 2]);
        source =
            odd && !FOLDED ? cell_max(source, down) : cell_max3(source, down, odd ? costs.odd_least : costs.even_least);
        own->down[group] = source = cell_max3(source, match[width - 1], along);
        along = source_add(source, costs.crossing);
        FOR_EACH(i, width, 8) own->cells[group * width + i] = cell_gap_along(source, costs.open, match[i]);

        if (LANE_COLUMNS == width) best = cell_max(best, source);
        if (group % 2) best = cell_max3(best, own->down[group - 1], source);
    }
    const uint2 leaving = pair_of(corner, along);
    own->right = FOLDED ? leaving : own->middle;
    own->middle = leaving;
    return best;
}

FUNCTION LOCAL const uint4 *profile_row(LOCAL const uint4 *profile, uint32_t place, uint32_t letters, uint32_t which,
                                        const uint32_t lanes, const uint32_t width) {
    return (LOCAL const uint4 *)((LOCAL const uint8_t *)profile +
                                 add_byte_times(place, letters, which, PROFILE_ROW_BYTES));
}

/* Letters move four steps' worth at a time and edges two, because their loads compete with those of the profile. Loads
 * run ahead of their use. */
FUNCTION void run_steps(ScoreLane *own, LaneWork at, EXCHANGE exchange, const GapCosts costs, const uint32_t lanes,
                        const uint32_t width) {
    const uint32_t lane = THREAD % lanes, place = held_in_register(lane * 16);
    const uint32_t skew = at.is_tight ? place : held_in_register(lane % 2 * 16); /* the same, modulo 32 */
    uint32_t word = at.row[0], next_word = at.row[1];
    uint32_t letters = ((GLOBAL const uint8_t *)at.row - 1)[at.is_tight ? lane % 2 * 2 : skew / 8];
    uint4 entering, next_entering = at.edge[DEPTH / 2 * EDGE_STRIDE];
    uint2 leaving;
    LOCAL const uint4 *rows[2] = {profile_row(at.profile, place, letters, 0, lanes, width), at.profile};
    for (; at.grains; at.grains--, at.row += STEP_GRAIN / 4, at.edge += STEP_GRAIN / 2 * EDGE_STRIDE) {
        uint32_t even_best = own->best;
        /* The edges outgrow the cache, and NVIDIA's assembler may have a step wait for a load that it has just begun.
         */
        if (width) load_soon(at.edge + ((DEPTH + STEP_GRAIN) / 2 + 1 + lane % (STEP_GRAIN / 2)) * EDGE_STRIDE);
        UNROLL_STEPS for (uint32_t k = 0; k < STEP_GRAIN; k++) {
            if (k % 4 == 0) letters = bits_from(word, next_word, skew), word = next_word, next_word = at.row[k / 4 + 2];
            if (k % 2 == 0) entering = next_entering, leaving = own->right;
            /* The exact kernel has no registers to spare for holding an edge back, or for loading one early. */
            if (lane == lanes - 1 && !width) ((GLOBAL uint2 *)(at.edge + k / 2 * EDGE_STRIDE))[k % 2] = own->right;
            if (lane == lanes - 1 && width && k % 2)
                at.edge[k / 2 * EDGE_STRIDE] = quad_of(leaving.x, leaving.y, own->right.x, own->right.y);
            uint2 left = from_left_lane(exchange, own->right.x, own->right.y, k);
            left = pair_of(select_left(at.left_select, left.x, k % 2 ? entering.z : entering.x),
                           select_left(at.left_select, left.y, k % 2 ? entering.w : entering.y));
            if (k % 2 == !width) next_entering = at.edge[(k + 2 + DEPTH) / 2 * EDGE_STRIDE];
            if (FOLDED) left = pair_of(left.x >> 16 | own->right.x << 16, left.y >> 16 | own->right.y << 16);
            /* AMD's compiler would otherwise keep all of a grain's matches, and look for the best at its end. */
            const uint32_t step_place = width ? place : place + zero_after(own->best);
            rows[1] = rows[0], rows[0] = profile_row(at.profile, step_place, letters, k % 4, lanes, width);
            if (!width) {
                exact_step(own, left, rows, costs, lanes);
                continue;
            }
            const uint32_t best =
                bound_step(own, left, rows, costs, k % 2, k % 2 ? own->best : even_best, lanes, width);
            if (k % 2) own->best = best;
            if (k % 2 == 0) even_best = best;
        }
        /* Only odd rows count, and the upper halves of a folded sub-warp are a row behind. */
        if (width && FOLDED) own->best = halves_of(own->best, even_best);
        if (letters >> 24 != SEPARATOR) continue;
        UNROLL for (int half_index = 0; half_index < HALVES; half_index++) {
            if (at.part->columns[half_index])
                atomic_max(at.scores + (at.part->scores[half_index] + own->column),
                           cell_score(own->best, half_index) + costs.margin);
        }
        own->column++;
        clear_lane(own, costs);
    }
}

/* Copies a lane's registers to its words of the saved state, or back. */
FUNCTION void save_or_restore(ScoreLane *own, GLOBAL uint32_t *words, bool saving, const uint32_t lanes,
                              const uint32_t width) {
#define CARRY(word, value) (saving ? (words[(word)*GROUP_SIZE] = (value)) : ((value) = words[(word)*GROUP_SIZE]))
    CARRY(0, own->middle.x), CARRY(1, own->middle.y), CARRY(2, own->right.x), CARRY(3, own->right.y);
    CARRY(4, own->best), CARRY(5, own->column);
    FOR_EACH(j, LANE_COLUMNS, MOST_LANE_COLUMNS) CARRY(6 + j, own->cells[j]);
    FOR_EACH(j, LANE_GAPS, MOST_LANE_COLUMNS) CARRY(6 + LANE_COLUMNS + j, own->down[j]);
#undef CARRY
}

#define SCORE_PARAMETERS                                                                                               \
    const ScoreLaunch launch, GLOBAL const int8_t *RESTRICT matrix, GLOBAL const uint8_t *RESTRICT residues,           \
        GLOBAL const uint32_t *RESTRICT stream, GLOBAL const uint32_t *RESTRICT chunk_columns,                         \
        GLOBAL const PanelLane *RESTRICT panels, GLOBAL const Pass *RESTRICT passes,                                   \
        GLOBAL const GroupPlan *RESTRICT groups, GLOBAL uint32_t *states, GLOBAL uint4 *edges, GLOBAL int32_t *scores
#define SCORE_ARGUMENTS                                                                                                \
    launch, matrix, residues, stream, chunk_columns, panels, passes, groups, states, edges, scores, profile, parts,    \
        exchange

FUNCTION void run_group(SCORE_PARAMETERS, LOCAL uint4 *profile, LOCAL PanelLane *parts, EXCHANGE exchange,
                        int32_t gap_first, int32_t gap_extend, const bool is_tight, const uint32_t lanes,
                        const uint32_t width) {
    uint32_t lane = THREAD % lanes, subwarp = THREAD / lanes;
    const GapCosts costs = gap_costs(gap_first, gap_extend, lanes, width);
    const GroupPlan group = groups[GROUP];
    GLOBAL uint32_t *cursor = states + GROUP * (GROUP_SIZE * SCORE_STATE_WORDS);
    uint32_t pass_index = group.first_pass, panel = 0, step = 0;
    if (launch.resume) pass_index = cursor[0], panel = cursor[1], step = cursor[2];

    const uint32_t grains = (launch.steps / STEP_GRAIN * group.share + WHOLE_SHARE - 1) / WHOLE_SHARE;
    for (uint32_t steps_left = grains * STEP_GRAIN; steps_left && pass_index < group.end_pass;) {
        if (SPILLS_INVARIANTS && FILLS_REGISTERS && !width) {
            const uint32_t thread = held_in_register(THREAD);
            lane = thread % lanes, subwarp = thread / lanes;
        }
        const Pass pass = passes[pass_index];
        BARRIER();
        if (THREAD < lanes) parts[THREAD] = panels[(pass.first_panel + panel) * lanes + THREAD];
        if (THREAD == 0 && panel == 0) parts[0].continues = 0;
        BARRIER();
        build_profile(profile, parts, matrix, residues, gap_first, lanes, width);
        BARRIER();

        ScoreLane own;
        clear_lane(&own, costs);
        own.column = chunk_columns[pass.first_chunk + subwarp];
        if (step) save_or_restore(&own, cursor + GROUP_SIZE + THREAD, false, lanes, width);

        const uint32_t steps = min(steps_left, pass.steps - step);
        const uint32_t first_edge = group.edges + (SPILLS_INVARIANTS ? pass.steps >> 31 : 0); /* adds 0 */
        const LaneWork work = {profile,
                               parts + lane,
                               stream + (pass.stream + subwarp * pass.steps + step - 2 * lane) / 4,
                               edges + (first_edge / 2 + step / 2 * EDGE_STRIDE + subwarp),
                               scores,
                               left_select_of(parts[lane].continues, lane == 0),
                               steps / STEP_GRAIN,
                               is_tight};
        /* A warp without targets would only slow down one with a very long pair. */
        const bool idle = WARPS_RUN_ALONE && lanes == LARGE_SUBWARP &&
                          chunk_columns[pass.first_chunk + subwarp] == chunk_columns[pass.first_chunk + subwarp + 1];
        if (!idle) run_steps(&own, work, exchange, costs, lanes, width);

        steps_left -= steps;
        step += steps;
        if (step < pass.steps) {
            /* Intel's compiler would otherwise hold the address of each word that was restored, all through the steps.
             */
            save_or_restore(&own, cursor + GROUP_SIZE + (THREAD + zero_after(own.column)), true, lanes, width);
        } else {
            step = 0;
            if (pass.first_panel + ++panel == pass.end_panel) panel = 0, pass_index++;
        }
    }
    if (THREAD == 0) cursor[0] = pass_index, cursor[1] = panel, cursor[2] = step;
}

/* Packed instructions are limited by how many registers they read, and a constant operand saves one. So the fastest
 * loops are compiled again for BLAST's usual gap costs, 11/1, and the exact one for any extension of 1 or 2. */
FUNCTION void run_with_costs(SCORE_PARAMETERS, LOCAL uint4 *profile, LOCAL PanelLane *parts, EXCHANGE exchange,
                             const uint32_t lanes, const uint32_t width) {
    const bool copied = COPIES_FOR_COSTS && HALVES == 2 && lanes == SMALL_SUBWARP;
    if (copied && launch.gap_extend == 1 && launch.gap_first == 12)
        run_group(SCORE_ARGUMENTS, 12, 1, false, lanes, width);
    else if (copied && !width && launch.gap_extend == 1)
        run_group(SCORE_ARGUMENTS, launch.gap_first, 1, false, lanes, width);
    else if (copied && !width && launch.gap_extend == 2)
        run_group(SCORE_ARGUMENTS, launch.gap_first, 2, false, lanes, width);
    else
        run_group(SCORE_ARGUMENTS, launch.gap_first, launch.gap_extend, copied && !width && FILLS_REGISTERS, lanes,
                  width);
}

#define SCORE_KERNEL(name, width)                                                                                      \
    KERNEL(name, GROUP_SIZE, SCORE_GROUPS_PER_UNIT)(SCORE_PARAMETERS) {                                                \
        SHARED uint4 profile[DEVICE_LETTERS * PANEL_COLUMNS / 4];                                                      \
        SHARED PanelLane parts[LARGE_SUBWARP];                                                                         \
        DECLARE_EXCHANGE(exchange, GROUP_SIZE);                                                                        \
        if (launch.subwarp_lanes == SMALL_SUBWARP)                                                                     \
            run_with_costs(SCORE_ARGUMENTS, SMALL_SUBWARP, width);                                                     \
        else                                                                                                           \
            run_with_costs(SCORE_ARGUMENTS, LARGE_SUBWARP, width);                                                     \
    }

SCORE_KERNEL(OF_VARIANT(bound4), 4)
#ifndef ON_TRIAL /* OpenCL compiles each candidate on the volunteer's machine, only to time that one */
SCORE_KERNEL(OF_VARIANT(score), 0)
SCORE_KERNEL(OF_VARIANT(bound8), 8)
#endif

#undef OF_VARIANT
#undef HALVES
#undef FILLS_REGISTERS
#undef cell_of
#undef cell_score
#undef cell_add
#undef cell_match
#undef cell_max
#undef cell_max3
#undef cell_gap_along
#undef cell_gap_down
#undef BOUND_BYTE_COLUMNS
#undef BOUND_ZERO
#undef byte_gains_of
#undef fold_byte_gains
#undef add_byte_gains
#undef source_cost
#undef source_add
