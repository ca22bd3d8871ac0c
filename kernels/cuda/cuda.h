/* NVIDIA cards through CUDA. Variants: "dpx", "half2" and "wide". A device's index is the driver's ordinal.
 * The driver is loaded at run time. In a build without nvcc every call fails and says so. */
#ifndef KINDRED_KERNELS_CUDA_H
#define KINDRED_KERNELS_CUDA_H

#include "kernels/backend.h"

extern const Backend cuda_backend;

#endif
