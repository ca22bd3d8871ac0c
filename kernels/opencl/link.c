#include "kernels/opencl/link.h"

#include "kernels/base/array.h"
#include "kernels/base/clock.h"
#include "kernels/opencl/program.h"

#include <stdlib.h>

#define SHORTEST_NAP 100e-6
#define LONGEST_NAP 2e-3

typedef struct {
    OpenclApi api;
    cl_context context;
    cl_command_queue queue;
    Program program;
} Link;

/* Waits for a command that was enqueued with the given result, and releases its event. Some drivers spin in every
 * blocking call, so this polls, with naps that grow with the time waited. `seconds` may be NULL. */
static bool wait_for(Link *link, cl_int result, cl_event event, const char *what, double *seconds, Error *error) {
    if (!opencl_did(result, what, error)) return false;
    result = link->api.clFlush(link->queue);
    cl_int status = CL_QUEUED;
    for (double start = clock_now(); result == CL_SUCCESS && status > CL_COMPLETE;) {
        double nap = (clock_now() - start) / 4;
        clock_sleep(MIN(MAX(nap, SHORTEST_NAP), LONGEST_NAP));
        result = link->api.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    }
    if (result == CL_SUCCESS) result = status; /* a failed command has a negative one */

    cl_ulong times[2] = {0, 0};
    for (int i = 0; seconds && result == CL_SUCCESS && i < 2; i++)
        result = link->api.clGetEventProfilingInfo(event, i ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START,
                                                   sizeof times[i], &times[i], NULL);
    if (seconds) *seconds = (double)(times[1] - times[0]) * 1e-9;
    if (result != CL_SUCCESS) link->api.clFinish(link->queue); /* the command may still be using the caller's memory */
    link->api.clReleaseEvent(event);
    return opencl_did(result, what, error);
}

static bool fill(void *self, void *buffer, size_t offset, uint8_t byte, size_t size, Error *error) {
    Link *link = self;
    cl_event event = NULL;
    cl_int result = link->api.clEnqueueFillBuffer(link->queue, buffer, &byte, 1, offset, size, 0, NULL, &event);
    return wait_for(link, result, event, "clear video memory", NULL, error);
}

static void release(void *self, void *buffer) {
    ((Link *)self)->api.clReleaseMemObject(buffer);
}

static bool allocate(void *self, size_t size, void **buffer, Error *error) {
    Link *link = self;
    cl_int result;
    cl_mem memory = link->api.clCreateBuffer(link->context, CL_MEM_READ_WRITE, size, NULL, &result);
    /* A driver may put off finding the memory until its first use. Drivers differ in how they report a lack of it. */
    if (opencl_did(result, "get video memory", error) && fill(link, memory, 0, 0, 1, error)) {
        *buffer = memory;
        return true;
    }
    if (result == CL_SUCCESS) release(link, memory);
    error->kind = ERROR_DEVICE_MEMORY;
    return false;
}

static bool upload(void *self, void *buffer, const void *data, size_t offset, size_t size, Error *error) {
    Link *link = self;
    cl_event event = NULL;
    cl_int result = link->api.clEnqueueWriteBuffer(link->queue, buffer, CL_FALSE, offset, size, data, 0, NULL, &event);
    return wait_for(link, result, event, "copy to the card", NULL, error);
}

static bool download(void *self, void *buffer, void *data, size_t offset, size_t size, Error *error) {
    Link *link = self;
    cl_event event = NULL;
    cl_int result = link->api.clEnqueueReadBuffer(link->queue, buffer, CL_FALSE, offset, size, data, 0, NULL, &event);
    return wait_for(link, result, event, "copy from the card", NULL, error);
}

static bool launch_kernel(void *self, const Launch *launch, double *seconds, Error *error) {
    Link *link = self;
    cl_kernel kernel = link->program.kernels[launch->kernel];
    cl_int result = link->api.clSetKernelArg(kernel, 0, launch->settings_size, launch->settings);
    for (cl_uint i = 0; result == CL_SUCCESS && i < launch->buffer_count; i++)
        result = link->api.clSetKernelArg(kernel, 1 + i, sizeof launch->buffers[i], &launch->buffers[i]);
    size_t group_size = launch->group_size, items = group_size * launch->groups;
    cl_event event = NULL;
    if (result == CL_SUCCESS)
        result = link->api.clEnqueueNDRangeKernel(link->queue, kernel, 1, NULL, &items, &group_size, 0, NULL, &event);
    return wait_for(link, result, event, "run a kernel", seconds, error);
}

static void close_link(void *self) {
    Link *link = self;
    program_free(&link->program, &link->api);
    if (link->queue) link->api.clReleaseCommandQueue(link->queue);
    if (link->context) link->api.clReleaseContext(link->context);
    free(link);
}

bool opencl_link_open(const OpenclApi *api, cl_device_id device, Card *card, Error *error) {
    static const Driver driver = {allocate, release, fill, upload, download, launch_kernel, close_link};
    Link *link = calloc(1, sizeof *link);
    if (!link) return FAIL_MEMORY(error);
    link->api = *api;
    cl_platform_id platform = NULL;
    cl_int result = api->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    if (result == CL_SUCCESS) link->context = api->clCreateContext(properties, 1, &device, NULL, NULL, &result);
    if (result == CL_SUCCESS)
        link->queue = api->clCreateCommandQueue(link->context, device, CL_QUEUE_PROFILING_ENABLE, &result);
    if (!opencl_did(result, "set up the card", error) ||
        !program_build(&link->program, api, link->context, device, card, error)) {
        close_link(link);
        return false;
    }
    card->driver = &driver;
    card->link = link;
    return true;
}
