/* Some megabytes of sequences on their way from a FASTA file to the store, laid out as the store has them. */
#ifndef KINDRED_JOB_BATCH_H
#define KINDRED_JOB_BATCH_H

#include "app/job/store_format.h"
#include "app/sequence/fasta.h"
#include "app/sequence/mask.h"

/* An X of the input does not count as masked. */
typedef struct {
    uint64_t residues;
    uint64_t whole_proteins;        /* of which nothing but X is left */
    uint64_t nearly_whole_proteins; /* the others with a tenth or less left; tantan spares a repeat's first copy */
} MaskTally;

void mask_tally_add(MaskTally *sum, MaskTally part);

/* Starts as {0}. */
typedef struct {
    uint32_t file; /* all its sequences are from this one */
    Bytes records;
    StoreEntry *entries;
    size_t count, capacity;
} Batch;

bool batch_add(Batch *batch, const FastaRecord *record, Error *error);
bool batch_is_full(const Batch *batch);
void batch_clear(Batch *batch);
void batch_free(Batch *batch);

/* What one thread needs to mask. Starts as {0}. */
typedef struct {
    Masker *masker;
    uint8_t *residues;
    MaskTally tally;
} BatchMasker;

/* Turns the letters of sequences `first` to `end` - 1 into their stored form, and sets their checksums. Threads may
 * work on different sequences at once. */
bool batch_mask(Batch *batch, size_t first, size_t end, Masking masking, BatchMasker *masker, Error *error);
void batch_masker_free(BatchMasker *masker);

#endif
