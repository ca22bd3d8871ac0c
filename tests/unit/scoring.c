/* Matrices, statistics, thresholds and the composition correction, each against a slow and obvious computation. */
#include "app/scoring/composition.h"
#include "app/scoring/composition_v1.h"
#include "app/scoring/portable_math.h"
#include "app/scoring/statistics.h"
#include "app/scoring/thresholds.h"
#include "kernels/base/array.h"
#include "kernels/base/hash.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdlib.h>

#define NCBI_DATA "/usr/share/ncbi/data"

static Scheme default_scheme(const char *matrix) {
    Scheme scheme;
    Error error;
    ASSERT_OK(scheme_find(matrix, DEFAULT_GAP_COST, DEFAULT_GAP_COST, &scheme, &error));
    return scheme;
}

static double uniform(Random *random, double low, double high) {
    return low + (high - low) * (double)(random_next(random) >> 11) / 0x1p53;
}

static uint32_t any_length(Random *random) {
    return (uint32_t)exp(uniform(random, 0, log(MAX_SEQUENCE_LENGTH)));
}

static void assert_close(double actual, double expected, double tolerance) {
    if (!(fabs(actual - expected) <= tolerance * fabs(expected))) ck_abort_msg("%.17g is not %.17g", actual, expected);
}

START_TEST(matrices_are_ncbis) {
    if (!file_exists(NCBI_DATA)) {
        puts("SKIP ncbi-data is not installed");
        fflush(stdout);
        return;
    }
    Error error;
    Path path;
    Bytes text = {0};
    ASSERT_OK(path_format(&path, &error, NCBI_DATA "/%s", MATRICES[_i].name));
    ASSERT_OK(file_read(path.text, 1 << 16, &text, &error));
    char *at = (char *)text.data;
    while (*at == '#') at = strchr(at, '\n') + 1;
    for (int column = 0; column < ALPHABET_SIZE; column++) {
        at += strspn(at, " ");
        ck_assert_int_eq(*at++, RESIDUE_LETTERS[column]);
    }
    Scheme scheme = default_scheme(MATRICES[_i].name);
    for (int row = 0; row < ALPHABET_SIZE; row++) {
        at += strspn(at, " \n");
        ck_assert_int_eq(*at++, RESIDUE_LETTERS[row]);
        for (int column = 0; column < ALPHABET_SIZE; column++)
            ck_assert_int_eq(scheme.scoring.matrix[row][column], strtol(at, &at, 10));
    }
    Scheme from_file;
    ASSERT_OK(scheme_choose(path.text, DEFAULT_GAP_COST, DEFAULT_GAP_COST, false, &from_file, &error));
    ck_assert(scoring_equal(&from_file.scoring, &scheme.scoring) && !strcmp(from_file.matrix, scheme.matrix));
    bytes_free(&text);
}

START_TEST(every_scheme_is_within_the_back_ends_limits) {
    const Matrix *matrix = &MATRICES[_i];
    for (size_t i = 1; i < matrix->constant_count; i++) {
        Scheme scheme;
        Error error;
        ASSERT_OK(
            scheme_find(matrix->name, matrix->constants[i].gap_open, matrix->constants[i].gap_extend, &scheme, &error));
        ck_assert(scheme.scoring.gap_open >= 1 && scheme.scoring.gap_open <= MAX_GAP_OPEN);
        ck_assert(scheme.scoring.gap_extend >= 1 && scheme.scoring.gap_extend <= MAX_GAP_EXTEND);
        ck_assert(scheme.gapped.lambda == matrix->constants[i].lambda && scheme.gapped.lambda < scheme.ungapped.lambda);
    }
    for (int row = 0; row < ALPHABET_SIZE; row++) {
        for (int column = 0; column < ALPHABET_SIZE; column++) {
            ck_assert_int_eq((*matrix->scores)[row][column], (*matrix->scores)[column][row]);
            ck_assert((*matrix->scores)[RESIDUE_X][column] <= 0); /* export counts positives on this footing */
            ck_assert_int_le(abs((*matrix->scores)[row][column]), MAX_MATRIX_MAGNITUDE);
        }
    }
}

START_TEST(lookup_takes_any_case_and_lists_what_is_valid) {
    Scheme scheme;
    Error error;
    ASSERT_OK(scheme_find("pam30", 10, DEFAULT_GAP_COST, &scheme, &error));
    ck_assert(!strcmp(scheme.matrix, "PAM30") && scheme.scoring.gap_open == 10 && scheme.scoring.gap_extend == 1);
    ck_assert_str_eq(default_scheme(NULL).matrix, "BLOSUM62");
    ASSERT_FAILS(scheme_find("BLOSUM63", 11, 1, &scheme, &error), ERROR_USAGE, "BLOSUM90, PAM30, PAM70, PAM250");
    ASSERT_FAILS(scheme_find(NULL, 5, 5, &scheme, &error), ERROR_USAGE, "5/5; its costs (open/extend) are 11/2, 10/2");
    ASSERT_FAILS(scheme_find(NULL, 0, 0, &scheme, &error), ERROR_USAGE, "no statistics");
}

