/* A protein's title, which is its header after the `>`, and the blanks that part its words. */
#ifndef KINDRED_SEQUENCE_TITLE_H
#define KINDRED_SEQUENCE_TITLE_H

#include "kernels/base/bytes.h"

/* Both in bytes. */
enum { MAX_TITLE_LENGTH = 1 << 24, LONGEST_BLANK = 3 };

/* The size of the blank that starts here, in ASCII or UTF-8, or 0. A line end is none. */
size_t blank_size(const uint8_t *at, size_t left);

/* Takes blanks and control characters off both ends. A NUL follows any text that is left. */
void title_trim(Bytes *text);

/* The length of a title's id, which ends at the first blank or control character. */
uint32_t title_id_length(const char *title, uint32_t title_length);

#endif
