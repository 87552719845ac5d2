#include "core/geodesy/converter/linear_steps.h"

#include "core/geodesy/maths.h"

#include <proj.h>
#include <stdlib.h>
#include <string.h>

// In metres or radians.
static const struct {
    const char *name;
    double size;
} UNITS[] = {{"m", 1},
             {"km", 1000},
             {"cm", 0.01},
             {"mm", 0.001},
             {"ft", 0.3048},
             {"us-ft", 1200.0 / 3937},
             {"yd", 0.9144},
             {"link", 0.201168},
             {"rad", 1},
             {"deg", RADIANS_PER_DEGREE},
             {"grad", M_PI / 200}};

// Its value, leaving it marked as not understood until parameter_text reads it.
static const char *peek(const Parameters *parameters, const char *key) {
    Parameters copy = *parameters;
    return parameter_text(&copy, key);
}

static double unit_size(Parameters *parameters, const char *key) {
    const char *name = peek(parameters, key);
    for (size_t i = 0; name && i < COUNT_OF(UNITS); i++)
        if (strcmp(name, UNITS[i].name) == 0 && parameter_text(parameters, key))
            return UNITS[i].size;
    return parameter_number(parameters, key, 1);
}

// Axes count from 1, and are negative where reversed.
static bool reordering(const long order[3], Linear *map) {
    Point rows[3];
    unsigned seen = 0;
    for (int i = 0; i < 3; i++) {
        long axis = labs(order[i]);
        double sign = order[i] < 0 ? -1 : 1;
        rows[i] = point_of(axis == 1 ? sign : 0, axis == 2 ? sign : 0, axis == 3 ? sign : 0);
        seen |= axis <= 3 ? 1U << axis : 0;
    }
    if (seen == 14)
        *map = (Linear){.x = rows[0], .y = rows[1], .z = rows[2]};
    return seen == 14;
}

static Linear map_of_order(Parameters *parameters) {
    Linear map = map_identity();
    const char *text = peek(parameters, "order");
    long order[3] = {1, 2, 3};
    for (int i = 0; text && *text && i < 3; i++) {
        char *end = NULL;
        order[i] = strtol(text, &end, 10);
        text = end + (*end == ',');
    }
    if (text && !*text && reordering(order, &map))
        parameter_text(parameters, "order");
    return map;
}

static Linear map_of_axis(Parameters *parameters) {
    static const char DIRECTIONS[] = "dsw enu";
    Linear map = map_identity();
    const char *text = peek(parameters, "axis");
    if (!text || strlen(text) != 3 || strspn(text, DIRECTIONS) != 3)
        return map;
    long order[3];
    for (int i = 0; i < 3; i++)
        order[i] = strchr(DIRECTIONS, text[i]) - DIRECTIONS - 3;
    if (reordering(order, &map))
        parameter_text(parameters, "axis");
    return map;
}

static Linear map_of_meridian(Parameters *parameters) {
    Linear map = map_identity();
    const char *meridian = parameter_text(parameters, "pm");
    if (!meridian)
        return map;
    for (const PJ_PRIME_MERIDIANS *known = proj_list_prime_meridians(); known->id; known++)
        if (strcmp(meridian, known->id) == 0)
            meridian = known->defn;
    map.offset.x = -proj_dmstor(meridian, NULL);
    return map;
}

// PROJ gives heights the horizontal unit too.
Linear map_after_projection(Parameters *parameters) {
    double size = peek(parameters, "units") ? unit_size(parameters, "units")
                                            : parameter_number(parameters, "to_meter", 1);
    return map_scaling(1 / size, 1 / size, 1 / size);
}

bool map_of_step(ProjStep *step, Linear *map) {
    Parameters *parameters = &step->parameters;
    *map = map_identity();
    if (proj_step_is(step, "axisswap")) {
        *map = map_then(map_of_order(parameters), map_of_axis(parameters));
    } else if (proj_step_is(step, "unitconvert")) {
        double xy = unit_size(parameters, "xy_in") / unit_size(parameters, "xy_out");
        *map = map_scaling(xy, xy, unit_size(parameters, "z_in") / unit_size(parameters, "z_out"));
    } else if (proj_step_is(step, "geogoffset")) {
        double arcsecond = RADIANS_PER_DEGREE / 3600;
        map->offset = point_of(parameter_number(parameters, "dlon", 0) * arcsecond,
                               parameter_number(parameters, "dlat", 0) * arcsecond,
                               parameter_number(parameters, "dh", 0));
    } else if (proj_step_is(step, "longlat")) {
        Ellipsoid unused;
        (void)parameters_ellipsoid(parameters, &unused);
        *map = map_of_meridian(parameters);
    } else {
        return proj_step_is(step, "noop");
    }
    return true;
}
