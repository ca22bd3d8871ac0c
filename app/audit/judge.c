#include "app/audit/judge.h"

#include "app/audit/draws.h"
#include "app/job/job.h"
#include "app/unit/result.h"
#include "cpu_fallback/cpu.h"
#include "kernels/base/array.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* One result before the judge. Each step returns false to end the trial: on trouble, or with an invalid verdict. */
typedef struct {
    Judge *judge;
    Unit unit;
    Search search;
    Result result;
    uint32_t *drawn, drawn_count;
    Cursor *claimed; /* the record of each drawn query */
    HitList hits;
    Bytes record;
    Verdict *verdict;
} Trial;

static PRINTF_LIKE(2) bool reject(Verdict *verdict, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->reason, sizeof verdict->reason, format, arguments);
    va_end(arguments);
    verdict->valid = false;
    return false;
}

/* For a reader of the result's bytes that failed: that is the result's fault, unless it was this machine's. */
static bool reject_unreadable(Verdict *verdict, const Error *error) {
    return error->kind != ERROR_MEMORY && error->kind != ERROR_SYSTEM && reject(verdict, "%.200s", error->message);
}

static bool hold_block(const Judge *judge, Block *block, Hash name, Error *error) {
    if (block->set.count && hash_equal(block->name, name)) return true;
    block_free(block);
    return job_read_block(judge->job_folder, name, block, error);
}

static bool read_question(Trial *trial, Error *error) {
    Judge *judge = trial->judge;
    const Unit *unit = &trial->unit;
    bool one_block = hash_equal(unit->query_block, unit->target_block);
    return hold_block(judge, &judge->target, unit->target_block, error) &&
           (one_block || hold_block(judge, &judge->query, unit->query_block, error)) &&
           unit_search(unit, one_block ? &judge->target : &judge->query, &judge->target, &trial->search, error);
}

static bool check_extent(Trial *trial) {
    const ResultInfo *info = &trial->result.info;
    Range asked = trial->unit.queries, answered = info->answered;
    if (!hash_equal(info->unit, trial->unit.name))
        return reject(trial->verdict, "it answers another unit, %s", hash_name(info->unit).text);
    if (answered.first != asked.first || answered.end <= asked.first || answered.end > asked.end ||
        info->cut != (answered.end < asked.end))
        return reject(trial->verdict, "it %s queries %u to %u, and the unit asks for %u to %u",
                      info->cut ? "claims to be cut after" : "answers", answered.first, answered.end - 1, asked.first,
                      asked.end - 1);
    return true;
}

static bool draw_queries(Trial *trial, Error *error) {
    Range answered = trial->result.info.answered;
    uint32_t count = trial->judge->draws;
    Random random;
    if (count == JUDGE_BY_BUDGET) count = draws_count(&trial->search, answered);
    count = MIN(count, answered.end - answered.first);
    trial->drawn = calloc(count + 1, sizeof *trial->drawn);
    trial->claimed = calloc(count + 1, sizeof *trial->claimed);
    if (!trial->drawn || !trial->claimed) return FAIL_MEMORY(error);
    if (!draws_seed(&random, error)) return false;
    trial->drawn_count = draws_pick(&trial->search, answered, count, &random, trial->drawn);
    return true;
}

static bool prove_hits(Trial *trial, uint32_t query) {
    const Search *search = &trial->search;
    for (size_t i = 0; i < trial->hits.count; i++) {
        const Hit *hit = &trial->hits.hits[i];
        if (hit->target < search_first_target(search, query) || hit->target >= search->targets.count)
            return reject(trial->verdict, "query %u has a hit on %u, which is not one of its targets", query,
                          hit->target);
        if (hit->score < search_floor(search, query, hit->target))
            return reject(trial->verdict, "the score of query %u and target %u is too low for a hit", query,
                          hit->target);
        if (!hit_path_is_sound(&search->scoring, sequence_at(&search->queries, query),
                               sequence_at(&search->targets, hit->target), hit, hit_path(&trial->hits, hit)))
            return reject(trial->verdict, "the path of query %u and target %u does not give its score", query,
                          hit->target);
    }
    trial->verdict->hits_proved += trial->hits.count;
    return true;
}

