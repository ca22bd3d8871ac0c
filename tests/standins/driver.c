/* The driver's functions. A device is its ordinal, and a context is its card. */
#include "tests/standins/machine.h"

#include <signal.h>
#include <stdlib.h>

CUresult cuDriverGetVersion(int *driverVersion) {
    CALLED(NO_CARD);
    *driverVersion = (int)machine_setting("STANDIN_DRIVER", 0, CUDA_VERSION);
    return CUDA_SUCCESS;
}

/* The real one starts threads here, which inherit the caller's mask. */
CUresult cuInit(unsigned Flags) {
    CALLED(NO_CARD);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (!sigismember(&blocked, SIGALRM)) machine_log("alarm-open", NO_CARD);
    return Flags ? CUDA_ERROR_INVALID_VALUE : machine_card_count() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    CALLED(NO_CARD);
    *pStr = error == CUDA_ERROR_NO_DEVICE ? "no card" : "a stand-in's error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    CALLED(NO_CARD);
    *count = machine_card_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    CALLED(ordinal);
    *device = ordinal;
    return ordinal < machine_card_count() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    CALLED(dev);
    snprintf(name, (size_t)len, "Stand-in GPU %d", dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev) {
    CALLED(dev);
    *bytes = CARD_MEMORY;
    return CUDA_SUCCESS;
}

/* It has one multiprocessor, and one of whatever else a BOINC client asks about. */
CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    CALLED(dev);
    int major, minor;
    machine_capability(dev, &major, &minor);
    *pi = 1;
    if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *pi = major;
    if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) *pi = minor;
    if (attrib == CU_DEVICE_ATTRIBUTE_CLOCK_RATE) *pi = 1000000;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags) {
    CALLED(dev);
    FakeCard *card = machine_card(dev);
    pthread_mutex_lock(&card->lock);
    if (!getenv("STANDIN_SPINS")) card->flags = flags;
    pthread_mutex_unlock(&card->lock);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    CALLED(dev);
    FakeCard *card = machine_card(dev);
    pthread_mutex_lock(&card->lock);
    card->users++;
    pthread_mutex_unlock(&card->lock);
    *pctx = (CUcontext)card;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
    CALLED(dev);
    FakeCard *card = machine_card(dev);
    pthread_mutex_lock(&card->lock);
    REQUIRE(card->users > 0, "a context was released once too often");
    if (!--card->users) {
        machine_log(card->held || card->objects ? "leaked" : "released", dev);
        machine_close_pocl(card);
    }
    pthread_mutex_unlock(&card->lock);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
    int ordinal = (int)((FakeCard *)ctx - machine_card(0));
    CALLED(ordinal);
    machine_select(ordinal);
    return CUDA_SUCCESS;
}

CUresult cuCtxGetFlags(unsigned *flags) {
    CALLED(machine_current());
    FakeCard *card = machine_card(machine_current());
    pthread_mutex_lock(&card->lock);
    *flags = card->flags;
    pthread_mutex_unlock(&card->lock);
    return CUDA_SUCCESS;
}
