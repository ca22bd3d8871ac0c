#include "kernels/base/quantity.h"

#include "kernels/base/error.h"

#include <stdarg.h>

static PRINTF_LIKE(1) Quantity quantity_format(const char *format, ...) {
    Quantity quantity;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(quantity.text, sizeof quantity.text, format, arguments);
    va_end(arguments);
    return quantity;
}

Quantity quantity_count(uint64_t count) {
    if (count < 1000) return quantity_format("%u", (unsigned)count);
    return quantity_format("%s,%03u", quantity_count(count / 1000).text, (unsigned)(count % 1000));
}

Quantity quantity_of(uint64_t count, const char *noun) {
    return quantity_format("%s %s%s", quantity_count(count).text, noun, count == 1 ? "" : "s");
}

Quantity quantity_scaled(double value) {
    if (value < 999.5) return quantity_format("%.0f ", value);
    const char *prefix = "kMGTPEZ";
    for (value /= 1000; value >= 999.5 && prefix[1]; prefix++) value /= 1000;
    return quantity_format("%.*f %c", (value < 9.995) + (value < 99.95), value, *prefix);
}

Quantity quantity_bytes(double bytes) {
    return quantity_format("%sB", quantity_scaled(bytes).text);
}

Quantity quantity_duration(double seconds) {
    enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, YEAR = 365 * DAY };
    if (seconds < MINUTE) return quantity_format("%.*f s", seconds < 9.95, seconds);
    if (seconds >= 2 * YEAR) return quantity_format("%.1f years", seconds / YEAR);
    int whole = (int)seconds;
    if (whole < HOUR) return quantity_format("%d min %d s", whole / MINUTE, whole % MINUTE);
    if (whole < 3 * DAY) return quantity_format("%d h %d min", whole / HOUR, whole % HOUR / MINUTE);
    return quantity_format("%.0f days", seconds / DAY);
}
