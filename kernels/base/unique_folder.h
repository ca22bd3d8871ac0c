/* Folders for work in progress. */
#ifndef KINDRED_BASE_UNIQUE_FOLDER_H
#define KINDRED_BASE_UNIQUE_FOLDER_H

#include "kernels/base/files.h"

/* Makes a new folder PARENT/STEM-XXXXXXXX that only this user can enter. On failure `path` is empty. */
bool folder_make_unique(const char *parent, const char *stem, Path *path, Error *error);

/* Where this system wants temporary files: TMPDIR, or on Windows TEMP. */
const char *folder_for_temporaries(void);

#endif
