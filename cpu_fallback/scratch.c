#include "cpu_fallback/scratch.h"

#include <stdint.h>
#include <stdlib.h>

/* Windows has no aligned_alloc. */
enum { ALIGNMENT = 64 };

void *scratch_take(Scratch *scratch, size_t size, Error *error) {
    if (!scratch->memory || size > scratch->size) {
        free(scratch->memory);
        *scratch = (Scratch){malloc(size + ALIGNMENT), size};
    }
    if (scratch->memory) return (char *)scratch->memory + (-(uintptr_t)scratch->memory & (ALIGNMENT - 1));
    (void)FAIL_MEMORY(error);
    return NULL;
}

void scratch_free(Scratch *scratch) {
    free(scratch->memory);
    *scratch = (Scratch){0};
}
