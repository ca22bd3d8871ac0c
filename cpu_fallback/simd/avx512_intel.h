/* AVX-512 for Intel's cores. They take the maximum of full vectors on one port only, which alone would make them no
 * faster than with AVX2. A comparison and a blend can run on the other port. See vector.h. */
#include "cpu_fallback/simd/avx512.h"

#define MAX_U8_ASIDE(a, b)                                                                                             \
    ((Vector)_mm512_mask_blend_epi8(_mm512_cmpgt_epu8_mask((__m512i)(a), (__m512i)(b)), (__m512i)(b), (__m512i)(a)))
