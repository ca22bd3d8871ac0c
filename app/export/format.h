/* Output formats. A style is a table of the pieces of a report, in the order in which they appear. */
#ifndef KINDRED_EXPORT_FORMAT_H
#define KINDRED_EXPORT_FORMAT_H

#include "app/export/fields.h"

/* The first line of a report. Parsers of BLAST's output look for the first word, and take the second as a version. */
#define FORMAT_PROGRAM "BLASTP Kindred-" KINDRED_VERSION

enum { FORMAT_MAX_FIELDS = 128 };

typedef struct ReportFormat ReportFormat;

/* What a report as a whole is about. */
typedef struct {
    const MatchRules *rules;
    const char *masking;
    const char *database; /* safe to print */
    uint32_t query_count, subject_count;
    uint64_t subject_residues;
} Overview;

/* All but `match` may be NULL. A style that has `query` has all queries in its report, also those without matches. */
typedef struct {
    void (*opening)(const Overview *overview, Bytes *text);
    void (*query)(const Overview *overview, Words title, uint32_t length, bool has_matches, Bytes *text);
    void (*index_entry)(const Finding *finding, Bytes *text);
    void (*before_matches)(const ReportFormat *format, uint64_t count, Bytes *text);
    void (*match)(const ReportFormat *format, const Finding *finding, Bytes *text);
    void (*closing)(const Overview *overview, Bytes *text);
} Style;

extern const Style TABULAR_STYLE, COMMENTED_STYLE, PAIRWISE_STYLE;

struct ReportFormat {
    const Style *style;
    const Field *fields[FORMAT_MAX_FIELDS];
    size_t field_count;
};

/* Reads what follows --outfmt; NULL is "6". Failure is ERROR_USAGE, with the valid formats or fields. */
bool format_parse(const char *text, ReportFormat *format, Error *error);

#endif
