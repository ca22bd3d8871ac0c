/* One 32-bit score to a word: the arithmetic of score.h for every other card. It cannot overflow.
 *
 * A score is held as a float, in units of 2^-22. All scores are whole numbers under 2^22, so nothing ever rounds.
 * Floats are what older GPUs add fastest, and they clamp a sum to 0..1 for free. */
#define OF_VARIANT(kernel) kernel##_wide
#define HALVES 1
#define FILLS_REGISTERS false
#define WIDE_ONE 4194304.0F
#define cell_of(low, high) as_uint((float)(low) * (1 / WIDE_ONE))
#define cell_score(cell, half_index) ((int32_t)(as_float(cell) * WIDE_ONE))
#define cell_max(a, b) as_uint(fmax(as_float(a), as_float(b)))
#define cell_add(a, b) as_uint(as_float(a) + as_float(b))
#define cell_match(a, b) as_uint(saturate(as_float(a) + as_float(b)))
#define cell_max3(a, b, c) cell_max(cell_max(a, b), c)
#define cell_gap_along(gap, extend, opened) cell_max(cell_add(gap, extend), opened)
#define cell_gap_down cell_gap_along
