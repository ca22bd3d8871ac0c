/* The engine's parts on their own, with made-up clocks and sizes: balancer, chunks, work queue, sampler and stopwatch.
 */
#include "app/engine/crosscheck.h"
#include "app/engine/stopwatch.h"
#include "app/engine/work_queue.h"
#include "kernels/base/array.h"
#include "kernels/base/clock.h"
#include "tests/support/suite.h"

#include <stdatomic.h>

enum { COUNT = 100000, LENGTH = 400 };

/* 1.6e15 cells, without the residues. */
static Search large_search(void) {
    static uint32_t starts[COUNT + 1];
    static uint8_t residues[COUNT * LENGTH];
    for (uint32_t i = 0; i <= COUNT; i++) starts[i] = i * LENGTH;
    SequenceSet set = {residues, starts, COUNT, NULL, NULL};
    return (Search){.queries = set, .targets = set};
}

typedef struct {
    double speed;
    BatchLimits limits;
    /* What came of it: */
    double finish, longest, last;
    uint32_t batches, queries, largest;
} Player;

/* Plays a run through, where every batch has a fixed cost of 5 ms. Returns when it ends. */
static double play(Player *players, size_t count, uint32_t queries) {
    Search search = large_search();
    Balancer balancer;
    balancer_start(&balancer, &search, (Range){0, queries});
    bool done[ENGINE_MAX_DEVICES] = {0};
    for (size_t i = 0; i < count; i++) {
        if (!players[i].limits.throughput.cells)
            players[i].limits.throughput = throughput_guess(players[i].limits.is_gpu, 1, 0);
        players[i] = (Player){.speed = players[i].speed, .limits = players[i].limits};
        balancer_join(&balancer, players[i].limits.throughput);
    }
    double end = 0;
    uint32_t next = 0;
    for (size_t left = count; left;) {
        Player *player = NULL;
        for (size_t i = 0; i < count; i++)
            if (!done[i] && (!player || players[i].finish < player->finish)) player = &players[i];
        Range batch;
        if (!balancer_next(&balancer, player - players, &player->limits, player->finish, &batch)) {
            done[player - players] = true;
            left--;
            continue;
        }
        ck_assert(batch.first == next && batch.end > next);
        next = batch.end;
        player->last = 0.005 + (double)search_cells(&search, batch) / player->speed;
        throughput_add(&player->limits.throughput, search_cells(&search, batch), player->last);
        player->finish += player->last;
        player->longest = MAX(player->longest, player->last);
        player->largest = MAX(player->largest, batch.end - batch.first);
        player->queries += batch.end - batch.first;
        player->batches++;
        end = MAX(end, player->finish);
    }
    ck_assert_uint_eq(next, queries);
    return end;
}

static const double QUERY_CELLS = (double)LENGTH * LENGTH * COUNT;
static const BatchLimits GPU = {.is_gpu = true, .batch_limit = 1 << 20, .batch_grain = 1};

START_TEST(a_gpu_gets_batches_of_a_second_and_no_small_last_one) {
    for (uint32_t queries = 25000; queries < 25300; queries += 37) {
        Player gpu = {.speed = 7e12, .limits = GPU};
        double seconds = play(&gpu, 1, queries);
        ck_assert(seconds < 1.02 * queries * QUERY_CELLS / gpu.speed && gpu.longest < 1.6 && gpu.last > 0.4);
    }
}

START_TEST(the_speed_is_kept_for_the_next_run) {
    Player gpu = {.speed = 7e12, .limits = GPU};
    play(&gpu, 1, 250);
    ck_assert_uint_gt(gpu.batches, 1);
    play(&gpu, 1, 250);
    ck_assert_uint_eq(gpu.batches, 1);
}

START_TEST(a_timed_speed_sizes_the_first_batch) {
    Player gpu = {.speed = 7e12, .limits = GPU};
    gpu.limits.throughput = throughput_guess(true, 1, gpu.speed);
    play(&gpu, 1, 100);
    ck_assert_uint_eq(gpu.batches, 1);
    gpu.limits.throughput = throughput_guess(true, 1, 3 * gpu.speed); /* the card has other work by now */
    play(&gpu, 1, 25000);
    ck_assert_double_lt(gpu.longest, 1.6);
}

