// What the CPU's loops over points share.
#pragma once
#include "core/cpu.h"

// The largest count that a step is given at once, so that its points stay in the first-level cache.
enum { RUN_POINTS = 256 };

// A vector loop in which no iteration reads what another writes.
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety) interleave_count(2)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
#define FOR_INDEPENDENT INDEPENDENT FOR_VECTORIZED
