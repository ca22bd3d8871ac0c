#include "kernels/gpu/strips.h"

#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

/* The lanes in use on each track of a strip. */
typedef struct {
    uint32_t tracks, used[2];
} Fill;

static uint32_t lanes_of(const SequenceSet *set, uint32_t query) {
    return DIVIDE_UP(sequence_at(set, query).length, LANE_COLUMNS);
}

static uint32_t emptiest_track(const Fill *fill) {
    return fill->tracks == 2 && fill->used[1] < fill->used[0];
}

static uint32_t panels_of(const Fill *fill) {
    return DIVIDE_UP(MAX(fill->used[0], fill->used[1]), TEAM_LANES);
}

/* Of the strips that start with the range's first query and keep to the limit, the one with the fewest empty lanes
 * for its size. Returns where its queries end. */
static uint32_t fullest_strip(const SequenceSet *set, Range queries, uint32_t tracks, uint32_t panel_limit,
                              uint32_t *panels) {
    Fill fill = {tracks, {0, 0}};
    uint32_t limit = MAX(panel_limit, DIVIDE_UP(lanes_of(set, queries.first), TEAM_LANES)), end = 0;
    uint64_t best_lanes = 0;
    *panels = 1;
    for (uint32_t query = queries.first; query < queries.end; query++) {
        fill.used[emptiest_track(&fill)] += lanes_of(set, query);
        if (panels_of(&fill) > limit) break;
        uint64_t lanes = fill.used[0] + fill.used[1];
        /* Taking all that is left saves a last strip, which could be nearly empty. */
        if (lanes * *panels <= best_lanes * panels_of(&fill) && query + 1 < queries.end) continue;
        best_lanes = lanes;
        *panels = panels_of(&fill);
        end = query + 1;
        if (lanes == (uint64_t)*panels * TEAM_LANES * tracks) break;
    }
    return end;
}

static void place_query(PanelLane *lanes, Fill *fill, const SequenceSet *set, uint32_t query, uint32_t scores) {
    uint32_t track = emptiest_track(fill), length = sequence_at(set, query).length;
    uint32_t track_bits = fill->tracks == 2 ? 0xffffU << 16 * track : UINT32_MAX;
    for (uint32_t done = 0; done < length; done += LANE_COLUMNS) {
        PanelLane *lane = &lanes[fill->used[track]++];
        lane->start[track] = set->starts[query] + done;
        lane->columns[track] = MIN(length - done, LANE_COLUMNS);
        lane->scores[track] = scores;
        if (done) lane->continues |= track_bits;
    }
}

bool strips_plan(Strips *strips, const SequenceSet *set, Range queries, uint32_t tracks, uint32_t panel_limit,
                 uint32_t row_size, Error *error) {
    if (!ARRAY_RESERVE(strips->first_panels, strips->capacity, (size_t)queries.end - queries.first + 1))
        return FAIL_MEMORY(error);
    strips->count = strips->first_panels[0] = 0;
    for (uint32_t query = queries.first; query < queries.end;) {
        uint32_t panels, end = fullest_strip(set, (Range){query, queries.end}, tracks, panel_limit, &panels);
        size_t first_lane = (size_t)strips_panels(strips) * TEAM_LANES, lane_count = (size_t)panels * TEAM_LANES;
        if (!ARRAY_RESERVE(strips->lanes, strips->lane_capacity, first_lane + lane_count)) return FAIL_MEMORY(error);
        memset(strips->lanes + first_lane, 0, lane_count * sizeof *strips->lanes);
        for (Fill fill = {tracks, {0, 0}}; query < end; query++)
            place_query(strips->lanes + first_lane, &fill, set, query, (query - queries.first) * row_size);
        strips->first_panels[strips->count + 1] = strips_panels(strips) + panels;
        strips->count++;
    }
    return true;
}

void strips_free(Strips *strips) {
    free(strips->lanes);
    free(strips->first_panels);
    *strips = (Strips){0};
}
