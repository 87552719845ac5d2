// From a PROJ string to a plan that does the same.
#pragma once
#include "core/geodesy/converter/route.h"

// The plan includes the route's entry and exit. False, saying why, if there is no exact equivalent.
bool translate(const char *text, const Route *route, Plan *plan, Error *why);
