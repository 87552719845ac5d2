// Trigonometry in degrees, without branches or tables, so that it vectorises and gives the same
// bits on every device. Each polynomial is a Chebyshev fit in the square of the reduced argument.
#pragma once
#include "core/portable.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define RADIANS_PER_DEGREE 0.017453292519943295
#define DEGREES_PER_RADIAN 57.29577951308232
// What rounding took from the two above.
#define RADIANS_PER_DEGREE_REST 2.9486522708701687e-19
#define DEGREES_PER_RADIAN_REST (-1.9878495670576283e-15)

typedef struct {
    double sin, cos;
} SinCos;

// From the highest power down. A card fetches one from constant memory in a single instruction,
// where it needs two to spell out a literal.
#ifdef __CUDACC__
#define COEFFICIENTS(name, ...)                                                                    \
    [[maybe_unused]] static __constant__ double name##_ON_CARD[] = {__VA_ARGS__};                  \
    [[maybe_unused]] static const double name[] = {__VA_ARGS__}
#else
#define COEFFICIENTS(name, ...) static const double name[] = {__VA_ARGS__}
#endif

#ifdef __CUDA_ARCH__
#define POLYNOMIAL(name, x) horner(name##_ON_CARD, COUNT_OF(name), x)
#else
#define POLYNOMIAL(name, x) horner(name, COUNT_OF(name), x)
#endif

PORTABLE double horner(const double *coefficients, int count, double x) {
    double sum = coefficients[0];
    FOR_UNROLLED (int i = 1; i < count; i++)
        sum = fma(sum, x, coefficients[i]);
    return sum;
}

PORTABLE uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Negates the value if bit 1 of `quadrant` is set.
PORTABLE double negate_in_lower_half(double value, uint64_t quadrant) {
    uint64_t bits = bits_of(value) ^ ((quadrant & 2) << 62);
    memcpy(&value, &bits, sizeof value);
    return value;
}

COEFFICIENTS(SINE_TERMS, 2.219717144702859e-33, -1.1467754701011947e-27, 4.1412669481111535e-22,
             -9.788384859391768e-17, 1.3496016231628686e-11, -8.860961557012979e-07,
             RADIANS_PER_DEGREE_REST);

COEFFICIENTS(COSINE_TERMS, -2.7667313176695794e-36, 1.667912799345514e-30, -7.227874204196915e-25,
             2.1354943029151806e-19, -3.925831985740801e-14, 3.86632385156299e-09,
             -0.0001523087098933543);

// For angles within 45 degrees of zero.
PORTABLE SinCos sincos_reduced(double degrees) {
    double square = degrees * degrees;
    double odd = POLYNOMIAL(SINE_TERMS, square);
    double even = POLYNOMIAL(COSINE_TERMS, square);
    SinCos result = {fma(degrees, RADIANS_PER_DEGREE, degrees * odd), fma(even, square, 1.0)};
    return result;
}

// Whole quadrants come off exactly, so multiples of 90 give exactly 0 and 1.
PORTABLE SinCos sincos_degrees(double degrees) {
    const double rounder = 0x1.8p52; // Adding it leaves the nearest integer in the lowest bits.
    double shifted = fma(degrees, 1.0 / 90, rounder);
    uint64_t quadrant = bits_of(shifted);
    SinCos reduced = sincos_reduced(fma(shifted - rounder, -90.0, degrees));
    // The low bit is tested as a sign: GCC 16 vectorises no loop that narrows 64 bits to bool.
    bool swap = (int64_t)(quadrant << 63) < 0;
    SinCos result = {negate_in_lower_half(swap ? reduced.cos : reduced.sin, quadrant),
                     negate_in_lower_half(swap ? reduced.sin : reduced.cos, quadrant + 1)};
    return result;
}

COEFFICIENTS(ARCTANGENT_TERMS, -1.098728294024443, 2.2477868848479465, -2.91374060651121,
             3.3564706585393247, -3.81848362035063, 4.407296309103424, -5.208704642324892,
             6.36619766874274, -8.185111358411294, 11.459155902613897, -19.09859317102744,
             DEGREES_PER_RADIAN_REST);

// For tangents of angles within 22.5 degrees of zero.
PORTABLE double atan_reduced(double tangent) {
    double square = tangent * tangent;
    double odd = POLYNOMIAL(ARCTANGENT_TERMS, square);
    return fma(tangent, DEGREES_PER_RADIAN, tangent * odd);
}

// From -180 to 180, for finite arguments; 0 at the origin. The sign of a zero is ignored.
PORTABLE double atan2_degrees(double y, double x) {
    bool steep = fabs(y) > fabs(x);
    double low = steep ? fabs(x) : fabs(y);
    double high = steep ? fabs(y) : fabs(x);
    bool diagonal = low > 0.41421356237309503 * high;
    double rise = diagonal ? low - high : low;
    double run = diagonal ? low + high : high;
    double rest = atan_reduced(rise / (run > 0 ? run : 1.0));
    // The multiple of 45 is mirrored apart from the rest, so that the sum is rounded once.
    double base = diagonal ? 45.0 : steep ? 90.0 : 0.0;
    rest = steep ? -rest : rest;
    double angle = (x < 0 ? 180 - base : base) + (x < 0 ? -rest : rest);
    return y < 0 ? -angle : angle;
}
