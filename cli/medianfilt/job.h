// A window filter or a stack, as the stages of the pipeline.
#pragma once
#include "cli/common/run.h"
#include "cli/medianfilt/options.h"

// Writes the output `name` and the counts, which are left for the run to commit.
bool job_run(Run *run, const FilterSettings *settings, Inputs *inputs, const char *name,
             Error *error);
