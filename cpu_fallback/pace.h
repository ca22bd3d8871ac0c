/* Asks a gate often enough, and no more often than that, in loops whose turns vary greatly in length. */
#ifndef KINDRED_CPU_FALLBACK_PACE_H
#define KINDRED_CPU_FALLBACK_PACE_H

#include "kernels/backend.h"

/* A step is one cell in plain C, or one vector of cells. This many take about a millisecond, which leaves a wide
 * margin under the gate's 100 ms for old and emulated processors. */
enum { PACE_STEPS = 1 << 18 };

/* Belongs to one thread. */
typedef struct {
    Gate gate;
    uint32_t steps; /* since the gate was last asked */
} Pace;

/* Counts steps, and fails with ERROR_STOPPED if the gate was due and said so. */
static inline bool pace_step(Pace *pace, uint32_t steps, Error *error) {
    pace->steps += steps;
    if (pace->steps < PACE_STEPS) return true;
    pace->steps = 0;
    return gate_pass(&pace->gate, error);
}

#endif
