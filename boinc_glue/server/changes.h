/* Changes to a project, made only where needed, told as they are made, and only told in a dry run. */
#ifndef KINDRED_GLUE_CHANGES_H
#define KINDRED_GLUE_CHANGES_H

#include "boinc_glue/server/project.h"

typedef struct {
    const Project *project;
    bool dry_run;
    void (*tell)(void *context, const char *line);
    void *context;
    unsigned count; /* so far */
} Changes;

/* Tells of one change, and returns whether to make it. */
bool changes_announce(Changes *changes, const char *format, ...) PRINTF_LIKE(2);

/* Gives the file `name` of the project's folder this content, atomically, unless it has it. A file that exists keeps
 * its owner and permissions, as config.xml holds a password; a new one gets `mode`. `why` may be NULL. */
bool changes_put_file(Changes *changes, const char *name, const Bytes *content, unsigned mode, const char *why,
                      Error *error);

/* The same with the content of the file at `source`. */
bool changes_copy_file(Changes *changes, const char *name, const char *source, unsigned mode, Error *error);

/* Changes that are made without a word, for the files that belong to one that was announced. */
static inline Changes changes_quiet(const Project *project) {
    return (Changes){.project = project};
}

#endif
