#include "core/geodesy/converter/maps.h"

Linear map_scaling(double x, double y, double z) {
    return (Linear){.x = {x, 0, 0}, .y = {0, y, 0}, .z = {0, 0, z}};
}

Linear map_swapping(bool swap) {
    return swap ? (Linear){.x = {0, 1, 0}, .y = {1, 0, 0}, .z = {0, 0, 1}} : map_identity();
}

static Linear transposed(Linear map) {
    return (Linear){.x = {map.x.x, map.y.x, map.z.x},
                    .y = {map.x.y, map.y.y, map.z.y},
                    .z = {map.x.z, map.y.z, map.z.z}};
}

Linear map_then(Linear first, Linear second) {
    Linear columns = transposed(first);
    return (Linear){.x = linear(&columns, second.x),
                    .y = linear(&columns, second.y),
                    .z = linear(&columns, second.z),
                    .offset = linear(&second, first.offset)};
}

static Point reciprocals(Point row) {
    return point_of(row.x ? 1 / row.x : 0, row.y ? 1 / row.y : 0, row.z ? 1 / row.z : 0);
}

Linear map_inverse(Linear map) {
    Linear inverse = transposed(
        (Linear){.x = reciprocals(map.x), .y = reciprocals(map.y), .z = reciprocals(map.z)});
    inverse.offset = linear(&inverse, point_of(-map.offset.x, -map.offset.y, -map.offset.z));
    return inverse;
}

bool map_is_identity(Linear map) {
    double scaling = fmax(fabs(map.x.x - 1), fmax(fabs(map.y.y - 1), fabs(map.z.z - 1)));
    double offset = fabs(map.offset.x) + fabs(map.offset.y) + fabs(map.offset.z);
    return scaling <= 4 * DBL_EPSILON && offset <= 1e-13;
}
