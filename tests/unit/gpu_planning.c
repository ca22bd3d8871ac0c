/* The GPUs' launch planning, which needs no device: what the kernels rely on must hold for sets of every shape. */
#include "kernels/base/array.h"
#include "kernels/gpu/launch_plan.h"
#include "kernels/gpu/pace.h"
#include "kernels/gpu/trace_batch.h"
#include "tests/support/generate.h"
#include "tests/support/suite.h"

#include <stdlib.h>

/* Check writes to a file for each assertion that passes, which is too slow inside these loops. */
#define EXPECT(condition) ((condition) ? (void)0 : ck_abort_msg("%s does not hold", #condition))

enum { ROUNDS = 150, BASE = 1000, ROW_SIZE = 7 };

/* Planning reads lengths only, so the residues are all alike. */
static SequenceSet set_of_lengths(Random *random, uint32_t count, uint32_t shortest, uint32_t longest) {
    uint32_t *starts = calloc(count + 1, sizeof *starts), length = longest;
    for (uint32_t i = 0; i < count; i++) {
        starts[i + 1] = starts[i] + length;
        /* A few giants, then a long slow fall, as in a real database. */
        uint32_t fall = (length - shortest) / (i < 4 ? 2 : count / 4 + 1) + (random_below(random, count) < longest);
        length -= MIN(generate_between(random, 0, fall), length - shortest);
    }
    return (SequenceSet){calloc(starts[count] + 1, 1), starts, count, NULL, NULL};
}

static void set_free(SequenceSet set) {
    free((void *)set.residues);
    free((void *)set.starts);
}

static uint32_t length_at(const SequenceSet *set, uint32_t index) {
    return set->starts[index + 1] - set->starts[index];
}

static SequenceSet any_set(Random *random) {
    static const uint32_t longest[] = {1, 3, 33, 256, 257, 2000, 35000, MAX_SEQUENCE_LENGTH};
    uint32_t count = generate_between(random, 1, random_below(random, 2) ? 10 : 400);
    return set_of_lengths(random, count, 1, longest[random_below(random, COUNT_OF(longest))]);
}

static SubWarps any_subwarps(Random *random) {
    return (SubWarps){random_below(random, 2) ? SMALL_SUBWARP : LARGE_SUBWARP, 1 << generate_between(random, 0, 6),
                      generate_between(random, 1, 300), generate_between(random, 1, 2)};
}

static const SubWarps LARGE_CARD = {SMALL_SUBWARP, 32, 264, 2};

/* Goes through the target stream chunk by chunk, expecting the targets in the order of their columns. */
static void check_text(const TargetBatches *target_batches, const TargetPlace *by_column, uint32_t count) {
    uint32_t subwarps = target_batches->subwarps.per_group, depth = SUBWARP_DEPTH(target_batches->subwarps.lanes);
    uint32_t column = 0, stream = depth;
    uint64_t cost = 0;
    for (const TargetBatch *batch = target_batches->at; batch < target_batches->at + target_batches->count; batch++) {
        EXPECT(batch->stream == stream && batch->steps % STEP_GRAIN == 0);
        for (uint32_t subwarp = 0; subwarp < subwarps; subwarp++, stream += batch->steps) {
            EXPECT(target_batches->chunk_columns[(batch - target_batches->at) * subwarps + subwarp] == column);
            for (uint32_t vacant = stream; column < count && by_column[column].stream < stream + batch->steps;
                 column++) {
                uint32_t start = by_column[column].stream, length = by_column[column].length;
                uint32_t end = start + length + length % 2 + STEP_GRAIN; /* after its separators */
                EXPECT(start >= vacant && (start - stream) % 2 == 0);
                EXPECT(end + depth - 1 <= stream + batch->steps); /* the last lane gets there too */
                vacant = end;
            }
        }
        EXPECT(batch->cost >= batch->steps && batch->cost < 1.25 * batch->steps);
        cost += batch->cost;
    }
    EXPECT(column == count && target_batches->stream_size == stream + depth);
    EXPECT(target_batches->cost == cost);
}

