// Lays out a route: what goes to PROJ as two CRSs, and the steps that the five frames add.
#pragma once
#include "core/geodesy/converter/ends.h"

// What PROJ is to find operations between. Both are NULL between two of the five frames.
typedef struct {
    PJ *source, *target;
} Leg;

// Whether the input's heights are the ones that Conversion.geoid is about.
bool geoid_is_at_input(const End *from, const End *to);

// Completes the route's maps, origin and tail. The caller destroys the leg's CRSs, also on failure.
bool lay_out(const Conversion *conversion, const Circumstances *circumstances, const End *from,
             const End *to, Context *context, Route *route, Leg *leg, Error *error);
