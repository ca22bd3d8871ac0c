/* Two fp16 numbers to a word: the arithmetic of score.h for cards that add and compare those fastest.
 *
 * Whole numbers up to 2,048 are exact. Above that, sums round but stay above it, and infinity reads as 65,536. */
#define OF_VARIANT(kernel) kernel##_half2
#define HALVES 2
#define FILLS_REGISTERS false
/* fp16 has the bits of a float, but for 13 of the fraction and 112 less in the exponent's bias. */
#define half_of(score)                                                                                                 \
    ((score) < 0 ? 0x8000U | as_uint((float)-(score)*0x1p-112F) >> 13 : as_uint((float)(score)*0x1p-112F) >> 13)
#define cell_of(low, high) (half_of(low) | half_of(high) << 16)
#define cell_score(cell, half_index) ((int32_t)(as_float(((cell) >> 16 * (half_index)&0x7fff) << 13) * 0x1p112F))
#define cell_add half_add
#define cell_match half_add_relu
#define cell_max half_max
#define cell_max3(a, b, c) half_max(half_max(a, b), c)
#define cell_gap_along(gap, extend, opened) half_max(half_add(gap, extend), opened)
#define cell_gap_down cell_gap_along