START_TEST(target_batches_hold_each_target_once_and_apart) {
    Random random = test_random();
    TargetBatches target_batches = {0};
    for (int round = 0; round < ROUNDS; round++) {
        SequenceSet set = any_set(&random);
        uint32_t first = round % 2 ? generate_between(&random, 0, set.count - 1) : 0, count = set.count - first;
        Error error;
        ASSERT_OK(target_batches_plan(&target_batches, &set, first, any_subwarps(&random), &error));
        EXPECT(target_batches.targets.first == first && target_batches.targets.end == set.count);
        TargetPlace *by_column = calloc(count, sizeof *by_column);
        for (uint32_t target = first; target < set.count; target++) {
            const TargetPlace *place = &target_batches.places[target];
            EXPECT(place->start == set.starts[target] && place->length == length_at(&set, target));
            EXPECT(place->length_class == length_class(place->length));
            EXPECT(place->column < count && !by_column[place->column].length);
            by_column[place->column] = *place;
        }
        check_text(&target_batches, by_column, count);
        free(by_column);
        set_free(set);
    }
    target_batches_free(&target_batches);
}
END_TEST

/* Follows one half through the panels, or both where they are folded, adding each query's columns to `placed`. */
static void check_half(const Panels *panels, SubWarps subwarps, uint32_t half, const SequenceSet *set, Range queries,
                       uint32_t *placed) {
    uint32_t bits = subwarps.halves > subwarps_fold(subwarps) ? (half ? 0xffff0000U : 0xffffU) : UINT32_MAX,
             unfinished = UINT32_MAX;
    for (uint32_t i = 0; i < panels->count * subwarps.lanes; i++) {
        const PanelLane *lane = &panels->lanes[i];
        EXPECT((lane->continues & bits) == (unfinished == UINT32_MAX ? 0 : bits));
        if (!lane->columns[half] && unfinished == UINT32_MAX) continue;
        uint32_t row = lane->scores[half] / ROW_SIZE, query = queries.first + row;
        EXPECT(lane->scores[half] % ROW_SIZE == 0 && query < queries.end);
        EXPECT(unfinished == UINT32_MAX ? !placed[query] : query == unfinished);
        EXPECT(panels->spans[row].first <= i / subwarps.lanes && i / subwarps.lanes < panels->spans[row].end);
        for (uint32_t part = half; part < half + subwarps_fold(subwarps); placed[query] += lane->columns[part++]) {
            EXPECT(lane->start[part] == BASE + set->starts[query] + placed[query] &&
                   lane->scores[part] == row * ROW_SIZE);
            EXPECT(lane->columns[part] == MIN(length_at(set, query) - placed[query], PANEL_COLUMNS / subwarps.lanes));
        }
        unfinished = placed[query] < length_at(set, query) ? query : UINT32_MAX;
    }
}

START_TEST(panels_hold_each_query_whole_within_its_span) {
    Random random = test_random();
    Panels panels = {0};
    for (int round = 0; round < ROUNDS; round++) {
        SequenceSet set = any_set(&random);
        Range queries = {round % 2 ? generate_between(&random, 0, set.count - 1) : 0, 0};
        queries.end = generate_between(&random, queries.first + 1, set.count);
        uint32_t *placed = calloc(set.count, sizeof *placed);
        Error error;
        SubWarps subwarps = any_subwarps(&random);
        ASSERT_OK(panels_plan(&panels, &set, BASE, queries, subwarps, ROW_SIZE, &error));
        for (uint32_t half = 0; half < subwarps.halves; half += subwarps_fold(subwarps))
            check_half(&panels, subwarps, half, &set, queries, placed);
        EXPECT(panels.query_count == queries.end - queries.first);
        Range before = {0, 0};
        for (uint32_t row = 0; row < panels.query_count; before = panels.spans[row++]) {
            EXPECT(placed[queries.first + row] == length_at(&set, queries.first + row));
            EXPECT(panels.spans[row].first >= before.first && panels.spans[row].end >= before.end);
        }
        EXPECT(before.end == panels.count);
        free(placed);
        set_free(set);
    }
    panels_free(&panels);
}
END_TEST

typedef struct {
    TargetBatches target_batches;
    Panels panels;
    LaunchPlan plan;
} Launches;

/* As the scorer does. It frees both sets. */
static void plan_launches(Launches *plan, SequenceSet queries, SequenceSet targets, SubWarps subwarps,
                          uint64_t edge_limit) {
    Error error;
    ASSERT_OK(target_batches_plan(&plan->target_batches, &targets, 0, subwarps, &error));
    ASSERT_OK(panels_plan(&plan->panels, &queries, 0, (Range){0, queries.count}, subwarps, ROW_SIZE, &error));
    ASSERT_OK(launch_plan_make(&plan->plan, &plan->target_batches, &plan->panels, edge_limit, &error));
    set_free(queries);
    set_free(targets);
}

