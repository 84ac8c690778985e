/* The elementary functions, with the same bits on every system. C libraries round theirs
 * differently, so nothing that reaches a pack or a query's answer may call those. libm's exact
 * functions, such as sqrt, floor, fmod and ldexp, need no stand-in.
 *
 * The float forms are right to within their last bit. */
#ifndef SP_CORE_ELEMENTARY_H
#define SP_CORE_ELEMENTARY_H

/* Angles are radians. Beyond a million of them, accuracy falls off. */
double sp_sin(double x);
double sp_cos(double x);
double sp_tan(double x);
double sp_atan2(double y, double x);
double sp_asin(double x);
double sp_acos(double x);

double sp_exp(double x);
double sp_log(double x);
double sp_pow(double x, double y); /* a NaN if `x` is negative */
double sp_cbrt(double x);
double sp_hypot(double x, double y);

static inline double sp_atan(double x)
{
    return sp_atan2(x, 1);
}

static inline double sp_exp2(double x)
{
    return sp_pow(2, x);
}

double sp_log2(double x);

#define SP_FLOAT_FORM(name)                                                                        \
    static inline float name##f(float x)                                                           \
    {                                                                                              \
        return (float)name(x);                                                                     \
    }
SP_FLOAT_FORM(sp_sin)
SP_FLOAT_FORM(sp_cos)
SP_FLOAT_FORM(sp_tan)
SP_FLOAT_FORM(sp_asin)
SP_FLOAT_FORM(sp_acos)
SP_FLOAT_FORM(sp_atan)
SP_FLOAT_FORM(sp_exp)
SP_FLOAT_FORM(sp_exp2)
SP_FLOAT_FORM(sp_log)
SP_FLOAT_FORM(sp_log2)
SP_FLOAT_FORM(sp_cbrt)
#undef SP_FLOAT_FORM

static inline float sp_atan2f(float y, float x)
{
    return (float)sp_atan2(y, x);
}
static inline float sp_powf(float x, float y)
{
    return (float)sp_pow(x, y);
}
static inline float sp_hypotf(float x, float y)
{
    return (float)sp_hypot(x, y);
}

#endif
