/* All of a GPU back end but finding and opening the device. CUDA and OpenCL put these into their tables. */
#ifndef KINDRED_GPU_GPU_H
#define KINDRED_GPU_GPU_H

#include "kernels/gpu/driver.h"

/* Makes a device of an open card, which it closes on failure. */
bool gpu_create(const Backend *backend, const Card *card, const DeviceInfo *info, Gate gate, Device **device,
                Error *error);

bool gpu_load(Device *device, const Search *search, Error *error);
bool gpu_score(Device *device, Range queries, Summary *summaries, Error *error);
bool gpu_list_hits(Device *device, Range queries, HitList *hits, Error *error);
bool gpu_read_scores(Device *device, uint32_t query, int32_t *scores, Error *error);
bool gpu_align(Device *device, HitList *hits, Error *error);
void gpu_close(Device *device);

#define GPU_OPERATIONS                                                                                                 \
    .load = gpu_load, .score = gpu_score, .list_hits = gpu_list_hits, .read_scores = gpu_read_scores,                  \
    .align = gpu_align, .close = gpu_close

#endif
