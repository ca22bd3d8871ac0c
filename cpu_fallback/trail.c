#include "cpu_fallback/trail.h"

#include "kernels/base/array.h"

#include <stdlib.h>

bool trail_start(Trail *trail, uint32_t row, uint32_t column, Error *error) {
    if (!ARRAY_RESERVE(trail->runs, trail->capacity, (size_t)row + column)) return FAIL_MEMORY(error);
    trail->row = row;
    trail->column = column;
    trail->count = 0;
    return true;
}

void trail_step(Trail *trail, Step step, uint32_t length) {
    if (step != STEP_TARGET) trail->row -= length;
    if (step != STEP_QUERY) trail->column -= length;
    if (trail->count && run_step(trail->runs[trail->count - 1]) == step)
        length += run_length(trail->runs[--trail->count]);
    trail->runs[trail->count++] = run_make(step, length);
}

Trace trail_trace(const Trail *trail) {
    return (Trace){trail->row, trail->column, trail->runs, (uint32_t)trail->count};
}

void trail_free(Trail *trail) {
    free(trail->runs);
    *trail = (Trail){0};
}
