// The way into the CPU kernels: one function per key width and instruction set.
#pragma once
#include "core/cpu.h"
#include "core/rank/task.h"

typedef bool CpuKernel(const RankTask *task, Buffer *scratch, Error *error);

ISA_DECLARE(CpuKernel, run_task_8);
ISA_DECLARE(CpuKernel, run_task_16);
ISA_DECLARE(CpuKernel, run_task_32);
ISA_DECLARE(CpuKernel, run_task_64);