START_TEST(a_batch_keeps_to_the_devices_limit_and_reaches_its_grain) {
    Player gpu = {.speed = 7e12, .limits = GPU};
    gpu.limits.batch_limit = 100;
    play(&gpu, 1, 1003);
    ck_assert(gpu.largest == 100 && gpu.last > 0.1);
    gpu.limits.batch_limit = COUNT;
    gpu.limits.batch_grain = 1000 * LENGTH;
    play(&gpu, 1, 10000);
    ck_assert_uint_eq(gpu.batches, 10);
    gpu.limits.batch_grain = COUNT * LENGTH;
    play(&gpu, 1, COUNT);
    ck_assert(gpu.longest > 9 && gpu.longest < 16);
}

START_TEST(devices_share_by_speed_and_finish_together) {
    const double slow_speeds[] = {7e12, 2e12, 1e11, 3e10};
    Player players[] = {{.speed = slow_speeds[_i], .limits = GPU}, {.speed = 7e12, .limits = GPU}};
    for (uint32_t queries = 5000; queries < 5500; queries += 71) {
        double seconds = play(players, 2, queries), speed = players[0].speed + players[1].speed;
        ck_assert_double_lt(seconds, 1.03 * queries * QUERY_CELLS / speed);
        ck_assert_double_eq_tol(players[0].queries, queries * players[0].speed / speed, queries * 0.01);
    }
}

START_TEST(a_device_that_would_hold_up_the_end_gets_nothing) {
    Player players[] = {{.speed = 1e9, .limits = {{1e9, 1}, false, COUNT, 1}},
                        {.speed = 7e12, .limits = {{7e12, 1}, true, COUNT, 1}}};
    play(players, 2, 5000);
    ck_assert_uint_eq(players[0].batches, 0);
}

START_TEST(a_chunk_is_bounded_by_hits_and_lengths_but_has_a_query) {
    Search search = large_search();
    static Summary summaries[1000];
    const uint32_t hits_and_queries[][2] = {{0, 1000}, {10, 1000}, {1000, 83}, {COUNT, 1}, {UINT32_MAX, 1}};
    for (size_t i = 0; i < COUNT_OF(hits_and_queries); i++) {
        for (size_t k = 0; k < COUNT_OF(summaries); k++) summaries[k].hit_count = hits_and_queries[i][0];
        HitChunk *chunk = chunk_create(&search, (Range){5, 1005}, summaries);
        ck_assert_uint_eq(chunk->queries.end - 5, hits_and_queries[i][1]);
        chunk_free(chunk);
    }
}

static atomic_uint chunks_begun;

static void *put_large_chunks(void *queue) {
    Search search = large_search();
    Error error;
    for (uint32_t query = 0;; query++) {
        HitChunk *chunk = chunk_create(&search, (Range){query, query + 1}, &(Summary){0});
        chunk->hits.op_capacity = (30 << 20) / sizeof(CigarOp);
        chunks_begun++;
        if (!work_queue_put(queue, chunk, &error)) return NULL;
    }
}

START_TEST(a_device_waits_for_a_slow_sink) {
    WorkQueue queue;
    Error error;
    work_queue_init(&queue, &(Balancer){.count = 1});
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, put_large_chunks, &queue), 0);
    HitChunk *chunk;
    for (uint32_t query = 0; query < 20; query++) {
        while (chunks_begun < query + 3) clock_sleep(0.001);
        ASSERT_OK(work_queue_take(&queue, query + 1, 0.002, &chunk, &error));
        ck_assert(!chunk && chunks_begun == query + 3);
        ASSERT_OK(work_queue_take(&queue, query, 60, &chunk, &error));
        ck_assert_uint_eq(chunk->queries.first, query);
        chunk_free(chunk);
    }
    work_queue_close(&queue, &(Error){ERROR_DEVICE_LOST, "first"});
    work_queue_close(&queue, &(Error){ERROR_STOPPED, "second"});
    pthread_join(thread, NULL);
    ASSERT_OK(work_queue_take(&queue, 20, 60, &chunk, &error));
    chunk_free(chunk);
    ASSERT_FAILS(work_queue_take(&queue, 999, 60, &chunk, &error), ERROR_DEVICE_LOST, "first");
    work_queue_destroy(&queue);
}

