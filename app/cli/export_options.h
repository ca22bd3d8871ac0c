/* The options that say what to export and where. `search` and `export` share them. */
#ifndef KINDRED_CLI_EXPORT_OPTIONS_H
#define KINDRED_CLI_EXPORT_OPTIONS_H

#include "app/cli/options.h"
#include "app/export/export.h"

/* Its struct is ExportOptions. It leaves `cutoff`, `partial` and `threads` at 0, for the command to set. */
extern const OptionGroup EXPORT_OPTIONS;

/* export_job, and then a line that says what was written. */
bool export_and_tell(const char *job_folder, const ExportOptions *options, const Observer *observer, Error *error);

#endif
