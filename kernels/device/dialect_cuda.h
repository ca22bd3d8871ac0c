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
#define LOCAL_BARRIER() __syncthreads()
#define UNROLL _Pragma("unroll")
#define UNROLL_STEPS UNROLL
#define WARPS_RUN_ALONE true /* from_left_lane waits for no other warp */
#define COPIES_FOR_COSTS true
/* From sm_100 on, what follows from a thread's or a group's number is computed before the loop of passes, even if it
 * must then spill. */
#define SPILLS_INVARIANTS (__CUDA_ARCH__ >= 1000)

#define atomic_max atomicMax
#define atomic_add atomicAdd
#define as_uint __float_as_uint
#define as_float __uint_as_float
#define saturate __saturatef
#define load_soon(address) asm volatile("prefetch.global.L1 [%0];" ::"l"(address))
#define pair_of make_uint2
#define quad_of make_uint4
#define halves_of(low, high) __byte_perm(low, high, 0x7610)
#define bits_from __funnelshift_r /* 32 bits of a low and a high word, from the given bit (modulo 32) on */
#define with_sign(bits, number) __funnelshift_l(number, bits, 1) /* shifts its sign bit in from below */

/* Hides how a value was computed. The compiler would otherwise compute it again at each use, inside the inner loop. */
#define held_in_register(value) __shfl_xor_sync(~0U, value, 0)
#define zero_after(word) 0U /* see dialect_opencl.h */

/* Every thread gets the two words of the thread before it; a sub-warp's first lane gets anything. Turn 0
 * also orders the lanes' accesses to video memory, so that an edge is read before it is written again. */
#define EXCHANGE const void *
#define DECLARE_EXCHANGE(name, threads) [[maybe_unused]] EXCHANGE name = nullptr
#define from_left_lane(exchange, a, b, turn)                                                                           \
    ((turn) ? (void)0 : __syncwarp(), pair_of(__shfl_up_sync(~0U, a, 1), __shfl_up_sync(~0U, b, 1)))

/* select_left gives a lane what enters from its left: the first word (the neighbouring lane's) or, with `second`, the
 * second (the last panel's edge). A half that is not `kept` starts a new query, and is filled with the first word's
 * sign bit. That makes a cell 0, and a gap 0 or so low that it never wins. It compiles to one instruction. */
FUNCTION uint32_t left_select_of(uint32_t kept, bool second) {
    const uint32_t bytes = second ? 0x7654 : 0x3210, signs = 0xbbbb;
    const uint32_t digits = (kept & 0xff) | (kept >> 16 & 0xff00);
    return (bytes & digits) | (signs & ~digits);
}

FUNCTION uint32_t select_left(uint32_t left_select, uint32_t first, uint32_t second) {
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(first) : "r"(second), "r"(left_select));
    return first;
}

#define highest_of __vimax3_s32
#define add_max_relu __viaddmax_s32_relu
#define packed_add __vadd2
#define packed_max __vmaxs2
#define packed_max3 __vimax3_s16x2
#define packed_add_max __viaddmax_s16x2
#define packed_add_max_relu __viaddmax_s16x2_relu

/* The sum of a number and a multiple of one of a word's bytes. The factor is under 65,536. sm_61 has the
 * instruction too, but the exact kernel then spills. */
FUNCTION uint32_t add_byte_times(uint32_t number, uint32_t word, uint32_t byte, uint32_t factor) {
#if __CUDA_ARCH__ >= 700
    return byte < 2 ? __dp2a_lo(factor << 16 * byte, word, number) : __dp2a_hi(factor << 16 * (byte - 2), word, number);
#else
    return number + (word >> 8 * byte & 0xff) * factor;
#endif
}

/* The sum of a number and a word's two lower or upper signed bytes, each times an unsigned half of `factors`. */
FUNCTION uint32_t add_products(uint32_t number, uint32_t factors, uint32_t word, bool upper) {
    if (upper) asm("dp2a.hi.u32.s32 %0, %1, %2, %0;" : "+r"(number) : "r"(factors), "r"(word));
    if (!upper) asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(number) : "r"(factors), "r"(word));
    return number;
}

/* The sum of a number and one of a word's signed bytes. */
FUNCTION int32_t add_byte(int32_t number, uint32_t word, int byte) {
#if __CUDA_ARCH__ >= 610
    return __dp4a((int32_t)word, 1 << 8 * byte, number);
#else
    return number + (int8_t)(word >> 8 * byte);
#endif
}
