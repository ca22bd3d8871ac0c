/* The CPU back end's variants, for tests that go through all of them. */
#ifndef KINDRED_TESTS_SIMD_LEVELS_H
#define KINDRED_TESTS_SIMD_LEVELS_H

#include "cpu_fallback/cpu.h"

/* Those that this build has; the reference comes first. */
#ifdef __aarch64__
static const char *const SIMD_LEVELS[] = {"none", "neon"};
#else
static const char *const SIMD_LEVELS[] = {"none", "sse2", "avx2", "avx512"};
#endif

static inline bool simd_level_runs(const char *level) {
    DeviceInfo info;
    Error error;
    return cpu_backend.describe(&(DeviceOptions){.variant = level}, &info, &error);
}

/* Says so, in the form that counts a test as skipped. */
static inline bool simd_level_is_skipped(const char *level) {
    if (simd_level_runs(level)) return false;
    printf("SKIP this processor has no %s\n", level);
    fflush(stdout);
    return true;
}

#endif
