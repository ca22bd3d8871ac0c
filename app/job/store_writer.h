/* Writing the store, a batch of sequences at a time, into a staged job. */
#ifndef KINDRED_JOB_STORE_WRITER_H
#define KINDRED_JOB_STORE_WRITER_H

#include "app/job/store_format.h"
#include "kernels/base/files.h"

typedef struct {
    FILE *stream;
    Path path;
} StorePart;

/* Starts as {0}. */
typedef struct {
    StorePart records, index;
    uint64_t offset;   /* of the next record */
    uint64_t checksum; /* of the store so far */
    Bytes buffer;
} StoreWriter;

/* store_writer_close must follow, also after a failure. */
bool store_writer_open(StoreWriter *writer, const char *folder, Error *error);

/* The entries' offsets count from the start of `records`. */
bool store_writer_add(StoreWriter *writer, const Bytes *records, const StoreEntry *entries, size_t count, Error *error);

bool store_writer_finish(StoreWriter *writer, Error *error);
void store_writer_close(StoreWriter *writer);

#endif
