/* boinc_widen UNIT QUERY_BLOCK OUTPUT: writes the unit with all of its block's queries. `plan` splits a unit that it
 * expects to have many hits, and a measurement may want it whole. */
#include "app/unit/unit.h"
#include "kernels/base/files.h"

static bool widen(char **paths, Error *error) {
    Unit unit;
    Block query = {0};
    Bytes text = {0};
    bool ok = unit_read(&unit, paths[0], error) && block_read(&query, paths[1], unit.query_block, error);
    unit.queries = (Range){0, query.set.count};
    ok = ok && unit_format(&unit, &text, error) && file_write(paths[2], text.data, text.size, error);
    block_free(&query);
    bytes_free(&text);
    return ok;
}

int main(int argc, char **argv) {
    Error error = {ERROR_USAGE, "usage: boinc_widen UNIT QUERY_BLOCK OUTPUT"};
    if (argc == 4 && widen(argv + 1, &error)) return 0;
    fprintf(stderr, "boinc_widen: %s\n", error.message);
    return 1;
}
