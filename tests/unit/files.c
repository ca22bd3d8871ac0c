#include "tests/support/suite.h"

#include <dirent.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static int count_entries(const char *path) {
    DIR *folder = opendir(path);
    ck_assert_ptr_nonnull(folder);
    int entries = -2; /* "." and ".." */
    while (readdir(folder)) entries++;
    closedir(folder);
    return entries;
}

static void assert_content(const char *path, const char *expected) {
    Error error;
    Bytes content = {0};
    ASSERT_OK(file_read(path, 100, &content, &error));
    ck_assert_str_eq((const char *)content.data, expected);
    bytes_free(&content);
}

START_TEST(a_new_file_replaces_the_old_only_when_committed) {
    Error error;
    Path folder = test_path("commit"), path = test_path("commit/file");
    ASSERT_OK(folder_make(folder.text, &error) && file_write(path.text, "old", 3, &error));
    NewFile file;
    ASSERT_OK(new_file_open(&file, path.text, &error) && new_file_write(&file, "dropped", 7, &error));
    new_file_discard(&file);
    ASSERT_OK(new_file_open(&file, path.text, &error) && new_file_write(&file, "new", 3, &error));
    assert_content(path.text, "old");
    ASSERT_OK(new_file_commit(&file, &error));
    assert_content(path.text, "new");
    ck_assert_int_eq(count_entries(folder.text), 1);
}

START_TEST(a_failed_write_keeps_the_old_file_and_leaves_nothing_else) {
    Error error;
    Path folder = test_path("full"), path = test_path("full/file");
    ASSERT_OK(folder_make(folder.text, &error) && file_write(path.text, "old", 3, &error));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    bool written = file_write(path.text, "more than fits", 14, &error);
    setrlimit(RLIMIT_FSIZE, &before); /* Check keeps its own notes in a file */
    ASSERT_FAILS(written, ERROR_SYSTEM, "full/file: File too large");
    assert_content(path.text, "old");
    ck_assert_int_eq(count_entries(folder.text), 1);
}

START_TEST(reading_names_what_is_wrong) {
    Error error;
    Bytes content = {0};
    Path path = test_path("read");
    ASSERT_FAILS(file_read(path.text, 4, &content, &error), ERROR_SYSTEM, "read: No such file");
    ASSERT_OK(file_write(path.text, "12345", 5, &error));
    ASSERT_FAILS(file_read(path.text, 4, &content, &error), ERROR_DAMAGED, "5 bytes, over the limit of 4");
    ASSERT_OK(file_read(path.text, 5, &content, &error));
    bytes_free(&content);
}

START_TEST(folders_are_made_with_their_parents) {
    Error error;
    Path deep = test_path("a/b c/é/"), file = test_path("a/file");
    ASSERT_OK(folder_make(deep.text, &error) && folder_make(deep.text, &error));
    ck_assert(file_exists(deep.text));
    ASSERT_OK(file_write(file.text, "", 0, &error));
    ASSERT_FAILS(folder_make(file.text, &error), ERROR_SYSTEM, "a/file: File exists");
}

START_TEST(removing_a_folder_does_not_follow_links) {
    Error error;
    Path kept = test_path("kept"), kept_file = test_path("kept/file");
    Path doomed = test_path("doomed"), link = test_path("doomed/link");
    ASSERT_OK(folder_make(kept.text, &error) && folder_make(doomed.text, &error));
    ASSERT_OK(file_write(kept_file.text, "kept", 4, &error));
    ck_assert_int_eq(symlink(kept.text, link.text), 0);
    ASSERT_OK(folder_remove(doomed.text, &error) && folder_remove(doomed.text, &error));
    ck_assert(!file_exists(doomed.text));
    assert_content(kept_file.text, "kept");
}

START_TEST(paths_are_split_and_never_cut_short) {
    Error error;
    Path path;
    ck_assert_str_eq(path_name("/a/b/c.faa"), "c.faa");
    ck_assert_str_eq(path_name("c.faa"), "c.faa");
    ASSERT_FAILS(path_format(&path, &error, "%*s", (int)sizeof path.text, "x"), ERROR_INPUT, "too long");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_new_file_replaces_the_old_only_when_committed);
    tcase_add_test(tests, a_failed_write_keeps_the_old_file_and_leaves_nothing_else);
    tcase_add_test(tests, reading_names_what_is_wrong);
    tcase_add_test(tests, folders_are_made_with_their_parents);
    tcase_add_test(tests, removing_a_folder_does_not_follow_links);
    tcase_add_test(tests, paths_are_split_and_never_cut_short);
}
