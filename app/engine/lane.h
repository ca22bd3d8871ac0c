/* A lane: one device, and the thread that drives it during a run. */
#ifndef KINDRED_ENGINE_LANE_H
#define KINDRED_ENGINE_LANE_H

#include "app/engine/known_answer.h"
#include "app/engine/relay.h"
#include "app/engine/sampler.h"
#include "app/engine/stopwatch.h"
#include "kernels/base/bytes.h"

#include <stdatomic.h>

/* The device's gate points to it, so it must not move. */
typedef struct {
    size_t number;
    DeviceChoice choice;
    Bytes vendor, variant; /* the text of the choice's strings */
    Device *device;
    Error failure; /* the one that left the device unusable */
    Pace pace;
    Stopwatch watch;
    atomic_bool halted;
    /* During a run: */
    pthread_t thread;
    Relay *relay;
    const Search *search;
    Sampler sampler;
    EngineWork unreported; /* it travels with the next piece */
} Lane;

/* Opens the device and tests it, twice if need be. lane_close must follow, also after a failure. */
bool lane_open(Lane *lane, size_t number, const DeviceChoice *choice, Gate gate, const KnownAnswer *test, Error *error);
void lane_close(Lane *lane);

/* Comes before each lane_start. It opens a device anew that failed with a wrong answer; any other failure stands. */
bool lane_recover(Lane *lane, Error *error);

/* The thread claims batches and puts their pieces until none is left. If it fails, it closes the relay. */
bool lane_start(Lane *lane, Relay *relay, const Search *search, Suspect suspect, Error *error);

/* Has the device drop what it is doing, without waiting for that. */
void lane_halt(Lane *lane);
void lane_join(Lane *lane);

/* Puts the device's name before the message, if the device is at fault. Always false. */
bool lane_blame(const Lane *lane, Error *error);

#endif
