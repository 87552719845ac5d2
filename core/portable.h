// What lets one function be compiled by both the C compiler and nvcc.
#pragma once

#ifdef __CUDACC__
#define PORTABLE static __host__ __device__ __forceinline__
#else
#define PORTABLE static inline __attribute__((always_inline))
#endif

// A loop that is fully unrolled, so that the arrays it indexes can live in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define FOR_UNROLLED _Pragma("unroll") for
#elif defined(__CUDACC__)
#define FOR_UNROLLED for
#else
#define FOR_UNROLLED _Pragma("GCC unroll 256") for
#endif

#ifdef __CUDA_ARCH__
#define FOR_UNROLLED_ON_GPU FOR_UNROLLED
#define FOR_ROLLED _Pragma("unroll 1") for
#elif defined(__CUDACC__)
#define FOR_UNROLLED_ON_GPU for
#define FOR_ROLLED for
#else
#define FOR_UNROLLED_ON_GPU for
#define FOR_ROLLED _Pragma("GCC unroll 1") for
#endif

#ifdef __cplusplus
#define BEGIN_C extern "C" {
#define END_C }
#else
#define BEGIN_C
#define END_C
#endif

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define TEXT_NOW(name) #name
#define TEXT(name) TEXT_NOW(name)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define DIVIDE_UP(n, unit) (((n) + (unit) - 1) / (unit))
#define ROUND_UP(n, unit) (DIVIDE_UP(n, unit) * (unit))
