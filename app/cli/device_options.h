/* The options that choose the hardware, and the lines that tell of it. `search` and `run` share them. */
#ifndef KINDRED_CLI_DEVICE_OPTIONS_H
#define KINDRED_CLI_DEVICE_OPTIONS_H

#include "app/cli/options.h"
#include "app/engine/devices.h"
#include "app/job/run.h"

/* Its struct is DeviceRequest. */
extern const OptionGroup DEVICE_OPTIONS;

/* Says why a better back end is not used, if `passed_over` has a reason, and which devices are. */
void devices_describe(const Engine *engine, const Error *passed_over, const Observer *observer);

/* Says how much was computed, and how fast. */
void run_describe(const RunReport *report, const Observer *observer);

#endif
