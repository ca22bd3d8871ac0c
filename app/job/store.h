/* The store: every sequence's title and original letters, by number. It stays with the scientist. */
#ifndef KINDRED_JOB_STORE_H
#define KINDRED_JOB_STORE_H

#include "app/job/job.h"

/* Starts as {0}. The pointers hold until it is filled again or freed. */
typedef struct {
    const char *title;       /* the header after `>`, trimmed; any bytes but NUL, CR and LF; a NUL follows it */
    uint32_t title_length;   /* at least 1 */
    uint32_t id_length;      /* the id is the title up to its first blank or control character */
    const char *letters;     /* before masking, in upper case, with U, O and `*` as they were */
    const uint8_t *residues; /* the codes after masking, just as the blocks hold them */
    uint32_t length;
    Bytes memory;
} StoredSequence;

typedef struct Store Store;

bool store_open(const Job *job, Store **store, Error *error);

/* NULL is allowed. */
void store_close(Store *store);

/* Reads and checks one sequence, with two small reads. Threads may call it at once, each with its own `sequence`. The
 * store keeps nothing in memory. */
bool store_read(const Store *store, uint32_t number, StoredSequence *sequence, Error *error);
void stored_sequence_free(StoredSequence *sequence);

/* Visits a range of sequences in order, with large reads: much the quicker way to many neighbours. */
typedef bool (*StoreVisit)(void *context, uint32_t number, const StoredSequence *sequence, Error *error);
bool store_scan(const Store *store, Range sequences, StoreVisit visit, void *context, Error *error);

/* Sets lengths[i] to the length of sequence `sequences.first + i`, from the index alone. */
bool store_read_lengths(const Store *store, Range sequences, uint32_t *lengths, Error *error);

#endif
