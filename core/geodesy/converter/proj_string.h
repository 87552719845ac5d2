// A PROJ string, taken apart into its steps.
#pragma once
#include "core/geodesy/parameters.h"

#include <stddef.h>

enum { MOST_PROJ_STEPS = 40 };

typedef struct {
    const char *name; // The value of +proj.
    bool inverse;
    Parameters parameters; // Without +proj and +inv.
} ProjStep;

typedef struct {
    int count;
    ProjStep steps[MOST_PROJ_STEPS];
    char words[]; // What the steps point into.
} ProjString;

// To be freed. NULL for one that is too long, or a pipeline with parameters of its own.
ProjString *proj_string_parse(const char *text);
// A pipeline of that step alone, run forward. False if it does not fit.
bool proj_step_print(const ProjStep *step, char *text, size_t size);

bool proj_step_is(const ProjStep *step, const char *name);
// The coordinates that a push or pop names: bit 0 for +v_1, and so on.
unsigned proj_step_mask(ProjStep *step);
