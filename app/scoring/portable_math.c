#include "app/scoring/portable_math.h"

#include "kernels/base/array.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

_Static_assert(FLT_EVAL_METHOD == 0, "x87 arithmetic rounds differently: build with -msse2 -mfpmath=sse");

/* ln 2 in two parts. The first has 32 bits, so its product with an exponent is exact. */
#define LN_2_HIGH 0x1.62e42feep-1
#define LN_2_LOW 0x1.a39ef35793c76p-33
#define SQRT_HALF 0.7071067811865476
#define NORMAL_PEAK 0.3989422804014327

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

double portable_exp(double x) {
    static const double taylor[] = {
        1.0 / 6227020800, 1.0 / 479001600, 1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040,
        1.0 / 720,        1.0 / 120,       1.0 / 24,       1.0 / 6,       1.0 / 2,      1,           1};
    if (x < -708) return 0;
    int doublings = (int)(x * (1 / LN_2) + (x < 0 ? -0.5 : 0.5));
    double rest = x - doublings * LN_2_HIGH - doublings * LN_2_LOW, sum = 0;
    for (size_t i = 0; i < COUNT_OF(taylor); i++) sum = sum * rest + taylor[i];
    return sum * power_of_two(doublings);
}

/* ln f = 2 (t + t^3/3 + t^5/5 + ...) with t = (f - 1)/(f + 1), which is small for f between 0.71 and 1.41. */
double portable_log(double x) {
    int doublings;
    double fraction = frexp(x, &doublings);
    if (fraction < SQRT_HALF) fraction *= 2, doublings--;
    double t = (fraction - 1) / (fraction + 1), sum = 0;
    for (int odd = 23; odd > 0; odd -= 2) sum = sum * (t * t) + 1.0 / odd;
    return doublings * LN_2_HIGH + (2 * t * sum + doublings * LN_2_LOW);
}

/* The area from 0 to z over the density at z: z + z^3/3 + z^5/(3 * 5) + ... */
static double centre_ratio(double z) {
    double term = z, sum = z;
    for (int odd = 3; fabs(term) > DBL_EPSILON * fabs(sum); odd += 2) {
        term *= z * z / odd;
        sum += term;
    }
    return sum;
}

/* The area beyond z over the density at z, by Laplace's continued fraction 1/(z + 1/(z + 2/(z + ...))). It converges
 * faster the further out z is. */
static double tail_ratio(double z) {
    double numerator = z, denominator = 1;
    for (int depth = 10 + (int)(400 / (z * z)); depth > 0; depth--) {
        double next = z * numerator + depth * denominator;
        denominator = numerator;
        numerator = next;
    }
    return denominator / numerator;
}

Normal portable_normal(double z) {
    double density = NORMAL_PEAK * portable_exp(-z * z / 2);
    if (fabs(z) < 3) return (Normal){density, 0.5 + density * centre_ratio(z)};
    double tail = density > 0 ? density * tail_ratio(fabs(z)) : 0;
    return (Normal){density, z < 0 ? tail : 1 - tail};
}