START_TEST(elementary_functions_agree_with_the_c_library) {
    Random random = test_random();
    for (int i = 0; i < 20000; i++) {
        double x = uniform(&random, -708, 709), near_one = uniform(&random, 0.5, 2), z = uniform(&random, -1, 1);
        assert_close(portable_exp(x), exp(x), 1e-15);
        assert_close(portable_log(exp(x)), log(exp(x)), 1e-15);
        assert_close(portable_log(near_one), log(near_one), 1e-15);
        z *= i % 2 ? 5 : 37;
        assert_close(portable_normal(z).below, erfc(-z / M_SQRT2) / 2, 1e-12);
        assert_close(portable_normal(z).density, exp(-z * z / 2) / sqrt(2 * M_PI), 1e-14);
    }
    ck_assert(portable_exp(-1e9) == 0 && portable_exp(0) == 1 && portable_log(1) == 0);
    ck_assert(portable_normal(0).below == 0.5 && portable_normal(-1e6).below == 0 && portable_normal(1e6).below == 1);
}

/* Thresholds rest on these three properties. */
START_TEST(chance_is_symmetric_and_monotone) {
    Random random = test_random();
    const Matrix *matrix = &MATRICES[_i];
    for (int i = 0; i < 5000; i++) {
        const KarlinAltschul *costs = &matrix->constants[1 + random_below(&random, matrix->constant_count - 1)];
        Scheme scheme;
        Error error;
        if (!scheme_find(matrix->name, costs->gap_open, costs->gap_extend, &scheme, &error)) ck_abort();
        uint32_t m = any_length(&random), n = any_length(&random);
        int32_t score = (int32_t)exp(uniform(&random, 0, log(1500)));
        double chance = statistics_pair_evalue(&scheme, score, m, n);
        if (chance != statistics_pair_evalue(&scheme, score, n, m) ||
            statistics_pair_evalue(&scheme, score, m + 1, n) < chance ||
            statistics_pair_evalue(&scheme, score + 1, m, n) > chance)
            ck_abort_msg("%s %d/%d, score %d, lengths %u and %u", matrix->name, costs->gap_open, costs->gap_extend,
                         score, m, n);
    }
}

static bool passes_either_way(const Scheme *scheme, int32_t score, uint32_t m, uint32_t n, double evalue,
                              uint64_t residues) {
    double chance = statistics_pair_evalue(scheme, score, m, n);
    return statistics_evalue(chance, m, residues) <= evalue || statistics_evalue(chance, n, residues) <= evalue;
}

static const struct {
    const char *matrix;
    double evalue;
    uint64_t residues;
} SEARCHES[] = {{"BLOSUM62", 1e-3, 9000000}, {"BLOSUM62", 10, 300},       {"BLOSUM45", 1e-50, 20000000000},
                {"PAM30", 1e-3, 150000},     {"PAM250", 1e-200, 1000000}, {"BLOSUM90", 1e6, 1000}};

/* Every pair of lengths in the first 14 classes: the threshold is the lowest passing score less 1, exactly. */
START_TEST(thresholds_equal_brute_force) {
    enum { CLASSES = 14, LENGTHS = 256 };
    Scheme scheme = default_scheme(SEARCHES[_i].matrix);
    Thresholds thresholds;
    thresholds_compute(&scheme, (Cutoff){.evalue = SEARCHES[_i].evalue}, SEARCHES[_i].residues, &thresholds);
    bool reached[CLASSES][CLASSES] = {{0}};
    for (uint32_t m = 1; m < LENGTHS; m++) {
        for (uint32_t n = m; n < LENGTHS; n++) {
            int32_t threshold = thresholds.at[length_class(m)][length_class(n)];
            if (threshold > 1 &&
                passes_either_way(&scheme, threshold, m, n, SEARCHES[_i].evalue, SEARCHES[_i].residues))
                ck_abort_msg("threshold %d has no margin for lengths %u and %u", threshold, m, n);
            reached[length_class(m)][length_class(n)] |=
                passes_either_way(&scheme, threshold + 1, m, n, SEARCHES[_i].evalue, SEARCHES[_i].residues);
        }
    }
    for (int one = 0; one < CLASSES; one++)
        for (int other = one; other < CLASSES; other++)
            ck_assert_msg(reached[one][other], "classes %d, %d", one, other);
}

