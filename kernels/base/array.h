/* Growing arrays, and the small arithmetic that goes with sizes. */
#ifndef KINDRED_BASE_ARRAY_H
#define KINDRED_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define DIVIDE_UP(a, b) (((a) + (b)-1) / (b))

/* A condition that seldom holds: its code is kept out of a hot loop's way. */
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* The rare half of array_reserve. */
bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

/* Makes room for `wanted` items in the array whose pointer is at `items`, keeping its content. Growth is geometric.
 * Out of memory, it returns false and leaves the array as it was. */
static inline bool array_reserve(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    return wanted <= *capacity || array_grow(items, capacity, wanted, item_size);
}
#define ARRAY_RESERVE(items, capacity, wanted) array_reserve(&(items), &(capacity), wanted, sizeof *(items))

/* For a loop through a large array: starts to load the memory well after an item, which need not be the array's. A
 * processor's own prefetching stops at the end of each page. */
static inline void array_prefetch(const void *item) {
    __builtin_prefetch((const void *)((uintptr_t)item + 2048)); /* NOLINT(performance-no-int-to-ptr) */
}

#endif
