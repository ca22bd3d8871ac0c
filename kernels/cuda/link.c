#include "kernels/cuda/link.h"

#include "kernels/base/array.h"
#include "kernels/base/embed.h"
#include "kernels/base/parallel.h"

#include <stdlib.h>
#include <string.h>

EMBED(cuda_fatbin, CUDA_FATBIN);

/* Uploads pass through page-locked memory, which holds a usual block. The card reads that far faster than one thread
 * can fill it, and a search with few queries would spend most of its time waiting for the thread. */
enum { STAGING_SIZE = 20 << 20, SLICE_SIZE = 1 << 20, MOST_THREADS = 8 };

typedef struct {
    CudaApi api;
    int ordinal;
    CUdevice device;
    CUcontext context;
    cudaLibrary_t library;
    cudaKernel_t kernels[KERNEL_COUNT];
    cudaStream_t stream;
    cudaEvent_t started, finished;
    void *staging;
    size_t staged; /* the bytes that the card may have still to read */
} Link;

/* Both expect `link` and `error` in scope. */
#define DRIVER(what, call) cuda_driver_did(&link->api, link->api.call, what, error)
#define RUNTIME(what, call) cuda_runtime_did(&link->api, link->api.call, what, error)

/* The current device belongs to the thread, and any thread may call us. */
static bool enter(Link *link, Error *error) {
    return RUNTIME("select the card", cudaSetDevice(link->ordinal));
}

static bool wait_for(Link *link, const char *what, Error *error) {
    link->staged = 0;
    return RUNTIME(what, cudaEventRecord(link->finished, link->stream)) &&
           RUNTIME(what, cudaEventSynchronize(link->finished));
}

static bool allocate(void *self, size_t size, void **buffer, Error *error) {
    Link *link = self;
    void *memory = NULL;
    if (!enter(link, error) || !RUNTIME("get video memory", cudaMalloc(&memory, size))) return false;
    *buffer = memory;
    return true;
}

/* If this fails, so does the next call that matters. */
static void release(void *self, void *buffer) {
    Link *link = self;
    Error ignored;
    if (enter(link, &ignored) && link->staged) wait_for(link, "copy to the card", &ignored);
    link->api.cudaFree(buffer);
}

static bool fill(void *self, void *buffer, size_t offset, uint8_t byte, size_t size, Error *error) {
    Link *link = self;
    return enter(link, error) &&
           RUNTIME("clear video memory", cudaMemsetAsync((char *)buffer + offset, byte, size, link->stream));
}

typedef struct {
    char *to;
    const char *from;
    size_t size;
} Portion;

static bool stage_slice(void *context, size_t index, unsigned thread, Error *error) {
    (void)thread, (void)error;
    const Portion *portion = context;
    size_t first = index * SLICE_SIZE;
    memcpy(portion->to + first, portion->from + first, MIN(portion->size - first, SLICE_SIZE));
    return true;
}

static bool upload(void *self, void *buffer, const void *data, size_t offset, size_t size, Error *error) {
    Link *link = self;
    const char *what = "copy to the card";
    if (!enter(link, error)) return false;
    for (size_t done = 0; done < size; done += STAGING_SIZE) {
        size_t part = MIN(size - done, STAGING_SIZE);
        if (link->staged + part > STAGING_SIZE && !wait_for(link, what, error)) return false;
        Portion portion = {(char *)link->staging + link->staged, (const char *)data + done, part};
        link->staged += part;
        if (!parallel_for(MIN(parallel_cores(), MOST_THREADS), DIVIDE_UP(part, SLICE_SIZE), stage_slice, &portion,
                          error) ||
            !RUNTIME(what, cudaMemcpyAsync((char *)buffer + offset + done, portion.to, part, cudaMemcpyHostToDevice,
                                           link->stream)))
            return false;
    }
    return true;
}

static bool download(void *self, void *buffer, void *data, size_t offset, size_t size, Error *error) {
    Link *link = self;
    const char *what = "copy from the card";
    return enter(link, error) &&
           RUNTIME(what, cudaMemcpyAsync(data, (char *)buffer + offset, size, cudaMemcpyDeviceToHost, link->stream)) &&
           wait_for(link, what, error);
}