START_TEST(thresholds_lose_no_pair_of_any_length_in_a_larger_database) {
    Random random = test_random();
    Scheme scheme = default_scheme(SEARCHES[_i].matrix);
    Thresholds thresholds;
    thresholds_compute(&scheme, (Cutoff){.evalue = SEARCHES[_i].evalue}, SEARCHES[_i].residues, &thresholds);
    for (int i = 0; i < 20000; i++) {
        uint32_t m = i ? any_length(&random) : MAX_SEQUENCE_LENGTH, n = any_length(&random);
        int32_t threshold = thresholds.at[length_class(m)][length_class(n)];
        if (threshold < 1 || threshold != thresholds.at[length_class(n)][length_class(m)] ||
            (threshold > 1 &&
             passes_either_way(&scheme, threshold - 1, m, n, SEARCHES[_i].evalue, SEARCHES[_i].residues << i % 2)))
            ck_abort_msg("threshold %d for lengths %u and %u", threshold, m, n);
    }
}

START_TEST(thresholds_for_some_query_lengths_are_those_for_all) {
    Random random = test_random();
    Scheme scheme = default_scheme(SEARCHES[_i].matrix);
    Cutoff cutoff = {.evalue = SEARCHES[_i].evalue};
    Thresholds all[2], some[2];
    thresholds_for_search(&scheme, cutoff, SEARCHES[_i].residues, true, ALL_LENGTHS, &all[0], &all[1]);
    for (int round = 0; round < 10; round++) {
        uint32_t one = any_length(&random), other = round % 2 ? one : any_length(&random);
        Range lengths = {MIN(one, other), MAX(one, other) + 1};
        thresholds_for_search(&scheme, cutoff, SEARCHES[_i].residues, true, lengths, &some[0], &some[1]);
        for (uint32_t row = length_class(lengths.first); row <= length_class(lengths.end - 1); row++)
            for (int table = 0; table < 2; table++)
                ck_assert_mem_eq(some[table].at[row], all[table].at[row], sizeof all->at[row]);
    }
}

START_TEST(thresholds_cover_only_stricter_searches) {
    Scheme scheme = default_scheme(NULL);
    Thresholds planned, other;
    thresholds_compute(&scheme, (Cutoff){.evalue = 1e-3}, 1000000, &planned);
    const struct {
        Cutoff cutoff;
        uint64_t residues;
        bool covered;
    } cases[] = {{{1e-3, 0}, 1000000, true}, {{1e-4, 0}, 1000000, true}, {{1e-2, 0}, 1000000, false},
                 {{1e-3, 0}, 2000000, true}, {{1e-3, 0}, 500000, false}, {{0, 200}, 1000000, true},
                 {{0, 70}, 1000000, false},  {{0, 0}, 1000000, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        thresholds_compute(&scheme, cases[i].cutoff, cases[i].residues, &other);
        ck_assert_msg(thresholds_cover(&planned, &other) == cases[i].covered, "case %zu", i);
    }
}

/* Bisection on the definition: the lambda at which the mean of exp(lambda score) is 1. */
static double slow_scale(const Scheme *scheme, const Composition *one, const Composition *other) {
    double low = 0.5, high = 1;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2, excess = 0;
        for (int i = 0; i < STANDARD_RESIDUES; i++)
            for (int j = 0; j < STANDARD_RESIDUES; j++)
                excess += (double)one->counts[i] * other->counts[j] *
                          expm1(middle * scheme->ungapped.lambda * scheme->scoring.matrix[i][j]);
        *(excess > 0 ? &high : &low) = middle;
    }
    return low;
}

START_TEST(composition_scale_solves_its_equation) {
    Random random = test_random();
    Scheme scheme = default_scheme(MATRICES[_i].name);
    int lowest = 0, between = 0;
    for (int round = 0; round < 120; round++) {
        Composition one, other;
        for (int i = 0; i < STANDARD_RESIDUES; i++) {
            one.counts[i] = random_below(&random, 40);
            other.counts[i] = random_below(&random, 4000);
        }
        uint32_t favourite = random_below(&random, STANDARD_RESIDUES), bias = round * round / 20;
        one.counts[favourite] += bias, other.counts[favourite] += 50 * bias;
        double scale = composition_scale_v1(&scheme, &one, &other);
        assert_close(scale, slow_scale(&scheme, &one, &other), 1e-9);
        ck_assert(scale == composition_scale_v1(&scheme, &other, &one) && scale >= 0.5 && scale <= 1);
        ck_assert_int_eq(composition_correct_v1(&scheme, &one, &other, 1001), lround(1001 * scale));
        lowest += scale == 0.5, between += scale > 0.5 && scale < 1;
    }
    ck_assert(lowest && between);
}

