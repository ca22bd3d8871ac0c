#include "kernels/cuda/context.h"

#include "kernels/base/array.h"
#include "kernels/base/embed.h"
#include "kernels/base/threads.h"

#include <stdlib.h>
#include <string.h>

EMBED(cuda_fatbin, CUDA_FATBIN);

/* Uploads pass through page-locked memory, which holds a usual block. The card reads that far faster than one thread
 * can fill it, and a search with few queries would spend most of its time waiting for the thread.
 * Locking pages is slow, so a trial has only one slice. */
enum { STAGING_SIZE = 20 << 20, SLICE_SIZE = 1 << 20, MOST_THREADS = 8 };

typedef struct {
    CudaApi api;
    int ordinal;
    CUdevice device;
    CUcontext primary;
    cudaLibrary_t library;
    cudaKernel_t kernels[KERNEL_COUNT];
    cudaStream_t stream;
    cudaEvent_t started, finished;
    void *staging;
    size_t staging_size;
    size_t staged; /* the bytes that the card may have still to read */
} CudaContext;

/* Both expect `context` and `error` in scope. */
#define DRIVER(what, call) cuda_driver_did(&context->api, context->api.call, what, error)
#define RUNTIME(what, call) cuda_runtime_did(&context->api, context->api.call, what, error)

/* The current device belongs to the thread, and any thread may call us. */
static bool enter(CudaContext *context, Error *error) {
    return RUNTIME("select the card", cudaSetDevice(context->ordinal));
}

static bool wait_for(CudaContext *context, const char *what, Error *error) {
    context->staged = 0;
    return RUNTIME(what, cudaEventRecord(context->finished, context->stream)) &&
           RUNTIME(what, cudaEventSynchronize(context->finished));
}

static bool allocate(void *self, size_t size, void **buffer, Error *error) {
    CudaContext *context = self;
    void *memory = NULL;
    if (!enter(context, error) || !RUNTIME("get video memory", cudaMalloc(&memory, size))) return false;
    *buffer = memory;
    return true;
}

/* If this fails, so does the next call that matters. */
static void release(void *self, void *buffer) {
    CudaContext *context = self;
    Error ignored;
    if (enter(context, &ignored) && context->staged) wait_for(context, "copy to the card", &ignored);
    context->api.cudaFree(buffer);
}

static bool fill(void *self, void *buffer, size_t offset, uint8_t byte, size_t size, Error *error) {
    CudaContext *context = self;
    return enter(context, error) &&
           RUNTIME("clear video memory", cudaMemsetAsync((char *)buffer + offset, byte, size, context->stream));
}

typedef struct {
    char *to;
    const char *from;
    size_t size;
} StagedCopy;

static bool stage_slice(void *primary, size_t index, unsigned thread, Error *error) {
    (void)thread, (void)error;
    const StagedCopy *copy = primary;
    size_t first = index * SLICE_SIZE;
    memcpy(copy->to + first, copy->from + first, MIN(copy->size - first, SLICE_SIZE));
    return true;
}

static bool upload(void *self, void *buffer, const void *data, size_t offset, size_t size, Error *error) {
    CudaContext *context = self;
    const char *what = "copy to the card";
    if (!enter(context, error)) return false;
    for (size_t done = 0; done < size; done += context->staging_size) {
        size_t part = MIN(size - done, context->staging_size);
        if (context->staged + part > context->staging_size && !wait_for(context, what, error)) return false;
        StagedCopy copy = {(char *)context->staging + context->staged, (const char *)data + done, part};
        context->staged += part;
        if (!parallel_for(MIN(parallel_cores(), MOST_THREADS), DIVIDE_UP(part, SLICE_SIZE), stage_slice, &copy,
                          error) ||
            !RUNTIME(what, cudaMemcpyAsync((char *)buffer + offset + done, copy.to, part, cudaMemcpyHostToDevice,
                                           context->stream)))
            return false;
    }
    return true;
}

/* A copy to ordinary memory has usually ended when the call returns, and an event would cost a needless sleep. */
static bool download(void *self, void *buffer, void *data, size_t offset, size_t size, Error *error) {
    CudaContext *context = self;
    const char *what = "copy from the card";
    return enter(context, error) &&
           RUNTIME(what,
                   cudaMemcpyAsync(data, (char *)buffer + offset, size, cudaMemcpyDeviceToHost, context->stream)) &&
           RUNTIME(what, cudaStreamSynchronize(context->stream));
}

