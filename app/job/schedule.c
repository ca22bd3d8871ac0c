#include "app/job/schedule.h"

#include "app/job/manifest.h"
#include "app/job/order.h"
#include "app/job/staging.h"
#include "app/unit/result.h"
#include "kernels/base/array.h"
#include "kernels/base/parallel.h"
#include "kernels/base/quantity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A unit is sized to fill this share of its result's limit, so that few are cut although hits are uneven. */
enum { RESULT_SHARE = 4 };

typedef struct {
    Job *job;
    const Scheduling *scheduling;
    const Observer *observer;
    size_t capacity; /* of the job's units */
    /* The query place in hand: */
    BlockOrder order;
    uint64_t *triangle_cells; /* entry i: of its first i queries, in a triangle */
} Scheduler;

double schedule_result_bytes(const Job *job, const JobUnit *unit, double bytes_a_pair) {
    double queries = range_size(unit->queries), targets = range_size(job->places[unit->target_place].sequences);
    if (job_unit_is_triangle(job, unit)) targets -= (unit->queries.first + unit->queries.end - 1) / 2.0;
    return RESULT_OVERHEAD + queries * (EMPTY_RECORD_SIZE + targets * bytes_a_pair);
}

/* The unit with another end, and the cells that it then has. */
static JobUnit ending_at(const Scheduler *scheduler, JobUnit unit, uint32_t end) {
    const uint32_t *starts = scheduler->order.starts;
    uint32_t first = unit.queries.first;
    unit.queries.end = end;
    unit.cells = job_unit_is_triangle(scheduler->job, &unit)
                     ? scheduler->triangle_cells[end] - scheduler->triangle_cells[first]
                     : (uint64_t)(starts[end] - starts[first]) * scheduler->job->places[unit.target_place].residues;
    return unit;
}

/* How many units of the greatest size this one would fill, by cells or by result. */
static double load_of(const Scheduler *scheduler, const JobUnit *unit) {
    const Scheduling *scheduling = scheduler->scheduling;
    double bytes = schedule_result_bytes(scheduler->job, unit, scheduling->bytes_a_pair) - RESULT_OVERHEAD;
    return MAX((double)unit->cells / (double)scheduling->unit_cells,
               bytes * RESULT_SHARE / (double)scheduling->model.result_limit);
}

/* The first of the even parts into which `whole` is best cut. */
static JobUnit first_part(const Scheduler *scheduler, JobUnit whole) {
    double load = load_of(scheduler, &whole), share = load / ceil(load);
    if (load <= 1) return whole;
    uint32_t low = whole.queries.first + 1, high = whole.queries.end;
    while (low < high) {
        JobUnit part = ending_at(scheduler, whole, low + (high - low) / 2);
        if (load_of(scheduler, &part) >= share)
            high = part.queries.end;
        else
            low = part.queries.end + 1;
    }
    JobUnit part = ending_at(scheduler, whole, low);
    bool too_large = load_of(scheduler, &part) > 1 && range_size(part.queries) > 1;
    return too_large ? ending_at(scheduler, whole, low - 1) : part;
}

static bool add_unit(Scheduler *scheduler, JobUnit unit, Error *error) {
    Job *job = scheduler->job;
    if (job->unit_count == JOB_MAX_UNITS)
        return FAIL(error, ERROR_INPUT,
                    "the job would have more than the limit of %s units; use larger units or a stricter cut-off",
                    quantity_count(JOB_MAX_UNITS).text);
    if (!ARRAY_RESERVE(job->units, scheduler->capacity, job->unit_count + 1)) return FAIL_MEMORY(error);
    job->units[job->unit_count++] = unit;
    return true;
}

/* Adds new units, still without a name, for the queries of `rest` up to `end`, and moves its start there. */
static bool add_new_units(Scheduler *scheduler, JobUnit *rest, uint32_t end, Error *error) {
    while (rest->queries.first < end) {
        JobUnit part = first_part(scheduler, ending_at(scheduler, *rest, end));
        if (!add_unit(scheduler, part, error)) return false;
        rest->queries.first = part.queries.end;
    }
    return true;
}

