/* A stand-in for NVIDIA's driver and cudart, in one library, which really computes: on PoCL, with the same kernels.
 * A call that the real ones would take amiss aborts the program. These variables set it up:
 *
 *   STANDIN_CARDS         the cards' compute capabilities, such as "8.6 9.0"; by default one card of 9.0
 *   STANDIN_DRIVER        the newest CUDA version that the driver runs, such as 11040
 *   STANDIN_MEMORY        the bytes that are free on each card
 *   STANDIN_FAIL          "FUNCTION N CODE": from its N-th call on, that function fails with that code
 *   STANDIN_SPINS         if set, the driver passes over the request for blocking sync
 *   STANDIN_FAULTY        "FIRST LAST": those uploads of a scoring matrix, counted from 1, arrive changed
 *   STANDIN_FASTEST       the variant whose kernels seem far faster than the others; by default as on real cards
 *   STANDIN_LOG           a file that gets the line "FUNCTION CARD" for each call */
#ifndef KINDRED_STANDINS_MACHINE_H
#define KINDRED_STANDINS_MACHINE_H

/* What these declare, and nothing else, is the library's to export. */
#pragma GCC visibility push(default)
#include <cuda.h>
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include "kernels/gpu/driver.h"

#include <pthread.h>

enum { MOST_CARDS = 8, NO_CARD = -1, SMALL_GROUP = 32 };

#define CARD_MEMORY ((size_t)1 << 30)

typedef struct {
    pthread_mutex_t lock; /* guards the rest */
    unsigned flags;
    int users; /* of the primary context */
    size_t held;
    int objects; /* streams, events, libraries and page-locked memory */
    const Variant *loaded;
    Card pocl; /* opened at the first allocation */
} FakeCard;

int machine_card_count(void);
FakeCard *machine_card(int ordinal);
void machine_capability(int ordinal, int *major, int *minor);

/* The caller holds the card's lock. */
void machine_close_pocl(FakeCard *card);

/* The calling thread's card, or NO_CARD. */
int machine_current(void);
void machine_select(int ordinal);

/* The `index`-th number in the variable, or `otherwise`. */
long machine_setting(const char *variable, int index, long otherwise);

/* The seconds that the calling thread's last kernel took. */
double machine_last_launch(void);

void machine_log(const char *what, int ordinal);

/* Logs a call, and returns the code that it is to fail with, or 0. */
int machine_call(const char *function, int ordinal);

/* Begins each function. */
#define CALLED(ordinal)                                                                                                \
    do {                                                                                                               \
        int injected = machine_call(__func__, ordinal);                                                                \
        if (injected) return injected;                                                                                 \
    } while (0)

_Noreturn void machine_abort(const char *complaint);
#define REQUIRE(condition, complaint) ((condition) ? (void)0 : machine_abort(complaint))

#endif