static bool launch_kernel(void *self, const Launch *launch, double *seconds, Error *error) {
    CudaContext *context = self;
    void *arguments[1 + LAUNCH_MAX_BUFFERS] = {(void *)launch->settings};
    for (uint32_t i = 0; i < launch->buffer_count; i++) arguments[1 + i] = (void *)&launch->buffers[i];
    dim3 groups = {launch->groups, 1, 1}, threads = {launch->group_size, 1, 1};
    float milliseconds = 0;
    bool ok = enter(context, error) && RUNTIME("start a kernel", cudaEventRecord(context->started, context->stream)) &&
              RUNTIME("start a kernel", cudaLaunchKernel(context->kernels[launch->kernel], groups, threads, arguments,
                                                         0, context->stream)) &&
              wait_for(context, "finish a kernel", error) &&
              RUNTIME("time a kernel", cudaEventElapsedTime(&milliseconds, context->started, context->finished));
    *seconds = milliseconds / 1000;
    return ok;
}

static void close_context(void *self) {
    CudaContext *context = self;
    if (context->library) context->api.cudaSetDevice(context->ordinal);
    if (context->staging) context->api.cudaFreeHost(context->staging);
    if (context->started) context->api.cudaEventDestroy(context->started);
    if (context->finished) context->api.cudaEventDestroy(context->finished);
    if (context->stream) context->api.cudaStreamDestroy(context->stream);
    if (context->library) context->api.cudaLibraryUnload(context->library);
    if (context->primary) context->api.cuDevicePrimaryCtxRelease(context->device);
    free(context);
}

/* By default a thread that waits for the GPU spins, and takes a whole core. The flag that makes it sleep must be on
 * the primary context before cudart first runs: cudaSetDevice would put aside a context from cuCtxCreate. */
static bool start_sleeping_context(CudaContext *context, Error *error) {
    const char *what = "set up the card";
    unsigned flags = 0;
    if (!DRIVER(what, cuDeviceGet(&context->device, context->ordinal)) ||
        !DRIVER(what, cuDevicePrimaryCtxSetFlags(context->device, CU_CTX_SCHED_BLOCKING_SYNC)) ||
        !DRIVER(what, cuDevicePrimaryCtxRetain(&context->primary, context->device)) ||
        !DRIVER(what, cuCtxSetCurrent(context->primary)) || !enter(context, error) ||
        !DRIVER(what, cuCtxGetFlags(&flags)))
        return false;
    return (flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_BLOCKING_SYNC ||
           FAIL(error, ERROR_NO_DEVICE, "the NVIDIA driver would keep a CPU core busy: it refused blocking sync");
}

static bool load_kernels(CudaContext *context, const Variant *variant, Error *error) {
    const char *what = "load the kernels";
    bool ok = RUNTIME(what, cudaLibraryLoadData(&context->library, cuda_fatbin, NULL, NULL, 0, NULL, NULL, 0));
    for (KernelId id = 0; ok && id < KERNEL_COUNT; id++)
        ok = RUNTIME(what, cudaLibraryGetKernel(&context->kernels[id], context->library, kernel_name(id, variant)));
    return ok;
}

bool cuda_context_open(const CudaApi *api, int ordinal, Card *card, Error *error) {
    static const Driver driver = {allocate, release, fill, upload, download, launch_kernel, close_context};
    CudaContext *context = calloc(1, sizeof *context);
    if (!context) return FAIL_MEMORY(error);
    context->api = *api;
    context->ordinal = ordinal;
    context->staging_size = card->on_trial ? SLICE_SIZE : STAGING_SIZE;
    if (!start_sleeping_context(context, error) || !load_kernels(context, card->variant, error) ||
        !RUNTIME("make a stream", cudaStreamCreateWithFlags(&context->stream, cudaStreamNonBlocking)) ||
        !RUNTIME("make an event", cudaEventCreateWithFlags(&context->started, cudaEventBlockingSync)) ||
        !RUNTIME("make an event", cudaEventCreateWithFlags(&context->finished, cudaEventBlockingSync)) ||
        !RUNTIME("get page-locked memory", cudaMallocHost(&context->staging, context->staging_size))) {
        close_context(context);
        return false;
    }
    card->driver = &driver;
    card->context = context;
    return true;
}
