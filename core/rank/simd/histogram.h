// Any percentile of a rectangle of 8-bit pixels, in a time that does not depend on its size.
#pragma once
#include "core/cpu.h"
#include "core/rank/task.h"

// Named after the bits that a count of the window's cells takes.
bool ISA_NAME(run_histograms_16)(const RankTask *task, Buffer *scratch, Error *error);
bool ISA_NAME(run_histograms_32)(const RankTask *task, Buffer *scratch, Error *error);
