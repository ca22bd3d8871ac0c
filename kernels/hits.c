#include "kernels/hits.h"

#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

bool hit_list_add(HitList *list, uint32_t query, uint32_t target, int32_t score, Error *error) {
    if (!ARRAY_RESERVE(list->hits, list->capacity, list->count + 1)) return FAIL_MEMORY(error);
    list->hits[list->count++] = (Hit){.query = query, .target = target, .score = score};
    return true;
}

void hit_list_clear(HitList *list) {
    list->count = list->run_count = 0;
}

void hit_list_free(HitList *list) {
    free(list->hits);
    free(list->runs);
    *list = (HitList){0};
}

Layout layout_of(Sequence query, Sequence target) {
    bool query_is_rows = query.length != target.length ? query.length > target.length
                                                       : memcmp(query.residues, target.residues, query.length) <= 0;
    return query_is_rows ? (Layout){query, target, true} : (Layout){target, query, false};
}

bool hit_list_set_path(HitList *list, size_t index, const Layout *layout, const Trace *trace, Error *error) {
    size_t end = list->run_count + trace->run_count;
    if (end > UINT32_MAX || !ARRAY_RESERVE(list->runs, list->run_capacity, end)) return FAIL_MEMORY(error);
    Hit *hit = &list->hits[index];
    hit->query_start = layout->query_is_rows ? trace->row_start : trace->column_start;
    hit->target_start = layout->query_is_rows ? trace->column_start : trace->row_start;
    hit->first_run = (uint32_t)list->run_count;
    hit->run_count = trace->run_count;
    for (uint32_t i = trace->run_count; i-- > 0;) {
        Run run = trace->runs[i];
        bool mirrored = !layout->query_is_rows && run_step(run) != STEP_PAIR;
        list->runs[list->run_count++] = mirrored ? run ^ (STEP_QUERY | STEP_TARGET) : run;
    }
    return true;
}

bool hit_path_fits(Sequence query, Sequence target, const Hit *hit, const Run *path) {
    if (!hit->run_count || run_step(path[0]) != STEP_PAIR || run_step(path[hit->run_count - 1]) != STEP_PAIR)
        return false;
    uint64_t query_end = hit->query_start, target_end = hit->target_start;
    for (uint32_t i = 0; i < hit->run_count; i++) {
        Step step = run_step(path[i]);
        uint64_t length = run_length(path[i]);
        if (!length || step > STEP_TARGET || (i && step == run_step(path[i - 1]))) return false;
        query_end += length * (step != STEP_TARGET);
        target_end += length * (step != STEP_QUERY);
    }
    return query_end <= query.length && target_end <= target.length;
}

bool hit_path_is_sound(const Scoring *scoring, Sequence query, Sequence target, const Hit *hit, const Run *path) {
    if (!hit_path_fits(query, target, hit, path)) return false;
    const uint8_t *in_query = query.residues + hit->query_start, *in_target = target.residues + hit->target_start;
    int64_t score = 0;
    for (uint32_t i = 0; i < hit->run_count; i++) {
        Step step = run_step(path[i]);
        uint32_t length = run_length(path[i]);
        if (step == STEP_PAIR)
            for (uint32_t k = 0; k < length; k++) score += scoring->matrix[in_query[k]][in_target[k]];
        else
            score -= scoring->gap_open + (int64_t)length * scoring->gap_extend;
        if (step != STEP_TARGET) in_query += length;
        if (step != STEP_QUERY) in_target += length;
    }
    return score == hit->score;
}
