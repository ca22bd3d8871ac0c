/* Hashes, blocks, units, records and results. */
#include "app/unit/frame.h"
#include "app/unit/result.h"
#include "app/unit/unit.h"
#include "kernels/base/array.h"
#include "tests/support/suite.h"

#include <stdlib.h>

#define GOLDEN "tests/data/formats/1/"
#define GOLDEN_2 "tests/data/formats/2/"

static Error error;

static Bytes read_file(const char *path) {
    Bytes file = {0};
    ASSERT_OK(file_read(path, UINT32_MAX, &file, &error));
    return file;
}

static Bytes copy_of(const uint8_t *data, size_t size) {
    Bytes copy = {0};
    bytes_put(&copy, data, size);
    return copy;
}

static bool opens_as_block(const uint8_t *data, size_t size) {
    Block block = {0};
    Bytes file = copy_of(data, size);
    bool ok = block_parse(&block, &file, &error);
    block_free(&block);
    return ok;
}

static bool opens_as_unit(const uint8_t *data, size_t size) {
    Unit unit;
    return unit_parse(&unit, data, size, &error);
}

static bool opens_as_result(const uint8_t *data, size_t size) {
    Result result = {0};
    Bytes file = copy_of(data, size);
    bool ok = result_parse(&result, &file, &error);
    result_free(&result);
    return ok;
}

static const struct {
    const char *path;
    bool (*opens)(const uint8_t *data, size_t size);
} FILES[] = {{GOLDEN "query", opens_as_block},     {GOLDEN "result", opens_as_result},
             {GOLDEN "unit", opens_as_unit},       {GOLDEN_2 "query", opens_as_block},
             {GOLDEN_2 "result", opens_as_result}, {GOLDEN_2 "unit", opens_as_unit}};

START_TEST(hashes_are_those_of_xxhsum) {
    ck_assert_str_eq(hash_name(hash_of("", 0)).text, "99aa06d3014798d86001c324468d497f");
    Hash parsed;
    ck_assert(hash_parse("99aa06d3014798d86001c324468d497f and more", &parsed) && hash_equal(parsed, hash_of("", 0)));
    ck_assert(!hash_parse("99AA06D3014798D86001C324468D497F", &parsed));
    ck_assert(!hash_parse("99aa", &parsed));
}

START_TEST(hashing_in_parts_gives_the_hash_of_the_whole) {
    Random random = test_random();
    uint8_t data[5000];
    for (size_t i = 0; i < sizeof data; i++) data[i] = random_next(&random);
    Hasher *hasher = hasher_create();
    for (size_t size = 0; size <= sizeof data; size += 1 + size / 8) {
        for (size_t at = 0, part; at < size; at += part) {
            part = 1 + random_below(&random, size - at);
            hasher_add(hasher, data + at, part);
        }
        ck_assert(hash_equal(hasher_finish(hasher), hash_of(data, size)));
        Hash of_prefix;
        size_t prefix = random_below(&random, size + 1);
        ck_assert(hash_equal(hash_with_prefix(data, size, prefix, &of_prefix), hash_of(data, size)));
        ck_assert(hash_equal(of_prefix, hash_of(data, prefix)));
    }
    hasher_free(hasher);
}

START_TEST(every_truncation_bit_flip_and_added_byte_is_refused) {
    Bytes file = read_file(FILES[_i].path);
    ASSERT_OK(FILES[_i].opens(file.data, file.size));
    size_t missed = 0;
    for (size_t size = 0; size <= file.size + 1; size++)
        missed += size != file.size && (FILES[_i].opens(file.data, size) || error.kind != ERROR_DAMAGED);
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.data[bit / 8] ^= 1 << bit % 8;
        missed += FILES[_i].opens(file.data, file.size) || !strstr(error.message, "damaged");
        file.data[bit / 8] ^= 1 << bit % 8;
    }
    ck_assert_uint_eq(missed, 0);
    bytes_free(&file);
}

static void seal_again(Bytes *file) {
    file->size -= HASH_SIZE;
    frame_end(file);
}

