/* Any OpenCL 1.2 device. Variants: "packed" and "wide". The loader is opened at run time.
 * Without a vendor, indices count the GPUs of all platforms first and then the other devices, such as PoCL's CPU. */
#ifndef KINDRED_KERNELS_OPENCL_H
#define KINDRED_KERNELS_OPENCL_H

#include "kernels/backend.h"

extern const Backend opencl_backend;

#endif
