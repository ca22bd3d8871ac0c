#include "app/sequence/by_length.h"

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };
_Static_assert(MAX_SEQUENCE_LENGTH < DIGITS * DIGITS, "two passes must sort any length");

/* One pass of a stable radix sort, by falling digit. */
static void sort_by_digit(const uint32_t *lengths, unsigned shift, const uint32_t *from, uint32_t *to, uint32_t count) {
    uint32_t next[DIGITS] = {0};
    for (uint32_t i = 0; i < count; i++) next[(lengths[i] >> shift) % DIGITS]++;
    for (uint32_t digit = DIGITS, start = 0; digit-- > 0;) {
        uint32_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++) to[next[(lengths[from[i]] >> shift) % DIGITS]++] = from[i];
}

void sort_by_length(const uint32_t *lengths, uint32_t count, uint32_t *inputs, uint32_t *starts) {
    uint32_t *spare = starts;
    for (uint32_t i = 0; i < count; i++) inputs[i] = i;
    sort_by_digit(lengths, 0, inputs, spare, count);
    sort_by_digit(lengths, DIGIT_BITS, spare, inputs, count);
    starts[0] = 0;
    for (uint32_t i = 0; i < count; i++) starts[i + 1] = starts[i] + lengths[inputs[i]];
}
