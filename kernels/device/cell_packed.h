/* Two signed 16-bit scores to a word: the arithmetic of score.h for cards with packed integer maxima.
 * A score that passes 32,767 turns negative, but by then one nearly as high has been noted as the best. */
#define OF_VARIANT(kernel) kernel##_packed
#define HALVES 2
#define FILLS_REGISTERS true /* on NVIDIA cards, in the exact kernel */
#define cell_of(low, high) (((uint32_t)(low)&0xffff) | (uint32_t)(high) << 16)
#define cell_score(cell, half_index) ((int32_t)((cell) >> 16 * (half_index)&0xffff))
#define cell_add packed_add
#define cell_match packed_add
#define cell_max packed_max
#define cell_max3 packed_max3
#define cell_gap_along packed_add_max
#define cell_gap_down packed_add_max_relu
#ifdef __CUDA_ARCH__
/* A bound's cells are stored so high that no sum is negative, and a 32-bit addition can serve both halves. */
#define BOUND_ZERO 33
/* A word can then hold the substitution scores of two columns as bytes, and one dot product adds a column's. Its
 * factors have only 16 bits, so the upper half's score is stored doubled. Bytes spare shared memory but read one more
 * register, and a mixture of the two forms is fastest. */
#define BOUND_BYTE_COLUMNS 16
#define byte_gains_of(low, high) (uint16_t)(((low)&0xff) | (high)*2 * 256)
#define fold_byte_gains(low, high) __byte_perm(low, high, 0x7250)
#define add_byte_gains(cell, gains, second) add_products(cell, 0x80000001, gains, second)
/* NVIDIA's assembler would fuse an integer addition into a maximum, and so split a maximum of three in two. Sources are
 * therefore lowered in fp16, whose smallest numbers are 0 to 2,047 bit for bit. A bound past those has long passed. */
#define source_cost(cost) ((0x8000U | (cost)) * 0x10001U)
#define source_add half_add
#endif
