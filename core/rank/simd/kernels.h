// The CPU kernels of one key width and instruction set.
#pragma once
#include "core/cpu.h"
#include "core/rank/keys.h"

// finish_pixel for `length` results along a row. `counts` is NULL where every window is whole.
void VARIANT(finish_row)(const RankTask *task, int x, int y, int length, const Key *low,
                         const Key *high, const uint32_t *counts);

bool VARIANT(run_extreme)(const RankTask *task, Buffer *scratch, Error *error);
bool VARIANT(run_list)(const RankTask *task, Buffer *scratch, Error *error);
bool VARIANT(run_mode)(const RankTask *task, Buffer *scratch, Error *error);
bool VARIANT(run_networks)(const RankTask *task, Buffer *scratch, Error *error);
bool VARIANT(run_selector)(const RankTask *task, Buffer *scratch, Error *error);

// For a loop that is too short for a vector of 64-bit keys, or that divides them.
#if KEY_BITS < 64
#define FOR_VECTORIZED_BELOW_64_BITS FOR_VECTORIZED
#else
#define FOR_VECTORIZED_BELOW_64_BITS for
#endif
