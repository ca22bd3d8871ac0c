/* The old functions through which a BOINC client looks at the cards. cuda.h now gives their names to later versions. */
#include "tests/standins/machine.h"

#undef cuDeviceTotalMem
#undef cuCtxCreate
#undef cuCtxDestroy
#undef cuMemAlloc
#undef cuMemFree
#undef cuMemGetInfo

#pragma GCC visibility push(default)

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice dev) {
    machine_capability(dev, major, minor);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
    return cuDeviceTotalMem_v2(bytes, device);
}

CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
    *context = (CUcontext)machine_card(device);
    return flags ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext context) {
    return context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemGetInfo(size_t *unused, size_t *total) {
    *unused = *total = CARD_MEMORY;
    return CUDA_SUCCESS;
}

/* The client requires these two, and never calls them. */

CUresult cuMemAlloc(void) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuMemFree(void) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

#pragma GCC visibility pop
