/* AVX-512 for Intel's cores. They take the maximum of full vectors on one port only, which leaves the other half idle.
 * Comparisons, blends, masked stores and masked subtractions do not need that port. See vector.h. */
#include "cpu_fallback/simd/avx512.h"

#define HAVE_MAX_ASIDE 1

INLINE Vector max_u8_aside(Vector a, Vector b) {
    return (Vector)_mm512_mask_blend_epi8(_mm512_cmpgt_epu8_mask((__m512i)a, (__m512i)b), (__m512i)b, (__m512i)a);
}

INLINE Vector lower_u8(Vector a, Vector cost, Vector least, Vector least_plus_cost) {
    __mmask64 stays_above = _mm512_cmpgt_epu8_mask((__m512i)a, (__m512i)least_plus_cost);
    return (Vector)_mm512_mask_sub_epi8((__m512i)least, stays_above, (__m512i)a, (__m512i)cost);
}

INLINE void raise_u8(Vector *place, Vector value) {
    _mm512_mask_storeu_epi8(place, _mm512_cmpgt_epu8_mask((__m512i)value, (__m512i)*place), (__m512i)value);
}
