/* The striped kernel (Farrar, 2007), for one pair at a time in 16-bit or 32-bit cells: for scores that 8 bits cannot
 * hold, for paths, and for the bound of a pair that would leave the lanes of a tile mostly empty.
 *
 * A row is one sweep in which gaps along the row stay within their lanes, then a prefix scan that finds the gap
 * entering each lane. The next row applies that carry as it reads. Unlike Farrar's lazy loop, this costs the same
 * however alike the sequences are, and these are the pairs that are most alike. */
#include "cpu_fallback/simd/vector.h"
#include "kernels/base/array.h"

#include <string.h>

typedef int16_t Narrow __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Wide __attribute__((vector_size(VECTOR_BYTES)));

/* `wide` is a constant wherever speed matters, so each width is compiled on its own. */

INLINE Vector splat(int32_t value, bool wide) {
    return wide ? (Vector)((Wide){0} + value) : (Vector)((Narrow){0} + (int16_t)MIN(value, INT16_MAX));
}

INLINE Vector add(Vector a, Vector b, bool wide) {
    return wide ? (Vector)((Wide)a + (Wide)b) : (Vector)((Narrow)a + (Narrow)b);
}

/* Narrow cells stop at 0, so that a long gap cannot wrap. */
INLINE Vector less(Vector a, Vector b, bool wide) {
    return wide ? (Vector)((Wide)a - (Wide)b) : less_u16(a, b);
}

INLINE Vector max(Vector a, Vector b, bool wide) {
    return wide ? max_i32(a, b) : max_i16(a, b);
}

INLINE Vector greater(Vector a, Vector b, bool wide) {
    return wide ? (Vector)((Wide)a > (Wide)b) : (Vector)((Narrow)a > (Narrow)b);
}

INLINE Vector next_lane(Vector a, bool wide) {
    return wide ? SHIFT_UP(a, 4) : SHIFT_UP(a, 2);
}

/* The best gap into each lane from all the lanes before, where crossing one costs `crossing`. */
INLINE Vector scan(Vector gaps, int32_t crossing, bool wide) {
#define SCAN_STEP(bytes)                                                                                               \
    gaps = max(gaps, less(SHIFT_UP(gaps, bytes), splat((bytes) / (wide ? 4 : 2) * crossing, wide), wide), wide)
    if (!wide) SCAN_STEP(2);
    SCAN_STEP(4);
    SCAN_STEP(8);
#if VECTOR_BYTES > 16
    SCAN_STEP(16);
#endif
#if VECTOR_BYTES > 32
    SCAN_STEP(32);
#endif
    return gaps;
}

void SIMD_NAME(fill_profile)(const StripedProfile *striped, Sequence columns) {
    /* Each cell's code is looked up as its lowest byte. Its other bytes, and cells past the end, find a 0 in the table,
     * which is under every score once those are raised. The codes wait in the last letter's place. */
    enum { NO_CODE = ALPHABET_SIZE, RAISE = MAX_MATRIX_MAGNITUDE };
    size_t segments = striped->segments, cell_bytes = striped->wide ? 4 : 2;
    Vector *profile = striped->profile, *codes = profile + (ALPHABET_SIZE - 1) * segments;
    uint8_t *bytes = memset(codes, NO_CODE, segments * VECTOR_BYTES);
    size_t group = MAX(striped->bound_columns, 1);
    for (size_t first = 0, lane = 0; first < columns.length; first += segments, lane++) {
        size_t v = 0;
        for (; v < MIN(segments, columns.length - first); v++)
            bytes[v * VECTOR_BYTES + lane * cell_bytes] = columns.residues[first + v];
        for (; v & (group - 1); v++) bytes[v * VECTOR_BYTES + lane * cell_bytes] = RESIDUE_X;
    }

    uint8_t tables[ALPHABET_SIZE][TABLE_SIZE] = {{0}};
    for (int a = 0; a < ALPHABET_SIZE; a++)
        for (int b = 0; b < ALPHABET_SIZE; b++) tables[a][b] = (uint8_t)(striped->scoring->matrix[a][b] + RAISE);
    Vector shifts[8];
    for (uint32_t j = 0; j < group; j++) {
        int32_t step = striped->bound_columns ? bound_potential_step(j, striped->bound_columns) : 0;
        shifts[j] = splat(step - RAISE, striped->wide);
    }
    for (int letter = 0; letter < ALPHABET_SIZE; letter++)
        for (size_t v = 0; v < segments; v++)
            *profile++ = add(look_up(tables[letter], codes[v]), shifts[v & (group - 1)], striped->wide);
}

INLINE int32_t lane_of(Vector vector, int lane, bool wide) {
    return wide ? ((Wide)vector)[lane] : ((Narrow)vector)[lane];
}

