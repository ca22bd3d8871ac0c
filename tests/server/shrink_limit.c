/* shrink_limit JOB BYTES: gives each unit of a fresh job that size limit, so that its results are cut. `plan` would
 * answer a small limit with small units. */
#include "tests/server/rewrite.h"

#include <stdlib.h>

static bool shrink(const char *folder, Hash *name, uint64_t limit, Error *error) {
    Unit unit;
    Bytes text = {0};
    Path path;
    if (!job_read_unit(folder, *name, &unit, error)) return false;
    unit.result_limit = limit;
    bool ok = unit_format(&unit, &text, error) && job_path(folder, JOB_UNITS, unit.name, &path, error) &&
              file_write(path.text, text.data, text.size, error);
    *name = unit.name;
    bytes_free(&text);
    return ok;
}

int main(int argc, char **argv) {
    Job job = {0};
    Error error;
    bool ok = (argc == 3 || FAIL(&error, ERROR_USAGE, "JOB BYTES")) && job_open(&job, argv[1], &error);
    for (size_t i = 0; ok && i < job.unit_count; i++)
        ok = shrink(argv[1], &job.units[i].name, strtoull(argv[2], NULL, 10), &error);
    ok = ok && manifest_rewrite(&job, &error);
    if (!ok) fprintf(stderr, "shrink_limit: %s\n", error.message);
    job_close(&job);
    return !ok;
}
