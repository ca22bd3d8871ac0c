/* The scoring kernel, written once. Before it come a dialect, a cell_*.h, and SCORE_KERNEL for its name.
 *
 * Queries lie end to end across the columns of panels. A team of lanes holds a panel's row in registers, while a chunk
 * of targets streams past as rows. Each lane has two strands of columns, and each strand is one row behind the one on
 * its left, so a lane always has something to compute that does not wait for its last result. The panel's last column
 * goes to scratch memory, where the next panel picks it up, so no query is too long.
 *
 * A group works through the passes of its slot for a given number of steps, then saves its registers. The next
 * launch goes on from there, so no pair is too long for a short launch.
 *
 * A cell_*.h gives the arithmetic, and keeps cells from going below zero in either cell_match or cell_gap_down.
 * A grain of closers follows each target, so a lane's strands both meet one at the end of exactly one grain of steps.
 * There the lane reports its best cell and starts afresh, never before the lane on its left has.
 *
 * Every function is inlined, and `lanes` is always a constant, so that arrays become registers. */

#define FOLDED TEAM_IS_FOLDED(lanes, TRACKS)
#define DEPTH TEAM_DEPTH(lanes)
#define LANE_COLUMNS (PANEL_COLUMNS / lanes)
#define STRAND_COLUMNS (FOLDED ? LANE_COLUMNS : LANE_COLUMNS / 2)

/* What a lane carries from row to row. */
typedef struct {
    uint32_t match[MOST_LANE_COLUMNS]; /* what the next row's cells score by a match */
    uint32_t down[MOST_LANE_COLUMNS];  /* and by a gap that runs down the column */
    uint2 middle, right;               /* what leaves each strand: its last cell, and the gap along the row */
    uint32_t best;
    uint32_t column; /* of the present target, in each row of scores */
} ScoreLane;

/* What runs along a row. Within a strand, `before` is the last cell less the cost of opening a gap: that is taken off
 * once for both gaps, and the profile refunds it to the next column's match. */
typedef struct {
    uint32_t cell, before, along;
} Flow;

/* What a lane works on during one run of steps. */
typedef struct {
    LOCAL const uint4 *profile; /* from its own place in [letter][quad of columns][lane] */
    LOCAL const PanelLane *part;
    GLOBAL const uint8_t *row;
    GLOBAL uint2 *edge; /* the last lane writes row r at r + DEPTH - 1 */
    GLOBAL int32_t *scores;
    uint32_t intake, grains;
} Stretch;

FUNCTION void build_profile(LOCAL uint32_t *profile, LOCAL const PanelLane *parts, GLOBAL const int8_t *matrix,
                            GLOBAL const uint8_t *residues, int32_t gap_first, const uint32_t lanes) {
    for (uint32_t i = THREAD; i < PANEL_COLUMNS; i += GROUP_SIZE) {
        LOCAL const PanelLane *part = parts + i / 4 % lanes;
        const uint32_t j = i / (4 * lanes) * 4 + i % 4;
        GLOBAL const int8_t *against[TRACKS];
        for (int track = 0; track < TRACKS; track++)
            against[track] = matrix + (j < part->columns[track] ? residues[part->start[track] + j] : FILLER);
        const int32_t refund = j % STRAND_COLUMNS ? gap_first : 0;
        for (uint32_t letter = 0; letter < DEVICE_LETTERS; letter++)
            profile[letter * PANEL_COLUMNS + i] = cell_of(against[0][letter * MATRIX_STRIDE] + refund,
                                                          against[TRACKS - 1][letter * MATRIX_STRIDE] + refund);
    }
}

FUNCTION void start_afresh(ScoreLane *own, const uint32_t lanes) {
    UNROLL for (uint32_t j = 0; j < LANE_COLUMNS; j++) own->match[j] = own->down[j] = 0;
    own->middle = own->right = pair_of(0, 0);
    own->best = 0;
}

/* Finishes a cell, and starts the one below it, whose gain this is. */
FUNCTION void score_cell(ScoreLane *own, Flow *flow, const uint32_t j, uint32_t gain, uint32_t open, uint32_t extend) {
    flow->cell = cell_max3(own->match[j], own->down[j], flow->along);
    own->match[j] = cell_match(flow->before, gain);
    /* The best cell is a match. Using the match twice also keeps its addition off the unit that does the maxima, which
     * is the busiest. */
    if (j % 2) own->best = cell_max3(own->best, own->match[j - 1], own->match[j]);
    flow->before = cell_add(flow->cell, open);
    flow->along = cell_gap_along(flow->along, extend, flow->before);
    own->down[j] = cell_gap_down(own->down[j], extend, flow->before);
}

