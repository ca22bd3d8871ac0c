/* The reference defines the right answer, so it is held to three things that share no code with it: worked examples of
 * the tie rule, the full matrices as a textbook fills them, and parasail. Its bound is held to worked examples, and
 * to the exact score. */
#include "cpu_fallback/reference.h"
#include "kernels/base/array.h"
#include "tests/support/generate.h"
#include "tests/support/suite.h"

#include <parasail.h>
#include <stdlib.h>

/* A path as text, such as "2,0:4P1Q3P": where it starts in the rows and the columns, then its runs. */
static Bytes describe(const Traceback *traceback) {
    Bytes text = {0};
    bytes_printf(&text, "%u,%u:", traceback->row, traceback->column);
    for (size_t i = traceback->count; i-- > 0;)
        bytes_printf(&text, "%u%c", cigar_length(traceback->ops[i]), "PQT"[cigar_kind(traceback->ops[i])]);
    return text;
}

static void assert_path(const Scoring *scoring, Sequence rows, Sequence columns, int32_t score, const char *path) {
    Error error;
    int32_t found;
    ASSERT_OK(reference_score(scoring, rows, columns, (Gate){0}, &found, &error));
    ck_assert_int_eq(found, score);
    Traceback traceback = {0};
    ASSERT_OK(reference_align(scoring, &(Layout){rows, columns, true, 0, 0}, (Gate){0}, &traceback, &error));
    Bytes text = describe(&traceback);
    ck_assert_msg(!strcmp((char *)text.data, path), "%.300s is not %.300s", text.data, path);
    bytes_free(&text);
    traceback_free(&traceback);
}

/* A match scores 10, a mismatch -10, and a gap of k costs 1 + k. CIGAR_I (Q) uses up a row. */
static const struct {
    const char *rows, *columns;
    int32_t score;
    const char *path;
} EXAMPLES[] = {
    {"AAA", "CC", 0, "0,0:"},
    {"CAA", "AEC", 10, "0,2:1P"},               /* 1: the lowest row, though its column is higher */
    {"CDD", "CC", 10, "0,0:1P"},                /* 1: then the lowest column */
    {"CDAAEF", "CDAEF", 48, "0,0:2P1Q3P"},      /* 2: the diagonal first, which moves a gap to the front */
    {"CDAEF", "CDWEF", 36, "0,0:2P1Q1T2P"},     /* 2: a gap along the row before one down the column */
    {"CDAWEF", "CDWAEF", 46, "0,0:2P1Q1P1T2P"}, /* 2: the same, where they match different letters */
    {"CXXXXXXXXXDE", "CDE", 20, "10,1:2P"},     /* 4: not through a cell that has fallen to just 0 */
    {"CXXXXXXXXDE", "CDE", 21, "0,0:1P8Q2P"},
};

static Scoring plain_scoring(int32_t gap_open) {
    Scoring scoring = {.gap_open = gap_open, .gap_extend = 1};
    for (int a = 0; a < ALPHABET_SIZE; a++)
        for (int b = 0; b < ALPHABET_SIZE; b++) scoring.matrix[a][b] = a == b ? 10 : -10;
    return scoring;
}

START_TEST(follows_the_tie_rule_in_worked_examples) {
    Scoring scoring = plain_scoring(1);
    Bytes rows = {0}, columns = {0};
    generate_repeat(&rows, EXAMPLES[_i].rows, strlen(EXAMPLES[_i].rows));
    generate_repeat(&columns, EXAMPLES[_i].columns, strlen(EXAMPLES[_i].columns));
    assert_path(&scoring, sequence_of(&rows), sequence_of(&columns), EXAMPLES[_i].score, EXAMPLES[_i].path);
    bytes_free(&rows);
    bytes_free(&columns);
}
END_TEST

typedef struct {
    int32_t score, along, down;
} FullCell;

