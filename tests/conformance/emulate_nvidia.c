/* Linked around the real opencl_api_open, this gives OpenCL's kernels the arithmetic that they have on NVIDIA's cards.
 * PoCL's `packed` then computes as CUDA's dpx does, and PoCL runs half2 although it has no fp16. */
#include "kernels/base/array.h"
#include "kernels/base/embed.h"
#include "kernels/opencl/api.h"

#include <assert.h>
#include <string.h>

EMBED(source_instructions, "tests/conformance/emulate_nvidia.cl");

static OpenclApi real;

static cl_int describe_device(cl_device_id device, cl_device_info what, size_t size, void *answer, size_t *used) {
    cl_int result = real.clGetDeviceInfo(device, what, size, answer, used);
    if (what == CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF) *(cl_uint *)answer = 2;
    return result;
}

/* The instructions go after the dialect, which is the first source. */
static cl_program take_sources(cl_context context, cl_uint count, const char **sources, const size_t *lengths,
                               cl_int *result) {
    const char *all[16] = {sources[0], source_instructions};
    assert(count < COUNT_OF(all) && !lengths);
    memcpy(all + 2, sources + 1, (count - 1) * sizeof *sources);
    return real.clCreateProgramWithSource(context, count + 1, all, NULL, result);
}

bool __real_opencl_api_open(OpenclApi *api, Error *error);

bool __wrap_opencl_api_open(OpenclApi *api, Error *error) {
    if (!__real_opencl_api_open(&real, error)) return false;
    *api = real;
    api->clGetDeviceInfo = describe_device;
    api->clCreateProgramWithSource = take_sources;
    return true;
}
