/* Finding ids that come twice, in bounded memory. */
#ifndef KINDRED_JOB_ID_SET_H
#define KINDRED_JOB_ID_SET_H

#include "kernels/base/error.h"

#include <stdint.h>

/* 256 MB, which holds 25 million ids. */
enum { ID_SET_MOST_SLOTS = 1 << 25 };

/* Starts as {.most_slots = a power of two}. It holds 64-bit hashes. Once it is full it follows only a sample of the
 * ids, drawn by hash, so it may then miss a repeat but still invents none. */
typedef struct {
    size_t most_slots;
    uint64_t *slots;
    size_t slot_count, used;
    unsigned halvings; /* the sample is one id in 2 to this power */
} IdSet;

/* Sets *seen if the id was added before. */
bool id_set_add(IdSet *set, const char *id, size_t length, bool *seen, Error *error);
void id_set_free(IdSet *set);

#endif
