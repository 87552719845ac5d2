// What the processor offers, and dispatch to the kernels compiled for it.
#pragma once
#include "core/portable.h"

BEGIN_C

typedef enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512 } Isa;

Isa cpu_isa(void); // The best that this processor has, unless cpu_use_isa chose another.
const char *cpu_isa_name(Isa isa);
// False if the name is unknown or the processor lacks that set. Call before starting threads.
bool cpu_use_isa(const char *name);

// The CPUs that this process may use: its affinity, capped by its cgroup's quota.
int cpu_count(void);

END_C

// A file given to CMake's add_isa_sources defines ISA_NAME(f). Its header says
// ISA_DECLARE(FunctionType, f), and callers write ISA_PICK(f)(arguments).
#define ISA_NAME(name) JOIN(JOIN(name, _), ISA)
#ifdef __x86_64__
#define ISA_DECLARE(type, name) extern type name##_baseline, name##_avx2, name##_avx512
#define ISA_PICK(name)                                                                             \
    (cpu_isa() == ISA_AVX512 ? name##_avx512                                                       \
     : cpu_isa() == ISA_AVX2 ? name##_avx2                                                         \
                             : name##_baseline)
#else
#define ISA_DECLARE(type, name) extern type name##_baseline
#define ISA_PICK(name) name##_baseline
#endif

// A hot loop of such a file, which the compiler must vectorise for AVX2 and AVX-512.
// scripts/check_vectorization.py redefines this to find and check each one.
#ifndef FOR_VECTORIZED
#define FOR_VECTORIZED for
#endif

#if defined(__AVX512BW__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif
