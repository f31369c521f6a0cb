// Written by test/ulp/coefficients.ts.
#pragma once

#define LN_2_HIGH (6.93147182e-1f)
#define LN_2_LOW (-1.90465421e-9f)
#define LOG2_E_HIGH (1.44269502e+0f)
#define LOG2_E_LOW (1.92596303e-8f)
#define LOG2_10_HIGH (3.32192802e+0f)
#define LOG10_2_HIGH (3.01030010e-1f)
#define LOG10_2_LOW (-1.43209888e-8f)
#define HALF_PI_HIGH (1.57079637e+0f)
#define HALF_PI_LOW (-4.37113883e-8f)
#define HALF_PI_LOWEST (-1.71512451e-15f)
#define STIRLING_OFFSET_HIGH (4.18938547e-1f)

/// (e^t - 1 - t) / t^2, for t in [-0.347, 0.347].
static constant float EXPM1_TAIL[] = {
    1.98911031e-4f, 1.39337510e-3f, 8.33331048e-3f, 4.16664630e-2f, 1.66666672e-1f, 5.00000000e-1f,
};

/// (sinh x - x) / x^3 at t = x^2, for t in [0, 0.121].
static constant float SINH_TAIL[] = {
    8.35737679e-3f, 1.66666299e-1f,
};

/// (cosh x - 1) / x^2 at t = x^2, for t in [0, 0.121].
static constant float COSH_TAIL[] = {
    1.39339722e-3f, 4.16664630e-2f, 5.00000000e-1f,
};

/// (tanh x - x) / x^3 at t = x^2, for t in [0, 0.391].
static constant float TANH_TAIL[] = {
    -6.09464152e-3f, 2.09957547e-2f, -5.38506098e-2f, 1.33327678e-1f, -3.33333284e-1f,
};

/// (ln(1 + t) - t) / t^2, for t in [-0.293, 0.415].
static constant float LOG_TAIL[] = {
    -7.65682086e-2f, 1.27183601e-1f, -1.31312534e-1f, 1.42056048e-1f, -1.66263863e-1f, 2.00011998e-1f,
    -2.50007868e-1f, 3.33333313e-1f, -4.99999970e-1f,
};

/// 2 (atanh x - x) / (x^3 ln 2) at t = x^2, for t in [0, 0.0295].
static constant float LOG2_RATIO_TAIL[] = {
    3.36622775e-1f, 4.11899984e-1f, 5.77079773e-1f, 9.61796701e-1f,
};

/// (sin x - x) / x^3 at t = x^2, for t in [0, 0.63].
static constant float SIN_TAIL[] = {
    -1.95825240e-4f, 8.33272282e-3f, -1.66666642e-1f,
};

/// (cos x - 1) / x^2 at t = x^2, for t in [0, 0.63].
static constant float COS_TAIL[] = {
    2.44566345e-5f, -1.38875330e-3f, 4.16666493e-2f, -5.00000000e-1f,
};

/// (tan x - x) / x^3 at t = x^2, for t in [0, 0.63].
static constant float TAN_TAIL[] = {
    3.93312704e-3f, 1.03205757e-3f, 1.00591071e-2f, 2.15931833e-2f, 5.39980531e-2f, 1.33332148e-1f,
    3.33333343e-1f,
};

/// (asin x - x) / x^3 at t = x^2, for t in [0, 0.25].
static constant float ASIN_TAIL[] = {
    3.80850248e-2f, 2.65545417e-2f, 4.50013801e-2f, 7.49885514e-2f, 1.66666731e-1f,
};

/// (atan x - x) / x^3 at t = x^2, for t in [0, 1].
static constant float ATAN_TAIL[] = {
    -2.38699722e-3f, 1.35077713e-2f, -3.58715393e-2f, 6.25016913e-2f, -8.65688026e-2f, 1.10337645e-1f,
    -1.42785683e-1f, 1.99997395e-1f, -3.33333313e-1f,
};

/// erf(x) / x at t = x^2, for t in [0, 1].
static constant float ERF_RATIO[] = {
    7.87587487e-5f, -8.01686430e-4f, 5.18908724e-3f, -2.68542115e-2f, 1.12835944e-1f, -3.76126260e-1f,
    1.12837911e+0f,
};

/// log2(erfc(1 + t)), for t in [0, 2.2].
static constant float LOG2_ERFC[] = {
    1.80804971e-4f, -2.19669286e-3f, 1.34483250e-2f, -5.91662526e-2f, -1.21663666e+0f, -3.80718565e+0f,
    -2.66841769e+0f,
};

/// erfc(a) e^(a^2) (a + 2) at t = a / (a + 2) - 1/2, for t in [-0.5, 0.34].
static constant float ERFC_SCALED[] = {
    -3.49234976e-2f, -1.42217144e-1f, -9.03997272e-2f, 1.96541354e-1f, 2.05725923e-1f, -3.44195902e-1f,
    -2.91480660e-1f, 1.11789012e+0f, -1.37432194e+0f, 1.02158272e+0f,
};

/// ln(gamma(2 + t)) / t, for t in [-0.5, 0.5].
static constant float LGAMMA_RATIO[] = {
    -2.50562036e-4f, 5.70251257e-4f, -1.18748483e-3f, 2.87886872e-3f, -7.38592073e-3f, 2.05816254e-2f,
    -6.73522949e-2f, 3.22467029e-1f, 4.22784328e-1f,
};

/// a times the rest of Stirling's series, at t = 1 / a^2, for t in [0, 0.015625].
static constant float STIRLING_TAIL[] = {
    -2.76550185e-3f, 8.33333060e-2f,
};