static void launches_free(Launches *plan) {
    target_batches_free(&plan->target_batches);
    panels_free(&plan->panels);
    launch_plan_free(&plan->plan);
}

/* The passes go through the target batches in order, and for each batch every query lies whole within some pass. */
static void check_passes(const Launches *plan, uint32_t subwarps) {
    const Panels *panels = &plan->panels;
    const Pass *pass = plan->plan.passes, *end = pass + plan->plan.pass_count;
    for (uint32_t batch = 0; batch < plan->target_batches.count; batch++) {
        uint32_t row = 0;
        for (; pass < end && pass->first_chunk == batch * subwarps; pass++) {
            EXPECT(pass->stream == plan->target_batches.at[batch].stream &&
                   pass->steps == plan->target_batches.at[batch].steps);
            EXPECT(pass->first_panel < pass->end_panel && pass->end_panel <= panels->count);
            while (row < panels->query_count && panels->spans[row].first >= pass->first_panel &&
                   panels->spans[row].end <= pass->end_panel)
                row++;
        }
        EXPECT(row == panels->query_count);
    }
    EXPECT(pass == end);
}

/* The groups share out the passes, and each has scratch memory of its own for the longest of them. */
static void check_slots(const LaunchPlan *plan, SubWarps subwarps) {
    uint64_t edges = 0, longest = 0;
    uint32_t next = 0;
    for (size_t i = 0; i < plan->group_count; i++) {
        const GroupPlan *group = &plan->groups[i];
        EXPECT(group->first_pass == next && group->end_pass > next && group->edges == edges);
        uint64_t steps = 0;
        for (; next < group->end_pass; next++) {
            const Pass *pass = &plan->passes[next];
            EXPECT(group->edge_stride >= pass->steps + SUBWARP_DEPTH(subwarps.lanes) + 2);
            steps += (uint64_t)(pass->end_panel - pass->first_panel) * pass->steps;
        }
        EXPECT(plan->group_steps[i] == steps);
        /* When the longest group has finished, so has this one, and not long before. */
        EXPECT(group->share * plan->longest >= steps * WHOLE_SHARE);
        EXPECT((group->share - 1) * plan->longest < steps * WHOLE_SHARE);
        longest = MAX(longest, steps);
        edges += (uint64_t)group->edge_stride * subwarps.per_group;
    }
    EXPECT(next == plan->pass_count && plan->longest == longest);
    EXPECT(plan->edge_bytes == edges * 2 * sizeof(uint32_t));
}

START_TEST(a_plan_pairs_each_target_batch_with_each_query_within_its_limits) {
    Random random = test_random();
    Launches plan = {0};
    for (int round = 0; round < ROUNDS; round++) {
        SubWarps subwarps = any_subwarps(&random);
        uint64_t edge_limit = 1ULL << generate_between(&random, 10, 30);
        SequenceSet queries = any_set(&random);
        plan_launches(&plan, queries, any_set(&random), subwarps, edge_limit);
        EXPECT(plan.plan.group_count <= subwarps.groups);
        EXPECT(plan.plan.edge_bytes <= edge_limit || plan.plan.group_count == 1);
        check_passes(&plan, subwarps.per_group);
        check_slots(&plan.plan, subwarps);
    }
    launches_free(&plan);
}
END_TEST

START_TEST(a_large_search_wastes_little_of_a_large_card) {
    Random random = test_random();
    SequenceSet queries = set_of_lengths(&random, 1000, 100, 4000), targets = set_of_lengths(&random, 100000, 30, 8000);
    double columns = queries.starts[queries.count], rows = targets.starts[targets.count];
    Launches plan = {0};
    plan_launches(&plan, queries, targets, LARGE_CARD, 1 << 29);
    double panels = plan.panels.count, steps = 0;
    for (size_t i = 0; i < plan.target_batches.count; i++) steps += plan.target_batches.at[i].steps;
    ck_assert_double_gt(rows / (steps * LARGE_CARD.per_group), 0.95);
    ck_assert_double_gt(columns / (panels * 2 * PANEL_COLUMNS), 0.9);
    ck_assert_double_gt(steps * panels / LARGE_CARD.groups / (double)plan.plan.longest, 0.95);
    launches_free(&plan);
}
END_TEST

