#include "core/geodesy/parameters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool parameters_add(Parameters *parameters, const char *key, const char *value) {
    if (parameters->count == MOST_PARAMETERS)
        return false;
    parameters->entries[parameters->count].key = key;
    parameters->entries[parameters->count].value = value;
    parameters->entries[parameters->count++].understood = false;
    return true;
}

static int find(const Parameters *parameters, const char *key) {
    for (int i = 0; i < parameters->count; i++)
        if (strcmp(parameters->entries[i].key, key) == 0)
            return i;
    return -1;
}

const char *parameter_text(Parameters *parameters, const char *key) {
    int i = find(parameters, key);
    if (i < 0)
        return NULL;
    parameters->entries[i].understood = true;
    return parameters->entries[i].value;
}

bool parameter_flag(Parameters *parameters, const char *key) {
    int i = find(parameters, key);
    return i >= 0 && !*parameters->entries[i].value && parameter_text(parameters, key);
}

double parameter_number(Parameters *parameters, const char *key, double otherwise) {
    int i = find(parameters, key);
    if (i < 0)
        return otherwise;
    const char *text = parameters->entries[i].value;
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number))
        return otherwise;
    parameters->entries[i].understood = true;
    return number;
}

bool parameters_ellipsoid(Parameters *parameters, Ellipsoid *ellipsoid) {
    double radius = parameter_number(parameters, "R", 0);
    double a = radius > 0 ? radius : parameter_number(parameters, "a", 0);
    if (a <= 0) {
        const char *name = parameter_text(parameters, "ellps");
        Error ignored;
        return ellipsoid_parse(name ? name : "GRS80", ellipsoid, &ignored);
    }
    double f = 0;
    if (radius <= 0 && find(parameters, "rf") >= 0)
        f = 1 / parameter_number(parameters, "rf", 0);
    else if (radius <= 0 && find(parameters, "f") >= 0)
        f = parameter_number(parameters, "f", -1);
    else if (radius <= 0)
        f = (a - parameter_number(parameters, "b", a)) / a;
    *ellipsoid = ellipsoid_of(a, f > 0 ? 1 / f : 0);
    return f >= 0 && f < 1;
}

const char *parameters_left(const Parameters *parameters) {
    for (int i = 0; i < parameters->count; i++)
        if (!parameters->entries[i].understood)
            return parameters->entries[i].key;
    return NULL;
}
