// A batch's kernels, on the device that the run chooses.
#pragma once
#include "cli/common/run.h"
#include "core/geodesy/plan.h"
#include "io/points/batch.h"

typedef struct {
    RowDevice rows; // For the batch's own field.
    const Run *run;
    PointBatch *batch;
} Dispatch;

Dispatch dispatch_for(const Run *run, PointBatch *batch);
// As ConverterBatch.run_plan. Without a dispatch it runs on the CPU.
bool dispatch_plan(void *dispatch, const GeodesyTask *task, Error *error);

// NULL past the last.
const GpuKernel *geoconv_kernel_at(int index);
