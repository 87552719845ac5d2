// Sets coordinates aside and brings them back, as PROJ's push and pop do. Each coordinate has room
// for one value, and a pop must follow its push.
#pragma once
#include "core/geodesy/point.h"

enum { MASK_X = 1, MASK_Y = 2, MASK_Z = 4, MASK_ALL = 7 };

// What is kept after a push.
PORTABLE Point stack_push(unsigned mask, Point point, Point kept) {
    return point_of(mask & MASK_X ? point.x : kept.x, mask & MASK_Y ? point.y : kept.y,
                    mask & MASK_Z ? point.z : kept.z);
}

// A point that was rejected since the push stays so.
PORTABLE Point stack_pop(unsigned mask, Point point, Point kept) {
    return point_if(point.x == point.x, stack_push(mask, kept, point));
}
