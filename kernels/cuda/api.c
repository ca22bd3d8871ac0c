#include "kernels/cuda/api.h"

#include "kernels/base/array.h"
#include "kernels/base/library.h"

#include <string.h>

#define TEXT_OF(word) #word
#define EXPANDED(word) TEXT_OF(word)
#define SYMBOL(name) {EXPANDED(name), offsetof(CudaApi, name)},

/* Any driver of a toolkit's major version runs its machine code. */
#if CUDART_VERSION >= 13000
#define OLDEST_CUDA 13000
#define OLDEST_DRIVER 58000
#define CUDART_DLL "cudart64_13.dll"
#else
#define OLDEST_CUDA 12000
#define OLDEST_DRIVER 52560
#define CUDART_DLL "cudart64_12.dll"
#endif

/* `kindred deploy` reads this from the program's file, to fill in the plan class. The units are BOINC's. */
__attribute__((used)) static const char NEEDS[] = "KINDRED_CUDA_NEEDS compcap=" EXPANDED(
    CUDA_OLDEST_CARD) " cuda=" EXPANDED(OLDEST_CUDA) " driver=" EXPANDED(OLDEST_DRIVER) ";";

#ifdef _WIN32
#define DRIVER_LIBRARY "nvcuda.dll"

static bool bind_runtime(CudaApi *api, const char *folder, Error *error) {
    static const LibrarySymbol symbols[] = {CUDA_RUNTIME_FUNCTIONS(SYMBOL)};
    void *library = folder ? library_open_in(folder, CUDART_DLL) : NULL;
    if (!library) library = library_open_beside_us(CUDART_DLL);
    if (!library) return FAIL(error, ERROR_NO_DEVICE, "%s is missing from the folder of this program", CUDART_DLL);
    const char *missing = library_bind(library, symbols, COUNT_OF(symbols), api);
    return !missing || FAIL(error, ERROR_NO_DEVICE, "%s is too old: it lacks %s", CUDART_DLL, missing);
}
#else
#define DRIVER_LIBRARY "libcuda.so.1"
#define LINKED(name) api->name = name;

static bool bind_runtime(CudaApi *api, const char *folder, Error *error) {
    (void)folder, (void)error;
    CUDA_RUNTIME_FUNCTIONS(LINKED)
    return true;
}
#endif

bool cuda_api_open(CudaApi *api, const char *library_folder, Error *error) {
    static const LibrarySymbol symbols[] = {CUDA_DRIVER_FUNCTIONS(SYMBOL)};
    void *library = library_open_system(DRIVER_LIBRARY);
    if (!library)
        return FAIL(error, ERROR_NO_DEVICE, "no NVIDIA driver is installed (%s was not found)", DRIVER_LIBRARY);
    int version = 0;
    if (library_bind(library, symbols, COUNT_OF(symbols), api) ||
        (api->cuDriverGetVersion(&version) == CUDA_SUCCESS && version < OLDEST_CUDA))
        return FAIL(error, ERROR_NO_DEVICE, "the NVIDIA driver is too old: please install version %d or later",
                    OLDEST_DRIVER / 100);
    if (cuda_driver_did(api, api->cuInit(0), "start", error)) return bind_runtime(api, library_folder, error);
    error->kind = ERROR_NO_DEVICE;
    return false;
}

/* The driver and cudart give these causes the same numbers. */
static ErrorKind kind_of(int code) {
    switch (code) {
    case cudaErrorMemoryAllocation:
        return ERROR_DEVICE_MEMORY;
    case cudaErrorNoKernelImageForDevice:
        return ERROR_UNFIT_DEVICE;
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorDevicesUnavailable:
    case cudaErrorNoDevice:
        return ERROR_NO_DEVICE;
    default:
        return ERROR_DEVICE_LOST;
    }
}

bool cuda_driver_did(const CudaApi *api, CUresult result, const char *what, Error *error) {
    if (result == CUDA_SUCCESS) return true;
    const char *cause = NULL;
    api->cuGetErrorString(result, &cause);
    return FAIL(error, kind_of((int)result), "the NVIDIA driver could not %s: %s (error %d)", what,
                cause ? cause : "unknown cause", (int)result);
}

bool cuda_runtime_did(const CudaApi *api, cudaError_t result, const char *what, Error *error) {
    return result == cudaSuccess || FAIL(error, kind_of((int)result), "CUDA could not %s: %s (error %d)", what,
                                         api->cudaGetErrorString(result), (int)result);
}
