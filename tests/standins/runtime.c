/* cudart's functions for cards, kernels, streams and events. All work is done at once, so there is nothing to await. */
#include "tests/standins/machine.h"

#include <stdlib.h>
#include <string.h>

cudaError_t cudaSetDevice(int device) {
    CALLED(device);
    if (device >= machine_card_count()) return cudaErrorInvalidDevice;
    machine_select(device);
    return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error) {
    return error == cudaErrorMemoryAllocation ? "out of memory" : "a stand-in's error";
}

/* A stream, an event, a library or page-locked memory is known only by its card's count of them. */
static void *count_object(FakeCard *card, int change) {
    pthread_mutex_lock(&card->lock);
    card->objects += change;
    REQUIRE(card->objects >= 0 && card->users > 0, "an object was destroyed twice, or outlived its context");
    pthread_mutex_unlock(&card->lock);
    return card;
}

static void require_own(void *object) {
    REQUIRE(object == machine_card(machine_current()), "a stream, an event or a library is another card's");
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code, enum cudaJitOption *jitOptions,
                                void **jitOptionsValues, unsigned numJitOptions, enum cudaLibraryOption *libraryOptions,
                                void **libraryOptionValues, unsigned numLibraryOptions) {
    static const uint32_t FATBIN_MAGIC = 0xba55ed50;
    CALLED(machine_current());
    REQUIRE(!memcmp(code, &FATBIN_MAGIC, sizeof FATBIN_MAGIC), "the code is no fatbin");
    REQUIRE(!jitOptions && !jitOptionsValues && !numJitOptions && !libraryOptions && !libraryOptionValues &&
                !numLibraryOptions,
            "options are not simulated");
    *library = count_object(machine_card(machine_current()), 1);
    return cudaSuccess;
}

/* A kernel is its KernelId plus 1. OpenCL has no half2, but its packed kernel takes the same arguments. */
cudaError_t cudaLibraryGetKernel(cudaKernel_t *pKernel, cudaLibrary_t library, const char *name) {
    static const Variant *const VARIANTS[] = {&VARIANT_DPX, &VARIANT_HALF2, &VARIANT_WIDE};
    CALLED(machine_current());
    require_own(library);
    FakeCard *card = (FakeCard *)library;
    for (uintptr_t id = 0; id < KERNEL_COUNT; id++)
        for (int i = 0; i < 3; i++) {
            if (strcmp(name, kernel_name((KernelId)id, VARIANTS[i])) != 0) continue;
            pthread_mutex_lock(&card->lock);
            if (id == KERNEL_SCORE) card->loaded = VARIANTS[i];
            if (id == KERNEL_SCORE) card->pocl.variant = VARIANTS[i]->halves == 2 ? &VARIANT_PACKED : &VARIANT_WIDE;
            pthread_mutex_unlock(&card->lock);
            *pKernel = (cudaKernel_t)(id + 1);
            return cudaSuccess;
        }
    return cudaErrorSymbolNotFound;
}

/* PoCL's context has one variant, and the next library may bring another. */
cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
    CALLED(machine_current());
    FakeCard *card = count_object((FakeCard *)library, -1);
    pthread_mutex_lock(&card->lock);
    if (!card->held && !card->objects) machine_close_pocl(card);
    pthread_mutex_unlock(&card->lock);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags) {
    CALLED(machine_current());
    if (flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
    *pStream = count_object(machine_card(machine_current()), 1);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    CALLED(machine_current());
    count_object((FakeCard *)stream, -1);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    CALLED(machine_current());
    require_own(stream);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    CALLED(machine_current());
    REQUIRE(flags & cudaEventBlockingSync, "waiting for this event would spin");
    *event = count_object(machine_card(machine_current()), 1);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    CALLED(machine_current());
    count_object((FakeCard *)event, -1);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    CALLED(machine_current());
    require_own(event);
    require_own(stream);
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    CALLED(machine_current());
    require_own(event);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    CALLED(machine_current());
    require_own(start);
    require_own(end);
    *ms = (float)(machine_last_launch() * 1e3);
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
    CALLED(machine_current());
    *ptr = malloc(size);
    count_object(machine_card(machine_current()), 1);
    return *ptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void *ptr) {
    CALLED(machine_current());
    free(ptr);
    count_object(machine_card(machine_current()), -1);
    return cudaSuccess;
}