START_TEST(a_newer_version_says_so) {
    Bytes file = read_file(FILES[_i].path);
    file.data[FRAME_MAGIC_SIZE] = 3;
    seal_again(&file);
    ASSERT_FAILS(FILES[_i].opens(file.data, file.size), ERROR_DAMAGED, "version 3");
    ck_assert(strstr(error.message, "newer Kindred"));
    bytes_free(&file);
}

START_TEST(a_block_keeps_its_sequences) {
    uint8_t *residues = malloc(MAX_SEQUENCE_LENGTH + 5);
    for (size_t i = 0; i < MAX_SEQUENCE_LENGTH + 5; i++) residues[i] = i % ALPHABET_SIZE;
    Sequence sequences[] = {{residues, MAX_SEQUENCE_LENGTH}, {residues + 1, 128}, {residues + 2, 128}, {residues, 1}};
    Block made = {0}, read = {0};
    Path path = test_path("block");
    MaskedSequence both[COUNT_OF(sequences)];
    for (size_t i = 0; i < COUNT_OF(both); i++) both[i] = (MaskedSequence){sequences[i], sequences[i]};
    ASSERT_OK(block_create(&made, both, 4, &error));
    ASSERT_OK(file_write(path.text, made.file.data, made.file.size, &error));
    ASSERT_OK(block_read(&read, path.text, hash_of(made.file.data, made.file.size), &error));
    ck_assert_uint_eq(read.set.count, 4);
    for (uint32_t i = 0; i < 4; i++) {
        ck_assert_uint_eq(sequence_at(&read.set, i).length, sequences[i].length);
        ck_assert_mem_eq(sequence_at(&read.set, i).residues, sequences[i].residues, sequences[i].length);
    }
    block_free(&read);
    ASSERT_FAILS(block_read(&read, path.text, hash_of("", 0), &error), ERROR_DAMAGED, path.text);
    ASSERT_FAILS(block_read(&read, GOLDEN "result", made.name, &error), ERROR_DAMAGED, "not a block");
    ASSERT_FAILS(block_read(&read, GOLDEN "none", made.name, &error), ERROR_SYSTEM, GOLDEN "none");
    block_free(&made);
    free(residues);
}

START_TEST(a_block_that_is_read_over_another_keeps_nothing_of_it) {
    static uint8_t real[MAX_SEQUENCE_LENGTH], masked[MAX_SEQUENCE_LENGTH];
    static const Range MASKS[] = {{10, 20}, {0, 0}, {5, MAX_SEQUENCE_LENGTH - 9}, {90000, 90001}};
    Random random = test_random();
    Path path = test_path("block");
    Block read = {0};
    for (const Range *mask = MASKS; mask < MASKS + COUNT_OF(MASKS); mask++) {
        for (size_t i = 0; i < sizeof real; i++) masked[i] = real[i] = random_below(&random, RESIDUE_X);
        memset(masked + mask->first, RESIDUE_X, range_size(*mask));
        Block made = {0};
        ASSERT_OK(block_create(&made, &(MaskedSequence){{masked, sizeof real}, {real, sizeof real}}, 1, &error));
        ASSERT_OK(file_write(path.text, made.file.data, made.file.size, &error));
        ASSERT_OK(block_read(&read, path.text, made.name, &error));
        ck_assert(!memcmp(read.set.residues, masked, sizeof real) && !read.set.has_mask == !mask->end);
        ck_assert(!memcmp(unmasked_at(&read.set, 0).residues, real, sizeof real));
        block_free(&made);
    }
    ASSERT_FAILS(block_read(&read, GOLDEN "none", read.name, &error), ERROR_SYSTEM, GOLDEN "none");
    ck_assert(!read.file.data && !read.set.count);
}

