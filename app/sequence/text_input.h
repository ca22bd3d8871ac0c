/* A file or a pipe, plain or gzip, as a window of bytes that moves forward. */
#ifndef KINDRED_SEQUENCE_TEXT_INPUT_H
#define KINDRED_SEQUENCE_TEXT_INPUT_H

#include "kernels/base/error.h"

#include <stdint.h>
#include <zlib.h>

/* So many zero bytes follow the window, which lets a scan read whole words and stop without a test for the end. */
enum { TEXT_INPUT_PADDING = 16 };

/* Starts as {0}. Its errors do not name the file. */
typedef struct {
    const uint8_t *at, *end; /* the window; the caller moves `at` */
    bool finished;           /* nothing follows the window */
    uint8_t *buffer;
    gzFile file;
} TextInput;

/* The path "-" is standard input. */
bool text_input_open(TextInput *input, const char *path, Error *error);

/* Makes the window hold at least `wanted` bytes, which is a few, unless the input ends first. A gzip stream that is cut
 * short or damaged is an error, never an end. */
bool text_input_fill(TextInput *input, size_t wanted, Error *error);

/* Bytes taken from the file itself so far; 0 for a pipe. */
uint64_t text_input_position(const TextInput *input);

void text_input_close(TextInput *input);

#endif
