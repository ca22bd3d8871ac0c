/* A unit that is accepted keeps every limit, and is the one spelling of its values. */
#include "app/unit/unit.h"
#include "tests/fuzz/fuzz.h"

static void read_unit(Bytes text) {
    Unit unit;
    Error error;
    Bytes again = {0};
    if (unit_parse(&unit, text.data, text.size, &error))
        REQUIRE(unit_format(&unit, &again, &error) && same_bytes(&again, text.data, text.size));
    else
        REQUIRE(error.kind == ERROR_DAMAGED);
    bytes_free(&again);
    bytes_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_unit(fuzz_copy(data, size));
    const size_t last_line = strlen("checksum \n") + HASH_DIGITS;
    if (size < last_line) return 0;
    Bytes sealed = fuzz_copy(data, size - last_line);
    bytes_printf(&sealed, "checksum %s\n", hash_name(hash_of(data, size - last_line)).text);
    read_unit(sealed);
    return 0;
}
