/* The SIMD levels, and which of them this processor can run. */
#ifndef KINDRED_CPU_FALLBACK_LEVEL_H
#define KINDRED_CPU_FALLBACK_LEVEL_H

#include "cpu_fallback/simd.h"

typedef struct {
    const char *name;
    const Simd *simd; /* NULL for the plain C reference */
} Level;

/* NULL takes the best. An unknown name is ERROR_USAGE, and a level that cannot run here is ERROR_UNFIT_DEVICE. */
bool level_find(const char *name, Level *level, Error *error);

/* The processor's name in printable ASCII, or a general one where it gives none. */
void processor_name(char *name, size_t size);

#endif