START_TEST(no_block_is_made_beyond_the_limits) {
    static const uint8_t residues[MAX_SEQUENCE_LENGTH + 1];
    Block block = {0};
    ASSERT_FAILS(block_create(&block, NULL, 0, &error), ERROR_INPUT, "sequences");
    ASSERT_FAILS(block_create(&block, &(MaskedSequence){{residues, 0}, {residues, 0}}, 1, &error), ERROR_INPUT,
                 "not 0");
    ASSERT_FAILS(
        block_create(&block, &(MaskedSequence){{residues, sizeof residues}, {residues, sizeof residues}}, 1, &error),
        ERROR_INPUT, "not 100001");
    MaskedSequence sequences[672] = {{{residues, 1}, {residues, 1}}, {{residues, 2}, {residues, 2}}};
    ASSERT_FAILS(block_create(&block, sequences, 2, &error), ERROR_INPUT, "longest first");
    for (size_t i = 0; i < COUNT_OF(sequences); i++)
        sequences[i].masked = sequences[i].unmasked = (Sequence){residues, MAX_SEQUENCE_LENGTH};
    ASSERT_FAILS(block_create(&block, sequences, COUNT_OF(sequences), &error), ERROR_INPUT, "not 67200000");
}

static const struct {
    uint32_t count, first_length, drop, residues;
    uint8_t code;
    const char *cause;
} BAD_BLOCKS[] = {
    {0, 1, 0, 1, 0, "count"},
    {MAX_SET_SEQUENCES + 1, 1, 0, MAX_SET_SEQUENCES + 1, 0, "count"},
    {1, 0, 0, 0, 0, "length is out of range"},
    {1, MAX_SEQUENCE_LENGTH + 1, 0, MAX_SEQUENCE_LENGTH + 1, 0, "length is out of range"},
    {2, 5, 5, 5, 0, "length is out of range"},
    {672, MAX_SEQUENCE_LENGTH, 0, 0, 0, "too many residues"},
    {2, 5, 1, 10, 0, "do not add up"},
    {2, 5, 1, 9, ALPHABET_SIZE, "no residue"},
    {1, 128, 0, 128, ALPHABET_SIZE, "no residue"},
};

START_TEST(no_block_is_read_beyond_the_limits) {
    Bytes file = {0};
    frame_begin(&file, &(Format){"block", "KINDREDB", 1}, 1);
    bytes_put_u32(&file, BAD_BLOCKS[_i].count);
    bytes_put_varint(&file, BAD_BLOCKS[_i].first_length);
    for (uint32_t i = 1; i < BAD_BLOCKS[_i].count; i++) bytes_put_varint(&file, BAD_BLOCKS[_i].drop);
    for (uint32_t i = 0; i < BAD_BLOCKS[_i].residues; i++) bytes_put_u8(&file, i == 3 ? BAD_BLOCKS[_i].code : 0);
    frame_end(&file);
    ASSERT_FAILS(opens_as_block(file.data, file.size), ERROR_DAMAGED, BAD_BLOCKS[_i].cause);
    bytes_free(&file);
}

START_TEST(a_block_keeps_masks_that_cross_from_one_sequence_to_the_next) {
    const uint8_t X = RESIDUE_X, real[] = {1, 2, X, 4, 5, 6, 7, 8, 9, 10}, masked[] = {X, 2, X, X, X, 6, 7, 8, 9, X};
    const uint32_t starts[] = {0, 4, 7, 9, 10};
    MaskedSequence sequences[4];
    for (uint32_t i = 0; i < 4; i++)
        sequences[i] = (MaskedSequence){{masked + starts[i], starts[i + 1] - starts[i]},
                                        {real + starts[i], starts[i + 1] - starts[i]}};
    Block block = {0};
    ASSERT_OK(block_create(&block, sequences, 4, &error));
    ck_assert_mem_eq(block.set.residues, masked, sizeof masked);
    ck_assert_mem_eq(block.set.unmasked, real, sizeof real);
    ck_assert_mem_eq(block.set.has_mask, ((bool[]){true, true, false, true}), 4);
    block_free(&block);
}

