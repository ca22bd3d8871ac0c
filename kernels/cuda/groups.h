/* The shape of a CUDA launch, for the host and the kernels alike. */
#ifndef KINDRED_CUDA_GROUPS_H
#define KINDRED_CUDA_GROUPS_H

/* 512 threads of 128 registers fill a multiprocessor of any card. */
#define GROUP_SIZE 512
#define SCORE_GROUPS_PER_UNIT 1

#endif
