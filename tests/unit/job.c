/* What plan makes, seen through the job's readers; and the saving of a run's work. */
#include "app/job/job.h"
#include "app/job/chain.h"
#include "app/job/check.h"
#include "app/job/id_set.h"
#include "app/job/order.h"
#include "app/job/plan.h"
#include "app/job/run.h"
#include "app/job/store.h"
#include "app/unit/frame.h"
#include "cpu_fallback/cpu.h"
#include "kernels/base/array.h"
#include "tests/support/stand_in.h"
#include "tests/support/suite.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Protein i is titled "pI x", and has from 1 to `longest` letters. With `alike`, all are the same. */
static Path write_proteins(const char *name, int count, int longest, bool alike) {
    Error error;
    Random random = test_random();
    Bytes text = {0};
    for (int i = 0; i < count; i++) {
        if (alike) random = test_random();
        bytes_printf(&text, ">p%d x\n", i);
        for (uint64_t left = alike ? (uint64_t)longest : 1 + random_below(&random, longest); left; left--)
            bytes_put_u8(&text, "ARNDCQEGHILKMFPSTWYVuo"[random_below(&random, 22)]);
        bytes_put_u8(&text, '\n');
    }
    Path path = test_path(name);
    ASSERT_OK(file_write(path.text, text.data, text.size, &error));
    bytes_free(&text);
    return path;
}

static PlanReport plan(const Path *queries, const Path *targets, PlanRequest request, Job *job) {
    Error error;
    Path folder = test_path("job");
    request.folder = folder.text;
    request.queries = (const char *[]){queries->text};
    request.query_count = 1;
    request.targets = (const char *[]){targets ? targets->text : NULL};
    request.target_count = targets != NULL;
    request.cutoff.evalue = DEFAULT_EVALUE;
    ASSERT_OK(scheme_find(NULL, DEFAULT_GAP_COST, DEFAULT_GAP_COST, &request.scheme, &error));
    PlanReport report;
    ASSERT_OK(plan_job(&request, &(Observer){0}, job, &report, &error));
    job_close(job);
    ASSERT_OK(job_open(job, folder.text, &error));
    return report;
}

START_TEST(blocks_hold_what_the_store_and_the_order_say) {
    Error error;
    Job job;
    Path input = write_proteins("in.faa", 1500, 1200, false);
    plan(&input, NULL, (PlanRequest){.block_size = 400000, .temporary = true, .masking = MASKING_LOWER}, &job);
    ck_assert_uint_eq(job.ref_count, 3);
    Store *store;
    StoredSequence stored = {0};
    ASSERT_OK(store_open(&job, &store, &error));
    for (uint32_t ref = 0; ref < job.ref_count; ref++) {
        Block block = {0};
        uint32_t order[1500];
        ck_assert(job.refs[ref].residues <= 400000 && job.refs[ref].residues >= 200000);
        ASSERT_OK(job_read_block(job.folder.text, job.refs[ref].block, &block, &error));
        ASSERT_OK(job_read_order(&job, ref, order, &error));
        for (uint32_t i = 0; i < block.set.count; i++) {
            char title[32];
            snprintf(title, sizeof title, "p%u x", order[i]);
            Sequence sequence = sequence_at(&block.set, i);
            ASSERT_OK(store_read(store, order[i], &stored, &error));
            ck_assert(!strcmp(stored.title, title) && stored.id_length == strlen(title) - 2 &&
                      stored.length == sequence.length &&
                      !memcmp(stored.residues.masked.residues, sequence.residues, stored.length) &&
                      strspn(stored.letters, "ARNDCQEGHILKMFPSTWYVUO") == stored.length &&
                      order[i] >= job.refs[ref].sequences.first && order[i] < job.refs[ref].sequences.end);
        }
        block_free(&block);
    }
    stored_sequence_free(&stored);
    store_close(store);
    job_close(&job);
}

static uint64_t true_cells(const Job *job, const JobUnit *planned) {
    Error error;
    Unit unit;
    Block query = {0}, target = {0};
    Search search;
    ASSERT_OK(job_read_unit(job->folder.text, planned->name, &unit, &error) &&
              job_read_block(job->folder.text, unit.query_block, &query, &error) &&
              job_read_block(job->folder.text, unit.target_block, &target, &error) &&
              unit_search(&unit, &query, &target, &search, &error));
    uint64_t cells = search_cells(&search, unit.queries);
    block_free(&query);
    block_free(&target);
    return cells;
}

