// A layer's features in batches, and their vertices as points.
#pragma once
#include "io/vector/source.h"

// As in PointReader.
ReadResult features_read(void *file, PointBatch *batch, Error *error);
bool features_decode(const void *file, PointBatch *batch, Error *error);
void features_release(PointBatch *batch);

// Appends the newest feature's geometry for one field, in any flavour of WKB.
bool features_add_wkb(SourceBatch *own, SourceGeometry *slot, const uint8_t *bytes, size_t size,
                      Error *error);
