/* Put before the SIMD kernels, this makes them take SIMDe's portable versions of the AVX-512 intrinsics.
 * So the real AVX-512 source is tested on machines without it. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <immintrin.h>
#include <simde/x86/avx512.h>

#define VECTOR_REGISTER "m"
