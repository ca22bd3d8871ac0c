/* A path while it is walked backwards from its last cell. */
#ifndef KINDRED_CPU_FALLBACK_TRAIL_H
#define KINDRED_CPU_FALLBACK_TRAIL_H

#include "kernels/hits.h"

/* Starts as {0}, and can be used again and again. */
typedef struct {
    uint32_t row, column; /* the cell reached, from 1; row 0 and column 0 are the matrix's edge */
    Run *runs;            /* the last first, in a layout's terms */
    size_t count, capacity;
} Trail;

/* Empties the trail and puts it on the path's last cell. It makes room for any path that ends there. */
bool trail_start(Trail *trail, uint32_t row, uint32_t column, Error *error);

void trail_step(Trail *trail, Step step, uint32_t length);

/* The path so far, valid until the trail changes. */
Trace trail_trace(const Trail *trail);

void trail_free(Trail *trail);

#endif
