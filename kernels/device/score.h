/* The scoring kernel, written once. Before it come a dialect, a cell_*.h, and SCORE_KERNEL for its name.
 *
 * Queries lie end to end across the columns of panels. A team of lanes holds a panel's row in registers, each lane
 * one row behind its left neighbour, while a chunk of targets streams past as rows. The panel's last column goes to
 * scratch memory, where the next panel picks it up, so no query is too long.
 *
 * A group works through the passes of its slot for a given number of steps, then saves its registers. The next
 * launch goes on from there, so no pair is too long for a short launch.
 *
 * A cell_*.h gives the arithmetic, and keeps cells from going below zero in either cell_match or cell_gap_down.
 * Registers hold each cell's score less the cost of a gap's first residue, and the profile adds that cost back.
 * A grain of closers follows each target, so every lane meets one at the end of exactly one grain of steps. There it
 * reports its best cell and starts afresh, never before the lane on its left has. */

#define LANE_QUADS (LANE_COLUMNS / 4)

KERNEL(SCORE_KERNEL, GROUP_SIZE, SCORE_GROUPS_PER_UNIT)
(const ScoreLaunch launch, GLOBAL const int8_t *RESTRICT matrix, GLOBAL const uint8_t *RESTRICT residues,
 GLOBAL const uint8_t *RESTRICT text, GLOBAL const uint32_t *RESTRICT chunk_columns,
 GLOBAL const PanelLane *RESTRICT panels, GLOBAL const Pass *RESTRICT passes, GLOBAL const Slot *RESTRICT slots,
 GLOBAL uint32_t *states, GLOBAL uint2 *edges, GLOBAL int32_t *scores) {
    SHARED uint4 profile[DEVICE_LETTERS * LANE_QUADS * TEAM_LANES]; /* [letter][quad][lane] */
    SHARED PanelLane lanes[TEAM_LANES];
    DECLARE_EXCHANGE(GROUP_SIZE);
    const uint32_t lane = THREAD % TEAM_LANES, team = THREAD / TEAM_LANES;
    const Slot slot = slots[GROUP];
    const uint32_t open = cell_of(-launch.gap_first, -launch.gap_first);
    const uint32_t extend = cell_of(-launch.gap_extend, -launch.gap_extend);
    GLOBAL uint32_t *cursor = states + GROUP * (GROUP_SIZE * SCORE_STATE_WORDS);
#define SAVED(word) cursor[((word) + 1) * GROUP_SIZE + THREAD]

    uint32_t pass_index = slot.first_pass, panel = 0, step = 0;
    if (launch.resume) pass_index = cursor[0], panel = cursor[1], step = cursor[2];

    for (uint32_t steps_left = launch.steps; steps_left && pass_index < slot.end_pass;) {
        const Pass pass = passes[pass_index];
        BARRIER();
        if (THREAD < TEAM_LANES) lanes[THREAD] = panels[(pass.first_panel + panel) * TEAM_LANES + THREAD];
        BARRIER();
        for (uint32_t i = THREAD; i < PANEL_COLUMNS; i += GROUP_SIZE) {
            LOCAL const PanelLane *owner = lanes + i / 4 % TEAM_LANES;
            const uint32_t j = i / (4 * TEAM_LANES) * 4 + i % 4;
            GLOBAL const int8_t *against[TRACKS];
            for (int track = 0; track < TRACKS; track++)
                against[track] = matrix + (j < owner->columns[track] ? residues[owner->start[track] + j] : FILLER);
            for (uint32_t letter = 0; letter < DEVICE_LETTERS; letter++)
                ((LOCAL uint32_t *)profile)[letter * PANEL_COLUMNS + i] =
                    cell_of(against[0][letter * MATRIX_STRIDE] + launch.gap_first,
                            against[TRACKS - 1][letter * MATRIX_STRIDE] + launch.gap_first);
        }
        BARRIER();

        /* above: the row above. down: gaps that run down the columns. along: the gap that runs along the row. */
        uint32_t above[LANE_COLUMNS], down[LANE_COLUMNS], along = 0, corner = open, best = 0;
        uint32_t column = chunk_columns[pass.first_chunk + team];
        UNROLL for (int j = 0; j < LANE_COLUMNS; j++) above[j] = open, down[j] = 0;
        if (step) {
            along = SAVED(0), corner = SAVED(1), best = SAVED(2), column = SAVED(3);
            UNROLL for (int j = 0; j < LANE_COLUMNS; j++) above[j] = SAVED(4 + 2 * j), down[j] = SAVED(5 + 2 * j);
        }

        const uint32_t continues = panel || lane ? lanes[lane].continues : 0;
        const uint32_t steps = min(steps_left, pass.steps - step);
        GLOBAL const uint8_t *row = text + (pass.text + team * pass.steps + step - lane);
        GLOBAL uint2 *edge = edges + (slot.edges + team * slot.edge_stride + step);
        /* Loads run a step ahead of their use. The last lane writes row r at r + TEAM_LANES - 1. */
        uint32_t letter = 0, next_letter = load_byte(row);
        uint2 entering = edge[TEAM_LANES - 1];

        for (uint32_t grains = steps / STEP_GRAIN; grains; grains--, row += STEP_GRAIN, edge += STEP_GRAIN) {
            UNROLL_STEPS for (int k = 0; k < STEP_GRAIN; k++) {
                uint2 left = from_left_lane(above[LANE_COLUMNS - 1], along, k);
                if (lane == 0) left = entering, entering = edge[k + TEAM_LANES];
                letter = next_letter, next_letter = load_byte(row + k + 1);

                uint32_t gain[LANE_COLUMNS];
                UNROLL for (int quad = 0; quad < LANE_QUADS; quad++) {
                    const uint4 four = (profile + lane)[(letter * LANE_QUADS + quad) * TEAM_LANES];
                    gain[4 * quad] = four.x, gain[4 * quad + 1] = four.y;
                    gain[4 * quad + 2] = four.z, gain[4 * quad + 3] = four.w;
                }

                uint32_t match = cell_match(corner, gain[0]), last_match = 0;
                corner = (left.x & continues) | (open & ~continues);
                along = left.y & continues;
                UNROLL for (int j = 0; j < LANE_COLUMNS; j++) {
                    down[j] = cell_gap_down(down[j], extend, above[j]);
                    const uint32_t cell = cell_max3(match, down[j], along);
                    /* The best cell is a match. Using the match twice also keeps its addition off the unit that does
                     * the maxima, which is the one that limits speed. */
                    if (j & 1) best = cell_max3(best, last_match, match);
                    last_match = match;
                    /* The next column's match comes first, so that above[j] can be replaced in its register. */
                    if (j + 1 < LANE_COLUMNS) match = cell_match(above[j], gain[j + 1]);
                    above[j] = cell_add(cell, open);
                    along = cell_gap_along(along, extend, above[j]);
                }
                if (lane == TEAM_LANES - 1) edge[k] = pair_of(above[LANE_COLUMNS - 1], along);
            }
            if (letter == CLOSER) {
                UNROLL for (int track = 0; track < TRACKS; track++) {
                    if (lanes[lane].columns[track])
                        atomic_max(scores + (lanes[lane].scores[track] + column), cell_score(best, track));
                }
                column++;
                along = best = 0, corner = open;
                UNROLL for (int j = 0; j < LANE_COLUMNS; j++) above[j] = open, down[j] = 0;
            }
        }

        steps_left -= steps;
        step += steps;
        if (step < pass.steps) {
            SAVED(0) = along, SAVED(1) = corner, SAVED(2) = best, SAVED(3) = column;
            UNROLL for (int j = 0; j < LANE_COLUMNS; j++) SAVED(4 + 2 * j) = above[j], SAVED(5 + 2 * j) = down[j];
        } else {
            step = 0;
            if (pass.first_panel + ++panel == pass.end_panel) panel = 0, pass_index++;
        }
    }
    if (THREAD == 0) cursor[0] = pass_index, cursor[1] = panel, cursor[2] = step;
}

#undef SAVED
#undef SCORE_KERNEL
#undef TRACKS
#undef cell_of
#undef cell_score
#undef cell_add
#undef cell_match
#undef cell_max3
#undef cell_gap_along
#undef cell_gap_down