/* Thresholds on raw scores keep every pair that passes only if these hold. */
START_TEST(the_correction_is_symmetric_monotone_and_never_raises_a_score) {
    Random random = test_random();
    Scheme scheme = default_scheme(MATRICES[_i].name);
    int lowered = 0;
    for (int round = 0; round < 120; round++) {
        Composition one, other;
        int32_t self_score = 0, before = 0;
        uint32_t favourite = random_below(&random, STANDARD_RESIDUES), bias = round * round / 40;
        for (uint32_t i = 0; i < STANDARD_RESIDUES; i++) {
            one.counts[i] = random_below(&random, 10) + (i == favourite) * bias;
            other.counts[i] = one.counts[i] + random_below(&random, 400) + (i == favourite) * 20 * bias;
            self_score += (int32_t)one.counts[i] * scheme.scoring.matrix[i][i];
        }
        for (int32_t score = 1; score <= self_score; score += 1 + score / 50) {
            int32_t corrected = composition_correct(&scheme.correction, &one, &other, score);
            if (corrected < before || corrected > score ||
                corrected != composition_correct(&scheme.correction, &other, &one, score))
                ck_abort_msg("round %d: %d becomes %d, after %d", round, score, corrected, before);
            lowered += corrected < score / 2;
            before = corrected;
        }
        ck_assert_int_eq(composition_correct(&scheme.correction, &one, &one, self_score), self_score);
    }
    ck_assert_int_gt(lowered, 0);
    ck_assert_int_eq(composition_correct(&scheme.correction, &(Composition){0}, &(Composition){0}, 50), 50);
}

START_TEST(composition_ignores_masked_and_ambiguous_residues) {
    const uint8_t residues[] = {0, RESIDUE_X, 19, 20, 0, 24};
    Composition counted = composition_of((Sequence){residues, COUNT_OF(residues)}), none = {0};
    ck_assert_mem_eq(&counted, (&(Composition){.counts = {[0] = 2, [19] = 1}}), sizeof counted);
    Scheme scheme = default_scheme(NULL);
    ck_assert(composition_scale_v1(&scheme, &counted, &none) == 1);
}

/* Thresholds are part of a unit's name, so a change here would orphan the results of jobs that are under way. */
START_TEST(thresholds_never_change) {
    Bytes all = {0};
    for (size_t i = 0; i < COUNT_OF(SEARCHES); i++) {
        Scheme scheme = default_scheme(SEARCHES[i].matrix);
        Thresholds thresholds;
        thresholds_compute(&scheme, (Cutoff){.evalue = SEARCHES[i].evalue}, SEARCHES[i].residues, &thresholds);
        for (int one = 0; one < LENGTH_CLASSES; one++)
            for (int other = 0; other < LENGTH_CLASSES; other++) bytes_put_u32(&all, thresholds.at[one][other]);
    }
    HashName name = hash_name(hash_of(all.data, all.size));
    ck_assert_str_eq(name.text, "0f2476f5fd882479a94e5b2cef835115");
    bytes_free(&all);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, matrices_are_ncbis, 0, MATRIX_COUNT - 1 /* PFASUM60 is not */);
    tcase_add_loop_test(tests, every_scheme_is_within_the_back_ends_limits, 0, MATRIX_COUNT);
    tcase_add_test(tests, lookup_takes_any_case_and_lists_what_is_valid);
    tcase_add_test(tests, elementary_functions_agree_with_the_c_library);
    tcase_add_loop_test(tests, chance_is_symmetric_and_monotone, 0, MATRIX_COUNT);
    tcase_add_loop_test(tests, thresholds_equal_brute_force, 0, COUNT_OF(SEARCHES));
    tcase_add_loop_test(tests, thresholds_lose_no_pair_of_any_length_in_a_larger_database, 0, COUNT_OF(SEARCHES));
    tcase_add_loop_test(tests, thresholds_for_some_query_lengths_are_those_for_all, 0, COUNT_OF(SEARCHES));
    tcase_add_test(tests, thresholds_cover_only_stricter_searches);
    tcase_add_test(tests, thresholds_never_change);
    tcase_add_loop_test(tests, the_correction_is_symmetric_monotone_and_never_raises_a_score, 0, MATRIX_COUNT);
    tcase_add_loop_test(tests, composition_scale_solves_its_equation, 0, MATRIX_COUNT);
    tcase_add_test(tests, composition_ignores_masked_and_ambiguous_residues);
}
