/* The vector type and operations of the instruction set that SIMD_SET names. Its header gives:
 *
 *   Vector, VECTOR_BYTES   unsigned bytes; + and - are the compiler's own, and wrap
 *   PASS_COLUMNS           the columns, an even number, whose state fits in the registers
 *   VECTOR_REGISTER        the constraint for a vector in an asm statement
 *   max_u8, max_i16, max_i32
 *   less_u16               a - b, but not under 0
 *   zip_low, zip_high      in each 16 bytes, the low or the high 8 of a and of b in turn
 *   any_set                whether a comparison holds in any lane
 *   look_up                table[index] in each byte, for a table of 32
 *   SHIFT_UP               moves all bytes up by a constant power of two, with zeros coming in */
#ifndef KINDRED_CPU_FALLBACK_VECTOR_H
#define KINDRED_CPU_FALLBACK_VECTOR_H

#include "cpu_fallback/simd.h"

/* For tools that read a file without its build flags. */
#ifndef SIMD_SET
#define SIMD_SET sse2
#endif

#define TEXT_OF(words) #words
/* clang-format off */
#define HEADER_OF(set) TEXT_OF(cpu_fallback/simd/set.h) /* NOLINT(bugprone-macro-parentheses) */
/* clang-format on */
#define JOIN(name, set) name##_##set
#define NAME_IN(name, set) JOIN(name, set)
/* The name that something has in this set's build. */
#define SIMD_NAME(name) NAME_IN(name, SIMD_SET)

#define INLINE static inline __attribute__((always_inline))
/* With the sanitizers' checks or with emulated instructions, the unrolled kernels would take minutes to compile. */
#if defined(__SANITIZE_ADDRESS__) || defined(EMULATED_VECTORS)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 40")
#endif

enum { TABLE_SIZE = 32 };

#include HEADER_OF(SIMD_SET)

/* More ways to a maximum, which a header may replace with ones that use other units of the core. */
#ifndef HAVE_MAX_ASIDE
#define HAVE_MAX_ASIDE 0

INLINE Vector max_u8_aside(Vector a, Vector b) {
    return max_u8(a, b);
}

/* The higher of a - cost and `least`. No lane of `a` is under `cost`. */
INLINE Vector lower_u8(Vector a, Vector cost, Vector least, Vector least_plus_cost) {
    (void)least_plus_cost;
    return max_u8(a - cost, least);
}

INLINE void raise_u8(Vector *place, Vector value) {
    *place = max_u8(value, *place);
}
#endif

INLINE Vector splat_u8(int32_t value) {
    return (Vector){0} + (uint8_t)value;
}

ScoreInterseq SIMD_NAME(score_interseq);
BoundInterseq SIMD_NAME(bound_interseq);
FillProfile SIMD_NAME(fill_profile);
SweepRows SIMD_NAME(sweep_rows);

#endif
