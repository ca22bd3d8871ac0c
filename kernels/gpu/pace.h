/* Sizes launches by time. A long one freezes the desktop, and Windows resets a card after two seconds of it. */
#ifndef KINDRED_GPU_PACE_H
#define KINDRED_GPU_PACE_H

#include <stdint.h>

#define PACE_SECONDS 0.04

typedef struct {
    double steps; /* what a fully loaded device does in PACE_SECONDS, as far as is known */
} LaunchPace;

/* Short enough for the slowest device. */
LaunchPace pace_start(void);

/* The steps for a launch that has `crowding` times the groups of a full load; a multiple of STEP_GRAIN. */
uint32_t pace_steps(const LaunchPace *pace, double crowding);

/* Learns from a launch of `steps` steps that loaded the device to the share `load`, from 0 to 1. */
void pace_learn(LaunchPace *pace, double steps, double load, double seconds);

#endif
