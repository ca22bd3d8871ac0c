#include "app/engine/schedule.h"

#include "kernels/base/array.h"

/* A stop loses the running batch, while each batch has a fixed cost and a tail in which the device is part idle. */
static const double GPU_BATCH_SECONDS = 1, CPU_BATCH_SECONDS = 1.5;
/* How far a batch may stretch to reach the device's grain. */
static const double LONGEST_BATCH_SECONDS = 10;
/* A batch grows by up to this factor rather than leave a small one behind. */
static const double LAST_BATCH_STRETCH = 1.5;

Pace pace_guess(bool is_gpu, unsigned threads) {
    const double seconds = 1e-4, speed = is_gpu ? 1e10 : 2e8 * MAX(threads, 1);
    return (Pace){speed * seconds, seconds};
}

void pace_add(Pace *pace, uint64_t cells, double seconds) {
    pace->cells = pace->cells / 2 + (double)cells;
    pace->seconds = pace->seconds / 2 + MAX(seconds, 1e-6);
}

static double pace_speed(Pace pace) {
    return pace.cells / pace.seconds;
}

void schedule_start(Schedule *schedule, const Search *search, Range queries) {
    *schedule = (Schedule){.search = search, .left = queries, .cells_left = search_cells(search, queries)};
}

void schedule_join(Schedule *schedule, Pace pace) {
    schedule->devices[schedule->count++].speed = pace_speed(pace);
}

static double query_cells(const Schedule *schedule, uint32_t query) {
    return (double)search_cells(schedule->search, (Range){query, query + 1});
}

typedef struct {
    double speed, top_speed;
    double cells; /* those not dealt yet, and those that their running batches have still to do */
} Others;

static Others others_of(const Schedule *schedule, size_t device, double now) {
    Others others = {.cells = (double)schedule->cells_left};
    for (size_t i = 0; i < schedule->count; i++) {
        if (i == device) continue;
        double speed = schedule->devices[i].speed;
        others.speed += speed;
        others.top_speed = MAX(others.top_speed, speed);
        others.cells += speed * MAX(schedule->devices[i].busy_until - now, 0);
    }
    return others;
}

/* The cells of the next queries that hold `residues`. */
static double cells_of_grain(const Schedule *schedule, uint32_t residues) {
    const uint32_t *starts = schedule->search->queries.starts;
    Range grain = {schedule->left.first, schedule->left.first};
    while (grain.end < schedule->left.end && starts[grain.end] - starts[grain.first] < residues) grain.end++;
    return (double)search_cells(schedule->search, grain);
}

/* The fewest queries that hold `cells`, within the device's limit. */
static Range batch_of_cells(const Schedule *schedule, double cells, uint32_t limit) {
    uint32_t left = schedule->left.end - schedule->left.first;
    uint32_t most = left <= limit ? left : MIN(limit, DIVIDE_UP(left, 2));
    Range batch = {schedule->left.first, schedule->left.first};
    do cells -= query_cells(schedule, batch.end++);
    while (cells > 0 && batch.end - batch.first < most);
    return batch;
}

static bool retire(Schedule *schedule, size_t device) {
    schedule->devices[device].speed = 0;
    return false;
}

bool schedule_next(Schedule *schedule, size_t device, const Appetite *appetite, double now, Range *batch) {
    if (schedule->left.first == schedule->left.end) return retire(schedule, device);
    double speed = pace_speed(appetite->pace);
    Others others = others_of(schedule, device, now);
    bool is_slower = speed < others.top_speed;
    double next_query = query_cells(schedule, schedule->left.first);
    if (is_slower && next_query / speed > others.cells / others.speed) return retire(schedule, device);

    double cells = speed * (appetite->is_gpu ? GPU_BATCH_SECONDS : CPU_BATCH_SECONDS);
    double grain = cells_of_grain(schedule, appetite->batch_grain);
    cells = MAX(cells, MIN(grain, speed * LONGEST_BATCH_SECONDS));
    /* With this share all would finish together. A batch rounds up to whole queries, which is for the fastest to do. */
    double share = others.cells * (speed / (speed + others.speed)) - (is_slower ? next_query : 0);
    *batch = batch_of_cells(schedule, share <= cells * LAST_BATCH_STRETCH ? share : cells, appetite->batch_limit);

    uint64_t taken = search_cells(schedule->search, *batch);
    schedule->left.first = batch->end;
    schedule->cells_left -= taken;
    schedule->devices[device].speed = speed;
    schedule->devices[device].busy_until = now + (double)taken / speed;
    return true;
}
