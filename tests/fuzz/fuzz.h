/* What the fuzz targets share. A target aborts where a reader breaks its contract. */
#ifndef KINDRED_TESTS_FUZZ_H
#define KINDRED_TESTS_FUZZ_H

#include "kernels/base/files.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* A copy in memory of just its size, so that a read past the end shows. */
Bytes fuzz_copy(const uint8_t *data, size_t size);

/* A copy whose last bytes are made the right checksum, which no mutation would find. */
Bytes fuzz_sealed(const uint8_t *data, size_t size);

/* Writes the data to this process's one scratch file. */
Path fuzz_file(const uint8_t *data, size_t size);

static inline bool same_bytes(const Bytes *bytes, const uint8_t *data, size_t size) {
    return bytes->size == size && (!size || memcmp(bytes->data, data, size) == 0);
}

#endif