/* For one sequence of six residues, whose last is X. */
static const struct {
    uint32_t ranges, size;
    uint8_t numbers[4];
} BAD_MASKS[] = {{0, 0, {0}},    {1, 2, {1, 0}},       {1, 2, {7, 1}}, {1, 2, {0, 7}},
                 {1, 2, {4, 2}}, {2, 4, {0, 1, 0, 1}}, {2, 2, {0, 1}}, {1, 4, {0, 1, 1, 1}}};

START_TEST(masks_have_one_spelling_and_stay_in_the_block) {
    Bytes file = {0};
    frame_begin(&file, &(Format){"block", "KINDREDB", 2}, 2);
    bytes_put_u32(&file, 1);
    bytes_put_varint(&file, 6);
    bytes_put_u32(&file, BAD_MASKS[_i].ranges);
    bytes_put(&file, BAD_MASKS[_i].numbers, BAD_MASKS[_i].size);
    bytes_put(&file, (uint8_t[]){0, 1, 2, 3, 4, RESIDUE_X}, 6);
    frame_end(&file);
    ASSERT_FAILS(opens_as_block(file.data, file.size), ERROR_DAMAGED, "masked range");
    bytes_free(&file);
}

START_TEST(a_unit_keeps_its_values) {
    Random random = test_random();
    Unit unit = {.version = 1,
                 .query_block = hash_of("q", 1),
                 .target_block = hash_of("t", 1),
                 .queries = {7, MAX_SET_SEQUENCES}};
    unit.result_limit = UNIT_RESULT_LIMIT;
    unit.scoring = (Scoring){.gap_open = MAX_GAP_OPEN, .gap_extend = MAX_GAP_EXTEND};
    for (int a = 0; a < ALPHABET_SIZE; a++)
        for (int b = 0; b <= a; b++)
            unit.scoring.matrix[a][b] = unit.scoring.matrix[b][a] = (int8_t)(31 * ((int)random_below(&random, 3) - 1));
    for (int q = 0; q < LENGTH_CLASSES; q++)
        for (int t = 0; t < LENGTH_CLASSES; t++)
            unit.thresholds.at[q][t] = random_below(&random, 2) ? 1 + q : INT32_MAX;
    Bytes text = {0};
    Unit read;
    ASSERT_OK(unit_format(&unit, &text, &error));
    ASSERT_OK(unit_parse(&read, text.data, text.size, &error));
    ck_assert(hash_equal(read.name, hash_of(text.data, text.size)) && hash_equal(read.name, unit.name));
    ck_assert(hash_equal(read.query_block, unit.query_block) && hash_equal(read.target_block, unit.target_block));
    ck_assert(read.queries.first == 7 && read.queries.end == MAX_SET_SEQUENCES && !read.triangle);
    ck_assert(read.scoring.gap_open == MAX_GAP_OPEN && read.scoring.gap_extend == MAX_GAP_EXTEND);
    ck_assert_mem_eq(read.scoring.matrix, unit.scoring.matrix, sizeof unit.scoring.matrix);
    ck_assert_mem_eq(&read.thresholds, &unit.thresholds, sizeof unit.thresholds);

    unit.scoring.matrix[3][4] = 1;
    ASSERT_FAILS(unit_format(&unit, &text, &error), ERROR_INPUT, "not symmetric");
    bytes_free(&text);
}

static const struct {
    const char *from, *to, *cause;
} BAD_UNITS[] = {
    {"kindred-unit 1", "kindred-unit 3", "newer Kindred"},
    {"kindred-unit 1\n", "kindred-unit 1\r\n", "CRLF"},
    {"first-query 1", "first-query 5", "range of queries"},
    {"end-query 5", "end-query 1048577", "range of queries"},
    {"first-query 1", "first-query 01", "canonical"},
    {"first-query 1", "first-query 4294967297", "malformed"},
    {"triangle 0", "triangle 1", "two blocks"},
    {"triangle 0\n", "", "missing"},
    {"result-limit 256000000", "result-limit 256000001", "result limit"},
    {"gap-open 11", "gap-open 49", "gap costs"},
    {"gap-open 11", "gap-open 0", "gap costs"},
    {"gap-extend 1", "gap-extend 16", "gap costs"},
    {"gap-extend 1", "gap-extend -1", "gap costs"},
    {"matrix 4", "matrix 32", "out of range"},
    {"matrix 4", "matrix -32", "out of range"},
    {"matrix 4", "matrix 260", "canonical"},
    {"matrix 4", "matrix 4*1", "canonical"},
    {"floors ", "floors 0 ", "threshold under 1"},
    {"\nchecksum ", "\ncomment x\nchecksum ", "canonical"},
};

