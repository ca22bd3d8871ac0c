/* Shares every pairing of a shelf and a query among the groups of a launch, in nearly equal numbers of steps.
 * All steps take the same time, so the shares can be fixed beforehand and the device needs no queue.
 *
 * Where two groups divide a shelf's queries, both compute the panels that hold the seam, and so parts of each other's
 * queries. That does no harm: a part never scores more than the whole, and the highest score is kept. */
#ifndef KINDRED_GPU_SCHEDULE_H
#define KINDRED_GPU_SCHEDULE_H

#include "kernels/gpu/panels.h"
#include "kernels/gpu/shelves.h"

/* Starts as {0}. */
typedef struct {
    Slot *slots;
    uint64_t *slot_steps;
    Pass *passes;
    size_t slot_count, slot_capacity, steps_capacity, pass_count, pass_capacity;
    uint64_t longest;    /* the most steps of a slot */
    uint64_t edge_bytes; /* the scratch memory that all slots need */
} LaunchPlan;

/* Uses the groups that the shelves were planned for, or fewer where their scratch memory would pass `edge_limit` bytes.
 */
bool schedule_plan(LaunchPlan *schedule, const Shelves *shelves, const Panels *panels, uint64_t edge_limit,
                   Error *error);
void schedule_free(LaunchPlan *schedule);

#endif
