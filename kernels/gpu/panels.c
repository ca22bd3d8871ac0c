#include "kernels/gpu/panels.h"

#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

static bool grow(Panels *panels, uint32_t count, size_t lanes, Error *error) {
    if (count <= panels->count) return true;
    if (!ARRAY_RESERVE(panels->lanes, panels->lane_capacity, count * lanes)) return FAIL_MEMORY(error);
    memset(panels->lanes + panels->count * lanes, 0, (count - panels->count) * lanes * sizeof(PanelLane));
    panels->count = count;
    return true;
}

bool panels_plan(Panels *panels, const SequenceSet *set, Range queries, Teams teams, uint32_t row_size, Error *error) {
    panels->count = 0;
    panels->query_count = queries.end - queries.first;
    if (!ARRAY_RESERVE(panels->spans, panels->span_capacity, panels->query_count)) return FAIL_MEMORY(error);
    uint32_t columns = teams_lane_columns(teams), fold = teams_fold(teams);
    uint32_t used[2] = {0, 0}; /* lanes of each track */
    bool side_by_side = teams.tracks > fold;
    for (uint32_t row = 0; row < panels->query_count; row++) {
        uint32_t query = queries.first + row, length = sequence_at(set, query).length;
        uint32_t track = side_by_side && used[1] < used[0];
        uint32_t track_bits = side_by_side ? 0xffffU << 16 * track : UINT32_MAX;
        if (!grow(panels, DIVIDE_UP(used[track] + DIVIDE_UP(length, columns), teams.lanes), teams.lanes, error))
            return false;
        panels->spans[row] = (Range){used[track] / teams.lanes, panels->count};
        for (uint32_t done = 0; done < length;) {
            PanelLane *lane = &panels->lanes[used[track]++];
            if (done) lane->continues |= track_bits;
            for (uint32_t part = track; part < track + fold; done += lane->columns[part++]) {
                lane->start[part] = set->starts[query] + done;
                lane->columns[part] = MIN(length - done, columns / fold);
                lane->scores[part] = row * row_size;
            }
        }
    }
    return true;
}

void panels_free(Panels *panels) {
    free(panels->lanes);
    free(panels->spans);
    *panels = (Panels){0};
}
