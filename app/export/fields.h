/* The columns of the tabular formats. */
#ifndef KINDRED_EXPORT_FIELDS_H
#define KINDRED_EXPORT_FIELDS_H

#include "app/export/finding.h"

typedef struct {
    const char *name;    /* in --outfmt */
    const char *heading; /* in the "# Fields:" line of format 7 */
    void (*put)(const Finding *finding, Bytes *text);
} Field;

enum { STANDARD_FIELDS = 12 };

/* The first STANDARD_FIELDS are `std`. A NULL name follows the last. */
extern const Field FIELDS[];

#endif
