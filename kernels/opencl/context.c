#include "kernels/opencl/context.h"

#include "kernels/base/array.h"
#include "kernels/base/clock.h"

#include <stdlib.h>

#define SHORTEST_NAP 100e-6
#define LONGEST_NAP 2e-3

typedef struct {
    OpenclApi api;
    cl_context handle;
    cl_command_queue queue;
    Program program;
} OpenclContext;

/* Every waking costs the CPU some microseconds, so most of the time that a command should take is slept at once. After
 * that the naps grow with the time waited. */
static double nap_after(double waited, double expected) {
    double growing = MIN((waited - 0.94 * expected) / 2, LONGEST_NAP);
    return MAX(MAX(0.98 * expected - waited, growing), SHORTEST_NAP);
}

/* Waits for a command that was enqueued with the given result, and releases its event. Some drivers spin in every
 * blocking call, so this polls. Unless `seconds` is NULL, it comes as the time expected, and leaves as the time taken.
 */
static bool wait_for(OpenclContext *context, cl_int result, cl_event event, const char *what, double *seconds,
                     Error *error) {
    if (!opencl_did(result, what, error)) return false;
    result = context->api.clFlush(context->queue);
    cl_int status = CL_QUEUED;
    for (double start = clock_now(); result == CL_SUCCESS && status > CL_COMPLETE;) {
        clock_sleep(nap_after(clock_now() - start, seconds ? *seconds : 0));
        result = context->api.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    }
    if (result == CL_SUCCESS) result = status; /* a failed command has a negative one */

    cl_ulong times[2] = {0, 0};
    for (int i = 0; seconds && result == CL_SUCCESS && i < 2; i++)
        result = context->api.clGetEventProfilingInfo(event, i ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START,
                                                      sizeof times[i], &times[i], NULL);
    if (seconds) *seconds = (double)(times[1] - times[0]) * 1e-9;
    if (result != CL_SUCCESS)
        context->api.clFinish(context->queue); /* the command may still be using the caller's memory */
    context->api.clReleaseEvent(event);
    return opencl_did(result, what, error);
}

static bool fill(void *self, void *buffer, size_t offset, uint8_t byte, size_t size, Error *error) {
    OpenclContext *context = self;
    cl_event event = NULL;
    cl_int result = context->api.clEnqueueFillBuffer(context->queue, buffer, &byte, 1, offset, size, 0, NULL, &event);
    return wait_for(context, result, event, "clear video memory", NULL, error);
}

static void release(void *self, void *buffer) {
    ((OpenclContext *)self)->api.clReleaseMemObject(buffer);
}

static bool allocate(void *self, size_t size, void **buffer, Error *error) {
    OpenclContext *context = self;
    cl_int result;
    cl_mem memory = context->api.clCreateBuffer(context->handle, CL_MEM_READ_WRITE, size, NULL, &result);
    /* A driver may put off finding the memory until its first use. Drivers differ in how they report a lack of it. */
    if (opencl_did(result, "get video memory", error) && fill(context, memory, 0, 0, 1, error)) {
        *buffer = memory;
        return true;
    }
    if (result == CL_SUCCESS) release(context, memory);
    error->kind = ERROR_DEVICE_MEMORY;
    return false;
}

static bool upload(void *self, void *buffer, const void *data, size_t offset, size_t size, Error *error) {
    OpenclContext *context = self;
    cl_event event = NULL;
    cl_int result =
        context->api.clEnqueueWriteBuffer(context->queue, buffer, CL_FALSE, offset, size, data, 0, NULL, &event);
    return wait_for(context, result, event, "copy to the card", NULL, error);
}

static bool download(void *self, void *buffer, void *data, size_t offset, size_t size, Error *error) {
    OpenclContext *context = self;
    cl_event event = NULL;
    cl_int result =
        context->api.clEnqueueReadBuffer(context->queue, buffer, CL_FALSE, offset, size, data, 0, NULL, &event);
    return wait_for(context, result, event, "copy from the card", NULL, error);
}

static bool launch_kernel(void *self, const Launch *launch, double *seconds, Error *error) {
    OpenclContext *context = self;
    cl_kernel kernel = context->program.kernels[launch->kernel];
    cl_int result = context->api.clSetKernelArg(kernel, 0, launch->settings_size, launch->settings);
    for (cl_uint i = 0; result == CL_SUCCESS && i < launch->buffer_count; i++)
        result = context->api.clSetKernelArg(kernel, 1 + i, sizeof launch->buffers[i], &launch->buffers[i]);
    size_t group_size = launch->group_size, items = group_size * launch->groups;
    cl_event event = NULL;
    if (result == CL_SUCCESS)
        result =
            context->api.clEnqueueNDRangeKernel(context->queue, kernel, 1, NULL, &items, &group_size, 0, NULL, &event);
    *seconds = launch->expected_seconds;
    return wait_for(context, result, event, "run a kernel", seconds, error);
}

static void close_context(void *self) {
    OpenclContext *context = self;
    program_free(&context->program, &context->api);
    if (context->queue) context->api.clReleaseCommandQueue(context->queue);
    if (context->handle) context->api.clReleaseContext(context->handle);
    free(context);
}

bool opencl_context_open(const OpenclDevice *device, const Cache *cache, Card *card, Error *error) {
    const OpenclApi *api = device->api;
    static const Driver driver = {allocate, release, fill, upload, download, launch_kernel, close_context};
    OpenclContext *context = calloc(1, sizeof *context);
    if (!context) return FAIL_MEMORY(error);
    context->api = *api;
    cl_platform_id platform = NULL;
    cl_int result = api->clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    if (result == CL_SUCCESS) context->handle = api->clCreateContext(properties, 1, &device->id, NULL, NULL, &result);
    if (result == CL_SUCCESS)
        context->queue = api->clCreateCommandQueue(context->handle, device->id, CL_QUEUE_PROFILING_ENABLE, &result);
    if (!opencl_did(result, "set up the card", error) ||
        !program_build(&context->program, device, context->handle, cache, card, error)) {
        close_context(context);
        return false;
    }
    card->driver = &driver;
    card->context = context;
    return true;
}