static bool prove_records(Trial *trial, Error *error) {
    const ResultInfo *info = &trial->result.info;
    Cursor rest = trial->result.records;
    uint32_t next_drawn = 0;
    for (uint32_t query = info->answered.first; query < info->answered.end; query++) {
        Cursor record = rest;
        uint64_t digest, used = trial->result.records.left - rest.left;
        hit_list_clear(&trial->hits);
        if (!record_take(&rest, query, &digest, &trial->hits, error)) return reject_unreadable(trial->verdict, error);
        record.left -= rest.left;
        if (!result_has_room(trial->unit.result_limit, used, record.left))
            return reject(trial->verdict, "it goes on past its unit's size limit");
        if (!prove_hits(trial, query)) return false;
        if (next_drawn < trial->drawn_count && trial->drawn[next_drawn] == query) trial->claimed[next_drawn++] = record;
    }
    if (rest.left) return reject(trial->verdict, "bytes follow its last record");
    return trial->verdict->hits_proved == info->hit_count || reject(trial->verdict, "its count of hits is wrong");
}

static bool load_device(Trial *trial, Error *error) {
    Judge *judge = trial->judge;
    return (judge->device || cpu_backend.open(&(DeviceOptions){.gate = judge->gate}, &judge->device, error)) &&
           cpu_backend.load(judge->device, &trial->search, error);
}

/* Leaves the query's true record in trial->record. */
static bool recompute(Trial *trial, uint32_t query, Error *error) {
    Range one = {query, query + 1};
    Summary summary;
    if (!trial->verdict->queries_recomputed++ && !load_device(trial, error)) return false;
    Device *device = trial->judge->device;
    hit_list_clear(&trial->hits);
    if (!cpu_backend.score(device, one, &summary, error) || !cpu_backend.list_hits(device, one, &trial->hits, error) ||
        !cpu_backend.align(device, &trial->hits, error))
        return false;
    trial->record.size = 0;
    record_put(&trial->record, summary.digest, &trial->hits, 0, trial->hits.count);
    return !trial->record.failed || FAIL_MEMORY(error);
}

static bool check_drawn(Trial *trial, Error *error) {
    /* The shortest first, as one mismatch is enough. */
    for (uint32_t i = trial->drawn_count; i--;) {
        const Cursor *claimed = &trial->claimed[i];
        if (!recompute(trial, trial->drawn[i], error)) return false;
        if (claimed->left != trial->record.size || memcmp(claimed->at, trial->record.data, claimed->left) != 0)
            return reject(trial->verdict, "query %u was recomputed, and its scores or hits differ", trial->drawn[i]);
    }
    return true;
}

static bool check_cut(Trial *trial, Error *error) {
    const Result *result = &trial->result;
    if (!result->info.cut) return true;
    if (!recompute(trial, result->info.answered.end, error)) return false;
    return !result_has_room(trial->unit.result_limit, result->records.left, trial->record.size) ||
           reject(trial->verdict, "it ends early: query %u would have fitted", result->info.answered.end);
}

bool judge_result(Judge *judge, Hash unit, Bytes *file, Verdict *verdict, Error *error) {
    *verdict = (Verdict){.valid = true};
    Trial trial = {.judge = judge, .verdict = verdict};
    bool passed = job_read_unit(judge->job_folder, unit, &trial.unit, error) &&
                  (result_parse(&trial.result, file, error) || reject_unreadable(verdict, error)) &&
                  check_extent(&trial) && read_question(&trial, error) && draw_queries(&trial, error) &&
                  prove_records(&trial, error) && check_drawn(&trial, error) && check_cut(&trial, error);
    bytes_free(file);
    result_free(&trial.result);
    free(trial.drawn);
    free(trial.claimed);
    hit_list_free(&trial.hits);
    bytes_free(&trial.record);
    return passed || !verdict->valid;
}

bool judge_read(const char *path, Bytes *file, Verdict *verdict, Error *error) {
    *verdict = (Verdict){.valid = true};
    if (file_read(path, UNIT_RESULT_LIMIT, file, error)) return true;
    if (error->kind == ERROR_DAMAGED) reject(verdict, "it is larger than any result");
    return !verdict->valid;
}

void judge_free(Judge *judge) {
    cpu_backend.close(judge->device);
    block_free(&judge->query);
    block_free(&judge->target);
}
