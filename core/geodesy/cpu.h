// Geodesy on the CPU.
#pragma once
#include "core/geodesy/plan.h"

BEGIN_C

// On the calling thread, with the best instruction set.
void geodesy_on_cpu(const GeodesyTask *task);

END_C
