/* One thread's working memory, aligned for any vector. */
#ifndef KINDRED_CPU_FALLBACK_SCRATCH_H
#define KINDRED_CPU_FALLBACK_SCRATCH_H

#include "kernels/base/error.h"

#include <stddef.h>

/* Starts as {0}. */
typedef struct {
    void *memory;
    size_t size;
} Scratch;

/* At least `size` unset bytes, which last until the next call; NULL, with the error set, if memory has run out. */
void *scratch_take(Scratch *scratch, size_t size, Error *error);

void scratch_free(Scratch *scratch);

#endif
