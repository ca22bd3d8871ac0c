#include "kernels/hits.h"

#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

bool hit_list_add(HitList *list, uint32_t query, uint32_t target, int32_t score, Error *error) {
    if (!ARRAY_RESERVE(list->hits, list->capacity, list->count + 1)) return FAIL_MEMORY(error);
    list->hits[list->count++] = (Hit){.query = query, .target = target, .score = score};
    return true;
}

bool hit_list_copy(HitList *list, const HitList *from, const Hit *hit, Error *error) {
    size_t end = list->op_count + hit->op_count;
    if (end > UINT32_MAX || !ARRAY_RESERVE(list->ops, list->op_capacity, end) ||
        !ARRAY_RESERVE(list->hits, list->capacity, list->count + 1))
        return FAIL_MEMORY(error);
    Hit *copy = &list->hits[list->count++];
    *copy = *hit;
    copy->first_op = (uint32_t)list->op_count;
    if (hit->op_count) memcpy(list->ops + list->op_count, hit_path(from, hit), hit->op_count * sizeof(CigarOp));
    list->op_count = end;
    return true;
}

void hit_list_clear(HitList *list) {
    list->count = list->op_count = 0;
}

void hit_list_free(HitList *list) {
    free(list->hits);
    free(list->ops);
    *list = (HitList){0};
}

bool hit_list_set_path(HitList *list, size_t index, const Layout *layout, const TracedPath *trace, Error *error) {
    size_t end = list->op_count + trace->op_count;
    if (end > UINT32_MAX || !ARRAY_RESERVE(list->ops, list->op_capacity, end)) return FAIL_MEMORY(error);
    Hit *hit = &list->hits[index];
    uint32_t row = layout->first_row + trace->row_start, column = layout->first_column + trace->column_start;
    hit->query_start = layout->query_is_rows ? row : column;
    hit->target_start = layout->query_is_rows ? column : row;
    hit->first_op = (uint32_t)list->op_count;
    hit->op_count = trace->op_count;
    for (uint32_t i = trace->op_count; i-- > 0;)
        list->ops[list->op_count++] = layout->query_is_rows ? trace->ops[i] : cigar_mirror(trace->ops[i]);
    return true;
}

void hit_spans(const Hit *hit, const CigarOp *path, Range *query, Range *target) {
    *query = (Range){hit->query_start, hit->query_start};
    *target = (Range){hit->target_start, hit->target_start};
    for (uint32_t i = 0; i < hit->op_count; i++) {
        if (cigar_kind(path[i]) != CIGAR_D) query->end += cigar_length(path[i]);
        if (cigar_kind(path[i]) != CIGAR_I) target->end += cigar_length(path[i]);
    }
}

bool hit_path_fits(Sequence query, Sequence target, const Hit *hit, const CigarOp *path) {
    if (!hit->op_count || cigar_kind(path[0]) != CIGAR_M || cigar_kind(path[hit->op_count - 1]) != CIGAR_M)
        return false;
    const CigarOp *last = path + hit->op_count - 1;
    uint64_t matched = cigar_length(*last), gapped = 0, inserted = 0;
    if (!matched) return false;
    /* A GPU's worker checks millions of operations a second. A turn takes a gap, and the match that nearly always comes
     * before it. Nothing foretells a gap's kind, so no branch depends on that. */
    for (const CigarOp *op = path; op < last; op++) {
        if (RARELY(cigar_kind(*op) != CIGAR_M)) {
            if (cigar_kind(*op) == cigar_kind(op[-1])) return false;
        } else {
            if (RARELY(*op == cigar_op(CIGAR_M, 0))) return false;
            matched += cigar_length(*op++);
        }
        CigarKind kind = cigar_kind(*op);
        uint64_t length = cigar_length(*op);
        if (RARELY(!length) || RARELY(kind != CIGAR_I && kind != CIGAR_D)) return false;
        gapped += length;
        inserted += length * (kind & CIGAR_I);
    }
    return hit->query_start + matched + inserted <= query.length &&
           hit->target_start + matched + gapped - inserted <= target.length;
}

bool hit_path_is_sound(const Scoring *scoring, Sequence query, Sequence target, const Hit *hit, const CigarOp *path) {
    if (!hit_path_fits(query, target, hit, path)) return false;
    const uint8_t *in_query = query.residues + hit->query_start, *in_target = target.residues + hit->target_start;
    int64_t score = 0;
    for (uint32_t i = 0; i < hit->op_count; i++) {
        CigarKind kind = cigar_kind(path[i]);
        uint32_t length = cigar_length(path[i]);
        if (kind == CIGAR_M)
            for (uint32_t k = 0; k < length; k++) score += scoring->matrix[in_query[k]][in_target[k]];
        else
            score -= scoring->gap_open + (int64_t)length * scoring->gap_extend;
        if (kind != CIGAR_D) in_query += length;
        if (kind != CIGAR_I) in_target += length;
    }
    return score == hit->score;
}