static bool schedule_pair(Scheduler *scheduler, uint32_t query_place, uint32_t target_place, Error *error) {
    const Job *job = scheduler->job;
    Reuse *reuse = scheduler->scheduling->reuse;
    JobUnit rest = {.query_place = query_place, .target_place = target_place};
    size_t old_count = 0;
    const JobUnit *old = reuse ? reuse_find(reuse, job, query_place, target_place, &old_count) : NULL;
    for (size_t i = 0; i < old_count; i++) {
        bool kept;
        if (!gate_pass(&scheduler->observer->gate, error) ||
            !reuse_take(reuse, &old[i], job, &scheduler->scheduling->model, &kept, error))
            return false;
        if (!kept) continue;
        if (!add_new_units(scheduler, &rest, old[i].queries.first, error)) return false;
        JobUnit unit = ending_at(scheduler, rest, old[i].queries.end);
        unit.name = old[i].name;
        if (!add_unit(scheduler, unit, error)) return false;
        rest.queries.first = unit.queries.end;
    }
    return add_new_units(scheduler, &rest, scheduler->order.count, error);
}

/* All-vs-all takes each pair of places once: the earlier as the queries, unless an old job had them the other way. */
static bool is_scheduled(const Scheduler *scheduler, uint32_t query_place, uint32_t target_place) {
    const Job *job = scheduler->job;
    const Reuse *reuse = scheduler->scheduling->reuse;
    if (!job->all_vs_all || query_place == target_place) return true;
    uint32_t early = MIN(query_place, target_place), late = MAX(query_place, target_place);
    size_t count;
    bool turned = reuse && reuse_find(reuse, job, late, early, &count) && !reuse_find(reuse, job, early, late, &count);
    return query_place == (turned ? late : early);
}

static bool schedule_row(Scheduler *scheduler, const Store *store, uint32_t query_place, Error *error) {
    const Job *job = scheduler->job;
    const BlockOrder *order = &scheduler->order;
    if (!block_order_read(store, job->places[query_place].sequences, &scheduler->order, error)) return false;
    uint64_t *cells = scheduler->triangle_cells = calloc(order->count + 1, sizeof *cells);
    bool ok = cells || FAIL_MEMORY(error);
    for (uint32_t i = 0; ok && i < order->count; i++)
        cells[i + 1] = cells[i] + (uint64_t)(order->starts[i + 1] - order->starts[i]) *
                                      (order->starts[order->count] - order->starts[i]);
    for (uint32_t target = job->targets.places.first; ok && target < job->targets.places.end; target++)
        ok = !is_scheduled(scheduler, query_place, target) || schedule_pair(scheduler, query_place, target, error);
    free(cells);
    block_order_free(&scheduler->order);
    return ok;
}

static bool write_unit(void *context, size_t index, unsigned thread, Error *error) {
    const Scheduler *scheduler = context;
    const Job *job = scheduler->job;
    if (thread == 0)
        observer_progress(scheduler->observer,
                          (Stage){"writing units", "units", (double)index, (double)job->unit_count, 0});
    JobUnit *planned = &job->units[index];
    if (!hash_equal(planned->name, (Hash){0})) return true; /* it came from the old job, with its file */
    Unit unit = scheduler->scheduling->model;
    unit.query_block = job->places[planned->query_place].block;
    unit.target_block = job->places[planned->target_place].block;
    unit.queries = planned->queries;
    unit.triangle = job_unit_is_triangle(job, planned);
    Bytes text = {0};
    bool ok = gate_pass(&scheduler->observer->gate, error) && unit_format(&unit, &text, error) &&
              staging_write(job, JOB_UNITS, unit.name, &text, error);
    planned->name = unit.name;
    bytes_free(&text);
    return ok;
}

typedef struct {
    Hash name;
    uint32_t index;
} Named;

static int by_name_then_index(const void *a, const void *b) {
    const Named *x = a, *y = b;
    int names = memcmp(&x->name, &y->name, sizeof x->name);
    return names ? names : (x->index > y->index) - (x->index < y->index);
}

static bool mark_repeats(Job *job, Error *error) {
    Named *named = calloc(job->unit_count, sizeof *named);
    if (!named) return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < job->unit_count; i++) named[i] = (Named){job->units[i].name, i};
    qsort(named, job->unit_count, sizeof *named, by_name_then_index);
    for (size_t i = 1; i < job->unit_count; i++)
        job->units[named[i].index].repeat = hash_equal(named[i].name, named[i - 1].name);
    free(named);
    return true;
}

bool schedule_units(Job *job, const Store *store, const Scheduling *scheduling, unsigned threads,
                    const Observer *observer, Error *error) {
    Scheduler scheduler = {.job = job, .scheduling = scheduling, .observer = observer};
    for (uint32_t place = 0; place < job->queries.places.end; place++) {
        observer_progress(observer, (Stage){"sizing units", "blocks", place, job->queries.places.end, 0});
        if (!gate_pass(&observer->gate, error) || !schedule_row(&scheduler, store, place, error)) return false;
    }
    return parallel_for(threads, job->unit_count, write_unit, &scheduler, error) && mark_repeats(job, error);
}
