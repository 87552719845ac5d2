// A feature's fields as the attributes of each of its vertices.
#pragma once
#include "io/vector/source.h"

void attributes_describe(SourceLayer *layer);
// After the batch's vertices are decoded.
bool attributes_decode(const SourceLayer *layer, SourceBatch *own, Error *error);
void attributes_of_point(const void *file, const PointBatch *batch, size_t index,
                         AttributeValue *values);

// A field that is set, with dates as in ISO 8601 and numbers in full. Lasts until the next call.
const char *field_as_text(OGRFeatureH feature, int field);
