// The steps of rank_on_gpu, for a benchmark that times the kernel alone.
#pragma once
#include "core/rank/task.h"
#include "gpu/device.h"

BEGIN_C

// A task whose block is in a stream's device memory.
typedef struct {
    RankTask task;
    void *scratch;
} ResidentTask;

bool resident_upload(ResidentTask *resident, const RankTask *task, GpuStream *stream, Error *error);
bool resident_launch(const ResidentTask *resident, GpuStream *stream, Error *error);
// Waits for the kernel.
bool resident_download(const ResidentTask *resident, const RankBlock *host, GpuStream *stream,
                       Error *error);

END_C
