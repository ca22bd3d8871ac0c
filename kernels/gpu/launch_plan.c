#include "kernels/gpu/launch_plan.h"

#include "kernels/base/array.h"

#include <stdlib.h>

/* Where the longest run of queries from `first` that lies within `room` panels ends. */
static uint32_t queries_within(const Panels *panels, uint32_t first, uint64_t room) {
    uint32_t low = first, high = panels->query_count;
    while (low < high) {
        uint32_t middle = high - (high - low) / 2;
        if (panels->spans[middle - 1].end - panels->spans[first].first <= room)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Gives one group after another work that costs up to `quota`. Returns false if that takes more than `groups` groups.
 */
static bool deal(LaunchPlan *plan, const TargetBatches *batches, const Panels *panels, uint32_t groups,
                 uint64_t quota) {
    plan->group_count = plan->pass_count = 0;
    uint64_t used = quota;
    for (uint32_t index = 0; index < batches->count; index++) {
        const TargetBatch *batch = &batches->at[index];
        for (uint32_t first = 0, end; first < panels->query_count; first = end) {
            Range span = panels->spans[first];
            end = queries_within(panels, first, used < quota ? (quota - used) / batch->cost : 0);
            if (end == first) {
                if (plan->group_count == groups) return false;
                plan->group_steps[plan->group_count] = 0;
                plan->groups[plan->group_count++] = (GroupPlan){.first_pass = (uint32_t)plan->pass_count};
                end = queries_within(panels, first, MAX(quota / batch->cost, range_size(span)));
                used = 0;
            }
            Pass pass = {batch->stream, batch->steps, index * batches->subwarps.per_group, span.first,
                         panels->spans[end - 1].end};
            plan->passes[plan->pass_count++] = pass;
            used += (uint64_t)(pass.end_panel - pass.first_panel) * batch->cost;
            plan->group_steps[plan->group_count - 1] += (uint64_t)(pass.end_panel - pass.first_panel) * pass.steps;
            GroupPlan *group = &plan->groups[plan->group_count - 1];
            group->end_pass = (uint32_t)plan->pass_count;
            /* Lanes read that far ahead. */
            group->edge_stride = MAX(group->edge_stride, pass.steps + SUBWARP_DEPTH(batches->subwarps.lanes) + 2);
        }
    }
    return true;
}

static void deal_evenly(LaunchPlan *plan, const TargetBatches *batches, const Panels *panels, uint32_t groups) {
    uint64_t enough = batches->cost * panels->count, too_few = enough / groups;
    /* The least quota is usually just above an even share. */
    uint64_t likely = too_few + too_few / 16 + 1;
    if (likely < enough) *(deal(plan, batches, panels, groups, likely) ? &enough : &too_few) = likely;
    while (enough - too_few > enough / 1024 + 1) {
        uint64_t quota = too_few + (enough - too_few) / 2;
        *(deal(plan, batches, panels, groups, quota) ? &enough : &too_few) = quota;
    }
    deal(plan, batches, panels, groups, enough);

    uint64_t edges = 0;
    plan->longest = 0;
    for (size_t i = 0; i < plan->group_count; i++) {
        plan->groups[i].edges = (uint32_t)edges;
        edges += (uint64_t)plan->groups[i].edge_stride * batches->subwarps.per_group;
        plan->longest = MAX(plan->longest, plan->group_steps[i]);
    }
    plan->shares = 0;
    for (size_t i = 0; i < plan->group_count; i++) {
        plan->groups[i].share = (uint32_t)DIVIDE_UP(plan->group_steps[i] * WHOLE_SHARE, plan->longest);
        plan->shares += (double)plan->groups[i].share / WHOLE_SHARE;
    }
    plan->edge_bytes = edges * 2 * sizeof(uint32_t);
}

bool launch_plan_make(LaunchPlan *plan, const TargetBatches *batches, const Panels *panels, uint64_t edge_limit,
                      Error *error) {
    uint32_t groups = batches->subwarps.groups;
    if (!ARRAY_RESERVE(plan->groups, plan->group_capacity, groups) ||
        !ARRAY_RESERVE(plan->group_steps, plan->steps_capacity, groups) ||
        !ARRAY_RESERVE(plan->passes, plan->pass_capacity, batches->count + groups))
        return FAIL_MEMORY(error);
    for (;; groups -= DIVIDE_UP(groups, 8)) {
        deal_evenly(plan, batches, panels, groups);
        if (plan->edge_bytes <= edge_limit || groups == 1) return true;
    }
}

void launch_plan_free(LaunchPlan *plan) {
    free(plan->groups);
    free(plan->group_steps);
    free(plan->passes);
    *plan = (LaunchPlan){0};
}