START_TEST(subwarps_are_large_only_where_one_pair_would_hold_up_the_batch) {
    Random random = test_random();
    Search search = {.queries = set_of_lengths(&random, 2000, 400, 4000),
                     .targets = set_of_lengths(&random, 50000, 30, 8000)};
    SubWarps for_all = subwarps_choose(LARGE_CARD, 0, &search, (Range){0, 2000});
    SubWarps for_one = subwarps_choose(LARGE_CARD, 0, &search, (Range){1999, 2000});
    ck_assert(for_all.lanes == SMALL_SUBWARP && for_all.per_group == 32);
    ck_assert(for_one.lanes == LARGE_SUBWARP && for_one.per_group == 8);

    /* On a small device even a few queries give every sub-warp more to do than the longest pair. */
    ck_assert_uint_eq(subwarps_choose(LARGE_CARD, 0, &search, (Range){1996, 2000}).lanes, LARGE_SUBWARP);
    ck_assert_uint_eq(subwarps_choose((SubWarps){SMALL_SUBWARP, 32, 4, 2}, 0, &search, (Range){1996, 2000}).lanes,
                      SMALL_SUBWARP);

    /* A small gain is not worth laying the targets out again, and a large one is. */
    ck_assert_uint_eq(subwarps_choose(LARGE_CARD, SMALL_SUBWARP, &search, (Range){1996, 2000}).lanes, SMALL_SUBWARP);
    ck_assert_uint_eq(subwarps_choose(LARGE_CARD, LARGE_SUBWARP, &search, (Range){0, 2000}).lanes, SMALL_SUBWARP);
    set_free(search.queries);
    set_free(search.targets);
}
END_TEST

/* Each group has room for every pair that it may take, apart from the other groups and from the paths. */
static void check_trace_batch(const TraceBatch *trace_batch, TraceLimits limits) {
    const TracePair *pairs = trace_batch->pairs;
    EXPECT(trace_batch->group_count > 0 && trace_batch->group_count <= MIN(trace_batch->count, limits.groups));
    EXPECT(trace_batch->bytes <= limits.bytes || trace_batch->group_count == 1);
    uint64_t ops = 0, end = trace_batch->bytes / sizeof(uint32_t), needed = 0;
    for (uint32_t i = trace_batch->count; i-- > 0;) {
        uint64_t edges = DIVIDE_UP(pairs[i].column_count, TRACE_COLUMNS) - 1;
        needed = MAX(needed, TRACE_OPS + 2 * pairs[i].column_count + edges * pairs[i].row_count);
        ops += 2 * pairs[i].column_count;
        if (i >= trace_batch->group_count) continue;
        EXPECT(trace_batch->groups[i].pair == i && trace_batch->groups[i].scratch + needed <= end);
        end = trace_batch->groups[i].scratch;
    }
    EXPECT(trace_batch->most_ops == ops && TRACE_PATHS + ops <= end);
}

START_TEST(trace_batches_take_each_hit_once_within_their_limits) {
    Random random = test_random();
    TraceBatch trace_batch = {0};
    for (int round = 0; round < ROUNDS; round++) {
        Search search = {.queries = any_set(&random), .targets = any_set(&random)};
        HitList hits = {0};
        Error error;
        for (int32_t score = (int32_t)generate_between(&random, 1, 300); score > 0; score--)
            EXPECT(hit_list_add(&hits, generate_between(&random, 0, search.queries.count - 1),
                                generate_between(&random, 0, search.targets.count - 1), score, &error));
        TraceLimits limits = {generate_between(&random, 1, 100), 1ULL << generate_between(&random, 16, 29)};
        for (size_t first = 0; first < hits.count; first += trace_batch.count) {
            ASSERT_OK(trace_batch_plan(&trace_batch, &search, &hits, first, limits, &error));
            EXPECT(trace_batch.count > 0 && first + trace_batch.count <= hits.count);
            check_trace_batch(&trace_batch, limits);
            for (const TracePair *pair = trace_batch.pairs; pair < trace_batch.pairs + trace_batch.count; pair++) {
                EXPECT(pair->place < trace_batch.count && pair->row_count >= pair->column_count);
                EXPECT(pair->least == hits.hits[first + pair->place].score);
                hits.hits[first + pair->place].score = 0; /* so that it cannot come twice */
            }
        }
        hit_list_free(&hits);
        set_free(search.queries);
        set_free(search.targets);
    }
    trace_batch_free(&trace_batch);
}
END_TEST

