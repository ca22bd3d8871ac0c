/* A job: what its folder's manifest says, and where its files are. See docs/job-folder.md.
 *
 * Sequences are numbered from 0 in input order over the whole job: the query files, then the target files. In an
 * all-vs-all job there is one list of files, and it is both sides. */
#ifndef KINDRED_JOB_JOB_H
#define KINDRED_JOB_JOB_H

#include "app/scoring/floors.h"
#include "app/sequence/mask.h"
#include "app/unit/unit.h"
#include "kernels/base/files.h"

#define JOB_MAX_SEQUENCES 250000000U

/* In a job's folder. Lock 0 is held while a plan moves in; `run` takes the others. */
#define LOCK_FILE_NAME "lock"

typedef struct {
    char matrix[16]; /* in upper case */
    int32_t gap_open, gap_extend;
    Cutoff cutoff;
    Masking masking;
    uint64_t floor_residues; /* every unit's floors cover the cut-off for any database of at least this size */
} JobOptions;

/* An input file. It has at least one sequence. */
typedef struct {
    const char *path; /* as the user gave it */
    Range sequences;
    uint64_t residues;
    uint64_t content; /* a checksum of its titles, letters and masks */
} JobFile;

/* Where a block stands in the input. Two places may hold the same block. */
typedef struct {
    Hash block;
    Range sequences; /* it holds just these, in the order that job_read_order gives */
    uint32_t residues;
    uint32_t block_bytes; /* the size of the block's file */
    Hash order;           /* the checksum of that order */
} JobPlace;

/* The queries or the targets. The files' sequences follow each other without a gap, and so do the places'. */
typedef struct {
    Range files, places, sequences;
    uint64_t residues;
} JobSide;

/* A unit at its two places. In an all-vs-all job each unordered pair of places comes once, either way round, and a
 * place against itself, and nothing else, is a triangle. */
typedef struct {
    Hash name;
    uint32_t query_place, target_place;
    Range queries; /* in block order */
    uint64_t cells;
    bool repeat; /* an earlier unit has this name, so the work is done once and its result serves both */
} JobUnit;

/* Starts as {0}. Threads may share an open job. */
typedef struct {
    Path folder;
    Hash name; /* a hash of the manifest: equal jobs have equal names */
    JobOptions options;
    bool all_vs_all;
    JobSide queries, targets; /* equal in an all-vs-all job */
    JobFile *files;
    JobPlace *places;
    JobUnit *units; /* those of one pair of places are neighbours, by ascending `queries`, and cover the query block */
    uint32_t file_count, place_count;
    size_t unit_count;
    uint64_t store; /* a checksum of the whole store, which ties it to the manifest */
    Bytes manifest; /* the files' paths point into it */
} Job;

/* Reads and checks the manifest, and nothing else. */
bool job_open(Job *job, const char *folder, Error *error);
void job_close(Job *job);

static inline uint32_t range_size(Range range) {
    return range.end - range.first;
}

/* The work of a job, without the units that are repeats. */
typedef struct {
    uint64_t units;
    double cells; /* a large job has more than 64 bits can count */
} JobWork;

JobWork job_work(const Job *job);

bool job_scheme(const Job *job, Scheme *scheme, Error *error);

static inline bool job_unit_is_triangle(const Job *job, const JobUnit *unit) {
    return job->all_vs_all && unit->query_place == unit->target_place;
}

/* The index of the file that holds a sequence of the job. */
uint32_t job_file_of(const Job *job, uint32_t sequence);

/* The folders in which a file is named by a hash. A result and a checkpoint have their unit's name. */
typedef enum { JOB_BLOCKS, JOB_UNITS, JOB_RESULTS, JOB_CHECKPOINTS } JobShelf;

/* These need only the job's folder, not an open job. */
bool job_shelf_path(const char *folder, JobShelf shelf, Path *path, Error *error);
bool job_path(const char *folder, JobShelf shelf, Hash name, Path *path, Error *error);

/* Both fail unless the file is the one of that name. */
bool job_read_block(const char *folder, Hash name, Block *block, Error *error);
bool job_read_unit(const char *folder, Hash name, Unit *unit, Error *error);

#endif
