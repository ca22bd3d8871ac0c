#include "app/job/draft.h"

#include "kernels/base/shared_file.h"
#include "kernels/base/unique_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* With more files than this, one sync of the whole file system beats one for each. */
enum { MANY_FILES = 200 };

bool draft_open(Draft *draft, const char *home, const char *stem, Error *error) {
    *draft = (Draft){.home = home, .made_home = !file_exists(home)};
    return folder_make(home, error) && folder_make_unique(home, stem, &draft->folder, error);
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

bool draft_sync(const Draft *draft, size_t file_count, Error *error) {
    const char *folder = draft->folder.text;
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

static bool move_entry(const char *from, const char *to, const char *name, Error *error);

/* Moves all that is in an open folder, but for the entry `kept` if that is not NULL, and closes it. */
static bool move_content(DIR *folder, const char *from, const char *to, const char *kept, Error *error) {
    bool ok = true;
    for (struct dirent *entry; ok && (entry = readdir(folder));)
        ok = is_dot(entry) || (kept && !strcmp(entry->d_name, kept)) || move_entry(from, to, entry->d_name, error);
    closedir(folder);
    return ok;
}

/* A folder that is there already keeps what it holds besides. */
static bool move_entry(const char *from, const char *to, const char *name, Error *error) {
    Path source, target;
    if (!path_format(&source, error, "%s/%s", from, name) || !path_format(&target, error, "%s/%s", to, name))
        return false;
    DIR *folder = file_exists(target.text) ? opendir(source.text) : NULL;
    return folder ? move_content(folder, source.text, target.text, NULL, error)
                  : file_move(source.text, target.text, error);
}

bool draft_publish(const Draft *draft, const char *last, Error *error) {
    DIR *folder = opendir(draft->folder.text);
    if (!folder) return FAIL_ERRNO(error, "cannot read %s", draft->folder.text);
    return move_content(folder, draft->folder.text, draft->home, last, error) &&
           move_entry(draft->folder.text, draft->home, last, error);
}

void draft_close(Draft *draft) {
    Error unused;
    if (*draft->folder.text) folder_remove(draft->folder.text, &unused);
    if (draft->made_home) rmdir(draft->home); /* which fails, as it should, unless the folder is empty */
    *draft = (Draft){0};
}