START_TEST(no_unit_is_read_beyond_the_limits_or_in_another_spelling) {
    Bytes good = read_file(GOLDEN "unit"), text = {0};
    const char *start = (const char *)good.data, *at = strstr(start, BAD_UNITS[_i].from);
    ck_assert_ptr_nonnull(at);
    bytes_printf(&text, "%.*s%s%s", (int)(at - start), start, BAD_UNITS[_i].to, at + strlen(BAD_UNITS[_i].from));
    text.size -= strlen("checksum \n") + HASH_DIGITS;
    bytes_printf(&text, "checksum %s\n", hash_name(hash_of(text.data, text.size)).text);
    ASSERT_FAILS(opens_as_unit(text.data, text.size), ERROR_DAMAGED, BAD_UNITS[_i].cause);
    bytes_free(&good);
    bytes_free(&text);
}

START_TEST(a_unit_takes_only_its_own_blocks_and_a_true_remainder) {
    Unit unit, rest;
    Block query = {0}, target = {0};
    Search search;
    ASSERT_OK(unit_read(&unit, GOLDEN "unit", &error));
    ASSERT_OK(block_read(&query, GOLDEN "query", unit.query_block, &error));
    ASSERT_OK(block_read(&target, GOLDEN "target", unit.target_block, &error));
    ASSERT_OK(unit_search(&unit, &query, &target, &search, &error));
    ASSERT_FAILS(unit_search(&unit, &target, &query, &search, &error), ERROR_DAMAGED, "not its own");

    ASSERT_OK(unit_remainder(&unit, 3, &rest, &error));
    ck_assert(rest.queries.first == 4 && rest.queries.end == 5 && !hash_equal(rest.name, unit.name));
    ASSERT_FAILS(unit_remainder(&unit, 0, &rest, &error), ERROR_DAMAGED, "cannot be cut");
    ASSERT_FAILS(unit_remainder(&unit, 4, &rest, &error), ERROR_DAMAGED, "cannot be cut");
    unit.queries.end++;
    ASSERT_FAILS(unit_search(&unit, &query, &target, &search, &error), ERROR_DAMAGED, "a block of 5");
    block_free(&query);
    block_free(&target);
}

START_TEST(a_record_keeps_the_largest_numbers) {
    CigarOp ops[] = {cigar_op(CIGAR_M, MAX_SEQUENCE_LENGTH), cigar_op(CIGAR_M, 31), cigar_op(CIGAR_I, 32),
                     cigar_op(CIGAR_D, MAX_SEQUENCE_LENGTH), cigar_op(CIGAR_M, 1)};
    Hit hits[] = {{9, 0, 3100000, 0, 0, 0, 1, .unmasked = true},
                  {9, MAX_SET_SEQUENCES - 1, 1, 99999, 99998, 1, 4, .unmasked = true}};
    Bytes record = {0};
    record_put(&record, UINT64_MAX - 1, &(HitList){.hits = hits, .ops = ops}, 0, 2);
    ck_assert_uint_eq(record_hit_count(record.data, record.size), 2);

    HitList list = {0};
    uint64_t digest;
    for (size_t size = 0; size < record.size; size++) {
        ASSERT_FAILS(record_take(&(Cursor){record.data, size, false}, 9, &digest, &list, &error), ERROR_DAMAGED, "9");
        ck_assert(!list.count && !list.op_count);
    }
    Cursor cursor = {.at = record.data, .left = record.size};
    ASSERT_OK(record_take(&cursor, 9, &digest, &list, &error));
    ck_assert(!cursor.left && digest == UINT64_MAX - 1 && list.count == 2 && list.op_count == 5);
    ck_assert_mem_eq(list.hits, hits, sizeof hits);
    ck_assert_mem_eq(list.ops, ops, sizeof ops);
    hit_list_free(&list);
    bytes_free(&record);
}