/* Fills all three matrices, and reads the tie rule's words off them. Returns the score. */
static int32_t align_in_full(const Scoring *scoring, Sequence rows, Sequence columns, Traceback *traceback) {
    const int32_t extend = scoring->gap_extend, gap = scoring->gap_open + extend;
    FullCell(*at)[columns.length + 1] = malloc((rows.length + 1) * sizeof *at);
    uint32_t end_row = 0, end_column = 0;
    for (uint32_t i = 0; i <= rows.length; i++) {
        for (uint32_t j = 0; j <= columns.length; j++) {
            FullCell cell = {0, INT32_MIN / 2, INT32_MIN / 2};
            if (i && j) {
                cell.along = MAX(at[i][j - 1].score - gap, at[i][j - 1].along - extend);
                cell.down = MAX(at[i - 1][j].score - gap, at[i - 1][j].down - extend);
                int32_t diagonal =
                    at[i - 1][j - 1].score + scoring->matrix[rows.residues[i - 1]][columns.residues[j - 1]];
                cell.score = MAX(MAX(0, diagonal), MAX(cell.along, cell.down));
            }
            at[i][j] = cell;
            if (cell.score > at[end_row][end_column].score) end_row = i, end_column = j;
        }
    }
    Error error;
    ASSERT_OK(traceback_start(traceback, end_row, end_column, &error));
    for (uint32_t i = end_row, j = end_column; at[i][j].score; i = traceback->row, j = traceback->column) {
        int32_t score = at[i][j].score, length = 1;
        if (score == at[i - 1][j - 1].score + scoring->matrix[rows.residues[i - 1]][columns.residues[j - 1]]) {
            traceback_step(traceback, CIGAR_M, 1);
        } else if (score == at[i][j].along) {
            while (at[i][j - length].score - scoring->gap_open - length * extend != score) length++;
            traceback_step(traceback, CIGAR_D, length);
        } else {
            while (at[i - length][j].score - scoring->gap_open - length * extend != score) length++;
            traceback_step(traceback, CIGAR_I, length);
        }
    }
    int32_t best = at[end_row][end_column].score;
    free(at);
    return best;
}

static void compare_with_full(Random *random, uint32_t row_count, uint32_t column_count) {
    Scoring scoring =
        generate_random_scoring(random, -(int)generate_between(random, 1, 6), (int)generate_between(random, 2, 5),
                                (int)generate_between(random, 1, 3), (int)generate_between(random, 1, 2));
    uint32_t letters = generate_between(random, 2, 4);
    /* Long pairs get a path that runs through all their tiles. */
    for (uint32_t a = 0; row_count > 1000 && a < letters; a++) scoring.matrix[a][a] = 8;
    Bytes rows = {0}, columns = {0};
    generate_random(&rows, random, row_count, letters);
    generate_random(&columns, random, column_count, letters);
    Traceback traceback = {0};
    int32_t score = align_in_full(&scoring, sequence_of(&rows), sequence_of(&columns), &traceback);
    Bytes path = describe(&traceback);
    assert_path(&scoring, sequence_of(&rows), sequence_of(&columns), score, (char *)path.data);
    traceback_free(&traceback);
    bytes_free(&path);
    bytes_free(&rows);
    bytes_free(&columns);
}

START_TEST(short_pairs_match_the_full_matrices) {
    Random random = test_random();
    for (int i = 0; i < 3000; i++)
        compare_with_full(&random, generate_between(&random, 1, 60), generate_between(&random, 1, 60));
}
END_TEST

START_TEST(pairs_of_many_tiles_match_the_full_matrices) {
    Random random = test_random();
    compare_with_full(&random, 4500, 4000);
    compare_with_full(&random, 9000, 1500);
}
END_TEST

static char *letters_of(Sequence sequence) {
    char *letters = calloc(sequence.length + 1, 1);
    for (uint32_t i = 0; i < sequence.length; i++) letters[i] = RESIDUE_LETTERS[sequence.residues[i]];
    return letters;
}

