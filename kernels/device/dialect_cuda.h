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
#define load_soon(address) asm volatile("prefetch.global.L1 [%0];" ::"l"(address))
#define pair_of make_uint2

/* Every thread gets the two words of the thread before it; a team's first lane gets anything. */
#define DECLARE_EXCHANGE(threads)
#define from_left_lane(a, b, turn) make_uint2(__shfl_up_sync(~0U, a, 1), __shfl_up_sync(~0U, b, 1))

#define packed_add __vadd2
#define packed_max3 __vimax3_s16x2
#define packed_add_max __viaddmax_s16x2
#define packed_add_max_relu __viaddmax_s16x2_relu

/* A plain load would make the compiler hold the byte in 16 bits, and widen it again at each use. */
FUNCTION uint32_t load_byte(const uint8_t *address) {
    uint32_t byte;
    asm("ld.global.nc.u8 %0, [%1];" : "=r"(byte) : "l"(address));
    return byte;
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

FUNCTION uint32_t half_add_relu(uint32_t a, uint32_t b) {
    asm("fma.rn.relu.f16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(0x3c003c00), "r"(b)); /* times one */
    return a;
}
#endif