/* The writer takes operations two at a time, and numbers of one, two and more bytes each in a way of their own. */
START_TEST(a_record_spells_each_number_as_a_plain_varint) {
    static const uint32_t edges[] = {4, 127, 128, 129, 255, 256, 16383, 16384, 16385, 399998, 1 << 21};
    enum { EDGES = COUNT_OF(edges), MOST_OPS = 4 };
    Bytes record = {0}, expected = {0};
    for (uint32_t count = 1, lists = EDGES; count <= MOST_OPS; count++, lists *= EDGES) {
        for (uint32_t list = 0; list < lists; list++) {
            CigarOp ops[MOST_OPS];
            for (uint32_t i = 0, rest = list; i < count; i++, rest /= EDGES) ops[i] = edges[rest % EDGES];
            Hit hit = {0, ops[0], (int32_t)ops[0], ops[0], ops[0], 0, count, .unmasked = true};
            record.size = expected.size = 0;
            record_put(&record, 7, &(HitList){&hit, 1, .ops = ops}, 0, 1);

            const uint32_t head[] = {1, ops[0], ops[0], ops[0], ops[0], count};
            bytes_put_u64(&expected, 7);
            for (size_t i = 0; i < COUNT_OF(head); i++) bytes_put_varint(&expected, head[i]);
            for (uint32_t i = 0; i < count; i++) bytes_put_varint(&expected, ops[i]);
            ck_assert(record.size == expected.size && !memcmp(record.data, expected.data, record.size));
        }
    }
    bytes_free(&record);
    bytes_free(&expected);
}

/* The count of hits, and then each hit: targets skipped, score, two starts, the count of runs, and the runs. */
static const uint64_t BAD_RECORDS[][13] = {
    {1, MAX_SET_SEQUENCES, 5, 0, 0, 1, 4},
    {2, MAX_SET_SEQUENCES - 1, 5, 0, 0, 1, 4, 0, 5, 0, 0, 1, 4},
    {2, 0, 5, 0, 0, 1, 4, UINT32_MAX, 5, 0, 0, 1, 4},
    {1, 0, 0, 0, 0, 1, 4},
    {1, 0, 3100001, 0, 0, 1, 4},
    {1, 0, 5, MAX_SEQUENCE_LENGTH, 0, 1, 4},
    {1, 0, 5, 0, MAX_SEQUENCE_LENGTH, 1, 4},
    {1, 0, 5, 0, 0, 0},
    {1, 0, 5, 0, 0, 1, 0},
    {1, 0, 5, 0, 0, 1, ((uint64_t)1 << 32) + 4},
    {1, 0, 5, 0, 0, 100000, 4},
    {MAX_SET_SEQUENCES},
};

START_TEST(a_forged_record_is_refused_in_little_memory) {
    Bytes record = {0};
    bytes_put_u64(&record, 0);
    for (size_t i = 0; i < COUNT_OF(BAD_RECORDS[0]); i++) bytes_put_varint(&record, BAD_RECORDS[_i][i]);
    HitList list = {0};
    uint64_t digest;
    Cursor cursor = {.at = record.data, .left = record.size};
    ASSERT_FAILS(record_take(&cursor, 0, &digest, &list, &error), ERROR_DAMAGED, "record");
    ck_assert(list.capacity < 100 && list.op_capacity < 100);
    hit_list_free(&list);
    bytes_free(&record);
}

