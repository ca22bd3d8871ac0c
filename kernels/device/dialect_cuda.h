/* The words that the kernels are written in, for CUDA. GROUP_SIZE and SCORE_GROUPS_PER_UNIT come from outside. */

#define KERNEL(name, threads, groups) extern "C" __global__ void __launch_bounds__(threads, groups) name
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define THREAD threadIdx.x
#define GROUP blockIdx.x
#define BARRIER() __syncthreads()
#define UNROLL _Pragma("unroll")
#define UNROLL_STEPS UNROLL

#define atomic_max atomicMax
#define atomic_add atomicAdd
#define as_uint __float_as_uint
#define as_float __uint_as_float
#define saturate __saturatef
#define pair_of make_uint2

/* Every thread gets the two words of the thread before it; a team's first lane gets anything. */
#define DECLARE_EXCHANGE(threads)
#define from_left_lane(a, b, turn) make_uint2(__shfl_up_sync(~0U, a, 1), __shfl_up_sync(~0U, b, 1))

/* The high half is one less where the low one is negative, so that a 32-bit sum is right in both. */
#define packed_addend(low, high) ((uint32_t)((high)*0x10000 + (low)))
#define packed_max3 __vimax3_s16x2
#define packed_add_max __viaddmax_s16x2

/* Both must reach the multiply-add unit. Written plainly, half of the additions would compete with the maxima. */
#define packed_add(a, b, one) packed_multiply_add(a, one, b)
FUNCTION uint32_t packed_multiply_add(uint32_t a, uint32_t b, uint32_t c) {
    asm("mad.lo.u32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}

#if __CUDA_ARCH__ >= 800
FUNCTION uint32_t half_add(uint32_t a, uint32_t b) {
    asm("add.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

FUNCTION uint32_t half_max(uint32_t a, uint32_t b) {
    asm("max.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

FUNCTION uint32_t half_multiply_add(uint32_t a, uint32_t b, uint32_t c) {
    asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}

FUNCTION uint32_t half_multiply_add_relu(uint32_t a, uint32_t b, uint32_t c) {
    asm("fma.rn.relu.f16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}
#endif
