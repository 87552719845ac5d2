// What the tests of datum steps share.
#pragma once
#include "tests/geodesy/step_text.h"

#include <proj.h>

// Between our order and units and PROJ's.
static inline Point swap_angles(Point point, double factor) {
    return point_of(point.y * factor, point.x * factor, point.z);
}

// NaN where PROJ rejects the point.
static inline Point proj_result(PJ *operation, bool inverse, Point point, double epoch) {
    PJ_DIRECTION direction = inverse ? PJ_INV : PJ_FWD;
    if (proj_angular_input(operation, direction))
        point = swap_angles(point, RADIANS_PER_DEGREE);
    proj_errno_reset(operation);
    PJ_XYZ xyz = proj_trans(operation, direction, proj_coord(point.x, point.y, point.z, epoch)).xyz;
    point = point_if_finite(point_of(xyz.x, xyz.y, xyz.z));
    return proj_angular_output(operation, direction) ? swap_angles(point, DEGREES_PER_RADIAN)
                                                     : point;
}

#define HELMERT_7 "proj=helmert x=446.448 y=-125.157 z=542.06 rx=0.15 ry=0.247 rz=0.842 s=-20.489"
#define HELMERT_14                                                                                 \
    "proj=helmert x=1.0053 y=-1.9021 z=-0.5416 rx=0.0268 ry=-0.0004 rz=0.0109 s=0.00037 "          \
    "dx=0.0008 dy=-0.0006 dz=-0.0014 drx=0.0015 dry=-0.0012 drz=0.0012 ds=-0.00007 t_epoch=2010"
