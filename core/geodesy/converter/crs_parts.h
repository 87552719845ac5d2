// Takes apart and puts together the CRSs that files state.
#pragma once
#include <proj.h>

constexpr double US_SURVEY_FOOT = 1200 / 3937.0;

bool same_unit(double first, double second);
const char *unit_name(double metres);

// In metres or radians; 0 if there is no such axis, or no CRS.
double crs_axis_unit(PJ_CONTEXT *proj, const PJ *crs, int axis);
bool crs_is_projected(PJ_CONTEXT *proj, const PJ *crs);
int crs_epsg_code(const PJ *crs); // Or 0.
// Replaces the CRS by EPSG's equivalent, if there is one. Accepts NULL.
PJ *crs_as_registered(PJ_CONTEXT *proj, PJ *crs);
PJ *crs_compound(PJ_CONTEXT *proj, const PJ *horizontal, const PJ *vertical);
