/* A loop whose turns run on several threads. */
#ifndef KINDRED_BASE_PARALLEL_H
#define KINDRED_BASE_PARALLEL_H

#include "kernels/base/error.h"

#include <stddef.h>

/* The number of cores that this process may use; at least 1. */
unsigned parallel_cores(void);

/* `thread` is below the loop's thread count, and no two running turns share it: use it to pick scratch memory. */
typedef bool (*ParallelTurn)(void *context, size_t index, unsigned thread, Error *error);

/* Runs turns 0 to count - 1, started in order, on up to `threads` threads, the caller's among them. After a failure
 * no further turn starts, and the error is that of the lowest failed index. */
bool parallel_for(unsigned threads, size_t count, ParallelTurn turn, void *context, Error *error);

#endif