START_TEST(a_result_appears_whole_or_not_at_all) {
    Path path = test_path("result"), part = test_path("result.part");
    Bytes record = {0};
    record_put(&record, 42, &(HitList){.hits = &(Hit){.score = 4, .op_count = 1}, .ops = &(CigarOp){4}}, 0, 1);
    ResultWriter writer;
    for (int commit = 0; commit < 2; commit++) {
        ASSERT_OK(result_writer_open(&writer, path.text,
                                     &(Unit){.version = 1, .name = hash_of("u", 1), .queries.first = 10}, &error));
        for (int i = 0; i < 3; i++) ASSERT_OK(result_writer_add(&writer, record.data, record.size, &error));
        ck_assert(!file_exists(path.text));
        if (commit) ASSERT_OK(result_writer_commit(&writer, true, &error));
        result_writer_close(&writer);
        ck_assert(file_exists(path.text) == commit && !file_exists(part.text));
    }

    Result result = {0};
    ResultInfo infos[2];
    ASSERT_OK(result_read(&result, path.text, &error) && result_peek(path.text, &infos[0], &error));
    infos[1] = result.info;
    for (ResultInfo *info = infos; info < infos + 2; info++)
        ck_assert(hash_equal(info->unit, hash_of("u", 1)) && info->answered.first == 10 && info->answered.end == 13 &&
                  info->cut && info->hit_count == 3);
    ck_assert_uint_eq(result.records.left, 3 * record.size);
    ck_assert_uint_eq(result.file.size, RESULT_OVERHEAD + 3 * record.size);
    ASSERT_FAILS(result_peek(GOLDEN "query", infos, &error), ERROR_DAMAGED, "not a result");
    result_free(&result);
    bytes_free(&record);
}

/* Places before the checksum, and what to put there: the highest byte of the hits, the cut, the end of the queries. */
static const int BAD_TAILS[][2] = {{1, 1}, {9, 2}, {13, 1}, {12, 1}};

START_TEST(a_result_with_impossible_counts_is_refused) {
    Bytes file = read_file(GOLDEN "result");
    file.data[file.size - HASH_SIZE - BAD_TAILS[_i][0]] = BAD_TAILS[_i][1];
    seal_again(&file);
    ASSERT_FAILS(opens_as_result(file.data, file.size), ERROR_DAMAGED, "counts");
    bytes_free(&file);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, hashes_are_those_of_xxhsum);
    tcase_add_test(tests, hashing_in_parts_gives_the_hash_of_the_whole);
    tcase_add_loop_test(tests, every_truncation_bit_flip_and_added_byte_is_refused, 0, COUNT_OF(FILES));
    tcase_add_loop_test(tests, a_newer_version_says_so, 0, 2);
    tcase_add_test(tests, a_block_keeps_its_sequences);
    tcase_add_test(tests, a_block_that_is_read_over_another_keeps_nothing_of_it);
    tcase_add_test(tests, no_block_is_made_beyond_the_limits);
    tcase_add_loop_test(tests, no_block_is_read_beyond_the_limits, 0, COUNT_OF(BAD_BLOCKS));
    tcase_add_test(tests, a_block_keeps_masks_that_cross_from_one_sequence_to_the_next);
    tcase_add_loop_test(tests, masks_have_one_spelling_and_stay_in_the_block, 0, COUNT_OF(BAD_MASKS));
    tcase_add_test(tests, a_unit_keeps_its_values);
    tcase_add_loop_test(tests, no_unit_is_read_beyond_the_limits_or_in_another_spelling, 0, COUNT_OF(BAD_UNITS));
    tcase_add_test(tests, a_unit_takes_only_its_own_blocks_and_a_true_remainder);
    tcase_add_test(tests, a_record_keeps_the_largest_numbers);
    tcase_add_test(tests, a_record_spells_each_number_as_a_plain_varint);
    tcase_add_loop_test(tests, a_forged_record_is_refused_in_little_memory, 0, COUNT_OF(BAD_RECORDS));
    tcase_add_test(tests, a_result_appears_whole_or_not_at_all);
    tcase_add_loop_test(tests, a_result_with_impossible_counts_is_refused, 0, COUNT_OF(BAD_TAILS));
}
