#include "core/geodesy/cpu.h"

#include "core/geodesy/simd/run_plan.h"

void geodesy_on_cpu(const GeodesyTask *task) {
    ISA_PICK(run_plan)(task);
}
