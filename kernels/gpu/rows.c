/* Reads a batch's scores where they lie: digests, lists of hits, and lists of the pairs whose scores are unsettled.
 * Those pairs are many under a bound, so they never come to the host.
 *
 * One group reads one segment of a query's row. A row is one segment, unless there are too few to keep the card busy.
 */
#include "kernels/base/array.h"
#include "kernels/gpu/state.h"

enum { SCORES_PER_UNIT = 1 << 18, SETTLED_AT_ONCE = 1 << 19, SEGMENTS_PER_UNIT = 2, FEWEST_SCORES_PER_THREAD = 4 };

static bool launch_on_segments(Gpu *gpu, KernelId kernel, Range segments, bool list_unsettled, Error *error) {
    uint32_t at_once = gpu->card.units * MAX(SCORES_PER_UNIT / DIVIDE_UP(gpu_row_size(gpu), gpu->row_segments), 1);
    bool bounded = gpu->search->bound_columns;
    RowLaunch launch = {segments.first, bounded ? BOUND_CEILING : gpu->card.variant->saturation, bounded,
                        list_unsettled};
    for (; launch.first < segments.end; launch.first += at_once)
        if (!gpu_launch(gpu, kernel, MIN(at_once, segments.end - launch.first), &launch, NULL, error)) return false;
    return true;
}

static bool summarize(Gpu *gpu, Range segments, Error *error) {
    return launch_on_segments(gpu, KERNEL_SUMMARIZE_ROWS, segments, false, error) &&
           gpu_download(gpu, BUFFER_SUMMARIES, gpu->summaries + segments.first, segments.first * sizeof(RowSummary),
                        range_size(segments) * sizeof(RowSummary), error);
}

/* Lists the segments' hits in BUFFER_ENTRIES, or else their unsettled pairs in BUFFER_PAIRS. */
static bool list(Gpu *gpu, Range segments, bool unsettled, uint32_t *count, Error *error) {
    *count = 0;
    for (uint32_t i = segments.first; i < segments.end; i++) {
        RowRequest *request = &gpu->requests[i];
        uint32_t listed = unsettled ? gpu->summaries[i].unsettled : gpu->summaries[i].hits;
        if (listed > request->end_target - request->first_target)
            return FAIL(error, ERROR_MISCALCULATION, "the GPU counted more hits than there are targets");
        request->list = *count;
        *count += listed;
    }
    return !*count ||
           (gpu_upload(gpu, BUFFER_REQUESTS, gpu->requests + segments.first, segments.first * sizeof(RowRequest),
                       range_size(segments) * sizeof(RowRequest), error) &&
            (unsettled ? gpu_reserve(gpu, BUFFER_PAIRS, *count * sizeof(TracePair), error)
                       : gpu_reserve(gpu, BUFFER_ENTRIES, *count * sizeof(ScoreEntry), error)) &&
            launch_on_segments(gpu, KERNEL_LIST_ROWS, segments, unsettled, error));
}

static bool settle(Gpu *gpu, uint32_t segment_count, Error *error) {
    uint32_t longest_target = sequence_at(&gpu->search->targets, gpu->targets->batches.targets.first).length;
    for (Range segments = {0, 0}; segments.end < segment_count; segments.first = segments.end) {
        for (uint64_t taken = 0; segments.end < segment_count && taken < SETTLED_AT_ONCE;)
            taken += gpu->summaries[segments.end++].unsettled;
        uint32_t count, most_rows = MIN(gpu->requests[segments.first].length, longest_target);
        if (!list(gpu, segments, true, &count, error) ||
            (count && !(tracer_settle(gpu, count, most_rows, error) && summarize(gpu, segments, error))))
            return false;
    }
    return true;
}

static void request_row(Gpu *gpu, uint32_t row) {
    const Search *search = gpu->search;
    uint32_t query = gpu->batch.first + row, length = sequence_at(&search->queries, query).length;
    uint32_t size = DIVIDE_UP(gpu_row_size(gpu), gpu->row_segments);
    RowRequest request = {.scores = row * gpu_row_size(gpu),
                          .end_target = search_first_target(search, query),
                          .thresholds = length_class(length) * LENGTH_CLASSES,
                          .start = queries_base(search) + search->queries.starts[query],
                          .length = length};
    for (uint32_t i = 0; i < gpu->row_segments; i++) {
        request.first_target = request.end_target;
        request.end_target = MIN(request.first_target + size, search->targets.count);
        gpu->requests[row * gpu->row_segments + i] = request;
    }
}

bool rows_settle(Gpu *gpu, Summary *summaries, Error *error) {
    uint32_t rows = range_size(gpu->batch);
    gpu->row_segments = MIN(DIVIDE_UP(gpu->card.units * SEGMENTS_PER_UNIT, rows),
                            DIVIDE_UP(gpu_row_size(gpu), gpu->card.group_size * FEWEST_SCORES_PER_THREAD));
    uint32_t count = rows * gpu->row_segments;
    if (!ARRAY_RESERVE(gpu->requests, gpu->request_capacity, count) ||
        !ARRAY_RESERVE(gpu->summaries, gpu->summary_capacity, count))
        return FAIL_MEMORY(error);
    for (uint32_t row = 0; row < rows; row++) request_row(gpu, row);
    if (!gpu_send(gpu, BUFFER_REQUESTS, gpu->requests, count * sizeof(RowRequest), error) ||
        !gpu_reserve(gpu, BUFFER_SUMMARIES, count * sizeof(RowSummary), error) ||
        !summarize(gpu, (Range){0, count}, error) || !settle(gpu, count, error))
        return false;
    memset(summaries, 0, rows * sizeof *summaries);
    for (uint32_t i = 0; i < count; i++) {
        const RowSummary *segment = &gpu->summaries[i];
        summaries[i / gpu->row_segments].digest += (uint64_t)segment->digest_high << 32 | segment->digest_low;
        summaries[i / gpu->row_segments].hit_count += segment->hits;
    }
    return true;
}

bool rows_list_hits(Gpu *gpu, Range queries, HitList *hits, Error *error) {
    Range segments = {(queries.first - gpu->batch.first) * gpu->row_segments,
                      (queries.end - gpu->batch.first) * gpu->row_segments};
    uint32_t count;
    if (!list(gpu, segments, false, &count, error)) return false;
    if (!count) return true;
    if (!ARRAY_RESERVE(hits->hits, hits->capacity, hits->count + count) ||
        !ARRAY_RESERVE(gpu->entries, gpu->entry_capacity, count))
        return FAIL_MEMORY(error);
    if (!gpu_download(gpu, BUFFER_ENTRIES, gpu->entries, 0, count * sizeof(ScoreEntry), error)) return false;
    const ScoreEntry *entry = gpu->entries;
    for (uint32_t i = segments.first; i < segments.end; i++) {
        uint32_t query = gpu->batch.first + i / gpu->row_segments;
        for (const ScoreEntry *end = entry + gpu->summaries[i].hits; entry < end; entry++) {
            if (entry->target < gpu->requests[i].first_target || entry->target >= gpu->requests[i].end_target)
                return FAIL(error, ERROR_MISCALCULATION, "the GPU listed a target that does not exist");
            array_prefetch(&hits->hits[hits->count]);
            hits->hits[hits->count++] = (Hit){.query = query, .target = entry->target, .score = entry->score};
        }
    }
    return true;
}
