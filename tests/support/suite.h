/* What every Check program shares. Tests run from the project's root. */
#ifndef KINDRED_TESTS_SUITE_H
#define KINDRED_TESTS_SUITE_H

#include "kernels/base/files.h"
#include "kernels/base/random.h"

#include <check.h>
#include <string.h>

/* Each tests/unit/NAME.c defines this; the shared main runs what it adds. */
void add_tests(TCase *tests);

/* A generator seeded from KINDRED_SEED, or from a fixed default; main prints the seed. */
Random test_random(void);

/* A path in a folder that main removes at the end. The name is made unique to the running test. */
Path test_path(const char *name);

/* Both expect an Error called `error` in scope. */
#define ASSERT_OK(call) ck_assert_msg(call, "%s failed: %s", #call, error.message)
#define ASSERT_FAILS(call, expected_kind, words)                                                                       \
    do {                                                                                                               \
        ck_assert_msg(!(call), "%s should have failed", #call);                                                        \
        ck_assert_msg(error.kind == (expected_kind), "wrong kind %d: %s", error.kind, error.message);                  \
        ck_assert_msg(strstr(error.message, words), "no \"%s\" in: %s", words, error.message);                         \
    } while (0)

#endif
