// The parameters of one step of a PROJ pipeline. Reading one marks it as understood; a step with a
// parameter that nobody understood is left to PROJ.
#pragma once
#include "core/geodesy/ellipsoid.h"

BEGIN_C

enum { MOST_PARAMETERS = 48 };

typedef struct {
    int count;
    struct {
        const char *key, *value; // Without the +. A flag's value is "".
        bool understood;
    } entries[MOST_PARAMETERS];
} Parameters;

// False if there is no room. The strings must outlive the parameters.
bool parameters_add(Parameters *parameters, const char *key, const char *value);
// NULL if absent.
const char *parameter_text(Parameters *parameters, const char *key);
bool parameter_flag(Parameters *parameters, const char *key);
// `otherwise` if absent. One that is not a plain number gives that too, and stays not understood.
// Angles are in degrees.
double parameter_number(Parameters *parameters, const char *key, double otherwise);
// From +ellps, +R, or +a with +b, +f or +rf; GRS80 without any, as in PROJ.
bool parameters_ellipsoid(Parameters *parameters, Ellipsoid *ellipsoid);
// The key of the first parameter that was not understood, or NULL.
const char *parameters_left(const Parameters *parameters);

END_C
