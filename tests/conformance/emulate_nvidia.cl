/* The instructions of dialect_cuda.h and fp16.h that differ from OpenCL's in their results.
 * See emulate_nvidia.c. */
#define __CUDA_ARCH__ 0 /* cell_packed.h then takes CUDA's forms, and fp16.h no PTX */
#undef cl_khr_fp16

FUNCTION uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t digits) {
    const uchar8 bytes = as_uchar8(pair_of(low, high));
    return as_uint(shuffle(bytes, convert_uchar4(quad_of(digits, digits >> 4, digits >> 8, digits >> 12) & 7)));
}

FUNCTION uint32_t add_products(uint32_t number, uint32_t factors, uint32_t word, bool upper) {
    const char2 bytes = upper ? as_char4(word).hi : as_char4(word).lo;
    return number + (factors & 0xffff) * (uint32_t)bytes.x + (factors >> 16) * (uint32_t)bytes.y;
}

/* A sum in a float is so precise that rounding it again gives fp16's own sum. */
FUNCTION float2 floats_of(uint32_t halves) {
    return vload_half2(0, (const half *)&halves);
}

FUNCTION uint32_t rounded(float2 numbers) {
    uint32_t halves;
    vstore_half2_rte(numbers, 0, (half *)&halves);
    return halves;
}

#define half_add(a, b) rounded(floats_of(a) + floats_of(b))
#define half_max(a, b) rounded(fmax(floats_of(a), floats_of(b)))
#define half_add_relu(a, b) half_max(half_add(a, b), 0U)

/* A warp's first lane gets its own words. */
#undef from_left_lane
#define from_left_lane(exchange, a, b, turn)                                                                           \
    (BARRIER(), (exchange)[THREAD] = pair_of(a, b), BARRIER(), (exchange)[THREAD - (THREAD % 32 != 0)])

/* A half that is not kept is filled with the first word's sign bit. */
FUNCTION uint32_t select_or_sign(uint32_t left_select, uint32_t first, uint32_t second) {
    const uint32_t kept = select_left(left_select, ~0U, ~0U);
    return select_left(left_select, first, second) | (first >> 31 ? ~kept : 0);
}
#undef select_left
#define select_left select_or_sign
