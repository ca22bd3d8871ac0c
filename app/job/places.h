/* The second step of planning: the store is cut into places, and each gets its block. */
#ifndef KINDRED_JOB_PLACES_H
#define KINDRED_JOB_PLACES_H

#include "app/job/observer.h"
#include "app/job/store.h"

typedef struct {
    uint32_t block_size; /* in residues, up to MAX_SET_RESIDUES; only a block of one sequence is larger */
    bool files_apart;    /* no block spans two files of a side that has few */
    const Range *fixed;  /* sequences that are to be one place each; ascending, apart, and each within a side */
    size_t fixed_count;
} Cutting;

/* Makes the job's places, with their sequences and residues. */
bool places_cut(Job *job, const Store *store, const Cutting *cutting, Error *error);

/* Writes each place's block into the staged job, and sets the rest of the place. */
bool places_write_blocks(Job *job, const Store *store, unsigned threads, const Observer *observer, Error *error);

#endif
