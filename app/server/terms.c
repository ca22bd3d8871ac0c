#include "app/server/terms.h"

#include "app/unit/unit.h"
#include "kernels/base/array.h"

#include <math.h>

#define CLASS_RATIO 1.02

/* BOINC takes a core's Whetstone figure for its speed, and a core scores about five times as many cells. The speeds in
 * plan_class_spec.xml are on the same scale. */
#define OPERATIONS_PER_CELL 0.2

/* BOINC's own rate: 200 credits for a day at 10^9 operations a second. */
#define CREDIT_PER_OPERATION (200 / 86400e9)

/* A host's first estimates can be far off, and on a tiny unit the start-up takes all the time. */
#define BOUND_FACTOR 1000
#define LEAST_BOUND 1e15

#define MEMORY_BOUND (512.0 * 1024 * 1024)

/* A checkpoint and a result at the size limit, and the copies of the worker's libraries. */
#define DISK_BOUND (2.0 * UNIT_RESULT_LIMIT + 100e6)

int terms_size_class(uint64_t cells) {
    return (int)lround(log((double)cells) / log(CLASS_RATIO));
}

WorkTerms terms_of_class(int size_class, double deadline_days, int priority) {
    double operations = pow(CLASS_RATIO, size_class) * OPERATIONS_PER_CELL;
    return (WorkTerms){.operations = operations,
                       .operations_bound = MAX(operations * BOUND_FACTOR, LEAST_BOUND),
                       .memory_bound = MEMORY_BOUND,
                       .disk_bound = DISK_BOUND,
                       .credit = operations * CREDIT_PER_OPERATION,
                       .deadline_seconds = (unsigned)(deadline_days * 86400),
                       .priority = priority,
                       .quorum = 2,
                       .max_errors = 6,
                       .max_successes = 5,
                       .max_total = 12};
}
