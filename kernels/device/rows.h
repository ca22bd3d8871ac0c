/* The small kernels around scoring: packing the target stream, and reading rows of scores. */

/* Copies each target to its place in the stream, which is already filled with padding, and puts separators after it. A
 * group takes a target. */
KERNEL(pack_targets, GROUP_SIZE, 1)
(const RowLaunch launch, GLOBAL const uint8_t *RESTRICT residues, GLOBAL const TargetPlace *RESTRICT places,
 GLOBAL uint8_t *RESTRICT stream) {
    const TargetPlace place = places[launch.first + GROUP];
    for (uint32_t i = THREAD; i < place.length; i += GROUP_SIZE) stream[place.stream + i] = residues[place.start + i];
    if (THREAD < STEP_GRAIN) stream[place.stream + place.length + place.length % 2 + THREAD] = SEPARATOR;
}

FUNCTION bool is_unsettled(const RowLaunch launch, int32_t score, int32_t threshold) {
    return score >= launch.ceiling || (launch.bounded && score >= threshold);
}

/* A group takes a segment of a row, and gives its digest and how many of its scores are hits and how many are
 * unsettled. */
KERNEL(summarize_rows, GROUP_SIZE, 1)
(const RowLaunch launch, GLOBAL const RowRequest *RESTRICT requests, GLOBAL const TargetPlace *RESTRICT places,
 GLOBAL const int32_t *RESTRICT thresholds, GLOBAL const int32_t *RESTRICT scores,
 GLOBAL RowSummary *RESTRICT summaries) {
    SHARED uint64_t digests[GROUP_SIZE];
    SHARED uint2 counts[GROUP_SIZE];
    const RowRequest request = requests[launch.first + GROUP];
    uint64_t digest = 0;
    uint32_t hits = 0, unsettled = 0;
    for (uint32_t target = request.first_target + THREAD; target < request.end_target; target += GROUP_SIZE) {
        const int32_t score = scores[request.scores + places[target].column];
        uint64_t share;
        DIGEST_SHARE(share, target, score);
        digest += share;
        const int32_t threshold = thresholds[request.thresholds + places[target].length_class];
        hits += score >= threshold;
        unsettled += is_unsettled(launch, score, threshold);
    }
    digests[THREAD] = digest;
    counts[THREAD] = pair_of(hits, unsettled);
    BARRIER();
    if (THREAD != 0) return;
    for (uint32_t i = 1; i < GROUP_SIZE; i++) digest += digests[i], hits += counts[i].x, unsettled += counts[i].y;
    const RowSummary summary = {(uint32_t)digest, (uint32_t)(digest >> 32), hits, unsettled};
    summaries[launch.first + GROUP] = summary;
}

FUNCTION bool is_listed(const RowLaunch launch, GLOBAL const int32_t *thresholds, GLOBAL const TargetPlace *place,
                        int32_t score) {
    const int32_t threshold = thresholds[place->length_class];
    return launch.list_unsettled ? is_unsettled(launch, score, threshold) : score >= threshold;
}

/* The shorter sequence is the rows, for which the pair kernel needs scratch memory. */
FUNCTION TracePair pair_to_settle(const RowRequest query, const TargetPlace target) {
    const uint32_t place = query.scores + target.column;
    const TracePair query_down = {query.start, query.length, target.start, target.length, true, 0, place};
    const TracePair target_down = {target.start, target.length, query.start, query.length, false, 0, place};
    return query.length < target.length ? query_down : target_down;
}

/* A group lists a segment's hits, or its unsettled pairs, in target order: each thread counts those of its own stretch
 * of targets, and then writes them after those of the threads before it. */
KERNEL(list_rows, GROUP_SIZE, 1)
(const RowLaunch launch, GLOBAL const RowRequest *RESTRICT requests, GLOBAL const TargetPlace *RESTRICT places,
 GLOBAL const int32_t *RESTRICT thresholds, GLOBAL const int32_t *RESTRICT scores, GLOBAL ScoreEntry *RESTRICT hits,
 GLOBAL TracePair *RESTRICT pairs) {
    SHARED uint32_t counts[GROUP_SIZE];
    const RowRequest request = requests[launch.first + GROUP];
    const uint32_t stretch = (request.end_target - request.first_target + GROUP_SIZE - 1) / GROUP_SIZE;
    const uint32_t first = request.first_target + THREAD * stretch, end = min(first + stretch, request.end_target);
    uint32_t count = 0;
    for (uint32_t target = first; target < end; target++)
        count += is_listed(launch, thresholds + request.thresholds, places + target,
                           scores[request.scores + places[target].column]);
    counts[THREAD] = count;
    BARRIER();
    if (!count) return;
    uint32_t at = request.list;
    for (uint32_t i = 0; i < THREAD; i++) at += counts[i];
    for (uint32_t target = first; target < end; target++) {
        const ScoreEntry entry = {target, scores[request.scores + places[target].column]};
        if (!is_listed(launch, thresholds + request.thresholds, places + target, entry.score)) continue;
        if (launch.list_unsettled)
            pairs[at++] = pair_to_settle(request, places[target]);
        else
            hits[at++] = entry;
    }
}
