#include "boinc_glue/server/binary.h"

#include "boinc_glue/common/process.h"
#include "kernels/base/array.h"

#include <stdlib.h>
#include <string.h>

/* These must be the host's own. */
static const char *const NEVER_SHIPPED[] = {"libc.so",       "libm.so",    "libmvec.so", "libdl.so",
                                            "libpthread.so", "librt.so",   "libutil.so", "libresolv.so",
                                            "ld-linux",      "linux-vdso", "libcuda.so", "libOpenCL.so"};

static const char *find_from(const Bytes *file, const char *from, const char *marker) {
    size_t left = file->size - (size_t)(from - (const char *)file->data);
    const char *at = memmem(from, left, marker, strlen(marker));
    return at ? at + strlen(marker) : NULL;
}

const char *binary_find(const Bytes *file, const char *marker) {
    return find_from(file, (const char *)file->data, marker);
}

unsigned binary_glibc(const Bytes *file) {
    static const char MARKER[] = "GLIBC_2.";
    unsigned newest = 0;
    for (const char *at = binary_find(file, MARKER); at; at = find_from(file, at, MARKER))
        newest = MAX(newest, 200 + (unsigned)strtoul(at, NULL, 10));
    return newest;
}

bool binary_is_elf(const Bytes *file) {
    return file->size >= 4 && memcmp(file->data, "\177ELF", 4) == 0;
}

static bool is_shipped(const char *name) {
    for (size_t i = 0; i < COUNT_OF(NEVER_SHIPPED); i++)
        if (strncmp(name, NEVER_SHIPPED[i], strlen(NEVER_SHIPPED[i])) == 0) return false;
    return true;
}

/* A line of ldd's: "\tNAME => PATH (ADDRESS)" or "\tNAME => not found". */
static bool visit_line(char *line, const char *folder, LibraryVisit visit, void *context, Error *error) {
    char *arrow = strstr(line, " => ");
    if (!arrow) return true;
    *arrow = '\0';
    char *path = arrow + strlen(" => "), *address = strrchr(path, '(');
    const char *name = path_name(line + strspn(line, "\t "));
    if (!is_shipped(name)) return true;
    if (!address) return FAIL(error, ERROR_INPUT, "it needs %s, which is neither beside it nor on this machine", name);
    address[-1] = '\0';
    Path beside;
    if (*path == '/') return visit(context, name, path, error);
    return path_format(&beside, error, "%s/%s", folder, path) && visit(context, name, beside.text, error);
}

bool binary_visit_libraries(const char *folder, const char *name, LibraryVisit visit, void *context, Error *error) {
    const char *others = getenv("LD_LIBRARY_PATH");
    Path search, program;
    Bytes output = {0};
    int status; /* 1 for a static program, which lists nothing */
    const char *arguments[] = {"env", search.text, "ldd", program.text, NULL};
    bool ok = path_format(&search, error, "LD_LIBRARY_PATH=.:%s", others && *others ? others : ".") &&
              path_format(&program, error, "./%s", name) &&
              process_run(&(Invocation){arguments, folder}, NULL, &output, &status, error) &&
              (status <= 1 || FAIL(error, ERROR_SYSTEM, "cannot run ldd"));
    for (char *rest = (char *)output.data; ok && rest;)
        ok = visit_line(strsep(&rest, "\n"), folder, visit, context, error);
    bytes_free(&output);
    return ok || FAIL_IN(error, "%s/%s", folder, name);
}