static int32_t parasail_score(const Scoring *scoring, Sequence a, Sequence b) {
    parasail_matrix_t *matrix = parasail_matrix_create(RESIDUE_LETTERS, 0, 0);
    for (int x = 0; x < ALPHABET_SIZE; x++)
        for (int y = 0; y < ALPHABET_SIZE; y++) parasail_matrix_set_value(matrix, x, y, scoring->matrix[x][y]);
    char *first = letters_of(a), *second = letters_of(b);
    parasail_result_t *result = parasail_sw(first, (int)a.length, second, (int)b.length,
                                            scoring->gap_open + scoring->gap_extend, scoring->gap_extend, matrix);
    int32_t score = parasail_result_get_score(result);
    parasail_result_free(result);
    parasail_matrix_free(matrix);
    free(first);
    free(second);
    return score;
}

START_TEST(scores_match_parasail) {
    static const char *const names[] = {"BLOSUM45", "BLOSUM50", "BLOSUM62", "BLOSUM80",
                                        "BLOSUM90", "PAM30",    "PAM70",    "PAM250"};
    Random random = test_random();
    for (int round = 0; round < 900; round++) {
        int32_t open = (int32_t)generate_between(&random, 1, round % 2 ? MAX_GAP_OPEN : 12);
        int32_t extend = (int32_t)generate_between(&random, 1, round % 2 ? MAX_GAP_EXTEND : 2), score;
        Scoring scoring =
            round % 9 < 8 ? generate_scoring(names[round % 9], open, extend)
                          : generate_random_scoring(&random, -MAX_MATRIX_MAGNITUDE, MAX_MATRIX_MAGNITUDE, open, extend);
        Bytes a = {0}, b = {0};
        generate_random(&a, &random, generate_between(&random, 1, 300), ALPHABET_SIZE);
        generate_mutant(&b, &random, sequence_of(&a), generate_between(&random, 0, 100));
        Error error;
        ASSERT_OK(reference_score(&scoring, sequence_of(&a), sequence_of(&b), (Gate){0}, &score, &error));
        ck_assert_int_eq(score, parasail_score(&scoring, sequence_of(&a), sequence_of(&b)));
        bytes_free(&a);
        bytes_free(&b);
    }
}
END_TEST

/* A match scores 10, a mismatch -10, and a gap of k costs 5 + k. */
static const struct {
    const char *query, *target;
    int32_t exact, bound_4, bound_8;
} BOUND_EXAMPLES[] = {
    {"C", "C", 10, 10, 10},          /* it ends in an even row, and in a column without potential */
    {"CDEF", "CDEF", 40, 43, 42},    /* an odd row adds 1, and the last column its potential */
    {"A", "C", 0, 8, 8},             /* the least is the cost of a gap of one residue, and 2 */
    {"CAAD", "CD", 13, 17, 17},      /* a gap within a group costs only its opening */
    {"CCAAAAAD", "CCD", 20, 24, 25}, /* each group that it enters costs an extension and 2 */
    {"CCD", "CCAAD", 23, 24, 23},    /* a gap down the columns costs what it should: the bound is not symmetric */
    {"DCAA", "CD", 10, 13, 12},      /* no gap reaches the column before the first */
    {"ADCA", "CD", 10, 19, 18},      /* but within a group, one may go backwards */
    {"C", "CX", 10, 22, 21},         /* the query is filled up with X */
    {"AAAC", "CX", 10, 13, 24},      /* only to the end of its last group */
};

START_TEST(the_bound_follows_worked_examples) {
    Scoring scoring = plain_scoring(5);
    Bytes query = {0}, target = {0};
    generate_repeat(&query, BOUND_EXAMPLES[_i].query, strlen(BOUND_EXAMPLES[_i].query));
    generate_repeat(&target, BOUND_EXAMPLES[_i].target, strlen(BOUND_EXAMPLES[_i].target));
    Error error;
    int32_t found;
    ASSERT_OK(reference_score(&scoring, sequence_of(&query), sequence_of(&target), (Gate){0}, &found, &error));
    ck_assert_int_eq(found, BOUND_EXAMPLES[_i].exact);
    ASSERT_OK(reference_bound(&scoring, sequence_of(&query), sequence_of(&target), 4, (Gate){0}, &found, &error));
    ck_assert_int_eq(found, BOUND_EXAMPLES[_i].bound_4);
    ASSERT_OK(reference_bound(&scoring, sequence_of(&query), sequence_of(&target), 8, (Gate){0}, &found, &error));
    ck_assert_int_eq(found, BOUND_EXAMPLES[_i].bound_8);
    bytes_free(&query);
    bytes_free(&target);
}
END_TEST

