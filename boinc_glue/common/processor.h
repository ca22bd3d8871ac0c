/* What an app version computes on. BOINC detects and numbers the devices of each kind in a way of its own. */
#ifndef KINDRED_GLUE_PROCESSOR_H
#define KINDRED_GLUE_PROCESSOR_H

typedef enum { PROCESSOR_CPU, PROCESSOR_CUDA, PROCESSOR_OPENCL } Processor;

enum { PROCESSOR_COUNT = PROCESSOR_OPENCL + 1 };

/* What an app version is to declare, whichever library it links. Only under 7.5 does the client name each GPU of a
 * task, by --device; under 6.0 it would use System V shared memory. */
static inline const char *processor_api_version(Processor processor) {
    return processor == PROCESSOR_CUDA ? "7.4.0" : "7.20.0";
}

#endif
