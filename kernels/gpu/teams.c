#include "kernels/gpu/teams.h"

#include "kernels/base/array.h"

/* In the time of one column: what a step costs beside its columns, and what a folded column costs. */
static const double STEP_COST = 1.5, FOLDED_COST = 1.3;

Teams teams_of_size(Teams teams, uint32_t lanes) {
    teams.per_group = teams.per_group * teams.lanes / lanes;
    teams.lanes = lanes;
    return teams;
}

/* In the time of one column. A batch takes as long as its even share of steps, or as its longest pair. */
static double time_of(Teams teams, const Search *search, Range batch) {
    const SequenceSet *queries = &search->queries, *targets = &search->targets;
    uint64_t lanes = 0;
    for (uint32_t query = batch.first; query < batch.end; query++)
        lanes += DIVIDE_UP(sequence_at(queries, query).length, teams_lane_columns(teams));
    uint32_t longest_panels = DIVIDE_UP(sequence_at(queries, batch.first).length, PANEL_COLUMNS * teams_fold(teams));
    uint64_t panels = MAX(DIVIDE_UP(lanes * teams_fold(teams), (uint64_t)teams.lanes * teams.tracks), longest_panels);

    uint32_t first = search_first_target(search, batch.first);
    double rows = targets->starts[targets->count] - targets->starts[first];
    double even = (double)panels * rows / teams.per_group / teams.groups;
    double longest = (double)longest_panels * (sequence_at(targets, first).length + TEAM_DEPTH(teams.lanes));
    double column_cost = teams_fold(teams) > 1 ? FOLDED_COST : 1;
    return MAX(even, longest) * (column_cost * PANEL_COLUMNS / teams.lanes + STEP_COST);
}

Teams teams_choose(Teams teams, const Search *search, Range batch) {
    Teams small = teams_of_size(teams, SMALL_TEAM), large = teams_of_size(teams, LARGE_TEAM);
    return time_of(large, search, batch) < time_of(small, search, batch) ? large : small;
}
