#pragma once
#include "core/cpu.h"
#include "core/geodesy/plan.h"

typedef void RunPlan(const GeodesyTask *task);
ISA_DECLARE(RunPlan, run_plan);
