/* From a job's results to the scientist's file. */
#ifndef KINDRED_EXPORT_EXPORT_H
#define KINDRED_EXPORT_EXPORT_H

#include "app/export/match.h"

#define EXPORT_DEFAULT_MEMORY 4000000000U

typedef struct {
    const char *output;  /* NULL or "-" for standard output; gzip if it ends in .gz */
    const char *outfmt;  /* as for blastp: "6", "7 std qlen", "0"; NULL for "6" */
    const char *by_file; /* a folder for one table per ordered pair of files, in place of `output`; or NULL */
    bool reciprocal_best;

    Cutoff cutoff; /* {0} for the job's own */
    bool correct_composition;
    Filters filters;
    bool no_self_hits;
    uint64_t max_targets; /* 0 for all */
    bool partial;         /* go on although results are missing */

    unsigned threads;             /* 0 for all cores */
    uint64_t memory;              /* in bytes */
    const char *temporary_folder; /* for sorted runs; NULL for the job's folder */

    /* Called now and then on the caller's thread; may be NULL. Returning false ends the export with its error. */
    bool (*progress)(void *context, double fraction, Error *error);
    void *context;
} ExportOptions;

typedef struct {
    uint64_t matches, queries_with_matches;
    uint64_t units, incomplete_units;
    uint64_t spilled_bytes;
    bool reader_left; /* the output was a pipe and its reader closed it: no failure, but the counts are short */
} ExportSummary;

ExportOptions export_defaults(void);

/* Finds all that can be wrong before any work is done: a bad format, options that exclude each other, an output that
 * cannot be written. `search` asks before it plans. */
bool export_check(const ExportOptions *options, Error *error);

/* On failure no output file appears, and an older one stays as it was. */
bool export_job(const char *job_folder, const ExportOptions *options, ExportSummary *summary, Error *error);

#endif
