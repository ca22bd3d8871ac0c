/* What an app version computes on. BOINC detects and numbers the devices of each kind in a way of its own. */
#ifndef KINDRED_GLUE_PROCESSOR_H
#define KINDRED_GLUE_PROCESSOR_H

typedef enum { PROCESSOR_CPU, PROCESSOR_CUDA, PROCESSOR_OPENCL } Processor;

#endif