static bool launch_kernel(void *self, const Launch *launch, double *seconds, Error *error) {
    Link *link = self;
    void *arguments[1 + LAUNCH_MAX_BUFFERS] = {(void *)launch->settings};
    for (uint32_t i = 0; i < launch->buffer_count; i++) arguments[1 + i] = (void *)&launch->buffers[i];
    dim3 groups = {launch->groups, 1, 1}, threads = {launch->group_size, 1, 1};
    float milliseconds = 0;
    bool ok = enter(link, error) && RUNTIME("start a kernel", cudaEventRecord(link->started, link->stream)) &&
              RUNTIME("start a kernel",
                      cudaLaunchKernel(link->kernels[launch->kernel], groups, threads, arguments, 0, link->stream)) &&
              wait_for(link, "finish a kernel", error) &&
              RUNTIME("time a kernel", cudaEventElapsedTime(&milliseconds, link->started, link->finished));
    *seconds = milliseconds / 1000;
    return ok;
}

static void close_link(void *self) {
    Link *link = self;
    if (link->library) link->api.cudaSetDevice(link->ordinal);
    if (link->staging) link->api.cudaFreeHost(link->staging);
    if (link->started) link->api.cudaEventDestroy(link->started);
    if (link->finished) link->api.cudaEventDestroy(link->finished);
    if (link->stream) link->api.cudaStreamDestroy(link->stream);
    if (link->library) link->api.cudaLibraryUnload(link->library);
    if (link->context) link->api.cuDevicePrimaryCtxRelease(link->device);
    free(link);
}

/* By default a thread that waits for the GPU spins, and takes a whole core. The flag that makes it sleep must be on
 * the primary context before cudart first runs: cudaSetDevice would put aside a context from cuCtxCreate. */
static bool start_sleeping_context(Link *link, Error *error) {
    const char *what = "set up the card";
    unsigned flags = 0;
    if (!DRIVER(what, cuDeviceGet(&link->device, link->ordinal)) ||
        !DRIVER(what, cuDevicePrimaryCtxSetFlags(link->device, CU_CTX_SCHED_BLOCKING_SYNC)) ||
        !DRIVER(what, cuDevicePrimaryCtxRetain(&link->context, link->device)) ||
        !DRIVER(what, cuCtxSetCurrent(link->context)) || !enter(link, error) || !DRIVER(what, cuCtxGetFlags(&flags)))
        return false;
    return (flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_BLOCKING_SYNC ||
           FAIL(error, ERROR_NO_DEVICE, "the NVIDIA driver would keep a CPU core busy: it refused blocking sync");
}

static bool load_kernels(Link *link, const Variant *variant, Error *error) {
    const char *what = "load the kernels";
    bool ok = RUNTIME(what, cudaLibraryLoadData(&link->library, cuda_fatbin, NULL, NULL, 0, NULL, NULL, 0));
    for (KernelId id = 0; ok && id < KERNEL_COUNT; id++)
        ok = RUNTIME(what, cudaLibraryGetKernel(&link->kernels[id], link->library, kernel_name(id, variant)));
    return ok;
}

bool cuda_link_open(const CudaApi *api, int ordinal, Card *card, Error *error) {
    static const Driver driver = {allocate, release, fill, upload, download, launch_kernel, close_link};
    Link *link = calloc(1, sizeof *link);
    if (!link) return FAIL_MEMORY(error);
    link->api = *api;
    link->ordinal = ordinal;
    if (!start_sleeping_context(link, error) || !load_kernels(link, card->variant, error) ||
        !RUNTIME("make a stream", cudaStreamCreateWithFlags(&link->stream, cudaStreamNonBlocking)) ||
        !RUNTIME("make an event", cudaEventCreateWithFlags(&link->started, cudaEventBlockingSync)) ||
        !RUNTIME("make an event", cudaEventCreateWithFlags(&link->finished, cudaEventBlockingSync)) ||
        !RUNTIME("get page-locked memory", cudaMallocHost(&link->staging, STAGING_SIZE))) {
        close_link(link);
        return false;
    }
    card->driver = &driver;
    card->link = link;
    return true;
}
