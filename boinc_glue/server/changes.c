#include "boinc_glue/server/changes.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool changes_announce(Changes *changes, const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    changes->count++;
    if (changes->tell) changes->tell(changes->context, line);
    return !changes->dry_run;
}

static bool has_content(const char *path, const Bytes *content) {
    Bytes old = {0};
    Error ignored;
    bool same = file_read(path, content->size, &old, &ignored) && old.size == content->size &&
                (!old.size || memcmp(old.data, content->data, old.size) == 0);
    bytes_free(&old);
    return same;
}

static bool make_parent(Path path, Error *error) {
    *strrchr(path.text, '/') = '\0';
    return folder_make(path.text, error);
}

/* `old` is NULL for a new file. */
static bool write_like(const char *path, const Bytes *content, const struct stat *old, unsigned mode, Error *error) {
    NewFile file = {0};
    if (!new_file_open(&file, path, error)) return false;
    int descriptor = fileno(file.stream);
    bool ok = (!old || fchown(descriptor, old->st_uid, old->st_gid) == 0) &&
              fchmod(descriptor, old ? old->st_mode & 07777 : mode) == 0;
    if (!ok) error_set_errno(error, "cannot set the owner and permissions of %s", path);
    ok = ok && new_file_write(&file, content->data, content->size, error) && new_file_commit(&file, error);
    new_file_discard(&file);
    return ok;
}

bool changes_put_file(Changes *changes, const char *name, const Bytes *content, unsigned mode, const char *why,
                      Error *error) {
    Path path, real;
    struct stat old;
    if (content->failed) return FAIL_MEMORY(error);
    if (!project_path(changes->project, &path, error, "%s", name)) return false;
    bool exists = realpath(path.text, real.text) && stat(real.text, &old) == 0;
    bool runnable = exists && (old.st_mode & mode & S_IXUSR) == (mode & S_IXUSR);
    if (runnable && has_content(real.text, content)) return true;
    if (!changes_announce(changes, "%s %s%s%s", exists ? "change" : "write", name, why ? ": " : "", why ? why : ""))
        return true;
    return make_parent(path, error) &&
           write_like(exists ? real.text : path.text, content, runnable ? &old : NULL, mode, error);
}

bool changes_copy_file(Changes *changes, const char *name, const char *source, unsigned mode, Error *error) {
    Bytes content = {0};
    bool ok =
        file_read(source, UINT32_MAX, &content, error) && changes_put_file(changes, name, &content, mode, NULL, error);
    bytes_free(&content);
    return ok;
}
