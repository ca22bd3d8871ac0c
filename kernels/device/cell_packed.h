/* Two 16-bit integer scores to a word: the arithmetic of score.h for cards with packed maxima.
 *
 * Scores carry a bias, so that neither half goes below zero and one 32-bit multiply-add serves both. On NVIDIA's
 * cards that moves every plain addition off the unit that does the maxima, which is the one that limits speed.
 * A half that passes 32,767 turns negative and loses every maximum, so it never carries into its neighbour. */
#define TRACKS 2
#define PACKED_BIAS 128
#define CELL_ZERO (PACKED_BIAS * 0x10001U)
#define CELL_ONE 1U
#define cell_of(low, high) packed_addend(low, high)
#define cell_gap_step(cost) (((uint32_t)(-(cost)) & 0xffff) * 0x10001U)
#define cell_score(cell, track) ((int32_t)((cell) >> 16 * (track)&0xffff) - PACKED_BIAS)
#define cell_scale_add(cell, keep, addend) packed_multiply_add(cell, keep, addend)
#define cell_match(cell, gain, one) packed_add(cell, gain, one)
#define cell_max3(a, b, c) packed_max3(a, b, c)
#define cell_add_max(cell, gap_step, other) packed_add_max(cell, gap_step, other)
#define cell_gap_max(a, b) packed_max3(a, b, CELL_ZERO) /* this is what keeps scores from going below zero */
