/* The processor as a device. Variants: "none", the plain C reference, and "sse2", "avx2", "avx512" and "neon". */
#ifndef KINDRED_CPU_FALLBACK_CPU_H
#define KINDRED_CPU_FALLBACK_CPU_H

#include "kernels/backend.h"

extern const Backend cpu_backend;

#endif
