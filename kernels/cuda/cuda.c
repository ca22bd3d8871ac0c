/* Finds NVIDIA cards and lists the kernels that each can run. Looking at a card uses the driver alone, never cudart. */
#include "kernels/cuda/cuda.h"

#include "kernels/base/array.h"
#include "kernels/cuda/context.h"
#include "kernels/cuda/groups.h"
#include "kernels/device/shapes.h"
#include "kernels/gpu/gpu.h"
#include "kernels/gpu/tuning.h"

#include <string.h>

/* Compute capabilities are written as BOINC does: 8.6 is 806. */
static const struct {
    const Variant *variant;
    int runs_from;
} VARIANTS[] = {{&VARIANT_WIDE, 0}, {&VARIANT_HALF2, 800}, {&VARIANT_DPX, 900}};

typedef struct {
    CudaApi api;
    int ordinal;
    CUdevice device;
    CUcontext held; /* between trials, since making a context takes longer than a trial */
} CudaFinder;

static bool list_candidates(const char *forced, int capability, Card card, FoundGpu *found, Error *error) {
    for (size_t i = 0; i < COUNT_OF(VARIANTS); i++) {
        card.variant = VARIANTS[i].variant;
        if (forced && strcmp(forced, card.variant->name) != 0) continue;
        if (capability >= VARIANTS[i].runs_from)
            found->candidates[found->count++] = card;
        else if (forced)
            return FAIL(error, ERROR_UNFIT_DEVICE, "the %s kernel needs compute capability %d.0 or later", forced,
                        VARIANTS[i].runs_from / 100);
    }
    return found->count ||
           FAIL(error, ERROR_USAGE, "CUDA has no kernel called '%s'; it has dpx, half2 and wide", forced ? forced : "");
}

static bool open_card(void *finder, const Cache *cache, Card *card, Error *error) {
    (void)cache;
    CudaFinder *cuda = finder;
    if (!cuda_context_open(&cuda->api, cuda->ordinal, card, error)) return false;
    if (card->on_trial && !cuda->held && cuda->api.cuDevicePrimaryCtxRetain(&cuda->held, cuda->device) != CUDA_SUCCESS)
        cuda->held = NULL;
    return true;
}

static bool count_cards(CudaApi *api, const char *library_folder, uint32_t *count, Error *error) {
    int found = 0;
    if (!cuda_api_open(api, library_folder, error) ||
        !cuda_driver_did(api, api->cuDeviceGetCount(&found), "count its cards", error))
        return false;
    *count = (uint32_t)found;
    return found > 0 || FAIL(error, ERROR_NO_DEVICE, "the NVIDIA driver finds no card");
}

static bool inspect(CudaFinder *finder, const DeviceOptions *options, FoundGpu *found, Error *error) {
    *found = (FoundGpu){&cuda_backend, {.is_gpu = true}, .open = open_card, .finder = finder};
    finder->ordinal = (int)options->index;
    CudaApi *api = &finder->api;
    DeviceInfo *info = &found->info;
    uint32_t count;
    if (!count_cards(api, options->library_folder, &count, error)) return false;
    if (options->index >= count)
        return FAIL(error, ERROR_NO_DEVICE, "there is no CUDA device %u: the driver finds %u, numbered from 0",
                    options->index, count);
    const char *what = "describe the card";
    CUdevice device;
    size_t memory = 0;
    int major = 0, minor = 0, units = 0, driver = 0;
#define ASK(call) cuda_driver_did(api, api->call, what, error)
    if (!ASK(cuDeviceGet(&device, finder->ordinal)) ||
        !ASK(cuDeviceGetName(info->name, sizeof info->name - 1, device)) || !ASK(cuDeviceTotalMem(&memory, device)) ||
        !ASK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)) ||
        !ASK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device)) ||
        !ASK(cuDeviceGetAttribute(&units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device)))
        return false;
    finder->device = device;
    info->memory_bytes = memory;
    api->cuDriverGetVersion(&driver);
    snprintf(info->driver, sizeof info->driver, "for CUDA %d.%d", driver / 1000, driver % 1000 / 10);
    if (100 * major + minor < CUDA_OLDEST_CARD)
        return FAIL(error, ERROR_UNFIT_DEVICE,
                    "%s is too old for this CUDA build: it has compute capability %d.%d, and %d.%d is needed",
                    info->name, major, minor, CUDA_OLDEST_CARD / 100, CUDA_OLDEST_CARD % 100);
    char state[128];
    int length = snprintf(state, sizeof state, "%s %d.%d %d %d", KINDRED_VERSION, major, minor, units, driver);
    found->cache = cache_for(options->cache_folder, "cuda", info->name, hash_of(state, (size_t)length));
    Card card = {
        .group_size = GROUP_SIZE,
        .small_lanes = SMALL_SUBWARP,
        .units = (uint32_t)units,
        .groups_per_unit = SCORE_GROUPS_PER_UNIT,
        .largest_buffer = memory,
    };
    return list_candidates(options->variant, 100 * major + minor, card, found, error);
}

static bool count_devices(uint32_t *count, Error *error) {
    CudaApi api;
    return count_cards(&api, NULL, count, error);
}

static bool describe(const DeviceOptions *options, DeviceInfo *info, Error *error) {
    CudaFinder finder;
    FoundGpu found;
    bool usable = inspect(&finder, options, &found, error);
    *info = usable ? tuning_describe(&found) : found.info;
    return usable;
}

static bool open_device(const DeviceOptions *options, Device **device, Error *error) {
    CudaFinder finder = {0};
    FoundGpu found;
    bool ok = inspect(&finder, options, &found, error) && tuning_open(&found, options->gate, device, error);
    if (finder.held) finder.api.cuDevicePrimaryCtxRelease(finder.device);
    return ok;
}

const Backend cuda_backend = {
    .name = "cuda", .count = count_devices, .describe = describe, .open = open_device, GPU_OPERATIONS};
