/* From letters to residue codes. */
#ifndef KINDRED_SEQUENCE_ENCODE_H
#define KINDRED_SEQUENCE_ENCODE_H

#include "kernels/search.h"

#include <stddef.h>

/* Gives each letter, of either case, its code: U is scored as C, and O as X. Returns `length`, or the position of the
 * first byte that is neither a letter nor `*`. `residues` may be the memory of `letters`. */
size_t sequence_encode(const char *letters, size_t length, uint8_t *residues);

#endif