INLINE uint32_t sweep_rows(const StripedProfile *striped, Sequence residues, StripedState *sweep, bool wide) {
    const size_t segments = striped->segments;
    const int32_t crossing = (int32_t)segments * striped->scoring->gap_extend;
    const Vector extend = splat(striped->scoring->gap_extend, wide);
    const Vector gap = splat(striped->scoring->gap_open + striped->scoring->gap_extend, wide);
    const Vector to_last = splat(crossing - striped->scoring->gap_extend, wide),
                 under_limit = splat(sweep->limit - 1, wide);
    const Vector *profile = striped->profile;
    Vector *row = (Vector *)sweep->row, *gaps = sweep->gaps, carry = row[segments], best = {0};
    Vector number = {0}, best_number = {0}; /* of this row, and of the one in which each lane's best was reached */
    const size_t stride = sweep->stride / VECTOR_BYTES;

    uint32_t done = 0;
    for (; done < residues.length && !any_set(greater(best, under_limit, wide)); done++) {
        const Vector *scores = profile + residues.residues[done] * segments, *above_row = row;
        const Vector best_before = best;
        row += stride;
        Vector corner = next_lane(max(above_row[segments - 1], less(carry, to_last, wide), wide), wide), along = {0};
        _Pragma("GCC unroll 2") for (size_t v = 0; v < segments; v++) {
            Vector above = max(above_row[v], carry, wide);
            carry = less(carry, extend, wide);
            Vector down = max(less(gaps[v], extend, wide), less(above, gap, wide), wide);
            Vector score = max(add(corner, scores[v], wide), down, wide);
            if (wide) score = max_i32(score, (Vector){0});
            corner = above;
            best = max(best, score, wide);
            gaps[v] = down;
            row[v] = max(score, along, wide);
            along = max(less(along, extend, wide), less(score, gap, wide), wide);
        }
        row[segments] = carry = scan(next_lane(along, wide), crossing, wide);
        number = add(number, splat(1, wide), wide);
        best_number = max(best_number, number & greater(best, best_before, wide), wide);
    }
    sweep->row = (uint8_t *)row;
    sweep->rows_after_best += done;
    for (int lane = 0; lane < VECTOR_BYTES / (wide ? 4 : 2); lane++) {
        int32_t score = lane_of(best, lane, wide);
        if (score < sweep->best) continue;
        uint32_t after = done - (uint32_t)lane_of(best_number, lane, wide);
        if (score > sweep->best || after > sweep->rows_after_best) sweep->rows_after_best = after;
        sweep->best = score;
    }
    return done;
}

/* A lane holds whole groups. The row keeps each cell's score by the diagonal alone, and `gaps` each group's gap. The
 * next row raises the gaps to the carry as it reads them, and the cells to the gaps. */
INLINE uint32_t sweep_bound(const StripedProfile *striped, Sequence residues, StripedState *sweep, size_t columns) {
    const size_t segments = striped->segments, groups = segments / columns;
    const int32_t gap_open = striped->scoring->gap_open, gap_extend = striped->scoring->gap_extend;
    const int32_t group_cost = gap_extend + BOUND_POTENTIAL, lane_cost = (int32_t)groups * group_cost,
                  margin = gap_open + group_cost;
    const Vector extend = splat(gap_extend, false), less_open = splat(-gap_open, false);
    const Vector crossing = splat(group_cost, false), to_last = splat(lane_cost - group_cost, false);
    const Vector under_limit = splat(MAX(sweep->limit - margin - 1, 0), false), *profile = striped->profile;
    Vector *row = (Vector *)sweep->row, *gaps = sweep->gaps, carry = row[segments], best = {0};

    uint32_t done = 0;
    for (; done < residues.length && !any_set(greater(best, under_limit, false)); done++) {
        const Vector *scores = profile + residues.residues[done] * segments;
        const Vector lift = splat(sweep->bound_rows++ % 2 ? 0 : gap_extend, false);
        Vector last = max_i16(max_i16(row[segments - 1], gaps[groups - 1]), less_u16(carry, to_last));
        Vector corner = next_lane(last, false), along = {0}, highest = {0};
        for (size_t group = 0, v = 0; group < groups; group++) {
            Vector above = max_i16(gaps[group], carry), top = {0};
            carry = less_u16(carry, crossing);
            UNROLLED for (size_t j = 0; j < columns; j++, v++) {
                Vector match = add(corner, scores[v], false);
                corner = max_i16(row[v], above);
                row[v] = match;
                top = j ? max_i16(top, match) : match;
            }
            Vector gap = max_i16(max_i16(add(top, less_open, false), max_i16(less_u16(above, extend), lift)), along);
            gaps[group] = gap;
            highest = max_i16(highest, gap);
            along = less_u16(gap, crossing);
        }
        best = max_i16(best, less_u16(highest, lift));
        row[segments] = carry = scan(next_lane(along, false), lane_cost, false);
    }
    for (int lane = 0; lane < VECTOR_BYTES / 2; lane++)
        sweep->best = MAX(sweep->best, lane_of(best, lane, false) + margin);
    return done;
}

uint32_t SIMD_NAME(sweep_rows)(const StripedProfile *striped, Sequence residues, StripedState *sweep) {
    if (striped->bound_columns == 4) return sweep_bound(striped, residues, sweep, 4);
    if (striped->bound_columns == 8) return sweep_bound(striped, residues, sweep, 8);
    return striped->wide ? sweep_rows(striped, residues, sweep, true) : sweep_rows(striped, residues, sweep, false);
}
