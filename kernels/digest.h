/* One score's share of a query's digest. The digest is the sum of the shares modulo 2^64, so any order gives it.
 * This file is also compiled into the GPU kernels: it includes nothing. */
#ifndef KINDRED_KERNELS_DIGEST_H
#define KINDRED_KERNELS_DIGEST_H

/* Sets the 64-bit unsigned `share` from a target's index and its exact score. The mix is not linear, so errors in
 * two scores do not cancel, and nothing short of all the scores gives the sum. */
#define DIGEST_SHARE(share, target, score)                                                                             \
    do {                                                                                                               \
        (share) = (target);                                                                                            \
        (share) = ((share) << 32) + (unsigned)(score) + 0x2545f4914f6cdd1dU;                                           \
        (share) = ((share) ^ (share) >> 33) * 0xff51afd7ed558ccdU;                                                     \
        (share) = ((share) ^ (share) >> 33) * 0xc4ceb9fe1a85ec53U;                                                     \
        (share) ^= (share) >> 33;                                                                                      \
    } while (0)

#endif