START_TEST(settling_gives_each_group_room_for_the_longest_edge) {
    Random random = test_random();
    TraceBatch batch = {0};
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t count = generate_between(&random, 1, 5000), rows = generate_between(&random, 1, MAX_SEQUENCE_LENGTH);
        TraceLimits limits = {generate_between(&random, 1, 3000), 1ULL << generate_between(&random, 16, 29)};
        Error error;
        ASSERT_OK(trace_batch_plan_scores(&batch, count, rows, limits, &error));
        EXPECT(batch.count == count && batch.group_count > 0 && batch.group_count <= MIN(count, limits.groups));
        EXPECT(batch.bytes <= limits.bytes || batch.group_count == 1);
        uint64_t vacant = TRACE_PATHS;
        for (uint32_t i = 0; i < batch.group_count; vacant = batch.groups[i++].scratch + TRACE_MOVES + rows)
            EXPECT(batch.groups[i].pair == i && batch.groups[i].scratch >= vacant);
        EXPECT(vacant * sizeof(uint32_t) <= batch.bytes);
    }
    trace_batch_free(&batch);
}
END_TEST

/* One launch on an imagined device that takes this long for a step at full load. Returns its seconds. */
static double launch(LaunchPace *pace, double step_seconds, double load) {
    uint32_t steps = pace_steps(pace, 1);
    ck_assert(steps > 0 && steps % STEP_GRAIN == 0);
    double seconds = 20e-6 + steps * step_seconds * load;
    pace_learn(pace, steps, load, seconds);
    return seconds;
}

static const double STEP_SECONDS[] = {1e-8, 3e-7, 1e-5, 1e-4};

START_TEST(launches_settle_at_the_aim_without_overshooting) {
    LaunchPace pace = pace_start();
    double seconds = 0;
    for (int i = 0; i < 12; i++) ck_assert_double_lt(seconds = launch(&pace, STEP_SECONDS[_i], 1), 2 * PACE_SECONDS);
    ck_assert_double_eq_tol(seconds, PACE_SECONDS, PACE_SECONDS / 10);

    /* A nearly idle device looks fast, which must not lengthen the next full launch. */
    for (int i = 0; i < 12; i++) launch(&pace, STEP_SECONDS[_i], 0.01);
    ck_assert_double_lt(launch(&pace, STEP_SECONDS[_i], 1), 1.1 * PACE_SECONDS);

    /* One slow launch, as when a game starts, is enough to learn from. */
    launch(&pace, 10 * STEP_SECONDS[_i], 1);
    ck_assert_double_lt(launch(&pace, 10 * STEP_SECONDS[_i], 1), 1.1 * PACE_SECONDS);
}
END_TEST

START_TEST(odd_timings_leave_the_pace_usable) {
    LaunchPace pace = {4000};
    ck_assert_uint_eq(pace_steps(&pace, 10), 400);
    ck_assert_uint_eq(pace_steps(&pace, 0.1), 4000);
    ck_assert_uint_gt(pace_steps(&pace, 1e9), 0);
    pace_learn(&pace, 8, 1, PACE_SECONDS / 100); /* the tail of a batch */
    ck_assert_uint_eq(pace_steps(&pace, 1), 4000);
    pace_learn(&pace, 4000, 1, 0); /* a clock that stood still */
    ck_assert_uint_le(pace_steps(&pace, 1), 4 * 4000);
    pace_learn(&pace, 4000, 1, 3600); /* a computer that slept */
    ck_assert_uint_gt(pace_steps(&pace, 1), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, target_batches_hold_each_target_once_and_apart);
    tcase_add_test(tests, panels_hold_each_query_whole_within_its_span);
    tcase_add_test(tests, a_plan_pairs_each_target_batch_with_each_query_within_its_limits);
    tcase_add_test(tests, a_large_search_wastes_little_of_a_large_card);
    tcase_add_test(tests, subwarps_are_large_only_where_one_pair_would_hold_up_the_batch);
    tcase_add_test(tests, trace_batches_take_each_hit_once_within_their_limits);
    tcase_add_test(tests, settling_gives_each_group_room_for_the_longest_edge);
    tcase_add_loop_test(tests, launches_settle_at_the_aim_without_overshooting, 0, COUNT_OF(STEP_SECONDS));
    tcase_add_test(tests, odd_timings_leave_the_pace_usable);
}
