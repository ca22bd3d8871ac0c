#include "app/engine/balance.h"

#include "kernels/base/array.h"

/* A stop loses the running batch, while each batch has a fixed cost and a tail in which the device is part idle. */
static const double GPU_BATCH_SECONDS = 1, CPU_BATCH_SECONDS = 1.5;
/* How far a batch may stretch to reach the device's grain. */
static const double LONGEST_BATCH_SECONDS = 10;
/* A batch grows by up to this factor rather than leave a small one behind. */
static const double LAST_BATCH_STRETCH = 1.5;

Throughput throughput_guess(bool is_gpu, unsigned threads, double timed_speed) {
    const double seconds = 1e-4, speed = timed_speed > 0 ? timed_speed / 2 : is_gpu ? 1e10 : 2e8 * MAX(threads, 1);
    return (Throughput){speed * seconds, seconds};
}

void throughput_add(Throughput *throughput, uint64_t cells, double seconds) {
    throughput->cells = throughput->cells / 2 + (double)cells;
    throughput->seconds = throughput->seconds / 2 + MAX(seconds, 1e-6);
}

static double throughput_speed(Throughput throughput) {
    return throughput.cells / throughput.seconds;
}

void balancer_start(Balancer *balancer, const Search *search, Range queries) {
    *balancer = (Balancer){.search = search, .left = queries, .cells_left = search_cells(search, queries)};
}

void balancer_join(Balancer *balancer, Throughput throughput) {
    balancer->devices[balancer->count++].speed = throughput_speed(throughput);
}

static double query_cells(const Balancer *balancer, uint32_t query) {
    return (double)search_cells(balancer->search, (Range){query, query + 1});
}

typedef struct {
    double speed, top_speed;
    double cells; /* those not dealt yet, and those that their running batches have still to do */
} Others;

static Others others_of(const Balancer *balancer, size_t device, double now) {
    Others others = {.cells = (double)balancer->cells_left};
    for (size_t i = 0; i < balancer->count; i++) {
        if (i == device) continue;
        double speed = balancer->devices[i].speed;
        others.speed += speed;
        others.top_speed = MAX(others.top_speed, speed);
        others.cells += speed * MAX(balancer->devices[i].busy_until - now, 0);
    }
    return others;
}

/* The cells of the next queries that hold `residues`. */
static double cells_of_grain(const Balancer *balancer, uint32_t residues) {
    const uint32_t *starts = balancer->search->queries.starts;
    Range grain = {balancer->left.first, balancer->left.first};
    while (grain.end < balancer->left.end && starts[grain.end] - starts[grain.first] < residues) grain.end++;
    return (double)search_cells(balancer->search, grain);
}

/* The fewest queries that hold `cells`, within the device's limit. */
static Range batch_of_cells(const Balancer *balancer, double cells, uint32_t limit) {
    uint32_t left = range_size(balancer->left);
    uint32_t most = left <= limit ? left : MIN(limit, DIVIDE_UP(left, 2));
    Range batch = {balancer->left.first, balancer->left.first};
    do cells -= query_cells(balancer, batch.end++);
    while (cells > 0 && range_size(batch) < most);
    return batch;
}

static bool retire(Balancer *balancer, size_t device) {
    balancer->devices[device].speed = 0;
    return false;
}

bool balancer_next(Balancer *balancer, size_t device, const BatchLimits *limits, double now, Range *batch) {
    if (balancer->left.first == balancer->left.end) return retire(balancer, device);
    double speed = throughput_speed(limits->throughput);
    Others others = others_of(balancer, device, now);
    bool is_slower = speed < others.top_speed;
    double next_query = query_cells(balancer, balancer->left.first);
    if (is_slower && next_query / speed > others.cells / others.speed) return retire(balancer, device);

    double cells = speed * (limits->is_gpu ? GPU_BATCH_SECONDS : CPU_BATCH_SECONDS);
    double grain = cells_of_grain(balancer, limits->batch_grain);
    cells = MAX(cells, MIN(grain, speed * LONGEST_BATCH_SECONDS));
    /* With this share all would finish together. A batch rounds up to whole queries, which is for the fastest to do. */
    double share = others.cells * (speed / (speed + others.speed)) - (is_slower ? next_query : 0);
    *batch = batch_of_cells(balancer, share <= cells * LAST_BATCH_STRETCH ? share : cells, limits->batch_limit);

    uint64_t taken = search_cells(balancer->search, *batch);
    balancer->left.first = batch->end;
    balancer->cells_left -= taken;
    balancer->devices[device].speed = speed;
    balancer->devices[device].busy_until = now + (double)taken / speed;
    return true;
}
