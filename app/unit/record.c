#include "app/unit/record.h"

#include "kernels/base/array.h"

enum {
    MAX_SCORE = MAX_MATRIX_MAGNITUDE * MAX_SEQUENCE_LENGTH,
    PAIR_NUMBERS = 3,      /* at most, before its alignments */
    ALIGNMENT_NUMBERS = 4, /* before the path */
    SEVERAL = 0,           /* in the place of a score: the pair has several alignments */
    MAX_VARINT32_SIZE = 5,
};

/* bytes_put_varint into room that is already there: a GPU's worker writes millions of these a second. One byte and two
 * are about as common, so no branch chooses between them. */
static uint8_t *put_varint(uint8_t *to, uint32_t value) {
    for (; RARELY(value >> 14); value >>= 7) *to++ = (uint8_t)(value | 128);
    uint32_t second = value >> 7, goes_on = (second + 127) & 128;
    to[0] = (uint8_t)(value | goes_on);
    to[1] = (uint8_t)second;
    return to + 1 + (goes_on >> 7);
}

static inline uint8_t *put_alignment(uint8_t *to, const HitList *list, const Hit *hit) {
    const CigarOp *path = hit_path(list, hit), *end = path + hit->op_count;
    to = put_varint(to, (uint32_t)hit->score);
    to = put_varint(to, hit->query_start);
    to = put_varint(to, hit->target_start);
    to = put_varint(to, hit->op_count);
    /* Every second operation is nearly always a gap that is short enough for one byte. */
    for (const CigarOp *pairs_end = path + (hit->op_count & ~1U); path < pairs_end; path += 2) {
        CigarOp first = path[0], second = path[1];
        to = put_varint(to, first);
        if (RARELY(second >= 128))
            to = put_varint(to, second);
        else
            *to++ = (uint8_t)second;
    }
    return path < end ? put_varint(to, *path) : to;
}

void record_put(Bytes *bytes, uint64_t digest, const HitList *list, size_t first, size_t count) {
    uint32_t pairs = 0, lowest_target = 0;
    size_t numbers = 0;
    for (size_t i = first; i < first + count; i++) {
        pairs += i == first || list->hits[i].target != list->hits[i - 1].target;
        numbers += PAIR_NUMBERS + ALIGNMENT_NUMBERS + (size_t)list->hits[i].op_count;
    }
    bytes_put_u64(bytes, digest);
    bytes_put_varint(bytes, pairs);
    uint8_t *to = bytes_extend(bytes, numbers <= SIZE_MAX / MAX_VARINT32_SIZE ? numbers * MAX_VARINT32_SIZE : SIZE_MAX);
    if (!to) return;
    for (size_t at = first; at < first + count;) {
        PairHits pair = pair_hits_next(list, &at);
        to = put_varint(to, pair.hsps->target - lowest_target);
        lowest_target = pair.hsps->target + 1;
        if (pair.masked || pair.hsp_count > 1) {
            *to++ = SEVERAL;
            to = put_varint(to, 2 * pair.hsp_count + (pair.masked != NULL));
        }
        if (pair.masked) to = put_alignment(to, list, pair.masked);
        for (uint32_t i = 0; i < pair.hsp_count; i++) to = put_alignment(to, list, &pair.hsps[i]);
    }
    bytes->size = (size_t)(to - bytes->data);
}

/* A number outside the range fails the cursor. */
static uint32_t take_between(Cursor *cursor, uint32_t lowest, uint32_t highest) {
    uint64_t value = cursor_varint(cursor);
    if (value < lowest || value > highest) cursor->failed = true;
    return cursor->failed ? 0 : (uint32_t)value;
}

static bool take_path(Cursor *cursor, HitList *hits, Hit *hit, Error *error) {
    uint32_t op_count = take_between(cursor, 1, (uint32_t)MIN(cursor->left, 2 * MAX_SEQUENCE_LENGTH));
    size_t end = hits->op_count + op_count;
    if (end > UINT32_MAX || !ARRAY_RESERVE(hits->ops, hits->op_capacity, end)) return FAIL_MEMORY(error);
    hit->first_op = (uint32_t)hits->op_count;
    hit->op_count = op_count;
    while (hits->op_count < end)
        hits->ops[hits->op_count++] =
            take_between(cursor, cigar_op(CIGAR_M, 1), cigar_op(CIGAR_D, MAX_SEQUENCE_LENGTH));
    return true;
}

static bool take_hits(Cursor *cursor, uint32_t query, HitList *hits, Error *error) {
    uint32_t lowest_target = 0;
    for (uint32_t left = take_between(cursor, 0, MAX_SET_SEQUENCES); left && !cursor->failed; left--) {
        uint32_t target = lowest_target + take_between(cursor, 0, MAX_SET_SEQUENCES - lowest_target - left);
        uint32_t shape = 2; /* twice the HSPs, plus 1 for a masked alignment */
        if (cursor->left && *cursor->at == SEVERAL && cursor_take(cursor, 1))
            shape = take_between(cursor, 3, 2 * MAX_HSPS + 1);
        for (uint32_t i = 0; i < shape / 2 + shape % 2 && !cursor->failed; i++) {
            if (!hit_list_add(hits, query, target, (int32_t)take_between(cursor, 1, MAX_SCORE), error)) return false;
            Hit *hit = &hits->hits[hits->count - 1];
            hit->unmasked = i >= shape % 2;
            hit->query_start = take_between(cursor, 0, MAX_SEQUENCE_LENGTH - 1);
            hit->target_start = take_between(cursor, 0, MAX_SEQUENCE_LENGTH - 1);
            if (!take_path(cursor, hits, hit, error)) return false;
        }
        lowest_target = target + 1;
    }
    return !cursor->failed || FAIL(error, ERROR_DAMAGED, "the record of query %u is damaged", query);
}

bool record_take(Cursor *cursor, uint32_t query, uint64_t *digest, HitList *hits, Error *error) {
    size_t count = hits->count, op_count = hits->op_count;
    *digest = cursor_u64(cursor);
    if (take_hits(cursor, query, hits, error)) return true;
    hits->count = count;
    hits->op_count = op_count;
    return false;
}

uint64_t record_hit_count(const uint8_t *record, size_t size) {
    Cursor cursor = {.at = record, .left = size};
    cursor_u64(&cursor);
    return cursor_varint(&cursor);
}
