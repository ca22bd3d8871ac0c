/* Shares the pairs of a target batch and a query among the groups of a launch, so that all take nearly the same
 * time. That time is known beforehand, so the device needs no queue. A group with fewer steps, because it has shorter
 * targets, also runs fewer in each launch.
 *
 * Where two groups divide a batch's queries, both compute the panel at the boundary, and so parts of each other's
 * queries. That does no harm: a part never scores more than the whole, and the highest score is kept. */
#ifndef KINDRED_GPU_LAUNCH_PLAN_H
#define KINDRED_GPU_LAUNCH_PLAN_H

#include "kernels/gpu/panels.h"
#include "kernels/gpu/target_batches.h"

/* Starts as {0}. */
typedef struct {
    GroupPlan *groups;
    uint64_t *group_steps;
    Pass *passes;
    size_t group_count, group_capacity, steps_capacity, pass_count, pass_capacity;
    uint64_t longest;    /* the most steps of a group */
    double shares;       /* the steps of all groups, as a multiple of those */
    uint64_t edge_bytes; /* the scratch memory that all groups need */
} LaunchPlan;

/* Uses the groups that the target batches were planned for, or fewer where their scratch memory would pass `edge_limit`
 * bytes.
 */
bool launch_plan_make(LaunchPlan *plan, const TargetBatches *batches, const Panels *panels, uint64_t edge_limit,
                      Error *error);
void launch_plan_free(LaunchPlan *plan);

#endif
