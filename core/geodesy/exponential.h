// Logarithms and exponentials, made like the trigonometry of maths.h.
#pragma once
#include "core/geodesy/maths.h"

#define LOG_OF_TWO 0.6931471805599453
#define LOG_OF_TWO_REST 2.3190468138462996e-17

PORTABLE double number_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

COEFFICIENTS(LOGARITHM_TERMS, 0.1512936737832525, 0.15282488879865877, 0.18184660788060966,
             0.2222218181492256, 0.2857142884424206, 0.39999999999310293, 0.6666666666666695, 2.0);

// log(above / below) with one division, for numbers whose ratio is positive and far from overflow.
PORTABLE double log_ratio(double above, double below) {
    const uint64_t bias = 2048;
    // The difference of the bits is nearly the binary logarithm.
    uint64_t power = (bits_of(above) - bits_of(below) + (bias << 52) + (1ULL << 51)) >> 52;
    double near = number_of(bits_of(below) + ((power - bias) << 52));
    double ratio = (above - near) / (above + near);
    double square = ratio * ratio;
    double odd = POLYNOMIAL(LOGARITHM_TERMS, square);
    double octaves = number_of(bits_of(0x1p52) | power) - (0x1p52 + 2048);
    return fma(octaves, LOG_OF_TWO, ratio * odd);
}

COEFFICIENTS(EXPONENTIAL_TERMS, 2.5105337938760713e-08, 2.762023160875001e-07,
             2.7557255109098465e-06, 2.4801520994318236e-05, 0.00019841269875050602,
             0.0013888888917408333, 0.00833333333332607, 0.04166666666662374, 0.1666666666666667,
             0.5000000000000001);

// The argument is held within 150 of zero, so that the result's fourth power is still a number.
PORTABLE double bounded_exp(double x) {
    const double rounder = 0x1.8p52;
    x = fabs(x) < 150 ? x : copysign(150.0, x);
    double shifted = fma(x, 1 / LOG_OF_TWO, rounder);
    double octaves = shifted - rounder;
    double rest = fma(octaves, -LOG_OF_TWO_REST, fma(octaves, -LOG_OF_TWO, x));
    double sum = POLYNOMIAL(EXPONENTIAL_TERMS, rest);
    sum = fma(fma(sum, rest, 1.0), rest, 1.0);
    return number_of(bits_of(sum) + (bits_of(shifted) << 52));
}
