// PROJ's own answers, in the frames of the route. For one thread at a time.
#pragma once
#include "core/geodesy/converter/operations.h"

typedef struct Reference Reference;

Reference *reference_open(Operations *operations, Error *error);
void reference_close(Reference *reference); // Accepts NULL.

// Each is NaN for a point that PROJ rejects. An epoch is NaN for none.

// By whichever operation proj_trans settles on.
Point reference_answer(Reference *reference, Point input, double epoch);
// The same, sooner where the operation `*index` takes the point. Sets it to the one that did.
Point reference_convert(Reference *reference, int *index, Point input, double epoch);
// From a result back to the input.
Point reference_back(Reference *reference, int index, Point result, double epoch);
// With each inverse step corrected until PROJ's forward direction leads back to that step's input.
Point reference_refined(Reference *reference, int index, Point input, double epoch);

// Why the last point was rejected.
const char *reference_complaint(const Reference *reference);

// East, north, up from a point in a local frame.
Point local_to_enu(const Frame *frame, Point point);
