/* An open file without a position, which threads read at once and processes lock in parts. */
#ifndef KINDRED_BASE_SHARED_FILE_H
#define KINDRED_BASE_SHARED_FILE_H

#include "kernels/base/files.h"

/* Starts as {0}. */
typedef struct {
    bool open;
    int descriptor;
    Path path;
} SharedFile;

/* With `writable`, which locks and syncs need, a missing file is made. */
bool shared_file_open(SharedFile *file, const char *path, bool writable, Error *error);

/* Releases its locks. Harmless on a file that is not open. */
void shared_file_close(SharedFile *file);

/* A file that ends too soon is ERROR_DAMAGED. */
bool shared_file_read(const SharedFile *file, uint64_t offset, void *data, size_t size, Error *error);

/* Waits until the file's content is on the disk. */
bool shared_file_sync(const SharedFile *file, Error *error);

/* Takes lock number `number`, below 2^31, for this process, without waiting. It is false only if another process holds
 * it: a file system that has no locks grants them all. A lock ends with its process. */
bool shared_file_try_lock(const SharedFile *file, uint32_t number);
void shared_file_unlock(const SharedFile *file, uint32_t number);

#endif
