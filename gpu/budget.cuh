// Every kernel states how many registers a thread may use.
#pragma once

// The budgets were fitted to this architecture and compiler. Others get room to spare, so that a
// slightly different allocation does not fail their build.
#if __CUDA_ARCH__ == 900 && __CUDACC_VER_MAJOR__ == 13 && __CUDACC_VER_MINOR__ == 0
#define TUNED 1
#else
#define TUNED 0
#endif

#ifdef REGISTER_BUDGET
#define BUDGET_IN_FORCE(registers) REGISTER_BUDGET
#else
#define BUDGET_IN_FORCE(registers) (TUNED ? (registers) : (registers) * 3 / 2 + 16)
#endif

// ptxas takes the budget as the number of blocks that must share a multiprocessor's registers. It
// rejects more blocks than the architecture has threads for.
#if __CUDA_ARCH__ == 750
constexpr int RESIDENT_THREADS = 1024;
#elif __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
constexpr int RESIDENT_THREADS = 2048;
#else
constexpr int RESIDENT_THREADS = 1536;
#endif

constexpr int blocks_within_budget(int threads, int registers) {
    int resident = 65536 / registers < RESIDENT_THREADS ? 65536 / registers : RESIDENT_THREADS;
    return resident < threads ? 1 : resident / threads;
}

#define KERNEL(threads, registers)                                                                 \
    __global__ void __launch_bounds__(threads,                                                     \
                                      blocks_within_budget(threads, BUDGET_IN_FORCE(registers)))
