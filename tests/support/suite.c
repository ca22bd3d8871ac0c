#include "tests/support/suite.h"

#include <stdlib.h>
#include <unistd.h>

static uint64_t seed = 2026;
static Path scratch;

Random test_random(void) {
    return (Random){seed};
}

Path test_path(const char *name) {
    Path path;
    Error error;
    ASSERT_OK(path_format(&path, &error, "%s/%ld-%s", scratch.text, (long)getpid(), name));
    return path;
}

int main(int argc, char **argv) {
    (void)argc;
    const char *chosen = getenv("KINDRED_SEED"), *temporary = getenv("TMPDIR");
    if (chosen) seed = strtoull(chosen, NULL, 10);
    printf("KINDRED_SEED=%llu\n", (unsigned long long)seed);
    fflush(stdout);
    Error error;
    if (!path_format(&scratch, &error, "%s/kindred-test-XXXXXX", temporary ? temporary : "/tmp") ||
        !mkdtemp(scratch.text)) {
        perror("cannot make a scratch folder");
        return 1;
    }

    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 600);
    add_tests(tests);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return folder_remove(scratch.text, &error) && !failed ? 0 : 1;
}
