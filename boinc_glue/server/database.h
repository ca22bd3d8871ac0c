/* The project's database, reached through the server's own PHP code, as its tools reach it. */
#ifndef KINDRED_GLUE_DATABASE_H
#define KINDRED_GLUE_DATABASE_H

#include "boinc_glue/server/project.h"

/* The answer to a query. Starts as {0}. */
typedef struct {
    Bytes text;
    size_t at;
} Rows;

/* Runs one statement. `rows` may be NULL. Nothing is escaped: every %s must be a name that the program made. */
bool database_query(const Project *project, Rows *rows, Error *error, const char *format, ...) PRINTF_LIKE(4);

/* Points `fields` at the first `count` of the next row, with tabs and line ends in them turned to spaces. */
bool rows_next(Rows *rows, char **fields, size_t count);
void rows_free(Rows *rows);

/* Runs a statement and gives the first field of its first row, or 0 if it has none. */
bool database_number(const Project *project, uint64_t *number, Error *error, const char *format, ...) PRINTF_LIKE(4);

#endif