/* Takes both strands a row further. Each has the gains of its own letter. */
FUNCTION void score_step(ScoreLane *own, uint2 left, LOCAL const uint4 *first_gains, LOCAL const uint4 *second_gains,
                         uint32_t open, uint32_t extend, const uint32_t lanes) {
    if (FOLDED) left = pair_of(left.x >> 16 | own->right.x << 16, left.y >> 16 | own->right.y << 16);
    Flow first = {0, left.x, left.y}, second = {0, own->middle.x, own->middle.y};
    UNROLL for (uint32_t quad = 0; quad < STRAND_COLUMNS / 4; quad++) {
        const uint4 a = first_gains[quad * lanes],
                    b = second_gains[(FOLDED ? quad : quad + STRAND_COLUMNS / 4) * lanes];
        const uint32_t gains[2][4] = {{a.x, a.y, a.z, a.w}, {b.x, b.y, b.z, b.w}};
        UNROLL for (uint32_t i = 0; i < 4; i++) {
            const uint32_t j = 4 * quad + i;
            score_cell(own, &first, j, FOLDED ? halves_of(gains[0][i], gains[1][i]) : gains[0][i], open, extend);
            if (!FOLDED) score_cell(own, &second, j + STRAND_COLUMNS, gains[1][i], open, extend);
        }
    }
    own->middle = pair_of(first.cell, first.along);
    own->right = FOLDED ? own->middle : pair_of(second.cell, second.along);
}

FUNCTION void run_stretch(ScoreLane *own, Stretch at, EXCHANGE exchange, int32_t gap_first, int32_t gap_extend,
                          const uint32_t lanes) {
    const uint32_t lane = THREAD % lanes;
    const uint32_t open = cell_of(-gap_first, -gap_first), extend = cell_of(-gap_extend, -gap_extend);
    /* Loads run a step ahead of their use. */
    uint32_t letter = load_byte(at.row - 1), next_letter = load_byte(at.row);
    uint2 entering = at.edge[DEPTH - 1];
    for (; at.grains; at.grains--, at.row += STEP_GRAIN, at.edge += STEP_GRAIN) {
        UNROLL_STEPS for (uint32_t k = 0; k < STEP_GRAIN; k++) {
            uint2 left = from_left_lane(exchange, own->right.x, own->right.y, k);
            left = pair_of(take_in(at.intake, left.x, entering.x), take_in(at.intake, left.y, entering.y));
            entering = at.edge[k + DEPTH];
            LOCAL const uint4 *second_gains = at.profile + letter * (PANEL_COLUMNS / 4);
            letter = next_letter, next_letter = load_byte(at.row + k + 1);
            score_step(own, left, at.profile + letter * (PANEL_COLUMNS / 4), second_gains, open, extend, lanes);
            if (lane == lanes - 1) at.edge[k] = own->right;
        }
        if (letter != CLOSER) continue;
        UNROLL for (int track = 0; track < TRACKS; track++) {
            if (at.part->columns[track])
                atomic_max(at.scores + (at.part->scores[track] + own->column), cell_score(own->best, track));
        }
        own->column++;
        start_afresh(own, lanes);
    }
}

/* Copies a lane's registers to its words of the saved state, or back. */
FUNCTION void carry_over(ScoreLane *own, GLOBAL uint32_t *words, bool saving, const uint32_t lanes) {
#define CARRY(word, value) (saving ? (words[(word)*GROUP_SIZE] = (value)) : ((value) = words[(word)*GROUP_SIZE]))
    CARRY(0, own->middle.x), CARRY(1, own->middle.y), CARRY(2, own->right.x), CARRY(3, own->right.y);
    CARRY(4, own->best), CARRY(5, own->column);
    UNROLL for (uint32_t j = 0; j < LANE_COLUMNS; j++) CARRY(6 + 2 * j, own->match[j]), CARRY(7 + 2 * j, own->down[j]);
#undef CARRY
}

#define SCORE_PARAMETERS                                                                                               \
    const ScoreLaunch launch, GLOBAL const int8_t *RESTRICT matrix, GLOBAL const uint8_t *RESTRICT residues,           \
        GLOBAL const uint8_t *RESTRICT text, GLOBAL const uint32_t *RESTRICT chunk_columns,                            \
        GLOBAL const PanelLane *RESTRICT panels, GLOBAL const Pass *RESTRICT passes,                                   \
        GLOBAL const Slot *RESTRICT slots, GLOBAL uint32_t *states, GLOBAL uint2 *edges, GLOBAL int32_t *scores
