#include "kernels/base/unique_folder.h"

#include "kernels/base/clock.h"
#include "kernels/base/random.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define mkdir(path, mode) mkdir(path)
#define TEMPORARY_VARIABLE "TEMP"
#define TEMPORARY_DEFAULT "."
#else
#define TEMPORARY_VARIABLE "TMPDIR"
#define TEMPORARY_DEFAULT "/tmp"
#endif

/* mkdtemp would do, but mingw lacks it. */
bool folder_make_unique(const char *parent, const char *stem, Path *path, Error *error) {
    Random random = {(uint64_t)(clock_now() * 1e9) ^ (uint64_t)getpid() << 32};
    while (path_format(path, error, "%s/%s-%08x", parent, stem, (unsigned)random_next(&random))) {
        if (mkdir(path->text, 0700) == 0) return true;
        if (errno == EEXIST) continue;
        error_set_errno(error, "cannot make a temporary folder in %s", parent);
        break;
    }
    *path->text = '\0';
    return false;
}

const char *folder_for_temporaries(void) {
    const char *folder = getenv(TEMPORARY_VARIABLE);
    return folder && *folder ? folder : TEMPORARY_DEFAULT;
}
