/* Lays a batch of queries across the columns of panels.
 *
 * Each query takes whole lanes of one track and runs on from panel to panel. A strip is a run of panels that no query
 * enters or leaves, so different groups can work on different strips. */
#ifndef KINDRED_GPU_STRIPS_H
#define KINDRED_GPU_STRIPS_H

#include "kernels/base/error.h"
#include "kernels/search.h"

#include "kernels/device/shapes.h"

/* Starts as {0}. */
typedef struct {
    PanelLane *lanes;       /* [panel][lane] */
    uint32_t *first_panels; /* of each strip, and then the number of panels */
    size_t count, capacity, lane_capacity;
} Strips;

/* A strip has at most `panel_limit` panels, unless a single query needs more. Each query gets a row of `row_size`
 * scores, in order. */
bool strips_plan(Strips *strips, const SequenceSet *set, Range queries, uint32_t tracks, uint32_t panel_limit,
                 uint32_t row_size, Error *error);
void strips_free(Strips *strips);

static inline uint32_t strips_panels(const Strips *strips) {
    return strips->first_panels[strips->count];
}

#endif
