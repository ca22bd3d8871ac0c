/* Deals a run's queries out in batches, in order, so that devices of any speed keep busy and finish together.
 * It has no clock and no lock of its own. */
#ifndef KINDRED_ENGINE_BALANCE_H
#define KINDRED_ENGINE_BALANCE_H

#include "app/engine/engine.h"

/* A device's speed: its batches summed, each counting half as much as the next. */
typedef struct {
    double cells, seconds;
} Throughput;

/* A low guess, which the first real batch outweighs. `timed_speed` is the Device's. */
Throughput throughput_guess(bool is_gpu, unsigned threads, double timed_speed);
void throughput_add(Throughput *throughput, uint64_t cells, double seconds);

typedef struct {
    Throughput throughput;
    bool is_gpu;
    uint32_t batch_limit, batch_grain; /* see Device */
} BatchLimits;

typedef struct {
    const Search *search;
    Range left;
    uint64_t cells_left;
    size_t count;
    struct {
        double speed; /* in cells a second; 0 once it takes no more */
        double busy_until;
    } devices[ENGINE_MAX_DEVICES];
} Balancer;

void balancer_start(Balancer *balancer, const Search *search, Range queries);

/* Devices are numbered in the order in which they join. */
void balancer_join(Balancer *balancer, Throughput throughput);

/* False, for good, when nothing is left or the others would finish sooner without this device. */
bool balancer_next(Balancer *balancer, size_t device, const BatchLimits *limits, double now, Range *batch);

#endif
