#include "kernels/gpu/pace.h"

#include "kernels/base/array.h"
#include "kernels/device/shapes.h"

enum { FIRST_STEPS = 512, FEWEST_STEPS = 16, MOST_STEPS = 1 << 22, GROWTH = 4 };

LaunchPace pace_start(void) {
    return (LaunchPace){FIRST_STEPS};
}

uint32_t pace_steps(const LaunchPace *pace, double crowding) {
    double steps = MAX(pace->steps / MAX(crowding, 1), FEWEST_STEPS);
    return (uint32_t)steps / STEP_GRAIN * STEP_GRAIN;
}

void pace_learn(LaunchPace *pace, double steps, double load, double seconds) {
    /* The time of a short launch is mostly its fixed cost. */
    if (steps < pace->steps / GROWTH && seconds < PACE_SECONDS) return;
    double fitting = steps * load * PACE_SECONDS / MAX(seconds, 1e-6), most = MIN(pace->steps * GROWTH, MOST_STEPS);
    pace->steps = MAX(MIN(fitting, most), FEWEST_STEPS);
}
