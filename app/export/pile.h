/* A pile: rows in order, in memory or in a temporary file, written once and then read once. */
#ifndef KINDRED_EXPORT_PILE_H
#define KINDRED_EXPORT_PILE_H

#include "app/export/row.h"
#include "kernels/base/bytes.h"

/* Starts as {0}, which is an empty pile in memory. */
typedef struct {
    Bytes rows;      /* all of them, or a window on the file */
    size_t at;       /* the next row to read, in `rows` */
    FILE *file;      /* NULL in memory */
    size_t window;   /* how much of the file is moved at a time */
    uint64_t unread; /* bytes in the file that have not been in the window */
    const char *folder;
    char *path; /* only while the file has a name */
} Pile;

/* Puts an empty pile on disk. Where the system allows, its file has no name, so that not even a crash leaves it. */
bool pile_open(Pile *pile, const char *folder, size_t window, Error *error);

/* A RowVisit whose context is the pile. */
bool pile_add(void *pile, const Row *row, Error *error);

/* Ends the writing of a pile on disk. */
bool pile_seal(Pile *pile, Error *error);

/* Visits the rows of all the piles in order, but at most `group_limit` of each group, and frees the piles. */
bool piles_merge(Pile *piles, size_t count, uint64_t group_limit, RowVisit visit, void *context, Error *error);

void pile_free(Pile *pile);

#endif
