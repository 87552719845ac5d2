#pragma once
#include "gpu/device.h"

// lla2ecef as it is usually written, with CUDA's sin and cos. It takes a GeodesyTask.
extern const GpuKernel TEXTBOOK_LLA2ECEF;
