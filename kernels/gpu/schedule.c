#include "kernels/gpu/schedule.h"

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

/* Fills slot after slot up to `quota` steps. Returns false if that takes more than `slots` of them. */
static bool deal(LaunchPlan *schedule, const Shelves *shelves, const Panels *panels, uint32_t slots, uint64_t quota) {
    schedule->slot_count = schedule->pass_count = 0;
    uint64_t used = quota;
    for (uint32_t index = 0; index < shelves->count; index++) {
        const Shelf *shelf = &shelves->shelves[index];
        for (uint32_t first = 0, end; first < panels->query_count; first = end) {
            Range span = panels->spans[first];
            end = queries_within(panels, first, used < quota ? (quota - used) / shelf->steps : 0);
            if (end == first) {
                if (schedule->slot_count == slots) return false;
                schedule->slots[schedule->slot_count++] = (Slot){.first_pass = (uint32_t)schedule->pass_count};
                end = queries_within(panels, first, MAX(quota / shelf->steps, span.end - span.first));
                used = 0;
            }
            Pass pass = {shelf->text, shelf->steps, index * shelves->teams.per_group, span.first,
                         panels->spans[end - 1].end};
            schedule->passes[schedule->pass_count++] = pass;
            used += (uint64_t)(pass.end_panel - pass.first_panel) * pass.steps;
            schedule->slot_steps[schedule->slot_count - 1] = used;
            Slot *slot = &schedule->slots[schedule->slot_count - 1];
            slot->end_pass = (uint32_t)schedule->pass_count;
            /* Lanes read that far ahead. */
            slot->edge_stride = MAX(slot->edge_stride, pass.steps + TEAM_DEPTH(shelves->teams.lanes));
        }
    }
    return true;
}

static void deal_evenly(LaunchPlan *schedule, const Shelves *shelves, const Panels *panels, uint32_t slots) {
    uint64_t enough = shelves->steps * panels->count, too_few = enough / slots;
    while (enough - too_few > enough / 1024 + 1) {
        uint64_t quota = too_few + (enough - too_few) / 2;
        *(deal(schedule, shelves, panels, slots, quota) ? &enough : &too_few) = quota;
    }
    deal(schedule, shelves, panels, slots, enough);

    uint64_t edges = 0;
    schedule->longest = 0;
    for (size_t i = 0; i < schedule->slot_count; i++) {
        schedule->slots[i].edges = (uint32_t)edges;
        edges += (uint64_t)schedule->slots[i].edge_stride * shelves->teams.per_group;
        schedule->longest = MAX(schedule->longest, schedule->slot_steps[i]);
    }
    schedule->edge_bytes = edges * 2 * sizeof(uint32_t);
}

bool schedule_plan(LaunchPlan *schedule, const Shelves *shelves, const Panels *panels, uint64_t edge_limit,
                   Error *error) {
    uint32_t slots = shelves->teams.groups;
    if (!ARRAY_RESERVE(schedule->slots, schedule->slot_capacity, slots) ||
        !ARRAY_RESERVE(schedule->slot_steps, schedule->steps_capacity, slots) ||
        !ARRAY_RESERVE(schedule->passes, schedule->pass_capacity, shelves->count + slots))
        return FAIL_MEMORY(error);
    for (;; slots -= DIVIDE_UP(slots, 8)) {
        deal_evenly(schedule, shelves, panels, slots);
        if (schedule->edge_bytes <= edge_limit || slots == 1) return true;
    }
}

void schedule_free(LaunchPlan *schedule) {
    free(schedule->slots);
    free(schedule->slot_steps);
    free(schedule->passes);
    *schedule = (LaunchPlan){0};
}
