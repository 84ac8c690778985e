/* Range reduction and a Taylor series, as in Cody and Waite's "Software Manual for the Elementary
 * Functions" (1980). Only IEEE operations are used, in a fixed order. */
#include "runtime/core/base/elementary.h"

#include <math.h>
#include <stdbool.h>

/* Each constant's head has so few bits that its product with a count below 2^20 is exact. */
#define HALF_PI_HEAD 0x1.921fb544p0
#define HALF_PI_TAIL 0x1.0b4611a626331p-34
#define HALF_PI (HALF_PI_HEAD + HALF_PI_TAIL)
#define LN2_HEAD 0x1.62e42feep-1
#define LN2_TAIL 0x1.a39ef35793c76p-33
#define LN2 (LN2_HEAD + LN2_TAIL)

#define MAX_REDUCED_ANGLE 1e6
#define MAX_EXPONENT 750.0 /* e to this power overflows, and its inverse underflows */

/* 1 / n! */
static const double inverse_factorials[18] = {1,
                                              1,
                                              1 / 2.,
                                              1 / 6.,
                                              1 / 24.,
                                              1 / 120.,
                                              1 / 720.,
                                              1 / 5040.,
                                              1 / 40320.,
                                              1 / 362880.,
                                              1 / 3628800.,
                                              1 / 39916800.,
                                              1 / 479001600.,
                                              1 / 6227020800.,
                                              1 / 87178291200.,
                                              1 / 1307674368000.,
                                              1 / 20922789888000.,
                                              1 / 355687428096000.};

/* The sum of x^k / (first + k * step)!, up to the term that `last` divides. */
static double factorial_series(double x, int first, int step, int last)
{
    double sum = 0;
    for (int n = last; n >= first; n -= step)
        sum = sum * x + inverse_factorials[n];
    return sum;
}

/* The sum of x^k / (2k + 1), for an `x` within 0.04 of zero. */
static double odd_series(double x)
{
    double sum = 0;
    for (int n = 23; n > 0; n -= 2)
        sum = sum * x + 1.0 / n;
    return sum;
}

/* MinGW's isfinite draws a warning when it is given a double. */
static bool is_finite_double(double x)
{
    return fabs(x) < INFINITY;
}

static int nearest_integer(double x)
{
    return (int)(x + copysign(0.5, x));
}

/* sin(x + quarters * pi / 2) */
static double turned_sine(double x, int quarters)
{
    if (!(fabs(x) <= MAX_REDUCED_ANGLE))
        x = fmod(x, 4 * HALF_PI);
    if (!is_finite_double(x))
        return x;
    int count = nearest_integer(x * (1 / HALF_PI));
    double rest = x - count * HALF_PI_HEAD - count * HALF_PI_TAIL;
    unsigned quadrant = (unsigned)(count + quarters);
    double value = quadrant & 1 ? factorial_series(-rest * rest, 0, 2, 16)
                                : factorial_series(-rest * rest, 1, 2, 17) * rest;
    return quadrant & 2 ? -value : value;
}

double sp_sin(double x)
{
    return turned_sine(x, 0);
}

double sp_cos(double x)
{
    return turned_sine(x, 1);
}

double sp_tan(double x)
{
    return sp_sin(x) / sp_cos(x);
}

double sp_atan2(double y, double x)
{
    double across = fabs(x);
    double up = fabs(y);
    bool is_steep = up > across;
    double slope = up == across ? (double)(up > 0) : is_steep ? across / up : up / across;
    /* Halving the angle twice brings the slope under 0.2. */
    for (int i = 0; i < 2; i++)
        slope /= 1 + sqrt(1 + slope * slope);
    double angle = 4 * slope * odd_series(-slope * slope);
    angle = is_steep ? HALF_PI - angle : angle;
    return copysign(copysign(1, x) < 0 ? 2 * HALF_PI - angle : angle, y);
}

double sp_asin(double x)
{
    return sp_atan2(x, sqrt((1 - x) * (1 + x)));
}

double sp_acos(double x)
{
    return sp_atan2(sqrt((1 - x) * (1 + x)), x);
}

double sp_exp(double x)
{
    if (!(fabs(x) < MAX_EXPONENT))
        return x < 0 ? 0 : x + INFINITY;
    int count = nearest_integer(x * (1 / LN2));
    return ldexp(factorial_series(x - count * LN2_HEAD - count * LN2_TAIL, 0, 1, 13), count);
}

/* The natural logarithm of x / 2^exponent, which is within a factor of the root of 2 of 1. */
static double log_of_fraction(double x, int *exponent)
{
    *exponent = 0;
    if (!(x > 0 && x < INFINITY))
        return x == 0 ? -INFINITY : x < 0 ? NAN : x;
    double fraction = frexp(x, exponent);
    if (fraction * fraction < 0.5) {
        fraction *= 2;
        --*exponent;
    }
    double ratio = (fraction - 1) / (fraction + 1);
    return 2 * ratio * odd_series(ratio * ratio);
}

double sp_log(double x)
{
    int exponent;
    double rest = log_of_fraction(x, &exponent);
    return rest + exponent * LN2_TAIL + exponent * LN2_HEAD;
}

double sp_log2(double x)
{
    int exponent;
    double rest = log_of_fraction(x, &exponent);
    return rest / LN2 + exponent;
}

/* In base 2, so that whole powers of 2 are exact. */
double sp_pow(double x, double y)
{
    if (y == 0 || x == 1)
        return 1;
    double power = y * sp_log2(x);
    int whole = fabs(power) < 2 * MAX_EXPONENT ? nearest_integer(power) : 0;
    return ldexp(sp_exp((power - whole) * LN2), whole);
}

double sp_cbrt(double x)
{
    if (x == 0 || !is_finite_double(x))
        return x;
    double root = copysign(sp_pow(fabs(x), 1.0 / 3), x);
    return root + (x / (root * root) - root) / 3; /* one step of Newton's method */
}

double sp_hypot(double x, double y)
{
    int exponent = 0;
    if (is_finite_double(x) && is_finite_double(y))
        frexp(fabs(x) > fabs(y) ? x : y, &exponent);
    x = ldexp(x, -exponent);
    y = ldexp(y, -exponent);
    return ldexp(sqrt(x * x + y * y), exponent);
}
