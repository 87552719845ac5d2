// Runs a pipeline through PROJ one step at a time, to get past its approximate inverses: each is
// corrected until the step's forward direction leads back to its input.
#pragma once
#include "core/geodesy/converter/context.h"

typedef struct Stepwise Stepwise;

// NULL for a pipeline that cannot be taken apart.
Stepwise *stepwise_open(Context *context, const char *text);
void stepwise_close(Stepwise *stepwise); // Accepts NULL.
PJ_COORD stepwise_run(Stepwise *stepwise, PJ_COORD point);