/* Returns how many of the bounds equal their scores, where a bound too low by 1 would show. */
static uint32_t assert_bounds_hold(const Scoring *scoring, Random *random, uint32_t pairs) {
    Bytes ancestor = {0};
    Pool pool = {0};
    generate_random(&ancestor, random, generate_between(random, 12, 50), STANDARD_RESIDUES);
    pool_add_gapped(&pool, random, sequence_of(&ancestor), 2 * pairs);
    uint32_t tight = 0;
    for (const Bytes *pair = pool.sequences; pair < pool.sequences + pool.count; pair += 2) {
        Sequence query = sequence_of(&pair[0]), target = sequence_of(&pair[1]);
        Error error;
        int32_t score, bound;
        if (!reference_score(scoring, query, target, (Gate){0}, &score, &error)) ck_abort();
        for (uint32_t columns = 4; columns <= 8; columns *= 2, tight += bound == score)
            if (!reference_bound(scoring, query, target, columns, (Gate){0}, &bound, &error) || bound < score)
                ck_abort_msg("gap costs %d/%d, %u columns: %d is under %d", scoring->gap_open, scoring->gap_extend,
                             columns, bound, score);
    }
    pool_free(&pool);
    bytes_free(&ancestor);
    return tight;
}

START_TEST(the_bound_holds_for_every_allowed_scheme) {
    Random random = test_random();
    Bytes tight = {0};
    generate_repeat(&tight, "CDGPHNRYW", 9);
    for (uint32_t i = 0; i < allowed_scoring_count(); i++) {
        Scoring scoring = allowed_scoring(i);
        assert_bounds_hold(&scoring, &random, 100);
        /* Against itself, this has no slack at either end, so a bound too low by 1 would show under every scheme. */
        Error error;
        int32_t score, bound;
        ASSERT_OK(reference_score(&scoring, sequence_of(&tight), sequence_of(&tight), (Gate){0}, &score, &error));
        for (uint32_t columns = 4; columns <= 8; columns *= 2) {
            ASSERT_OK(reference_bound(&scoring, sequence_of(&tight), sequence_of(&tight), columns, (Gate){0}, &bound,
                                      &error));
            ck_assert_int_eq(bound, score);
        }
    }
    bytes_free(&tight);
}
END_TEST

START_TEST(the_bound_holds_for_every_matrix_and_gap_cost) {
    Random random = test_random();
    uint32_t tight = 0;
    for (int32_t open = 1; open <= MAX_GAP_OPEN; open++) {
        for (int32_t extend = 1; extend <= MAX_GAP_EXTEND; extend++) {
            Scoring scoring = _i < MATRIX_COUNT ? generate_scoring(MATRICES[_i].name, open, extend)
                                                : generate_random_scoring(&random, -MAX_MATRIX_MAGNITUDE,
                                                                          MAX_MATRIX_MAGNITUDE, open, extend);
            tight += assert_bounds_hold(&scoring, &random, 2);
        }
    }
    ck_assert_uint_gt(tight, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, follows_the_tie_rule_in_worked_examples, 0, COUNT_OF(EXAMPLES));
    tcase_add_test(tests, short_pairs_match_the_full_matrices);
    tcase_add_test(tests, pairs_of_many_tiles_match_the_full_matrices);
    tcase_add_test(tests, scores_match_parasail);
    tcase_add_loop_test(tests, the_bound_follows_worked_examples, 0, COUNT_OF(BOUND_EXAMPLES));
    tcase_add_test(tests, the_bound_holds_for_every_allowed_scheme);
    tcase_add_loop_test(tests, the_bound_holds_for_every_matrix_and_gap_cost, 0, MATRIX_COUNT + 1);
}
