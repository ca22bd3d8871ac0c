/* The CUDA back end of a build that had no toolkit: it only says so. */
#include "kernels/cuda/cuda.h"

static bool explain(Error *error) {
    return FAIL(error, ERROR_NO_DEVICE, "this program was built without CUDA, which needs nvcc 12.8 or later");
}

static bool count(uint32_t *devices, Error *error) {
    *devices = 0;
    return explain(error);
}

static bool describe(const DeviceOptions *options, DeviceInfo *info, Error *error) {
    (void)options;
    *info = (DeviceInfo){.is_gpu = true};
    return explain(error);
}

static bool open_device(const DeviceOptions *options, Device **device, Error *error) {
    (void)options;
    *device = NULL;
    return explain(error);
}

const Backend cuda_backend = {.name = "cuda", .count = count, .describe = describe, .open = open_device};
