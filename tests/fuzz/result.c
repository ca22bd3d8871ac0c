/* A result is a stranger's file. Its records are read in memory proportional to it, have one spelling, and any path in
 * them can be walked. */
#include "app/unit/result.h"
#include "tests/fuzz/fuzz.h"

static void walk_paths(const HitList *list) {
    static const uint8_t residues[200] = {1, 2, 3};
    static const Scoring scoring = {{{4}, {0, 5}}, 11, 1};
    for (size_t i = 0; i < list->count; i++) {
        const Hit *hit = &list->hits[i];
        REQUIRE(hit->target < MAX_SET_SEQUENCES && (!i || hit->target > hit[-1].target) && hit->score > 0);
        hit_path_is_sound(&scoring, (Sequence){residues, 200}, (Sequence){residues + 50, 150}, hit,
                          hit_path(list, hit));
    }
}

static void read_records(Cursor records, Range queries) {
    HitList list = {0};
    Bytes again = {0};
    Error error;
    for (uint32_t query = queries.first; query < queries.end; query++) {
        const uint8_t *start = records.at;
        uint64_t digest;
        hit_list_clear(&list);
        if (!record_take(&records, query, &digest, &list, &error)) {
            REQUIRE(error.kind == ERROR_DAMAGED && !list.count);
            break;
        }
        again.size = 0;
        record_put(&again, digest, &list, 0, list.count);
        REQUIRE(same_bytes(&again, start, records.at - start));
        REQUIRE(record_hit_count(again.data, again.size) == list.count);
        walk_paths(&list);
    }
    bytes_free(&again);
    hit_list_free(&list);
}

/* Where the whole file is sound, its ends say the same. */
static void read_result(Bytes file, const char *path) {
    Result result = {0};
    ResultInfo peeked;
    Error error;
    bool could_peek = path && result_peek(path, &peeked, &error);
    if (!result_parse(&result, &file, &error)) {
        REQUIRE(error.kind == ERROR_DAMAGED);
        return;
    }
    REQUIRE(!path || (could_peek && hash_equal(peeked.unit, result.info.unit) && peeked.cut == result.info.cut &&
                      peeked.answered.end == result.info.answered.end && peeked.hit_count == result.info.hit_count));
    read_records(result.records, result.info.answered);
    result_free(&result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_result(fuzz_copy(data, size), NULL);
    read_result(fuzz_sealed(data, size), fuzz_file(data, size).text);
    return 0;
}
