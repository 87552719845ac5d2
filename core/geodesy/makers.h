// From one step of a PROJ pipeline to one of ours. Each returns false where it has no exact
// equivalent. `name` is the value of +proj.
//
// Whatever PROJ's order and units, geodetic points here are latitude, longitude in degrees and
// height in metres, and projected ones easting, northing and height in metres, false origin
// included.
#pragma once
#include "core/geodesy/grid.h"
#include "core/geodesy/parameters.h"
#include "core/geodesy/plan.h"

BEGIN_C

// Forward is from geodetic to projected. The step includes +pm and +axis, but not +units.
bool make_projection(const char *name, Parameters *parameters, bool inverse, Step *step);
// From geodetic to ECEF (cart), or from ECEF to ECEF (helmert, molobadekas) or to east, north, up
// (topocentric). `epoch` is NaN where each point has its own.
bool make_cartesian(const char *name, Parameters *parameters, bool inverse, double epoch,
                    Step *step);
// From geodetic to geodetic (hgridshift, vgridshift).
bool make_grid_shift(const char *name, Parameters *parameters, bool inverse, GridStore *grids,
                     Step *step);

// From ECEF to the frame "enu", "ned" or "aer" at a geodetic origin, or back.
Step make_local(const char *frame, const Ellipsoid *ellipsoid, Point origin, bool inverse);

END_C
