#include "core/geodesy/frame.h"

#include <stddef.h>

constexpr double LONGEST = 1e15; // Beyond it a double no longer holds decimetres.

const Frame FRAME_LLA = {
    .name = "lla",
    .axes = {{"lat", "latitude", "lat latitude y", "NS", 90, 1, false},
             {"lon", "longitude", "lon long lng longitude x", "EW", 360, 1, false},
             {"h", "height", "h alt altitude height elev elevation z", NULL, LONGEST, 1, true}},
    .second_is_x = true,
};

const Frame FRAME_ECEF = {
    .name = "ecef",
    .axes = {{"x", "x", "x", NULL, LONGEST, 1, false},
             {"y", "y", "y", NULL, LONGEST, 1, false},
             {"z", "z", "z", NULL, LONGEST, 1, false}},
};

const Frame FRAME_ENU = {
    .name = "enu",
    .axes = {{"east", "east", "east x", NULL, LONGEST, 1, false},
             {"north", "north", "north y", NULL, LONGEST, 1, false},
             {"up", "up", "up z", NULL, LONGEST, 1, false}},
};

const Frame FRAME_NED = {
    .name = "ned",
    .axes = {{"north", "north", "north", NULL, LONGEST, 1, false},
             {"east", "east", "east", NULL, LONGEST, 1, false},
             {"down", "down", "down", NULL, LONGEST, 1, false}},
};

const Frame FRAME_AER = {
    .name = "aer",
    .axes = {{"az", "azimuth", "az azimuth", "", 360, 1, false},
             {"el", "elevation", "el elevation", "", 90, 1, false},
             {"range", "range", "range", NULL, LONGEST, 1, false}},
};

const Frame FRAME_PROJECTED = {
    .name = "projected",
    .axes = {{"easting", "easting", "easting east x", NULL, LONGEST, 1, false},
             {"northing", "northing", "northing north y", NULL, LONGEST, 1, false},
             {"h", "height", "h alt altitude height elev elevation z", NULL, LONGEST, 1, true}},
    .is_projected = true,
};
