// Linked around geoconv's CPU kernel: adds PLANTED_ERROR to the third result of each point whose
// first coordinate is PLANTED_AT.
#include "core/geodesy/cpu.h"

#include <stdlib.h>

void __real_geodesy_on_cpu(const GeodesyTask *task);

static double setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 0;
}

void __wrap_geodesy_on_cpu(const GeodesyTask *task) {
    __real_geodesy_on_cpu(task);
    double at = setting("PLANTED_AT");
    double error = setting("PLANTED_ERROR");
    for (size_t i = 0; i < task->count; i++)
        if (task->input.x[i] == at)
            task->results.z[i] += error;
}
