// The network kernels, and what their launcher must know of them.
#pragma once
#include "core/rank/network/aim.h"
#include "core/rank/network/shapes.h"
#include "gpu/stream.h"

BEGIN_C

// A block is a grid of tiles, one per thread. Below 32 bits a thread has two, packed in the halves
// of its registers: side by side in a flat kernel, and a block's height apart in a staged one.
enum {
    BLOCK_TILES_ACROSS = 32,
    BLOCK_TILES_DOWN = 4,
    NETWORK_THREADS = BLOCK_TILES_ACROSS * BLOCK_TILES_DOWN,
};

typedef struct {
    RankTask task;
    Aim aim;
    uint32_t minus_one; // Given at run time to hide it from the compiler. See lanes_other.
} NetworkLaunch;

// For windows 3, 5, ..., ending in a zeroed entry.
extern const GpuKernel flat_kernels_8[], flat_kernels_16[], flat_kernels_32[], flat_kernels_64[],
    flat_kernels_float[];
extern const GpuKernel staged_kernels_8[], staged_kernels_16[], staged_kernels_32[],
    staged_kernels_64[];

// A staged kernel's shared memory, in registers' worth: its candidates, then a plane of keys and,
// where there are holes, one of masks.
enum { STAGED_PHASE = BLOCK_TILES_ACROSS + LARGEST_STAGED / TILE_SIDE + 1 };
#define STAGED_CANDIDATE_WORDS(window) ((ROOT_CANDIDATES(window) + 1) * NETWORK_THREADS)
#define STAGED_ROWS(window) (BLOCK_TILES_DOWN * TILE_SIDE + (window) - 1)
#define STAGED_PLANE_WORDS(window) (STAGED_ROWS(window) * TILE_SIDE * STAGED_PHASE)

// The largest window that has a kernel which this card can run.
int network_largest_window(const RankTask *task, const GpuStream *stream);
bool network_launch(const RankTask *task, void *scratch, GpuStream *stream, Error *error);
const GpuKernel *network_kernel_at(int index);

END_C