#define SCORE_ARGUMENTS                                                                                                \
    launch, matrix, residues, text, chunk_columns, panels, passes, slots, states, edges, scores, profile, parts,       \
        exchange

FUNCTION void run_slot(SCORE_PARAMETERS, LOCAL uint4 *profile, LOCAL PanelLane *parts, EXCHANGE exchange,
                       int32_t gap_first, int32_t gap_extend, const uint32_t lanes) {
    const uint32_t lane = THREAD % lanes, team = THREAD / lanes;
    const Slot slot = slots[GROUP];
    GLOBAL uint32_t *cursor = states + GROUP * (GROUP_SIZE * SCORE_STATE_WORDS);
    uint32_t pass_index = slot.first_pass, panel = 0, step = 0;
    if (launch.resume) pass_index = cursor[0], panel = cursor[1], step = cursor[2];

    for (uint32_t steps_left = launch.steps; steps_left && pass_index < slot.end_pass;) {
        const Pass pass = passes[pass_index];
        BARRIER();
        if (THREAD < lanes) parts[THREAD] = panels[(pass.first_panel + panel) * lanes + THREAD];
        BARRIER();
        build_profile((LOCAL uint32_t *)profile, parts, matrix, residues, gap_first, lanes);
        BARRIER();

        ScoreLane own;
        start_afresh(&own, lanes);
        own.column = chunk_columns[pass.first_chunk + team];
        if (step) carry_over(&own, cursor + GROUP_SIZE + THREAD, false, lanes);

        const uint32_t steps = min(steps_left, pass.steps - step);
        const Stretch stretch = {(LOCAL const uint4 *)((LOCAL const uint8_t *)profile + held_in_register(lane * 16)),
                                 parts + lane,
                                 text + (pass.text + team * pass.steps + step - 2 * lane),
                                 edges + (slot.edges + team * slot.edge_stride + step),
                                 scores,
                                 intake_of(panel || lane ? parts[lane].continues : 0, lane == 0),
                                 steps / STEP_GRAIN};
        run_stretch(&own, stretch, exchange, gap_first, gap_extend, lanes);

        steps_left -= steps;
        step += steps;
        if (step < pass.steps) {
            carry_over(&own, cursor + GROUP_SIZE + THREAD, true, lanes);
        } else {
            step = 0;
            if (pass.first_panel + ++panel == pass.end_panel) panel = 0, pass_index++;
        }
    }
    if (THREAD == 0) cursor[0] = pass_index, cursor[1] = panel, cursor[2] = step;
}

/* Reading registers is what limits the packed instructions, and they can take a constant in place of one. So the usual
 * gap costs get copies of the code: an extension of 1 or 2, as every matrix has by default, and BLAST's 11/1 whole. */
FUNCTION void run_with_costs(SCORE_PARAMETERS, LOCAL uint4 *profile, LOCAL PanelLane *parts, EXCHANGE exchange,
                             const uint32_t lanes) {
    const bool copied = COPIES_FOR_COSTS && TRACKS == 2;
    if (copied && launch.gap_extend == 1 && launch.gap_first == 12)
        run_slot(SCORE_ARGUMENTS, 12, 1, lanes);
    else if (copied && launch.gap_extend == 1)
        run_slot(SCORE_ARGUMENTS, launch.gap_first, 1, lanes);
    else if (copied && launch.gap_extend == 2)
        run_slot(SCORE_ARGUMENTS, launch.gap_first, 2, lanes);
    else
        run_slot(SCORE_ARGUMENTS, launch.gap_first, launch.gap_extend, lanes);
}

KERNEL(SCORE_KERNEL, GROUP_SIZE, SCORE_GROUPS_PER_UNIT)(SCORE_PARAMETERS) {
    SHARED uint4 profile[DEVICE_LETTERS * PANEL_COLUMNS / 4];
    SHARED PanelLane parts[LARGE_TEAM];
    DECLARE_EXCHANGE(exchange, GROUP_SIZE);
    if (launch.team_lanes == SMALL_TEAM)
        run_with_costs(SCORE_ARGUMENTS, SMALL_TEAM);
    else
        run_with_costs(SCORE_ARGUMENTS, LARGE_TEAM);
}

#undef FOLDED
#undef DEPTH
#undef LANE_COLUMNS
#undef STRAND_COLUMNS
#undef SCORE_PARAMETERS
#undef SCORE_ARGUMENTS
#undef SCORE_KERNEL
#undef TRACKS
#undef cell_of
#undef cell_score
#undef cell_add
#undef cell_match
#undef cell_max3
#undef cell_gap_along
#undef cell_gap_down
