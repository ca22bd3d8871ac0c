/* Shares every pairing of a shelf and a strip among the groups of a launch, in nearly equal numbers of steps.
 * All steps take the same time, so the shares can be fixed beforehand and the device needs no queue. */
#ifndef KINDRED_GPU_SCHEDULE_H
#define KINDRED_GPU_SCHEDULE_H

#include "kernels/gpu/shelves.h"
#include "kernels/gpu/strips.h"

/* Starts as {0}. */
typedef struct {
    Slot *slots;
    uint64_t *slot_steps;
    Pass *passes;
    size_t slot_count, slot_capacity, steps_capacity, pass_count, pass_capacity;
    uint64_t longest;    /* the most steps of a slot */
    uint64_t edge_bytes; /* the scratch memory that all slots need */
} Schedule;

/* The most panels that a strip should have, so that `slots` groups can share this many evenly. */
uint32_t schedule_panel_limit(const Shelves *shelves, uint64_t panels, uint32_t slots);

/* Uses at most `slots` groups, and fewer where their scratch memory would pass `edge_limit` bytes. */
bool schedule_plan(Schedule *schedule, const Shelves *shelves, const Strips *strips, uint32_t teams, uint32_t slots,
                   uint64_t edge_limit, Error *error);
void schedule_free(Schedule *schedule);

#endif
