/* The words that the kernels are written in, for OpenCL C 1.2. GROUP_SIZE and SMALL_SUBWARP come from the build's
 * options. Nothing assumes a warp: lanes talk through local memory and barriers. */

typedef char int8_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#define KERNEL(name, threads, groups) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void name
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define RESTRICT restrict
#define THREAD ((uint)get_local_id(0))
#define GROUP ((uint)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define LOCAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#ifdef IS_PARALLEL /* where a group's items take turns on a processor, unrolling only slows the compiler */
#define UNROLL _Pragma("unroll")
#define UNROLL_STEPS UNROLL
#define TURN_BARRIER(turn) ((turn) ? LOCAL_BARRIER() : BARRIER()) /* Intel's compiler takes only constant flags */
#else
#define UNROLL _Pragma("nounroll")
#define UNROLL_STEPS
#define TURN_BARRIER(turn) BARRIER()
#endif
#define WARPS_RUN_ALONE false
#define SPILLS_INVARIANTS false
#define COPIES_FOR_COSTS false /* every task would have to compile them */

#define saturate(x) clamp(x, 0.0F, 1.0F)
#define load_soon(address) prefetch(address, 1)
#define pair_of(a, b) ((uint2)(a, b))
#define quad_of(a, b, c, d) ((uint4)(a, b, c, d))
#define halves_of(low, high) bitselect(high, low, 0xffffU)
#define bits_from(low, high, first) ((uint)(upsample(high, low) >> (first) % 32))
#define with_sign(bits, number) ((bits) << 1 | as_uint(number) >> 31)
#define held_in_register(value) (value)
#define add_byte_times(number, word, byte, factor) ((number) + ((word) >> 8 * (byte)&0xff) * (factor))
#define add_byte(number, word, byte) ((number) + (int8_t)((word) >> 8 * (byte)))

/* 0, for a word whose highest bit is clear, but the compiler cannot tell. What adds this must wait for the word, which
 * keeps a compiler from moving work to where its operands would outnumber the registers. */
#define zero_after(word) ((word) >> 31)

/* Every thread gets the two words of the thread before it; the first gets anything. Odd and even turns use different
 * memory, so one barrier a turn is enough. Turn 0 also orders the accesses to video memory, so that an edge is read
 * before it is written again. */
#define EXCHANGE __local uint2 *
#define DECLARE_EXCHANGE(name, threads) __local uint2 name[2 * (threads) + 2]
#define from_left_lane(exchange, a, b, turn)                                                                           \
    ((exchange)[(turn) % 2 * ((uint)get_local_size(0) + 1) + THREAD + 1] = pair_of(a, b), TURN_BARRIER(turn),          \
     (exchange)[(turn) % 2 * ((uint)get_local_size(0) + 1) + THREAD])

/* select_left gives a lane what enters from its left: the first word or, with `second`, the second. A half that is not
 * `kept` starts a new query, and is 0. */
#define left_select_of(kept, second) (((kept) & ~1U) | (second))
#define select_left(left_select, first, second)                                                                        \
    (((left_select)&1 ? (second) : (first)) & (((left_select) & ~1U) | ((left_select) >> 1 & 1)))

#define highest_of(a, b, c) max(max(a, b), c)
#define add_max_relu(a, b, c) highest_of((a) + (b), c, 0)
#define packed_add(a, b) as_uint(as_ushort2(a) + as_ushort2(b))
#define packed_max(a, b) as_uint(max(as_short2(a), as_short2(b)))
#define packed_max3(a, b, c) packed_max(packed_max(a, b), c)
#define packed_add_max(a, b, c) packed_max(packed_add(a, b), c)
#define packed_add_max_relu(a, b, c) packed_max3(packed_add(a, b), c, 0U)
