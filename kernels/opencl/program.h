/* The kernels, compiled on the volunteer's machine from source that is part of this program. */
#ifndef KINDRED_OPENCL_PROGRAM_H
#define KINDRED_OPENCL_PROGRAM_H

#include "kernels/gpu/driver.h"
#include "kernels/opencl/api.h"

/* Starts as {0}. */
typedef struct {
    cl_program program;
    cl_kernel kernels[KERNEL_COUNT];
} Program;

/* Builds for the card's variant, halving the card's group size until the device can run every kernel. */
bool program_build(Program *program, const OpenclApi *api, cl_context context, cl_device_id device, Card *card,
                   Error *error);
void program_free(Program *program, const OpenclApi *api);

#endif
