/* Numbers as people read them. */
#include "kernels/base/quantity.h"
#include "tests/support/suite.h"

#define ASSERT_READS(call, expected)                                                                                   \
    do {                                                                                                               \
        Quantity quantity = call;                                                                                      \
        ck_assert_str_eq(quantity.text, expected);                                                                     \
    } while (0)

START_TEST(counts) {
    ASSERT_READS(quantity_count(999), "999");
    ASSERT_READS(quantity_count(9005069), "9,005,069");
    ASSERT_READS(quantity_count(UINT64_MAX), "18,446,744,073,709,551,615");
    ASSERT_READS(quantity_of(1, "unit"), "1 unit");
    ASSERT_READS(quantity_of(0, "unit"), "0 units");
}

START_TEST(sizes_round_into_the_next_prefix) {
    ASSERT_READS(quantity_bytes(999), "999 B");
    ASSERT_READS(quantity_bytes(999600), "1.00 MB");
    ASSERT_READS(quantity_bytes(99.96e6), "100 MB");
    ASSERT_READS(quantity_scaled(4.52e13), "45.2 T");
}

START_TEST(durations) {
    ASSERT_READS(quantity_duration(0.42), "0.4 s");
    ASSERT_READS(quantity_duration(200), "3 min 20 s");
    ASSERT_READS(quantity_duration(18720), "5 h 12 min");
    ASSERT_READS(quantity_duration(17 * 86400), "17 days");
    ASSERT_READS(quantity_duration(1e8), "3.2 years");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, counts);
    tcase_add_test(tests, sizes_round_into_the_next_prefix);
    tcase_add_test(tests, durations);
}
