/* Numbers as people like to read them. Each call returns its text by value: printf("%s", quantity_bytes(n).text). */
#ifndef KINDRED_BASE_QUANTITY_H
#define KINDRED_BASE_QUANTITY_H

#include <stdint.h>

typedef struct {
    char text[64];
} Quantity;

/* "9,055,569" */
Quantity quantity_count(uint64_t count);

/* "1 unit", "2,048 units", for a noun whose plural adds an s. */
Quantity quantity_of(uint64_t count, const char *noun);

/* Three digits and a decimal prefix: "4.52 T", "310 k", "12 ". The unit goes straight after it. */
Quantity quantity_scaled(double value);

/* "64.0 MB" */
Quantity quantity_bytes(double bytes);

/* "0.4 s", "42 s", "3 min 20 s", "5 h 12 min", "17 days", "2.4 years" */
Quantity quantity_duration(double seconds);

#endif