START_TEST(units_cover_every_pair_once_within_their_size) {
    enum { LIMIT = 1500000 };
    Job job;
    Path queries = write_proteins("q.faa", 100, 100, false), targets = write_proteins("d.faa", 150, 90, false);
    plan(&queries, _i ? &targets : NULL, (PlanRequest){.block_size = 2500, .unit_cells = LIMIT, .temporary = true},
         &job);
    uint64_t pairs = 0;
    for (const JobUnit *unit = job.units; unit < job.units + job.unit_count; unit++) {
        ck_assert(unit->cells == true_cells(&job, unit) && unit->cells <= LIMIT && unit->cells > LIMIT / 4);
        ck_assert(!unit->queries.first || unit->queries.first == unit[-1].queries.end);
        for (uint32_t query = unit->queries.first; query < unit->queries.end; query++)
            pairs += range_size(job.refs[unit->target_ref].sequences) - (job_unit_is_triangle(&job, unit) ? query : 0);
    }
    ck_assert_uint_eq(pairs, _i ? 100 * 150 : 100 * 101 / 2);
    job_close(&job);
}

START_TEST(dense_hits_make_small_units) {
    enum { LIMIT = 40000 };
    Error error;
    Job job;
    RunReport run;
    Path input = write_proteins("in.faa", 150, 40, true);
    PlanReport report = plan(
        &input, NULL, (PlanRequest){.result_limit = LIMIT, .masking = MASKING_NONE, .keep_duplicates = true}, &job);
    Engine *engine;
    ASSERT_OK(engine_open(&(DeviceChoice){&cpu_backend, {.threads = 1}}, 1, (Gate){0}, &engine, &error));
    ASSERT_OK(run_job(&job, engine, (Shard){0, 1}, false, &(Observer){0}, &run, &error));
    double total = 0;
    for (size_t i = 0; i < job.unit_count; i++) {
        Path path;
        uint64_t size;
        ASSERT_OK(job_path(job.folder.text, JOB_RESULTS, job.units[i].name, &path, &error) &&
                  file_size(path.text, &size, &error));
        ck_assert_uint_lt(size, LIMIT / 3);
        total += (double)size;
    }
    ck_assert(total > LIMIT && report.result_bytes > 0.9 * total && report.result_bytes < 1.1 * total);
    engine_close(engine);
    job_close(&job);
}

typedef struct {
    atomic_bool stop;
    bool stop_at_progress;
    double saved; /* the cells that a run found done */
} Watch;

static void watch_progress(void *context, const Stage *stage) {
    Watch *watch = context;
    if (strcmp(stage->unit, "cells") != 0) return;
    watch->saved = stage->done_at_start;
    if (watch->stop_at_progress && stage->done > 0) watch->stop = true;
}

static bool watch_proceed(void *context) {
    return !((Watch *)context)->stop;
}

START_TEST(a_stopped_run_keeps_its_work) {
    Error error;
    Job job;
    RunReport run;
    Path queries = write_proteins("q.faa", 1000, 12, false), targets = write_proteins("d.faa", 30, 30, false);
    plan(&queries, &targets, (PlanRequest){.temporary = true, .masking = MASKING_NONE}, &job);
    Watch watch = {.stop_at_progress = true};
    Observer observer = {.progress = watch_progress, .context = &watch, .gate = {watch_proceed, &watch}};
    Engine *engine;
    ASSERT_OK(stand_in_engine(1, observer.gate, &engine, &error));
    stand_ins[0].batch_limit = 1;
    stand_ins[0].seconds_per_query = 0.02;
    ASSERT_FAILS(run_job(&job, engine, (Shard){0, 1}, true, &observer, &run, &error), ERROR_STOPPED, "stopped");

    watch.stop = watch.stop_at_progress = false;
    stand_ins[0].seconds_per_query = 0;
    ASSERT_OK(run_job(&job, engine, (Shard){0, 1}, true, &observer, &run, &error));
    ck_assert(watch.saved > 0 && run.cells == job_work(&job).cells - watch.saved);
    Link link;
    ASSERT_OK(chain_last_checked(&job, &job.units[0], &link, &error));
    ck_assert_int_eq(link.state, LINK_DONE);
    engine_close(engine);
    job_close(&job);
}

