/* Two fp16 numbers to a word: the arithmetic of score.h for NVIDIA's cards from sm_80 on that lack fast DPX.
 *
 * The smallest fp16 numbers are evenly spaced, so a score up to 2,048 is its own bit pattern and every sum is exact.
 * Above that, sums round but stay above it, and stop growing long before infinity. */
#define TRACKS 2
#define CELL_ZERO 0U
#define CELL_ONE 0x3c003c00U
#define half_of(score) ((score) < 0 ? 0x8000U | (uint32_t)(-(score)) : (uint32_t)(score))
#define cell_of(low, high) (half_of(low) | half_of(high) << 16)
#define cell_gap_step(cost) cell_of(-(cost), -(cost))
#define cell_score(cell, track) ((int32_t)((cell) >> 16 * (track)&0x7fff))
#define cell_scale_add(cell, keep, addend) half_multiply_add(cell, keep, addend)
#define cell_match(cell, gain, one) half_multiply_add_relu(cell, CELL_ONE, gain)
#define cell_max3(a, b, c) half_max(half_max(a, b), c)
#define cell_add_max(cell, gap_step, other) half_max(half_add(cell, gap_step), other)
#define cell_gap_max(a, b) half_max(a, b)
