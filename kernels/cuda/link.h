/* An open CUDA device as a Driver. */
#ifndef KINDRED_CUDA_LINK_H
#define KINDRED_CUDA_LINK_H

#include "kernels/cuda/api.h"
#include "kernels/gpu/driver.h"

/* Sets up the context, loads the kernels of `card->variant`, and fills in the card's driver and link. */
bool cuda_link_open(const CudaApi *api, int ordinal, Card *card, Error *error);

#endif
