/* Which devices a task is to use. */
#ifndef KINDRED_GLUE_ASSIGNMENT_H
#define KINDRED_GLUE_ASSIGNMENT_H

#include "boinc_glue/app/arguments.h"
#include "boinc_glue/app/bridge.h"
#include "boinc_glue/common/processor.h"

typedef struct {
    uint32_t indices[ARGUMENTS_MAX_DEVICES];
    size_t count;       /* at least 1; a CPU is one device */
    const char *vendor; /* for OpenCL under a client, whose GPUs the index counts; else NULL */
    unsigned threads;   /* for a CPU */
} Assignment;

/* `client` is NULL when there is none, and then device 0 is the default. Under a client there is no default: a GPU
 * task that was given no GPU fails with ERROR_USAGE rather than take one that is another task's. */
bool assignment_find(Processor processor, const Arguments *arguments, const InitData *client, Assignment *assignment,
                     Error *error);

#endif
