/* Files that belong together are made in a folder inside their home, and move up only once all are complete. So a
 * failure leaves nothing behind, and the move never crosses file systems. */
#ifndef KINDRED_JOB_DRAFT_H
#define KINDRED_JOB_DRAFT_H

#include "kernels/base/files.h"

/* Starts as {0}. */
typedef struct {
    const char *home; /* it must outlive the draft */
    bool made_home;
    Path folder;
} Draft;

/* Makes the home if need be, and HOME/STEM-XXXXXXXX. draft_close must follow, also after a failure. */
bool draft_open(Draft *draft, const char *home, const char *stem, Error *error);

/* Waits until all that is in the draft, about so many files, is on the disk. */
bool draft_sync(const Draft *draft, size_t file_count, Error *error);

/* Moves everything up, over any file of the same name, and at the very end the file `last`. */
bool draft_publish(const Draft *draft, const char *last, Error *error);

/* Removes what was not published, and a home that it made if that is still empty. */
void draft_close(Draft *draft);

#endif