static bool draw_sample(Sampler *sampler, HitChunk *chunk) {
    bool has_row = sampler_draw_row(sampler, chunk);
    sampler_draw_paths(sampler, chunk);
    return has_row;
}

static HitChunk *chunk_with_hits(const Search *search, uint32_t first) {
    static const Summary summaries[200];
    HitChunk *chunk = chunk_create(search, (Range){first, first + COUNT_OF(summaries)}, summaries);
    Error error;
    for (uint32_t query = first; query < chunk->queries.end; query++)
        if (!hit_list_add(&chunk->hits, query, COUNT - 1, 100, &error)) ck_abort();
    return chunk;
}

START_TEST(the_sample_is_a_steady_small_share) {
    Search search = large_search();
    search.triangle = _i;
    Sampler sampler = sampler_start(&search, (Suspect){0}, test_random().state);
    double scores = 0, paths = 0, late_rows = 0;
    for (uint32_t first = 0; first < COUNT; first += 200) {
        HitChunk *chunk = chunk_with_hits(&search, first);
        const CrosscheckSample *sample = &chunk->sample;
        if (draw_sample(&sampler, chunk)) {
            ck_assert(sample->query >= first && sample->query < chunk->queries.end && sample->targets.end <= COUNT);
            ck_assert_uint_ge(sample->targets.first, search_first_target(&search, sample->query));
            scores += sample->targets.end - sample->targets.first;
            late_rows += first > COUNT / 2;
        }
        paths += (double)sample->path_count;
        chunk_free(chunk);
    }
    double pairs = (double)search_cells(&search, (Range){0, COUNT}) / (LENGTH * LENGTH);
    ck_assert(scores > 5e-7 * pairs && scores < 1e-5 * pairs && late_rows > 10);
    ck_assert(paths > 5e-8 * pairs && paths < 1e-6 * pairs);
}

START_TEST(a_retry_is_sampled_where_the_mismatch_was) {
    Search search = large_search();
    Sampler sampler = sampler_start(&search, (Suspect){true, 777, COUNT - 1}, test_random().state);
    sampler.row_credit = sampler.path_credit = -1e30;
    sampler.drew_row = sampler.drew_path = true;
    HitChunk *before = chunk_with_hits(&search, 500), *chunk = chunk_with_hits(&search, 700);
    ck_assert(!draw_sample(&sampler, before) && !before->sample.path_count);
    ck_assert(draw_sample(&sampler, chunk) && chunk->sample.query == 777 && chunk->sample.targets.end == COUNT);
    ck_assert(chunk->sample.path_count == 1 && chunk->sample.paths[0] == 77);
    ck_assert(sampler.row_credit == 0 && sampler.path_credit == 0);
    chunk_free(before);
    chunk_free(chunk);
}

static bool pause_a_while(void *paused) {
    double start = clock_now();
    clock_sleep(0.05);
    *(double *)paused = clock_now() - start;
    return true;
}

START_TEST(a_pause_does_not_count_as_time) {
    Stopwatch watch;
    double paused, outer = clock_now();
    stopwatch_init(&watch, (Gate){pause_a_while, &paused});
    double start = stopwatch_now(&watch);
    ck_assert(stopwatch_proceed(&watch));
    double counted = stopwatch_now(&watch) - start;
    ck_assert(counted > -1e-6 && counted < clock_now() - outer - paused + 1e-6);
    stopwatch_destroy(&watch);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_gpu_gets_batches_of_a_second_and_no_small_last_one);
    tcase_add_test(tests, the_speed_is_kept_for_the_next_run);
    tcase_add_test(tests, a_timed_speed_sizes_the_first_batch);
    tcase_add_test(tests, a_batch_keeps_to_the_devices_limit_and_reaches_its_grain);
    tcase_add_loop_test(tests, devices_share_by_speed_and_finish_together, 0, 4);
    tcase_add_test(tests, a_device_that_would_hold_up_the_end_gets_nothing);
    tcase_add_test(tests, a_chunk_is_bounded_by_hits_and_lengths_but_has_a_query);
    tcase_add_test(tests, a_device_waits_for_a_slow_sink);
    tcase_add_loop_test(tests, the_sample_is_a_steady_small_share, 0, 2);
    tcase_add_test(tests, a_retry_is_sampled_where_the_mismatch_was);
    tcase_add_test(tests, a_pause_does_not_count_as_time);
}