static bool count_visit(void *context, uint32_t number, const StoredSequence *sequence, Error *error) {
    (void)sequence;
    (void)error;
    ck_assert_uint_eq(number, (*(uint32_t *)context)++);
    return true;
}

static bool read_store(const Job *job, Error *error) {
    Store *store;
    uint32_t visits = 0;
    bool ok = store_open(job, &store, error) && store_scan(store, job->queries.sequences, count_visit, &visits, error);
    store_close(store);
    return ok;
}

START_TEST(no_damaged_byte_of_the_store_goes_unseen) {
    Error error;
    Job job;
    Path input = write_proteins("in.faa", 4, 20, false), path;
    Bytes file = {0};
    plan(&input, NULL, (PlanRequest){.temporary = true}, &job);
    ASSERT_OK(read_store(&job, &error));
    ASSERT_OK(path_format(&path, &error, "%s/%s", job.folder.text, _i ? "index" : "sequences") &&
              file_read(path.text, 1 << 20, &file, &error));
    for (size_t i = 0; i < file.size; i++) {
        file.data[i] ^= 1;
        FILE *stream = fopen(path.text, "r+b");
        ck_assert(stream && fwrite(file.data, 1, file.size, stream) == file.size && fclose(stream) == 0);
        ASSERT_FAILS(read_store(&job, &error), ERROR_DAMAGED, job.folder.text);
        file.data[i] ^= 1;
    }
    bytes_free(&file);
    job_close(&job);
}

/* With the checksum made right again, a changed manifest must be refused or be safe to index by. */
START_TEST(a_forged_manifest_stays_in_bounds) {
    Job job;
    Path queries = write_proteins("q.faa", 9, 20, false), targets = write_proteins("d.faa", 9, 30, false);
    plan(&queries, &targets, (PlanRequest){.block_size = 60, .temporary = true}, &job);
    int refused = 0;
    for (size_t i = FRAME_HEAD_SIZE; i < job.manifest.size - HASH_SIZE; i++) {
        Error error;
        Job forged = {0};
        bytes_put(&forged.manifest, job.manifest.data, job.manifest.size - HASH_SIZE);
        forged.manifest.data[i] ^= _i ? 0x80 : 1;
        frame_end(&forged.manifest);
        bool ok = manifest_parse(&forged, &error);
        refused += !ok;
        for (size_t u = 0; ok && u < forged.unit_count; u++) {
            const JobUnit *unit = &forged.units[u];
            ok = unit->query_ref < forged.ref_count && unit->target_ref < forged.ref_count &&
                 unit->queries.end <= range_size(forged.refs[unit->query_ref].sequences) &&
                 forged.refs[unit->target_ref].sequences.end <= forged.targets.sequences.end;
            if (!ok) ck_abort_msg("byte %zu", i);
        }
        job_close(&forged);
    }
    ck_assert_int_gt(refused, 50);
    job_close(&job);
}

/* It would be read as a shorter path than the manifest holds. */
START_TEST(a_path_with_a_nul_inside_is_refused) {
    Job job;
    Path input = write_proteins("p.faa", 9, 20, false);
    plan(&input, NULL, (PlanRequest){.temporary = true}, &job);
    size_t start = (size_t)((const uint8_t *)job.files[0].path - job.manifest.data);
    for (size_t i = 0; input.text[i]; i++) {
        Error error;
        Job forged = {0};
        bytes_put(&forged.manifest, job.manifest.data, job.manifest.size - HASH_SIZE);
        forged.manifest.data[start + i] = 0;
        frame_end(&forged.manifest);
        ASSERT_FAILS(manifest_parse(&forged, &error), ERROR_DAMAGED, "contradicts itself");
        job_close(&forged);
    }
    job_close(&job);
}

static int repeats_seen(IdSet *set, int count) {
    int repeats = 0;
    for (int i = 0; i < count; i++) {
        Error error;
        bool seen;
        if (!id_set_add(set, (const char *)&i, sizeof i, &seen, &error)) ck_abort_msg("%s", error.message);
        repeats += seen;
    }
    return repeats;
}

