#include "kernels/base/shared_file.h"

#include "kernels/base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#define fsync _commit
enum { OPEN_FLAGS = O_BINARY | O_NOINHERIT };

static HANDLE handle_of(const SharedFile *file) {
    return (HANDLE)_get_osfhandle(file->descriptor);
}

static ssize_t read_some(const SharedFile *file, uint64_t offset, void *data, size_t size) {
    OVERLAPPED where = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD got;
    if (ReadFile(handle_of(file), data, (DWORD)MIN(size, 1U << 30), &got, &where)) return (ssize_t)got;
    errno = EIO;
    return GetLastError() == ERROR_HANDLE_EOF ? 0 : -1;
}

bool shared_file_try_lock(const SharedFile *file, uint32_t number) {
    return LockFile(handle_of(file), number, 0, 1, 0) || GetLastError() != ERROR_LOCK_VIOLATION;
}

void shared_file_unlock(const SharedFile *file, uint32_t number) {
    UnlockFile(handle_of(file), number, 0, 1, 0);
}
#else
enum { OPEN_FLAGS = O_CLOEXEC };

static ssize_t read_some(const SharedFile *file, uint64_t offset, void *data, size_t size) {
    return pread(file->descriptor, data, size, (off_t)offset);
}

static int set_lock(const SharedFile *file, uint32_t number, short type) {
    struct flock byte = {.l_type = type, .l_whence = SEEK_SET, .l_start = number, .l_len = 1};
    return fcntl(file->descriptor, F_SETLK, &byte);
}

bool shared_file_try_lock(const SharedFile *file, uint32_t number) {
    return set_lock(file, number, F_WRLCK) == 0 || (errno != EACCES && errno != EAGAIN);
}

void shared_file_unlock(const SharedFile *file, uint32_t number) {
    set_lock(file, number, F_UNLCK);
}
#endif

bool shared_file_open(SharedFile *file, const char *path, bool writable, Error *error) {
    file->open = false;
    if (!path_format(&file->path, error, "%s", path)) return false;
    file->descriptor = open(path, OPEN_FLAGS | (writable ? O_RDWR | O_CREAT : O_RDONLY), 0666);
    file->open = file->descriptor >= 0;
    return file->open || FAIL_ERRNO(error, "cannot open %s", path);
}

void shared_file_close(SharedFile *file) {
    if (file->open) close(file->descriptor);
    file->open = false;
}

bool shared_file_read(const SharedFile *file, uint64_t offset, void *data, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got = read_some(file, offset + done, (uint8_t *)data + done, size - done);
        if (got == 0) return FAIL(error, ERROR_DAMAGED, "%s is damaged: it ends too soon", file->path.text);
        if (got < 0 && errno != EINTR) return FAIL_ERRNO(error, "cannot read %s", file->path.text);
        if (got > 0) done += (size_t)got;
    }
    return true;
}

bool shared_file_sync(const SharedFile *file, Error *error) {
    return fsync(file->descriptor) == 0 || FAIL_ERRNO(error, "cannot write %s", file->path.text);
}
