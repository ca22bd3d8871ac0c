/* Deals a run's queries out in batches, in order, so that devices of any speed keep busy and finish together.
 * It has no clock and no lock of its own. */
#ifndef KINDRED_ENGINE_SCHEDULE_H
#define KINDRED_ENGINE_SCHEDULE_H

#include "app/engine/engine.h"

/* A device's speed: its batches summed, each counting half as much as the next. */
typedef struct {
    double cells, seconds;
} Pace;

/* A low guess, which the first real batch outweighs. */
Pace pace_guess(bool is_gpu, unsigned threads);
void pace_add(Pace *pace, uint64_t cells, double seconds);

typedef struct {
    Pace pace;
    bool is_gpu;
    uint32_t batch_limit, batch_grain; /* see Device */
} Appetite;

typedef struct {
    const Search *search;
    Range left;
    uint64_t cells_left;
    size_t count;
    struct {
        double speed; /* in cells a second; 0 once it takes no more */
        double busy_until;
    } devices[ENGINE_MAX_DEVICES];
} Schedule;

void schedule_start(Schedule *schedule, const Search *search, Range queries);

/* Devices are numbered in the order in which they join. */
void schedule_join(Schedule *schedule, Pace pace);

/* False, for good, when nothing is left or the others would finish sooner without this device. */
bool schedule_next(Schedule *schedule, size_t device, const Appetite *appetite, double now, Range *batch);

#endif
