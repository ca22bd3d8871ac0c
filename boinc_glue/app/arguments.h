/* The command line of a BOINC application. */
#ifndef KINDRED_GLUE_ARGUMENTS_H
#define KINDRED_GLUE_ARGUMENTS_H

#include "kernels/base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { ARGUMENTS_MAX_DEVICES = 32, ARGUMENTS_MAX_THREADS = 1024 };

typedef struct {
    uint32_t devices[ARGUMENTS_MAX_DEVICES]; /* every --device, in order */
    size_t device_count;
    unsigned threads;    /* the last --nthreads, or 0 */
    const char *variant; /* the last --variant, or NULL */
    bool help, version;
    /* The first argument that is none of these, or NULL. Clients and plan classes add some of their own. */
    const char *unknown;
} Arguments;

/* Takes `--name value` and `--name=value`. A known option with a bad value is ERROR_USAGE. */
bool arguments_parse(Arguments *arguments, int argc, char **argv, Error *error);

#endif
