// Geodesy on the GPU.
#pragma once
#include "core/geodesy/plan.h"
#include "gpu/device.h"

BEGIN_C

// Fills the results of a task in host memory, with the same bits as geodesy_on_cpu. The stream
// knows grids by their address, so they must last while it is in use.
bool geodesy_on_gpu(const GeodesyTask *task, GpuStream *stream, Error *error);

enum { GEODESY_BLOCK_POINTS = 256 };

// NULL past the last. Each takes a GeodesyTask, and converts that many points per block.
const GpuKernel *geodesy_kernel_at(int index);
const GpuKernel *geodesy_kernel_for(const Plan *plan);

END_C
