/* BLAST's formats 6 and 7. */
#include "app/export/format.h"
#include "app/export/text.h"

static void put_line(const ReportFormat *format, const Finding *finding, Bytes *text) {
    for (size_t i = 0; i < format->field_count; i++) {
        format->fields[i]->put(finding, text);
        text_put_char(text, i + 1 < format->field_count ? '\t' : '\n');
    }
}

static void put_query(const Overview *overview, Words title, uint32_t length, bool has_matches, Bytes *text) {
    (void)length;
    text_put(text, "# " FORMAT_PROGRAM "\n# Query: ");
    text_put_title(text, title.text, title.length);
    bytes_printf(text, "\n# Database: %s\n%s", overview->database, has_matches ? "" : "# 0 hits found\n");
}

static void put_headings(const ReportFormat *format, uint64_t count, Bytes *text) {
    for (size_t i = 0; i < format->field_count; i++) {
        text_put(text, i ? ", " : "# Fields: ");
        text_put(text, format->fields[i]->heading);
    }
    bytes_printf(text, "\n# %llu hits found\n", (unsigned long long)count);
}

static void put_closing(const Overview *overview, Bytes *text) {
    bytes_printf(text, "# BLAST processed %u queries\n", overview->query_count);
}

const Style TABULAR_STYLE = {.match = put_line};

const Style COMMENTED_STYLE = {
    .query = put_query, .before_matches = put_headings, .match = put_line, .closing = put_closing};
