#include "app/job/staging.h"

#include "app/job/manifest.h"
#include "app/job/store_format.h"
#include "kernels/base/array.h"
#include "kernels/base/clock.h"
#include "kernels/base/shared_file.h"
#include "kernels/base/unique_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* With more files than this, one sync of the whole file system beats one for each. */
enum { MANY_FILES = 200 };

static bool has_entry(const char *folder, const char *name) {
    Path path;
    Error unused;
    return path_format(&path, &unused, "%s/%s", folder, name) && file_exists(path.text);
}

static bool same_request(const Job *a, const Job *b) {
    const JobOptions *x = &a->options, *y = &b->options;
    if (strcmp(x->matrix, y->matrix) != 0 || x->gap_open != y->gap_open || x->gap_extend != y->gap_extend ||
        x->cutoff.evalue != y->cutoff.evalue || x->cutoff.min_score != y->cutoff.min_score ||
        x->masking != y->masking || a->file_count != b->file_count || a->queries.files.end != b->queries.files.end)
        return false;
    for (uint32_t i = 0; i < a->file_count; i++)
        if (strcmp(a->files[i].path, b->files[i].path) != 0) return false;
    return true;
}

/* Fails if the home has a job, other than this one as far as it is known. */
static bool check_resident(const char *home, const Job *job, bool finished, Error *error) {
    if (!has_entry(home, MANIFEST_NAME)) return true;
    Job resident;
    if (!job_open(&resident, home, error))
        return FAIL_IN(error, "cannot tell what job %s holds; to plan it again, remove its " MANIFEST_NAME, home);
    bool same = finished ? hash_equal(resident.name, job->name) : same_request(&resident, job);
    job_close(&resident);
    return same || FAIL(error, ERROR_INPUT,
                        "%s already holds a different job; name a new folder (--reuse takes over finished work), or "
                        "remove this one",
                        home);
}

static bool check_no_strangers(const char *home, Error *error) {
    static const char *const OURS[] = {STORE_RECORDS_NAME, STORE_INDEX_NAME, "blocks", "units", "results"};
    for (size_t i = 0; i < COUNT_OF(OURS); i++)
        if (has_entry(home, OURS[i]) && !has_entry(home, LOCK_FILE_NAME) && !has_entry(home, MANIFEST_NAME))
            return FAIL(error, ERROR_INPUT, "%s is not a job, and its '%s' would be overwritten; name a new folder",
                        home, OURS[i]);
    return true;
}

bool staging_open(Staging *staging, const char *home, const Job *job, Error *error) {
    *staging = (Staging){.home = home, .made_home = !file_exists(home)};
    if (!check_no_strangers(home, error) || !check_resident(home, job, false, error) || !folder_make(home, error) ||
        !folder_make_unique(home, "planning", &staging->folder, error))
        return false;
    for (JobShelf shelf = JOB_BLOCKS; shelf <= JOB_RESULTS; shelf++) {
        Path path;
        if (!job_shelf_path(staging->folder.text, shelf, &path, error) || !folder_make(path.text, error)) return false;
    }
    return true;
}

bool staging_write(const char *path, const void *data, size_t size, Error *error) {
    FILE *stream = fopen(path, "wb");
    if (!stream) return FAIL_ERRNO(error, "cannot write %s", path);
    bool ok = fwrite(data, 1, size, stream) == size || FAIL_ERRNO(error, "cannot write %s", path);
    return fclose(stream) == 0 ? ok : ok && FAIL_ERRNO(error, "cannot write %s", path);
}

static bool sync_file(const char *path, Error *error) {
    SharedFile file;
    bool ok = shared_file_open(&file, path, true, error) && shared_file_sync(&file, error);
    shared_file_close(&file);
    return ok;
}

static bool is_dot(const struct dirent *entry) {
    return !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..");
}

static bool sync_tree(const char *path, Error *error) {
    DIR *folder = opendir(path);
    if (!folder) return sync_file(path, error);
    bool ok = true;
    for (struct dirent *entry; ok && (entry = readdir(folder));) {
        Path child;
        ok =
            is_dot(entry) || (path_format(&child, error, "%s/%s", path, entry->d_name) && sync_tree(child.text, error));
    }
    closedir(folder);
    return ok;
}

static bool sync_staged(const char *folder, size_t file_count, Error *error) {
    if (file_count <= MANY_FILES) return sync_tree(folder, error);
#ifdef __linux__
    int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    bool ok = (descriptor >= 0 && syncfs(descriptor) == 0) || FAIL_ERRNO(error, "cannot write %s", folder);
    if (descriptor >= 0) close(descriptor);
    return ok;
#else
    return sync_tree(folder, error);
#endif
}

/* Moves a file, or a folder; where that folder exists, what is in it. The manifest stays behind. */
static bool move_tree(const char *from, const char *to, Error *error) {
    DIR *folder = file_exists(to) ? opendir(from) : NULL;
    if (!folder) return file_move(from, to, error);
    bool ok = true;
    for (struct dirent *entry; ok && (entry = readdir(folder));) {
        if (is_dot(entry) || !strcmp(entry->d_name, MANIFEST_NAME)) continue;
        Path source, target;
        ok = path_format(&source, error, "%s/%s", from, entry->d_name) &&
             path_format(&target, error, "%s/%s", to, entry->d_name) && move_tree(source.text, target.text, error);
    }
    closedir(folder);
    return ok;
}

bool staging_publish(Staging *staging, const Job *job, bool durable, Error *error) {
    const char *folder = staging->folder.text;
    Path staged_manifest, manifest, lock_path;
    SharedFile lock = {0};
    bool ok = path_format(&staged_manifest, error, "%s/" MANIFEST_NAME, folder) &&
              path_format(&manifest, error, "%s/" MANIFEST_NAME, staging->home) &&
              path_format(&lock_path, error, "%s/" LOCK_FILE_NAME, staging->home) &&
              staging_write(staged_manifest.text, job->manifest.data, job->manifest.size, error) &&
              (!durable || sync_staged(folder, job->place_count + job->unit_count, error)) &&
              shared_file_open(&lock, lock_path.text, true, error);
    while (ok && !shared_file_try_lock(&lock, 0)) clock_sleep(0.05);
    ok = ok && check_resident(staging->home, job, true, error) && move_tree(folder, staging->home, error) &&
         file_move(staged_manifest.text, manifest.text, error);
    shared_file_close(&lock);
    return ok;
}

void staging_close(Staging *staging) {
    Error unused;
    if (*staging->folder.text) folder_remove(staging->folder.text, &unused);
    if (staging->made_home) rmdir(staging->home); /* which fails, as it should, unless the folder is empty */
    *staging = (Staging){0};
}
