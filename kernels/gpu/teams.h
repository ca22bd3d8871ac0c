/* Chooses how a batch divides the device's threads into teams.
 *
 * Small teams do the most cells a second. But one team takes a pair from start to end, so a batch that is small beside
 * its longest pair ends sooner with large ones. */
#ifndef KINDRED_GPU_TEAMS_H
#define KINDRED_GPU_TEAMS_H

#include "kernels/search.h"

#include "kernels/device/shapes.h"

typedef struct {
    uint32_t lanes;     /* of a team: SMALL_TEAM or LARGE_TEAM */
    uint32_t per_group; /* teams */
    uint32_t groups;    /* that fill the device */
    uint32_t tracks;
} Teams;

/* How many tracks of a lane one query takes, and how many of its columns that makes. */
static inline uint32_t teams_fold(Teams teams) {
    return TEAM_IS_FOLDED(teams.lanes, teams.tracks) ? 2 : 1;
}

static inline uint32_t teams_lane_columns(Teams teams) {
    return PANEL_COLUMNS / teams.lanes * teams_fold(teams);
}

/* The same threads in teams of `lanes`. */
Teams teams_of_size(Teams teams, uint32_t lanes);

/* The same threads in the teams that should finish the batch first. */
Teams teams_choose(Teams teams, const Search *search, Range batch);

#endif