START_TEST(ids_are_exact_until_memory_is_full_and_then_a_sample) {
    IdSet set = {.most_slots = 4096};
    ck_assert_int_eq(repeats_seen(&set, 3000), 0);
    ck_assert_int_eq(repeats_seen(&set, 3000), 3000);
    id_set_free(&set);
    ck_assert_int_eq(repeats_seen(&set, 50000), 0);
    ck_assert_int_gt(repeats_seen(&set, 50000), 1000);
    ck_assert_uint_eq(set.slot_count, 4096);
    id_set_free(&set);
}

static void count_note(void *count, const char *line) {
    *(int *)count += strstr(line, "which a server does not need") != NULL;
}

static void assert_damage_is_found(const Job *job, const Path *path) {
    Error error;
    Bytes content = {0};
    ASSERT_OK(file_read(path->text, 1 << 20, &content, &error));
    for (size_t at = 0; at <= content.size; at++) {
        content.data[at] ^= 1; /* the last turn adds a byte */
        FILE *stream = fopen(path->text, "r+b");
        ck_assert(stream && fwrite(content.data, MAX(content.size, at + 1), 1, stream) == 1 && fclose(stream) == 0);
        ck_assert_msg(!job_check_files(job, 1, &(Observer){0}, &error), "%s at %zu", path->text, at);
        ck_assert_ptr_nonnull(strstr(error.message, JOB_REPAIR_HINT));
        content.data[at] ^= 1;
    }
    ASSERT_OK(folder_remove(path->text, &error));
    ASSERT_FAILS(job_check_files(job, 1, &(Observer){0}, &error), ERROR_SYSTEM, path_name(path->text));
    ASSERT_OK(file_write(path->text, content.data, content.size, &error));
    bytes_free(&content);
}

START_TEST(any_damage_to_a_planned_file_is_found) {
    Error error;
    Job job;
    Path input = write_proteins("in.faa", 3, 20, true), block, unit;
    plan(&input, NULL, (PlanRequest){.temporary = true}, &job);
    Path store[] = {test_path("job/" STORE_RECORDS_NAME), test_path("job/" STORE_INDEX_NAME),
                    test_path("job/" STORE_COPIES_NAME)};
    for (size_t i = 0; i < COUNT_OF(store); i++) assert_damage_is_found(&job, &store[i]);
    ASSERT_OK(job_path(job.folder.text, JOB_BLOCKS, job.refs[0].block, &block, &error));
    assert_damage_is_found(&job, &block);

    int notes = 0;
    Observer observer = {.note = count_note, .context = &notes};
    ASSERT_OK(job_check_files(&job, 1, &observer, &error));
    ck_assert_int_eq(notes, 0);
    ASSERT_OK(folder_remove(store[0].text, &error) && folder_remove(store[1].text, &error));
    ASSERT_OK(job_check_files(&job, 1, &observer, &error));
    ck_assert_int_eq(notes, 1);
    ASSERT_OK(job_path(job.folder.text, JOB_UNITS, job.units[0].name, &unit, &error) &&
              file_write(unit.text, "", 0, &error));
    ASSERT_FAILS(job_check_files(&job, 1, &observer, &error), ERROR_DAMAGED, path_name(unit.text));
    job_close(&job);
}

START_TEST(a_database_of_a_later_version_is_refused_as_that) {
    Error error;
    Database database;
    ASSERT_OK(database_open(&database, "tests/data/database-v1.kindred", &error));
    Bytes *file = &database.content.manifest;
    file->data[FRAME_MAGIC_SIZE]++;
    file->size -= HASH_SIZE;
    frame_end(file);
    ASSERT_FAILS(database_parse_manifest(&database, &error), ERROR_DAMAGED, "version 2");
    database_close(&database);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_database_of_a_later_version_is_refused_as_that);
    tcase_add_test(tests, any_damage_to_a_planned_file_is_found);
    tcase_add_test(tests, blocks_hold_what_the_store_and_the_order_say);
    tcase_add_loop_test(tests, units_cover_every_pair_once_within_their_size, 0, 2);
    tcase_add_test(tests, dense_hits_make_small_units);
    tcase_add_test(tests, a_stopped_run_keeps_its_work);
    tcase_add_loop_test(tests, no_damaged_byte_of_the_store_goes_unseen, 0, 2);
    tcase_add_loop_test(tests, a_forged_manifest_stays_in_bounds, 0, 2);
    tcase_add_test(tests, a_path_with_a_nul_inside_is_refused);
    tcase_add_test(tests, ids_are_exact_until_memory_is_full_and_then_a_sample);
}
