/* The first step of planning: the FASTA files, read once and masked, become the job's store. */
#ifndef KINDRED_JOB_INGEST_H
#define KINDRED_JOB_INGEST_H

#include "app/job/batch.h"
#include "app/job/job.h"
#include "app/job/observer.h"

/* The job has its folder, its options, its files' paths and its sides' files. This sets the rest of its files, its
 * sides' sequences and residues, and the store's checksum. Memory does not grow with the input, except for the search
 * for duplicate ids (id_set.h). */
bool ingest_files(Job *job, FastaOptions fasta, unsigned threads, const Observer *observer, MaskTally *masked,
                  Error *error);

#endif
