/* Time that only moves forward. */
#ifndef KINDRED_BASE_CLOCK_H
#define KINDRED_BASE_CLOCK_H

/* Seconds since some fixed moment. */
double clock_now(void);

/* Sleeps for the whole time, even if signals arrive. */
void clock_sleep(double seconds);

#endif
