#include "app/sequence/text_input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* At twice its own buffer and more, zlib reads straight into ours. */
enum { ZLIB_BUFFER = 1 << 16, WINDOW_SIZE = 4 * ZLIB_BUFFER };

bool text_input_open(TextInput *input, const char *path, Error *error) {
    *input = (TextInput){.buffer = calloc(1, WINDOW_SIZE + TEXT_INPUT_PADDING)};
    if (!input->buffer) return FAIL_MEMORY(error);
    input->at = input->end = input->buffer;
    input->file = strcmp(path, "-") ? gzopen(path, "rb") : gzdopen(dup(fileno(stdin)), "rb");
    if (!input->file) return FAIL_ERRNO(error, "cannot open the file");
    gzbuffer(input->file, ZLIB_BUFFER);
    return true;
}

static bool check_stream(gzFile file, Error *error) {
    int status, cause = errno;
    gzerror(file, &status);
    errno = cause;
    switch (status) {
    case Z_OK:
        return true;
    case Z_ERRNO:
        return FAIL_ERRNO(error, "cannot read the file");
    case Z_MEM_ERROR:
        return FAIL_MEMORY(error);
    case Z_BUF_ERROR:
        return FAIL(error, ERROR_INPUT, "the gzip data is truncated; download or copy the file again");
    default:
        return FAIL(error, ERROR_INPUT, "the gzip data is corrupt; download or copy the file again");
    }
}

bool text_input_fill(TextInput *input, size_t wanted, Error *error) {
    size_t left = (size_t)(input->end - input->at);
    if (left >= wanted || input->finished) return true;
    memmove(input->buffer, input->at, left);
    unsigned room = WINDOW_SIZE - (unsigned)left;
    int got = gzread(input->file, input->buffer + left, room);
    size_t size = left + (got > 0 ? (size_t)got : 0);
    memset(input->buffer + size, 0, TEXT_INPUT_PADDING);
    input->at = input->buffer;
    input->end = input->buffer + size;
    input->finished = got != (int)room;
    return check_stream(input->file, error);
}

uint64_t text_input_position(const TextInput *input) {
    z_off_t position = gzoffset(input->file);
    return position > 0 ? (uint64_t)position : 0;
}

void text_input_close(TextInput *input) {
    if (input->file) gzclose_r(input->file);
    free(input->buffer);
    *input = (TextInput){0};
}
